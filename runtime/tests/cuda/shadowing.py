"""A pytest plugin that repeats each call of the mock in the real CuPy, and compares them."""

import ctypes
from collections import Counter

import dry_cupy
import pytest

from mxloom_runtime.backends.cuda.emulation import library
from mxloom_runtime.backends.cuda.emulation.library import Library, MockArray

cupy = dry_cupy.load()
calls = Counter()
faults = []


def _real(value):
    """An array of CuPy's with the same layout."""
    if isinstance(value, list | tuple):
        return type(value)(map(_real, value))
    if not isinstance(value, MockArray):
        return value
    if not value.size:
        return cupy.empty(value.shape, value.dtype)
    owner = value.allocation
    memory = cupy.cuda.UnownedMemory(owner.start, owner.size, owner, 0)
    pointer = cupy.cuda.MemoryPointer(memory, value.data.ptr - owner.start)
    return cupy.ndarray(value.shape, value.dtype, pointer, value.values.strides)


def _repeat(name, function, arguments, named, result):
    if name == "argsort":
        return  # Thrust calls CUDA directly.
    calls[name] += 1
    dry_cupy.events.clear()
    try:
        real = function(*_real(arguments), **{key: _real(value) for key, value in named.items()})
    except Exception as error:
        faults.append(f"CuPy's {name} raises {error!r}")
        return
    if dry_cupy.events["wait"] and name != "get":
        faults.append(f"CuPy's {name} waits for the device")
    owners = [each.allocation for each in library._arrays_in([*arguments, *named.values()])]
    pairs = zip(result, real, strict=True) if isinstance(result, list | tuple) else [(result, real)]
    for ours, theirs in pairs:
        if isinstance(ours, MockArray) and ours.size:
            expected = (ours.shape, ours.dtype, ours.allocation in owners)
            is_view = isinstance(theirs.data.mem, cupy.cuda.UnownedMemory)
            if (found := (theirs.shape, theirs.dtype, is_view)) != expected:
                faults.append(f"CuPy's {name} gives {found}, not {expected}")


def _shadow(owner, attribute, describe):
    """`describe` gives a name, CuPy's function, and any arguments before the given ones."""
    original = getattr(owner, attribute)

    def method(self, *arguments, **named):
        result = original(self, *arguments, **named)
        name, function, *first = describe(self)
        _repeat(name, function, (*first, *arguments), named, result)
        return result

    setattr(owner, attribute, method)


def _method(self, name, original=MockArray.__getattr__):
    def method(*arguments, **named):
        result = original(self, name)(*arguments, **named)
        _repeat(name, getattr(cupy.ndarray, name), (self, *arguments), named, result)
        return result

    return method


def _kernel(self, code, name, options, original=Library._kernel):
    emulated, real = original(self, code, name, options), cupy.RawKernel(code, name, options)

    def launch(grid, block, arguments):
        emulated(grid, block, arguments)
        calls["a kernel"] += 1
        seen, size = [], arguments[0].nbytes
        dry_cupy.launch_observers.append(
            lambda blocks, threads, at: seen.append((blocks, threads, ctypes.string_at(at, size)))
        )
        real(grid, block, arguments)
        dry_cupy.launch_observers.clear()
        if seen != [(*grid, *block, arguments[0].tobytes())]:
            faults.append(f"{name} is not launched with its argument by value")

    return launch


_shadow(library._Function, "__call__", lambda self: (self._name, self._declared))
_shadow(library._Function, "at", lambda self: ("at", self._declared.at))
_shadow(Library, "_upload", lambda _: ("asarray", cupy.asarray))
_shadow(Library, "_zeros", lambda _: ("zeros", cupy.zeros))
for _name in ("__getitem__", "__setitem__", "get"):
    _shadow(MockArray, _name, lambda self, name=_name: (name, getattr(cupy.ndarray, name), self))
MockArray.__getattr__, Library._kernel = _method, _kernel


@pytest.fixture(autouse=True)
def _without_faults():
    faults.clear()
    yield
    assert not faults, "\n".join(set(faults))


def pytest_terminal_summary(terminalreporter):
    terminalreporter.line(f"CuPy repeated {calls.total()} calls of {len(calls)} functions")
