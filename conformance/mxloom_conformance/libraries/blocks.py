"""A session in which entering and leaving a block are calls, and a map keeps its order."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from mxloom_conformance.libraries.forms import Pairs
from mxloom_conformance.protocol.process import Message
from mxloom_conformance.protocol.session import Outcome, Session
from mxloom_conformance.protocol.values import Handle


class BlockSession(Session):
    def enter(self, key: str, receiver: Handle | None, args: Mapping[str, object]) -> Outcome:
        """If its type is `result`, the block is open, and was given its value."""
        answer = self._begin(key, receiver, args)
        while answer.get("type") == "invoke":
            answer = self._invoke(answer)
        if answer.get("type") == "entered":
            return Outcome(key, "result", self._decode(answer.get("value")))
        if answer.get("type") == "result":
            return Outcome(key, "fault", message="the block was never entered")
        return self._conclude(key, answer)

    def leave(self, key: str, token: int | None = None) -> Outcome:
        """With a token, the block throws."""
        ending: Message = {"type": "return", "value": None}
        return self._conclude(key, self._exchange(ending) if token is None else self._throw(token))

    def _decode(self, wire: object) -> Any:
        match wire:
            case list():
                return list(map(self._decode, wire))
            case {"map": list(pairs)} if all(isinstance(p, list) and len(p) == 2 for p in pairs):
                return Pairs(map(self._decode, pairs))
        return super()._decode(wire)

    def error_fields(self) -> list[object]:
        """Those of the error that the last call gave."""
        answer = self.transcript.exchanges[-1].answer or {}
        return list(self._decode(answer.get("fields", [])))
