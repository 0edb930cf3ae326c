"""Reads a job's journal, and says from it which rank made the job fail.

Each line is a rank, an event and a number. `rank_keeper.py` and the runtime write them:

| Event | Number |
|---|---|
| started | the process id |
| joined | none; it now waits for every other rank to join |
| needed | a rank for whose end its last call failed |
| blames | a rank whose refusal made its last call fail, or else itself |
| failing | none; it has begun to exit with an error |
| stuck | none; it is in a transfer with a rank that has ended |
| ended | its status, or minus the signal that killed it |
"""

from __future__ import annotations

import re
import signal
from dataclasses import dataclass
from pathlib import Path

_SIGNALLED = 128


@dataclass(frozen=True)
class Failure:
    rank: int | None
    """None if mpiexec failed without any rank reporting a failure."""
    status: int
    cause: str


class Journal:
    def __init__(self, path: Path) -> None:
        lines = re.findall(r"(\d+) (\w+) (-?\d+)\n", path.read_text())
        self._events = [(int(rank), event, int(number)) for rank, event, number in lines]
        self.ended = self.numbers("ended")

    def numbers(self, *events: str) -> dict[int, int]:
        """Each rank's latest number for these events, ordered by the rank's first such event."""
        return {rank: number for rank, event, number in self._events if event in events}

    def has_failed(self) -> bool:
        return any(self.ended.values()) or bool(self.numbers("stuck") or self._absent())

    def suspect(self) -> int | None:
        """The rank to blame: the first to fail, or the rank that made its last call fail."""
        rank = self._first_to_fail()
        return None if rank is None else self.numbers("needed", "blames").get(rank, rank)

    def failure(self) -> Failure | None:
        first, suspect = self._first_to_fail(), self.suspect()
        if first is None or suspect is None:
            cause = "ended without creating a distributed store, for which the others wait"
            return Failure(min(self._absent()), 1, cause) if self._absent() else None
        if suspect != first:
            # A rank is not to blame if it handled its error, and failed only for lack of `first`.
            is_own = self.numbers("needed", "blames").get(suspect) != first
            if is_own and self.ended.get(suspect):
                return self._failure_of(suspect)
            if self.numbers("needed").get(first) == suspect:
                cause = f"ended while rank {first} still needed it"
                return Failure(suspect, self._failure_of(first).status, cause)
        return self._failure_of(first)

    def _first_to_fail(self) -> int | None:
        for rank, event, number in self._events:
            if event in ("failing", "stuck") or (event == "ended" and number):
                return rank
        return None

    def _absent(self) -> set[int]:
        joined = self.numbers("joined").keys()
        return self.ended.keys() - joined if joined else set()

    def _failure_of(self, rank: int) -> Failure:
        if not (status := self.ended.get(rank)):
            return Failure(rank, 1, "ended with an error")
        if status > 0:
            return Failure(rank, status, f"exited with status {status}")
        cause = f"was killed by signal {-status} ({signal.strsignal(-status)})"
        return Failure(rank, _SIGNALLED - status, cause)
