"""Looking into a block: hooks, summaries, inferred shapes and saved descriptions."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import scenario

_DATA = np.array([[1.0, 2.0, 3.0]])
_OUTPUT = np.full((1, 2), 12.0)


def _network(check: Checker) -> tuple[Handle, Handle]:
    net = check.api.make("HybridSequential.new")
    dense = check.api.make("Dense.new", units=2, in_units=3, prefix="d_")
    check.session.call("HybridSequential.add", net, blocks=[dense])
    return net, dense


def _ready(check: Checker) -> tuple[Handle, Handle]:
    net, dense = _network(check)
    check.session.call("Block.initialize", net, init=check.api.constant(2.0))
    return net, dense


@scenario("LIB-10")
def hooks_see_each_pass_until_they_are_detached(check: Checker) -> None:
    api, (net, dense), x = check.api, _ready(check), check.api.array(_DATA)
    kind = "array" if check.session.supports("static_members") else "forward"
    seen: list[Any] = []

    def before(block: Handle, inputs: list[Handle]) -> None:
        seen.append([block, api.read(inputs[0])])

    def after(block: Handle, _: object, output: Any) -> None:
        seen.append([block, api.read(output[0] if kind == "array" else output)])

    api.make(f"Block.register_{kind}_pre_hook", net, hook=before)
    handle = api.make(f"Block.register_{kind}_hook", dense, hook=after)
    api.run_block(net, x)
    check.session.call("HookHandle.detach", handle)
    check.equal("whether a new handle is that one", api.make("HookHandle.new") == handle, False)
    api.run_block(net, x)
    check.matches("what the hooks saw", seen, [[net, _DATA], [dense, _OUTPUT], [net, _DATA]])


@scenario("LIB-10")
def an_operator_hook_sees_the_graph_run(check: Checker) -> None:
    (net, _), seen = _ready(check), []

    def observe(name: str | bytes, operator: str | bytes, _: object) -> None:
        seen.append([t.decode() if isinstance(t, bytes) else t for t in (name, operator)])

    check.session.call("Block.hybridize", net)
    check.session.call("Block.register_op_hook", net, callback=observe)
    check.close("the output", check.api.run_block(net, check.api.array(_DATA)), _OUTPUT)
    check.equal("what the hook saw", seen, [["d_fwd_output", "FullyConnected"]])


@scenario("LIB-10")
def a_summary_counts_parameters(check: Checker) -> None:
    (net, _), inputs = _ready(check), [check.api.array(_DATA)]
    lines = check.session.call("Block.summarize", net, inputs=inputs).splitlines()
    check.equal("the layer's row", lines[4].split(), ["Dense-1", "(1,", "2)", "8"])
    check.session.call("Block.hybridize", net)
    check.refuses("assertion", "Block.summarize", net, inputs=inputs)


@scenario("PA-2")
def shapes_are_inferred_without_a_pass(check: Checker) -> None:
    check.session.require("dynamic_members")
    dense, inputs = check.api.make("Dense.new", units=2), [check.api.array(_DATA)]
    check.session.call("HybridBlock.infer_shape", dense, args=inputs)
    check.session.call("HybridBlock.infer_type", dense, args=inputs)
    check.has(check.api.make("Dense.weight", dense), "Parameter", shape=[2, 3], dtype="float32")


@scenario("PA-7")
def a_network_is_saved_with_its_description(check: Checker) -> None:
    (saved, _), (loaded, dense), call = _ready(check), _network(check), check.session.call
    call("Block.save_model", saved, prefix=check.folder / "net")
    call("Block.load_model", loaded, prefix=check.folder / "net")
    check.close("the output", check.api.run_block(loaded, check.api.array(_DATA)), _OUTPUT)
    own = call("Block.registered_parameters", dense)
    call("Block.registered_parameters=", dense, value={"weight": own["weight"]})
    check.has(dense, "Block", registered_parameters={"weight": own["weight"]})


@scenario("PA-1", "PA-8")
def a_constant_is_a_parameter_without_a_gradient(check: Checker) -> None:
    api, call = check.api, check.session.call
    constant = api.make("ConstantParameter.new", name="c", value=api.array(_DATA))
    call("Parameter.initialize", constant)
    check.has(constant, "ConstantParameter", value=_DATA)
    check.has(constant, "Parameter", data=_DATA, grad_req="null")
    check.sets(constant, "Parameter", trainer=None)

    x = api.variable("x")
    graph = api.make("sym.broadcast_mul", lhs=x, rhs=api.variable("w"))
    block = api.make("SymbolBlock.new", outputs=[graph], inputs=[x])
    parameters, values = api.make("Block.params", block), {"w": api.array(_DATA, dtype="float64")}
    options = {"cast_dtype": True, "dtype_source": "saved"}
    call("ParameterDict.load_dict", parameters, param_dict=values, **options)
    check.has(api.make("ParameterDict.lookup", parameters, name="w"), "Parameter", dtype="float64")
    call("SymbolBlock.reset_ctx", block, ctx=api.cpus([1]))
    (context,) = check.items("the contexts", call("ParameterDict.list_ctx", parameters), 1)
    check.has(context, "Context", device_id=1)


@scenario("PA-7", "HOST-5")
def a_subclass_chooses_its_keys_in_files(check: Checker) -> None:
    check.session.require("dynamic_members")
    (_, dense), call = _ready(check), check.session.call
    own = call("Block.parameters_by_path", dense, prefix="d")
    check.equal("the paths", sorted(own), ["d.bias", "d.weight"])
    renaming = {"parameters_by_path": lambda _, prefix: {f"{prefix}.w": own["d.weight"]}}
    outer = check.api.make("Sequential.new")
    call("Sequential.add", outer, blocks=[check.session.subclass("Block", renaming)])
    call("Block.save_parameters", outer, filename=check.folder / "net")
    check.equal("the keys", list(call("nd.load", fname=check.folder / "net")), ["0.w"])
