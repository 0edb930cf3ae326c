"""Depthwise convolutions that are fused with the 1 x 1 ones around them, against float64."""

from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mxloom as mx
from mxloom_runtime.backends.cpu.program import CpuProgram

pytestmark = pytest.mark.usefixtures("instructions")
generated = settings(max_examples=40, deadline=None, derandomize=True, database=None)
widths = st.sampled_from([8, 9, 16, 24, 33, 70, 144])
data = mx.sym.var("data")
COMPOSED = {
    "relu6": lambda x: x.clip(0, 6),
    "swish": lambda x: x * mx.sym.sigmoid(x),
    "hard swish": lambda x: x * ((x + 3).clip(0, 6) / 6),
}
activations = st.sampled_from([None, "relu", "tanh", "sigmoid", *COMPOSED])


def pairs(least, most):
    return st.tuples(*[st.integers(least, most)] * 2)


def unit(net, filters, activation=None, normalized=True, kernel=(1, 1), **window):
    net = mx.sym.Convolution(net, num_filter=filters, kernel=kernel, **window)
    net = mx.sym.BatchNorm(net, fix_gamma=False) if normalized else net
    if activation in COMPOSED:
        return COMPOSED[activation](net)
    return mx.sym.Activation(net, activation) if activation else net


def block(net, middle, filters, expands=True):
    net = unit(net, middle, "relu6") if expands else net
    return unit(unit(net, middle, "relu6", kernel=(3, 3), pad=(1, 1), num_group=middle), filters)


def bound(net, shape, dtype):
    executor = net.simple_bind(mx.cpu(), "null", {"data": dtype}, data=shape)
    random = np.random.default_rng(0)
    for name, array in executor.arg_dict.items():
        terms = np.prod(array.shape[1:]) if name.endswith("weight") else 1
        array[:] = (random.standard_normal(array.shape) * 1.5 / terms**0.5).astype("float32")
    for array in executor.aux_arrays:
        array[:] = random.uniform(0.5, 2, array.shape).astype("float32")
    return executor


def compare(net, shape):
    """Returns whether each fused call's data and output were blocked."""
    fuse = CpuProgram.convolve_separable
    with mock.patch.object(CpuProgram, fuse.__name__, autospec=True, side_effect=fuse) as spy:
        found = bound(net, shape, "float32").forward()
    # An activation that saturates hides the size of the sums, which their rounding follows.
    reference, sizes = bound(net, shape, "float64"), [1]
    reference.set_monitor_callback(lambda _, value: sizes.append(np.abs(value.asnumpy()).max()))
    for ours, exact in zip(found, reference.forward(), strict=True):
        np.testing.assert_allclose(ours.asnumpy(), exact.asnumpy(), 0, 5e-6 * max(sizes))
    return [(c.kwargs["data_is_blocked"], c.kwargs["output_is_blocked"]) for c in spy.mock_calls]


