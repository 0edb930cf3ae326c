"""Callbacks for `fit` that collect the metrics in pandas tables."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import timedelta
from importlib import import_module
from typing import Any

__all__ = ["PandasLogger", "args_wrapper"]

Callbacks = Mapping[str, Callable[..., None]]


class PandasLogger:
    """It keeps a row for every `frequent` training batches, each evaluation and each epoch."""

    def __init__(self, batch_size: int, frequent: int = 50) -> None:
        self.batch_size, self.frequent = batch_size, frequent
        self._rows: dict[str, list[dict[str, Any]]] = {"train": [], "eval": [], "epoch": []}
        self._start = self._last_row = self._last_epoch = time.monotonic()

    @property
    def all_dataframes(self) -> dict[str, Any]:
        return {name: import_module("pandas").DataFrame(rows) for name, rows in self._rows.items()}

    @property
    def train_df(self) -> Any:
        return self.all_dataframes["train"]

    @property
    def eval_df(self) -> Any:
        return self.all_dataframes["eval"]

    @property
    def epoch_df(self) -> Any:
        return self.all_dataframes["epoch"]

    def elapsed(self) -> timedelta:
        return timedelta(seconds=time.monotonic() - self._start)

    def append_metrics(self, metrics: Mapping[str, Any], df_name: str) -> None:
        self._rows[df_name].append(dict(metrics))

    def _add_batch(self, param: Any, table: str) -> None:
        row = dict(param.eval_metric.get_name_value()) if param.eval_metric else {}
        if param.eval_metric:
            param.eval_metric.reset()
        now = time.monotonic()
        rate, self._last_row = self.frequent / max(now - self._last_row, 1e-9), now
        row |= {"batches_per_sec": rate, "records_per_sec": rate * self.batch_size}
        row |= {"elapsed": self.elapsed(), "minibatch_count": param.nbatch, "epoch": param.epoch}
        self.append_metrics(row, table)

    def train_cb(self, param: Any) -> None:
        if param.nbatch % self.frequent == 0:
            self._add_batch(param, "train")

    def eval_cb(self, param: Any) -> None:
        self._add_batch(param, "eval")

    def epoch_cb(self, *_: Any) -> None:
        now = time.monotonic()
        taken, self._last_epoch = timedelta(seconds=now - self._last_epoch), now
        self.append_metrics({"elapsed": self.elapsed(), "epoch_time": taken}, "epoch")

    def callback_args(self) -> Callbacks:
        """Keyword arguments for `fit`."""
        return {
            "batch_end_callback": self.train_cb,
            "eval_end_callback": self.eval_cb,
            "epoch_end_callback": self.epoch_cb,
        }


def args_wrapper(*args: Any) -> dict[str, list[Any]]:
    """Keyword arguments for `fit` that call each of these loggers."""
    merged = defaultdict(list)
    for logger in args:
        for name, callback in logger.callback_args().items():
            merged[name].append(callback)
    return dict(merged)
