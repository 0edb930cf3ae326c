"""Where CUDA or CuPy, left alone, would compute otherwise than the CPU or waste the machine."""

import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mxloom as mx
from mxloom import autograd, gluon, nd
from mxloom_runtime.backends.cuda import gpu

pytestmark = [pytest.mark.cuda, pytest.mark.usefixtures("survey")]
GPU = mx.gpu(0)


@pytest.mark.parametrize("source", ["float16", "float32", "float64"])
@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("uint8", [255, 44, 56, 0, 0]),
        ("int8", [-1, 44, 56, 0, 0]),
        ("int32", [-1, 300, -200, -(2**31), -(2**31)]),
        ("int64", [-1, 300, -200, -(2**63), -(2**63)]),
    ],
)
def test_a_float_that_does_not_fit_wraps(source, target, expected):
    x, assigned = nd.array([-1.5, 300, -200, np.inf, np.nan], GPU, source), nd.zeros(5, GPU, target)
    assigned[:] = x
    for result in (x.astype(target), nd.cast(x, dtype=target), assigned):
        assert result.asnumpy().tolist() == expected


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int64"])
def test_a_remainder_is_exact(dtype):
    dividends, divisors = [[0], [-6], [1], [2**30], [-7]], [[3, -3, 0, 0.1, 7]]
    ours, theirs = (
        (nd.array(dividends, each, dtype) % nd.array(divisors, each, dtype)).asnumpy()
        for each in (GPU, mx.cpu())
    )
    assert_array_equal(ours, theirs)


def test_products_keep_float32_whatever_cupy_is_told(gpu_settings):
    program = (
        "import mxloom as mx\n"
        "x = mx.nd.full((256, 256), 1 + 2**-12, mx.gpu(0))\n"
        "print(mx.nd.dot(x, x * 0 + 1)[0, 0].asscalar())"
    )
    settings = os.environ | gpu_settings | {"CUPY_TF32": "1"}
    done = subprocess.run([sys.executable, "-c", program], env=settings, capture_output=True)
    assert float(done.stdout) == 256 + 2**-4, done.stderr


def _recurrent_step(kind, context, steps=5):
    mx.random.seed(0)
    net = kind(6, num_layers=2, bidirectional=True)
    net.initialize(mx.init.Uniform(0.5), context)
    x = nd.random.normal(shape=(steps, 3, 4), ctx=context)
    x.attach_grad()
    with autograd.record():
        y = net(x)
    y.backward()
    return [y, x.grad, *(each.grad() for each in net.collect_params().values())]


@pytest.mark.parametrize("kind", [gluon.rnn.LSTM, gluon.rnn.GRU])
def test_fused_gates_agree_with_the_cpu(kind, without):
    without("cudnn")
    for ours, theirs in zip(*(_recurrent_step(kind, c) for c in (GPU, mx.cpu())), strict=True):
        assert_allclose(ours.asnumpy(), theirs.asnumpy(), 1e-4, 1e-5)


def test_a_time_step_has_one_launch_for_its_gates(devices, without):
    without("cudnn")
    _recurrent_step(gluon.rnn.LSTM, GPU)
    assert devices.events["lstm_step"] == devices.events["lstm_step_backward"] == 4 * 5


def test_uploads_that_nobody_waits_for_are_bounded(devices, monkeypatch):
    monkeypatch.setattr(gpu, "MOST_STAGED", 4000)
    for _ in range(21):
        nd.array(np.ones(100), GPU)
    assert (devices.events["upload"], devices.events["wait"]) == (21, 1)
    assert nd.array(np.ones(1000), GPU).sum().asscalar() == 1000
    assert devices.events["upload"] == 21


def test_peer_access_is_enabled_once(devices):
    for _ in range(2):
        nd.ones(1, GPU).copyto(mx.gpu(1))
    assert devices.events["peer access"] == 1


def test_a_deep_product_is_made_in_parts():
    depth = 3_000_000
    rows = nd.full((2, depth), 0.1, GPU)
    product = nd.FullyConnected(rows, rows, num_hidden=2, no_bias=True)
    assert_allclose(product.asnumpy(), depth * 0.01, rtol=1e-4)
