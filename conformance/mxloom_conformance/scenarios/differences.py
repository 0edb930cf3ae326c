"""An example of each deliberate difference, with what mxloom gives and what MXNet gives."""

from __future__ import annotations

import pickle
import struct
from typing import Any

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.session import HostError
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios import custom
from mxloom_conformance.scenarios.registry import difference
from mxloom_conformance.scenarios.resuming import descend


def _ending(check: Checker, function: str, receiver: Handle | None = None, /, **args: Any) -> str:
    return check.session.attempt(function, receiver, **args).type


def _number(check: Checker, array: Handle) -> Any:
    return check.api.read(array).reshape(-1)[0, ...]


def _throw(*_: object) -> None:
    raise HostError(1)


def _store(check: Checker) -> Handle:
    store = check.api.make("kvstore.create")
    check.session.call("KVStore.init", store, key=0, value=check.api.array([0]))
    return store


@difference("KV-9", mxloom="error", mxnet="result")
def a_store_with_an_unknown_name(check: Checker) -> object:
    return _ending(check, "kvstore.create", name="dsit_sync")


@difference("KV-9", mxloom="result", mxnet="error")
def an_init_after_a_failed_pull(check: Checker) -> object:
    store, array = _store(check), check.api.array([1])
    check.refuses("error", "KVStore.pull", store, key=4, out=array)
    return _ending(check, "KVStore.init", store, key=4, value=array)


@difference("KV-9", mxloom="error", mxnet="result")
def a_push_of_another_shape(check: Checker) -> object:
    return _ending(check, "KVStore.push", _store(check), key=0, value=check.api.array([1, 2]))


@difference("KV-9", mxloom="thrown", mxnet="result", in_front_end=True)
def an_updater_that_throws(check: Checker) -> object:
    store = _store(check)
    check.session.call("KVStore.set_updater", store, updater=_throw)
    return _ending(check, "KVStore.push", store, key=0, value=check.api.array([1]))


@difference("KV-10", mxloom=1.0, mxnet=2.0)
def a_write_to_an_array_that_was_pushed(check: Checker) -> object:
    store, pushed, out = _store(check), check.api.array([1]), check.api.array([0])
    check.session.call("KVStore.push", store, key=0, value=pushed)
    check.api.write(pushed, [2])
    check.session.call("KVStore.pull", store, key=0, out=out)
    return _number(check, out)


def _weight(check: Checker, devices: list[int], name: str = "w") -> Handle:
    weight = check.api.make("Parameter.new", name=name, shape=[1], init="ones")
    check.session.call("Parameter.initialize", weight, ctx=check.api.cpus(devices))
    return weight


def _trainer(check: Checker, *weights: Handle, **args: object) -> Handle:
    sgd = {"optimizer": "sgd", "optimizer_params": {"learning_rate": 0.25, "momentum": 0.5}}
    return check.api.make("Trainer.new", params=weights, **{**sgd, **args})


def _first_copy(check: Checker, weight: Handle) -> Any:
    return _number(check, check.session.call("Parameter.list_data", weight)[0])


def _backward(check: Checker, weight: Handle) -> None:
    with check.session.scope("autograd.record"):
        head = check.api.make("nd.square", data=check.api.make("Parameter.data", weight))
    check.session.call("NDArray.backward", head)


@difference("TR-5", mxloom="result", mxnet="fault")
def an_update_on_a_store_that_is_not_there(check: Checker) -> object:
    weight = _weight(check, [0])
    trainer = _trainer(check, weight, update_on_kvstore=True)
    _backward(check, weight)
    return _ending(check, "Trainer.step", trainer, batch_size=1.0)


@difference("TR-9", mxloom="error", mxnet="result")
def a_second_step_on_the_store(check: Checker) -> object:
    weight = _weight(check, [0, 1])
    trainer = _trainer(check, weight)
    descend(check, trainer, weight, 1)
    return _ending(check, "Trainer.step", trainer, batch_size=1.0)


@difference("TR-9", mxloom=0.5, mxnet=1.0)
def a_fresh_gradient_after_a_refused_step(check: Checker) -> object:
    fresh = _weight(check, [0], "a")
    trainer = _trainer(check, fresh, _weight(check, [0], "b"))
    _backward(check, fresh)
    check.refuses("user_warning", "Trainer.step", trainer, batch_size=1.0)
    check.session.call("Trainer.step", trainer, batch_size=1.0, ignore_stale_grad=True)
    return _first_copy(check, fresh)


