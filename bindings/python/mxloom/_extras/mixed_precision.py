"""MXNet's automatic mixed precision, for programs that turn it on.

Nothing is computed in 16 bits here, so no gradient underflows and the loss needs no scaling.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

__all__ = ["_amp_initialized", "init", "init_trainer", "scale_loss", "unscale"]

_amp_initialized = False
"""Libraries read this to learn whether they must keep within the range of float16."""


def init(target_dtype: Any = "float16", *_operators: Any, **_named_operators: Any) -> None:
    """Leaves every operator in the precision of its inputs."""


def init_trainer(optimizer_or_trainer: Any) -> None:
    """Leaves the trainer as it is, since the loss's scale is always 1."""


@contextmanager
def scale_loss(loss: Any, optimizer_or_trainer: Any) -> Iterator[Any]:
    """Gives the loss, or the list of losses, at a scale of 1."""
    yield loss


def unscale(optimizer_or_trainer: Any) -> None:
    """Leaves the gradients as they are, since the loss's scale is always 1."""
