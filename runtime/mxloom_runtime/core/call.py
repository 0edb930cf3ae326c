"""The state of one call of an operator."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy as np

from mxloom_runtime.core.context import HOST, Context


@dataclass
class Call:
    """One forward pass of one operator, which its backward pass is given again."""

    training: bool
    random: np.random.Generator
    context: Context = HOST
    saved: Any = None
    """Whatever forward wants to keep for backward."""
    accumulating: Sequence[bool] = ()
    """For backward: whether each input's gradient will be added to what its variable has."""
    blamed: Callable[[], AbstractContextManager[None]] | None = None
    """In a graph, a context manager that adds the node's name to an error."""
