"""The kvstore `nccl`. Modules and trainers use it in the tests of programs."""

import copy

import pytest

import mxloom as mx
from mxloom import autograd, gluon, nd

pytestmark = [pytest.mark.cuda, pytest.mark.usefixtures("second")]
GPUS = [mx.gpu(1), mx.gpu(0)]


def summed(contexts, dtype="float32", stype="default"):
    store = mx.kv.create("nccl")
    store.init("w", nd.zeros((2, 3), dtype=dtype).tostype(stype))
    pushed = [nd.full((2, 3), 1 + n, each, dtype).tostype(stype) for n, each in enumerate(contexts)]
    pulled = [nd.zeros((2, 3), each, dtype) for each in contexts]
    store.pushpull("w", pushed, out=pulled)
    assert [each.asnumpy()[0, 0] for each in pushed] == [1, 2]
    return {value for each in pulled for value in each.asnumpy().ravel().tolist()}


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_floats_are_summed(dtype):
    assert summed(GPUS, dtype) == {3}


@pytest.mark.parametrize(
    ("arguments", "calls"),
    [
        ((GPUS,), 2),
        ((GPUS, "int32"), 0),
        ((GPUS, "float32", "row_sparse"), 0),
        (([mx.gpu(0), mx.gpu(0)],), 0),
        (([mx.cpu(0), mx.gpu(0)],), 0),
        (([mx.cpu(0), mx.cpu(1)],), 0),
    ],
)
def test_what_nccl_is_given(arguments, calls, devices):
    assert summed(*arguments) == {3}
    assert devices.events["ncclReduce"] == devices.events["ncclBroadcast"] == calls


def test_without_nccl_arrays_are_copied(devices, without):
    without("nccl")
    assert summed(GPUS) == {3}
    assert devices.events["copy across"]


def test_a_pull_leaves_a_recorded_value_alone():
    store, values = mx.kv.create("nccl"), [nd.ones(1, each) for each in GPUS]
    store.init(0, values[0])
    store.push(0, values)
    values[1].attach_grad()
    with autograd.record():
        square = values[1] * values[1]
    store.pull(0, values)
    square.backward()
    assert (values[1].asscalar(), values[1].grad.asscalar()) == (2, 2)


def test_a_step_is_one_sum_one_update_and_one_broadcast(devices):
    net = gluon.nn.Dense(2, in_units=2)
    net.initialize(ctx=GPUS)
    trainer = gluon.Trainer(net.collect_params(), "adam", kvstore="nccl")
    for _ in range(3):
        devices.events.clear()
        with autograd.record():
            outputs = [net(nd.ones((1, 2), each)) for each in GPUS]
        autograd.backward(outputs)
        trainer.step(2)
    expected = {"ncclGroupEnd": 2, "formula_adam_update_many": 1, "copy across": 0, "wait": 0}
    assert {name: devices.events[name] for name in expected} == expected
    assert copy.deepcopy(trainer).learning_rate == trainer.learning_rate
