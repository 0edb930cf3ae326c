"""Attributes that a program assigns, and the lists and maps that it changes in place."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import difference, scenario

_OPTIMIZERS: dict[str, dict[str, Any]] = {
    "SGD": {"momentum": 0.5, "lazy_update": False},
    "NAG": {"momentum": 0.5},
    "Adam": {"beta1": 0.5, "beta2": 0.75, "epsilon": 1.0, "lazy_update": False},
    "RMSProp": {
        "gamma1": 0.5,
        "gamma2": 0.25,
        "epsilon": 1.0,
        "centered": True,
        "clip_weights": 2.0,
    },
    "AdaGrad": {"eps": 1.0},
    "AdaDelta": {"rho": 0.5, "epsilon": 1.0},
    "Ftrl": {"lamda1": 0.25, "beta": 2.0},
    "Signum": {"momentum": 0.5, "wd_lh": 0.25},
}
# The arguments to start from, and those to assign.
_SCHEDULERS: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "FactorScheduler": ({"step": 9}, {"step": 2, "factor": 0.5, "stop_factor_lr": 0.004}),
    "MultiFactorScheduler": ({"step": [9]}, {"step": [2, 4], "factor": 0.5}),
    "PolyScheduler": ({"max_update": 8}, {"max_update": 8, "final_lr": 0.001, "pwr": 1.0}),
    "CosineScheduler": ({"max_update": 8}, {"max_update": 8, "final_lr": 0.001}),
}
_METRICS: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "Accuracy": ({}, {"axis": -2}),
    "TopKAccuracy": ({"top_k": 3}, {"top_k": 2}),
    "F1": ({}, {"average": "micro"}),
    "CrossEntropy": ({}, {"eps": 0.5}),
    "NegativeLogLikelihood": ({}, {"eps": 0.5}),
    "Perplexity": ({"ignore_label": 0}, {"ignore_label": 1, "axis": -1}),
}
_INITIALIZERS: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "Constant": ({"value": 1.0}, {"value": 2.0}),
    "Uniform": ({}, {"scale": 0.0}),
    "Normal": ({}, {"sigma": 1e-12}),
    "Xavier": ({}, {"rnd_type": "gaussian", "factor_type": "in", "magnitude": 1e-24}),
    "Orthogonal": ({}, {"scale": 0.0, "rand_type": "normal"}),
}


def _pair(
    check: Checker, cls: str, first: dict[str, Any], assigned: dict[str, Any]
) -> tuple[Handle, Handle]:
    """One object that is given the values by assignment, and one that is constructed with them."""
    changed = check.api.make(f"{cls}.new", **first)
    check.sets(changed, cls, **assigned)
    return changed, check.api.make(f"{cls}.new", **{**first, **assigned})


def _updated(check: Checker, updater: Handle, weight: Handle, steps: int = 1) -> Any:
    for _ in range(steps):
        grad = check.api.array([1, -2])
        check.session.call("Updater.apply", updater, index=0, grad=grad, weight=weight)
    return check.api.read(weight)


def _after_steps(check: Checker, optimizer: Handle, steps: int = 1) -> Any:
    updater = check.api.make("Updater.new", optimizer=optimizer)
    return _updated(check, updater, check.api.array([1, 3]), steps)


@scenario("HOST-7")
def an_optimizers_settings_can_be_assigned(check: Checker) -> None:
    for cls, assigned in _OPTIMIZERS.items():
        changed, constructed = _pair(check, cls, {"learning_rate": 0.5}, assigned)
        check.close(cls, _after_steps(check, changed, 3), _after_steps(check, constructed, 3))
    sgd = check.api.make("SGD.new")
    check.sets(sgd, "Optimizer", begin_num_update=5, num_update=5, multi_precision=True)
    _after_steps(check, sgd)
    check.has(sgd, "Optimizer", num_update=6)


@scenario("HOST-7")
def momentum_can_begin_in_the_middle_of_training(check: Checker) -> None:
    check.trace.relies_on_fix("HOST-7")
    api, call = check.api, check.session.call
    sgd = api.make("SGD.new", learning_rate=1.0)
    weight = api.make("Parameter.new", name="w", shape=[1])
    call("Parameter.initialize", weight, init=api.constant(0.0))
    trainer, value = (
        api.make("Trainer.new", params=[weight], optimizer=sgd),
        api.make("Parameter.data", weight),
    )
    for step in range(7):
        if step == 4:
            check.sets(sgd, "SGD", momentum=0.5)
        with check.session.scope("autograd.record"):
            loss = api.make("nd.sum", data=value)
        call("NDArray.backward", loss)
        call("Trainer.step", trainer, batch_size=1.0)
    check.close("the weight", value, [-4 - 1 - 1.5 - 1.75])
    check.refuses("value", "F1.average=", api.make("F1.new"), value="median")


@difference("HOST-7", mxloom="error", mxnet="result")
def an_assigned_value_is_checked(check: Checker) -> object:
    return check.session.attempt("Adam.beta1=", check.api.make("Adam.new"), value=2.0).type


@scenario("HOST-8", "OPT-11")
def an_optimizers_tables_are_live(check: Checker) -> None:
    api = check.api
    sgd = api.make("SGD.new", learning_rate=1.0, wd=1.0)
    check.sets(sgd, "Optimizer", lr_mult={0: 0.25}, wd_mult={"w": 0.0}, idx2name={0: "w"})
    check.close("the weight", _after_steps(check, sgd), [0.75, 3.5])
    check.sets(sgd, "Optimizer", update_counts={0: 8})
    check.session.call("Optimizer.count_update", sgd, index=0)
    check.has(sgd, "Optimizer", num_update=9)

    updater = api.make("Updater.new", optimizer=sgd)
    heavy = api.make("SGD.new", learning_rate=1.0, momentum=0.5)
    weight = api.array([0, 0])
    check.sets(updater, "Updater", optimizer=heavy)
    _updated(check, updater, api.array([0, 0]))
    check.sets(updater, "Updater", states={0: api.array([4, 8])})
    check.close(
        "the weight after a step from a given state", _updated(check, updater, weight), [1, 6]
    )


@scenario("HOST-7", "HOST-8")
def a_schedulers_settings_can_be_assigned(check: Checker) -> None:
    def rates(scheduler: Handle) -> list[float]:
        return [
            check.session.call("LRScheduler.rate", scheduler, num_update=n) for n in range(1, 9)
        ]

    for cls, (first, assigned) in _SCHEDULERS.items():
        changed, constructed = _pair(check, cls, first, assigned)
        check.matches(cls, rates(changed), rates(constructed))
    warming = check.api.make("FactorScheduler.new", step=99, warmup_mode="constant")
    warm_up = {"warmup_begin_lr": 0.002, "warmup_final_lr": 0.006, "warmup_mode": "linear"}
    check.sets(warming, "LRScheduler", warmup_steps=4, **warm_up)
    check.matches("the warm-up", rates(warming)[:4], [0.003, 0.004, 0.005, 0.01])


@scenario("HOST-7", "HOST-8")
def a_metrics_settings_can_be_assigned(check: Checker) -> None:
    api, call = check.api, check.session.call

    def value(metric: Handle, scores: list[list[float]]) -> Any:
        call("EvalMetric.reset", metric)
        for labels in ([0, 1, 1], [1, 1, 0]):
            call("EvalMetric.update", metric, labels=[api.array(labels)], preds=[api.array(scores)])
        return [pair[1] for pair in call("EvalMetric.get_name_value", metric)]

    for cls, (first, assigned) in _METRICS.items():
        scores = [[0.1, 0.2, 0.7], [0.2, 0.5, 0.3], [0.6, 0.1, 0.3]]
        scores = [row[:2] for row in scores] if cls == "F1" else scores
        changed, constructed = _pair(check, cls, first, assigned)
        check.matches(cls, value(changed, scores), value(constructed, scores))
    composite = api.make("CompositeEvalMetric.new", metrics=["mse"])
    check.sets(composite, "CompositeEvalMetric", metrics=[api.make("Accuracy.new")])
    check.matches("the composite", value(composite, [[1, 0], [1, 0], [0, 1]]), [1 / 3])
    check.sets(composite, "EvalMetric", output_names=["a"], label_names=["b"])
    check.sets(composite, "EvalMetric", output_names=["c", "d"], label_names=None)


@scenario("HOST-7")
def an_initializers_settings_can_be_assigned(check: Checker) -> None:
    def filled(initializer: Handle, shape: tuple[int, ...] = (2, 2)) -> Any:
        array = check.api.array(np.full(shape, 9))
        check.session.call("Initializer.init_weight", initializer, name="w", array=array)
        return check.api.read(array)

    for cls, (first, assigned) in _INITIALIZERS.items():
        changed, constructed = _pair(check, cls, first, assigned)
        check.close(cls, filled(changed), filled(constructed))
    forgetting, _ = _pair(check, "LSTMBias", {}, {"forget_bias": 2.0})
    check.close("LSTMBias", filled(forgetting, (4,)), [0, 2, 0, 0])
    check.trace.relies_on_fix("HOST-7")
    steep, _ = _pair(check, "MSRAPrelu", {}, {"factor_type": "in", "slope": 1e12})
    check.close("MSRAPrelu", filled(steep), np.zeros((2, 2)))


@scenario("HOST-7", "HOST-8")
def batches_and_iterators_can_be_changed(check: Checker) -> None:
    api, call = check.api, check.session.call
    rows = np.arange(5.0).reshape(5, 1)
    iterator = api.make("NDArrayIter.new", data=api.array(rows), batch_size=2)
    check.sets(iterator, "DataIter", batch_size=3)
    check.sets(iterator, "NDArrayIter", shuffle=False, last_batch_handle="discard")
    call("DataIter.reset", iterator)
    batch = api.make("DataIter.next", iterator)
    check.each_close("the first batch", call("DataBatch.data", batch), [rows[:3]])
    check.equal("the second batch", call("DataIter.next", iterator), None)
    check.sets(batch, "DataBatch", data=[api.array([1]), api.array([2])], label=[api.array([3])])
    if check.session.supports("dynamic_members"):
        check.sets(batch, "DataBatch", index=7)
    for name in ("provide_data", "provide_label"):
        check.sets(batch, "DataBatch", **{name: [api.make("DataDesc.new", name=name, shape=[1])]})


@scenario("HOST-7")
def a_loaders_batch_size_can_be_assigned(check: Checker) -> None:
    check.trace.relies_on_fix("HOST-7")
    api = check.api
    dataset = api.make("ArrayDataset.new", columns=[api.array(np.zeros((6, 1)))])
    loader = api.make("DataLoader.new", dataset=dataset, batch_size=2)
    check.sets(loader, "DataIter", batch_size=3)
    check.has(loader, "DataLoader", length=2)
    check.refuses("value", "DataIter.batch_size=", loader, value=0)
    order = api.make("SequentialSampler.new", length=4)
    sampler = api.make("BatchSampler.new", sampler=order, batch_size=1)
    check.sets(sampler, "BatchSampler", batch_size=3)
    check.has(sampler, "Sampler", batches=[[0, 1, 2], [3]])


@scenario("HOST-7", "HOST-8")
def blocks_and_parameters_can_be_changed(check: Checker) -> None:
    api, call = check.api, check.session.call
    dropout, x = api.make("Dropout.new", rate=0.5), api.array([[-1, 2]])
    check.sets(dropout, "Dropout", rate=0.0)
    with check.session.scope("autograd.train_mode"):
        check.close("a dropout of nothing", api.run_block(dropout, x), [[-1, 2]])
    loss = api.make("L2Loss.new")
    check.sets(loss, "LossBlock", weight=4.0)
    if check.session.supports("dynamic_members"):
        check.sets(loss, "LossBlock", batch_axis=0)
        check.close("the loss", api.make("Block.invoke", loss, args=[x, api.array([[0, 0]])]), [5])

    net = api.make("HybridSequential.new")
    call("HybridSequential.add", net, blocks=[api.make("Activation.new", activation="relu")])
    call("Block.hybridize", net)
    check.close("the first network", api.run_block(net, x), [[0, 2]])
    check.sets(net, "Block", registered_children={"a": api.make("LeakyReLU.new", alpha=0.5)})
    if not check.trace.fixes("HOST-7"):
        call("Block.hybridize", net)
    check.close("the network with another layer", api.run_block(net, x), [[-0.5, 2]])

    weight = api.make("Parameter.new", name="w", shape=[0], differentiable=False)
    check.sets(weight, "Parameter", dtype="float64", allow_deferred_init=True, differentiable=True)
    check.sets(weight, "Parameter", grad_req="write")
    call("Parameter.initialize", weight)
    check.sets(weight, "Parameter", shape=[2])
    call("Parameter.finish_deferred_init", weight)
    check.has(api.make("Parameter.grad", weight), "NDArray", dtype="float64")


@scenario("HOST-7")
def modules_and_their_observers_can_be_changed(check: Checker) -> None:
    api, call = check.api, check.session.call
    graph = api.make("sym.FullyConnected", data=api.variable("data"), num_hidden=1, no_bias=True)
    module = api.make("Module.new", symbol=graph, label_names=None)
    call("BaseModule.bind", module, data_shapes=api.shapes("data", (1, 1)))
    call("BaseModule.init_params", module, initializer=api.constant(1.0))
    check.sets(module, "BaseModule", params_initialized=False)
    call("BaseModule.init_params", module, initializer=api.constant(2.0))
    check.each_close("the weight", [*call("BaseModule.get_params", module)[0].values()], [[[2]]])

    monitor = api.make("Monitor.new", interval=9)
    check.sets(monitor, "Monitor", interval=1, sort=True)
    call("BaseModule.install_monitor", module, mon=monitor)
    for _ in range(2):
        call("Monitor.tic", monitor)
        call("BaseModule.forward", module, data_batch=api.batch([[1]]))
        names = [entry[1] for entry in call("Monitor.toc", monitor)]
        check.equal("whether the monitor saw the pass", len(names) > 0, True)
    speedometer = api.make("Speedometer.new", batch_size=1)
    check.sets(speedometer, "Speedometer", batch_size=2, frequent=3, auto_reset=False)
