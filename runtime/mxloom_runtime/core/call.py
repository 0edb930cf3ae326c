"""The state of one call of an operator."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy as np

from mxloom_runtime.core.context import HOST, Context


@dataclass(slots=True)
class Call:
    """The context that an operator's forward and backward pass share, like PyTorch's `ctx`."""

    training: bool
    random: np.random.Generator
    context: Context = HOST
    saved: Any = None
    """Whatever forward wants to keep for backward."""
    accumulating: Sequence[bool] = ()
    """For backward: whether each input's gradient will be added to an existing gradient."""
    blamed: Callable[[], AbstractContextManager[None]] | None = None
    """In a graph, a context manager that adds the node's name to an error."""
