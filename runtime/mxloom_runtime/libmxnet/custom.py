"""Operators and gradients that the program defines, as tables of C callbacks."""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Mapping, Sequence
from ctypes import POINTER, byref, c_char_p, c_int, c_void_p
from functools import partial
from itertools import count, takewhile
from typing import Any

import numpy as np

from mxloom_runtime.abi import handles
from mxloom_runtime.array import creation
from mxloom_runtime.array.autograd.custom import record_custom
from mxloom_runtime.array.custom import interface
from mxloom_runtime.array.custom.interface import Arrays, CustomOp, CustomOpProp
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import scope
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.errors import BadValueError, MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.libmxnet import codes, threads
from mxloom_runtime.libmxnet.results import address_of_list

_PROP_CALLBACKS = (
    *("delete", "list_arguments", "list_outputs", "list_auxiliary_states", "infer_shape"),
    *("declare_backward_dependency", "create_operator", "infer_type"),
)
_OPERATOR_CALLBACKS = ("delete", "forward", "backward")
_FUNCTION_CALLBACKS = ("backward", "delete")
_INPUT, _OUTPUT, _INPUT_GRADIENT, _OUTPUT_GRADIENT, _STATE = range(5)
_REQUEST_CODES = {"null": 0, "write": 1, "add": 3}
# Without parameter types, ctypes passes each argument as the type that it has.
_Callback = ctypes.CFUNCTYPE(c_int)


class _CallbackList(ctypes.Structure):
    _fields_ = (("count", c_int), ("functions", POINTER(c_void_p)), ("states", POINTER(c_void_p)))


class _Callbacks:
    """Each takes its own state last, and returns whether it succeeded."""

    def __init__(self, subject: str, table: _CallbackList, names: Sequence[str]) -> None:
        self._subject = subject
        self._entries = {
            name: (_Callback(table.functions[at]), c_void_p(table.states[at]))
            for at, name in enumerate(names[: max(table.count, 0)])
            if table.functions[at]
        }
        if "delete" in self._entries:
            delete, state = self._entries["delete"]
            weakref.finalize(self, delete, state).atexit = False

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def __call__(self, name: str, *arguments: Any, lent: Sequence[Any] = ()) -> None:
        if name not in self._entries:
            raise MXNetError(f"{self._subject} has no callback for {name}")
        function, state = self._entries[name]
        if not threads.call_back(function, *arguments, state, lent=lent):
            raise MXNetError(f"{name} of {self._subject} failed")


def _ints(numbers: Sequence[int]) -> ctypes.Array[c_int]:
    return (c_int * len(numbers))(*numbers)


def _handles(arrays: Arrays) -> ctypes.Array[c_void_p]:
    """The callback frees them."""
    return (c_void_p * len(arrays))(*map(handles.issue, arrays))


class _Operator(CustomOp):
    def __init__(self, callbacks: _Callbacks) -> None:
        self._callbacks = callbacks

    def forward(
        self, is_train: bool, req: Sequence[str], in_data: Arrays, out_data: Arrays, aux: Arrays
    ) -> None:
        self._run("forward", req, {_INPUT: in_data, _OUTPUT: out_data, _STATE: aux})

    def backward(
        self,
        req: Sequence[str],
        out_grad: Arrays,
        in_data: Arrays,
        out_data: Arrays,
        in_grad: Arrays,
        aux: Arrays,
    ) -> None:
        given = {_OUTPUT_GRADIENT: out_grad, _INPUT: in_data, _OUTPUT: out_data}
        self._run("backward", req, {**given, _INPUT_GRADIENT: in_grad, _STATE: aux})

    def _run(self, name: str, requests: Sequence[str], by_tag: Mapping[int, Arrays]) -> None:
        arrays = [array for group in by_tag.values() for array in group]
        tags = _ints([tag for tag, group in by_tag.items() for _ in group])
        coded = _ints([_REQUEST_CODES[request] for request in requests])
        is_train = int(scope.current().training)
        self._callbacks(name, len(arrays), _handles(arrays), tags, coded, is_train, lent=arrays)


