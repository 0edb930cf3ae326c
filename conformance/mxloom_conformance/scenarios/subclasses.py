"""Subclasses that the host language writes, and that the runtime calls."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.session import HostError
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import scenario

_DATA = np.array([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])


@scenario("HOST-5", "KV-5", "OPT-11", "OPT-12")
def an_optimizer_is_written_in_the_host(check: Checker) -> None:
    api, call, updated = check.api, check.session.call, []

    def update(self: Handle, index: int, weight: Handle, grad: Handle, state: Handle) -> None:
        updated.append(self)
        call("Optimizer.count_update", self, index=index)
        rate, decay = (call(f"Optimizer.{n}", self, index=index) for n in ("get_lr", "get_wd"))
        api.write(state, api.read(state) + api.read(grad))
        api.write(weight, api.read(weight) - rate * api.read(state) - decay)

    methods: Any = {"create_state": lambda *_: api.array([10, 20]), "update": update}
    optimizer = check.session.subclass("Optimizer", methods, learning_rate=0.25, wd=0.5)
    call("Optimizer.set_lr_mult", optimizer, args_lr_mult={7: 2.0})
    call("Optimizer.set_wd_mult", optimizer, args_wd_mult={7: 4.0})
    store, value = api.make("kvstore.create"), api.array([0, 0])
    call("KVStore.init", store, key=7, value=value)
    call("KVStore.set_optimizer", store, optimizer=optimizer)
    for _ in range(2):
        call("KVStore.push", store, key=7, value=api.array([2, 4]))
    call("KVStore.pull", store, key=7, out=value)
    check.close("the stored value", value, [-17, -30])
    check.equal("the instances that were called", updated, [optimizer] * 2)
    check.has(optimizer, "Optimizer", num_update=2, update_counts={7: 2})


@scenario("HOST-5", "HOST-1", "OPT-12")
def a_scheduler_outlives_the_hosts_reference(check: Checker) -> None:
    scheduler = check.session.subclass("LRScheduler", {"rate": lambda _, update: 1 / update})
    optimizer = check.api.make("SGD.new", lr_scheduler=scheduler)
    del scheduler
    check.session.collect()
    updater, weight = check.api.make("Updater.new", optimizer=optimizer), check.api.array([0])
    for _ in range(2):
        gradient = check.api.array([1])
        check.session.call("Updater.apply", updater, index=0, grad=gradient, weight=weight)
    check.close("the weight", weight, [-1.5])


@scenario("HOST-5", "MOD-3")
def an_initializer_is_written_in_the_host(check: Checker) -> None:
    def filling(value: float) -> Any:
        return lambda _, name, array: check.api.write(array, [value + len(name)])

    by_ending = {"init_weight": filling(10), "init_bias": filling(20), "init_default": filling(30)}
    for methods, expected in (
        (by_ending, {"a_weight": 18, "a_bias": 26, "a_other": 37, "a_gamma": 1}),
        ({"fill": filling(40)}, {"a_gamma": 47}),
    ):
        own = check.session.subclass("Initializer", methods)
        mixed = check.api.make("Mixed.new", patterns=[".*"], initializers=[own])
        for name, value in expected.items():
            array = check.api.array([0])
            check.session.call("Initializer.fill", mixed, name=name, array=array)
            check.close(name, array, [value])


@scenario("HOST-5", "MOD-17", "MOD-18")
def an_iterator_and_a_metric_are_written_in_the_host(check: Checker) -> None:
    api, call = check.api, check.session.call
    left: list[float] = []
    seen: list[float] = []

    def rewind(_: Handle) -> None:
        left[:] = [1.0, 2.0]

    def note(_: Handle, labels: list[Handle], predictions: list[Handle]) -> None:
        seen.append(float(api.read(predictions[0]).sum() + api.read(labels[0]).sum()))

    batches = check.session.subclass(
        "DataIter",
        {
            "provide_data": lambda _: api.shapes("data", (2, 3)),
            "provide_label": lambda _: api.shapes("softmax_label", (2, 3)),
            "reset": rewind,
            "next": lambda _: api.batch(left.pop(0) * _DATA, _DATA) if left else None,
        },
    )
    report: Any = {
        "update": note,
        "reset": lambda _: seen.clear(),
        "get_name_value": lambda _: [["total", float(sum(seen))]],
    }
    metric = check.session.subclass("EvalMetric", report, name="own")
    data = api.make("sym.elemwise_mul", lhs=api.variable("data"), rhs=api.variable("a_weight"))
    loss = api.make("sym.LinearRegressionOutput", data=data, name="softmax")
    module = api.make("Module.new", symbol=loss)
    rewind(batches)
    settings = {"initializer": api.constant(1.0), "optimizer_params": {"learning_rate": 0.0}}
    call("BaseModule.fit", module, train_data=batches, eval_metric=metric, num_epoch=2, **settings)
    check.equal("what the metric saw in the last epoch", seen, [42.0, 63.0])
    scores = call("BaseModule.score", module, eval_data=batches, eval_metric=metric)
    check.matches("the score", scores, [["total", 105.0]])


@scenario("HOST-5", "HOST-3")
def an_override_throws(check: Checker) -> None:
    def throw(*_: object) -> None:
        raise HostError(5)

    optimizer = check.session.subclass("Optimizer", {"update": throw})
    updater, array = check.api.make("Updater.new", optimizer=optimizer), check.api.array([1])
    check.throws(5, "Updater.apply", updater, index=0, grad=array, weight=array)


@scenario("HOST-5")
def host_classes_are_registered_by_name(check: Checker) -> None:
    api, call, given = check.api, check.session.call, []

    def factory(made: str, **args: object) -> Any:
        return lambda settings: given.append(settings.get("size")) or api.make(made, **args)  # type: ignore[func-returns-value]

    call("optimizer.register", name="own", factory=factory("SGD.new", wd=0.5))
    call("metric.register", name="own", factory=factory("MAE.new", name="made"))
    call("initializer.register", name="own", factory=factory("Constant.new", value=7.0))
    check.has(api.make("optimizer.create", name="own", settings={"size": 1}), "Optimizer", wd=0.5)
    metric = api.make("metric.create", metric="own", settings={"size": 2})
    check.has(metric, "EvalMetric", name="made")
    check.equal("the settings", given, [1, 2])
    parameter = api.make("Parameter.new", name="w", shape=[1], init="own")
    call("Parameter.initialize", parameter)
    check.has(parameter, "Parameter", data=np.array([7.0]))


def _scaling_block(check: Checker, parent: str, methods: Any) -> Handle:
    """With a parameter `scale` of threes."""
    block = check.session.subclass(parent, methods, prefix="own_")
    own = check.api.make("Block.params", block)
    threes = check.api.constant(3.0)
    scale = check.api.make("ParameterDict.get", own, name="scale", shape=[1, 3], init=threes)
    check.session.call("Block.register_parameter", block, name="scale", parameter=scale)
    check.session.call("Block.initialize", block)
    check.has(block, "Block", prefix="own_", registered_parameters={"scale": scale})
    return block


def _in_a_sequence(check: Checker, block: Handle) -> Handle:
    sequence = check.api.make("Sequential.new")
    check.session.call("Sequential.add", sequence, blocks=[block, block])
    return sequence


@scenario("HOST-5")
def blocks_are_written_in_a_dynamic_language(check: Checker) -> None:
    check.session.require("dynamic_members")
    api, spaces = check.api, []

    def scale(_: Handle, space: str, inputs: list[Handle], params: dict[str, Handle]) -> Handle:
        spaces.append(space)
        return api.make(f"{space}.broadcast_mul", lhs=inputs[0], rhs=params["scale"])

    square = {"forward": lambda _, inputs: api.make("nd.square", data=inputs[0])}
    twice = _in_a_sequence(check, check.session.subclass("Block", square))
    check.close("the output", api.run_block(twice, api.array(_DATA)), _DATA**4)
    hybrid = _scaling_block(check, "HybridBlock", {"hybrid_forward": scale})
    for _ in range(3):
        check.close("the output", api.run_block(hybrid, api.array(_DATA)), 3 * _DATA)
        if len(spaces) == 1:
            check.session.call("Block.hybridize", hybrid)
    check.equal("the operators that it was given", spaces, ["nd", "sym"])
    metric = check.session.subclass("EvalMetric", {"get": lambda _: ["own", 0.5]}, name="own")
    check.has(metric, "EvalMetric", get_name_value=[["own", 0.5]])


@scenario("HOST-5")
def blocks_are_written_in_a_static_language(check: Checker) -> None:
    check.session.require("static_members")
    api, call = check.api, check.session.call
    arrays = [api.array(_DATA), api.array(-_DATA)]

    def scale(_: Handle, x: Handle, params: dict[str, Handle]) -> Handle:
        return api.make("sym.broadcast_mul", lhs=x, rhs=params["scale"])

    square = {"forward_one": lambda _, x: api.make("nd.square", data=x)}
    twice = _in_a_sequence(check, check.session.subclass("Block", square))
    check.close("the output", api.run_block(twice, arrays[0]), _DATA**4)
    swap = check.session.subclass("Block", {"forward_many": lambda _, inputs: inputs[::-1]})
    check.matches("the outputs", call("Block.call_many", swap, inputs=arrays), [-_DATA, _DATA])

    one = _scaling_block(check, "HybridBlock", {"hybrid_forward_one": scale})
    check.close("the output", api.run_block(one, arrays[0]), 3 * _DATA)
    graph = api.make("HybridBlock.trace", one, x=api.variable("x"))
    check.has(graph, "Symbol", list_arguments=["x", "own_scale"])
    each = {"hybrid_forward_many": lambda b, xs, params: [scale(b, x, params) for x in xs[::-1]]}
    many = _scaling_block(check, "HybridBlock", each)
    outputs = call("Block.call_many", many, inputs=arrays)
    check.matches("the outputs", outputs, [-3 * _DATA, 3 * _DATA])
    graphs = call("HybridBlock.trace_many", many, inputs=[api.variable("x"), api.variable("y")])
    check.has(check.items("the graphs", graphs, 2)[0], "Symbol", list_arguments=["y", "own_scale"])
