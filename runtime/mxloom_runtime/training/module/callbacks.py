"""What training loops call after a batch or an epoch."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from mxloom_runtime.abi import log
from mxloom_runtime.abi.locks import between_steps
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.training.metric.base import EvalMetric
from mxloom_runtime.training.module import checkpoint
from mxloom_runtime.training.module.checkpoint import Given

if TYPE_CHECKING:
    from mxloom_runtime.training.module.module import Module

Hooks = Sequence[Callable[..., None]] | None


def notify(hooks: Hooks, *arguments: Any) -> None:
    for hook in hooks or ():
        with between_steps():
            hook(*arguments)


@dataclass(frozen=True)
class BatchEndParam:
    epoch: int
    nbatch: int
    eval_metric: EvalMetric | None
    locals: Any = None


class Speedometer:
    def __init__(self, batch_size: int, frequent: int, auto_reset: bool) -> None:
        self.batch_size, self.frequent, self.auto_reset = batch_size, frequent, auto_reset
        self._since: tuple[int, float] | None = None
        self._latest = 0

    def report(self, param: BatchEndParam) -> None:
        now, batch, metric = time.perf_counter(), param.nbatch, param.eval_metric
        if self._since is None or batch <= self._latest:
            self._since = (batch, now)
        elif batch % self.frequent == 0:
            first, start = self._since
            speed = (batch - first) * self.batch_size / max(now - start, 1e-9)
            window = f"{first if self.auto_reset else 0}-{batch}" if metric else batch
            values = "".join(f"\t{k}={v:f}" for k, v in metric.get_name_value()) if metric else ""
            log.info(
                f"Epoch[{param.epoch}] Batch [{window}]\tSpeed: {speed:.2f} samples/sec{values}"
            )
            if metric and self.auto_reset:
                metric.reset_local()
            self._since = (batch, time.perf_counter())
        self._latest = batch

    def __call__(self, param: BatchEndParam) -> None:
        self.report(param)


class _FunctionHook(Speedometer):
    def __init__(self, function: Callable[[BatchEndParam], None]) -> None:
        super().__init__(batch_size=0, frequent=1, auto_reset=False)
        self._function = function

    def report(self, param: BatchEndParam) -> None:
        self._function(param)


def as_objects(hooks: Hooks) -> Hooks:
    """An override can be passed an object, but not a function from another language."""
    return hooks and [h if isinstance(h, Speedometer) else _FunctionHook(h) for h in hooks]


class Checkpointer:
    def __init__(
        self, period: int, write: Callable[[int, Symbol | None, Given, Given], None]
    ) -> None:
        self._period, self._write = max(period, 1), write

    def save(self, epoch: int, symbol: Symbol | None, arg_params: Given, aux_params: Given) -> None:
        if (epoch + 1) % self._period == 0:
            self._write(epoch + 1, symbol, arg_params, aux_params)

    __call__ = save


def do_checkpoint(prefix: str, period: int) -> Checkpointer:
    return Checkpointer(period, partial(checkpoint.save_checkpoint, prefix))


def module_checkpoint(
    mod: Module, prefix: str, period: int, save_optimizer_states: bool
) -> Checkpointer:
    return Checkpointer(
        period, lambda epoch, *_: mod.save_checkpoint(prefix, epoch, save_optimizer_states)
    )