@generated
@given(st.integers(1, 4), st.none() | st.integers(1, 40), widths, widths, pairs(6, 36), st.data())
def test_one_block(samples, channels, middle, filters, sizes, drawn):
    kernel, stride, dilate = map(drawn.draw, (pairs(1, 5), pairs(1, 3), pairs(1, 2)))
    needed = ((gap * (k - 1) + 2 - n) // 2 for n, k, gap in zip(sizes, kernel, dilate, strict=True))
    pad = tuple(max(each, drawn.draw(st.integers(0, 5))) for each in needed)
    window = {"kernel": kernel, "stride": stride, "dilate": dilate, "pad": pad}

    def options():
        normalized, no_bias = drawn.draw(st.booleans()), drawn.draw(st.booleans())
        return {"activation": drawn.draw(activations), "normalized": normalized, "no_bias": no_bias}

    net = unit(data, middle, **options()) if channels else data
    net = unit(net, middle, num_group=middle, **window, **options())
    if not channels or drawn.draw(st.booleans()):
        net = unit(net, filters, **options())
    assert compare(net, (samples, channels or middle, *sizes)) == [(False, False)]


@generated
@given(st.integers(1, 3), st.integers(1, 4), widths, pairs(9, 70), st.integers(0, 4), st.data())
def test_a_first_layer_that_slides(samples, channels, middle, sizes, margin, drawn):
    kernel, stride, dilate, pad = map(
        drawn.draw, (pairs(1, 5), pairs(1, 3), pairs(1, 2), pairs(0, 3))
    )
    net = unit(data, middle, "relu", kernel=kernel, stride=stride, dilate=dilate, pad=pad)
    net = unit(net, middle, num_group=middle, kernel=(2, 3), pad=(1 + margin, 1))
    assert compare(unit(net, 9), (samples, channels, *sizes)) == [(False, False)]


def test_what_a_sliding_layer_reads_is_not_blocked():
    net = unit(block(data, 16, 8), 16, kernel=(3, 3))
    net = block(block(net, 16, 8, expands=False), 16, 8)
    assert compare(net, (1, 3, 9, 9)) == [(False, False), (False, True), (True, False)]


@pytest.mark.parametrize("side", [3, 4, 5, 13])
@pytest.mark.parametrize("activation", [None, "relu", "swish"])
@pytest.mark.parametrize("middle", [24, 400])
def test_projections_into_a_blocked_output(side, activation, middle):
    first = block(data, 16, middle)
    second = unit(first, middle, "relu6", kernel=(3, 3), pad=(1, 1), num_group=middle)
    second = unit(second, middle) + first
    second = COMPOSED.get(activation, lambda x: x)(second)
    second = mx.sym.Activation(second, "relu") if activation == "relu" else second
    layouts = compare(block(second, 16, 8), (1, 3, side, side))
    assert layouts == [(False, True), (True, True), (True, False)]


def test_a_sum_onto_a_block_without_a_projection():
    net = unit(unit(data, 24, "relu"), 24, kernel=(3, 3), pad=(1, 1), num_group=24) + data
    assert len(compare(mx.sym.Activation(net, "relu"), (2, 24, 9, 9))) == 1


@settings(generated, max_examples=15)
@given(st.integers(1, 3), widths, widths, pairs(2, 45), st.booleans())
def test_values_between_blocks_stay_blocked(samples, width, middle, sizes, expands):
    first = block(data, middle, width)
    second = block(first, middle if expands else width, width, expands) + first
    layouts = compare(block(second, width, 5, expands=False), (samples, 3, *sizes))
    assert layouts == [(False, True), (True, True), (True, False)]


@pytest.mark.parametrize("seen", range(3))
def test_a_value_that_others_read_keeps_its_layout_and_so_do_its_sums(seen):
    values = [block(data, 16, 24)]
    for _ in range(2):
        values.append(block(values[-1], 32, 24) + values[-1])
    last = block(block(values[-1], 16, 8), 16, 8)
    layouts = compare(mx.sym.Group([last, values[seen].reshape((-1,))]), (1, 3, 9, 7))
    assert [output for _, output in layouts] == [False, False, False, True, False]


def test_what_is_read_twice_is_not_fused():
    middle = unit(data, 8, kernel=(3, 3), num_group=8)
    assert compare(mx.sym.Group([unit(middle, 8), middle]), (1, 8, 5, 5)) == []


def test_one_axis():
    net = unit(unit(data, 9, "relu", kernel=(5,), pad=(2,), num_group=9), 20, kernel=(1,))
    assert len(compare(net, (2, 9, 300))) == 1


def test_it_reads_weights_that_changed_since_the_last_pass():
    ours, exact = (bound(block(data, 16, 8), (1, 3, 6, 6), t) for t in ("float32", "float64"))
    for executor in (ours, exact):
        executor.forward()
        for array in executor.arg_arrays:
            array *= -0.5
    np.testing.assert_allclose(ours.forward()[0].asnumpy(), exact.forward()[0].asnumpy(), 0, 1e-5)


def test_a_nan_spreads_as_far_as_its_windows():
    executor = bound(block(data, 9, 3), (1, 3, 8, 8), "float32")
    executor.arg_dict["data"][0, 1, 0, 4] = np.nan
    expected = np.zeros((1, 3, 8, 8), bool)
    expected[..., :2, 3:6] = True
    assert np.array_equal(np.isnan(executor.forward()[0].asnumpy()), expected)
