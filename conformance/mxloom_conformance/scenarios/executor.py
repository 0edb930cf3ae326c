"""Symbols and executors."""

from __future__ import annotations

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import scenario


def _dense(check: Checker) -> Handle:
    return check.api.make(
        "sym.FullyConnected", data=check.api.variable("x"), num_hidden=2, name="fc"
    )


def _product(check: Checker) -> Handle:
    """a * b + a"""
    a, b = check.api.variable("a"), check.api.variable("b")
    product = check.api.make("sym.elemwise_mul", lhs=a, rhs=b, name="product")
    return check.api.make("sym.elemwise_add", lhs=product, rhs=a, name="total")


@scenario("EX-1")
def a_graph_lists_its_inputs(check: Checker) -> None:
    call, norm = check.session.call, check.api.make("sym.BatchNorm", data=_dense(check), name="bn")
    check.equal(
        "the arguments",
        call("Symbol.list_arguments", norm),
        ["x", "fc_weight", "fc_bias", "bn_gamma", "bn_beta"],
    )
    check.equal("the outputs", call("Symbol.list_outputs", norm), ["bn_output"])
    check.equal(
        "the states",
        call("Symbol.list_auxiliary_states", norm),
        ["bn_moving_mean", "bn_moving_var"],
    )
    group = check.api.make("sym.group", symbols=[_dense(check), check.api.variable("x")])
    check.equal("a group's name", call("Symbol.name", group), None)
    check.equal(
        "its arguments", call("Symbol.list_arguments", group), ["x", "fc_weight", "fc_bias", "x"]
    )


@scenario("EX-2", "EX-4")
def an_executor_uses_the_given_arrays(check: Checker) -> None:
    call, array, symbol, cpu = check.session.call, check.api.array, _product(check), check.api.cpu()
    arguments, gradients = {"a": array([1, 2]), "b": array([3, 4])}, [array([9, 9]), array([9, 9])]
    check.refuses("value", "Symbol.bind", symbol, ctx=cpu, args={"a": arguments["a"]})
    executor = call(
        "Symbol.bind", symbol, ctx=cpu, args=arguments, args_grad=gradients, grad_req={"a": "add"}
    )
    outputs = call("Executor.forward", executor)
    check.each_close("the output", outputs, [[4, 10]])
    call("Executor.forward", executor, is_train=True, inputs={"b": array([0, 1])})
    check.close("the bound array", arguments["b"], [0, 1])
    check.each_close("the earlier output array", outputs, [[1, 4]])
    call("Executor.backward", executor, out_grads=[array([1, 2])])
    check.each_close("the gradients", gradients, [[10, 13], [9, 9]])
    check.refuses("error", "Executor.backward", executor)
    check.refuses("value", "Executor.forward", executor, inputs={"b": array([1])})
    check.refuses("type", "Executor.forward", executor, inputs={"c": array([1, 2])})


@scenario("EX-3")
def simple_bind_allocates_zeros(check: Checker) -> None:
    call, symbol, cpu = check.session.call, _dense(check), check.api.cpu()
    zeros = [np.zeros(shape) for shape in ((4, 3), (2, 3), (2,))]
    executor = call("Symbol.simple_bind", symbol, ctx=cpu, shapes={"x": [4, 3]})
    check.each_close("the arguments", call("Executor.arg_arrays", executor), zeros)
    check.each_close("the gradients", call("Executor.grad_arrays", executor), zeros)
    executor = call("Symbol.simple_bind", symbol, ctx=cpu, grad_req="null", shapes={"x": [4, 3]})
    check.equal("the gradients", call("Executor.grad_arrays", executor), [None] * 3)
    check.refuses("runtime", "Symbol.simple_bind", symbol, ctx=cpu)


@scenario("EX-5")
def groups_are_placed_on_their_contexts(check: Checker) -> None:
    call, data = check.session.call, check.api.variable("x")
    with check.session.scope("attr_scope", attributes={"ctx_group": "far"}):
        symbol = check.api.make("sym.FullyConnected", data=data, num_hidden=2)
    executor = call(
        "Symbol.simple_bind",
        symbol,
        ctx=check.api.cpu(),
        grad_req="null",
        group2ctx={"far": check.api.cpu(2)},
        shapes={"x": [1, 3]},
    )
    contexts = [call("NDArray.context", array) for array in call("Executor.arg_arrays", executor)]
    check.equal("the devices", [call("Context.device_id", each) for each in contexts], [0, 2, 2])


