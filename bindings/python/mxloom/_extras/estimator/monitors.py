"""The handlers that watch a metric: one saves checkpoints, and one stops early."""

from __future__ import annotations

import math
import operator
import re
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mxloom import metric
from mxloom._extras.estimator import events

__all__ = ["CheckpointHandler", "EarlyStoppingHandler"]

_SUFFIXES = (".params", ".states")
_SCORES = ("acc", "f1", "mcc", "pcc", "pearson")


def _comparison(monitor: Any, mode: str) -> Callable[[float, float], bool]:
    """Whether the first value is better. In `auto`, more is better for a score such as accuracy."""
    if not isinstance(monitor, metric.EvalMetric):
        raise ValueError(f"monitor must be one of the estimator's metrics, not {monitor!r:.60}")
    if mode not in ("auto", "min", "max"):
        raise ValueError(f"mode is auto, min or max, not {mode!r}")
    described = f"{type(monitor).__name__} {monitor.name}".lower()
    is_score = not isinstance(monitor, metric.Loss) and any(word in described for word in _SCORES)
    return operator.gt if mode == "max" or (mode == "auto" and is_score) else operator.lt


def _worst(is_better: Callable[[float, float], bool]) -> float:
    return -math.inf if is_better(1, 0) else math.inf


def _current_value(monitor: Any) -> float:
    name, value = monitor.get()
    if math.isnan(value):
        warnings.warn(
            f"'{name}' has no value yet, so it is not compared", RuntimeWarning, stacklevel=2
        )
    return value


class CheckpointHandler(events.TrainBegin, events.BatchEnd, events.EpochEnd):
    """Saves the parameters and the trainer's states, and keeps the last `max_checkpoints`.

    With `save_best` it also keeps those with the best value of `monitor`. With
    `resume_from_checkpoint` it loads the last, and shortens the training by what was done.
    """

    def __init__(
        self,
        model_dir: Any,
        model_prefix: str = "model",
        monitor: Any = None,
        verbose: int = 0,
        save_best: bool = False,
        mode: str = "auto",
        epoch_period: int | None = 1,
        batch_period: int | None = None,
        max_checkpoints: int = 5,
        resume_from_checkpoint: bool = False,
    ) -> None:
        self.model_dir, self.model_prefix, self.verbose = model_dir, model_prefix, verbose
        self.epoch_period, self.batch_period = epoch_period, batch_period
        self.max_checkpoints, self.resume_from_checkpoint = max_checkpoints, resume_from_checkpoint
        self.monitor, self.save_best = monitor, save_best
        self.monitor_op = _comparison(monitor, mode) if save_best else operator.lt
        self.best = _worst(self.monitor_op)
        self.saved_checkpoints: list[str] = []
        self.current_epoch = self.current_batch = 0
        self._earlier = 0, 0
        Path(model_dir).mkdir(parents=True, exist_ok=True)

    def _file(self, stem: str, suffix: str) -> Path:
        return Path(self.model_dir, stem + suffix)

    def train_begin(self, estimator: Any, *args: Any, **kwargs: Any) -> None:
        self.current_epoch = self.current_batch = 0
        self.best, self._earlier = _worst(self.monitor_op), (0, 0)
        if self.resume_from_checkpoint:
            self._resume(estimator)

    def batch_end(self, estimator: Any, *args: Any, **kwargs: Any) -> None:
        if not self.current_batch and (graph := getattr(estimator.net, "_cached_graph", None)):
            graph[1].save(self._file(self.model_prefix, "-symbol.json"))
        if events.is_due(self.current_batch + 1, self.batch_period):
            self._save_checkpoint(estimator)
        self.current_batch += 1

    def epoch_end(self, estimator: Any, *args: Any, **kwargs: Any) -> None:
        if events.is_due(self.current_epoch + 1, self.epoch_period):
            self._save_checkpoint(estimator)
        self.current_epoch += 1

    def _save_checkpoint(self, estimator: Any) -> None:
        epoch, batch = self._earlier[0] + self.current_epoch, self._earlier[1] + self.current_batch
        stem = f"{self.model_prefix}-epoch{epoch}batch{batch}"
        self._save(estimator, stem)
        self.saved_checkpoints = [*(each for each in self.saved_checkpoints if each != stem), stem]
        while len(self.saved_checkpoints) > max(self.max_checkpoints, 1):
            oldest = self.saved_checkpoints.pop(0)
            for suffix in _SUFFIXES:
                self._file(oldest, suffix).unlink(missing_ok=True)
        if self.save_best and self.monitor_op(value := _current_value(self.monitor), self.best):
            self.best = value
            self._save(estimator, f"{self.model_prefix}-best")

    def _save(self, estimator: Any, stem: str) -> None:
        estimator.net.save_parameters(self._file(stem, ".params"))
        estimator.trainer.save_states(self._file(stem, ".states"))
        if self.verbose:
            estimator.logger.info(f"[Epoch {self.current_epoch}] Saved {self._file(stem, '')}")

    def _complete_checkpoints(self) -> list[tuple[int, int, str]]:
        pattern = re.compile(rf"{re.escape(self.model_prefix)}-epoch(\d+)batch(\d+)")
        found = (pattern.fullmatch(path.stem) for path in Path(self.model_dir).glob("*.params"))
        return sorted(
            (int(match[1]), int(match[2]), match[0])
            for match in found
            if match and self._file(match[0], ".states").exists()
        )

    def _resume(self, estimator: Any) -> None:
        by_epoch = bool(estimator.max_epoch)
        other = "batch_period" if by_epoch else "epoch_period"
        if getattr(self, other):
            raise AssertionError(f"to resume this training, {other} must be None")
        if not (checkpoints := self._complete_checkpoints()):
            estimator.logger.info(f"{self.model_dir} has no checkpoint, so training starts anew")
            return
        epoch, batch, stem = checkpoints[-1]
        limit, done = ("max_epoch", epoch + 1) if by_epoch else ("max_batch", batch + 1)
        if done >= getattr(estimator, limit):
            raise ValueError(f"{stem} has reached {limit} already; raise it, or do not resume")
        estimator.net.load_parameters(self._file(stem, ".params"), ctx=estimator.context)
        estimator.trainer.load_states(self._file(stem, ".states"))
        setattr(estimator, limit, getattr(estimator, limit) - done)
        # A checkpoint at the end of an epoch has the count of batches, and others the last index.
        self._earlier = epoch + 1, batch if by_epoch else batch + 1
        self.saved_checkpoints = [name for _, _, name in checkpoints]
        estimator.logger.info(f"Resuming from {self._file(stem, '')}")


