"""What Python programs read from modules, and the attributes that their own modules assign."""

from __future__ import annotations

import logging
from typing import Any

from mxloom._api import types
from mxloom._support import adapters
from mxloom._support.calls import call
from mxloom._support.objects import Object

__all__ = ["BaseModuleIdioms", "BucketingIdioms", "ModuleIdioms", "SequentialIdioms"]

_STAGES = ("binded", "for_training", "inputs_need_grad", "optimizer_initialized")
_INTERNALS = (
    *("_context", "_work_load_list", "_param_names", "_aux_names"),
    *("_fixed_param_names", "_state_names"),
)
_PUBLIC = ("_data_names", "_label_names", "_output_names", "_data_shapes", "_label_shapes")


class BaseModuleIdioms(Object):
    logger: Any = logging

    def __init_subclass__(cls) -> None:
        """A module that is written from scratch keeps its own stages and graph."""
        is_first = any(BaseModuleIdioms in base.__bases__ for base in cls.__bases__)
        if is_first and "_class_id" not in vars(cls):
            own = {**dict.fromkeys(_STAGES, False), "_symbol": None}
            for name, value in {**own, "symbol": property(lambda self: self._symbol)}.items():
                if name not in vars(cls):
                    setattr(cls, name, value)
        super().__init_subclass__()

    def update_metric(self, eval_metric: Any, labels: Any, pre_sliced: bool = False) -> None:
        """Updates a metric with the last outputs. Labels that are `pre_sliced` come by context."""
        if pre_sliced:
            labels = [call("nd.concatenate", parts) for parts in zip(*labels, strict=True)]
        call("BaseModule.update_metric", self, eval_metric, labels)

    def score(
        self,
        eval_data: Any,
        eval_metric: Any,
        num_batch: int | None = None,
        batch_end_callback: Any = None,
        score_end_callback: Any = None,
        reset: bool = True,
        epoch: int = 0,
        sparse_row_id_fn: Any = None,
    ) -> list[types.NamedValue]:
        """Evaluates metrics over an iterator, leaving out the padding of a last batch."""
        given = eval_metric, num_batch, batch_end_callback, score_end_callback, reset, epoch
        scores = call("BaseModule.score", self, adapters.as_iterator(eval_data), *given)
        return list(map(types.NamedValue.adopt, scores))


def _missing(owner: Object, name: str) -> AttributeError:
    return AttributeError(f"'{type(owner).__name__}' object has no attribute '{name}'")


class ModuleIdioms(Object):
    def get_input_grads(self: Any, merge_multi_context: bool = True) -> Any:
        """The gradients of the inputs, or None for each if `grad_req` asks for none of them."""
        gradients = call("BaseModule.get_input_grads", self, merge_multi_context)
        return gradients or [None] * len(self.data_names)

    def __getattr__(self, name: str) -> Any:
        if name in _INTERNALS:
            return call("Module.internals", self)[name[1:]]
        if name in _PUBLIC:
            return getattr(self, name[1:]) if self.binded or "names" in name else None
        if name in ("_arg_params", "_aux_params"):
            if not self.params_initialized:
                return None
            return call("BaseModule.get_params", self)[name == "_aux_params"]
        if name == "_grad_req":
            requests = call("Module.internals", self)["requests"]
            return next(iter(requests.values())) if len({*requests.values()}) == 1 else requests
        if name not in ("_exec_group", "_total_exec_bytes"):
            raise _missing(self, name)
        from mxloom._extras.training.executor_group import DataParallelExecutorGroup

        group = DataParallelExecutorGroup.of(self) if self.binded else None
        return group if name == "_exec_group" else group._total_exec_bytes if group else 0


class BucketingIdioms(Object):
    def __getattr__(self, name: str) -> Any:
        if name != "_curr_module":
            raise _missing(self, name)
        return self.buckets[self.current_bucket_key]


class SequentialIdioms(Object):
    META_TAKE_LABELS = "take_labels"
    META_AUTO_WIRING = "auto_wiring"

    @property
    def symbol(self) -> Any:
        """None, since a chain has no graph of its own."""
        return None
