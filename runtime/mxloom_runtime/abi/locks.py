"""Locking that makes each call atomic: it starts once no conflicting call is running.

A call acquires all of its objects at once, so only a callback can cause a deadlock. Read and write
sets are computed only under contention. There is no mutex, which a fork or a signal handler could
find locked: a call marks itself as started, and then checks the others.
"""

from __future__ import annotations

import sys
import time
from _thread import LockType, allocate_lock, get_ident
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from mxloom_runtime.abi import borrows, caller, native
from mxloom_runtime.abi.access_sets import AccessSet, is_lookup, rule_for
from mxloom_runtime.abi.failure import Failure

if TYPE_CHECKING:
    from mxloom_runtime.abi.exports import Export

SECONDS_TO_ASSUME_HANDOVER = 2.0
"""A callback that has been blocked this long may be waiting for the very call that waits for it."""
SECONDS_TO_REFUSE_REPEAT = 10.0
_SECONDS_BETWEEN_CHECKS = 0.05
_SECONDS_BETWEEN_SHORTCUT_CHECKS = 0.0001
_BUSY_SHARE_OF_CPU = 0.05

running: dict[CallLock, None] = {}
"""The calls in order of arrival, including those that wait."""
in_shortcuts: set[int] = set()
"""The threads that are in a fast path, which the engine allows only while nothing is running."""


class CallLock:
    has_started = True
    is_between_steps = False
    is_task = False
    """Its caller shares the thread with other tasks, whose callbacks may be lower on the stack."""
    blocker: CallLock | None = None
    callback: InCallback | None = None
    waiters: tuple[LockType, ...] = ()
    guest_of: tuple[CallLock, ...] = ()
    """Other threads' calls whose locks it shares, as if their callbacks had made this call."""
    _accesses: AccessSet | None = None

    def __init__(self, export: Export, values: Sequence[Any], outer: CallLock | None) -> None:
        self.export, self.values, self.outer, self.thread = export, values, outer, get_ident()

    @property
    def accesses(self) -> AccessSet:
        if (accesses := self._accesses) is None:
            accesses = self._accesses = AccessSet.of_call(self.export, self.values)
        return accesses

    def wait(self) -> None:
        # While a Python host shuts down, its other threads never run again.
        if sys.is_finalizing():
            return
        while in_shortcuts.difference([self.thread]):
            time.sleep(_SECONDS_BETWEEN_SHORTCUT_CHECKS)
        while blocker := self._find_blocker():
            self.has_started, self.guest_of = False, ()
            self.wake_waiters()
            if self.is_task and any(lock.callback for lock in list(running)):
                # The callback may need this thread to go on.
                raise Failure("the call overlaps another, and has not started", kind="busy")
            self._sleep_on(blocker)
            if blocker not in running:
                self._accesses = None
            self.has_started = True
        if borrows.of_other_threads():
            borrows.await_return(self.accesses.written)

    def wait_for_guests(self) -> None:
        for lock in list(running):
            while self in lock.guest_of and lock in running:
                self._sleep_on(lock)

    def wake_waiters(self) -> None:
        waiters, self.waiters = self.waiters, ()
        for waiter in waiters:
            waiter.release()

    def _sleep_on(self, blocker: CallLock) -> None:
        from mxloom_runtime.abi.services import poll

        waiter = allocate_lock()
        waiter.acquire()
        blocker.waiters += (waiter,)
        self.blocker = blocker
        try:
            # If both calls have backed off, the earlier one proceeds.
            if blocker in (running if blocker.has_started else self._earlier()):
                native.call_while_idle(waiter.acquire, True, _SECONDS_BETWEEN_CHECKS)
        finally:
            self.blocker = None
        poll()

    def _earlier(self) -> list[CallLock]:
        locks = list(running)
        return locks[: locks.index(self)]

    def _find_blocker(self) -> CallLock | None:
        locks = list(running)
        # First come, first served, unless a callback may be waiting for this call.
        is_fair = not self.outer and not any(lock.callback for lock in locks)
        earlier = self._earlier() if is_fair else []
        for other in reversed(locks):
            is_own = other is self or (other.thread == self.thread and not self.is_task)
            is_ahead = not is_own and (other.has_started or other in earlier)
            if is_ahead and self._overlaps(other) and not self._joins(other) and other in running:
                return other
        return None

    def _overlaps(self, other: CallLock) -> bool:
        return self._repeats(other) or self.accesses.overlaps(other.accesses)

    def _repeats(self, other: CallLock) -> bool:
        """Whether both are the same method of the same object, which it may change."""
        if self.export is not other.export or self.export.role != "method":
            return False
        if not self.values or not other.values or self.values[0] is not other.values[0]:
            return False
        rule = rule_for(self.values[0])
        return rule.changes and not rule.memory and not is_lookup(self.export)

    def _joins(self, other: CallLock) -> bool:
        """Shares the other call's lock, if that call is in a callback that allows or needs it."""
        if any(other in lock.guest_of for lock in self._outer_locks()):
            return True
        if not (callback := other.callback) or not self._is_welcome(other, callback):
            return False
        self.guest_of += (other,)
        return other.callback is callback

    def _is_welcome(self, other: CallLock, callback: InCallback) -> bool:
        if is_lookup(self.export) or self._is_awaited_by(other):
            return True
        innermost = self._innermost(other.thread)
        blocked = innermost.callback.seconds_blocked() if innermost and innermost.callback else 0.0
        if not self._repeats(other):
            return (
                other.is_between_steps
                or blocked > SECONDS_TO_ASSUME_HANDOVER
                or not self.accesses.overlaps(other.accesses, callback.lent())
            )
        # Letting it in would lose one of the two results.
        if blocked > SECONDS_TO_REFUSE_REPEAT:
            raise Failure(
                f"{self.export.key}: the same call on this object is running in another thread, "
                f"whose callback has been blocked for {blocked:.0f} seconds; it may be waiting "
                "for this call",
                kind="runtime",
            )
        return False

    def _outer_locks(self) -> Iterator[CallLock]:
        lock = self.outer
        while lock:
            yield lock
            lock = lock.outer

    def _is_awaited_by(self, other: CallLock) -> bool:
        """Whether its thread waits for this one, directly or through others."""
        thread = other.thread
        for _ in range(len(running)):
            if not (innermost := self._innermost(thread)) or not (blocker := innermost.blocker):
                return False
            if (thread := blocker.thread) == self.thread:
                return blocker is not self and blocker in running
        return False

    def _innermost(self, thread: int) -> CallLock | None:
        locks = reversed(list(running))
        return next((lock for lock in locks if lock.thread == thread and lock is not self), None)


