from functools import cache
from pathlib import Path

import numpy as np
import pytest

import mxloom_runtime.generated.exports  # noqa: F401 (it defines the enums of settings)
from mxloom_generator.loader import load_library
from mxloom_runtime.core.arrays import Rows
from mxloom_runtime.core.call import Call
from mxloom_runtime.operators.table import kernel_class


@cache
def _operators():
    library = load_library(Path(__file__).parents[3] / "spec")
    return {operator.name: operator for operator in library.operators}


def pytest_generate_tests(metafunc):
    if "operator" in metafunc.fixturenames:
        metafunc.parametrize("operator", _operators().values(), ids=list(_operators()))


class Harness:
    """Drives one kernel as the runtime does, and holds it to the contract of `Kernel`."""

    def __init__(self, name, **settings):
        self.operator = _operators()[name]
        defaults = {param.name: param.default for param in self.operator.params}
        assert settings.keys() <= defaults.keys()
        self.kernel = kernel_class(name)(defaults | settings)
        self.states = sum(each.auxiliary for each in self.operator.inputs)
        self.writes_anywhere = self.operator.topic == "bulk_updates"

    def shapes(self, *inputs, outputs=None):
        inputs, outputs = list(inputs), outputs or [None] * len(self.kernel.output_names())
        self.kernel.infer_shapes(inputs, outputs)
        return inputs, outputs

    def forward(self, *inputs, training=True):
        _, shapes = self.shapes(*(array.shape for array in inputs))
        dtypes = [None] * len(shapes)
        self.kernel.infer_dtypes([array.dtype for array in inputs], dtypes)
        self.inputs = [array.view() for array in inputs]
        for array in self.inputs[: len(inputs) - self.states]:
            array.flags.writeable = self.writes_anywhere
        self.call = Call(training, np.random.default_rng(0))
        with np.errstate(all="ignore"):
            self.outputs = self.kernel.forward(self.inputs, self.call)
        if self.kernel.has_dynamic_shape:
            shapes = [out.shape for out in self.outputs]
        assert [(out.shape, out.dtype) for out in self.outputs] == list(
            zip(shapes, dtypes, strict=True)
        )
        return self.outputs

    def raw_backward(self, heads, needed=None):
        heads = [np.broadcast_to(head, head.shape) for head in heads]  # Read-only.
        needed = needed or [True] * len(self.inputs)
        with np.errstate(all="ignore"):
            return self.kernel.backward(heads, self.inputs, self.outputs, needed, self.call)

    def backward(self, heads, needed=None):
        results = []
        for array, gradient in zip(self.inputs, self.raw_backward(heads, needed), strict=True):
            dense = np.zeros_like(array)
            if isinstance(gradient, Rows):
                dense[gradient.indices] = gradient.values
            elif gradient is not None:
                assert (gradient.shape, gradient.dtype) == (array.shape, array.dtype)
                dense[...] = gradient
            results.append(dense)
        return results


@pytest.fixture(scope="session")
def harness():
    return Harness


@pytest.fixture(scope="session")
def operators():
    return _operators()
