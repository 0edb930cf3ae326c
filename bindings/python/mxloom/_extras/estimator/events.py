"""The events of a training loop, and the handlers that every loop needs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mxloom import metric

__all__ = [
    "BatchBegin",
    "BatchEnd",
    "EpochBegin",
    "EpochEnd",
    "EventHandler",
    "GradientUpdateHandler",
    "MetricHandler",
    "StoppingHandler",
    "TrainBegin",
    "TrainEnd",
    "ValidationHandler",
]


class EventHandler:
    """Handlers run in the order of their `priority`, which is 0 by default."""


class TrainBegin(EventHandler):
    def train_begin(self, estimator: Any, *args: Any, **kwargs: Any) -> Any:
        """Is called before the first epoch."""


class TrainEnd(EventHandler):
    def train_end(self, estimator: Any, *args: Any, **kwargs: Any) -> Any:
        """Is called after the last epoch."""


class EpochBegin(EventHandler):
    def epoch_begin(self, estimator: Any, *args: Any, **kwargs: Any) -> Any:
        """Is called before each epoch."""


class EpochEnd(EventHandler):
    def epoch_end(self, estimator: Any, *args: Any, **kwargs: Any) -> Any:
        """Is called after each epoch. A true result ends the training."""
        return False


class BatchBegin(EventHandler):
    def batch_begin(self, estimator: Any, *args: Any, **kwargs: Any) -> Any:
        """Is called with each `batch`."""


class BatchEnd(EventHandler):
    def batch_end(self, estimator: Any, *args: Any, **kwargs: Any) -> Any:
        """Is called with `batch`, `pred`, `label` and `loss`. A true result ends the epoch."""
        return False


def listed(value: Any, kind: type, noun: str) -> list[Any]:
    """None, one instance or several as a new list."""
    items = [] if value is None else list(value) if isinstance(value, list | tuple) else [value]
    for item in items:
        if not isinstance(item, kind):
            raise ValueError(f"{noun} must be {kind.__name__} objects, not {item!r:.60}")
    return items


def single_metrics(metrics: Any) -> list[Any]:
    """The metrics, with those of a composite in its place."""
    found = []
    for each in listed(metrics, metric.EvalMetric, "metrics"):
        is_composite = isinstance(each, metric.CompositeEvalMetric)
        found += single_metrics(each.metrics) if is_composite else [each]
    return found


def is_due(count: int, period: int | None) -> bool:
    return count % period == 0 if period else False


class StoppingHandler(TrainBegin, BatchEnd, EpochEnd):
    """Ends the training after the estimator's `max_epoch` or `max_batch`."""

    def __init__(self, max_epoch: int | None = None, max_batch: int | None = None) -> None:
        self.max_epoch, self.max_batch = max_epoch, max_batch
        self.current_batch = self.current_epoch = 0
        self.stop_training = False

    def train_begin(self, estimator: Any, *args: Any, **kwargs: Any) -> None:
        StoppingHandler.__init__(self, estimator.max_epoch, estimator.max_batch)

    def batch_end(self, estimator: Any, *args: Any, **kwargs: Any) -> bool:
        self.current_batch += 1
        self.stop_training |= self.current_batch == self.max_batch
        return self.stop_training

    def epoch_end(self, estimator: Any, *args: Any, **kwargs: Any) -> bool:
        self.current_epoch += 1
        self.stop_training |= self.current_epoch == self.max_epoch
        return self.stop_training


class MetricHandler(EpochBegin, BatchEnd):
    """Resets metrics before each epoch, and updates them after each batch."""

    def __init__(self, metrics: Any, priority: float = -1000) -> None:
        self.metrics, self.priority = single_metrics(metrics), priority

    def epoch_begin(self, estimator: Any, *args: Any, **kwargs: Any) -> None:
        for each in self.metrics:
            each.reset()

    def batch_end(self, estimator: Any, *args: Any, **kwargs: Any) -> None:
        for each in self.metrics:
            each.update(
                kwargs["label"], kwargs["loss" if isinstance(each, metric.Loss) else "pred"]
            )


class ValidationHandler(TrainBegin, BatchEnd, EpochEnd):
    """Calls `eval_fn` on the validation data, every so many epochs or batches."""

    def __init__(
        self,
        val_data: Any,
        eval_fn: Callable[..., Any],
        epoch_period: int | None = 1,
        batch_period: int | None = None,
        priority: float = -1000,
        event_handlers: Any = None,
    ) -> None:
        self.val_data, self.eval_fn, self.event_handlers = val_data, eval_fn, event_handlers
        self.epoch_period, self.batch_period, self.priority = epoch_period, batch_period, priority
        self.current_batch = self.current_epoch = 0

    def train_begin(self, estimator: Any, *args: Any, **kwargs: Any) -> None:
        self.current_batch = self.current_epoch = 0

    def batch_end(self, estimator: Any, *args: Any, **kwargs: Any) -> None:
        self.current_batch += 1
        if is_due(self.current_batch, self.batch_period):
            self._evaluate(estimator)

    def epoch_end(self, estimator: Any, *args: Any, **kwargs: Any) -> None:
        self.current_epoch += 1
        if is_due(self.current_epoch, self.epoch_period):
            self._evaluate(estimator)

    def _evaluate(self, estimator: Any) -> None:
        options = {"batch_axis": estimator.batch_axis, "event_handlers": self.event_handlers}
        self.eval_fn(val_data=self.val_data, **options)


class GradientUpdateHandler(BatchEnd):
    """Takes the trainer's step after each batch."""

    def __init__(self, priority: float = -2000) -> None:
        self.priority = priority

    def batch_end(self, estimator: Any, *args: Any, **kwargs: Any) -> None:
        losses = kwargs["loss"] if isinstance(kwargs["loss"], list) else [kwargs["loss"]]
        estimator.trainer.step(sum(each.shape[0] for each in losses))
