"""The functions that make arrays and symbols, besides the operators."""

# One group of arguments a line reads better than a wrapped one.
# ruff: noqa: E501

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.coverage import goals
from mxloom_conformance.probes.inputs import SECOND_CPU, constant, values
from mxloom_conformance.probes.notes import Notes
from mxloom_conformance.probes.registry import Args, Own, array, new, probe, vary
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.custom import register


def _result(notes: Notes, key: str, args: Args) -> None:
    if "random" in key:
        notes.call("random.seed", seed_state=1)
    receiver = notes.api.array(values(2, 3)) if goals.functions()[key].has_receiver else None
    result = notes.call(key, receiver, **args)
    notes.see(key, args.get("out", result))
    for each in result if isinstance(result, list) else [result]:
        if "ctx" in args or "ctx_list" in args:
            notes.get("Context.device_id", notes.make("NDArray.context", each))
        if "stype" in args:
            notes.get("NDArray.stype", each)


def _node(notes: Notes, key: str, args: Args) -> None:
    node = notes.make(key, **args)
    if "name" in args:
        notes.get("Symbol.name", node)
    given = {
        name: notes.api.array(np.abs(values(2, 3)))
        for name in notes.call("Symbol.list_arguments", node)
    }
    notes.call("random.seed", seed_state=1)
    notes.get("Symbol.eval", node, inputs=given)


def _variable(notes: Notes, key: str, args: Args) -> None:
    variable = notes.make(key, **args)
    attributes = notes.call("Symbol.list_attr", variable)
    notes.see(
        "its attributes",
        [[name, attributes[name].replace(" ", "").strip("([])")] for name in sorted(attributes)],
    )


@probe("OP-13")
def a_conversion_may_give_the_array_itself(notes: Notes) -> None:
    original = notes.api.array([1, 2])
    results = [
        notes.make("NDArray.astype", original, dtype="float32", **more)
        for more in ({}, {"copy": False})
    ]
    notes.api.write(original, [3, 4])
    notes.see("the copy and the array", results)


@probe("OP-13")
def arrays_are_copied_and_assigned(notes: Notes) -> None:
    source, target = notes.api.array([1, 2]), notes.api.array([0, 0])
    notes.call("NDArray.copyto", source, other=target)
    notes.see("the target", target)
    for key, name in (("copyto", "other"), ("as_in_context", "context")):
        moved = notes.make(f"NDArray.{key}", source, **{name: notes.api.cpu(2)})
        notes.get("Context.device_id", notes.make("NDArray.context", moved))
    for value in (7, 0.5, source):
        notes.call("NDArray.assign", target, value=value)
        notes.see("what was assigned", target)
    notes.call("NDArray.attach_grad", source := notes.api.array([[1], [2]]), stype="row_sparse")
    notes.get("NDArray.stype", notes.make("NDArray.grad", source))


@probe("FMT-1")
def a_lone_array_is_saved_as_a_list(notes: Notes) -> None:
    notes.call(
        "nd.save", fname=(file := notes.folder / "größe 大きさ.nd"), data=notes.api.array([1, 2])
    )
    notes.get("nd.load", fname=file)


@probe("OP-20", own=True)
def a_full_check_reads_the_indices(notes: Notes) -> None:
    notes.session.require("dynamic_members")
    rows = notes.make(
        "nd.sparse.from_rows",
        data=values(2, 1).astype(np.float32),
        indices=np.array([0, 1]),
        shape=[3, 1],
    )
    for more in ({}, {"full_check": False}):
        notes.attempt("RowSparseNDArray.check_format", rows, **more)


