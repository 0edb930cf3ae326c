"""A module's executors and their arrays, in the form that programs read from `_exec_group`."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from mxloom._api.module import Module
from mxloom._support.calls import call

__all__ = ["DataParallelExecutorGroup"]


def _internal(name: str) -> Any:
    return property(lambda self: call("Module.internals", self._module)[name])


def _forwarded(name: str) -> Any:
    return property(lambda self: getattr(self._module, name))


class DataParallelExecutorGroup:
    """One executor on each context, each with its slice of a batch."""

    def __init__(
        self,
        symbol: Any,
        contexts: Sequence[Any],
        workload: Sequence[float],
        data_shapes: Sequence[Any],
        label_shapes: Sequence[Any] | None,
        param_names: Sequence[str],
        for_training: bool,
        inputs_need_grad: bool,
        shared_group: DataParallelExecutorGroup | None = None,
        logger: Any = logging,
        fixed_param_names: Sequence[str] | None = None,
        grad_req: Any = "write",
        state_names: Sequence[str] | None = None,
        group2ctxs: Any = None,
    ) -> None:
        data, labels = ([desc[0] for desc in each or ()] for each in (data_shapes, label_shapes))
        known = {*data, *labels, *param_names}
        others = [name for name in symbol.list_arguments() if name not in known]
        self._module = Module(
            symbol, data, labels, logger, contexts, workload, fixed_param_names, others, group2ctxs
        )
        self._options = for_training, inputs_need_grad, grad_req
        self.shared_data_arrays: list[dict[str, Any]] = [{} for _ in contexts]
        self.bind_exec(data_shapes, label_shapes, shared_group)

    @classmethod
    def of(cls, module: Any) -> Self:
        group = cls.__new__(cls)
        group._module, group.shared_data_arrays = module, [{} for _ in module.executors]
        group._options = module.for_training, module.inputs_need_grad, group.grad_req
        return group

    def bind_exec(
        self,
        data_shapes: Sequence[Any],
        label_shapes: Sequence[Any] | None,
        shared_group: DataParallelExecutorGroup | None = None,
        reshape: bool = False,
    ) -> None:
        """Binds new executors, with the parameter arrays of `shared_group` if there is one."""
        if reshape:
            return self.reshape(data_shapes, label_shapes)
        for_training, inputs_need_grad, requests = self._options
        shared = shared_group._module if shared_group else None
        self._module.bind(
            data_shapes, label_shapes, for_training, inputs_need_grad, True, shared, requests
        )
        self._module.params_initialized = True
        if shared_group:
            self.shared_data_arrays = shared_group.shared_data_arrays
        parameters = set(self.param_names)
        for arrays, executor in zip(self.shared_data_arrays, self.execs, strict=False):
            arrays.update((k, a) for k, a in executor.arg_dict.items() if k not in parameters)
        return None

    symbol, execs = _forwarded("symbol"), _forwarded("executors")
    data_names, label_names = _forwarded("data_names"), _forwarded("label_names")
    data_shapes, label_shapes = _forwarded("data_shapes"), _forwarded("label_shapes")
    for_training, inputs_need_grad = _forwarded("for_training"), _forwarded("inputs_need_grad")
    output_names, contexts = _forwarded("output_names"), _internal("context")
    param_names, aux_names = _internal("param_names"), _internal("aux_names")

    @property
    def arg_names(self) -> list[str]:
        return self.symbol.list_arguments()

    @property
    def slices(self) -> list[slice]:
        return [slice(*rows) for rows in call("Module.internals", self._module)["slices"]]

    @property
    def batch_size(self) -> int:
        return self.slices[-1].stop

    @property
    def grad_req(self) -> dict[str, str]:
        requests = call("Module.internals", self._module)["requests"]
        return {name: requests.get(name, "null") for name in self.arg_names}

    def _by_context(self, table: str, names: Sequence[str]) -> list[list[Any]]:
        tables = [getattr(executor, table) for executor in self.execs]
        return [[arrays.get(name) for arrays in tables] for name in names]

    @property
    def param_arrays(self) -> list[list[Any]]:
        return self._by_context("arg_dict", self.param_names)

    @property
    def grad_arrays(self) -> list[list[Any]] | None:
        return self._by_context("grad_dict", self.param_names) if self.for_training else None

    @property
    def aux_arrays(self) -> list[list[Any]]:
        return self._by_context("aux_dict", self.aux_names)

    @property
    def input_grad_arrays(self) -> list[list[Any]] | None:
        return self._by_context("grad_dict", self.data_names) if self.inputs_need_grad else None

    def _with_slices(self, names: Sequence[str]) -> list[list[tuple[slice, Any]]]:
        slices = self.slices
        return [list(zip(slices, a, strict=True)) for a in self._by_context("arg_dict", names)]

    @property
    def data_arrays(self) -> list[list[tuple[slice, Any]]]:
        return self._with_slices(self.data_names)

    @property
    def label_arrays(self) -> list[list[tuple[slice, Any]]] | None:
        return self._with_slices(self.label_names) if self.label_shapes else None

    @property
    def _total_exec_bytes(self) -> int:
        """Of the arrays that the executors are bound to and give."""
        arrays = [a for e in self.execs for a in (*e.arg_arrays, *e.grad_arrays, *e.outputs)]
        return sum(a.size * np.dtype(a.dtype).itemsize for a in arrays if a is not None)

    def decide_slices(self, data_shapes: Sequence[Any]) -> list[int]:
        """The axis along which each input is sliced."""
        return [getattr(desc, "layout", "N").find("N") for desc in data_shapes]

    def reshape(self, data_shapes: Sequence[Any], label_shapes: Sequence[Any] | None) -> None:
        self._module.reshape(data_shapes, label_shapes)

    def set_params(self, arg_params: Any, aux_params: Any, allow_extra: bool = False) -> None:
        self._module.set_params(arg_params, aux_params, True, True, allow_extra)

    def get_params(self, arg_params: Any, aux_params: Any) -> None:
        """Copies the values, averaged over contexts, into the arrays of these dicts."""
        for targets, values in zip(
            (arg_params, aux_params), self._module.get_params(), strict=True
        ):
            for name, value in values.items():
                value.copyto(targets[name])

    def forward(self, data_batch: Any, is_train: bool | None = None) -> None:
        self._module.forward(data_batch, is_train)

    def backward(self, out_grads: Any = None) -> None:
        self._module.backward(out_grads)

    def get_output_shapes(self) -> list[Any]:
        return self._module.output_shapes

    def get_outputs(
        self, merge_multi_context: bool = True, begin: int = 0, end: int | None = None
    ) -> Any:
        return self._module.get_outputs(merge_multi_context)[begin:end]

    def get_input_grads(self, merge_multi_context: bool = True) -> Any:
        return self._module.get_input_grads(merge_multi_context)

    def get_states(self, merge_multi_context: bool = True) -> Any:
        return self._module.get_states(merge_multi_context)

    def set_states(self, states: Any = None, value: float | None = None) -> None:
        self._module.set_states(states, value)

    def update_metric(self, eval_metric: Any, labels: Any, pre_sliced: bool = False) -> None:
        self._module.update_metric(eval_metric, labels, pre_sliced)

    def install_monitor(self, mon: Any) -> None:
        self._module.install_monitor(mon)
