"""A user's hybrid block, which runs on arrays until it is hybridized."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import scenario

_DATA = np.array([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])


class _Pass:
    """One call of `hybrid_forward`, in whichever form the driver's language has it."""

    def __init__(self, check: Checker, x: Handle, params: dict[str, Handle], space: str) -> None:
        self._check, self.x, self.params, self._space = check, x, params, space

    def apply(self, operator: str, **args: object) -> Handle:
        return self._check.api.make(f"{self._space}.{operator}", **args)

    def call(self, child: Handle, x: Handle) -> Handle:
        if self._space == "sym" and self._check.session.supports("static_members"):
            return self._check.api.make("HybridBlock.trace", child, x=x)
        return self._check.api.run_block(child, x)

    def read(self, operand: Handle) -> Any:
        """Its elements, or None while a graph is being built."""
        if self._space == "nd":
            return self._check.api.read(operand)
        if not self._check.session.supports("static_members"):
            return None
        array = self._check.session.call("Symbol.value", operand)
        return array and self._check.api.read(array)


def _block(check: Checker, inputs: list[Handle], body: Callable[[_Pass], Handle]) -> Handle:
    """`inputs` are the arrays that it may be called with."""

    def static(_: Handle, x: Handle, params: dict[str, Handle]) -> Handle:
        # Julia passes the arrays themselves, and C# and Haskell symbols that carry them.
        return body(_Pass(check, x, params, "nd" if x in inputs else "sym"))

    def dynamic(_: Handle, space: str, args: list[Handle], params: dict[str, Handle]) -> Handle:
        return body(_Pass(check, args[0], params, space))

    if check.session.supports("static_members"):
        return check.session.subclass("HybridBlock", {"hybrid_forward_one": static})
    check.session.require("dynamic_members")
    return check.session.subclass("HybridBlock", {"hybrid_forward": dynamic})


def _add_parameter(check: Checker, block: Handle, name: str, **settings: object) -> Handle:
    own = check.api.make("Block.params", block)
    threes = check.api.constant(3.0)
    parameter = check.api.make("ParameterDict.get", own, name=name, init=threes, **settings)
    check.session.call("Block.register_parameter", block, name=name, parameter=parameter)
    return parameter


@scenario("LIB-9", "HOST-5")
def a_hybrid_block_sees_arrays_and_then_is_traced_once(check: Checker) -> None:
    api, call, x, seen = check.api, check.session.call, check.api.array(_DATA), []
    dense = api.make("Dense.new", units=1, use_bias=False, weight_initializer=api.constant(0.5))

    def body(run: _Pass) -> Handle:
        scaled = run.apply("broadcast_mul", lhs=run.x, rhs=run.params["scale"])
        total = run.call(dense, scaled)
        seen.append([run.read(each) for each in (run.x, run.params["scale"], total)])
        return run.apply("square", data=total)

    block = _block(check, [x], body)
    scale = _add_parameter(check, block, "scale", shape=[1, 3])
    call("Block.register_child", block, block=dense)
    call("Block.initialize", block)
    call("NDArray.attach_grad", x)
    total = 1.5 * _DATA.sum(1, keepdims=True)
    for hybridized in (False, True):
        call("Block.hybridize", block, active=hybridized)
        for _ in range(2):
            with check.session.scope("autograd.record"):
                output = api.run_block(block, x)
            call("NDArray.backward", output)
            check.close("the output", output, total**2)
            check.close("the input's gradient", call("NDArray.grad", x), np.tile(3 * total, 3))
            gradient = call("Parameter.grad", scale)
            check.close("the parameter's gradient", gradient, [(total * _DATA).sum(0)])
    check.equal("the calls of hybrid_forward", len(seen), 3)
    for values in seen[:2]:
        check.matches("what it read", values, [_DATA, np.full((1, 3), 3.0), total])
    check.equal("what it read once hybridized", seen[2], [None] * 3)


@scenario("LIB-9")
def a_hybrid_block_branches_on_its_input(check: Checker) -> None:
    inputs = [check.api.array(_DATA), check.api.array(-_DATA)]

    def body(run: _Pass) -> Handle:
        values = run.read(run.x)
        check.equal("whether it can read its input", values is not None, True)
        return run.apply("square" if values.sum() > 0 else "negative", data=run.x)

    block = _block(check, inputs, body)
    outputs = [check.api.run_block(block, x) for x in inputs]
    check.matches("the outputs", outputs, [_DATA**2, _DATA])