@scenario("EX-6")
def shapes_are_inferred(check: Checker) -> None:
    call, symbol = check.session.call, _dense(check)
    shapes = call("Symbol.infer_shape", symbol, shapes={"x": [4, 3]})
    check.equal("the shapes", shapes, [[[4, 3], [2, 3], [2]], [[4, 2]], []])
    with check.warns():
        check.equal(
            "unknown shapes",
            call("Symbol.infer_shape", symbol, shapes={"fc_bias": [2]}),
            [None] * 3,
        )
    partial = call("Symbol.infer_shape_partial", symbol, shapes={"fc_bias": [2]})
    check.equal("partial shapes", partial[0], [[], [], [2]])
    check.refuses("error", "Symbol.infer_shape", symbol, shapes={"y": [4, 3]})


@scenario("EX-7")
def a_conflict_names_its_node(check: Checker) -> None:
    symbol, shapes, place = _product(check), {"a": [2], "b": [3]}, "Error in operator product:"
    check.refuses("error", "Symbol.infer_shape", symbol, containing=place, shapes=shapes)
    check.refuses(
        "runtime",
        "Symbol.simple_bind",
        symbol,
        containing=place,
        ctx=check.api.cpu(),
        shapes=shapes,
    )


@scenario("EX-8")
def a_monitor_reports_at_intervals(check: Checker) -> None:
    call, monitor = check.session.call, check.api.make("Monitor.new", interval=2)
    arguments = [check.api.array([2, 2]), check.api.array([3, 3])]
    executor = call("Symbol.bind", _product(check), ctx=check.api.cpu(), args=arguments)
    call("Monitor.install", monitor, exe=executor)
    statistics = {"product_output": 6, "total_output": 8, "a": 2, "b": 3}
    for tics in (1, 2, 3):
        call("Monitor.tic", monitor)
        call("Executor.forward", executor)
        entries = [
            [n, name, round(float(text), 4)] for n, name, text in call("Monitor.toc", monitor)
        ]
        check.equal(
            "the entries", entries, [[tics, *pair] for pair in statistics.items() if tics % 2]
        )


@scenario("EX-8")
def a_monitor_sees_gradients(check: Checker) -> None:
    call = check.session.call
    monitor = check.api.make("Monitor.new", interval=1, pattern="product_backward", sort=True)
    arguments = [check.api.array([2, 2]), check.api.array([3, 3])]
    given = {"args": arguments, "args_grad": [check.api.array([0, 0]) for _ in arguments]}
    executor = call("Symbol.bind", _product(check), ctx=check.api.cpu(), **given)
    call("Monitor.install", monitor, exe=executor)
    call("Monitor.tic", monitor)
    call("Executor.forward", executor, is_train=True)
    call("Executor.backward", executor, out_grads=[check.api.array([1, 1])])
    entries = {name: round(float(text), 4) for _, name, text in call("Monitor.toc", monitor)}
    expected = {"product_backward_output0": 3, "product_backward_output1": 2}
    check.equal("the entries", entries, expected)


@scenario("EX-9")
def reshaping_shares_memory(check: Checker) -> None:
    call = check.session.call
    large = call("Symbol.simple_bind", _dense(check), ctx=check.api.cpu(), shapes={"x": [2, 1]})
    small = call("Executor.reshape", large, shapes={"x": [1, 1]})
    check.api.write(call("Executor.arg_arrays", large)[0], [[5], [6]])
    check.close("the front of the larger array", call("Executor.arg_arrays", small)[0], [[5]])
    check.api.write(call("Executor.outputs", large)[0], 7 * np.ones((2, 2)))
    check.close("its output", call("Executor.outputs", small)[0], 7 * np.ones((2, 2))[:1])
    check.refuses("error", "Executor.reshape", large, shapes={"x": [3, 1]})
    call("Executor.reshape", large, allow_up_sizing=True, shapes={"x": [3, 1]})


@scenario("EX-10")
def inner_attributes_win(check: Checker) -> None:
    scope = check.session.scope
    with (
        scope("attr_scope", attributes=dict.fromkeys(("a", "b", "c"), "outer")),
        scope("attr_scope", attributes=dict.fromkeys(("b", "c"), "inner")),
    ):
        variable = check.api.variable("x", attr={"c": "own"})
    found = [check.session.call("Symbol.attr", variable, key=key) for key in "abcd"]
    check.equal("the attributes", found, ["outer", "inner", "own", None])
