"""Finds the call that exposes a failed check, and builds a minimal reproduction."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import time
from collections.abc import Iterator
from pathlib import Path

from mxloom_conformance import targets
from mxloom_conformance.claims import Claim
from mxloom_conformance.protocol.transcript import Exchange
from mxloom_conformance.reproduction import expectations
from mxloom_conformance.reproduction.cutting import Cutter, Witness
from mxloom_conformance.reproduction.recording import Recording, listing
from mxloom_conformance.reproduction.replay import Replayer
from mxloom_conformance.reproduction.sequence import (
    Call,
    Expectation,
    Node,
    Sequence,
    all_calls,
    inputs,
    nodes,
    received,
    tagged,
)
from mxloom_conformance.results import Failure, Reproduction
from mxloom_toolchain import oracle
from mxloom_toolchain.errors import ToolchainError

_MOST_CANDIDATES = 8
_LARGEST_FILE_BYTES = 1 << 16
_FAILURES_GIVEN_FULL_TIME = 6
"""One bug can fail hundreds of checks, so a run's time for minimizing is this many failures'."""

Place = tuple[Node, Expectation]


@dataclasses.dataclass(frozen=True)
class Evidence:
    """The data needed to reproduce a failure."""

    target: targets.Target
    exchanges: list[Exchange]
    folder: Path
    claim: Claim | None


class Reproducer:
    """Starts and reuses its own drivers, apart from those that run the checks."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._replayers: dict[tuple[str, ...], Replayer] = {}
        self._seconds_spent = 0.0

    def close(self) -> None:
        for replayer in self._replayers.values():
            replayer.close()

    def reproduce(self, failure: Failure, evidence: Evidence, seconds: float) -> Failure:
        """With a time limit of 0, the sequence is not minimized or replayed."""
        recording = Recording(evidence.exchanges, evidence.folder)
        whole = sequence_of(recording, evidence.folder)
        candidates = expectations.candidates(recording, evidence.claim)
        places = list(itertools.islice(candidates, _MOST_CANDIDATES))
        if self._seconds_spent < seconds * _FAILURES_GIVEN_FULL_TIME:
            started = time.monotonic()
            shown = self._shrink(failure, evidence.target, whole, places, seconds)
            self._seconds_spent += time.monotonic() - started
            if shown and recording.spans_languages:
                return dataclasses.replace(shown, calls=failure.calls)
            why = "it does not recur in a new process" if places else "no one call shows it"
            return shown or dataclasses.replace(failure, unreproduced=why)
        if not places:
            return dataclasses.replace(failure, unreproduced="no one call shows it")
        node, expectation = places[0]
        node.expectation = expectation
        reproduction = Reproduction(evidence.target.name, whole)
        calls = failure.calls if recording.spans_languages else listing(whole.calls)
        return dataclasses.replace(failure, calls=calls, reproduction=reproduction)

    def _shrink(
        self,
        failure: Failure,
        target: targets.Target,
        whole: Sequence,
        places: list[Place],
        seconds: float,
    ) -> Failure | None:
        suspect = self._replayer(target)
        # Try without the stored files first, since the calls may write them.
        versions = [Sequence(whole.calls), whole] if whole.files else [whole]
        for witness in itertools.chain(self._witnesses(target), [None]):
            for sequence in versions:
                others = _disagreement(sequence, witness) if witness and not places else ()
                for node, expectation in itertools.chain(places, others):
                    node.expectation = expectation
                    trusted = witness is None or witness.replayer.replay(sequence).passed
                    if trusted and suspect.replay(sequence).actual is not None:
                        short, actual = Cutter(suspect, witness, seconds).cut(sequence)
                        shown = Reproduction(
                            target.name, _with_used_files(short), witness.name if witness else None
                        )
                        return _showing(failure, shown, actual, places)
                    node.expectation = None
        return None

    def _witnesses(self, suspect: targets.Target) -> Iterator[Witness]:
        """Reference drivers: another binding for a bug in a binding, and MXNet for the runtime."""
        others = [targets.binding("python"), targets.binding("perl")]
        if oracle.find() and not suspect.unfixed:
            others.append(targets.mxnet())
        peer_tried = False
        for other in others:
            with contextlib.suppress(ToolchainError):
                if peer_tried and not other.unfixed:
                    continue
                if (replayer := self._replayer(other)) is not self._replayer(suspect):
                    peer_tried = True
                    yield Witness(other.name, replayer, other.unfixed == suspect.unfixed)

    def _replayer(self, target: targets.Target) -> Replayer:
        command = target.command()
        key = (*command.argv, *command.env.values())
        return self._replayers.setdefault(key, Replayer(command, self._timeout))


def sequence_of(recording: Recording, folder: Path) -> Sequence:
    _drop_unmade(recording.calls)
    return _with_used_files(Sequence(recording.calls, _files(folder)))


def _showing(failure: Failure, shown: Reproduction, actual: str, places: list[Place]) -> Failure:
    """Takes the values from the shortened calls, so that they agree with their listing."""
    calls = shown.sequence.calls
    checked = next(node for node in nodes(calls) if node.expectation)
    assert checked.expectation
    # Without a place, the check was about a derived value, and the reproduction is about a call.
    called = checked.function if isinstance(checked, Call) else "the callback's arguments"
    cause = failure.cause if places else called
    failure = dataclasses.replace(failure, cause=cause, calls=listing(calls), reproduction=shown)
    if checked.expectation.kind == "survival":
        return failure
    return dataclasses.replace(
        failure,
        expected=expectations.describe(checked.expectation),
        actual=actual,
        difference=expectations.locate(checked.expectation, received(checked)),
    )


def _disagreement(sequence: Sequence, witness: Witness) -> list[Place]:
    """For a check on a derived value: the last call on which the reference driver disagrees."""
    first, again = (witness.replayer.replay(sequence).answers for _ in range(2))
    for node, answer in reversed(first.items()):
        if isinstance(node, Call) and not node.returned and answer["type"] == "result":
            return [(node, Expectation("success"))]
        if answer["type"] == "error" and isinstance(node, Call) and node.returned:
            return [(node, Expectation("error", answer.get("kind")))]
        wanted, repeated = (expectations.given(each) for each in (answer, again.get(node, {})))
        with contextlib.suppress(ValueError):
            found = expectations.difference(received(node), wanted)
            if found and not expectations.difference(repeated, wanted):
                return [(node, found)]
    return []


def _drop_unmade(calls: list[Call]) -> None:
    """Drops calls that the language cannot express, except the last: it may be the failure."""
    last = all_calls(calls)[-1:]
    for siblings in [calls, *(node.calls for node in nodes(calls) if not isinstance(node, Call))]:
        siblings[:] = [
            call
            for call in siblings
            if call in last or (call.outcome or {}).get("type") != "unrepresentable"
        ]


def _files(folder: Path) -> dict[str, str]:
    """The input files of the calls, written by the check itself or by an earlier language."""
    return {
        file.name: file.read_bytes().hex()
        for file in sorted(folder.iterdir())
        if file.is_file() and file.stat().st_size <= _LARGEST_FILE_BYTES
    }


def _with_used_files(sequence: Sequence) -> Sequence:
    """A checkpoint's files are named by their prefix."""
    named = tuple(tagged("file", [inputs(call) for call in all_calls(sequence.calls)]))
    files = {name: data for name, data in sequence.files.items() if name.startswith(named)}
    return Sequence(sequence.calls, files)
