"""Activations that are written as several operators, which inference fuses into a layer."""

from unittest import mock

import numpy as np
import pytest

import mxloom as mx
from mxloom_runtime.backends.arguments import Activation
from mxloom_runtime.backends.cpu.program import CpuProgram

pytestmark = pytest.mark.usefixtures("instructions")
other = mx.sym.var("other")


def ramp(x, shift=3, top=6):
    return (x + shift).clip(0, top)


FORMS = {
    "swish": (lambda x: x * mx.sym.sigmoid(x), Activation.SWISH),
    "Gluon's swish": (lambda x: mx.gluon.nn.Swish()(x), Activation.SWISH),
    "gate first": (lambda x: mx.sym.Activation(x, "sigmoid") * x, Activation.SWISH),
    "hard swish": (lambda x: x * (ramp(x) / 6), Activation.HARD_SWISH),
    "divided last": (lambda x: mx.sym.broadcast_mul(x, ramp(x)) / 6, Activation.HARD_SWISH),
    "scaled first": (lambda x: x * (1 / 6) * ramp(x), Activation.HARD_SWISH),
    "relu6": (lambda x: x.clip(0, 6), Activation.RELU6),
    "steeper swish": (lambda x: mx.gluon.nn.Swish(1.5)(x), Activation.IDENTITY),
    "another divisor": (lambda x: x * ramp(x) / 6.001, Activation.IDENTITY),
    "another shift": (lambda x: x * ramp(x, shift=2) / 6, Activation.IDENTITY),
    "another top": (lambda x: x * ramp(x, top=5) / 6, Activation.IDENTITY),
    "another gate": (lambda x: x * mx.sym.sigmoid(other), Activation.IDENTITY),
    "input read again": (lambda x: x * mx.sym.sigmoid(x) + x, Activation.IDENTITY),
    "input returned": (lambda x: mx.sym.Group([x * mx.sym.sigmoid(x), x]), Activation.IDENTITY),
    "gate read again": (lambda x: x * (g := mx.sym.sigmoid(x)) + g, Activation.IDENTITY),
}
INPUTS = np.float32([*np.linspace(-9, 9, 181), -100, 100, -1e30, 1e30, np.inf, np.nan])


def outputs(form, dtype, request):
    net = form(mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=1, no_bias=True))
    executor = net.simple_bind(mx.cpu(), request, {"data": dtype}, data=(len(INPUTS), 1))
    for name, array in executor.arg_dict.items():
        array[:] = INPUTS[:, None] if name == "data" else 1
    return [each.asnumpy() for each in executor.forward()]


@pytest.mark.parametrize("request_", ["null", "write"])
@pytest.mark.parametrize("name", FORMS)
def test_only_what_is_the_activation_is_fused(name, request_):
    form, expected = FORMS[name]
    multiply = CpuProgram.multiply_matrices
    with mock.patch.object(
        CpuProgram, multiply.__name__, autospec=True, side_effect=multiply
    ) as spy:
        found = outputs(form, "float32", request_)
    assert spy.call_args.kwargs["activation"] == (expected if request_ == "null" else 0)
    np.testing.assert_allclose(found, outputs(form, "float64", request_), 1e-6, 3e-7)
