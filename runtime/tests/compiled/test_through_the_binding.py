"""Threads, forks, and the short paths for small arithmetic and repeated updates."""

import operator
import os
import subprocess
import sys

import numpy as np
import pytest

import mxloom as mx
from mxloom_runtime.training.optimizer.repeater import Repeater

TRAINING = """
import hashlib, os
import mxloom as mx

def train():
    mx.random.seed(1)
    nn = mx.gluon.nn
    net = nn.HybridSequential()
    net.add(nn.Conv2D(8, 3), nn.BatchNorm(), nn.MaxPool2D(), nn.Dense(70, "tanh"), nn.Dense(1))
    net.initialize()
    trainer = mx.gluon.Trainer(net.collect_params(), "adam")
    for _ in range(3):
        with mx.autograd.record():
            loss = net(mx.nd.random.normal(shape=(16, 3, 30, 30))) ** 2
        loss.backward()
        trainer.step(16)
    values = b"".join(p.data().asnumpy().tobytes() for p in net.collect_params().values())
    print(hashlib.sha256(values).hexdigest(), len(os.listdir("/proc/self/task")), flush=True)

train()
if not os.fork():
    train()
    os._exit(0)
assert os.wait()[1] == 0
"""


def train(threads):
    env = {**os.environ, "MXLOOM_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        [sys.executable, "-c", TRAINING], env=env, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines(), done.stderr


def test_a_seed_and_a_thread_count_give_the_same_bits_also_in_a_child():
    lines = train("3")[0] + train("3")[0]
    assert len(lines) == 4 and len(set(lines)) == 1
    assert lines[0].endswith(" 3")


def test_a_wrong_thread_count_is_named():
    assert "MXLOOM_NUM_THREADS is 'many'" in train("many")[1]


@pytest.mark.parametrize("sign", ["add", "sub", "mul", "truediv", "mod", "pow", "gt", "le", "eq"])
def test_brief_arithmetic_is_the_general_one(sign):
    apply = getattr(operator, sign)
    a, b = mx.nd.array([[1, -2.5, 0, np.nan]]), mx.nd.array([[3, 0, 0, 1]], mx.cpu(1))
    for operands in ((a, b), (b, a), (a, 2), (0.1, a), (a, a.T)):
        brief = apply(*operands)
        with mx.autograd.pause():
            general = apply(*operands)
        assert brief.context == general.context
        np.testing.assert_array_equal(brief.asnumpy(), general.asnumpy(), strict=True)


def stepped(name, settings, contexts, on_store):
    mx.random.seed(1)
    shapes = {"a_weight": (3, 5), "b_weight": (100, 90), "c_bias": (7,)}
    parameters = [mx.gluon.Parameter(key, shape=shape) for key, shape in shapes.items()]
    for parameter in parameters:
        parameter.initialize(mx.init.Normal(1), [mx.cpu(n) for n in range(contexts)])
    schedule = mx.lr_scheduler.FactorScheduler(2, 0.5)
    settings = {**settings, "wd": 0.1, "clip_gradient": 1.5, "lr_scheduler": schedule}
    trainer = mx.gluon.Trainer(parameters, name, settings, update_on_kvstore=on_store)
    for step in range(8):
        if step == 3:
            parameters[0].lr_mult, parameters[1].wd_mult = 3, 0
        if step == 5:
            trainer.save_states("saved")
            trainer.load_states("saved")
            parameters[2].set_data(mx.nd.ones(7))
        with mx.autograd.record():
            losses = [w * w * (1 + n) for p in parameters for n, w in enumerate(p.list_data())]
        mx.autograd.backward(losses)
        trainer.step(1 + step)
    return [each.asnumpy() for p in parameters for each in (*p.list_data(), *p.list_grad())]


@pytest.mark.parametrize(("contexts", "on_store"), [(1, None), (3, True), (2, False)])
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *((name, {}) for name in ("sgd", "adam", "rmsprop", "adagrad", "adadelta", "ftrl")),
        *((name, {"momentum": 0.9}) for name in ("sgd", "nag", "signum")),
        ("rmsprop", {"centered": True, "clip_weights": 1}),
    ],
)
def test_a_repeated_update_has_the_bits_of_an_ordinary_one(
    name, settings, contexts, on_store, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    repeats, repeat = [], Repeater.repeat
    monkeypatch.setattr(Repeater, "repeat", lambda self: repeats.append(repeat(self)))
    found = stepped(name, settings, contexts, on_store)
    assert len(repeats) == 6
    monkeypatch.setattr(Repeater, "can_repeat", lambda *_: False)
    for ours, theirs in zip(found, stepped(name, settings, contexts, on_store), strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_float32_arithmetic_takes_the_fast_path_from_the_first_array_on():
    program = (
        "import sys, mxloom as mx\n"
        "a = mx.nd.ones(3)\n"
        "sys.modules['mxloom_runtime.array.imperative'].run = None\n"
        "print((a + a * 2).asnumpy())\n"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "[3. 3. 3.]\n", done.stderr