@probe("CO-1", own=True)
def a_custom_operator_is_told_of_its_inputs(notes: Notes) -> None:
    told: list[Any] = []

    def forward(op: Handle, _: bool, req: Any, inputs: Any, outputs: Any, aux: Any) -> None:
        notes.call("CustomOp.assign", op, dst=outputs[0], req=req[0], src=inputs[0])

    def create(_: Handle, ctx: Handle, shapes: Any, dtypes: Any) -> Handle:
        told.extend([notes.call("Context.device_id", ctx), shapes, dtypes])
        return notes.session.subclass(
            "CustomOp", {"forward": forward, "backward": lambda *given: told.append(len(given[-1]))}
        )

    def infer_type(_: Handle, dtypes: Any) -> Any:
        return [dtypes, dtypes, []]

    uses = register(notes.check, "told", {}, {"create_operator": create, "infer_type": infer_type})
    node = notes.make(
        "sym.custom_node", inputs=[notes.api.variable("x")], op_type="told", settings={"größe": 3}
    )
    executor = notes.make(
        "Symbol.simple_bind",
        node,
        ctx=notes.api.cpu(1),
        type_dict={"x": "float64"},
        shapes={"x": [2, 3]},
    )
    notes.call("Executor.forward", executor, is_train=True)
    notes.call("Executor.backward", executor, out_grads=notes.api.array(values(2, 3), 1, "float64"))
    notes.see("what it was told", told)
    notes.see("its settings", uses[-1])


@probe("OP-21")
def numpy_shapes_can_be_switched_off(notes: Notes) -> None:
    with notes.session.scope("np_shape", active=False):
        notes.get("is_np_shape")
    notes.get("Context.device_id", notes.make("gpu", device_id=3))
    for kind in ("cpu", "gpu", "cpu_pinned", "cpu_shared"):
        notes.properties(notes.make("Context.new", device_type=kind, device_id=2), "Context")


def _sparse_update(notes: Notes, key: str, args: Args) -> None:
    """The gradient has no first row, which only a lazy update leaves as it is."""
    api, names = (
        notes.api,
        [
            each.name
            for each in goals.functions()[key].params[:4]
            if each.required and each.name != "lr"
        ],
    )
    arrays = {name: api.array(np.abs(values(2, 2))) for name in names}
    arrays["grad"] = notes.make("NDArray.tostype", api.array([[0, 0], [1, -2]]), stype="row_sparse")
    notes.call(key, **arrays, **args, out=arrays["weight"])
    notes.see("the weight", arrays["weight"])


def _sparse_product(notes: Notes, key: str, args: Args) -> None:
    sparse = notes.make("NDArray.tostype", notes.api.array([[0, 2], [0, 0]]), stype="csr")
    product = notes.make(
        key, lhs=sparse, rhs=notes.api.array(values(2, 2)), transpose_a=True, **args
    )
    notes.get("NDArray.stype", product)
    notes.see("the product", product)


@probe("EX-6", own=True)
def a_range_takes_its_length_from_its_consumer(notes: Notes) -> None:
    steps = notes.make("sym.arange", start=2.0, infer_range=True)
    notes.get(
        "Symbol.eval",
        notes.make("sym.elemwise_add", lhs=steps, rhs=notes.api.variable("x")),
        inputs={"x": notes.api.array([0, 0, 0])},
    )


@probe("OP-9", own=True)
def an_embedding_gives_a_sparse_gradient(notes: Notes) -> None:
    for more in ({}, {"sparse_grad": True}):
        weight, ids = notes.api.array(values(3, 1)), notes.api.array([2])
        notes.call("NDArray.attach_grad", weight)
        with notes.session.scope("autograd.record"):
            rows = notes.make(
                "nd.Embedding", data=ids, weight=weight, input_dim=3, output_dim=1, **more
            )
        (gradient,) = notes.call("autograd.grad", heads=rows, variables=[weight])
        notes.get("NDArray.stype", gradient)


