"""These tests run on the machine's GPUs or, if it has none, on two emulated ones."""

import importlib
from functools import cache

import numpy as np
import pytest

from mxloom_runtime.abi import log
from mxloom_runtime.backends.cuda import discovery, gpu
from mxloom_runtime.backends.cuda.libraries.interface import Library
from mxloom_runtime.backends.selection import back_end_of
from mxloom_runtime.core import context
from mxloom_runtime.core.arrays import Rows
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.memory import context_of, on_host, placed
from mxloom_runtime.operators import eager
from mxloom_runtime.operators.sparse.values import densified

# Registers the types that settings are checked against.
importlib.import_module("mxloom_runtime.generated.exports")


def _forget_gpus():
    discovery.survey.cache_clear()
    back_end_of.cache_clear()
    gpu._in_use.clear()


@cache
def _has_gpu():
    return discovery.survey().count and not discovery.survey().emulated


def _surveyed(emulate):
    with pytest.MonkeyPatch.context() as patch, np.errstate(all="ignore"):
        if emulate:
            patch.setenv(discovery.EMULATION, "2")
        patch.setattr(log, "_handler", lambda level, message: None)
        _forget_gpus()
        try:
            if not discovery.survey().count:
                pytest.skip(discovery.survey().obstacle)
            yield discovery.survey()
        finally:
            _forget_gpus()


@pytest.fixture
def survey(request, ran):
    """A test that counts events, or needs a second GPU that is not there, is emulated."""
    is_short = "second" in request.fixturenames and _has_gpu() and discovery.survey().count < 2
    emulate = not _has_gpu() or is_short or "devices" in request.fixturenames
    ran("on emulated GPUs, on the host" if emulate else "on a GPU")
    yield from _surveyed(emulate)


@pytest.fixture
def first(survey):
    return context.gpu(0)


@pytest.fixture
def second(survey):
    return context.gpu(1)


@pytest.fixture
def devices(survey):
    return survey.cupy.devices


@pytest.fixture
def without(monkeypatch):
    """`without(name)` stands for a machine that lacks that library of NVIDIA's."""

    def remove(name, load=Library._load):
        def load_others(library):
            if library.name == name:
                raise OSError(f"lib{name}.so: no such file")
            return load(library)

        monkeypatch.setattr(Library, "_load", load_others)

    return remove


class Comparison:
    """One operator on a GPU beside its NumPy kernel on the host."""

    def __init__(self, kernel, inputs, device, training=True, gradients=True):
        self.kernel, self.inputs, self.device = kernel, inputs, device
        self.training, self.gradients = training, gradients

    def _run(self, device, forward, backward):
        inputs = [placed(array.copy(), device) for array in self.inputs]
        call = Call(self.training, np.random.default_rng(0), device, blamed=None)
        outputs, found = forward(self.kernel, inputs, call), []
        if self.gradients:
            random = np.random.default_rng(1)
            heads = [random.uniform(-1, 1, out.shape).astype(out.dtype) for out in outputs]
            heads = [placed(head, device) for head in heads]
            found = backward(self.kernel, heads, inputs, outputs, [True] * len(inputs), call)
            found = [
                np.zeros_like(array) if each is None else each
                for array, each in zip(inputs, found, strict=True)
            ]
        results = [*outputs, *inputs, *found]
        for each in results:
            assert context_of(each.values if isinstance(each, Rows) else each) is device
        return [densified(each) for each in results]

    def on_gpu(self):
        return self._run(self.device, eager.forward, eager.backward)

    def check(self, tolerance):
        kind = type(self.kernel)
        expected = self._run(context.HOST, kind.forward, kind.backward)
        for ours, theirs in zip(map(on_host, self.on_gpu()), expected, strict=True):
            assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
            if ours.dtype.kind == "f":
                scale = float(np.abs(theirs[np.isfinite(theirs)]).max(initial=1))
                np.testing.assert_allclose(ours, theirs, tolerance, tolerance * min(scale, 100))
            else:
                np.testing.assert_array_equal(ours, theirs)


@pytest.fixture
def comparison():
    return Comparison
