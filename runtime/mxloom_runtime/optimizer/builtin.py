"""The built-in optimizers. Their arithmetic is that of the spec's update operators."""

from __future__ import annotations

import math
from typing import Any, ClassVar

import numpy as np

from mxloom_runtime.errors import MXNetError
from mxloom_runtime.kernels.base import Rows
from mxloom_runtime.ndarray import creation, imperative
from mxloom_runtime.ndarray.array import NDArray
from mxloom_runtime.ndarray.sparse import RowSparseNDArray
from mxloom_runtime.operators import table
from mxloom_runtime.optimizer.base import Key, Optimizer, State, arrays_of


class _ByOperator(Optimizer):
    operators: ClassVar[dict[int, str]]
    """The update operator for each number of state arrays."""

    def _state_count(self) -> int:
        return max(self.operators)

    def _settings(self, index: Key, lr: float) -> dict[str, Any]:
        return {**self.own_settings, "lr": lr}

    def _touches_listed_rows_only(self, weight: NDArray) -> bool:
        return bool(self.own_settings.get("lazy_update"))

    def create_state(self, index: Key, weight: NDArray) -> State:
        arrays = [creation.zeros_like(weight) for _ in range(self._state_count())]
        return list(arrays) if len(arrays) > 1 else next(iter(arrays), None)

    def validate(self, index: Key, weight: NDArray, grad: NDArray) -> None:
        super().validate(index, weight, grad)
        if weight.stype == "csr" or weight.dtype.kind != "f":
            raise MXNetError(
                f"{index!r} is {weight.stype} {weight.dtype}, which cannot be optimized"
            )

    def validate_state(self, index: Key, weight: NDArray, state: State) -> None:
        arrays = arrays_of(state)
        if len(arrays) not in self.operators:
            raise MXNetError(f"the state of {index!r} is not one of {type(self).__name__}")
        for array in arrays:
            if array.shape != weight.shape:
                raise MXNetError(
                    f"the state of {index!r} has shape ", array.shape, ", not ", weight.shape
                )

    def update(self, index: Key, weight: NDArray, grad: NDArray, state: State) -> None:
        self.validate(index, weight, grad)
        self.validate_state(index, weight, state)
        self.count_update(index)
        settings = self._settings(index, self.get_lr(index))
        settings |= {"wd": self.get_wd(index), "rescale_grad": self.rescale_grad}
        settings["clip_gradient"] = self.clip_gradient or -1
        arrays = [weight, *arrays_of(state)]
        kernel = table.operation(self.operators[len(arrays) - 1], settings).kernel
        for array in arrays:
            if isinstance(array, RowSparseNDArray):
                array.store_every_row()
        whole = [array.dense() for array in arrays]
        gradient, call = grad.value(), imperative.new_call(weight.context)
        if isinstance(gradient, Rows) and self._touches_listed_rows_only(weight):
            rows, *states = (values[gradient.indices] for values in whole)
            (rows,) = kernel.forward([rows, gradient.values, *states], call)
            for values, part in zip(whole, [rows, *states], strict=True):
                values[gradient.indices] = part
        else:
            (whole[0][...],) = kernel.forward([whole[0], grad.dense(), *whole[1:]], call)


class _WithMomentum(_ByOperator):
    @property
    def momentum(self) -> float:
        return float(self.own_settings["momentum"])

    def _state_count(self) -> int:
        return int(self.momentum != 0)


class SGD(_WithMomentum):
    operators: ClassVar = {0: "sgd_update", 1: "sgd_mom_update"}


class NAG(_WithMomentum):
    operators: ClassVar = {0: "sgd_update", 1: "nag_mom_update"}


class Signum(_WithMomentum):
    operators: ClassVar = {0: "signsgd_update", 1: "signum_update"}


class Adam(_ByOperator):
    operators: ClassVar = {2: "adam_update"}

    def _settings(self, index: Key, lr: float) -> dict[str, Any]:
        betas = {name: self.own_settings[name] for name in ("beta1", "beta2")}
        first, second = (1 - beta ** self.update_counts[index] for beta in betas.values())
        # MXNet averages with the betas in float32, which shows in 1 - beta from the fifth digit.
        rounded = {name: float(np.float32(beta)) for name, beta in betas.items()}
        return super()._settings(index, lr * math.sqrt(second) / first) | rounded


class RMSProp(_ByOperator):
    operators: ClassVar = {1: "rmsprop_update", 3: "rmspropalex_update"}

    def _state_count(self) -> int:
        return 3 if self.own_settings["centered"] else 1

    def create_state(self, index: Key, weight: NDArray) -> State:
        return list(arrays_of(super().create_state(index, weight)))

    def _settings(self, index: Key, lr: float) -> dict[str, Any]:
        return super()._settings(index, lr) | {
            "clip_weights": self.own_settings["clip_weights"] or -1
        }


class AdaGrad(_ByOperator):
    operators: ClassVar = {1: "_adagrad_update"}

    def _settings(self, index: Key, lr: float) -> dict[str, Any]:
        return {"lr": lr, "epsilon": self.own_settings["eps"]}

    def _touches_listed_rows_only(self, weight: NDArray) -> bool:
        return True

    def validate(self, index: Key, weight: NDArray, grad: NDArray) -> None:
        super().validate(index, weight, grad)
        if grad.stype == "row_sparse" and self.get_wd(index):
            raise MXNetError(f"AdaGrad cannot decay {index!r}, whose gradient is row_sparse")


class AdaDelta(_ByOperator):
    operators: ClassVar = {2: "_adadelta_update"}


class Ftrl(_ByOperator):
    operators: ClassVar = {2: "ftrl_update"}

    def __init__(self, learning_rate: float, **settings: Any) -> None:
        # Its rate never overwrites a scheduler's (OPT-15).
        super().__init__(learning_rate=None, **settings)
        self.lr = learning_rate

    def _touches_listed_rows_only(self, weight: NDArray) -> bool:
        return weight.stype == "row_sparse"