@difference("TR-11", mxloom=0.414233, mxnet=0.292138)
def adam_resumed_on_another_device(check: Checker) -> object:
    adam = {"optimizer": "adam", "optimizer_params": {"learning_rate": 0.1}}
    old, new, file = _weight(check, [1]), _weight(check, [0]), check.folder / "states"
    trainer = _trainer(check, old, **adam)
    descend(check, trainer, old, 3)
    check.session.call("Trainer.save_states", trainer, fname=file)
    check.session.call("Parameter.set_data", new, data=check.api.array([_first_copy(check, old)]))
    trainer = _trainer(check, new, **adam)
    check.session.call("Trainer.load_states", trainer, fname=file)
    descend(check, trainer, new, 3)
    return _first_copy(check, new)


@difference("TR-13", mxloom=0.25, mxnet=0.5)
def momentum_after_a_weight_is_set(check: Checker) -> object:
    weight = _weight(check, [0, 1])
    trainer = _trainer(check, weight)
    for _ in range(2):
        check.session.call("Parameter.set_data", weight, data=check.api.array([1]))
        descend(check, trainer, weight, 1)
    return _first_copy(check, weight)


@difference("TR-13", mxloom="result", mxnet="error")
def a_store_object_after_a_weight_is_set(check: Checker) -> object:
    weight = _weight(check, [0])
    trainer = _trainer(check, weight, kvstore=check.api.make("kvstore.create"))
    descend(check, trainer, weight, 1)
    check.session.call("Parameter.set_data", weight, data=check.api.array([1]))
    _backward(check, weight)
    return _ending(check, "Trainer.step", trainer, batch_size=1.0)


@difference("OPT-14", mxloom=1.0, mxnet=0.25)
def a_scheduler_asked_for_an_earlier_update(check: Checker) -> object:
    scheduler = check.api.make("FactorScheduler.new", step=1, factor=0.5, base_lr=1.0)
    return [check.session.call("LRScheduler.rate", scheduler, num_update=n) for n in (3, 1)][1]


def _updated(check: Checker, kind: str, steps: int, **settings: object) -> tuple[Any, Any]:
    """A weight and a gradient that both begin as 1."""
    updater = check.api.make("Updater.new", optimizer=check.api.make(f"{kind}.new", **settings))
    weight, gradient = check.api.array([1]), check.api.array([1])
    for _ in range(steps):
        check.session.call("Updater.apply", updater, index=0, grad=gradient, weight=weight)
    return _number(check, weight), _number(check, gradient)


@difference("OPT-16", mxloom=0.5, mxnet=1.0)
def adagrad_with_a_bound_of_zero(check: Checker) -> object:
    return _updated(check, "AdaGrad", 1, learning_rate=0.5, clip_gradient=0.0)[0]


@difference("OPT-16", mxloom=1.0, mxnet=0.5)
def the_gradient_after_adadelta(check: Checker) -> object:
    return _updated(check, "AdaDelta", 1, rescale_grad=0.5)[1]


@difference("OPT-17", mxloom=-1.125, mxnet=-0.9375)
def nag_with_momentum_and_decay(check: Checker) -> object:
    return _updated(check, "NAG", 2, learning_rate=0.5, momentum=0.5, wd=1.0)[0]


def _shapes(check: Checker) -> dict[str, Any]:
    return {
        "data_shapes": check.api.shapes("data", (2, 1)),
        "label_shapes": check.api.shapes("softmax_label", (2, 1)),
    }


def _module(check: Checker, devices: list[int], data: Handle | None = None, **args: Any) -> Handle:
    """It multiplies its input by `line_weight`, which is 1."""
    api, call = check.api, check.session.call
    data = data or api.variable("data")
    line = api.make("sym.FullyConnected", data=data, num_hidden=1, no_bias=True, name="line")
    loss = api.make("sym.LinearRegressionOutput", data=line, name="softmax")
    module = api.make("Module.new", symbol=loss, context=api.cpus(devices))
    call("BaseModule.bind", module, **_shapes(check))
    call("BaseModule.init_params", module, initializer=api.constant(1.0))
    call("BaseModule.init_optimizer", module, optimizer_params={"learning_rate": 0.25}, **args)
    return module


def _train(check: Checker, module: Handle) -> None:
    batch = check.api.batch([[1], [1]], [[0], [0]])
    check.session.call("BaseModule.forward_backward", module, data_batch=batch)
    check.session.call("BaseModule.update", module)


def _line_weight(check: Checker, module: Handle) -> Any:
    return _number(check, check.session.call("BaseModule.get_params", module)[0]["line_weight"])


@difference("MOD-4", mxloom=0.75, mxnet=1.0)
def an_update_before_rebinding(check: Checker) -> object:
    module = _module(check, [0])
    _train(check, module)
    check.session.call("BaseModule.bind", module, force_rebind=True, **_shapes(check))
    return _line_weight(check, module)


