"""The handler that logs progress, in the format of MXNet's lines."""

from __future__ import annotations

import math
import time
from typing import Any

from mxloom._extras.estimator import events

__all__ = ["LoggingHandler"]


class LoggingHandler(
    events.TrainBegin,
    events.TrainEnd,
    events.EpochBegin,
    events.EpochEnd,
    events.BatchBegin,
    events.BatchEnd,
):
    """Logs metrics after each epoch and, if `log_interval` is a number, every so many batches."""

    def __init__(
        self, log_interval: int | str = "epoch", metrics: Any = None, priority: float = math.inf
    ) -> None:
        if log_interval != "epoch" and not (isinstance(log_interval, int) and log_interval > 0):
            raise ValueError(f"log_interval is 'epoch' or a count of batches, not {log_interval!r}")
        self.log_interval, self.priority = log_interval, priority
        self.metrics = events.single_metrics(metrics)
        self._restart()

    def _restart(self) -> None:
        self.batch_index = self.current_epoch = self.processed_samples = 0
        self.log_interval_time = 0.0
        self.train_start = self.epoch_start = self.batch_start = time.time()

    def _log(self, estimator: Any, heading: str) -> None:
        values = (
            f"{name}: {value:.4f}" for m in self.metrics for name, value in m.get_name_value()
        )
        estimator.logger.info(f"{heading} {', '.join(values)}".rstrip(", "))

    def train_begin(self, estimator: Any, *args: Any, **kwargs: Any) -> None:
        self._restart()
        trainer, log = estimator.trainer, estimator.logger.info
        log(
            f"Training begin: using optimizer {type(trainer.optimizer).__name__} "
            f"with current learning rate {trainer.learning_rate:.4f} "
        )
        epochs = estimator.max_epoch
        log(
            f"Train for {epochs} epochs." if epochs else f"Train for {estimator.max_batch} batches."
        )

    def train_end(self, estimator: Any, *args: Any, **kwargs: Any) -> None:
        seconds = int(time.time() - self.train_start)
        self._log(
            estimator, f"Train finished using total {seconds}s with {self.current_epoch} epochs."
        )

    def epoch_begin(self, estimator: Any, *args: Any, **kwargs: Any) -> None:
        self.epoch_start = time.time()
        if any("training" in each.name for each in self.metrics):
            rate = estimator.trainer.learning_rate
            estimator.logger.info(
                f"[Epoch {self.current_epoch}] Begin, current learning rate: {rate:.4f}"
            )
        else:
            estimator.logger.info("Validation Begin")

    def epoch_end(self, estimator: Any, *args: Any, **kwargs: Any) -> None:
        seconds = time.time() - self.epoch_start
        self._log(estimator, f"[Epoch {self.current_epoch}] Finished in {seconds:.3f}s,")
        self.current_epoch += 1
        self.batch_index = 0

    def batch_begin(self, estimator: Any, *args: Any, **kwargs: Any) -> None:
        self.batch_start = time.time()

    def batch_end(self, estimator: Any, *args: Any, **kwargs: Any) -> None:
        if isinstance(self.log_interval, int):
            self.processed_samples += kwargs["batch"][0].shape[0]
            self.log_interval_time += time.time() - self.batch_start
            if self.batch_index % self.log_interval == 0:
                place = f"[Epoch {self.current_epoch}][Batch {self.batch_index}]"
                place += f"[Samples {self.processed_samples}]"
                self._log(estimator, f"{place} time/interval: {self.log_interval_time:.3f}s")
                self.log_interval_time = 0.0
        self.batch_index += 1
