"""Arguments that probes of several families pass."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.probes.registry import Made, new

SECOND_CPU = new("cpu", device_id=1)
NAMING = {"prefix": "größe_", "params": new("ParameterDict.new", prefix="共有_")}
"""What every block takes."""


def values(*shape: int, start: int = 0) -> Any:
    """Uneven numbers between -1.2 and 1.4, none of them 0."""
    return ((start + np.arange(np.prod(shape, dtype=int))) * 7 % 11 - 4.5).reshape(shape) / 4


def constant(value: float) -> Made:
    return new("Constant.new", value=value)


def text_file(name: str, content: str) -> Made:
    def write(notes: Any) -> object:
        (file := notes.folder / name).write_text(content, encoding="utf-8")
        return file

    return Made(write)
