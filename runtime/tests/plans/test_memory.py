"""A plan's memory follows the values that are alive together, and is shared between plans."""

import gc
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mxloom as mx
from mxloom import autograd, gluon, nd
from mxloom_runtime.core.context import HOST
from mxloom_runtime.graph.plan import plan, schedule
from mxloom_runtime.graph.plan.buffers import Buffer, assign_offsets

ROWS, WIDTH = 4096, 128
VALUE = ROWS * WIDTH * 4


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(st.integers(0, 300), st.integers(0, 6)), max_size=40))
def test_buffers_that_are_alive_together_do_not_overlap(requests):
    spans = {
        Buffer((size,), np.dtype("uint8"), HOST): (start, start + length)
        for start, (size, length) in enumerate(requests)
    }
    lifetimes = [
        ([b for b, s in spans.items() if s[0] == now], [b for b, s in spans.items() if s[1] == now])
        for now in range(len(requests))
    ]
    offsets, sizes = assign_offsets(lifetimes)
    for now in range(len(requests)):
        alive = [b for b, (first, last) in spans.items() if first <= now <= last]
        ranges = sorted((offsets[b], offsets[b] + b.nbytes) for b in alive)
        assert all(a[1] <= b[0] for a, b in zip(ranges, [*ranges[1:], (sizes[HOST],)], strict=True))


def tower(depth, kind=gluon.nn.HybridSequential, part=lambda: gluon.nn.Dense(WIDTH, "relu")):
    net = kind()
    net.add(*(part() for _ in range(depth)))
    net.initialize(force_reinit=True)
    net(nd.ones((1, WIDTH)))
    net.hybridize()
    return net


def values_held(action):
    """At the peak and afterwards, in units of one layer's output."""
    gc.collect()
    tracemalloc.start()
    try:
        action()
        after, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    return peak / VALUE, after / VALUE


@pytest.mark.parametrize("activation", ["relu", "softsign"])
def test_inference_holds_a_few_values_however_deep_the_network(activation):
    net = tower(40, part=lambda: gluon.nn.Dense(WIDTH, activation))
    data = nd.ones((ROWS, WIDTH))
    assert values_held(lambda: net(data))[0] < 7


def test_blocks_that_run_one_after_another_share_their_memory():
    net, data = tower(20, gluon.nn.Sequential, lambda: tower(3)), nd.ones((ROWS, WIDTH))
    assert values_held(lambda: net(data))[0] < 7


def test_executors_that_only_predict_share_their_memory():
    net, data = tower(3), nd.ones((ROWS, WIDTH))
    values = {name: each.data() for name, each in net.collect_params().items()} | {"data": data}
    executors = [net(mx.sym.var("data")).bind(mx.cpu(), values) for _ in range(10)]
    assert values_held(lambda: [each.forward() for each in executors])[0] < 4


def test_growing_inputs_do_not_pile_up_memory():
    net = tower(4)
    peak, _ = values_held(lambda: [net(nd.ones((n, WIDTH))).shape for n in range(128, ROWS, 128)])
    assert peak < 14


def test_training_keeps_only_what_the_gradients_read():
    net, data = tower(10), nd.ones((ROWS, WIDTH))

    def steps():
        for _ in range(3):
            with autograd.record():
                output = net(data)
            output.backward()

    assert values_held(steps)[0] < 18


def test_the_memory_goes_with_the_block():
    def use():
        net = tower(10)
        with autograd.record():
            net(nd.ones((ROWS, WIDTH))).backward()
        del net
        gc.collect()

    assert values_held(use)[1] < 1


def counting(monkeypatch, cls):
    made, original = [], cls.__init__
    monkeypatch.setattr(cls, "__init__", lambda *a, **k: made.append(1) or original(*a, **k))
    return made


def test_steps_reuse_their_plans_and_their_prepared_calls(monkeypatch):
    cell = gluon.rnn.GRUCell(WIDTH)
    cell.initialize()
    cell.hybridize()
    trainer = gluon.Trainer(cell.collect_params(), "sgd")

    def epoch():
        for rows in (300, 200):
            with autograd.record():
                outputs, _ = cell.unroll(5, nd.ones((rows, 5, WIDTH)), merge_outputs=True)
            outputs.backward()
            trainer.step(rows)
            with autograd.record():
                cell(nd.ones((rows, WIDTH)), cell.begin_state(rows))

    for _ in range(3):
        epoch()
    plans, instances = counting(monkeypatch, plan.Plan), counting(monkeypatch, schedule.Instance)
    epoch()
    assert (plans, instances) == ([], [])
    cell(nd.ones((7, WIDTH)), cell.begin_state(7))
    assert (plans, instances) == ([1], [1])


def test_every_way_to_run_a_graph_makes_a_plan(monkeypatch):
    data, ones = mx.sym.var("data"), nd.ones((2, 3))
    symbol, made = mx.sym.relu(data) * 2, counting(monkeypatch, plan.Plan)
    module = mx.mod.Module(symbol, label_names=None)
    module.bind([("data", ones.shape)], for_training=False)
    module.init_params()
    block = gluon.nn.HybridLambda(lambda f, x: f.relu(x) * 2)
    block.hybridize()
    for run in (
        lambda: symbol.eval(data=ones)[0],
        lambda: module.predict(mx.io.NDArrayIter(ones, batch_size=2)),
        lambda: gluon.SymbolBlock(symbol, data)(ones),
        lambda: block(ones),
    ):
        made.clear()
        assert run().asnumpy().tolist() == [[2] * 3] * 2
        assert made == [1]
