"""A fast path for expressions of float32 arrays of one shape, which makes no whole temporaries.

All the steps run on one block of elements before the next, so inner results stay in the cache.
"""

from __future__ import annotations

import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.array.expression_steps import UNARY, parse
from mxloom_runtime.array.fast_arithmetic import kernel_number, spelled
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.backends.cpu.program import FLOAT32, native
from mxloom_runtime.core import profiling, scope
from mxloom_runtime.core.scope import Scope

BLOCK = 1 << 14
SETTING = struct.Struct("d")


class _KernelCall(NamedTuple):
    """Each input is a position among the values. -1 is an input that the kernel does not have."""

    kernel: int
    scalar: int
    first: int
    second: int


@lru_cache(1024)
def _compiled(expression: str, kinds: tuple[type, ...]) -> list[_KernelCall] | None:
    numbers = {position for position, kind in enumerate(kinds) if kind in (int, float)}
    places, calls = list(range(len(kinds))), list[_KernelCall]()
    for step in parse(expression, len(kinds)):
        inputs = [places[position] for position in step.inputs]
        arrays = [position for position in inputs if position not in numbers]
        if step.name == "stretch" and arrays == inputs:
            places.append(inputs[0])
            continue
        kernel, scalar = None, -1
        if step.name in UNARY and arrays:
            kernel = kernel_number(step.name)
        elif (sign := spelled(step.name)) and arrays == inputs:
            kernel = sign.arrays_kernel
        elif sign and arrays:
            is_reflected = inputs[0] in numbers
            kernel = sign.reflected_kernel if is_reflected else sign.scalar_kernel
            scalar = inputs[not is_reflected]
        if kernel is None:
            return None
        places.append(len(kinds) + len(calls))
        calls.append(_KernelCall(kernel, scalar, arrays[0], arrays[1] if arrays[1:] else -1))
    return calls if calls and places[-1] == len(kinds) + len(calls) - 1 else None


def _is_plain(array: Any, like: NDArray) -> bool:
    return (
        type(array) is NDArray
        and type(array._values) is np.ndarray
        and array._values.dtype is FLOAT32
        and array.shape == like.shape
        and array.context is like.context
    )


def _evaluate(expression: str, operands: Sequence[Any], out: NDArray | None) -> NDArray | None:
    like, values = None, list[Any]()
    for operand in operands:
        if type(operand) is float or type(operand) is int:
            values.append(SETTING.pack(operand))
        elif _is_plain(operand, like := like or operand):
            values.append(operand._values)
        else:
            return None
    calls = _compiled(expression, tuple(map(type, operands)))
    if not calls or not like or not like.shape or not like._values.size or profiling.is_on:
        return None
    if out is None and like._values.size <= BLOCK:
        return NDArray(_run(calls, values, like.shape, like._values.size), like.context)
    if out is None or not _is_plain(out, like) or _overlaps(out._values, values):
        out = NDArray(np.empty(like.shape, FLOAT32), like.context)
    out.require_writable()
    out.before_write()
    _run_in_blocks(calls, values, out._values.reshape(-1))
    return out


def _overlaps(target: Any, values: Sequence[Any]) -> bool:
    """Whether writing one block could change what a later block reads."""
    return any(
        type(value) is np.ndarray and value is not target and np.may_share_memory(value, target)
        for value in values
    )


def _run(calls: Sequence[_KernelCall], values: list[Any], shape: Any, size: int) -> Any:
    for kernel, scalar, first, second in calls:
        result = np.empty(shape, FLOAT32)
        setting = None if scalar < 0 else values[scalar]
        other = None if second < 0 else values[second]
        native.run_elementwise(kernel, size, setting, result, values[first], other)
        values.append(result)
    return result


def _run_in_blocks(calls: Sequence[_KernelCall], values: Sequence[Any], target: Any) -> None:
    flat = [value if type(value) is bytes else value.reshape(-1) for value in values]
    for start in range(0, target.size, BLOCK):
        block = slice(start, min(start + BLOCK, target.size))
        parts = [value if type(value) is bytes else value[block] for value in flat]
        target[block] = _run(calls, parts, block.stop - start, block.stop - start)


def evaluate(expression: str, operands: Sequence[Any], out: NDArray | None) -> NDArray | None:
    """None, if the fast path does not apply. It may write to `out`, and then returns that."""
    return None if scope.current().recording else _evaluate(expression, operands, out)


def _shortcut(
    current: Scope | None,
    expression: Any = None,
    operands: Any = None,
    out: Any = None,
    *extra: Any,
) -> Any:
    if type(expression) is not str or type(operands) is not list or out is not None or extra:
        return NotImplemented
    if current and current.recording:
        return NotImplemented
    return _evaluate(expression, operands, None) or NotImplemented


catalog.shortcuts["nd.evaluate_expression"] = _shortcut
