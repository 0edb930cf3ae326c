"""What an executor says about itself."""

from __future__ import annotations

from typing import Any

from mxloom._support.calls import call
from mxloom._support.objects import Object


class ExecutorMethods(Object):
    @property
    def _ctx(self) -> Any:
        return call("Executor.bound_context", self)

    @property
    def _symbol(self) -> Any:
        return call("Executor.bound_symbol", self)

    def get_optimized_symbol(self) -> Any:
        """The graph that it runs. Its plan fuses nodes, but that leaves the graph as it is."""
        return self._symbol

    def debug_str(self) -> str:
        """The graph's nodes, and the memory planned for a forward pass's intermediate values."""
        megabytes = call("Executor.planned_bytes", self) >> 20
        return f"{self._symbol.debug_str()}Total {megabytes} MB allocated\n"
