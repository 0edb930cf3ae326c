"""The executors of one graph on several contexts, for a loop that does its own updates."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

from mxloom._extras.training import executor_group

__all__ = ["DataParallelExecutorGroup", "DataParallelExecutorManager", "_split_input_slice"]


def _split_input_slice(batch_size: int, work_load_list: Sequence[float]) -> list[slice]:
    """Each context's rows of a batch, as a Module divides them."""
    counts = [round(batch_size * load / sum(work_load_list)) for load in work_load_list]
    ends = [*(min(end, batch_size) for end in itertools.accumulate(counts[:-1])), batch_size]
    slices = list(map(slice, [0, *ends], ends))
    if any(rows.start >= rows.stop for rows in slices):
        raise ValueError(f"a batch of {batch_size} leaves one of {len(slices)} contexts empty")
    return slices


class DataParallelExecutorGroup(executor_group.DataParallelExecutorGroup):
    """A group that is given a batch first, and runs on it later."""

    def __init__(
        self,
        sym: Any,
        arg_names: Sequence[str],
        param_names: Sequence[str],
        ctx: Sequence[Any],
        slices: Sequence[slice],
        train_data: Any,
        shared_group: DataParallelExecutorGroup | None = None,
    ) -> None:
        loads = [rows.stop - rows.start for rows in slices]
        inputs = train_data.provide_data, train_data.provide_label
        super().__init__(sym, ctx, loads, *inputs, param_names, True, False, shared_group)
        self.train_execs = self.execs
        self._batch: Any = None

    def load_data_batch(self, data_batch: Any) -> None:
        self._batch = data_batch

    def forward(self, is_train: bool = False) -> None:  # type: ignore[override]
        super().forward(self._batch, is_train)


class DataParallelExecutorManager:
    """A group for training, or with `sym_gen` one for each bucket."""

    def __init__(
        self,
        symbol: Any,
        ctx: Sequence[Any],
        train_data: Any,
        arg_names: Sequence[str],
        param_names: Sequence[str],
        aux_names: Sequence[str],
        work_load_list: Sequence[float] | None = None,
        logger: Any = None,
        sym_gen: Callable[[Any], Any] | None = None,
    ) -> None:
        self.slices = _split_input_slice(train_data.batch_size, work_load_list or [1] * len(ctx))
        self.symbol, self.sym_gen, self.aux_names = symbol, sym_gen, aux_names
        self._common = arg_names, param_names, ctx, self.slices
        self.execgrp = DataParallelExecutorGroup(symbol, *self._common, train_data)
        self.curr_execgrp = self.execgrp
        self._buckets = {getattr(train_data, "default_bucket_key", None): self.execgrp}

    param_arrays = property(lambda self: self.execgrp.param_arrays)
    grad_arrays = property(lambda self: self.execgrp.grad_arrays)
    aux_arrays = property(lambda self: self.execgrp.aux_arrays)

    def install_monitor(self, monitor: Any) -> None:
        self.execgrp.install_monitor(monitor)

    def set_params(self, arg_params: Any, aux_params: Any) -> None:
        self.execgrp.set_params(arg_params, aux_params)

    def copy_to(self, arg_params: Any, aux_params: Any) -> None:
        self.execgrp.get_params(arg_params, aux_params)

    def load_data_batch(self, data_batch: Any) -> None:
        if self.sym_gen:
            if (key := data_batch.bucket_key) not in self._buckets:
                given = self.sym_gen(key), *self._common, data_batch, self.execgrp
                self._buckets[key] = DataParallelExecutorGroup(*given)
            self.curr_execgrp = self._buckets[key]
        self.curr_execgrp.load_data_batch(data_batch)

    def forward(self, is_train: bool = False) -> None:
        self.curr_execgrp.forward(is_train)

    def backward(self) -> None:
        self.curr_execgrp.backward()

    def update_metric(self, metric: Any, labels: Any, pre_sliced: bool = False) -> None:
        self.curr_execgrp.update_metric(metric, labels, pre_sliced)