class InCallback:
    """Wraps a callback into the host, during which the call keeps its lock."""

    _last_busy: tuple[float, float] | None = None

    def __init__(self, arguments: Sequence[Any]) -> None:
        self._arguments, self._turn = arguments, caller.current.lock
        self._cpu_clock = time.pthread_getcpuclockid(get_ident())

    def __enter__(self) -> None:
        if lock := self._turn:
            lock.callback = self
            lock.wake_waiters()

    def __exit__(self, *_: object) -> None:
        if lock := self._turn:
            lock.callback = None
            lock.wait_for_guests()
            if lock.is_between_steps:
                lock._accesses = None

    def lent(self) -> Sequence[int]:
        """The data among its arguments, which the host may pass on to other threads to read."""
        accesses = AccessSet()
        accesses.walk(self._arguments, writes_data=False)
        return list(accesses.read)

    def seconds_blocked(self) -> float:
        """The time since its thread last used the CPU."""
        try:
            now, used = time.monotonic(), time.clock_gettime(self._cpu_clock)
        except OSError:  # The callback and its thread have just ended.
            return 0.0
        since, before = self._last_busy = self._last_busy or (now, used)
        if used - before > SECONDS_TO_ASSUME_HANDOVER * _BUSY_SHARE_OF_CPU:
            self._last_busy = now, used
            return 0.0
        return now - since


@contextmanager
def between_steps() -> Iterator[None]:
    """For callbacks that run in a consistent state, so that other threads' calls may run too."""
    lock = caller.current.lock
    if lock:
        lock.is_between_steps = True
    try:
        yield
    finally:
        if lock:
            lock.is_between_steps = False


def forget_other_threads() -> None:
    """For the child of a fork, which has only the thread that forked."""
    in_shortcuts.clear()
    for lock in list(running):
        if lock.thread != get_ident():
            del running[lock]
