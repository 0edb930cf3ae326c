"""Fast paths for the commonest calls: arithmetic on float32 arrays, and reading a shape."""

from __future__ import annotations

from functools import lru_cache, partial
from typing import Any, NamedTuple

from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.array import arithmetic
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.numpy_array import NumpyNDArray
from mxloom_runtime.backends.cpu.program import NUMBERS, native
from mxloom_runtime.core.scope import Scope
from mxloom_runtime.operators import table
from mxloom_runtime.operators.formula import Elementwise
from mxloom_runtime.operators.signs import ARITHMETIC
from mxloom_runtime.operators.table import Operation

DENSE = (NDArray, NumpyNDArray)


class Spelled(NamedTuple):
    """What runs one sign of arithmetic. `eager/arithmetic.h` reads it by position."""

    arrays_kernel: int | None
    scalar_kernel: int | None
    reflected_kernel: int | None
    same_shape: Operation
    broadcasting: Operation


@lru_cache(2 * len(ARITHMETIC))
def spelled(sign: str) -> Spelled | None:
    if not (names := ARITHMETIC.get(sign)):
        return None
    return Spelled(
        kernel_number(names.same_shape),
        kernel_number(names.scalar),
        kernel_number(names.reflected_scalar),
        table.operation(names.same_shape, {}),
        table.operation(names.broadcasting, {}),
    )


def kernel_number(operator: str) -> int | None:
    kernel = table.operation(operator, {"scalar": 0}).kernel
    return NUMBERS.get(kernel.formula.cpu_name) if isinstance(kernel, Elementwise) else None


def combine_as_operator(scope: Scope | None, sign: str, left: Any, right: Any) -> Any:
    return native.run_prepared(scope, *arithmetic.as_operator(sign, left, right))


def _attribute(name: str, _: Scope | None, array: Any = None, *extra: Any) -> Any:
    return getattr(array, name) if type(array) in DENSE and not extra else NotImplemented


_NUMPY_SIGNS = {
    f"_npi_{name}{suffix}": sign
    for name, sign in (
        *((s, s) for s in ("add", "subtract", "multiply")),
        ("true_divide", "divide"),
    )
    for suffix in ("", "_scalar")
}


def _in_numpy_mode(
    scope: Scope | None, operator: Any = None, array: Any = None, other: Any = None, *extra: Any
) -> Any:
    if type(operator) is not str or type(array) is not NumpyNDArray or extra:
        return NotImplemented
    # The general path records NumPy's own operator, and promotes as it does.
    if (scope and scope.recording) or (type(other) is NumpyNDArray and other.shape != array.shape):
        return NotImplemented
    return native.combine(scope, array, _NUMPY_SIGNS.get(operator), other)


for _name in ("shape", "size", "ndim", "context"):
    catalog.shortcuts[f"NDArray.{_name}"] = partial(_attribute, _name)
catalog.shortcuts["numpy.combine"] = _in_numpy_mode
catalog.shortcuts["NDArray.combine"] = catalog.shortcuts["NDArray.combine_exactly"] = native.combine
catalog.sizers.update(dict.fromkeys(DENSE, native.size_of_array))