def _backward(notes: Notes, key: str, args: Args) -> None:
    x, modes = notes.api.array(values(3, 1)), list[bool]()
    notes.call("NDArray.attach_grad", x)

    def copy(op: Handle, req: list[str], source: list[Handle], target: list[Handle]) -> None:
        notes.call("CustomOp.assign", op, dst=target[0], req=req[0], src=source[0])

    def backward(op: Handle, req: Any, heads: Any, _: Any, __: Any, grads: Any, ___: Any) -> None:
        modes.append(bool(notes.call("autograd.is_training")))
        copy(op, req, heads, grads)

    passes: Any = {
        "forward": lambda op, _, req, inputs, outputs, __: copy(op, req, inputs, outputs),
        "backward": backward,
    }
    register(notes.check, "watching", passes)
    with notes.session.scope("autograd.record"):
        y = notes.make("nd.square", data=notes.make("nd.custom", inputs=[x], op_type="watching"))
    heads: Args = {} if key == "NDArray.backward" else {"heads": y}
    heads |= {"variables": [x]} if key == "autograd.grad" else {}
    receiver = None if heads else y
    result = notes.call(key, receiver, **heads, **args)
    notes.see("the gradient", result[0] if result else notes.make("NDArray.grad", x))
    notes.see("whether it was taken in training mode", modes)
    notes.attempt(key, receiver, **heads)


@probe("AG-1")
def pausing_can_keep_the_training_mode(notes: Notes) -> None:
    with notes.session.scope("autograd.pause", train_mode=True):
        notes.get("autograd.is_training")
    x, gradient = notes.api.array([1, 2]), notes.api.array([5, 5])
    notes.call("autograd.mark_variables", variables=x, gradients=gradient, grad_reqs="add")
    with notes.session.scope("autograd.record"):
        y = notes.make("nd.square", data=x)
    notes.call("NDArray.backward", y)
    notes.see("the gradient", gradient)


@probe("EX-1", own=True)
def inference_takes_its_inputs_in_order(notes: Notes) -> None:
    total = notes.make(
        "sym.broadcast_add", lhs=notes.api.variable("a"), rhs=notes.api.variable("b")
    )
    for key in ("infer_shape", "infer_shape_partial"):
        notes.get(f"Symbol.{key}", total, in_order=[[2, 1], [1, 3]])
    notes.get("Symbol.infer_type", total, in_order=["float64"])
    composed = notes.make(
        "Symbol.compose", total, inputs=[notes.api.variable(n) for n in "xy"], name="größe"
    )
    notes.get("Symbol.list_arguments", composed)
    notes.get("Symbol.name", composed)
    (on_second,) = notes.call(
        "Symbol.eval", notes.make("sym.ones", shape=[1]), ctx=notes.api.cpu(1)
    )
    notes.get("Context.device_id", notes.make("NDArray.context", on_second))


_MATRIX, _VARIABLE = array(values(2, 3)), new("sym.var", name="x")
_HEAD = array([[2], [-1], [3]])
_PLACED = {"ctx": SECOND_CPU, "dtype": "float64"}
_PARAMETERS: dict[str, Any] = {
    "low": -2.0,
    "high": 3.0,
    "loc": 2.0,
    "scale": 0.5,
    "alpha": 2.5,
    "beta": 0.5,
    "lam": 4.0,
    "k": 3,
    "p": 0.25,
    "mu": 5.0,
    "shape": [2, 3],
}
_SAMPLERS = (
    "uniform",
    "normal",
    "gamma",
    "exponential",
    "poisson",
    "negative_binomial",
    "generalized_negative_binomial",
)
_ROWS = {"data": values(2, 2).astype(np.float32), "indices": np.array([0, 2])}
_CSR = {
    "data": values(3).astype(np.float32),
    "indices": np.array([1, 0, 2]),
    "indptr": np.array([0, 1, 3]),
}

