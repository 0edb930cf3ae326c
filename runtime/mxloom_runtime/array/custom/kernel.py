"""Adapts a custom operator to the `Kernel` interface."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from mxloom_runtime.array import creation
from mxloom_runtime.array.custom import interface
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.numpy_array import in_current_mode
from mxloom_runtime.core import profiling, scope
from mxloom_runtime.core.arrays import Array, DTypes, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shape_convention import from_caller, is_np_shape, np_shape, to_caller
from mxloom_runtime.core.shapes import (
    Shapes,
    is_complete,
    is_degenerate,
    unify,
)
from mxloom_runtime.operators.definition import Input
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.table import Operation


def custom_operation(op_type: str, settings: Mapping[str, str]) -> Operation:
    kernel = _Custom(op_type, interface.describe(op_type, settings))
    return Operation("Custom", kernel, kernel.inputs, {"op_type": op_type, **settings})


class _Custom(Kernel):
    keeps_operands = True

    def __init__(self, op_type: str, prop: interface.CustomOpProp) -> None:
        super().__init__({})
        self._op_type, self._prop = op_type, prop
        arguments, states = prop.list_arguments(), prop.list_auxiliary_states()
        self.inputs = [*map(Input, arguments), *(Input(name, auxiliary=True) for name in states)]
        self._argument_count = len(arguments)
        self._outputs = prop.list_outputs()
        if not self._outputs:
            raise MXNetError(f"the custom operator '{op_type}' lists no output")
        self.needs_head_gradient = prop.need_top_grad

    def output_names(self) -> Sequence[str]:
        return self._outputs

    def _split(self, method: str, answer: Sequence[Any]) -> tuple[list[Any], list[Any]]:
        arguments, outputs, states = (list(group or ()) for group in answer)
        expected = (
            self._argument_count,
            len(self._outputs),
            len(self.inputs) - self._argument_count,
        )
        if (len(arguments), len(outputs), len(states)) != expected:
            raise MXNetError(
                f"{method} of '{self._op_type}' must describe {expected[0]} inputs, "
                f"{expected[1]} outputs and {expected[2]} auxiliary states"
            )
        return arguments + states, outputs

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        arguments = inputs[: self._argument_count]
        if arguments and not is_complete(arguments[0]):
            return
        # Classic shapes cannot describe an empty array or a scalar.
        is_numpy = is_np_shape() or any(is_degenerate(s) for s in arguments if s is not None)
        with scope.entered(np_shape(is_numpy)):
            answer = self._split(
                "infer_shape", self._prop.infer_shape(list(map(to_caller, arguments)))
            )
            # The operator was shown () for an unknown rank, and may have passed that on.
            is_ambiguous = None in arguments and () not in arguments
            for known, shapes in zip((inputs, outputs), answer, strict=True):
                for position, shape in enumerate(shapes):
                    if shape or not is_ambiguous:
                        unify(known, position, from_caller(tuple(shape)))

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        arguments = inputs[: self._argument_count]
        first = arguments[0] if arguments else np.dtype("float32")
        if first is None:
            return
        names = [(first if dtype is None else dtype).name for dtype in arguments]
        answer = self._split("infer_type", self._prop.infer_type(names))
        for known, dtypes in zip((inputs, outputs), answer, strict=True):
            for position, dtype in enumerate(map(np.dtype, dtypes)):
                if known[position] is not None and known[position] != dtype:
                    raise MXNetError(f"expected {dtype}, but got {known[position]}")
                known[position] = dtype

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        arguments, states = self._wrapped(inputs, call)
        shapes: Shapes = [None] * len(self._outputs)
        dtypes: list[Any] = [None] * len(self._outputs)
        self.infer_shapes([value.shape for value in inputs], shapes)
        self.infer_dtypes([value.dtype for value in inputs], dtypes)
        outputs = [
            creation.allocate(shape or (), dtype, call.context)
            for shape, dtype in zip(shapes, dtypes, strict=True)
        ]
        with scope.entered(
            scope.changed(recording=False, training=call.training, context=call.context)
        ):
            # In an executor, the host's object persists across passes.
            call.saved = call.saved or self._prop.create_operator(
                call.context,
                [each.shape for each in arguments],
                [each.dtype.name for each in arguments],
            )
            requests = ["write"] * len(outputs)
            with profiling.timed(self._op_type, call.context, is_custom=True):
                call.saved.forward(
                    call.training, requests, *in_current_mode([arguments, outputs, states])
                )
        return [output.dense() for output in outputs]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        arguments, states = self._wrapped(inputs, call)
        heads = [NDArray(gradient.copy(), call.context) for gradient in gradients]
        results = [NDArray(output, call.context) for output in outputs]
        targets = list(map(creation.zeros_like, arguments))
        # The targets start as zeros, so whatever the operator adds to them is the gradient.
        requests = [
            ("add" if adds else "write") if is_needed else "null"
            for is_needed, adds in zip_longest(needed, call.accumulating)
        ][: len(arguments)]
        with (
            scope.entered(scope.changed(recording=False, context=call.context)),
            profiling.timed(f"_backward_{self._op_type}", call.context, is_custom=True),
        ):
            call.saved.backward(
                requests, *in_current_mode([heads, arguments, results, targets, states])
            )
        return [*(target.dense() for target in targets), *[None] * len(states)]

    def _wrapped(self, inputs: Sequence[Array], call: Call) -> tuple[list[NDArray], list[NDArray]]:
        usable = [v if v.flags.c_contiguous and v.flags.writeable else v.copy() for v in inputs]
        arrays = [NDArray(value, call.context) for value in usable]
        return arrays[: self._argument_count], arrays[self._argument_count :]