class EarlyStoppingHandler(events.TrainBegin, events.EpochEnd, events.TrainEnd):
    """Ends the training once `monitor` has not improved by `min_delta` for `patience` epochs."""

    def __init__(
        self,
        monitor: Any,
        min_delta: float = 0,
        patience: int = 0,
        mode: str = "auto",
        baseline: float | None = None,
    ) -> None:
        self.monitor, self.monitor_op = monitor, _comparison(monitor, mode)
        if isinstance(monitor, metric.CompositeEvalMetric):
            raise ValueError("monitor must be a single metric, and not a composite")
        self.patience, self.baseline = patience, baseline
        self.min_delta = min_delta if self.monitor_op(1, 0) else -min_delta
        self._restart()

    def _restart(self) -> None:
        self.wait = self.stopped_epoch = self.current_epoch = 0
        self.stop_training = False
        self.best = _worst(self.monitor_op) if self.baseline is None else self.baseline

    def train_begin(self, estimator: Any, *args: Any, **kwargs: Any) -> None:
        self._restart()

    def epoch_end(self, estimator: Any, *args: Any, **kwargs: Any) -> bool:
        value = _current_value(self.monitor)
        if self.monitor_op(value - self.min_delta, self.best):
            self.best, self.wait = value, 0
        elif not math.isnan(value):
            self.wait += 1
            if self.wait >= self.patience:
                self.stopped_epoch, self.stop_training = self.current_epoch, True
        self.current_epoch += 1
        return self.stop_training

    def train_end(self, estimator: Any, *args: Any, **kwargs: Any) -> None:
        if self.stop_training:
            cause = f"{self.monitor.name} did not improve"
            estimator.logger.info(f"[Epoch {self.stopped_epoch}] Stopped early: {cause}")
