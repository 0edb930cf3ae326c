"""The loops that train, score and predict with any kind of module."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from typing import TYPE_CHECKING, Any

from mxloom_runtime.abi import log, services
from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.wrappers import overrides
from mxloom_runtime.array import creation
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import PreconditionError, UnimplementedError
from mxloom_runtime.core.nesting import flattened
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.data.batch import DataBatch, DataDesc, DataIter
from mxloom_runtime.graph.executor.monitor import Monitor
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.training.initializer import registry as initializers
from mxloom_runtime.training.initializer.builtin import Uniform
from mxloom_runtime.training.metric import registry as metrics
from mxloom_runtime.training.metric.base import EvalMetric, Named
from mxloom_runtime.training.metric.registry import MetricLike
from mxloom_runtime.training.module import checkpoint
from mxloom_runtime.training.module.callbacks import (
    BatchEndParam,
    Checkpointer,
    Hooks,
    as_objects,
    notify,
)
from mxloom_runtime.training.module.checkpoint import Given, Values
from mxloom_runtime.training.module.replicas import concatenated, copy_of_part

if TYPE_CHECKING:
    from mxloom_runtime.training.module.module import Module

DEFAULT_SETTINGS = {"learning_rate": 0.01}
"""For an optimizer that is given only by name."""


class BaseModule:
    """What it does not know, it asks of `current` or `primary`, which a host's subclass lacks."""

    def __init__(self, logger: log.Handler | None) -> None:
        self.logger = log.Logger(logger)
        self.binded = self.params_initialized = self.optimizer_initialized = False
        self.for_training = self.inputs_need_grad = False

    @property
    def current(self) -> Module:
        """The module that ran the last batch."""
        raise UnimplementedError(f"{type(self).__name__} does not implement this part of a module")

    @property
    def primary(self) -> Module:
        """The module that has all parameters."""
        return self.current

    @property
    def symbol(self) -> Symbol:
        return self.current.symbol

    @property
    def data_names(self) -> Sequence[str]:
        return self.current.data_names

    @property
    def output_names(self) -> Sequence[str]:
        return self.current.output_names

    @property
    def data_shapes(self) -> Sequence[DataDesc]:
        return self.current.data_shapes

    @property
    def label_shapes(self) -> Sequence[DataDesc] | None:
        return self.current.label_shapes

    @property
    def output_shapes(self) -> list[tuple[str, Shape]]:
        return self.current.output_shapes

    @property
    def outputs(self) -> list[NDArray]:
        return flattened([self.get_outputs(True)])

    def bind(self, *arguments: Any, **named: Any) -> None:
        self.primary.bind(*arguments, **named)

    def init_optimizer(self, *arguments: Any, **named: Any) -> None:
        self.primary.init_optimizer(*arguments, **named)

    def install_monitor(self, mon: Monitor) -> None:
        self.current.install_monitor(mon)

    def forward(self, data_batch: DataBatch, is_train: bool | None) -> None:
        self.current.forward(data_batch, is_train)

    def init_params(self, *arguments: Any, **named: Any) -> None:
        self.primary.init_params(*arguments, **named)

    def set_params(
        self,
        arg_params: Given,
        aux_params: Given,
        allow_missing: bool = False,
        force_init: bool = True,
        allow_extra: bool = False,
    ) -> None:
        self.init_params(None, arg_params, aux_params, allow_missing, force_init, allow_extra)

    def get_params(self) -> tuple[Values, Values]:
        return self.primary.get_params()

    def backward(self, out_grads: Sequence[NDArray] | None) -> None:
        self.current.backward(out_grads)

    def update(self) -> None:
        self.current.update()

    def update_metric(self, eval_metric: EvalMetric, labels: Sequence[NDArray] | None) -> None:
        self.current.update_metric(eval_metric, labels)

    def get_outputs(self, merge_multi_context: bool) -> Any:
        return self.current.get_outputs(merge_multi_context)

    def get_input_grads(self, merge_multi_context: bool) -> Any:
        return self.current.get_input_grads(merge_multi_context)

    def get_states(self, merge_multi_context: bool) -> list[list[NDArray]]:
        return self.current.get_states(merge_multi_context) if self._has_executors else []

    def set_states(self, states: Sequence[Sequence[NDArray]] | None, value: float | None) -> None:
        self.current.set_states(states, value)

    @property
    def _has_executors(self) -> bool:
        return type(self).current is not BaseModule.current

    def leaving_out(self, filler: int) -> AbstractContextManager[None]:
        return self.current.leaving_out(filler) if self._has_executors else nullcontext()

    def prepare(self, data_batch: DataBatch, sparse_row_id_fn: Any) -> None:
        if self._has_executors:
            self.primary.require_bound()

    def _require_parameters(self) -> None:
        if self._has_executors:
            self.primary.require_parameters()

    def forward_backward(self, data_batch: DataBatch) -> None:
        self.forward(data_batch, is_train=True)
        self.backward(None)

    def save_params(self, fname: str) -> None:
        checkpoint.save_values(fname, *self.get_params())

    def load_params(self, fname: str) -> None:
        values = checkpoint.load_values(fname, skip_other_tags=False)
        is_own = self._has_executors and not overrides(self, "set_params")
        (self.primary.take_params if is_own else self.set_params)(*values)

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
        sparse_row_id_fn: Any,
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
            self._notify_of_epoch(epoch_end_callback, epoch, values)
            if eval_data:
                each_batch, at_end = map(as_objects, (eval_batch_end_callback, eval_end_callback))
                validation = [metrics.create(validation_metric or eval_metric)]
                results = self.score(eval_data, validation, None, each_batch, at_end, True, epoch)
                for name, value in results:
                    self.logger.info(f"Epoch[{epoch}] Validation-{name}={value:f}")
            train_data.reset()

    def _notify_of_epoch(self, hooks: Hooks, epoch: int, values: tuple[Values, Values]) -> None:
        """Of a module without one graph, only the values are saved."""
        try:
            graph = self.symbol if hooks else None
        except Failure:
            graph = None
        for hook in hooks or ():
            given = Symbol([]) if graph is None and not isinstance(hook, Checkpointer) else graph
            notify([hook], epoch, given, *values)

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
        for name, value in metric.get_global_name_value():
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
        if self._has_executors and not overrides(self, "get_outputs"):
            return self.current.outputs_without(filler)
        outputs = flattened([self.get_outputs(True)])
        return [copy_of_part(a, 0, slice(a.shape[0] - filler), a.context) for a in outputs]

    def _inferred(self, data: DataIter, num_batch: int | None, reset: bool) -> Iterator[DataBatch]:
        self._require_parameters()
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
        self._require_parameters()
        metric = metrics.create(eval_metric)
        metric.reset()
        count = 0
        for count, batch in enumerate(self._inferred(eval_data, num_batch, reset), start=1):
            with self.leaving_out(batch.pad or 0):
                self.update_metric(metric, batch.label)
            notify(batch_end_callback, BatchEndParam(epoch, count - 1, metric))
        notify(score_end_callback, BatchEndParam(epoch, count, metric))
        return metric.get_global_name_value()

    def iter_predict(
        self, eval_data: DataIter, num_batch: int | None, reset: bool, sparse_row_id_fn: Any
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
        sparse_row_id_fn: Any,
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
