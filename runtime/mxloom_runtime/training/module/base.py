"""The loops that train, score and predict with any kind of module."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from mxloom_runtime.abi import log, services
from mxloom_runtime.abi.wrappers import overrides
from mxloom_runtime.array import creation
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import PreconditionError
from mxloom_runtime.core.nesting import flattened
from mxloom_runtime.data.batch import DataBatch, DataIter
from mxloom_runtime.graph.executor.monitor import Monitor
from mxloom_runtime.training.initializer import registry as initializers
from mxloom_runtime.training.initializer.builtin import Uniform
from mxloom_runtime.training.metric import registry as metrics
from mxloom_runtime.training.metric.base import EvalMetric, Named
from mxloom_runtime.training.metric.registry import MetricLike
from mxloom_runtime.training.module import checkpoint
from mxloom_runtime.training.module.callbacks import BatchEndParam, Hooks, as_objects, notify
from mxloom_runtime.training.module.checkpoint import Given, Values
from mxloom_runtime.training.module.replicas import concatenated, copy_of_part

if TYPE_CHECKING:
    from mxloom_runtime.training.module.module import Module

DEFAULT_SETTINGS = {"learning_rate": 0.01}
"""For an optimizer that is given only by name."""


class BaseModule(ABC):
    logger: log.Logger

    @property
    @abstractmethod
    def current(self) -> Module:
        """The module that ran the last batch."""

    @property
    @abstractmethod
    def primary(self) -> Module:
        """The module that has all parameters."""

    @abstractmethod
    def bind(self, *arguments: Any, **named: Any) -> None: ...

    @abstractmethod
    def init_optimizer(self, *arguments: Any, **named: Any) -> None: ...

    @abstractmethod
    def install_monitor(self, mon: Monitor) -> None: ...

    @abstractmethod
    def forward(self, data_batch: DataBatch, is_train: bool | None) -> None: ...

    @abstractmethod
    def init_params(self, *arguments: Any, **named: Any) -> None: ...

    @abstractmethod
    def set_params(self, *arguments: Any, **named: Any) -> None: ...

    @abstractmethod
    def get_params(self) -> tuple[Values, Values]: ...

    @abstractmethod
    def backward(self, out_grads: Sequence[NDArray] | None) -> None: ...

    @abstractmethod
    def update(self) -> None: ...

    @abstractmethod
    def update_metric(self, eval_metric: EvalMetric, labels: Sequence[NDArray] | None) -> None: ...

    @abstractmethod
    def get_outputs(self, merge_multi_context: bool) -> Any: ...

    def prepare(self, data_batch: DataBatch, sparse_row_id_fn: Any) -> None:
        self.primary.require_bound()

    def forward_backward(self, data_batch: DataBatch) -> None:
        self.forward(data_batch, is_train=True)
        self.backward(None)

    def save_params(self, fname: str) -> None:
        checkpoint.save_values(fname, *self.get_params())

    def load_params(self, fname: str) -> None:
        values = checkpoint.load_values(fname, skip_other_tags=False)
        (self.set_params if overrides(self, "set_params") else self.primary.take_params)(*values)

    def fit(
        self,
        train_data: DataIter,
        eval_data: DataIter | None,
        eval_metric: Sequence[MetricLike],
        epoch_end_callback: Hooks,
        batch_end_callback: Hooks,
        kvstore: Any,
        optimizer: Any,
        optimizer_params: dict[str, Any] | None,
        eval_end_callback: Hooks,
        eval_batch_end_callback: Hooks,
        initializer: Any,
        arg_params: Given,
        aux_params: Given,
        allow_missing: bool,
        force_rebind: bool,
        force_init: bool,
        begin_epoch: int,
        num_epoch: int | None,
        validation_metric: Sequence[MetricLike] | None,
        monitor: Monitor | None,
    ) -> None:
        if num_epoch is None:
            raise PreconditionError("fit needs num_epoch")
        metric = metrics.create(eval_metric)
        self.bind(train_data.provide_data, train_data.provide_label, force_rebind=force_rebind)
        if monitor:
            self.install_monitor(monitor)
        drawing = initializers.resolve(Uniform(scale=0.01) if initializer is None else initializer)
        self.init_params(drawing, arg_params, aux_params, allow_missing, force_init)
        settings = DEFAULT_SETTINGS if optimizer_params is None else optimizer_params
        self.init_optimizer(kvstore, optimizer, settings)
        for epoch in range(begin_epoch, num_epoch):
            self._train_epoch(train_data, metric, epoch, batch_end_callback, monitor)
            # Writing the means back synchronizes per-context values, such as BatchNorm's states.
            values = self.get_params()
            self.set_params(*values)
            notify(epoch_end_callback, epoch, self.current.symbol, *values)
            if eval_data:
                each_batch, at_end = map(as_objects, (eval_batch_end_callback, eval_end_callback))
                validation = [metrics.create(validation_metric or eval_metric)]
                results = self.score(eval_data, validation, None, each_batch, at_end, True, epoch)
                for name, value in results:
                    self.logger.info(f"Epoch[{epoch}] Validation-{name}={value:f}")
            train_data.reset()

    def _train_epoch(
        self, data: DataIter, metric: EvalMetric, epoch: int, hooks: Hooks, monitor: Monitor | None
    ) -> None:
        start = time.perf_counter()
        metric.reset()
        for number, batch in enumerate(self._batches(data)):
            if monitor:
                monitor.tic()
            self.forward_backward(batch)
            self.update()
            self.update_metric(metric, batch.label)
            if monitor:
                monitor.toc_print()
            notify(hooks, BatchEndParam(epoch, number, metric))
        for name, value in metric.overall():
            self.logger.info(f"Epoch[{epoch}] Train-{name}={value:f}")
        self.logger.info(f"Epoch[{epoch}] Time cost={time.perf_counter() - start:.3f}")

    def _batches(self, data: DataIter) -> Iterator[DataBatch]:
        prepares = overrides(self, "prepare")
        for batch in iter(data.next, None):
            services.poll()
            if prepares:
                self.prepare(batch, None)
            yield batch

    def _outputs_without(self, filler: int) -> list[NDArray]:
        if not overrides(self, "get_outputs"):
            return self.current.outputs_without(filler)
        outputs = flattened([self.get_outputs(True)])
        return [copy_of_part(a, 0, slice(a.shape[0] - filler), a.context) for a in outputs]

    def _inferred(self, data: DataIter, num_batch: int | None, reset: bool) -> Iterator[DataBatch]:
        self.primary.require_parameters()
        if reset:
            data.forget_remainder()
            data.reset()
        limit = num_batch if num_batch is not None and num_batch >= 0 else None
        for batch in islice(self._batches(data), limit):
            self.forward(batch, is_train=False)
            yield batch

    def score(
        self,
        eval_data: DataIter,
        eval_metric: Sequence[MetricLike],
        num_batch: int | None,
        batch_end_callback: Hooks,
        score_end_callback: Hooks,
        reset: bool,
        epoch: int,
    ) -> Named:
        self.primary.require_parameters()
        metric = metrics.create(eval_metric)
        metric.reset()
        count = 0
        for count, batch in enumerate(self._inferred(eval_data, num_batch, reset), start=1):
            with self.current.leaving_out(batch.pad or 0):
                self.update_metric(metric, batch.label)
            notify(batch_end_callback, BatchEndParam(epoch, count - 1, metric))
        notify(score_end_callback, BatchEndParam(epoch, count, metric))
        return metric.overall()

    def iter_predict(
        self, eval_data: DataIter, num_batch: int | None, reset: bool
    ) -> list[tuple[list[NDArray], int, DataBatch]]:
        return [
            (self._outputs_without(batch.pad or 0), number, batch)
            for number, batch in enumerate(self._inferred(eval_data, num_batch, reset))
        ]

    def predict(
        self,
        eval_data: DataIter | NDArray | Array,
        num_batch: int | None,
        merge_batches: bool,
        reset: bool,
        always_output_list: bool,
    ) -> NDArray | list[NDArray] | list[list[NDArray]]:
        if not isinstance(eval_data, DataIter):
            self.forward(DataBatch([creation.as_array(eval_data)]), is_train=False)
            outputs = self._outputs_without(0)
            return outputs if always_output_list else outputs[0]
        batches = [
            self._outputs_without(batch.pad or 0)
            for batch in self._inferred(eval_data, num_batch, reset)
        ]
        if not merge_batches or not batches:
            return batches
        if len({tuple(output.shape[1:] for output in outputs) for outputs in batches}) > 1:
            raise PreconditionError(
                "the outputs differ from batch to batch; turn merge_batches off"
            )
        merged = [concatenated(parts, 0) for parts in zip(*batches, strict=True)]
        return merged[0] if len(merged) == 1 and not always_output_list else merged
