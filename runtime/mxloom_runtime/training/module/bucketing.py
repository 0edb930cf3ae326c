"""One graph for each bucket, all with the parameters of the default one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.abi import log
from mxloom_runtime.array import files
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import scope
from mxloom_runtime.core.context import HOST
from mxloom_runtime.core.errors import BadValueError, MXNetError
from mxloom_runtime.data.batch import DataBatch, DataDesc, Inputs
from mxloom_runtime.formats.saving import together
from mxloom_runtime.graph.executor.monitor import Monitor
from mxloom_runtime.graph.symbol import building, naming
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.training.module import checkpoint
from mxloom_runtime.training.module.base import BaseModule
from mxloom_runtime.training.module.checkpoint import Values
from mxloom_runtime.training.module.module import Module
from mxloom_runtime.training.optimizer.base import Key

Generator = Callable[[Key], tuple[Symbol, Sequence[str], Sequence[str] | None]]

_OF_DEFAULT_BUCKET = {
    *("binded", "for_training", "inputs_need_grad", "optimizer_initialized"),
    *("save_optimizer_states", "load_optimizer_states"),
}


class BucketingModule(BaseModule):
    def __init__(
        self,
        sym_gen: Generator,
        default_bucket_key: Key,
        logger: log.Handler | None = None,
        **arguments: Any,
    ) -> None:
        self._generate, self._arguments = sym_gen, {**arguments, "logger": logger}
        self.logger = log.Logger(logger)
        self._default_key = self._current_key = default_bucket_key
        self._buckets = {default_bucket_key: self._new_module(default_bucket_key)}
        self._saved_graphs: dict[Key, Symbol] = {}
        self._grad_req: Any = "write"
        self._monitor: Monitor | None = None

    @classmethod
    def load(cls, prefix: str, epoch: int, **arguments: Any) -> BucketingModule:
        module = cls(**arguments)
        module.primary.preload(*checkpoint.load_params(prefix, epoch))
        for key in _listed_keys(f"{prefix}.buckets"):
            module._saved_graphs[key] = building.load(f"{prefix}-{key}-symbol.json")
        return module

    @classmethod
    def load_dict(
        cls,
        sym_dict: Mapping[Key, Symbol] | None,
        arg_params: Values | None,
        aux_params: Values | None,
        **arguments: Any,
    ) -> BucketingModule:
        module = cls(**arguments)
        module.primary.preload(
            *(
                {name: a.duplicate() for name, a in (v or {}).items()}
                for v in (arg_params, aux_params)
            )
        )
        module._saved_graphs = dict(sym_dict or {})
        return module

    def __getattr__(self, name: str) -> Any:
        """Delegates to one bucket's module whatever does not involve several."""
        return getattr(self.primary if name in _OF_DEFAULT_BUCKET else self.current, name)

    @property
    def current(self) -> Module:
        return self._buckets[self._current_key]

    @property
    def primary(self) -> Module:
        return self._buckets[self._default_key]

    @property
    def params_initialized(self) -> bool:
        return self.primary.params_initialized

    @params_initialized.setter
    def params_initialized(self, are_initialized: bool) -> None:
        self.primary.params_initialized = are_initialized

    @property
    def buckets(self) -> dict[Key, Module]:
        return self._buckets

    @buckets.setter
    def buckets(self, buckets: dict[Key, Module]) -> None:
        if buckets.get(self._default_key, self.primary) is not self.primary:
            raise BadValueError("the default bucket holds the parameters, and cannot be replaced")
        self._buckets = {self._default_key: self.primary, **buckets}
        if self._current_key not in buckets:
            self._current_key = self._default_key

    @property
    def default_bucket_key(self) -> Key:
        return self._default_key

    @property
    def current_bucket_key(self) -> Key:
        return self._current_key

    def set_params(self, *arguments: Any, **named: Any) -> None:
        self.primary.set_params(*arguments, **named)

    def _new_module(self, key: Key) -> Module:
        with scope.entered(naming.restarted()):
            symbol, data_names, label_names = self._generate(key)
        return Module(symbol, data_names=data_names, label_names=label_names, **self._arguments)

    def bind(self, data_shapes: Inputs, label_shapes: Inputs | None, **options: Any) -> None:
        rebinds = options.get("force_rebind") or not self.primary.binded
        self.primary.bind(data_shapes, label_shapes, **options)
        if rebinds:
            self._buckets, self._current_key = {self._default_key: self.primary}, self._default_key
            self._grad_req = options.get("grad_req", "write")

    def switch_bucket(
        self, bucket_key: Key, data_shapes: Inputs, label_shapes: Inputs | None
    ) -> None:
        primary = self.primary
        primary.require_parameters()
        if bucket_key not in self._buckets:
            module = self._new_module(bucket_key)
            if missing := [n for n in module.parameter_names if n not in primary.parameter_names]:
                raise MXNetError(
                    f"bucket {bucket_key!r} uses '{missing[0]}', which the default bucket "
                    f"{self._default_key!r} lacks; the default bucket must have every parameter"
                )
            flags = (primary.for_training, primary.inputs_need_grad)
            module.bind(data_shapes, label_shapes, *flags, False, primary, self._grad_req)
            if self._monitor:
                module.install_monitor(self._monitor)
            self._buckets[bucket_key] = module
        self._current_key = bucket_key

    def init_optimizer(self, *arguments: Any, **named: Any) -> None:
        self.primary.init_optimizer(*arguments, **named)
        for module in self._buckets.values():
            module.borrow_optimizer(self.primary)

    def install_monitor(self, mon: Monitor) -> None:
        for module in self._buckets.values():
            module.install_monitor(mon)
        self._monitor = mon

    def forward(self, data_batch: DataBatch, is_train: bool | None) -> None:
        primary, before = self.primary, self._current_key
        self.switch_bucket(
            self._default_key if data_batch.bucket_key is None else data_batch.bucket_key,
            data_batch.provide_data or _described(primary.data_shapes, data_batch.data),
            data_batch.provide_label or _described(primary.label_shapes, data_batch.label),
        )
        try:
            self.current.forward(data_batch, is_train)
        except BaseException:
            self._current_key = before
            raise

    def save_checkpoint(self, prefix: str, epoch: int) -> None:
        graphs = self._saved_graphs | {key: each.symbol for key, each in self._buckets.items()}
        numbers = [key for key in graphs if isinstance(key, int)]
        narrow = all(-(2**31) <= number < 2**31 for number in numbers)
        listed = NDArray(np.array(numbers, "int32" if narrow else "int64"), HOST)
        with together():
            for key, symbol in graphs.items():
                symbol.save(f"{prefix}-{key}-symbol.json")
            files.save(f"{prefix}.buckets", listed)
            self.save_params(checkpoint.file_name(prefix, epoch, "params"))
            checkpoint.remove_stale_states(prefix, epoch)


def _listed_keys(fname: str) -> list[int]:
    try:
        listed = files.load(fname)
    except FileNotFoundError:  # A checkpoint from `do_checkpoint` has no list of buckets.
        return []
    if not isinstance(listed, list) or any(array.stype != "default" for array in listed):
        raise MXNetError(f"{fname} is no list of buckets")
    keys = [key for array in listed for key in array.to_array().reshape(-1).tolist()]
    if not all(float(key).is_integer() for key in keys):
        raise MXNetError(f"{fname} is no list of buckets: its keys are not integers")
    return list(dict.fromkeys(map(int, keys)))


def _described(bound: Sequence[DataDesc] | None, arrays: Sequence[NDArray] | None) -> Inputs:
    pairs = zip(bound or (), arrays or (), strict=False)
    return [DataDesc(desc.name, array.shape, desc.dtype, desc.layout) for desc, array in pairs]
