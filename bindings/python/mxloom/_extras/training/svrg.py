"""Stochastic variance reduced gradient descent, after Johnson and Zhang (2013)."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from typing import Any

from mxloom import kvstore as stores
from mxloom import module, nd, optimizer

__all__ = ["SVRGModule", "_SVRGOptimizer"]

_FULL = "_full"
"""Ends the keys under which a store sums the full gradients."""


class _SVRGOptimizer(optimizer.Optimizer):
    """Assigns the full gradients, and leaves the weights to `default_optimizer`."""

    def __init__(self, default_optimizer: Any, **settings: Any) -> None:
        common = inspect.signature(optimizer.Optimizer).parameters
        super().__init__(**{name: value for name, value in settings.items() if name in common})
        if isinstance(default_optimizer, str):
            default_optimizer = optimizer.create(default_optimizer, **settings)
        self.default_opt = default_optimizer

    def _is_full(self, index: Any) -> bool:
        return str(self.idx2name.get(index, index)).endswith(_FULL)

    def create_state(self, index: Any, weight: Any) -> Any:
        return None if self._is_full(index) else self.default_opt.create_state(index, weight)

    def update(self, index: Any, weight: Any, grad: Any, state: Any) -> None:
        if self._is_full(index):
            grad.copyto(weight)
        else:
            self.default_opt.update(index, weight, grad, state)


class SVRGModule(module.Module):
    """Corrects each gradient with a snapshot of the weights, taken every `update_freq` epochs.

    The correction is the snapshot's mean gradient over all data, less its gradient for the batch.
    """

    def __init__(self, *args: Any, update_freq: int | None = None, **settings: Any) -> None:
        if not isinstance(update_freq, int):
            raise TypeError(f"update_freq must be a number of epochs, not {update_freq!r}")
        if update_freq < 1:
            raise ValueError(f"update_freq must be at least 1, not {update_freq}")
        super().__init__(*args, **settings)
        self.update_freq, self._mod_aux = update_freq, module.Module(*args, **settings)
        self._param_dict: list[dict[str, Any]] = []
        """For each context, its share of the full gradients."""
        self._fitting: Any = None

    def bind(self, *args: Any, **settings: Any) -> None:
        super().bind(*args, **settings)
        if self.for_training:
            self._mod_aux.bind(self.data_shapes, self.label_shapes, force_rebind=True)

    def init_optimizer(
        self,
        kvstore: Any = "local",
        optimizer: Any = "sgd",
        optimizer_params: Mapping[str, Any] | None = None,
        force_init: bool = False,
        update_on_kvstore: bool | None = None,
    ) -> None:
        if isinstance(kvstore, str) and kvstore.startswith("dist"):
            kvstore = stores.create(kvstore)
        if isinstance(kvstore, stores.KVStore):
            size = self._exec_group.batch_size * kvstore.num_workers
            settings = {
                "rescale_grad": 1 / size,
                "param_idx2name": dict(enumerate(self._param_names)),
            }
            optimizer = _SVRGOptimizer(optimizer, **settings | dict(optimizer_params or ()))
        super().init_optimizer(kvstore, optimizer, optimizer_params, force_init, update_on_kvstore)
        if self._fitting:
            self.update_full_grads(self._fitting)
            self._fitting.reset()

    def _gradients(self, of: Any) -> list[dict[str, Any]]:
        names, tables = self._param_names, [executor.grad_dict for executor in of.executors]
        return [{n: table[n] for n in names if table.get(n) is not None} for table in tables]

    def update_full_grads(self, train_data: Any) -> None:
        """Takes a snapshot of the weights, and computes its mean gradient over an epoch."""
        self._mod_aux.set_params(*self.get_params())
        train_data.reset()
        totals: dict[str, Any] = {}
        batches = 0.0
        for batch in train_data:
            self._mod_aux.forward_backward(batch)
            batches += 1
            for gradients in self._gradients(self._mod_aux):
                for name, gradient in gradients.items():
                    totals[name] = totals.get(name, 0) + gradient.tostype("default").copyto(
                        self._context[0]
                    )
        shares = len(self._context) * (self.kvstore.num_workers if self.kvstore else 1)
        means = {
            name: self._summed(name, total / batches) / shares for name, total in totals.items()
        }
        self._param_dict = [{n: m.copyto(ctx) for n, m in means.items()} for ctx in self._context]

    def _summed(self, name: str, gradient: Any) -> Any:
        if self.kvstore and self.kvstore.num_workers > 1:
            if not self._param_dict:
                self.kvstore.init(name + _FULL, nd.zeros_like(gradient))
            self.kvstore.pushpull(name + _FULL, gradient)
        return gradient

    def forward(self, data_batch: Any, is_train: bool | None = None) -> None:
        super().forward(data_batch, is_train)
        if self._param_dict and (self.for_training if is_train is None else is_train):
            self._mod_aux.forward(data_batch, is_train=True)

    def backward(self, out_grads: Any = None) -> None:
        super().backward(out_grads)
        if self._param_dict:
            self._mod_aux.backward(out_grads)

    def update(self) -> None:
        tables = self._gradients(self), self._gradients(self._mod_aux), self._param_dict
        for current, snapshot, full in zip(*tables, strict=False):
            for name, gradient in current.items():
                (gradient - snapshot[name] + full[name]).copyto(gradient)
        super().update()

    def fit(self, train_data: Any, *args: Any, **settings: Any) -> None:
        """Like a Module's, with a new snapshot at the start and every `update_freq` epochs."""
        given = inspect.signature(super().fit).bind(train_data, *args, **settings).arguments
        hooks = given.get("epoch_end_callback") or []

        def refresh(epoch: int, *_: Any) -> None:
            if (epoch + 1) % self.update_freq == 0 and epoch + 1 < given["num_epoch"]:
                self.update_full_grads(train_data)

        given["epoch_end_callback"] = [*(hooks if isinstance(hooks, list) else [hooks]), refresh]
        self._fitting = train_data
        try:
            super().fit(**given)
        finally:
            self._fitting = None
