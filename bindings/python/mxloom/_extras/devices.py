"""Further contexts, and what a GPU reports."""

from __future__ import annotations

from mxloom._api.context import Context
from mxloom._support.calls import call

__all__ = ["cpu_pinned", "gpu_memory_info"]


def cpu_pinned(device_id: int = 0) -> Context:
    """A context in the host's memory. Copies to a GPU are staged in pinned memory from any such."""
    return Context("cpu_pinned", device_id)


def gpu_memory_info(device_id: int = 0) -> tuple[int, int]:
    """A GPU's free and total bytes."""
    free, total = call("Context.memory_info", Context("gpu", device_id))
    return free, total
