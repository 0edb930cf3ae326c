"""Minimizes a failing sequence by removing calls, and checks each removal by replaying it."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import time
from collections.abc import Callable, Iterator
from typing import Any

from mxloom_conformance.reproduction import edits, expectations
from mxloom_conformance.reproduction.replay import Replay, Replayer
from mxloom_conformance.reproduction.sequence import Call, Node, Sequence, children, nodes, received

_UNKNOWN = {"object": 0}
"""An object that only the replay gave, so no recorded call refers to it."""


@dataclasses.dataclass(frozen=True)
class Witness:
    """A reference driver on which the sequence passes. It confirms that a shorter one is valid."""

    name: str
    replayer: Replayer
    is_peer: bool
    """Whether it should agree with the failing driver on all calls, so its results can be used."""


class Cutter:
    def __init__(self, suspect: Replayer, witness: Witness | None, seconds: float) -> None:
        self._suspect, self._witness = suspect, witness
        self._deadline = time.monotonic() + seconds
        self._last = Replay()
        """The replay of the shortest sequence so far."""

    def cut(self, sequence: Sequence) -> tuple[Sequence, str]:
        """Returns the minimized sequence, and the failing driver's actual result."""
        self._last = self._suspect.replay(sequence)
        proposers = [edits.safe_edits, *([edits.bold_edits] if self._witness else [])]
        while True:
            before = sequence
            for propose in proposers:
                sequence = self._exhaust(sequence, propose)
            if sequence is before:
                self._refresh()
                return sequence, str(self._last.actual)

    def _exhaust(
        self, sequence: Sequence, propose: Callable[[list[Call]], Iterator[edits.Edit]]
    ) -> Sequence:
        tried = 0
        while time.monotonic() < self._deadline:
            edit = next(itertools.islice(propose(sequence.calls), tried, None), None)
            if edit is None:
                break
            calls = edits.edited(sequence.calls, edit)
            if calls and self._holds(shorter := dataclasses.replace(sequence, calls=calls)):
                sequence = shorter
            else:
                tried += 1
        return sequence

    def _holds(self, sequence: Sequence) -> bool:
        witness = self._witness
        vouched = witness.replayer.replay(sequence) if witness else Replay()
        if vouched.obstacle or not (vouched.passed or (witness and witness.is_peer)):
            return False
        replay = self._suspect.replay(sequence)
        if replay.obstacle:
            return False
        if not vouched.passed:
            if not (witness and _expect_anew(sequence, replay, vouched)):
                return False
            # Random values differ from one replay to the next.
            if not witness.replayer.replay(sequence).passed:
                return False
            replay = self._suspect.replay(sequence)
        checked = _checked(sequence).expectation
        may_change = witness and witness.is_peer and checked and checked.of_value
        if replay.actual is None or replay.obstacle:
            return False
        if replay.actual != self._last.actual and not (may_change and _returned(replay, sequence)):
            return False
        self._last = replay
        return True

    def _refresh(self) -> None:
        """Updates the recorded results, which change when calls are removed."""
        for node, answer in self._last.answers.items():
            # Objects keep their recorded numbers, by which later calls refer to them.
            value = _renumbered(expectations.given(answer), received(node))
            if not isinstance(node, Call):
                node.args = value or []
            elif node.outcome:
                node.outcome = {**answer, "value": value} if "value" in answer else answer


def _renumbered(live: Any, recorded: Any) -> Any:
    known = children(recorded)
    match live:
        case {"object": _}:
            return recorded if isinstance(recorded, dict) and "object" in recorded else _UNKNOWN
        case list():
            return [_renumbered(item, known.get(at)) for at, item in enumerate(live)]
        case {"map": _}:
            return {"map": [[k, _renumbered(v, known.get(k))] for k, v in children(live).items()]}
    return live


def _checked(sequence: Sequence) -> Node:
    return next(node for node in nodes(sequence.calls) if node.expectation)


def _returned(replay: Replay, sequence: Sequence) -> bool:
    return replay.answers.get(_checked(sequence), {}).get("type") in ("result", "invoke")


def _expect_anew(sequence: Sequence, suspect: Replay, witness: Replay) -> bool:
    """Expect the reference driver's result, if the failing driver's differs from it."""
    node = _checked(sequence)
    old = node.expectation
    if old and old.of_value and _returned(suspect, sequence) and _returned(witness, sequence):
        actual, wanted = (expectations.given(each.answers[node]) for each in (suspect, witness))
        with contextlib.suppress(ValueError):
            new = expectations.difference(actual, wanted)
            if new and (new.kind, new.path) == (old.kind, old.path):
                node.expectation = new
                return True
    return False
