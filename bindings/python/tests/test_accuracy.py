"""Long sums and extreme values, forward and backward, beside the same work in float64."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mxloom import autograd, gluon, nd

pytestmark = pytest.mark.usefixtures("each_device")
TOLERANCES = {"float32": 2e-5, "float16": 2e-3}


def _ones(x, length):
    return nd.ones(length, x.context, x.dtype)


def _batch_norm(x, gamma):
    states = [nd.ones(x.shape[1], x.context, np.promote_types(x.dtype, "float32")) for _ in "ab"]
    gamma = gamma.astype(states[0].dtype)
    return nd.BatchNorm(x, gamma, gamma, *states, fix_gamma=False)


def _ids(x):
    return nd.zeros(len(x), x.context, "int32")


# Each takes a long matrix of two columns, and a vector of two weights.
OPERATIONS = {
    "sum": lambda x, w: (x * w).sum(axis=0),
    "mean": lambda x, w: (x + w).mean(axis=0),
    "nansum": lambda x, w: nd.nansum(x, axis=0) * w,
    "norm": lambda x, w: x.norm(axis=0) * w,
    "norm of order 1": lambda x, w: x.norm(ord=1, axis=0) * w,
    "moments": lambda x, w: nd.moments(x, axes=0)[1] * w,
    "cumsum": lambda x, w: nd.cumsum(x, axis=0) + w,
    "broadcast_to": lambda x, w: w.reshape((1, 2)).broadcast_to(x.shape),
    "tile": lambda x, w: nd.tile(w, len(x)),
    "repeat": lambda x, w: nd.repeat(w, len(x)),
    "softmax down": lambda x, w: nd.softmax(x, axis=0) * w,
    "softmax along": lambda x, w: nd.softmax(x.T) * w.reshape((2, 1)),
    "log_softmax": lambda x, w: nd.log_softmax(x, axis=0) * w,
    "dot": lambda x, w: nd.dot(x, x, transpose_a=True) * w,
    "dot of vectors": lambda x, w: nd.dot(x[:, 0], x[:, 1]) * w,
    "dot of rows": lambda x, w: nd.dot(x.T, x.T, transpose_b=True) * w,
    "batch_dot": lambda x, w: nd.batch_dot(x[None], x[None], transpose_a=True) * w,
    "gemm2": lambda x, w: nd.linalg.gemm2(x, x, transpose_a=True) * w,
    "csr dot": lambda x, w: (
        nd.dot(x.detach().tostype("csr"), x, transpose_a=True)[:].tostype("default") * w
    ),
    "FullyConnected": lambda x, w: nd.FullyConnected(x, w[None], w[:1], num_hidden=1),
    "Convolution": lambda x, w: nd.Convolution(
        x.reshape((2, 1, -1, 20)), w.reshape((1, 1, 1, 2)), w[:1], kernel=(1, 2), num_filter=1
    ),
    "Deconvolution": lambda x, w: nd.Deconvolution(
        x.reshape((2, 1, -1, 20)), w.reshape((1, 1, 1, 2)), kernel=(1, 2), num_filter=1
    ),
    "global pooling": lambda x, w: nd.Pooling(x.T[None], pool_type="avg", global_pool=True) * w[0],
    "channels-last pooling": lambda x, w: (
        nd.Pooling(x[None], pool_type="avg", global_pool=True, layout="NWC") * w
    ),
    "BatchNorm of rows": _batch_norm,
    "BatchNorm of planes": lambda x, w: _batch_norm(x.T[None], w),
    "LayerNorm down": lambda x, w: nd.LayerNorm(x, *[_ones(x, len(x))] * 2, axis=0) * w,
    "InstanceNorm": lambda x, w: nd.InstanceNorm(x.T[None], w, w),
    "L2Normalization": lambda x, w: nd.L2Normalization(x[None], mode="channel") * w,
    "PReLU": lambda x, w: nd.LeakyReLU(-x, w, act_type="prelu"),
    "Embedding": lambda x, w: nd.Embedding(_ids(x), w[None], input_dim=1, output_dim=2),
    "take": lambda x, w: nd.take(w, _ids(x)),
    "gather_nd": lambda x, w: nd.gather_nd(w, _ids(x)[None]),
    "indexing": lambda x, w: w[_ids(x)],
    "L2Loss": lambda x, w: gluon.loss.L2Loss(batch_axis=1)(x * w, x * 0),
    "cross-entropy": lambda x, w: gluon.loss.SoftmaxCELoss(axis=0, batch_axis=1)(x * w, _ids(w)),
}


def _differentiated(operation, values, dtype):
    x, w = nd.array(values, dtype=dtype), nd.array([0.75, 0.5], dtype=dtype)
    x.attach_grad()
    w.attach_grad()
    with autograd.record():
        y = operation(x, w)
    y.backward(nd.full(y.shape, float(np.float16(0.01)), dtype=dtype))
    return [each.asnumpy().astype("float64") for each in (y, x.grad, w.grad)]


def _compare(operation, values, dtype, tolerance=None):
    values = values.astype(dtype)
    ours, exact = (_differentiated(operation, values, each) for each in (dtype, "float64"))
    # Gradients that cancel to nothing are judged by the size of their terms.
    floors = (0, 0.01 / max(np.abs(values).max(), 1), 1e-4 * len(values))
    for result, expected, floor in zip(ours, exact, floors, strict=True):
        scale = max(np.abs(expected).max(), floor, np.finfo(dtype).tiny)
        assert np.abs(result - expected).max() <= (tolerance or TOLERANCES[dtype]) * scale


def _long(rows):
    """Few distinct values, since their rounding errors add up and do not cancel."""
    return np.resize([0.1, 0.3, 0.7], (rows, 2))


@pytest.mark.parametrize("name", OPERATIONS)
@pytest.mark.parametrize("rows", [200_000, pytest.param(10**7, marks=pytest.mark.exhaustive)])
def test_long_sums_in_float32(name, rows):
    _compare(OPERATIONS[name], _long(rows), "float32")


@pytest.mark.parametrize("name", [n for n in OPERATIONS if n != "gemm2"])
def test_long_sums_in_float16(name):
    _compare(OPERATIONS[name], _long(20_000), "float16")


def test_the_mean_of_a_data_set():
    images = nd.full((50_000, 32, 32, 3), 0.5)
    assert images.mean(axis=(0, 1, 2)).asnumpy().tolist() == [0.5] * 3


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ["sum", "dot", "dot of rows", "FullyConnected", "Convolution"])
def test_more_terms_than_float32_can_count(name):
    # Well past 2**24 rows. The float64 convolution takes about 200 bytes for each.
    _compare(OPERATIONS[name], _long(25_000_000), "float32")


@pytest.mark.parametrize("dtype", TOLERANCES)
def test_an_array_that_is_used_many_times(dtype):
    w = nd.ones(1, dtype=dtype)
    w.attach_grad()
    with autograd.record():
        y = nd.add_n(*[w] * 20_000)
    y.backward(nd.full(1, 0.1, dtype=dtype))
    assert y.asscalar() == 20_000
    assert w.grad.asscalar() == pytest.approx(
        20_000 * np.dtype(dtype).type(0.1).item(), rel=1e-6 if dtype == "float32" else 1e-3
    )


def _sigmoid_loss(x, w):
    return gluon.loss.SigmoidBCELoss()(x * w, x * 0 + 1)


EXTREME = {
    **{
        name: OPERATIONS[name]
        for name in (
            "mean",
            "norm",
            "softmax down",
            "softmax along",
            "log_softmax",
            "cross-entropy",
        )
    },
    **{name: OPERATIONS[name] for name in OPERATIONS if "Norm" in name or "pooling" in name},
    "sigmoid cross-entropy": _sigmoid_loss,
    "LogisticLoss": lambda x, w: gluon.loss.LogisticLoss()(x * w, x * 0 - 1),
    "softrelu": lambda x, w: nd.Activation(x * w, act_type="softrelu"),
}


@pytest.mark.parametrize("name", EXTREME)
def test_extreme_values(name, seeded):
    @seeded
    @given(st.integers(-30, 36), st.integers(0, 3))
    def check(exponent, seed):
        values = np.random.default_rng(seed).normal(0.5, 1, (40, 2)) * 10.0**exponent
        _compare(EXTREME[name], values, "float32", tolerance=2e-4)

    check()
