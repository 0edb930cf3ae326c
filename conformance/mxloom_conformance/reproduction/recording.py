"""From a transcript to a sequence, and back to a listing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from mxloom_conformance.protocol.transcript import Exchange, Transcript
from mxloom_conformance.reproduction.sequence import Block, Call, Node, rewritten


class Recording:
    """The calls of a transcript, from the last switch of language up to the failure."""

    def __init__(self, exchanges: Iterable[Exchange], folder: Path) -> None:
        self.calls: list[Call] = []
        self.answered: list[Node] = []
        """In the order in which the driver gave their results or arguments."""
        self.spans_languages = False
        """Whether calls in another language came before these."""
        self._prefix = f"{folder}/"
        self._open: list[Call] = []
        exchanges = list(exchanges)
        # Drop the messages that only unwound the open blocks after the failure.
        while exchanges and exchanges[-1].hidden and exchanges[-1].sent["type"] != "call":
            exchanges.pop()
        for exchange in exchanges:
            self._add(exchange)
        self.unfinished = self._open[-1] if self._open else None
        """The innermost call that has no outcome."""

    def _add(self, exchange: Exchange) -> None:
        siblings = self._open[-1].blocks[-1].calls if self._open else self.calls
        match exchange.sent:
            case {"type": "call", "function": function, "receiver": receiver, "args": args}:
                args = {name: rewritten(value, self._relative) for name, value in args.items()}
                siblings.append(Call(function, receiver, args, observation=exchange.hidden))
                self._open.append(siblings[-1])
            case {"type": "return" | "throw"}:
                self._open[-1].blocks[-1].ending = exchange.sent
            case {"type": "hand over"}:
                self.spans_languages |= bool(self.calls)
                self.calls, self.answered = [], []
                return
            case _:
                return
        call = self._open[-1]
        match exchange.answer:
            case {"type": "entered"}:
                call.blocks.append(Block())
            case {"type": "invoke", "callback": int(number), "args": list(args)}:
                call.blocks.append(Block(number, args))
                self.answered.append(call.blocks[-1])
            case {"type": str()} as outcome:
                call.outcome = outcome
                self.answered.append(self._open.pop())

    def _relative(self, wire: Any) -> Any:
        inside = isinstance(wire, str) and wire.startswith(self._prefix)
        return {"file": wire.removeprefix(self._prefix)} if inside else wire


def listing(calls: Iterable[Call]) -> tuple[str, ...]:
    transcript = Transcript()
    transcript.exchanges = list(_exchanges(calls))
    return tuple(transcript.listing())


def _exchanges(calls: Iterable[Call]) -> Iterator[Exchange]:
    for call in calls:
        args = {name: rewritten(value, _file_name) for name, value in call.args.items()}
        sent = {"type": "call", "function": call.function, "receiver": call.receiver, "args": args}
        for block in call.blocks:
            kind = "entered" if block.callback is None else "invoke"
            answer = {"type": kind, "callback": block.callback, "args": block.args}
            yield Exchange(sent, answer, failed=block.expectation is not None)
            yield from _exchanges(block.calls)
            if block.ending is None:
                return
            sent = block.ending
        yield Exchange(sent, call.outcome, failed=call.expectation is not None)


def _file_name(wire: Any) -> Any:
    return wire["file"] if isinstance(wire, dict) and "file" in wire else wire
