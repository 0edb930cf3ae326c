"""Recurrent layers in float32, in plans and eagerly, against the same layers in float64."""

from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mxloom as mx
from mxloom_runtime.operators.sequence.recurrent import RNN

pytestmark = pytest.mark.usefixtures("instructions")
generated = settings(max_examples=40, deadline=None, derandomize=True, database=None)
MODES = ["lstm", "gru", "rnn_tanh", "rnn_relu"]
lengths = st.sampled_from([1, 2, 3, 7, 17, 33, 70])


def values(seed, shape, dtype):
    normal = np.random.default_rng(seed).standard_normal(shape).astype("float32")
    return mx.nd.array(normal / (16 if len(shape) == 1 else 1), dtype=dtype)


def results(options, shape, dtype, wanted, is_planned):
    """The outputs, and then the gradients of the wanted inputs."""
    net = mx.sym.RNN(mx.sym.var("data"), **options)
    inputs = [values(*each, dtype) for each in enumerate(net.infer_shape(data=shape)[0])]
    heads = [values(9, each, dtype) for each in net.infer_shape(data=shape)[1]]
    chosen = [each for at, each in enumerate(inputs) if at in wanted]
    for each in chosen:
        each.attach_grad()
    run = mx.nd.CachedOp(net) if is_planned else lambda *arrays: mx.nd.RNN(*arrays, **options)
    for _ in range(2):
        with mx.autograd.record():
            outputs = run(*inputs)
        outputs = outputs if isinstance(outputs, list) else [outputs]
        if chosen:
            mx.autograd.backward(outputs, heads)
    return [each.asnumpy() for each in (*outputs, *(each.grad for each in chosen))]


def compare(shape, wanted=range(4), **options):
    exact = results(options, shape, "float64", wanted, is_planned=False)
    with mock.patch.object(RNN, "evaluate", side_effect=AssertionError("Python ran the layer")):
        planned = results(options, shape, "float32", wanted, is_planned=True)
    for found in (planned, results(options, shape, "float32", wanted, is_planned=False)):
        for ours, theirs in zip(found, exact, strict=True):
            np.testing.assert_allclose(ours, theirs, 0, 3e-5 * np.abs(theirs).max(initial=1))


@generated
@given(
    st.tuples(st.integers(1, 4), lengths, lengths),
    st.sets(st.integers(0, 3)),
    st.fixed_dictionaries(
        {
            "mode": st.sampled_from(MODES),
            "state_size": lengths,
            "num_layers": st.integers(1, 4),
            "bidirectional": st.booleans(),
            "state_outputs": st.booleans(),
        }
    ),
)
def test_stacks(shape, wanted, options):
    compare(shape, wanted, **options)


@pytest.mark.parametrize("samples", [1, 5, 80])
@pytest.mark.parametrize("mode", MODES[:3])
def test_units_in_several_parts(mode, samples):
    compare((3, samples, 5), mode=mode, state_size=300, num_layers=1, state_outputs=True)


def test_an_input_too_large_for_the_arena():
    compare((3, 100, 1000), mode="gru", state_size=9, num_layers=2, bidirectional=True)


def test_passes_that_overlap_keep_their_own_values():
    layer = mx.gluon.rnn.LSTM(8, input_size=8)
    layer.initialize(mx.init.Normal(0.5))
    x, found = values(0, (3, 2, 8), "float32"), []
    for is_hybridized in (False, True):
        layer.hybridize(is_hybridized)
        with mx.autograd.record():
            y = layer(layer(layer(x)))
        y.backward()
        found.append(layer.l0_h2h_weight.grad().asnumpy())
    np.testing.assert_allclose(*found, 1e-5, 1e-6)


def test_dropout_between_layers_is_only_for_training():
    layer = mx.gluon.rnn.GRU(8, 2, dropout=0.5, input_size=8)
    layer.initialize(mx.init.Normal(0.5))
    x = values(0, (3, 2, 8), "float32")
    eager = layer(x).asnumpy()
    layer.hybridize()
    with mock.patch.object(RNN, "evaluate", side_effect=AssertionError("Python ran the layer")):
        np.testing.assert_allclose(layer(x).asnumpy(), eager, 1e-6)
    with mx.autograd.train_mode():
        assert not np.allclose(layer(x).asnumpy(), eager, 1e-2)
