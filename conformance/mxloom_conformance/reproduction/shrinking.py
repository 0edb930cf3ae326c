"""Cuts a failure down to the calls that it needs, checking every cut by replay."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from mxloom_conformance import targets
from mxloom_conformance.claims import Claim
from mxloom_conformance.protocol.transcript import Exchange
from mxloom_conformance.reproduction import edits, expectations
from mxloom_conformance.reproduction.recording import Recording, listing
from mxloom_conformance.reproduction.replay import Replayer
from mxloom_conformance.reproduction.sequence import (
    Call,
    Expectation,
    Node,
    Sequence,
    nodes,
    received,
)
from mxloom_conformance.results import Failure
from mxloom_toolchain.errors import ToolchainError

_MOST_CANDIDATES = 8
_LARGEST_FILE_BYTES = 1 << 16


@dataclasses.dataclass(frozen=True)
class Evidence:
    """What a failure leaves behind."""

    exchanges: list[Exchange]
    folder: Path
    claim: Claim | None


class Shrinker:
    """A witness is another binding that passes the sequence, and so can vouch for a shorter one."""

    def __init__(self, target: targets.Target, timeout: float) -> None:
        self._target, self._timeout = target, timeout
        self._cleanup = contextlib.ExitStack()

    def close(self) -> None:
        self._cleanup.close()

    def shrink(self, failure: Failure, evidence: Evidence, seconds: float) -> Failure:
        """With no seconds, the sequence is kept as it is, and nothing is replayed."""
        recording = Recording(evidence.exchanges, evidence.folder)
        if recording.spans_languages:
            return dataclasses.replace(failure, unreproduced="it spans several languages")
        _drop_unmade(recording.calls)
        found = list(
            itertools.islice(expectations.candidates(recording, evidence.claim), _MOST_CANDIDATES)
        )
        versions = [Sequence(recording.calls)]
        if seconds <= 0:
            if not found:
                return dataclasses.replace(failure, unreproduced="no one call shows it")
            found[0][0].expectation = found[0][1]
            return dataclasses.replace(failure, sequence=versions[0])
        if files := _files(evidence.folder):
            versions.append(Sequence(recording.calls, files))
        for vouched in (True, False):
            for sequence in versions:
                places = itertools.chain(found, self._disagreement(sequence) if vouched else ())
                for node, expectation in places:
                    node.expectation = expectation
                    trusted = not vouched or (
                        self._witness and self._witness.replay(sequence).passed
                    )
                    if trusted and (actual := self._suspect.replay(sequence).actual) is not None:
                        if (node, expectation) not in found:
                            expected = expectations.describe(expectation)
                            failure = dataclasses.replace(failure, expected=expected, actual=actual)
                        short = self._cut(sequence, actual, vouched, seconds)
                        calls = listing(short.calls)
                        return dataclasses.replace(failure, calls=calls, sequence=short)
                    node.expectation = None
        why = "it does not recur in a new process" if found else "no one call shows it"
        return dataclasses.replace(failure, unreproduced=why)

    def _disagreement(self, sequence: Sequence) -> Iterator[tuple[Node, Expectation]]:
        """For a check on something derived: the last answer that the witness gives otherwise."""
        if self._witness is None:
            return
        for node, answer in reversed(self._witness.replay(sequence).answers.items()):
            if answer["type"] in ("result", "invoke"):
                wanted = answer.get("args", answer.get("value"))
                with contextlib.suppress(ValueError):
                    if expectation := expectations.difference(received(node), wanted):
                        break
        else:
            return
        yield node, expectation

    def _cut(self, sequence: Sequence, actual: str, vouched: bool, seconds: float) -> Sequence:
        deadline = time.monotonic() + seconds

        def holds(shorter: Sequence) -> bool:
            if vouched and self._witness and not self._witness.replay(shorter).passed:
                return False
            replay = self._suspect.replay(shorter)
            return replay.actual == actual and replay.obstacle is None

        def exhaust(propose: Callable[[list[Call]], Iterator[edits.Edit]]) -> bool:
            nonlocal sequence
            tried, improved = 0, False
            while time.monotonic() < deadline:
                edit = next(itertools.islice(propose(sequence.calls), tried, None), None)
                if edit is None:
                    break
                calls = edits.edited(sequence.calls, edit)
                if calls and holds(shorter := dataclasses.replace(sequence, calls=calls)):
                    sequence, improved = shorter, True
                else:
                    tried += 1
            return improved

        while exhaust(edits.safe_edits) | (vouched and exhaust(edits.bold_edits)):
            pass
        return sequence

    @cached_property
    def _suspect(self) -> Replayer:
        return self._start(self._target)

    @cached_property
    def _witness(self) -> Replayer | None:
        try:
            return self._start(
                targets.binding("perl" if self._target.name == "python" else "python")
            )
        except ToolchainError:
            return None

    def _start(self, target: targets.Target) -> Replayer:
        replayer = Replayer(target.command(), self._timeout)
        self._cleanup.callback(replayer.close)
        return replayer


def _drop_unmade(calls: list[Call]) -> None:
    """A call that a language could not express was never made. The last may be the failure."""
    last = [node for node in nodes(calls) if isinstance(node, Call)][-1:]
    for siblings in [calls, *(node.calls for node in nodes(calls) if not isinstance(node, Call))]:
        siblings[:] = [
            call
            for call in siblings
            if call in last or (call.outcome or {}).get("type") != "unrepresentable"
        ]


def _files(folder: Path) -> dict[str, str]:
    """Some checks write the files that their calls read."""
    return {
        file.name: file.read_bytes().hex()
        for file in sorted(folder.iterdir())
        if file.is_file() and file.stat().st_size <= _LARGEST_FILE_BYTES
    }
