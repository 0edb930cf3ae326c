"""Each method of convolution, on the kinds of layer that choose it, against float64."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mxloom as mx
from mxloom_runtime.core.call import Call
from mxloom_runtime.operators import eager, table

pytestmark = pytest.mark.usefixtures("instructions")
generated = settings(max_examples=25, deadline=None, derandomize=True, database=None)
wide = st.sampled_from([16, 17, 33, 47, 64, 70, 130])


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape).astype("float32")


def results(inputs, dtype, **window):
    inputs = [each.astype(dtype) for each in inputs]
    kernel = table.operation("Convolution", {"num_filter": len(inputs[1]), **window}).kernel
    (output,) = eager.forward(kernel, inputs, call := Call(True, None))
    head = normal(*output.shape).astype(dtype)
    return [output, *eager.backward(kernel, [head], inputs, [output], [True] * 3, call)]


def compare(data, filters, groups=1, **window):
    inputs = [data, normal(filters, data.shape[1] // groups, *window["kernel"]), normal(filters)]
    found, exact = (results(inputs, dtype, num_group=groups, **window) for dtype in "fd")
    for ours, theirs in zip(found, exact, strict=True):
        scale = np.abs(theirs[np.isfinite(theirs)]).max(initial=1)
        np.testing.assert_allclose(ours, theirs, 0, 4e-6 * scale)


def pairs(least, most):
    return st.tuples(*[st.integers(least, most)] * 2)


@generated
@given(st.integers(1, 9), wide, wide, pairs(3, 18), pairs(0, 2))
def test_winograd(samples, channels, filters, sizes, pad):
    compare(normal(samples, channels, *sizes), filters, kernel=(3, 3), pad=pad)


@generated
@given(st.integers(1, 3), st.integers(1, 4), st.integers(1, 4), pairs(24, 70), st.data())
def test_winograd_with_groups_and_gaps(samples, groups, gap, sizes, data):
    window = {"kernel": (3, 3), "dilate": (gap, gap), "pad": data.draw(pairs(0, 2 * gap))}
    compare(normal(samples, 17 * groups, *sizes), 20 * groups, groups, **window)


@generated
@given(st.integers(1, 2), pairs(5, 30), pairs(1, 3), pairs(1, 30), st.sampled_from([3, 200]))
def test_wide_gaps(samples, sizes, stride, dilate, channels):
    window = {"kernel": (3, 3), "dilate": dilate, "pad": dilate, "stride": stride}
    compare(normal(samples, channels, *sizes), 30, **window)


@pytest.mark.parametrize(
    "shape", [(130, 32, 2, 2), (1, 32, 61, 50), (1, 32, 5, 470), (40, 33, 1, 9), (3, 32, 30, 30)]
)
def test_winograd_in_several_blocks(shape):
    compare(normal(*shape), 35, kernel=(3, 3), pad=(1, 1))


@pytest.mark.parametrize("value", [np.inf, np.nan])
def test_winograd_leaves_what_is_not_finite_to_another_method(value):
    data = normal(2, 32, 12, 12)
    data[1, 3, 5, 6] = value
    compare(data, 32, kernel=(3, 3), pad=(1, 1))


@settings(generated, max_examples=80)
@given(st.integers(1, 3), st.integers(1, 20), pairs(9, 40), pairs(1, 2), st.data())
def test_depthwise(samples, channels, sizes, stride, data):
    kernel, dilate = data.draw(st.just((3, 3)) | pairs(1, 5)), data.draw(pairs(1, 2))
    pad = tuple(data.draw(st.integers(0, size - 1)) for size in kernel)
    window = {"kernel": kernel, "stride": stride, "pad": pad, "dilate": dilate}
    compare(normal(samples, channels, *sizes), channels, channels, **window)


@pytest.mark.parametrize("size", [1, 2, 3, 7])
def test_depthwise_on_small_images(size):
    compare(normal(2, 700, size, size), 700, 700, kernel=(3, 3), pad=(1, 1))


@generated
@given(st.integers(2, 70), st.integers(1, 2), pairs(3, 9), pairs(1, 3), pairs(1, 2), pairs(0, 1))
def test_small_images(samples, groups, sizes, kernel, stride, pad):
    window = {"kernel": kernel, "stride": stride, "pad": pad}
    compare(normal(samples, 9 * groups, *sizes), 65 * groups, groups, **window)


def test_small_images_in_several_parts():
    compare(normal(49, 300, 5, 5), 64, kernel=(3, 3), stride=(2, 2), pad=(1, 1))


@generated
@given(st.integers(1, 3), st.integers(1, 2), *[st.sampled_from([1, 7, 150, 300])] * 2, pairs(1, 30))
def test_pointwise(samples, groups, channels, filters, sizes):
    compare(normal(samples, channels * groups, *sizes), filters * groups, groups, kernel=(1, 1))


LAYERS = {
    "winograd": ((2, 40, 9, 10), {"kernel": (3, 3), "pad": (1, 1)}),
    "grouped": (
        (2, 40, 15, 16),
        {"kernel": (3, 3), "pad": (2, 2), "dilate": (2, 2), "num_group": 2},
    ),
    "streamed": ((1, 300, 7, 7), {"kernel": (1, 1)}),
    "depthwise": ((2, 40, 9, 10), {"kernel": (3, 3), "pad": (1, 1), "num_group": 40}),
    "pointwise": ((2, 20, 21, 21), {"kernel": (1, 1), "num_group": 2}),
    "unfolded": ((3, 130, 2, 3), {"kernel": (1, 3), "pad": (0, 1), "num_group": 2}),
    "banded": ((2, 6, 11, 13), {"kernel": (5, 5), "pad": (2, 2)}),
}


@pytest.mark.parametrize("adds", [False, True])
@pytest.mark.parametrize("activation", ["relu", "tanh", "relu6", "swish", None])
@pytest.mark.parametrize("method", LAYERS)
def test_what_is_fused_into_each_method(method, activation, adds):
    shape, window = LAYERS[method]
    data = mx.sym.var("data")
    net = mx.sym.BatchNorm(mx.sym.Convolution(data, num_filter=shape[1], **window), fix_gamma=False)
    net = net + data if adds else net
    if activation == "swish":
        net = net * net.sigmoid()
    elif activation:
        net = net.clip(0, 6) if activation == "relu6" else mx.sym.Activation(net, activation)
    outputs = []
    for dtype in ("float32", "float64"):
        executor = net.simple_bind(mx.cpu(), "null", {"data": dtype}, data=shape)
        for array in executor.arg_arrays:
            array[:] = normal(*array.shape)
        for array in executor.aux_arrays:
            array[:] = normal(*array.shape) ** 2 + 0.5
        outputs.append(executor.forward()[0].asnumpy())
    np.testing.assert_allclose(*outputs, 0, 3e-4)


@generated
@given(
    st.integers(1, 5),
    st.integers(66, 150),
    pairs(1, 4),
    pairs(1, 9),
    pairs(0, 30),
    st.integers(1, 2),
)
def test_long_rows(height, width, kernel, dilate, pad, stride):
    pad = (max(pad[0] % 4, dilate[0] * kernel[0] // 2), pad[1])
    compare(
        normal(2, 3, height, width), 5, kernel=kernel, dilate=dilate, pad=pad, stride=(stride, 1)
    )


@generated
@given(pairs(7, 40), pairs(1, 3), pairs(1, 2), pairs(0, 2))
def test_strides_with_many_filters(sizes, kernel, dilate, pad):
    compare(normal(2, 3, *sizes), 128, kernel=kernel, dilate=dilate, pad=pad, stride=(2, 2))
