"""The library's calls to a subclass's overrides, and theirs to the methods that they replace."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from mxloom_conformance import coverage
from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import scenario


class _Spy:
    """A subclass whose overrides note their names and call their base."""

    def __init__(self, check: Checker, cls: str, keys: list[str], **args: object) -> None:
        self._check, self._names = check, sorted(key.partition(".")[2] for key in keys)
        self.calls: list[str] = []
        self.instance = check.session.subclass(cls, {k: self._override(k) for k in keys}, **args)

    def _override(self, key: str) -> Callable[..., Any]:
        (member,) = (f for f in coverage.library().all_functions() if f.key == key)

        def method(instance: Handle, *values: Any) -> Any:
            self.calls.append(key.partition(".")[2])
            pairs = zip(member.params, values, strict=True)
            args = {param.name: value for param, value in pairs if value is not None}
            base = self._check.api.make("base.inherited", value=instance)
            return self._check.session.call(key, base, **args)

        return method

    def require_all_called(self) -> None:
        self._check.equal("the overrides that were called", sorted(set(self.calls)), self._names)


def _keys(owner: str, names: str) -> list[str]:
    return [f"{owner}.{name}" for name in names.split()]


def _line(check: Checker) -> Handle:
    data = check.api.variable("data")
    line = check.api.make("sym.FullyConnected", data=data, num_hidden=1, no_bias=True, name="line")
    return check.api.make("sym.LinearRegressionOutput", data=line, name="softmax")


def _samples(check: Checker, batch_size: int = 1) -> Handle:
    data, label = check.api.array([[1], [1], [1]]), check.api.array([[3], [3], [3]])
    return check.api.make("NDArrayIter.new", data=data, label=label, batch_size=batch_size)


def _fit(check: Checker, module: Handle, **args: object) -> None:
    settings = {"optimizer_params": {"learning_rate": 0.5}, "initializer": check.api.constant(1.0)}
    check.session.call(
        "BaseModule.fit",
        module,
        **{
            "train_data": _samples(check),
            "eval_metric": ["mse"],
            "num_epoch": 1,
            **settings,
            **args,
        },
    )


def _weight(check: Checker, module: Handle) -> object:
    base = check.api.make("base.inherited", value=module)
    return check.session.call("BaseModule.get_params", base)[0]["line_weight"]


@scenario("HOST-6", "MOD-17")
def fit_is_made_of_a_modules_overrides(check: Checker) -> None:
    stages = "bind install_monitor init_params init_optimizer"
    step = "forward_backward forward backward update update_metric"
    keys = _keys("BaseModule", f"{stages} {step} get_params set_params score")
    keys += _keys("BaseModule", "prepare") * check.session.supports("dynamic_members")
    spy = _Spy(check, "Module", keys, symbol=_line(check))
    monitor = _Spy(check, "Monitor", _keys("Monitor", "install tic toc toc_print"), interval=1)
    ends: list[object] = []
    reports: list[Handle] = []
    methods: Any = {"report": lambda instance, _: reports.append(instance)}
    speedometer = check.session.subclass("Speedometer", methods, batch_size=1)
    _fit(
        check,
        spy.instance,
        eval_data=_samples(check),
        monitor=monitor.instance,
        eval_batch_end_callback=[speedometer],
        eval_end_callback=[ends.append],
    )
    for each in (spy, monitor):
        each.require_all_called()
    first = [name for name in spy.calls if name != "prepare"][:9]
    check.equal("the first calls", first, f"{stages} {step}".split())
    check.equal("the calls at the end of the validation", len(ends), 1)
    check.equal("the speedometer's reports", reports, [speedometer] * 3)
    check.close("the weight", _weight(check, spy.instance), [[2.75]])


@scenario("HOST-6")
def an_override_replaces_a_modules_method(check: Checker) -> None:
    api, call = check.api, check.session.call
    methods: Any = {
        "BaseModule.update": lambda _: None,
        "BaseModule.get_outputs": lambda *_: [api.array([[7], [8]])],
    }
    module = check.session.subclass("Module", methods, symbol=_line(check))
    _fit(check, module)
    check.close("the weight, which nothing updated", _weight(check, module), [[1]])
    predicted = call("BaseModule.predict", module, eval_data=_samples(check, 2))
    check.close("the predictions", predicted, [[7], [8], [7]])


@scenario("HOST-6")
def checkpoints_and_new_shapes_reach_a_modules_overrides(check: Checker) -> None:
    keys = [
        "BaseModule.save_params",
        *_keys("Module", "save_checkpoint save_optimizer_states reshape"),
    ]
    spy, prefix = _Spy(check, "Module", keys, symbol=_line(check)), str(check.folder / "line")
    saver = check.api.make(
        "callback.module_checkpoint", mod=spy.instance, prefix=prefix, save_optimizer_states=True
    )
    _fit(check, spy.instance, epoch_end_callback=[saver])
    batch = check.api.batch([[1], [2]], [[0], [0]])
    check.session.call("BaseModule.forward", spy.instance, data_batch=batch)
    spy.require_all_called()
    saved = check.session.call("model.load_checkpoint", prefix=prefix, epoch=1)[1]
    check.close("the saved weight", saved["line_weight"], [[2.75]])


@scenario("HOST-6")
def a_bucketing_module_has_overrides_too(check: Checker) -> None:
    graph = [_line(check), ["data"], ["softmax_label"]]
    keys = ["BucketingModule.switch_bucket", *_keys("BaseModule", "update backward get_params")]
    spy = _Spy(check, "BucketingModule", keys, sym_gen=lambda _: graph, default_bucket_key=1)
    inputs = {"provide_data": [["data", [1, 1]]], "provide_label": [["softmax_label", [1, 1]]]}
    batches = [None, check.api.batch([[1]], [[3]], bucket_key=2, **inputs)]
    methods: Any = {name: lambda _, name=name: inputs[name] for name in inputs}
    data = check.session.subclass(
        "DataIter", {**methods, "next": lambda _: batches.pop(), "reset": lambda _: None}
    )
    _fit(check, spy.instance, train_data=data)
    spy.require_all_called()
    check.close("the weight", _weight(check, spy.instance), [[2]])


@scenario("HOST-6", "OPT-11")
def an_update_asks_an_optimizers_overrides(check: Checker) -> None:
    api, call = check.api, check.session.call
    spy = _Spy(check, "NAG", _keys("Optimizer", "count_update get_wd set_learning_rate"))
    halving: Any = {"Optimizer.get_lr": lambda *_: 0.5}
    warming = _Spy(check, "FactorScheduler", ["LRScheduler.get_warmup_lr"], step=9, warmup_steps=2)
    for optimizer, expected in (
        (spy.instance, -0.25),
        (check.session.subclass("NAG", halving), -0.5),
        (api.make("NAG.new", lr_scheduler=warming.instance), -0.005),
    ):
        weight = api.make("Parameter.new", name="w", shape=[1])
        call("Parameter.initialize", weight, init=api.constant(0.0))
        trainer = api.make("Trainer.new", params=[weight], optimizer=optimizer)
        if optimizer == spy.instance:
            call("Trainer.set_learning_rate", trainer, lr=0.25)
        with check.session.scope("autograd.record"):
            loss = api.make("nd.sum", data=api.make("Parameter.data", weight))
        call("NDArray.backward", loss)
        call("Trainer.step", trainer, batch_size=1.0)
        check.close("the weight", api.make("Parameter.data", weight), [expected])
    spy.require_all_called()
    warming.require_all_called()


@scenario("HOST-6", "MOD-3")
def each_ending_has_its_own_initializer_method(check: Checker) -> None:
    keys = _keys("Initializer", "init_gamma init_beta init_zero init_one dumps")
    spy = _Spy(check, "One", keys)
    for name, value in {"a_gamma": 1, "a_beta": 0, "a_moving_mean": 0, "a_moving_var": 1}.items():
        array = check.api.array([5])
        check.session.call("Initializer.fill", spy.instance, name=name, array=array)
        check.close(name, array, [value])
    check.api.variable("w", init=spy.instance)
    spy.require_all_called()


@scenario("HOST-6")
def a_block_reaches_the_overrides_of_its_parts(check: Checker) -> None:
    api, call = check.api, check.session.call
    keys = _keys("Block", "collect_params hybridize cast")
    keys += ["Block.invoke"] * check.session.supports("dynamic_members")
    child = _Spy(check, "Dense", keys, units=1, in_units=2, use_bias=False)
    net = _Spy(check, "Sequential", ["Block.register_child"])
    call("Sequential.add", net.instance, blocks=[child.instance])
    call("Block.cast", net.instance, dtype="float64")
    call("Block.initialize", net.instance, init=api.constant(2.0))
    call("Block.hybridize", net.instance)
    result = api.run_block(net.instance, api.array([[1, 2]], dtype="float64"))
    check.close("the result", result, [[6]])
    child.require_all_called()
    net.require_all_called()


@scenario("HOST-6")
def a_block_reaches_the_overrides_of_its_parameters(check: Checker) -> None:
    api, call = check.api, check.session.call
    keys = _keys("Parameter", "initialize data reset_ctx cast var")
    spy = _Spy(check, "Parameter", keys, name="own_weight", shape=[1, 2], allow_deferred_init=True)
    shared = api.make("ParameterDict.new", prefix="own_")
    call("ParameterDict.update", shared, other={"own_weight": spy.instance})
    dense = api.make("Dense.new", units=1, in_units=2, use_bias=False, params=shared)
    call("Block.cast", dense, dtype="float32")
    call("Block.initialize", dense, init=api.constant(2.0))
    call("ParameterDict.reset_ctx", shared, ctx=[api.context()])
    for active in (False, True):
        call("Block.hybridize", dense, active=active)
        check.close("the result", api.run_block(dense, api.array([[1, 2]])), [[6]])
    spy.require_all_called()


@scenario("HOST-6")
def unrolling_reaches_a_cells_overrides(check: Checker) -> None:
    api, call, resets = check.api, check.session.call, list[Handle]()

    def reset(cell: Handle) -> None:
        resets.append(cell)
        call("RecurrentBlock.reset", api.make("base.inherited", value=cell))

    methods: Any = {
        "RecurrentBlock.reset": reset,
        "RecurrentBlock.begin_state": lambda *_: [api.array([[3]])],
    }
    ones = {f"{part}_weight_initializer": "ones" for part in ("i2h", "h2h")}
    cell = check.session.subclass("RNNCell", methods, hidden_size=1, activation="relu", **ones)
    call("Block.initialize", cell)
    resets.clear()
    steps = api.array(np.ones((1, 2, 1)))
    if check.session.supports("dynamic_members"):
        result = call("RecurrentCell.unroll", cell, length=2, inputs=steps, merge_outputs=True)
    else:
        result = call("RecurrentCell.unroll_array", cell, inputs=steps)
    check.close("the outputs", result[0], [[[4], [5]]])
    check.equal("the cells that were reset", resets, [cell])


@scenario("HOST-6")
def a_compound_cell_unrolls_its_cells_through_their_overrides(check: Checker) -> None:
    api, call = check.api, check.session.call
    key, more = "RecurrentCell.unroll_array", dict[str, object]()
    if check.session.supports("dynamic_members"):
        key, more = "RecurrentCell.unroll", {"length": 2, "merge_outputs": True}
    ones = {f"{part}_weight_initializer": "ones" for part in ("i2h", "h2h")}
    first, left, right = (
        _Spy(check, "RNNCell", [key], hidden_size=1, activation="relu", **ones) for _ in range(3)
    )
    both = api.make("BidirectionalCell.new", l_cell=left.instance, r_cell=right.instance)
    stack = api.make("SequentialRNNCell.new")
    for cell in (api.make("ResidualCell.new", base_cell=first.instance), both):
        call("SequentialRNNCell.add", stack, cell=cell)
    call("Block.initialize", stack)
    result = call(key, stack, inputs=api.array(np.ones((1, 2, 1))), **more)
    check.close("the outputs", result[0], [[[2, 5], [5, 3]]])
    for each in (first, left, right):
        each.require_all_called()


@scenario("HOST-6")
def training_reaches_a_parameters_overrides(check: Checker) -> None:
    api, call = check.api, check.session.call
    keys = _keys("Parameter", "finish_deferred_init list_ctx list_grad")
    spy = _Spy(check, "Parameter", keys, name="own_weight", shape=[1, 0], allow_deferred_init=True)
    shared = api.make("ParameterDict.new", prefix="own_")
    call("ParameterDict.update", shared, other={"own_weight": spy.instance})
    dense = api.make("Dense.new", units=1, use_bias=False, params=shared)
    call("Block.initialize", dense, init=api.constant(2.0))
    sgd = api.make("SGD.new", learning_rate=0.5)
    trainer = api.make("Trainer.new", params=[spy.instance], optimizer=sgd)
    with check.session.scope("autograd.record"):
        loss = api.run_block(dense, api.array([[1, 2]]))
    call("NDArray.backward", loss)
    call("Trainer.step", trainer, batch_size=1.0)
    check.close("the weight", api.make("Parameter.data", spy.instance), [[1.5, 1]])
    spy.require_all_called()


@scenario("HOST-6")
def loading_and_clearing_reach_a_parameters_overrides(check: Checker) -> None:
    api, call, file = check.api, check.session.call, str(check.folder / "own.params")
    # MXNet's dict clears the gradients itself.
    names = "set_data" if check.trace.unfixed("HOST-7") else "set_data zero_grad"
    spy = _Spy(check, "Parameter", _keys("Parameter", names), name="w", shape=[1])
    params = api.make("ParameterDict.new")
    call("ParameterDict.update", params, other={"w": spy.instance})
    call("ParameterDict.initialize", params)
    call("nd.save", fname=file, data={"w": api.array([4])})
    call("ParameterDict.load", params, filename=file)
    call("ParameterDict.zero_grad", params)
    check.close("the loaded value", api.make("Parameter.data", spy.instance), [4])
    spy.require_all_called()
