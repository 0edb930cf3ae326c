"""Operators that are written in the host language."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.session import HostError
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import scenario

Methods = Mapping[str, Callable[..., Any]]

_DATA = np.array([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])


def register(
    check: Checker, name: str, passes: Methods, description: Methods | None = None, **args: object
) -> list[dict[str, str]]:
    """Gives the list to which each use of the operator adds its settings."""
    check.session.require("subclasses")
    uses = []

    def describe(settings: dict[str, str]) -> Handle:
        uses.append(settings)
        create = {"create_operator": lambda *_: check.session.subclass("CustomOp", passes)}
        return check.session.subclass("CustomOpProp", {**create, **(description or {})}, **args)

    check.session.call("operator.register", name=name, factory=describe)
    return uses


def _assign(check: Checker, op: Handle, dst: Handle, req: str, values: Any) -> None:
    check.session.call("CustomOp.assign", op, dst=dst, req=req, src=check.api.array(values))


def _tripling(check: Checker) -> Methods:
    def forward(op: Handle, _: bool, req: Any, inputs: Any, outputs: Any, aux: Any) -> None:
        _assign(check, op, outputs[0], req[0], 3 * check.api.read(inputs[0]))

    def backward(op: Handle, req: Any, heads: Any, _: Any, __: Any, grads: Any, aux: Any) -> None:
        _assign(check, op, grads[0], req[0], 3 * check.api.read(heads[0]))

    return {"forward": forward, "backward": backward}


@scenario("CO-1")
def a_custom_operator_is_used_by_name(check: Checker) -> None:
    uses = register(check, "triple", _tripling(check))
    data, settings = check.api.array(_DATA), {"count": 3, "mode": "fast"}
    output = check.session.call("nd.custom", inputs=[data], op_type="triple", settings=settings)
    check.matches("the output", output, 3 * _DATA)
    check.equal("the settings", uses[-1], {"count": "3", "mode": "fast"})
    node = check.api.make("sym.custom_node", op_type="triple", name="t")
    check.has(node, "Symbol", list_arguments=["t_data"], list_outputs=["t_output"])
    shapes = check.session.call("Symbol.infer_shape", node, shapes={"t_data": [2, 3]})
    check.equal("the shapes", shapes, [[[2, 3]], [[2, 3]], []])
    types = check.session.call("Symbol.infer_type", node, dtypes={"t_data": "float64"})
    check.equal("the dtypes", types, [["float64"], ["float64"], []])
    check.refuses("error", "nd.custom", inputs=[data], op_type="never_registered")

    plain = check.api.make("CustomOpProp.new")
    numbers = {"out_grad": [0], "in_data": [1], "out_data": [2]}
    needed = check.session.call("CustomOpProp.declare_backward_dependency", plain, **numbers)
    check.equal("what backward reads by default", needed, [0, 1, 2])


@scenario("CO-2")
def a_custom_loss_completes_its_label(check: Checker) -> None:
    def forward(op: Handle, _: bool, req: Any, inputs: Any, outputs: Any, aux: Any) -> None:
        _assign(check, op, outputs[0], req[0], check.api.read(inputs[0]).T)

    def backward(op: Handle, req: Any, _: Any, inputs: Any, outs: Any, grads: Any, __: Any) -> None:
        errors = check.api.read(outs[0]) - check.api.read(inputs[1])
        _assign(check, op, grads[0], req[0], errors.T)

    description: Methods = {
        "list_arguments": lambda _: ["data", "label"],
        "list_outputs": lambda _: ["turned"],
        "infer_shape": lambda _, given: [[given[0], given[0][:1]], [given[0][::-1]], []],
        "infer_type": lambda _, given: [[given[0]] * 2, [given[0]], []],
    }
    passes: Methods = {"forward": forward, "backward": backward}
    register(check, "turning_loss", passes, description, need_top_grad=False)
    node = check.api.make(
        "sym.custom_node", inputs=[check.api.variable("x")], op_type="turning_loss", name="top"
    )
    check.has(node, "Symbol", list_arguments=["x", "top_label"], list_outputs=["top_turned"])
    shapes = check.session.call("Symbol.infer_shape", node, shapes={"x": [2, 3]})
    check.equal("the shapes", shapes, [[[2, 3], [2]], [[3, 2]], []])
    executor = check.api.make("Symbol.simple_bind", node, ctx=check.api.cpu(), shapes={"x": [2, 3]})
    inputs = {"x": check.api.array(_DATA), "top_label": check.api.array([1, 10])}
    outputs = check.session.call("Executor.forward", executor, is_train=True, inputs=inputs)
    check.matches("the outputs", outputs, [_DATA.T])
    check.session.call("Executor.backward", executor)
    gradients = check.session.call("Executor.grad_dict", executor)
    check.close("the gradient", gradients["x"], _DATA - [[1], [10]])


@scenario("CO-3")
def a_custom_backward_honours_its_request(check: Checker) -> None:
    tripling, requests = _tripling(check), []

    def backward(op: Handle, req: Any, *arrays: Any) -> None:
        requests.append(req[0])
        tripling["backward"](op, req, *arrays)

    register(check, "triple", {**tripling, "backward": backward})
    node = check.api.make("sym.custom_node", inputs=[check.api.variable("x")], op_type="triple")
    for request, expected in (("write", 3 * _DATA), ("add", 1 + 6 * _DATA), ("null", _DATA**0)):
        gradient = check.api.array(np.ones((2, 3)))
        arrays = {"args": [check.api.array(_DATA)], "args_grad": [gradient]}
        executor = check.api.make(
            "Symbol.bind", node, ctx=check.api.cpu(), grad_req=request, **arrays
        )
        for _ in range(1 if request == "null" else 2):
            check.session.call("Executor.forward", executor, is_train=True)
            if request != "null":
                check.session.call("Executor.backward", executor, out_grads=arrays["args"])
        check.close(f"the gradient under {request}", gradient, expected)
    check.equal("the requests", requests, ["write", "write", "add", "add"])
    _assign(check, check.api.make("CustomOp.new"), gradient, "null", _DATA)
    check.close("an array that was assigned under null", gradient, np.ones((2, 3)))


@scenario("CO-3")
def a_custom_state_lasts_under_autograd(check: Checker) -> None:
    tripling, modes = _tripling(check), []

    def forward(op: Handle, is_train: bool, req: Any, inputs: Any, outputs: Any, aux: Any) -> None:
        modes.append(bool(is_train))
        _assign(check, op, aux[0], "add", [1])
        tripling["forward"](op, is_train, req, inputs, outputs, aux)

    description: Methods = {
        "list_auxiliary_states": lambda _: ["calls"],
        "infer_shape": lambda _, given: [[given[0]], [given[0]], [[1]]],
    }
    register(check, "counting", {**tripling, "forward": forward}, description)
    data, calls = check.api.array(_DATA), check.api.array([0])
    check.session.call("NDArray.attach_grad", data)
    check.session.call("nd.custom", inputs=[data, calls], op_type="counting")
    with check.session.scope("autograd.record"):
        output = check.api.make("nd.custom", inputs=[data, calls], op_type="counting")
    check.session.call("NDArray.backward", output, out_grad=check.api.array(-_DATA))
    check.has(data, "NDArray", grad=-3 * _DATA)
    check.close("the count of calls", calls, [2])
    check.equal("is_train", modes, [False, True])


@scenario("CO-4", "HOST-3")
def a_custom_operator_throws(check: Checker) -> None:
    def throw(*_: object) -> None:
        raise HostError(4)

    register(check, "bad_forward", {"forward": throw})
    register(check, "bad_shapes", {}, {"infer_shape": throw})
    inputs = [check.api.array(_DATA)]
    for name in ("bad_forward", "bad_shapes"):
        if check.trace.fixes("CO-4"):
            check.throws(4, "nd.custom", inputs=inputs, op_type=name)
        else:
            check.refuses("error", "nd.custom", inputs=inputs, op_type=name)
        check.close("unrelated work", check.api.make("nd.square", data=check.api.array([3])), [9])
