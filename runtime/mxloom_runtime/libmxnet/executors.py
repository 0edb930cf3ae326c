"""Executors."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

from mxloom_runtime.abi import handles
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.graph.executor import binding
from mxloom_runtime.graph.executor.executor import Executor
from mxloom_runtime.libmxnet import arrays, codes, threads
from mxloom_runtime.libmxnet.symbols import SymbolBox

_Monitor = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_void_p)
_MEBIBYTE = 1 << 20


def _by_group(
    groups: Sequence[str], types: Sequence[int], ids: Sequence[int]
) -> dict[str, Context] | None:
    return dict(zip(groups, map(codes.context, types, ids), strict=True)) or None


def bind(
    symbol: SymbolBox,
    device_type: int,
    device_id: int,
    arguments: Sequence[NDArray],
    gradients: Sequence[NDArray | None] | None,
    requests: Sequence[int],
    states: Sequence[NDArray],
    groups: Sequence[str] = (),
    group_types: Sequence[int] = (),
    group_ids: Sequence[int] = (),
) -> Executor:
    return binding.bind(
        symbol.symbol,
        codes.context(device_type, device_id),
        arguments,
        list(map(arrays.unless_unset, gradients or ())),
        list(map(codes.request, requests)),
        states,
        _by_group(groups, group_types, group_ids),
    )


def _requests(
    names: Sequence[str | None] | None, requests: Sequence[str | None] | None
) -> binding.Requests:
    """One for all arguments, one for each in order, or some by name."""
    given = [request or "" for request in requests or ["null"]]
    for unknown in set(given) - {"null", "write", "add"}:
        raise BadValueError(f"a gradient request is 'null', 'write' or 'add', not '{unknown}'")
    if names:
        return {name or "": request for name, request in zip(names, given, strict=True)}
    return given[0] if len(given) == 1 else given


def simple_bind(
    symbol: SymbolBox,
    device_type: int,
    device_id: int,
    groups: Sequence[str],
    group_types: Sequence[int],
    group_ids: Sequence[int],
    request_names: Sequence[str | None] | None,
    requests: Sequence[str | None] | None,
    names: Sequence[str],
    dims: Sequence[int],
    offsets: Sequence[int],
    dtype_names: Sequence[str],
    dtypes: Sequence[int],
    stype_names: Sequence[str],
    stypes: Sequence[int],
    shared_names: Sequence[str],
    buffer_names: Sequence[str | None] | None,
    buffers: Sequence[NDArray | None] | None,
    shared: Executor | None,
) -> tuple[Any, ...]:
    pairs = zip(buffer_names or (), buffers or (), strict=False)
    buffer = None if buffers is None else {name: array for name, array in pairs if name and array}
    executor = binding.simple_bind(
        symbol.symbol,
        codes.context(device_type, device_id),
        _requests(request_names, requests),
        codes.named_shapes(names, offsets, dims),
        {name: codes.dtype(code).name for name, code in zip(dtype_names, dtypes, strict=True)},
        dict(zip(stype_names, map(codes.stype, stypes), strict=True)),
        _by_group(groups, group_types, group_ids),
        shared_names,
        shared,
        buffer,
    )
    if buffer is None:
        return None, None, *_with_arrays(executor)
    # Parameters are shared through an executor, and never through the buffer.
    parameters = {*shared_names, *(f"grad of {name}" for name in shared_names)} - buffer.keys()
    filled = {name: each for name, each in executor.shared_buffer.items() if name not in parameters}
    return list(filled), list(filled.values()), *_with_arrays(executor)


def _with_arrays(executor: Executor) -> tuple[Any, ...]:
    return executor.arg_arrays, executor.grad_arrays, executor.aux_arrays, executor


def reshape(
    partial_shaping: int,
    allow_up_sizing: int,
    names: Sequence[str],
    dims: Sequence[int],
    offsets: Sequence[int],
    executor: Executor,
) -> tuple[Any, ...]:
    shapes = codes.named_shapes(names, offsets, dims)
    return _with_arrays(executor.reshape(bool(partial_shaping), bool(allow_up_sizing), shapes))


def forward(executor: Executor, is_train: int) -> None:
    executor.forward(bool(is_train), {})


def backward(executor: Executor, head_gradients: Sequence[NDArray], is_train: int = 1) -> None:
    executor.backward(head_gradients, bool(is_train))


def outputs(executor: Executor) -> list[NDArray]:
    return executor.outputs


def listing(executor: Executor) -> str:
    """MXNet's Module reads the size from the line before the last."""
    size = f"Total {executor.planned_bytes() // _MEBIBYTE} MB allocated"
    return f"{executor.symbol.listing()}{size}\nContext {executor.context}\n"


def bound_symbol(executor: Executor) -> SymbolBox:
    return SymbolBox(executor.symbol)


def observer(monitor: int, state: int) -> Callable[[str, NDArray], None]:
    """The callback frees the array's handle."""
    if not monitor:
        raise BadValueError("the callback is a null pointer")

    def observe(name: str, array: NDArray) -> None:
        threads.call_back(
            _Monitor(monitor), name.encode(), handles.issue(array), state, lent=[array]
        )

    return observe


def set_monitor(executor: Executor, monitor: int, state: int, monitor_all: bool = False) -> None:
    executor.set_monitor_callback(observer(monitor, state), monitor_all)
