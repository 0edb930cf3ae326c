"""The first forms of custom operator, in terms of `CustomOp`."""

from __future__ import annotations

import itertools
from typing import Any

from mxloom._api.operator_custom import CustomOp, CustomOpProp
from mxloom._support import adapters
from mxloom._support.calls import call

__all__ = ["NDArrayOp", "NumpyOp", "PythonOp"]

_numbers = itertools.count()


class PythonOp:
    """One object that describes an operator and computes it. By default it copies its input."""

    def __init__(self, need_top_grad: bool = True) -> None:
        self.need_top_grad_ = need_top_grad

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.get_symbol(*args, **kwargs)

    def get_symbol(self, *args: Any, **kwargs: Any) -> Any:
        op_type = f"{type(self).__name__}#{next(_numbers)}"
        call("operator.register", op_type, lambda _: _Description(self))
        return adapters.frontend("sym").custom(*args, op_type=op_type, **kwargs)

    def forward(self, in_data: Any, out_data: Any) -> None:
        out_data[0][:] = in_data[0]

    def backward(self, out_grad: Any, in_data: Any, out_data: Any, in_grad: Any) -> None:
        in_grad[0][:] = 1

    def infer_shape(self, in_shape: Any) -> Any:
        return in_shape, [in_shape[0]]

    def list_arguments(self) -> list[str]:
        return ["data"]

    def list_outputs(self) -> list[str]:
        return ["output"]

    def need_top_grad(self) -> bool:
        return self.need_top_grad_


class NDArrayOp(PythonOp):
    """Its passes get NDArrays."""

    def declare_backward_dependency(self, out_grad: Any, in_data: Any, out_data: Any) -> Any:
        """The arrays that `backward` needs. It receives all of them regardless."""
        return [*(out_grad if self.need_top_grad() else ()), *in_data, *out_data]


class NumpyOp(PythonOp):
    """Its passes get NumPy arrays."""


class _Description(CustomOpProp):
    def __init__(self, operator: PythonOp) -> None:
        super().__init__(operator.need_top_grad())
        self._operator = operator

    def list_arguments(self) -> list[str]:
        return self._operator.list_arguments()

    def list_outputs(self) -> list[str]:
        return self._operator.list_outputs()

    def infer_shape(self, in_shape: Any) -> Any:
        return (*self._operator.infer_shape([list(shape) for shape in in_shape]), [])

    def create_operator(self, ctx: Any, in_shapes: Any, in_dtypes: Any) -> CustomOp:
        return _Computation(self._operator)


class _Computation(CustomOp):
    def __init__(self, operator: PythonOp) -> None:
        super().__init__()
        self._operator = operator

    def _run(self, method: Any, written: str, **arrays: Any) -> None:
        if not isinstance(self._operator, NumpyOp):
            method(**arrays)
            return
        copies = {role: [each.asnumpy() for each in group] for role, group in arrays.items()}
        method(**copies)
        for target, values in zip(arrays[written], copies[written], strict=True):
            target[:] = values

    def forward(self, is_train: bool, req: Any, in_data: Any, out_data: Any, aux: Any) -> None:
        self._run(self._operator.forward, "out_data", in_data=in_data, out_data=out_data)

    def backward(
        self, req: Any, out_grad: Any, in_data: Any, out_data: Any, in_grad: Any, aux: Any
    ) -> None:
        arrays = {"in_data": in_data, "out_data": out_data, "in_grad": in_grad}
        self._run(self._operator.backward, "in_grad", out_grad=out_grad, **arrays)
