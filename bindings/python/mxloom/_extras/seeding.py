"""`random.seed` with MXNet's second argument."""

from __future__ import annotations

from typing import Any

from mxloom._support.calls import call

__all__ = ["seed"]


def seed(seed_state: int, ctx: Any = "all") -> None:
    """Restarts the random generator. All devices share one, so `ctx` changes nothing."""
    call("random.seed", seed_state)
