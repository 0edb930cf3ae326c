"""Blocks of memory for intermediate values. Plans that do not run at the same time share them.

An arena is in use for as long as its user is alive, so a recorded graph that is dropped without a
backward pass needs no finalizer. It is freed with the last plan that has run in it.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection
from weakref import ref

from mxloom_runtime.backends.selection import back_end_of
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.weak_set import WeakSet

_SMALLEST_SHARED = 1 << 16
_MOST_OVERSIZE = 8
"""So that a small plan does not keep the memory of a large one that is gone."""


class Arena:
    def __init__(self, context: Context, size: int, user: object) -> None:
        self.context, self.size = context, size
        self.block = back_end_of(context).aligned(size)
        self.scratch: dict[str, Array] = {}
        """For the kernels of the programs that run in it."""
        self.user: Callable[[], object] = ref(user)


_shared: WeakSet[Arena] = WeakSet()
_lock = threading.Lock()


def acquire(context: Context, size: int, user: object, shares: bool) -> Arena:
    if not shares or size < _SMALLEST_SHARED:
        return Arena(context, size, user)
    with _lock:
        idle = [each for each in _shared.members() if each.context is context and not each.user()]
        if fitting := [each for each in idle if size <= each.size <= _MOST_OVERSIZE * size]:
            arena = min(fitting, key=lambda each: each.size)
            arena.user = ref(user)
            return arena
        # Inputs that keep growing would otherwise leave an arena behind for each size. The host
        # commits only the pages that are touched.
        outgrown = max((each.size for each in idle if each.size < size), default=0)
        arena = Arena(context, max(size, outgrown * 3 // 2), user)
        _shared.add(arena)
        return arena


def reacquire(arenas: Collection[Arena], user: object) -> bool:
    """Takes all of them, or none."""
    with _lock:
        for arena in arenas:
            if arena.user():
                return False
        for arena in arenas:
            arena.user = ref(user)
    return True
