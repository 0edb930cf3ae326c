"""Files, contexts and the switches of NumPy mode, as `npx` offers them."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from mxloom import is_np_shape, nd, np_shape
from mxloom._extras.numpy.modes import is_np_array
from mxloom._extras.numpy.operators import Tensor
from mxloom._extras.numpy.switches import reset_np, set_np
from mxloom.context import Context, cpu, cpu_pinned, current_context, gpu, gpu_memory_info, num_gpus
from mxloom.nd import waitall

__all__ = [
    "Context", "cpu", "cpu_pinned", "current_context", "gpu", "gpu_memory_info", "is_np_array",
    "is_np_shape", "load", "num_gpus", "reset_np", "save", "set_np", "waitall",
]  # fmt: skip


def save(
    file: str | os.PathLike[str], arr: Tensor | Sequence[Tensor] | Mapping[str, Tensor]
) -> None:
    """Writes one array, a list or a dict of them in MXNet's format."""
    with np_shape():
        nd.save(file, arr)


def load(file: str | os.PathLike[str]) -> Any:
    """Reads an array file, to a dict if it has names and else to a list."""
    loaded = nd.load(file)
    if isinstance(loaded, dict):
        return {name: array.as_np_ndarray() for name, array in loaded.items()}
    return [array.as_np_ndarray() for array in loaded]
