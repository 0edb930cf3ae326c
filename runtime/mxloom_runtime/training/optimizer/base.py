"""What all optimizers share: rates, multipliers and update counts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from mxloom_runtime.abi.wrappers import Extended
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.context import HOST, Context
from mxloom_runtime.core.errors import (
    BadValueError,
    MXNetError,
    UnimplementedError,
    UsageWarningError,
)
from mxloom_runtime.training.optimizer.schedulers import LRScheduler

if TYPE_CHECKING:
    from mxloom_runtime.core.context import Context
    from mxloom_runtime.graph.symbol.symbol import Symbol
    from mxloom_runtime.training.gluon.parameter import Parameter

Key = int | str
State = NDArray | list[NDArray | None] | None


class Optimizer:
    def __init__(
        self,
        rescale_grad: float,
        param_idx2name: Mapping[Key, str] | None,
        wd: float,
        clip_gradient: float | None,
        learning_rate: float | None,
        lr_scheduler: LRScheduler | None,
        sym: Symbol | None,
        begin_num_update: int,
        multi_precision: bool,
        param_dict: Mapping[Key, Parameter] | None,
        **own: Any,
    ) -> None:
        self.settings = own
        self.rescale_grad, self.wd, self.clip_gradient = rescale_grad, wd, clip_gradient
        self.multi_precision = multi_precision
        self.lr_scheduler = lr_scheduler
        if learning_rate is None:
            learning_rate = lr_scheduler.base_lr if lr_scheduler else 0.01
        elif lr_scheduler:
            lr_scheduler.base_lr = learning_rate
        self.lr = learning_rate
        self.num_update = self.begin_num_update = begin_num_update
        self.idx2name = dict(param_idx2name or {})
        self.param_dict = dict(param_dict or {})
        self.graph_multipliers = {key: _declared(sym, key) for key in ("lr_mult", "wd_mult")}
        self.set_lr_mult({})
        self.set_wd_mult({})
        self.restore_counts({}, begin_num_update)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} learning_rate={self.lr} wd={self.wd}>"

    @staticmethod
    def create_optimizer(name: str, settings: Mapping[str, Any]) -> Optimizer:
        from mxloom_runtime.training.optimizer.registry import create

        return create(name, settings)

    @property
    def calls_host(self) -> bool:
        return isinstance(self, Extended) or isinstance(self.lr_scheduler, Extended)

    # Rates

    @property
    def learning_rate(self) -> float:
        return self.lr_scheduler.rate(self.num_update) if self.lr_scheduler else self.lr

    def set_learning_rate(self, lr: float) -> None:
        if self.lr_scheduler:
            raise UsageWarningError("the rate cannot be set while a scheduler decides it")
        self.lr = lr

    def set_lr_mult(self, args_lr_mult: Mapping[Key, float]) -> None:
        self.lr_mult = {**self.graph_multipliers["lr_mult"], **args_lr_mult}

    def set_wd_mult(self, args_wd_mult: Mapping[Key, float]) -> None:
        undecayed: dict[Key, float] = {
            name: 0.0 for name in self.idx2name.values() if not name.endswith(("_weight", "_gamma"))
        }
        self.wd_mult = {**undecayed, **self.graph_multipliers["wd_mult"], **args_wd_mult}

    def get_lr(self, index: Key) -> float:
        return self.learning_rate * self.multiplier(index, "lr_mult")

    def get_wd(self, index: Key) -> float:
        return self.wd * self.multiplier(index, "wd_mult")

    def multiplier(self, index: Key, which: str) -> float:
        if index in self.param_dict:
            return float(getattr(self.param_dict[index], which))
        table = getattr(self, which)
        return float(table.get(index, table.get(self.idx2name.get(index), 1))) if table else 1.0

    # Counts, which are kept by device (OPT-12)

    def restore_counts(self, counts: Mapping[Key, int], num_update: int) -> None:
        """Every device continues from these counts."""
        self.num_update = num_update
        self._restored = dict(counts)
        self._counts: dict[Context, dict[Key, int]] = {}
        self.select_device(HOST)

    @property
    def current_counts(self) -> dict[Key, int]:
        return self.update_counts

    @current_counts.setter
    def current_counts(self, counts: dict[Key, int]) -> None:
        self.update_counts.clear()
        self.update_counts.update(counts)

    def select_device(self, device: Context) -> None:
        self.update_counts = self.counts_on(device)

    def counts_on(self, device: Context) -> dict[Key, int]:
        if device not in self._counts:
            self._counts[device] = dict(self._restored)
        return self._counts[device]

    def count_update(self, index: Key) -> None:
        count = self.update_counts[index] = self.update_counts.get(index, self.begin_num_update) + 1
        self.num_update = max(self.num_update, count)

    # Updates

    def create_state(self, index: Key, weight: NDArray) -> State:
        return None

    def fitted_state(self, weight: NDArray, state: State) -> State:
        """Adapts the state to the current settings, which may have changed since it was made."""
        return state

    def validate(self, index: Key, weight: NDArray, grad: NDArray) -> None:
        """Raises what `update` would, so that a call on many weights can fail before the first."""
        if grad.shape != weight.shape:
            raise MXNetError(
                f"the gradient of {index!r} has shape ", grad.shape, ", not ", weight.shape
            )
        if grad.dtype != weight.dtype:
            raise MXNetError(f"the gradient of {index!r} is {grad.dtype}, not {weight.dtype}")

    def validate_state(self, index: Key, weight: NDArray, state: State) -> None:
        """A host's optimizer may keep any arrays."""

    def update(self, index: Key, weight: NDArray, grad: NDArray, state: State) -> None:
        raise UnimplementedError(f"{type(self).__name__} has no update")


def arrays_of(state: State) -> list[NDArray]:
    return [array for array in (state if isinstance(state, list) else [state]) if array]


def copied(state: State, context: Context | None = None) -> State:
    if isinstance(state, list):
        return [array and array.duplicate(context) for array in state]
    return state and state.duplicate(context)


def _declared(symbol: Symbol | None, key: str) -> dict[Key, float]:
    multipliers: dict[Key, float] = {}
    for node in symbol.graph.arguments if symbol else ():
        if text := node.attributes.get(f"__{key}__"):
            try:
                multipliers[node.name] = float(text)
            except ValueError:
                raise BadValueError(f"the {key} of '{node.name}' is '{text}', no number") from None
    return multipliers
