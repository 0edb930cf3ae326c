"""Python runs signal handlers wherever it is, which is mostly inside the runtime."""

import gc
import random
import signal
import sys
import traceback
from contextlib import suppress

import numpy as np
import pytest

import mxloom as mx
from mxloom_runtime.abi import locks


@pytest.mark.parametrize("error", [SystemExit(3), TimeoutError("late"), KeyboardInterrupt()])
def test_what_a_handler_raises_comes_out_of_fit_as_itself(error):
    def handler(number, frame):
        if frame.f_globals["__name__"].startswith("mxloom_runtime.training.module"):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            raise error

    net = mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=2)
    model = mx.mod.Module(mx.sym.SoftmaxOutput(net, name="softmax"))
    data = mx.io.NDArrayIter(mx.nd.ones((1_000_000, 1)), mx.nd.ones(1_000_000))
    before = signal.signal(signal.SIGVTALRM, handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.01, 0.01)
    try:
        with pytest.raises(type(error)) as caught:
            model.fit(data, num_epoch=1)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    assert caught.value is error


class Halving(mx.gluon.HybridBlock):
    def hybrid_forward(self, F, x):  # noqa: N803
        return x / 2


@pytest.fixture
def without_gc_callbacks():
    """Hypothesis leaves one behind, which would drop an interrupt."""
    before, gc.callbacks[:] = list(gc.callbacks), []
    yield
    gc.callbacks[:] = before


@pytest.mark.usefixtures("without_gc_callbacks")
def test_no_interrupt_is_lost_wherever_it_falls(monkeypatch):
    """The loop is all finalizers, callbacks, errors and arguments that take the long way."""
    store, block, dropped = mx.kv.create(), Halving(), []
    store.init(0, mx.nd.zeros(1))

    def work():
        store.set_updater(lambda key, pushed, stored: pushed + stored)
        store.push(0, block(mx.nd.array(np.ones(1)) + 1)[0:1])
        with suppress(TypeError):
            mx.nd.zeros(work)

    work()
    monkeypatch.setattr(sys, "unraisablehook", dropped.append)
    delays = random.Random(0)
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    time_limit = signal.getitimer(signal.ITIMER_REAL)
    gc.collect()  # Other tests' garbage may have finalizers.
    try:
        for _ in range(1500):
            with pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, delays.uniform(1e-5, 1e-3))
                for _ in range(10_000):
                    work()
                    assert not dropped, traceback.format_exception(dropped[0].exc_value)
    finally:
        signal.setitimer(signal.ITIMER_REAL, *time_limit)
        signal.signal(signal.SIGALRM, before)
    assert not dropped and not locks.running