class _Prop(CustomOpProp):
    def __init__(self, name: str, creator: int, settings: Mapping[str, str]) -> None:
        self._subject, table = f"the custom operator '{name}'", _CallbackList()
        keys, values = (
            (c_char_p * len(settings))(*(text.encode() for text in texts))
            for texts in (settings, settings.values())
        )
        arguments = name.encode(), len(settings), keys, values, byref(table)
        if not threads.call_back(_Callback(creator), *arguments) or table.count < 1:
            raise MXNetError(f"{self._subject} could not be made with the settings {settings}")
        self._callbacks = _Callbacks(self._subject, table, _PROP_CALLBACKS)
        self._names = [self._listed(method) for method in _PROP_CALLBACKS[1:4]]
        super().__init__(self._reads_head_gradients())

    def _listed(self, method: str) -> list[str]:
        names = POINTER(c_char_p)()
        self._callbacks(method, byref(names))
        return [n.decode() for n in takewhile(bool, (names[at] for at in count()))] if names else []

    def _reads_head_gradients(self) -> bool:
        inputs, outputs = len(self._names[0]), len(self._names[1])
        ends = (0, outputs, outputs + inputs, 2 * outputs + inputs)
        numbered = [_ints(range(ends[at], ends[at + 1])) for at in range(3)]
        size, needed = c_int(), POINTER(c_int)()
        self._callbacks("declare_backward_dependency", *numbered, byref(size), byref(needed))
        return any(number < outputs for number in needed[: size.value])

    def list_arguments(self) -> list[str]:
        return self._names[0]

    def list_outputs(self) -> list[str]:
        return self._names[1]

    def list_auxiliary_states(self) -> list[str]:
        return self._names[2]

    def _padded(self, of_inputs: Sequence[Any], unknown: Any) -> list[Any]:
        return [*of_inputs, *[unknown] * (len(self._names[1]) + len(self._names[2]))]

    def _grouped(self, answers: Sequence[Any]) -> list[list[Any]]:
        remaining = iter(answers)
        return [[next(remaining) for _ in names] for names in self._names]

    def infer_shape(self, in_shape: Sequence[Shape]) -> Sequence[Any]:
        given = list(map(_ints, self._padded(in_shape, ())))
        ranks = _ints(list(map(len, given)))
        dims = (POINTER(c_int) * len(given))(*(ctypes.cast(each, POINTER(c_int)) for each in given))
        self._callbacks("infer_shape", len(given), ranks, dims)
        return self._grouped([tuple(dims[at][: max(n, 0)]) for at, n in enumerate(ranks)])

    def infer_type(self, in_type: Sequence[str]) -> Sequence[Any]:
        if "infer_type" not in self._callbacks:
            return super().infer_type(in_type)
        coded = _ints(self._padded([codes.dtype_code(np.dtype(name)) for name in in_type], -1))
        self._callbacks("infer_type", len(coded), coded)
        return self._grouped([codes.dtype(code).name for code in coded])

    def create_operator(
        self, ctx: Context, in_shapes: Sequence[Shape], in_dtypes: Sequence[str]
    ) -> CustomOp:
        memory: list[Any] = []
        table = _CallbackList()
        self._callbacks(
            "create_operator",
            str(ctx).encode(),
            len(in_shapes),
            c_void_p(address_of_list("u32", in_shapes, memory, depth=2)),
            _ints(list(map(len, in_shapes))),
            _ints([codes.dtype_code(np.dtype(name)) for name in in_dtypes]),
            byref(table),
        )
        return _Operator(_Callbacks(self._subject, table, _OPERATOR_CALLBACKS))


def register(name: str, creator: int) -> None:
    if not creator:
        raise BadValueError("the creator is a null pointer")
    interface.register(name, partial(_Prop, name, creator))


def record_function(inputs: Arrays, outputs: Arrays, callbacks: int) -> None:
    if not callbacks:
        raise BadValueError("the callbacks are a null pointer")
    table = _CallbackList.from_address(callbacks)
    function = _Callbacks("a custom function", table, _FUNCTION_CALLBACKS)
    layouts = [(array.shape, array.dtype, array.context) for array in inputs]

    def backward(heads: list[NDArray]) -> list[NDArray]:
        gradients = [creation.allocate(*layout) for layout in layouts]
        arrays, requests = [*heads, *gradients], _ints([_REQUEST_CODES["write"]] * len(gradients))
        is_train = int(scope.current().training)
        counts = len(heads), len(gradients)
        function("backward", *counts, _handles(arrays), requests, is_train, lent=arrays)
        return gradients

    recorded = record_custom("a custom function", inputs, outputs, backward)
    for output, result in zip(outputs, recorded, strict=True):
        output.entry = result.entry