@difference("MOD-4", mxloom=3.0, mxnet=0.0)
def set_params_before_an_update_on_the_store(check: Checker) -> object:
    module, values = _module(check, [0, 1]), {"line_weight": check.api.array([[4]])}
    check.session.call("BaseModule.set_params", module, arg_params=values, aux_params={})
    _train(check, module)
    return _line_weight(check, module)


@difference("MOD-13", mxloom=3.0, mxnet=2.25)
def the_score_of_a_padded_batch(check: Checker) -> object:
    samples = check.api.array([[0], [3], [6]])
    batches = check.api.make("NDArrayIter.new", data=samples, label=samples, batch_size=2)
    module = _module(check, [0])
    return check.session.call("BaseModule.score", module, eval_data=batches, eval_metric="loss")[0][
        1
    ]


@difference("MOD-13", mxloom=False, mxnet=True)
def dropout_acts_on_a_bare_array(check: Checker) -> object:
    dropped = check.api.make("sym.Dropout", data=check.api.variable("data"), p=0.5)
    module, ones = _module(check, [0], dropped), check.api.array([[1], [1]])
    return bool(_number(check, check.api.make("BaseModule.predict", module, eval_data=ones)) != 1)


@difference("CO-4", mxloom="thrown", mxnet="error")
def a_custom_forward_that_throws(check: Checker) -> object:
    custom.register(check, "throwing", {"forward": _throw})
    return _ending(check, "nd.custom", inputs=[check.api.array([1])], op_type="throwing")


@difference("OP-6", mxloom=[5.0, 0.3], mxnet=[1.0, 0.0])
def gamma_and_the_moving_mean_after_a_forward_pass(check: Checker) -> object:
    initial = {"gamma": [5], "beta": [0], "moving_mean": [0], "moving_var": [1]}
    arrays = {name: check.api.array(value) for name, value in initial.items()}
    with check.session.scope("autograd.train_mode"):
        check.api.make("nd.BatchNorm", data=check.api.array([[1], [5]]), **arrays)
    return [_number(check, arrays[name]) for name in ("gamma", "moving_mean")]


@difference("OP-11", mxloom="error", mxnet="result")
def inferring_a_reshape_to_another_size(check: Checker) -> object:
    symbol = check.api.make("sym.Reshape", data=check.api.variable("x"), shape=[2, 2])
    return _ending(check, "Symbol.infer_shape", symbol, shapes={"x": [2, 3]})


@difference("OP-12", mxloom=2.0, mxnet=0.0)
def the_bias_gradient_under_a_frozen_weight(check: Checker) -> object:
    data, weight, bias = (check.api.array(values) for values in ([[1], [2]], [[3]], [0]))
    check.session.call("NDArray.attach_grad", bias)
    with check.session.scope("autograd.record"):
        inputs = {"data": data, "weight": weight, "bias": bias}
        head = check.api.make("nd.FullyConnected", num_hidden=1, **inputs)
    check.session.call("NDArray.backward", head)
    return _number(check, check.api.make("NDArray.grad", bias))


@difference("OP-1", mxloom=[[-2.0, 4.0]], mxnet=[[-0.25, 0.25]])
def a_softmax_loss_that_takes_its_head_gradient(check: Checker) -> object:
    data, label = check.api.array([[0, 0]]), check.api.array([0])
    check.session.call("NDArray.attach_grad", data)
    with check.session.scope("autograd.record"):
        head = check.api.make("nd.SoftmaxOutput", data=data, label=label, out_grad=True)
    check.session.call("autograd.backward", heads=[head], head_grads=[check.api.array([[4, 8]])])
    return check.api.read(check.api.make("NDArray.grad", data)).tolist()


@difference("FMT-5", mxloom="result", mxnet="error")
def loading_a_version_3_record(check: Checker) -> object:
    record = struct.pack("<Iiiqiiif", 0xF993FACA, 0, 1, 1, 1, 0, 0, 7.0)
    contents = struct.pack("<QQQ", 0x112, 0, 1) + record + struct.pack("<Q", 0)
    return _ending(check, "nd.load_frombuffer", buf=contents)


@difference("FMT-9", mxloom="error", mxnet="result")
def pickled_states_that_name_a_function(check: Checker) -> object:
    updater = check.api.make("Updater.new", optimizer=check.api.make("SGD.new"))
    return _ending(check, "Updater.set_states", updater, states=pickle.dumps({0: len}, 2))


@difference("FMT-9", mxloom=2, mxnet=1)
def the_update_count_of_a_resumed_module(check: Checker) -> object:
    old, new = (_module(check, [0], optimizer="adam") for _ in range(2))
    _train(check, old)
    check.session.call("Module.save_optimizer_states", old, fname=check.folder / "states")
    check.session.call("Module.load_optimizer_states", new, fname=check.folder / "states")
    _train(check, new)
    return check.session.call("Optimizer.num_update", check.api.make("Module.optimizer", new))
