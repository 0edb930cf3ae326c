"""Modules in a chain, each of which gets the outputs of the one before."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from mxloom_runtime.abi import log
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import PreconditionError
from mxloom_runtime.core.nesting import flattened
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.data.batch import DataBatch, DataDesc, Inputs, described
from mxloom_runtime.graph.executor.monitor import Monitor
from mxloom_runtime.training.metric.base import EvalMetric
from mxloom_runtime.training.module.base import BaseModule
from mxloom_runtime.training.module.checkpoint import Given, Values


@dataclass(frozen=True)
class _Link:
    module: BaseModule
    takes_labels: bool
    renames_inputs: bool


class SequentialModule(BaseModule):
    def __init__(self, logger: log.Handler | None) -> None:
        super().__init__(logger)
        self._links: list[_Link] = []
        self._labels: Sequence[DataDesc] | None = None

    def add(self, module: BaseModule, take_labels: bool, auto_wiring: bool) -> SequentialModule:
        if module is self:
            raise PreconditionError("a module cannot be a part of itself")
        self._links.append(_Link(module, take_labels, auto_wiring))
        self.binded = self.params_initialized = self.optimizer_initialized = False
        return self

    @property
    def _modules(self) -> list[BaseModule]:
        if not self.binded:
            raise PreconditionError("the module needs bind first")
        return [link.module for link in self._links]

    @property
    def data_names(self) -> Sequence[str]:
        return self._links[0].module.data_names if self._links else []

    @property
    def output_names(self) -> Sequence[str]:
        return self._links[-1].module.output_names if self._links else []

    @property
    def data_shapes(self) -> Sequence[DataDesc]:
        return self._modules[0].data_shapes

    @property
    def label_shapes(self) -> Sequence[DataDesc] | None:
        return self._labels if self._modules else None

    @property
    def output_shapes(self) -> list[tuple[str, Shape]]:
        return self._modules[-1].output_shapes

    def bind(
        self,
        data_shapes: Inputs,
        label_shapes: Inputs | None,
        for_training: bool = True,
        inputs_need_grad: bool = False,
        force_rebind: bool = False,
        shared_module: BaseModule | None = None,
        grad_req: Any = "write",
    ) -> None:
        if self.binded and not force_rebind:
            self.logger.warn("the module is already bound, so bind does nothing; set force_rebind")
            return
        if shared_module or not self._links:
            raise PreconditionError("a chain needs at least one module, and can share with none")
        inputs = described(data_shapes)
        for position, link in enumerate(self._links):
            if link.renames_inputs:
                if len(names := link.module.data_names) != len(inputs):
                    cause = f"module {position} has {len(names)} inputs, but gets {len(inputs)}"
                    raise PreconditionError(cause)
                inputs = [DataDesc(n, d.shape, d.dtype) for n, d in zip(names, inputs, strict=True)]
            link.module.bind(
                inputs,
                label_shapes if link.takes_labels else None,
                for_training=for_training,
                inputs_need_grad=inputs_need_grad or (for_training and position > 0),
                force_rebind=force_rebind,
                grad_req=grad_req,
            )
            inputs = described(link.module.output_shapes)
        takes_labels = any(link.takes_labels for link in self._links)
        self._labels = described(label_shapes) or None if takes_labels else None
        self.binded, self.for_training, self.inputs_need_grad = True, for_training, inputs_need_grad

    def init_params(
        self,
        initializer: Any,
        arg_params: Given,
        aux_params: Given,
        allow_missing: bool = False,
        force_init: bool = False,
        allow_extra: bool = False,
    ) -> None:
        if self.params_initialized and not force_init:
            return
        for module in self._modules:
            module.init_params(initializer, arg_params, aux_params, allow_missing, force_init, True)
        names = Counter(n for m in self._modules for values in m.get_params() for n in values)
        for name in (name for name, count in names.items() if count > 1):
            raise PreconditionError(f"several modules have a parameter '{name}'; rename one")
        self.params_initialized = True

    def set_params(
        self,
        arg_params: Given,
        aux_params: Given,
        allow_missing: bool = False,
        force_init: bool = True,
        allow_extra: bool = False,
    ) -> None:
        for module in self._modules:
            module.set_params(arg_params, aux_params, allow_missing, force_init, True)
        self.params_initialized = True

    def get_params(self) -> tuple[Values, Values]:
        arg_params: Values = {}
        aux_params: Values = {}
        for arguments, states in (module.get_params() for module in self._modules):
            arg_params, aux_params = {**arg_params, **arguments}, {**aux_params, **states}
        return arg_params, aux_params

    def init_optimizer(self, *arguments: Any, **named: Any) -> None:
        for module in self._modules:
            module.init_optimizer(*arguments, **named)
        self.optimizer_initialized = True

    def forward(self, data_batch: DataBatch, is_train: bool | None) -> None:
        *earlier, last = self._modules
        for module in earlier:
            module.forward(data_batch, is_train)
            data_batch = DataBatch(module.outputs, data_batch.label, data_batch.pad)
        last.forward(data_batch, is_train)

    def backward(self, out_grads: Sequence[NDArray] | None) -> None:
        first, *later = self._modules
        for module in reversed(later):
            module.backward(out_grads)
            out_grads = flattened([module.get_input_grads(True)])
        first.backward(out_grads)

    def update(self) -> None:
        for module in self._modules:
            module.update()

    def get_outputs(self, merge_multi_context: bool) -> Any:
        return self._modules[-1].get_outputs(merge_multi_context)

    def get_input_grads(self, merge_multi_context: bool) -> Any:
        return self._modules[0].get_input_grads(merge_multi_context)

    def update_metric(self, eval_metric: EvalMetric, labels: Sequence[NDArray] | None) -> None:
        for link in self._links:
            if link.takes_labels:
                link.module.update_metric(eval_metric, labels)

    @contextmanager
    def leaving_out(self, filler: int) -> Iterator[None]:
        with ExitStack() as stack:
            for module in self._modules:
                stack.enter_context(module.leaving_out(filler))
            yield

    def install_monitor(self, mon: Monitor) -> None:
        for module in self._modules:
            module.install_monitor(mon)
