"""One graph, trained on one context or several."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from mxloom_runtime.abi import log
from mxloom_runtime.abi.wrappers import overrides
from mxloom_runtime.array import creation
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.context import HOST
from mxloom_runtime.core.errors import BadValueError, MXNetError, PreconditionError, StateError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.data.batch import DataBatch, DataDesc, Inputs
from mxloom_runtime.formats.saving import together
from mxloom_runtime.graph.executor.binding import Requests, requests_by_node
from mxloom_runtime.graph.executor.executor import Executor
from mxloom_runtime.graph.executor.monitor import Monitor
from mxloom_runtime.graph.symbol.graph import names
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.training.initializer import registry as initializers
from mxloom_runtime.training.initializer.builtin import Uniform
from mxloom_runtime.training.kvstore.store import KVStore
from mxloom_runtime.training.metric.base import EvalMetric
from mxloom_runtime.training.module import checkpoint, evaluation, values
from mxloom_runtime.training.module.base import DEFAULT_SETTINGS, BaseModule
from mxloom_runtime.training.module.checkpoint import Given, Values
from mxloom_runtime.training.module.optimization import Optimization
from mxloom_runtime.training.module.replicas import Replicas, joined
from mxloom_runtime.training.module.setup import Setup
from mxloom_runtime.training.optimizer.base import Optimizer
from mxloom_runtime.training.optimizer.updater import Updater


class Module(BaseModule):
    def __init__(
        self,
        symbol: Symbol,
        logger: log.Handler | None = None,
        compression_params: Any = None,
        **arguments: Any,
    ) -> None:
        self._symbol, self.logger = symbol, log.Logger(logger)
        self._setup = Setup(symbol, **arguments)
        self.label_names = self._setup.label_names
        self.parameter_names = names(self._setup.parameters)
        self._output_names = symbol.list_outputs()
        self.for_training = self.inputs_need_grad = self.params_initialized = False
        self.optimization: Optimization | None = None
        self._replicas: Replicas | None = None
        self._requests: Mapping[str, str] = {}
        self._label_descs: Sequence[DataDesc] = ()
        self._monitor: Monitor | None = None
        self._loaded: tuple[Values, Values] | None = None
        self._spare: Values = {}
        """Loaded arrays that nothing else refers to, so that binding need not copy them."""
        self._states_to_load: str | None = None
        self._filler = 0

    @classmethod
    def load(cls, prefix: str, epoch: int, load_optimizer_states: bool, **arguments: Any) -> Module:
        symbol, arg_params, aux_params = checkpoint.load_checkpoint(prefix, epoch)
        module = cls(symbol, **arguments)
        module.preload(arg_params, aux_params)
        if load_optimizer_states:
            module._states_to_load = checkpoint.file_name(prefix, epoch, "states")
        return module

    def preload(self, arg_params: Values, aux_params: Values) -> None:
        self._loaded, self.params_initialized = (arg_params, aux_params), True
        self._spare = arg_params

    @property
    def symbol(self) -> Symbol:
        return self._symbol

    @property
    def data_names(self) -> Sequence[str]:
        return self._setup.data_names

    @property
    def output_names(self) -> Sequence[str]:
        return self._output_names

    def internals(self) -> dict[str, Any]:
        setup, replicas = self._setup, self._replicas
        return {
            "context": [device.context for device in setup.devices],
            "work_load_list": [device.work_load for device in setup.devices],
            "param_names": self.parameter_names,
            "aux_names": names(self._symbol.graph.auxiliary),
            "fixed_param_names": setup.fixed_names,
            "state_names": setup.state_names,
            "requests": dict(self._requests),
            "slices": [(rows.start, rows.stop) for rows in replicas.slices] if replicas else [],
        }

    # Stages

    @property
    def current(self) -> Module:
        return self

    primary = current

    @property
    def binded(self) -> bool:  # type: ignore[override]
        return self._replicas is not None

    @property
    def optimizer_initialized(self) -> bool:  # type: ignore[override]
        return self.optimization is not None

    def require_bound(self) -> Replicas:
        if not self._replicas:
            raise PreconditionError("the module needs bind first")
        return self._replicas

    def require_parameters(self) -> Replicas:
        replicas = self.require_bound()
        if not self.params_initialized:
            raise PreconditionError("the module needs init_params first")
        return replicas

    def _require_optimizer(self) -> Optimization:
        if not self.optimization:
            raise PreconditionError("the module needs init_optimizer first")
        return self.optimization

    def bind(
        self,
        data_shapes: Inputs,
        label_shapes: Inputs | None,
        for_training: bool = True,
        inputs_need_grad: bool = False,
        force_rebind: bool = False,
        shared_module: Module | None = None,
        grad_req: Requests = "write",
    ) -> None:
        if self.binded and not force_rebind:
            self.logger.warn("the module is already bound, so bind does nothing; set force_rebind")
            return
        if inputs_need_grad and not for_training:
            raise PreconditionError("inputs_need_grad needs for_training")
        shared = shared_module.require_parameters() if shared_module else None
        if shared and len(shared.executors) < len(self._setup.devices):
            raise PreconditionError("the shared module has fewer contexts than this one")
        data, labels = self._setup.checked_inputs(data_shapes, label_shapes)
        requests = self._gradient_requests(grad_req, inputs_need_grad) if for_training else {}
        replicas = self._replicate(data, labels, requests, shared)
        if self.params_initialized and not shared:
            self._carry_over(replicas)
        self._adopt(replicas)
        self._requests, self._label_descs, self._loaded, self._spare = requests, labels, None, {}
        self.for_training, self.inputs_need_grad = for_training, inputs_need_grad
        if shared_module:
            self.params_initialized = True
            self.optimization = shared_module.optimization

    def _gradient_requests(self, grad_req: Requests, inputs_need_grad: bool) -> dict[str, str]:
        setup = self._setup
        trained = [name for name in self.parameter_names if name not in setup.fixed_names]
        trained += self.data_names if inputs_need_grad else []
        if isinstance(grad_req, str):
            return dict.fromkeys(trained, grad_req)
        if isinstance(grad_req, Mapping):
            return {**dict.fromkeys(trained, "write"), **grad_req}
        return {
            node.name: req for node, req in requests_by_node(self.symbol.graph, grad_req).items()
        }

    def _replicate(
        self,
        data: Sequence[DataDesc],
        labels: Sequence[DataDesc],
        requests: Mapping[str, str],
        shared: Replicas | None,
    ) -> Replicas:
        shared_names = set(self.parameter_names).difference(self._setup.undeclared_labels)
        spare = {name: array for name, array in self._spare.items() if name in shared_names}
        return Replicas(
            self.symbol, self._setup.devices, data, labels, requests, shared, shared_names, spare
        )

    def _adopt(self, replicas: Replicas) -> None:
        carried = [*self._setup.state_names, *self._setup.undeclared_labels]
        for name in carried if self._replicas else ():
            for old, new in zip(
                self.require_bound().copies(name), replicas.copies(name), strict=True
            ):
                if old.shape == new.shape:
                    new.write(old.value())
        self._replicas = replicas
        if self._monitor:
            Module.install_monitor(self, self._monitor)

    def _carry_over(self, replicas: Replicas) -> None:
        arg_params, aux_params = Module.get_params(self)
        _refuse_extras(replicas, arg_params, aux_params)
        carried = self._prepared(replicas, arg_params, aux_params, None, True, fresh=True)
        expected = names([*self._setup.parameters, *self.symbol.graph.auxiliary])
        if missing := [name for name in expected if name not in carried]:
            self.logger.warn(
                f"the checkpoint has no value for {', '.join(missing[:10])}; using zeros"
            )
        _write(replicas, carried)

    def reshape(self, data_shapes: Inputs, label_shapes: Inputs | None) -> None:
        self.require_bound()
        self._reshape(*self._setup.checked_inputs(data_shapes, label_shapes))

    def _reshape(self, data: Sequence[DataDesc], labels: Sequence[DataDesc]) -> None:
        old = self.require_bound()
        bound = {desc.name: desc.dtype for desc in [*old.data, *self._label_descs]}
        data, labels = (
            [replace(d, dtype=bound.get(d.name, d.dtype)) for d in g] for g in (data, labels)
        )
        try:
            self._adopt(self._replicate(data, labels, self._requests, old))
        except StateError as error:
            raise MXNetError("cannot reshape the module: ", *error.parts) from None
        self._label_descs = labels or self._label_descs

    # Parameters

    def init_params(
        self,
        initializer: Any,
        arg_params: Given,
        aux_params: Given,
        allow_missing: bool = False,
        force_init: bool = False,
        allow_extra: bool = False,
    ) -> None:
        if self._may_write_parameters(force_init):
            drawing = (
                Uniform(scale=0.01) if initializer is None else initializers.resolve(initializer)
            )
            self._commit(
                self._prepared(self.require_bound(), arg_params, aux_params, drawing, allow_missing)
            )

    def set_params(
        self,
        arg_params: Given,
        aux_params: Given,
        allow_missing: bool = False,
        force_init: bool = True,
        allow_extra: bool = False,
    ) -> None:
        if self._may_write_parameters(force_init):
            replicas = self.require_bound()
            # Only then, so that a whole checkpoint loads into a truncated graph (MOD-4).
            if allow_missing and not allow_extra:
                _refuse_extras(replicas, arg_params, aux_params)
            self._commit(self._prepared(replicas, arg_params, aux_params, None, allow_missing))

    def take_params(self, arg_params: Values, aux_params: Values) -> None:
        """Sets all parameters to arrays that nothing else holds."""
        self._commit(
            self._prepared(self.require_bound(), arg_params, aux_params, None, False, fresh=True)
        )

    def _may_write_parameters(self, force_init: bool) -> bool:
        if self.params_initialized and not force_init:
            self.logger.warn("the parameters already have values, which are kept; set force_init")
        return force_init or not self.params_initialized

    def _prepared(
        self,
        replicas: Replicas,
        arg_params: Given,
        aux_params: Given,
        initializer: Any,
        allow_missing: bool,
        fresh: bool = False,
    ) -> Values:
        arguments = values.prepare(
            replicas, self._setup.parameters, arg_params, initializer, allow_missing, fresh
        )
        auxiliary = self.symbol.graph.auxiliary
        return arguments | values.prepare(
            replicas, auxiliary, aux_params, initializer, allow_missing, fresh
        )

    def _commit(self, prepared: Values) -> None:
        _write(self.require_bound(), prepared)
        self.params_initialized = True
        if self.optimization:
            self.optimization.write_through(self.require_bound(), prepared)

    def get_params(self) -> tuple[Values, Values]:
        if self._loaded:
            self._spare = {}
            return self._loaded
        replicas = self.require_parameters()
        arg_params, aux_params = (
            {name: creation.mean_of(replicas.copies(name), HOST) for name in names(nodes)}
            for nodes in (self._setup.parameters, self.symbol.graph.auxiliary)
        )
        return arg_params, aux_params

    def save_checkpoint(self, prefix: str, epoch: int, save_optimizer_states: bool) -> None:
        # The parameters are written last, since other programs detect a checkpoint by that file.
        with together():
            if save_optimizer_states:
                self.save_optimizer_states(checkpoint.file_name(prefix, epoch, "states"))
            self.symbol.save(f"{prefix}-symbol.json")
            self.save_params(checkpoint.file_name(prefix, epoch, "params"))
            checkpoint.remove_stale_states(prefix, epoch)

    # The optimizer

    def init_optimizer(
        self,
        kvstore: KVStore | str | None,
        optimizer: Optimizer | str,
        optimizer_params: Mapping[str, Any] | None,
        force_init: bool = False,
        update_on_kvstore: bool | None = None,
    ) -> None:
        replicas = self.require_parameters()
        if self.optimization and not force_init:
            self.logger.warn("the optimizer is already set up, and is kept; set force_init")
            return
        settings = DEFAULT_SETTINGS if optimizer_params is None else optimizer_params
        optimization = Optimization(
            self.symbol,
            replicas,
            Module.get_params(self)[0],
            kvstore,
            optimizer,
            settings,
            update_on_kvstore,
        )
        if self._states_to_load:
            optimization.load_states(self._states_to_load)
        optimization.start(replicas, self.optimization)
        self.optimization, self._states_to_load = optimization, None

    def borrow_optimizer(self, shared_module: Module) -> None:
        self.optimization = shared_module._require_optimizer()

    def update(self) -> None:
        replicas = self.require_parameters()
        self._require_optimizer().update(replicas, self.parameter_names)

    def save_optimizer_states(self, fname: str) -> None:
        self._require_optimizer().save_states(fname)

    def load_optimizer_states(self, fname: str) -> None:
        self._require_optimizer().load_states(fname)

    @property
    def optimizer(self) -> Optimizer | None:
        return self.optimization.updater.optimizer if self.optimization else None

    @property
    def updater(self) -> Updater | None:
        return (
            self.optimization.updater if self.optimization and not self.update_on_kvstore else None
        )

    @property
    def kvstore(self) -> KVStore | None:
        return self.optimization.store if self.optimization else None

    @property
    def update_on_kvstore(self) -> bool | None:
        return self.optimization.on_store if self.optimization else None

    # Passes

    def forward(self, data_batch: DataBatch, is_train: bool | None) -> None:
        replicas = self.require_parameters()
        if len(data_batch.data) != len(replicas.data):
            raise BadValueError(
                f"the batch has {len(data_batch.data)} inputs, not {len(replicas.data)}"
            )
        data = _as_given(replicas.data, data_batch.data)
        labels = _as_given(self._label_descs, data_batch.label or ())
        if _shapes(data) != _shapes(replicas.data) or (
            labels and _shapes(labels) != _shapes(replicas.labels)
        ):
            (self.reshape if overrides(self, "reshape") else self._reshape)(data, labels)
            replicas = self.require_bound()
        replicas.load(data, data_batch.data)
        replicas.load(labels, data_batch.label or ())
        for executor in replicas.executors:
            executor.forward(self.for_training if is_train is None else is_train, {})

    def backward(self, out_grads: Sequence[NDArray] | None) -> None:
        replicas = self.require_parameters()
        if not self.for_training:
            raise PreconditionError("backward needs a module that is bound with for_training")
        replicas.backward(out_grads or ())

    @contextmanager
    def leaving_out(self, filler: int) -> Iterator[None]:
        """Makes `update_metric` skip a batch's last samples, also when an override calls it."""
        self._filler = filler
        try:
            yield
        finally:
            self._filler = 0

    def update_metric(self, eval_metric: EvalMetric, labels: Sequence[NDArray] | None) -> None:
        descs = self._label_descs or [DataDesc(name, ()) for name in self.label_names]
        evaluation.update_metric(
            self.require_bound(), self.output_names, eval_metric, descs, labels or (), self._filler
        )

    def install_monitor(self, mon: Monitor) -> None:
        for executor in self.executors:
            mon.install(executor)
        self._monitor = mon

    # Results and states

    @property
    def executors(self) -> list[Executor]:
        return self.require_bound().executors

    @property
    def data_shapes(self) -> Sequence[DataDesc]:
        return self.require_bound().data

    @property
    def label_shapes(self) -> Sequence[DataDesc] | None:
        return self.require_bound().labels or None

    @property
    def output_shapes(self) -> list[tuple[str, Shape]]:
        return list(zip(self.output_names, self.require_bound().output_shapes(), strict=True))

    @property
    def outputs(self) -> list[NDArray]:
        replicas = self.require_parameters()
        return list(map(joined, replicas.outputs(), replicas.output_axes))

    def outputs_without(self, filler: int) -> list[NDArray]:
        return evaluation.outputs_without(self.require_parameters(), filler)

    def get_outputs(self, merge_multi_context: bool) -> list[NDArray] | list[list[NDArray]]:
        return self.outputs if merge_multi_context else self.require_parameters().outputs()

    def get_input_grads(self, merge_multi_context: bool) -> list[NDArray] | list[list[NDArray]]:
        replicas = self.require_parameters()
        gradients = [replicas.gradients(desc.name) for desc in replicas.data]
        if self.inputs_need_grad and not any(gradients):
            return []
        if not self.inputs_need_grad or not all(gradients):
            raise PreconditionError("the module was not bound with inputs_need_grad")
        axes = [desc.batch_axis for desc in replicas.data]
        return list(map(joined, gradients, axes)) if merge_multi_context else gradients

    def get_states(self, merge_multi_context: bool) -> list[list[NDArray]]:
        replicas = self.require_parameters()
        if merge_multi_context:
            raise PreconditionError("states cannot be joined; turn merge_multi_context off")
        return [replicas.copies(name) for name in self._setup.state_names]

    def set_states(self, states: Sequence[Sequence[NDArray]] | None, value: float | None) -> None:
        own = self.get_states(merge_multi_context=False)
        if (states is None) == (value is None):
            raise PreconditionError("give either states or value")
        if states is None:
            for array in (array for copies in own for array in copies):
                array.write(np.asarray(value))
            return
        if [[a.shape for a in copies] for copies in states] != [
            [a.shape for a in copies] for copies in own
        ]:
            raise MXNetError("states must have the lengths and shapes of what get_states gives")
        # Copies first, since the given arrays may be the module's own in another order.
        sources = [array.duplicate() for copies in states for array in copies]
        for source, target in zip(sources, (a for copies in own for a in copies), strict=True):
            target.write(source.value())


def _as_given(descs: Sequence[DataDesc], arrays: Sequence[NDArray]) -> list[DataDesc]:
    for desc, array in zip(descs, arrays, strict=False):
        if 0 in array.shape:
            raise BadValueError(f"the batch's '{desc.name}' is empty, with shape ", array.shape)
    return [
        desc if desc.shape == array.shape else replace(desc, shape=array.shape)
        for desc, array in zip(descs, arrays, strict=False)
    ]


def _shapes(descs: Sequence[DataDesc]) -> list[Shape]:
    return [desc.shape for desc in descs]


def _refuse_extras(replicas: Replicas, arg_params: Given, aux_params: Given) -> None:
    values.refuse_extras(arg_params, replicas.executors[0].arg_dict, "arguments")
    values.refuse_extras(aux_params, replicas.executors[0].aux_dict, "auxiliary states")


def _write(replicas: Replicas, prepared: Values) -> None:
    for name, value in prepared.items():
        for copy in replicas.copies(name):
            if copy is not value:
                copy.write(value.value())
