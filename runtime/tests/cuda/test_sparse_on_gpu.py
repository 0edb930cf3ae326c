"""Sparse values, empty arrays and scalars give on a GPU what they give on the CPU."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mxloom_runtime.array import imperative
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import scope
from mxloom_runtime.core.context import HOST

pytestmark = pytest.mark.cuda

VALUES = np.array([[1, 0, -3], [0, 0, 0], [0, 2, 5]], np.float32)
CALLS = [
    ("square", 1, {}),
    ("zeros_like", 1, {}),
    ("_greater_scalar", 1, {"scalar": 1}),
    ("clip", 1, {"a_min": -1, "a_max": 2}),
    ("elemwise_sub", 2, {}),
    ("elemwise_mul", 2, {}),
    ("broadcast_mul", 2, {}),
    ("add_n", 2, {}),
    ("sum", 1, {}),
    ("norm", 1, {}),
]
OF_MATRICES = [
    ("mean", 1, {"axis": (0,)}),
    ("sum", 1, {"axis": (1,)}),
    ("slice", 1, {"begin": (1, 1), "end": (3, 3)}),
    ("slice", 1, {"begin": (None, None), "end": (None, None), "step": (-1, -2)}),
    ("Concat", 2, {"dim": 0}),
    ("take", 2, {}),
    ("dot", 2, {}),
    ("dot", 2, {"transpose_a": True}),
    ("dot", 2, {"transpose_b": True}),
    ("cast_storage", 1, {"stype": "csr"}),
    ("cast_storage", 1, {"stype": "row_sparse"}),
]


def computed(name, settings, values, stypes, context):
    inputs = [NDArray(values.copy(), context).tostype(stype) for stype in stypes]
    for array in inputs:
        array.attach_grad("write", None)
    with scope.entered(scope.changed(recording=True)):
        output = imperative.apply(name, *inputs, **settings)
    output.backward(None, False, True)
    return [output, *(array.grad for array in inputs)]


def assert_alike(device, *case):
    for ours, expected in zip(computed(*case, device), computed(*case, HOST), strict=True):
        assert (ours.context, ours.stype, ours.shape) == (device, expected.stype, expected.shape)
        assert_allclose(ours.to_array(), expected.to_array(), 1e-6)


@pytest.mark.parametrize("stype", ["csr", "row_sparse"])
@pytest.mark.parametrize(("name", "count", "settings"), CALLS + OF_MATRICES, ids=str)
def test_sparse_operands(name, count, settings, stype, first):
    for stypes in {(stype, stype)[:count], (stype, "default")[:count], ("default", stype)[:count]}:
        assert_alike(first, name, settings, VALUES, stypes)


@pytest.mark.parametrize("shape", [(), (0, 2)])
@pytest.mark.parametrize(("name", "count", "settings"), CALLS, ids=str)
def test_empty_arrays_and_scalars(name, count, settings, shape, first):
    assert_alike(first, name, settings, np.full(shape, 3, np.float32), ["default"] * count)
