"""Makes a sequence's calls through any driver."""

from __future__ import annotations

import tempfile
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mxloom_conformance.protocol.process import DriverError, DriverProcess, Message
from mxloom_conformance.reproduction import expectations
from mxloom_conformance.reproduction.sequence import (
    Block,
    Call,
    Node,
    Sequence,
    nodes,
    parts,
    rewritten,
    tagged,
)
from mxloom_toolchain.command import Command

_LEAVE = {"type": "throw", "token": 0}
_OUTCOMES = ("result", "error", "thrown", "unrepresentable", "fault")


@dataclass
class Replay:
    calls: int = 0
    answers: dict[Node, Message] = field(default_factory=dict)
    """In the order in which they came."""
    actual: str | None = None
    """What was found where an expectation was not met."""
    obstacle: str | None = None
    """Why an expectation could not be checked."""
    stderr: str = ""

    @property
    def passed(self) -> bool:
        return self.actual is None and self.obstacle is None


class Replayer:
    """Reuses one driver process for all sequences, and restarts it if it dies."""

    def __init__(self, command: Command, timeout: float) -> None:
        self._command, self._timeout = command, timeout
        self._process: DriverProcess | None = None

    def replay(self, sequence: Sequence) -> Replay:
        if not (self._process and self._process.running):
            try:
                self._process = DriverProcess(self._command, self._timeout)
            except DriverError as error:
                return Replay(obstacle=str(error), stderr=error.stderr)
        with tempfile.TemporaryDirectory(prefix="mxloom-") as folder:
            for name, content in sequence.files.items():
                Path(folder, name).write_bytes(bytes.fromhex(content))
            return _Player(self._process, Path(folder), sequence).play()

    def close(self) -> None:
        if self._process:
            self._process.kill()


class _MissingObjectError(Exception):
    pass


class _Player:
    def __init__(self, process: DriverProcess, folder: Path, sequence: Sequence) -> None:
        self._process, self._folder, self._sequence = process, folder, sequence
        self._replay = Replay()
        self._numbers: dict[int, int] = {}
        """The driver's number for each of the sequence's objects."""
        self._kept: set[int] = set()
        self._warnings = 0
        self._current: Call | None = None
        self._turns: dict[int | None, deque[Block]] = defaultdict(deque)
        for node in nodes(sequence.calls):
            if isinstance(node, Block) and node.callback is not None:
                self._turns[node.callback].append(node)

    def play(self) -> Replay:
        replay = self._replay
        try:
            self._make_all(self._sequence.calls)
            self._exchange({"type": "drop", "objects": sorted(self._kept)})
        except DriverError as error:
            replay.stderr = error.stderr
            if self._current and self._current.expectation:
                replay.actual = str(error)
                return replay
            replay.obstacle = str(error)
        expecting = (node for node in nodes(self._sequence.calls) if node.expectation)
        if replay.passed and any(node not in replay.answers for node in expecting):
            replay.obstacle = "the callback that holds the check was not called"
        return replay

    def _make_all(self, calls: Iterable[Call]) -> None:
        for call in calls:
            if self._replay.obstacle is None:
                try:
                    self._make(call)
                except _MissingObjectError:
                    self._replay.obstacle = f"{call.function} needs an object that no call gave"

    def _make(self, call: Call) -> None:
        outer, self._current, warnings = self._current, call, self._warnings
        args = {name: self._live(value) for name, value in call.args.items()}
        message = {"function": call.function, "receiver": self._live(call.receiver), "args": args}
        self._replay.calls += 1
        answer = self._exchange({"type": "call", **message})
        while (kind := answer.get("type")) in ("entered", "invoke"):
            answer = self._exchange(self._run_block(call, answer))
        if kind not in _OUTCOMES:
            raise self._process.abandon(f"the driver answered {call.function} with {answer!r}")
        self._current = outer
        self._replay.answers[call] = answer
        self._match(call.result, answer.get("value"))
        if call.expectation:
            warned = self._warnings > warnings
            self._note(expectations.judge_outcome(call.expectation, answer, warned))
        elif call.returned and kind != "result" and self._replay.obstacle is None:
            self._replay.obstacle = f"{call.function} gave {expectations.describe_answer(answer)}"

    def _run_block(self, call: Call, announcement: Message) -> Message:
        """Returns the message that ends the block."""
        number = announcement.get("callback")
        if announcement["type"] == "entered":
            block = next(iter(call.blocks), None)
        else:
            block = self._turns[number].popleft() if self._has_turn(number) else None
        if block is None:
            return {"type": "return", "value": None}
        self._replay.answers[block] = announcement
        self._match(block.args, announcement.get("args"))
        if block.expectation:
            self._note(expectations.judge_value(block.expectation, announcement.get("args")))
        self._make_all(block.calls)
        if block.ending is None or self._replay.obstacle:
            return _LEAVE
        try:
            return {name: self._live(value) for name, value in block.ending.items()}
        except _MissingObjectError:
            self._replay.obstacle = "a callback returns an object that no call gave"
            return _LEAVE

    def _has_turn(self, number: object) -> bool:
        return isinstance(number, int) and bool(self._turns[number])

    def _note(self, actual: str | None) -> None:
        if self._replay.actual is None:
            self._replay.actual = actual

    def _exchange(self, message: Message) -> Message:
        answer = self._process.exchange(message)
        given = tagged("object", [answer.get("value"), answer.get("args")])
        self._kept.update(number for number in given if isinstance(number, int))
        self._warnings += bool(answer.get("warnings"))
        return answer

    def _match(self, recorded: Any, live: Any) -> None:
        found = dict(parts(live))
        for path, part in parts(recorded):
            match part, found.get(path):
                case {"object": int(own)}, {"object": int(number)}:
                    self._numbers.setdefault(own, number)

    def _live(self, wire: Any) -> Any:
        def translated(part: Any) -> Any:
            match part:
                case {"object": number} if number not in self._numbers:
                    raise _MissingObjectError
                case {"object": number}:
                    return {"object": self._numbers[number]}
                case {"file": name}:
                    return str(self._folder / name)
            return part

        return rewritten(wire, translated)
