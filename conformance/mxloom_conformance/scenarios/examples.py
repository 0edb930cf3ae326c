"""Worked examples of what the machines check, so that no seed leaves a rule or a member out."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import scenario
from mxloom_conformance.scenarios.resuming import descend


def _pulled(check: Checker, store: Handle, key: int) -> Handle:
    out = check.api.array([0, 0])
    check.session.call("KVStore.pull", store, key=key, out=out, priority=-1)
    return out


@scenario("KV-3", "KV-4", "KV-6", "KV-8", "KV-13", "KV-14")
def a_store_sums_and_remembers(check: Checker) -> None:
    api, call, file = check.api, check.session.call, check.folder / "states"
    store, arrays = api.make("kvstore.create"), [api.array([1, 2], at) for at in (0, 1)]
    outs = [api.array([0, 0], at) for at in (0, 1)]
    call("KVStore.broadcast", store, key=1, value=api.array([5, 6]), out=outs)
    check.each_close("the broadcast value", outs, [[5, 6]] * 2)
    call("KVStore.pushpull", store, key=1, value=arrays, out=outs, priority=3)
    check.each_close("the sum", outs, [[2, 4]] * 2)
    store = api.make("kvstore.create")
    call("KVStore.init", store, key=1, value=outs[0])
    check.refuses("assertion", "KVStore.save_optimizer_states", store, fname=file)
    optimizer = api.make("SGD.new", learning_rate=1.0, momentum=0.5)
    call("KVStore.set_optimizer", store, optimizer=optimizer)
    for then in ("save", "load", "save"):
        call("KVStore.push", store, key=1, value=arrays)
        call(f"KVStore.{then}_optimizer_states", store, fname=file)
    check.close("the value after three steps", _pulled(check, store, 1), [-6, -12])
    check.refuses("error", "KVStore.push", store, key=2, value=arrays[0])


@scenario("KV-11", "OPT-3")
def a_lazy_update_touches_only_its_rows(check: Checker) -> None:
    api, call = check.api, check.session.call

    def sparse(*rows: float) -> Handle:
        return api.make("NDArray.tostype", api.array(np.c_[list(rows)]), stype="row_sparse")

    store, out = api.make("kvstore.create"), sparse(9, 9, 9)
    call("KVStore.init", store, key=0, value=sparse(2, 4, 6))
    call("KVStore.set_optimizer", store, optimizer=api.make("SGD.new", learning_rate=1.0, wd=0.5))
    call("KVStore.push", store, key=0, value=sparse(3, 0, 0))
    call("KVStore.row_sparse_pull", store, key=0, out=out, row_ids=api.array([1, 0, 1]))
    check.close("the pulled rows", out, [[-2], [4], [0]])


@scenario("TR-7", "TR-8", "TR-10", "TR-12", "PA-8")
def a_trainer_steps_in_halves(check: Checker) -> None:
    api, call, file = check.api, check.session.call, check.folder / "weights"
    group, contexts = api.make("ParameterDict.new"), api.cpus([0, 1])
    weight = api.make("ParameterDict.get", group, name="w", shape=[1], init=api.constant(1.0))
    call("Parameter.initialize", weight, ctx=contexts)
    call("ParameterDict.save", group, filename=file)
    settings = {"optimizer": "sgd", "optimizer_params": {"learning_rate": 1.0}}
    trainer = api.make("Trainer.new", params=group, **settings)
    for _ in range(2):
        descend(check, trainer, weight, 1)
        check.has(weight, "Parameter", list_data=[np.array([-1.0])] * 2)
        call("ParameterDict.load", group, filename=file, ctx=contexts)
    check.refuses("assertion", "Trainer.allreduce_grads", trainer)

    trainer = api.make("Trainer.new", params=group, update_on_kvstore=False, **settings)
    call("Trainer.set_learning_rate", trainer, lr=0.5)
    call("Parameter.lr_mult=", weight, value=0.5)
    check.has(trainer, "Trainer", learning_rate=0.5)
    with check.session.scope("autograd.record"):
        heads = [api.make("nd.square", data=each) for each in call("Parameter.list_data", weight)]
    call("autograd.backward", heads=heads)
    call("Trainer.allreduce_grads", trainer)
    check.has(weight, "Parameter", list_grad=[np.array([4.0])] * 2, grad=np.array([4.0]))
    call("Trainer.update", trainer, batch_size=4.0)
    check.has(weight, "Parameter", list_data=[np.array([0.75])] * 2)
    check.refuses("user_warning", "Trainer.step", trainer, containing="w", batch_size=1.0)


def _line(check: Checker) -> Handle:
    data = check.api.variable("data")
    line = check.api.make("sym.FullyConnected", data=data, num_hidden=1, name="line")
    return check.api.make("sym.LinearRegressionOutput", data=line, name="softmax")


def _shapes(check: Checker, rows: int) -> dict[str, Any]:
    return {
        "data_shapes": check.api.shapes("data", (rows, 2)),
        "label_shapes": check.api.shapes("softmax_label", (rows, 1)),
    }


def _values(weight: float, bias: float) -> list[Any]:
    return [{"line_weight": np.full((1, 2), weight), "line_bias": np.array([bias])}, {}]


def _ready(check: Checker, rows: int, **args: object) -> Handle:
    """A module on two contexts, with a weight of ones and a bias of one."""
    api, call = check.api, check.session.call
    module = api.make("Module.new", symbol=_line(check), context=api.cpus([0, 1]))
    call("BaseModule.bind", module, **_shapes(check, rows), **args)
    ones = {name: api.array(value) for name, value in _values(1, 1)[0].items()}
    call("BaseModule.set_params", module, arg_params=ones, aux_params={})
    return module


@scenario("MOD-1", "MOD-5", "MOD-7", "MOD-8", "MOD-9", "MOD-10", "OP-2")
def a_module_trains_on_two_contexts(check: Checker) -> None:
    api, call = check.api, check.session.call
    module = _ready(check, 5, inputs_need_grad=True)
    check.has(module, "BaseModule", binded=True, for_training=True, inputs_need_grad=True)
    check.has(module, "BaseModule", params_initialized=True, optimizer_initialized=False)
    check.has(module, "BaseModule", data_names=["data"], output_names=["softmax_output"])
    check.has(module, "Module", label_names=["softmax_label"])
    check.has(api.make("BaseModule.symbol", module), "Symbol", name="softmax")
    check.refuses("assertion", "BaseModule.update", module)
    call("BaseModule.init_optimizer", module, optimizer_params={"learning_rate": 0.5, "wd": 1.0})
    check.has(module, "Module", update_on_kvstore=True, updater=None)
    check.has(api.make("Module.kvstore", module), "KVStore", type="local")
    check.has(api.make("Module.optimizer", module), "Optimizer", rescale_grad=0.2)
    batch = api.batch(np.ones((5, 2)), np.ones((5, 1)))
    if check.session.supports("dynamic_members"):
        call("BaseModule.prepare", module, data_batch=batch)
    call("BaseModule.forward", module, data_batch=batch)
    by_context = call("BaseModule.get_outputs", module, merge_multi_context=False)
    check.matches("the outputs", by_context, [[np.full((2, 1), 3), np.full((3, 1), 3)]])
    check.has(module, "BaseModule", outputs=[np.full((5, 1), 3)])
    metric = api.make("MSE.new")
    call("BaseModule.update_metric", module, eval_metric=metric, labels=[api.array(np.ones(5))])
    check.has(metric, "EvalMetric", get_name_value=[["mse", 4.0]])
    call("BaseModule.backward", module)
    check.has(module, "BaseModule", get_input_grads=[np.full((5, 2), 2)])
    call("BaseModule.update", module)
    check.has(module, "BaseModule", get_params=_values(-0.5, 0))
    call("Module.reshape", module, **_shapes(check, 4))
    check.has(module, "BaseModule", output_shapes=[["softmax_output", [4, 1]]])
    for name, shape in (("data_shapes", [4, 2]), ("label_shapes", [4, 1])):
        check.has(call(f"BaseModule.{name}", module)[0], "DataDesc", shape=shape)
    check.items("the executors", call("Module.executors", module), 2)


@scenario("MOD-12", "EX-8")
def a_module_predicts_without_the_filler(check: Checker) -> None:
    api, call, module = check.api, check.session.call, _ready(check, 2)
    data, seen = np.arange(6.0).reshape(3, 2), []
    expected = data.sum(axis=1, keepdims=True) + 1
    batches = api.make(
        "NDArrayIter.new", data=api.array(data), label=api.array(expected), batch_size=2
    )
    check.matches("predict", call("BaseModule.predict", module, eval_data=batches), expected)
    parts = [part[:2] for part in call("BaseModule.iter_predict", module, eval_data=batches)]
    check.matches("iter_predict", parts, [[[expected[:2]], 0], [[expected[2:]], 1]])
    scores = call("BaseModule.score", module, eval_data=batches, eval_metric="mse")
    check.matches("the score", scores, [["mse", 0.0]])

    def statistic(array: Handle) -> Handle:
        seen.append(call("NDArray.shape", array))
        return api.array([0])

    monitor = api.make("Monitor.new", interval=1, stat_func=statistic, pattern="line_weight")
    call("BaseModule.install_monitor", module, mon=monitor)
    call("Monitor.tic", monitor)
    call("Monitor.toc_print", monitor)
    check.equal("the shapes that the monitor saw", seen, [[1, 2]] * 2)


@scenario("MOD-14", "MOD-16", "MOD-17")
def a_module_is_saved_in_parts(check: Checker) -> None:
    api, call, prefix = check.api, check.session.call, check.folder / "model"
    module, other, states = _ready(check, 2), _ready(check, 2), check.folder / "states"
    call(
        "BaseModule.init_optimizer",
        module,
        optimizer_params={"learning_rate": 1.0, "momentum": 1.0},
    )
    call("BaseModule.save_params", module, fname=check.folder / "ones")
    batch = api.batch(np.zeros((2, 2)), np.zeros((2, 1)))
    for then in ("save", "load", "save"):
        call("BaseModule.forward_backward", module, data_batch=batch)
        call("BaseModule.update", module)
        call(f"Module.{then}_optimizer_states", module, fname=states)
    check.has(module, "BaseModule", get_params=_values(1, -1))
    call("Module.borrow_optimizer", other, shared_module=module)
    check.has(other, "Module", optimizer=api.make("Module.optimizer", module))

    saver = api.make("callback.module_checkpoint", mod=module, prefix=prefix)
    call("Checkpointer.save", saver, epoch=0)
    check.matches("load_params", call("model.load_params", prefix=prefix, epoch=1), _values(1, -1))
    symbol, arguments, _ = call("model.load_checkpoint", prefix=prefix, epoch=1)
    parts = {"symbol": symbol, "arg_params": arguments, "aux_params": {}}
    call("model.save_checkpoint", prefix=prefix, epoch=2, **parts)
    call("Module.save_checkpoint", other, prefix=prefix, epoch=3)
    for epoch, bias in ((2, -1), (3, 1)):
        loaded = api.make("Module.load", prefix=prefix, epoch=epoch)
        call("BaseModule.bind", loaded, **_shapes(check, 1))
        check.has(loaded, "BaseModule", get_params=_values(1, bias))
    call("BaseModule.load_params", module, fname=check.folder / "ones")
    check.has(module, "BaseModule", get_params=_values(1, 1))


@scenario("MOD-17")
def a_speedometer_restarts_its_metric(check: Checker) -> None:
    api, call = check.api, check.session.call
    metric, speedometer = (
        api.make("Loss.new"),
        api.make("Speedometer.new", batch_size=1, frequent=2),
    )
    for batch, count in enumerate((1, 2, 0)):
        call("EvalMetric.update", metric, labels=[api.array([0])], preds=[api.array([3])])
        given = {"eval_metric": metric, "locals": "kept"}
        progress = api.make("BatchEndParam.new", epoch=0, nbatch=batch, **given)
        check.has(progress, "BatchEndParam", **given)
        call("Speedometer.report", speedometer, param=progress)
        check.has(metric, "EvalMetric", num_inst=count)


@scenario("OP-1")
def softmax_output_ignores_its_head_gradient(check: Checker) -> None:
    data, label = check.api.array(np.zeros((2, 4))), check.api.array([0, 3])
    check.session.call("NDArray.attach_grad", data)
    with check.session.scope("autograd.record"):
        head = check.api.make("nd.SoftmaxOutput", data=data, label=label, normalization="batch")
    check.session.call("NDArray.backward", head, out_grad=check.api.array(np.full((2, 4), 9)))
    check.has(data, "NDArray", grad=(0.25 - np.eye(4)[[0, 3]]) / 2)