# fmt: off
vary("OP-8", ["nd.zeros", "nd.ones", "nd.full", "nd.array"], _result, {"shape": [2, 1], "val": 3, "source_array": _MATRIX}, settings={**_PLACED, "val": 2.5}, sparse_rows={"stype": "row_sparse"})
vary("OP-8", "nd.arange", _result, {"start": 3.0}, settings={**_PLACED, "start": 1.0, "stop": 2.5, "step": 0.5, "repeat": 2})
vary("OP-10", "nd.concatenate", _result, {"arrays": [_MATRIX, _MATRIX]}, an_axis={"axis": 1})
vary("OP-3", "NDArray.reshape", _result, {"shape": [-1, 0]}, a_reversal={"shape": [1, -1, 0], "reverse": True})
vary("OP-10", "nd.split_v2", _result, {"ary": _MATRIX, "indices_or_sections": 2}, squeezing={"squeeze_axis": True}, cuts={"indices_or_sections": [1], "axis": 1})
vary("OP-10", "sym.split_v2", _node, {"ary": _VARIABLE, "indices_or_sections": 2}, squeezing={"squeeze_axis": True}, cuts={"indices_or_sections": [1], "axis": 1})
vary("OP-8", ["sym.zeros", "sym.ones", "sym.full", "sym.arange"], _node, {"shape": [2, 1], "val": 2.5, "start": 3.0}, settings={"name": "größe", "dtype": "float64", "stop": 4.5, "step": 0.5, "repeat": 2})
vary("OP-8", ["sym.maximum", "sym.minimum", "sym.power"], _node, {"left": _VARIABLE, "right": 0.5, "base": _VARIABLE, "exp": 2},
     the_number_first={"left": 1, "right": _VARIABLE, "base": 0.5, "exp": _VARIABLE})
vary("EX-1", "sym.var", _variable, {"name": "größe"}, settings={"shape": [2, 3], "lr_mult": 0.5, "wd_mult": 2, "dtype": "float64", "stype": "csr", "attr": {"__note__": "大きさ"}}, an_initializer={"init": constant(0.5)})
vary("OP-17", [*(f"nd.random.{name}" for name in _SAMPLERS), "random.uniform", "random.normal", "nd.random.randn"], _result, Own(shape=[2, 3]), parameters={**_PARAMETERS, **_PLACED}, a_destination={"out": _MATRIX})
vary("OP-17", "random.randint", _result, Own(low=-5, high=50), settings={"shape": [2, 3], "ctx": SECOND_CPU, "dtype": "int64"}, a_destination={"out": array(np.zeros(4), "int32")})
vary("OP-17", [f"sym.random.{name}" for name in _SAMPLERS], _node, Own(shape=[2, 3]), parameters={**_PARAMETERS, **_PLACED, "name": "größe"})
vary("OP-20", "nd.sparse.from_rows", _result, _ROWS, settings={"shape": [4, 2], **_PLACED})
vary("OP-20", "nd.sparse.from_csr", _result, _CSR, settings={"shape": [2, 4], **_PLACED})
vary("OP-20", "nd.sparse.row_sparse_array", _result, Own(arg1=_MATRIX), settings=_PLACED, a_shape={"arg1": [array(values(1, 2)), array([1], "int64")], "shape": [3, 2]})
vary("OP-20", "nd.sparse.csr_matrix", _result, Own(arg1=_MATRIX), settings=_PLACED, a_shape={"arg1": [array([5]), array([1], "int64"), array([0, 1], "int64")], "shape": [1, 3]})
vary("OP-20", "nd.sparse.zeros", _result, {"stype": "csr", "shape": [2, 1]}, settings=_PLACED)
vary("OPT-3", ["nd.sgd_update", "nd.sgd_mom_update", "nd.adam_update"], _sparse_update, {"lr": 0.5, "wd": 0.25}, all_rows=Own(lazy_update=False))
vary("OP-20", "nd.dot", _sparse_product, {}, a_dense_result={"forward_stype": "default"})
vary("PA-2", ["gluon.utils.split_data", "gluon.utils.split_and_load"], _result, {"data": _MATRIX, "num_slice": 2, "ctx_list": [SECOND_CPU, new("cpu")]}, uneven_columns={"batch_axis": 1, "even_split": False})
vary("AG-2", ["autograd.backward", "autograd.grad", "NDArray.backward"], _backward, Own(), settings={"retain_graph": True, "head_grads": _HEAD, "out_grad": _HEAD}, prediction={"train_mode": False})
# fmt: on
