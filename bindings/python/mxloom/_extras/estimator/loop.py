"""The training loop."""

from __future__ import annotations

import copy
import logging
import sys
import warnings
from typing import Any

import mxloom as mx
from mxloom._extras.estimator import events
from mxloom._extras.estimator.progress import LoggingHandler

__all__ = ["BatchProcessor", "Estimator"]

_EVENTS = (
    events.TrainBegin,
    events.EpochBegin,
    events.BatchBegin,
    events.BatchEnd,
    events.EpochEnd,
    events.TrainEnd,
)


class BatchProcessor:
    """Computes one batch. Each method returns the data, labels, outputs and losses by context."""

    def _get_data_and_label(self, batch: Any, ctx: Any, batch_axis: int = 0) -> tuple[Any, Any]:
        data, label = (mx.gluon.utils.split_and_load(batch[i], ctx, batch_axis) for i in (0, 1))
        return data, label

    def evaluate_batch(self, estimator: Any, val_batch: Any, batch_axis: int = 0) -> Any:
        data, label = self._get_data_and_label(val_batch, estimator.context, batch_axis)
        outputs = list(map(estimator.val_net, data))
        return data, label, outputs, list(map(estimator.val_loss, outputs, label))

    def fit_batch(self, estimator: Any, train_batch: Any, batch_axis: int = 0) -> Any:
        data, label = self._get_data_and_label(train_batch, estimator.context, batch_axis)
        with mx.autograd.record():
            outputs = list(map(estimator.net, data))
            losses = list(map(estimator.loss, outputs, label))
        mx.autograd.backward(losses)
        return data, label, outputs, losses


def _checked(value: Any, kind: type, name: str) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"{name} must be a {kind.__name__}, not {value!r:.60}")
    return value


def _contexts(context: Any) -> list[Any]:
    gpus = [mx.gpu(number) for number in range(mx.context.num_gpus())]
    given = events.listed(context or None, mx.Context, "contexts")
    for each in given:
        if each.device_type == "gpu" and each not in gpus:
            raise AssertionError(f"this machine has no {each}")
    return given or gpus[:1] or [mx.cpu()]


