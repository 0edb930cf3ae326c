"""The built-in optimizers. Their arithmetic is that of the spec's update operators."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import Any, ClassVar

import numpy as np

from mxloom_runtime.abi.wrappers import overrides
from mxloom_runtime.array import creation, imperative, lazy_updates
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array, Rows
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.settings import Setting
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators import eager, table
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.sparse.updates import update_rows
from mxloom_runtime.training.optimizer.base import Key, Optimizer, State, arrays_of


class BuiltIn(Optimizer):
    state_counts: ClassVar[Collection[int]]
    """The numbers of arrays that a state may have."""

    def state_count(self) -> int:
        return max(self.state_counts)

    def state_shape(self, weight: NDArray) -> Shape:
        return weight.shape

    def fitted_count(self, present: int) -> int:
        """How many arrays a state that has `present` of them needs."""
        return self.state_count()

    def shared_settings(self) -> dict[str, Any]:
        """The operator's settings that are the same for every weight."""
        scaling = {"rescale_grad": self.rescale_grad, "clip_gradient": self.clip_gradient or -1}
        return self.settings | scaling

    def advance(self, index: Key) -> tuple[float, float]:
        """Counts one update of a weight, and gives its rate and its decay."""
        self.count_update(index)
        return self.get_lr(index), self.get_wd(index)

    def create_state(self, index: Key, weight: NDArray) -> State:
        return self._as_state([creation.zeros_like(weight) for _ in range(self.state_count())])

    def fitted_state(self, weight: NDArray, state: State) -> State:
        arrays = arrays_of(state)
        count = self.fitted_count(len(arrays))
        # A subclass may have created the state, with a layout of its own.
        if len(arrays) == count or overrides(self, "create_state"):
            return state
        fresh = [creation.zeros_like(weight) for _ in range(len(arrays), count)]
        return self._as_state([*arrays[:count], *fresh])

    def _as_state(self, arrays: list[NDArray]) -> State:
        return list(arrays) if len(arrays) > 1 else next(iter(arrays), None)

    def validate(self, index: Key, weight: NDArray, grad: NDArray) -> None:
        super().validate(index, weight, grad)
        imperative.require_same_memory(f"the update of {index!r}", weight.context, grad.context)
        if weight.dtype.kind != "f":
            raise MXNetError(
                f"{index!r} is {weight.stype} {weight.dtype}, which cannot be optimized"
            )

    def validate_state(self, index: Key, weight: NDArray, state: State) -> None:
        arrays = arrays_of(state)
        if len(arrays) not in self.state_counts:
            raise MXNetError(f"the state of {index!r} is not one of {type(self).__name__}")
        for array in arrays:
            if array.stype == "csr" or array.dtype.kind != "f":
                raise MXNetError(f"the state of {index!r} cannot be {array.stype} {array.dtype}")
            if array.shape != (shape := self.state_shape(weight)):
                raise MXNetError(f"the state of {index!r} has shape ", array.shape, ", not ", shape)

    def update(self, index: Key, weight: NDArray, grad: NDArray, state: State) -> None:
        self.validate(index, weight, grad)
        self.validate_state(index, weight, state)
        arrays = [weight, *arrays_of(state)]
        for array in arrays:
            imperative.require_same_memory(
                f"the update of {index!r}", weight.context, array.context
            )
        whole = list(map(lazy_updates.writable, arrays))
        self._step_on(weight, index, whole, grad)
        if weight.stype == "csr":  # Its dense form is a copy.
            weight.write(whole[0])

    def _step_on(self, weight: NDArray, index: Key, arrays: Sequence[Array], grad: NDArray) -> None:
        self.step(index, arrays, grad)

    def step(self, index: Key, arrays: Sequence[Array], grad: NDArray) -> None:
        """Changes the memory of the weight and of its states."""
        raise NotImplementedError