@scenario("LIB-9")
def a_hybridized_child_is_traced_once_inside_an_eager_block(check: Checker) -> None:
    x, seen = check.api.array(_DATA), []

    def inner(run: _Pass) -> Handle:
        seen.append(run.read(run.x))
        return run.apply("square", data=run.x)

    child = _block(check, [], inner)
    parent = _block(check, [x], lambda run: run.call(child, run.call(child, run.x)))
    check.session.call("Block.register_child", parent, block=child)
    check.session.call("Block.hybridize", child)
    for _ in range(2):
        check.close("the output", check.api.run_block(parent, x), _DATA**4)
    check.equal("what the child read", seen, [None])


@scenario("LIB-9")
def a_hybrid_block_finds_the_shape_of_its_own_parameter(check: Checker) -> None:
    x, seen = check.api.array(_DATA), []

    def body(run: _Pass) -> Handle:
        settings = {"weight": run.params["weight"], "num_hidden": 1, "no_bias": True}
        output = run.apply("FullyConnected", data=run.x, **settings)
        seen.append(run.read(output))
        return output

    block = _block(check, [x], body)
    _add_parameter(check, block, "weight", shape=[1, 0], allow_deferred_init=True)
    check.session.call("Block.initialize", block)
    expected = 3 * _DATA.sum(1, keepdims=True)
    check.close("the output", check.api.run_block(block, x), expected)
    check.close("what it read", seen[-1], expected)


@scenario("LIB-9")
def an_array_becomes_an_operand_of_an_eager_block(check: Checker) -> None:
    check.session.require("static_members")
    api, mask = check.api, check.api.array(_DATA > 2)

    def masked(_: Handle, x: Handle, __: object) -> Handle:
        return api.make("sym.elemwise_mul", lhs=x, rhs=api.make("sym.from_array", array=mask))

    block = check.session.subclass("HybridBlock", {"hybrid_forward_one": masked})
    check.close("the output", api.run_block(block, api.array(_DATA)), _DATA * (_DATA > 2))
    check.refuses("runtime", "sym.from_array", array=mask)
    check.has(api.variable("x"), "Symbol", value=None)


@scenario("LIB-9")
def a_hybrid_lambda_sees_arrays_and_then_is_traced_once(check: Checker) -> None:
    api, call, x, seen = check.api, check.session.call, check.api.array(_DATA), []

    def squared(space: str, operand: Handle) -> Handle:
        run = _Pass(check, operand, {}, space)
        check.equal("whether it got the array itself", operand == x, space == "nd")
        seen.append(run.read(operand))
        return run.apply("square", data=operand)

    block = api.make("HybridLambda.new", function=squared)
    call("NDArray.attach_grad", x)
    for hybridized in (False, True):
        call("Block.hybridize", block, active=hybridized)
        for _ in range(2):
            with check.session.scope("autograd.record"):
                output = api.run_block(block, x)
            call("NDArray.backward", output)
            check.close("the output", output, _DATA**2)
            check.close("the gradient", call("NDArray.grad", x), 2 * _DATA)
    check.matches("what it read", seen, [_DATA, _DATA, None])


@scenario("LIB-9")
def a_lambda_has_several_inputs_and_outputs(check: Checker) -> None:
    check.session.require("dynamic_members")
    api, call, spaces = check.api, check.session.call, []
    inputs = [api.array(_DATA), api.array(_DATA + 1)]

    def sum_and_product(space: str, x: Handle, y: Handle) -> list[Handle]:
        spaces.append(space)
        return [api.make(f"{space}.elemwise_{name}", lhs=x, rhs=y) for name in ("add", "mul")]

    plain = api.make("Lambda.new", function=lambda x, y: sum_and_product("nd", x, y))
    eager, traced = (api.make("HybridLambda.new", function=sum_and_product) for _ in range(2))
    call("Block.hybridize", traced)
    for block in (plain, eager, traced):
        outputs = [api.read(each) for each in call("Block.invoke", block, args=inputs)]
        check.matches("the outputs", outputs, [2 * _DATA + 1, _DATA * (_DATA + 1)])
    check.equal("the namespaces", spaces, ["nd", "nd", "sym"])
