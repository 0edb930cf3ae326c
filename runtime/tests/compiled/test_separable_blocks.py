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


def pairs(least, most):
    return st.tuples(*[st.integers(least, most)] * 2)


def unit(net, filters, activation=None, normalized=True, kernel=(1, 1), **window):
    net = mx.sym.Convolution(net, num_filter=filters, kernel=kernel, **window)
    net = mx.sym.BatchNorm(net, fix_gamma=False) if normalized else net
    if activation == "relu6":
        return net.clip(0, 6)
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
    for ours, exact in zip(found, bound(net, shape, "float64").forward(), strict=True):
        scale = np.abs(exact.asnumpy()).max(initial=1)
        np.testing.assert_allclose(ours.asnumpy(), exact.asnumpy(), 0, 2e-5 * scale)
    return [(c.kwargs["data_is_blocked"], c.kwargs["output_is_blocked"]) for c in spy.mock_calls]


@generated
@given(st.integers(1, 4), st.none() | st.integers(1, 40), widths, widths, pairs(6, 36), st.data())
def test_one_block(samples, channels, middle, filters, sizes, drawn):
    kernel, stride, dilate = map(drawn.draw, (pairs(1, 5), pairs(1, 3), pairs(1, 2)))
    needed = ((gap * (k - 1) + 2 - n) // 2 for n, k, gap in zip(sizes, kernel, dilate, strict=True))
    pad = tuple(max(each, drawn.draw(st.integers(0, 5))) for each in needed)
    window = {"kernel": kernel, "stride": stride, "dilate": dilate, "pad": pad}

    def options(*others):
        activation = drawn.draw(st.sampled_from([None, "relu", "relu6", *others]))
        normalized, no_bias = drawn.draw(st.booleans()), drawn.draw(st.booleans())
        return {"activation": activation, "normalized": normalized, "no_bias": no_bias}

    net = unit(data, middle, **options()) if channels else data
    net = unit(
        unit(net, middle, num_group=middle, **window, **options()), filters, **options("tanh")
    )
    assert compare(net, (samples, channels or middle, *sizes)) == [(False, False)]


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


def test_what_is_read_twice_or_does_not_clamp_is_not_fused():
    middle = unit(data, 8, kernel=(3, 3), num_group=8)
    assert compare(mx.sym.Group([unit(middle, 8), middle]), (1, 8, 5, 5)) == []
    assert compare(unit(mx.sym.Activation(middle, "tanh"), 8), (1, 8, 5, 5)) == []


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