class Estimator:
    """Trains and evaluates a network on DataLoaders.

    By default it uses the first GPU or else the CPU, and SGD with a learning rate of 0.001.
    Parameters that have no value are initialized.
    """

    logger: Any = None

    def __init__(
        self,
        net: Any,
        loss: Any,
        train_metrics: Any = None,
        val_metrics: Any = None,
        initializer: Any = None,
        trainer: Any = None,
        context: Any = None,
        val_net: Any = None,
        val_loss: Any = None,
        batch_processor: BatchProcessor | None = None,
    ) -> None:
        self.net, self.val_net = net, net if val_net is None else val_net
        self.loss = _checked(loss, mx.gluon.loss.Loss, "loss")
        self.val_loss = _checked(
            loss if val_loss is None else val_loss, mx.gluon.loss.Loss, "val_loss"
        )
        self.batch_processor = _checked(
            batch_processor or BatchProcessor(), BatchProcessor, "batch_processor"
        )
        self._train_metrics = events.single_metrics(train_metrics) or self._default_metrics()
        self._val_metrics = events.single_metrics(val_metrics) or copy.deepcopy(self._train_metrics)
        for phase, metrics in (
            ("training", self._train_metrics),
            ("validation", self._val_metrics),
        ):
            for each in metrics:
                each.name = (
                    f"{phase} {each.name.removeprefix('training ').removeprefix('validation ')}"
                )
        # Not the shared logger of that name, so that each estimator has its own handlers.
        self.logger = logging.Logger(type(self).__name__, logging.INFO)
        self.logger.addHandler(logging.StreamHandler(sys.stdout))
        self.context = _contexts(context)
        self._initialize(initializer)
        if trainer is None:
            warnings.warn(
                "No trainer specified: using SGD with a learning rate of 0.001", stacklevel=2
            )
            trainer = mx.gluon.Trainer(net.collect_params(), "sgd", {"learning_rate": 0.001})
        self.trainer = _checked(trainer, mx.gluon.Trainer, "trainer")
        self.max_epoch: int | None = None
        self.max_batch: int | None = None
        self.batch_axis = 0

    def _default_metrics(self) -> list[Any]:
        classifies = isinstance(self.loss, mx.gluon.loss.SoftmaxCrossEntropyLoss)
        mean_loss = mx.metric.Loss(self.loss.name.rstrip("0123456789"))
        return [mx.metric.Accuracy(), mean_loss] if classifies else [mean_loss]

    def _initialize(self, initializer: Any) -> None:
        parameters = self.net.collect_params().values()
        waiting = [each for each in parameters if not (each._data or each._deferred_init)]
        for parameter in waiting:
            parameter.initialize(None, self.context, initializer)
        if initializer and not waiting:
            warnings.warn(
                "Network already fully initialized: the initializer is not used", stacklevel=3
            )

    @property
    def train_metrics(self) -> list[Any]:
        return self._train_metrics

    @property
    def val_metrics(self) -> list[Any]:
        return self._val_metrics

    def evaluate(self, val_data: Any, batch_axis: int = 0, event_handlers: Any = None) -> None:
        """Computes `val_metrics` on one epoch of the data."""
        _checked(val_data, mx.gluon.data.DataLoader, "val_data")
        for each in self.val_metrics:
            each.reset()
        defaults = [
            events.MetricHandler(self.val_metrics),
            LoggingHandler(metrics=self.val_metrics),
        ]
        handlers = self._with_defaults(event_handlers, defaults)
        self._run_epoch(val_data, self.batch_processor.evaluate_batch, batch_axis, handlers, False)

    def fit(
        self,
        train_data: Any,
        val_data: Any = None,
        epochs: int | None = None,
        event_handlers: Any = None,
        batches: int | None = None,
        batch_axis: int = 0,
    ) -> None:
        """Trains for some epochs or batches. A handler replaces the default of its class."""
        _checked(train_data, mx.gluon.data.DataLoader, "train_data")
        if bool(epochs) == bool(batches) or (epochs or batches or 0) < 0:
            raise ValueError("give a positive number of either epochs or batches")
        self.max_epoch, self.max_batch, self.batch_axis = epochs, batches, batch_axis
        handlers = self._prepare_default_handlers(val_data, event_handlers)
        first, *_, last = self._categorize_handlers(handlers)
        for handler in first:
            handler.train_begin(self)
        while not self._run_epoch(
            train_data, self.batch_processor.fit_batch, batch_axis, handlers, True
        ):
            pass
        for handler in last:
            handler.train_end(self)

    def _run_epoch(self, loader: Any, process: Any, axis: int, handlers: Any, trains: bool) -> bool:
        """Returns whether a handler asked to end the training. Every handler sees every event."""
        _, epoch_begin, batch_begin, batch_end, epoch_end, _ = self._categorize_handlers(handlers)
        for handler in epoch_begin:
            handler.epoch_begin(self)
        batch = None
        for batch in loader:
            for handler in batch_begin:
                handler.batch_begin(self, batch=batch)
            _, label, pred, loss = process(self, batch, axis)
            results = {"batch": batch, "pred": pred, "label": label, "loss": loss}
            stops = [handler.batch_end(self, **results) for handler in batch_end]
            if trains and any(stops):
                break
        if batch is None and trains and self.max_batch:
            raise ValueError("train_data has no batch, so the training would never end")
        stops = [handler.epoch_end(self) for handler in epoch_end]
        return any(stops)

    def _prepare_default_handlers(self, val_data: Any, event_handlers: Any) -> list[Any]:
        defaults = [
            events.StoppingHandler(),
            events.GradientUpdateHandler(),
            events.MetricHandler(self.train_metrics),
            *([] if val_data is None else [events.ValidationHandler(val_data, self.evaluate)]),
            LoggingHandler(metrics=self.train_metrics),
        ]
        return self._with_defaults(event_handlers, defaults)

    def _with_defaults(self, event_handlers: Any, defaults: list[Any]) -> list[Any]:
        given = events.listed(event_handlers, events.EventHandler, "event_handlers")
        added = [d for d in defaults if not any(isinstance(each, type(d)) for each in given)]
        known = set(map(id, self.train_metrics + self.val_metrics))
        known |= {id(m) for h in given if isinstance(h, events.MetricHandler) for m in h.metrics}
        for handler in given:
            watched = [v for k, v in vars(handler).items() if "metric" in k or "monitor" in k]
            for each in (m for v in watched for m in (v if isinstance(v, list) else [v])):
                if isinstance(each, mx.metric.EvalMetric) and id(each) not in known:
                    raise ValueError(
                        f"nothing updates '{each.name}', a metric of {type(handler).__name__}; "
                        "use one of the estimator's train_metrics or val_metrics"
                    )
        return sorted(given + added, key=lambda handler: getattr(handler, "priority", 0))

    def _categorize_handlers(self, event_handlers: Any) -> tuple[list[Any], ...]:
        """The handlers of each event, in the order in which the events first occur."""
        return tuple([h for h in event_handlers if isinstance(h, event)] for event in _EVENTS)
