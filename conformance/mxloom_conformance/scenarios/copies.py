"""Deep copies, and objects that are rebuilt from their bytes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import difference, scenario


def _copiers(check: Checker) -> Iterator[Callable[[Any], Any]]:
    call = check.session.call
    yield lambda value: call("base.deep_copy", value=value)
    yield lambda value: call("base.from_bytes", data=call("base.to_bytes", value=value))


def _network(check: Checker, *devices: int) -> Handle:
    """Two layers with one weight between them."""
    api, call = check.api, check.session.call
    first = api.make("Dense.new", units=1, in_units=1, use_bias=False)
    tied = api.make("Block.params", first)
    second = api.make("Dense.new", units=1, in_units=1, use_bias=False, params=tied)
    net = api.make("HybridSequential.new")
    call("HybridSequential.add", net, blocks=[first, second])
    call("Block.initialize", net, init=api.constant(2.0), ctx=api.contexts(devices))
    return net


def _step(check: Checker, net: Handle, trainer: Handle, devices: tuple[int, ...]) -> Any:
    """Trains once, and gives the output that the step began with."""
    for device in devices:
        x = check.api.array([[1]], device)
        with check.session.scope("autograd.record"):
            output = check.api.run_block(net, x)
        check.session.call("NDArray.backward", output)
    check.session.call("Trainer.step", trainer, batch_size=1.0)
    return check.api.read(output)


@scenario("HOST-9")
def a_copy_is_independent(check: Checker) -> None:
    api, call = check.api, check.session.call
    for copy in _copiers(check):
        array, net = api.array([1, 2]), _network(check, 0)
        first, second, other_net = copy([array, array, net])
        check.equal("the two copies of one array", first, second)
        api.write(array, [0, 0])
        check.close("the copy of an array", first, [1, 2])
        call("Block.initialize", net, init=api.constant(5.0), force_reinit=True)
        check.close("the copy of a network", api.run_block(other_net, api.array([[1]], 0)), [[4]])

        metric = api.make("MSE.new")
        call("EvalMetric.update", metric, labels=[array], preds=[first])
        other_metric = copy(metric)
        call("EvalMetric.reset", metric)
        check.has(other_metric, "EvalMetric", sum_metric=2.5, num_inst=1)

        schedule = api.make("FactorScheduler.new", step=1, factor=0.5)
        adam = api.make("Adam.new", learning_rate=1.0, epsilon=0.5, lr_scheduler=schedule)
        other_adam, other_schedule = copy([adam, schedule])
        check.sets(adam, "Adam", epsilon=0.25)
        check.has(other_adam, "Adam", epsilon=0.5)
        check.has(other_adam, "Optimizer", lr_scheduler=other_schedule)

        graph = copy(api.make("sym.relu", data=api.variable("x"), name="r"))
        check.has(graph, "Symbol", list_arguments=["x"], list_outputs=["r_output"])

        data = api.make("NDArrayIter.new", data=api.array(np.arange(3).reshape(3, 1)))
        call("DataIter.next", data)
        other_data = copy(data)
        call("DataIter.next", data)
        batch = api.make("DataIter.next", other_data)
        check.each_close("the copy's next batch", call("DataBatch.data", batch), [[[1]]])


@scenario("HOST-9")
def a_network_and_its_trainer_go_on_together(check: Checker) -> None:
    check.trace.relies_on_fix("HOST-9")
    api = check.api
    for copy in _copiers(check):
        for devices in ((0,), (0, 1)):
            net = _network(check, *devices)
            check.session.call("Block.hybridize", net)
            params, settings = api.make("Block.collect_params", net), {"learning_rate": 0.25}
            trainer = api.make(
                "Trainer.new", params=params, optimizer="adam", optimizer_params=settings
            )
            for _ in range(3):
                _step(check, net, trainer, devices)
            other_net, other_trainer = copy([net, trainer])
            expected = [_step(check, net, trainer, devices) for _ in range(3)]
            found = [_step(check, other_net, other_trainer, devices) for _ in range(3)]
            check.matches("the outputs as training goes on", found, expected)


@scenario("HOST-9")
def what_cannot_be_copied_is_refused(check: Checker) -> None:
    check.trace.relies_on_fix("HOST-9")
    api, call = check.api, check.session.call
    module = api.make("Module.new", symbol=api.variable("data"), label_names=None)
    check.refuses("type", "base.deep_copy", value=[module], containing="Module")
    block = api.make("Lambda.new", function=lambda array: array)
    check.close(
        "a shared callback", api.run_block(call("base.deep_copy", value=block), api.array([3])), [3]
    )
    check.refuses("type", "base.to_bytes", value=block, containing="host language")
    halving = check.session.subclass("LRScheduler", {"rate": lambda *_: 0.5})
    check.refuses("type", "base.deep_copy", value=halving, containing="overrides")
    data = call("base.to_bytes", value=api.array([1]))
    for damaged in (b"", data[:-1], data[:-1] + bytes([data[-1] ^ 1]), data[:4] + b"\2" + data[5:]):
        check.refuses("value", "base.from_bytes", data=damaged)


@difference("HOST-9", mxloom="result", mxnet="error")
def a_store_can_be_copied(check: Checker) -> object:
    return check.session.attempt("base.deep_copy", value=check.api.make("kvstore.create")).type