class ByOperator(BuiltIn):
    """Its step is one elementwise operator, so the steps of many weights can be batched."""

    operators: ClassVar[dict[int, str]]
    """The update operator for each number of state arrays."""

    def __init_subclass__(cls) -> None:
        cls.state_counts = getattr(cls, "operators", {}).keys()

    def kernel(self, count: int, lr: float, wd: float) -> Kernel:
        settings = self.shared_settings() | {"lr": lr, "wd": wd}
        return table.operation(self.operators[count], settings).kernel

    def _touches_listed_rows_only(self, weight: NDArray) -> bool:
        return bool(self.settings.get("lazy_update"))

    def _step_on(self, weight: NDArray, index: Key, arrays: Sequence[Array], grad: NDArray) -> None:
        kernel = self.kernel(len(arrays) - 1, *self.advance(index))
        gradient, call = grad.value(), imperative.new_call(weight.context)
        if isinstance(gradient, Rows) and self._touches_listed_rows_only(weight):
            update_rows(kernel, arrays, gradient, call)
        else:
            (arrays[0][...],) = eager.forward(kernel, [arrays[0], grad.dense(), *arrays[1:]], call)


class _WithMomentum(ByOperator):
    momentum = Setting()

    def state_count(self) -> int:
        return int(self.momentum != 0)

    def fitted_count(self, present: int) -> int:
        return max(present, self.state_count())


class SGD(_WithMomentum):
    lazy_update = Setting()

    operators: ClassVar = {0: "sgd_update", 1: "sgd_mom_update"}


class NAG(_WithMomentum):
    operators: ClassVar = {0: "sgd_update", 1: "nag_mom_update"}


class Signum(_WithMomentum):
    wd_lh = Setting()

    operators: ClassVar = {0: "signsgd_update", 1: "signum_update"}


class Adam(ByOperator):
    beta1 = Setting()
    beta2 = Setting()
    epsilon = Setting()
    lazy_update = Setting()

    operators: ClassVar = {2: "adam_update"}

    def shared_settings(self) -> dict[str, Any]:
        # MXNet averages with the betas in float32, which shows in 1 - beta from the fifth digit.
        rounded = {name: float(np.float32(self.settings[name])) for name in ("beta1", "beta2")}
        return super().shared_settings() | rounded

    def advance(self, index: Key) -> tuple[float, float]:
        (lr, wd), count = super().advance(index), self.update_counts[index]
        first, second = (1 - self.settings[name] ** count for name in ("beta1", "beta2"))
        return lr * math.sqrt(second) / first, wd


class RMSProp(ByOperator):
    gamma1 = Setting()
    gamma2 = Setting()
    epsilon = Setting()
    centered = Setting()
    clip_weights = Setting()

    operators: ClassVar = {1: "rmsprop_update", 3: "rmspropalex_update"}

    def state_count(self) -> int:
        return 3 if self.settings["centered"] else 1

    def _as_state(self, arrays: list[NDArray]) -> State:
        return list(arrays)

    def shared_settings(self) -> dict[str, Any]:
        return super().shared_settings() | {"clip_weights": self.settings["clip_weights"] or -1}


class AdaGrad(ByOperator):
    eps = Setting()

    operators: ClassVar = {1: "_adagrad_update"}

    def shared_settings(self) -> dict[str, Any]:
        return super().shared_settings() | {"epsilon": self.settings["eps"]}

    def _touches_listed_rows_only(self, weight: NDArray) -> bool:
        return True

    def validate(self, index: Key, weight: NDArray, grad: NDArray) -> None:
        super().validate(index, weight, grad)
        if grad.stype == "row_sparse" and self.get_wd(index):
            raise MXNetError(f"AdaGrad cannot decay {index!r}, whose gradient is row_sparse")


class AdaDelta(ByOperator):
    rho = Setting()
    epsilon = Setting()

    operators: ClassVar = {2: "_adadelta_update"}


class Ftrl(ByOperator):
    lamda1 = Setting()
    beta = Setting()

    operators: ClassVar = {2: "ftrl_update"}

    def __init__(self, learning_rate: float, **settings: Any) -> None:
        # Its rate never overwrites a scheduler's (OPT-15).
        super().__init__(learning_rate=None, **settings)
        self.lr = learning_rate

    def _touches_listed_rows_only(self, weight: NDArray) -> bool:
        return weight.stype == "row_sparse"
