"""A sequence of calls as a tree, with its expectations. Values are in the protocol's JSON form."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from mxloom_conformance.claims import OutcomeKind
from mxloom_conformance.protocol.process import Message


@dataclass(frozen=True)
class Expectation:
    kind: OutcomeKind | Literal["equal", "close", "length", "absent"]
    value: Any = None
    path: tuple[int | str, ...] = ()
    """Positions and keys that lead to the part that is compared."""
    tolerance: float = 0.0
    containing: str = ""

    @property
    def of_value(self) -> bool:
        return self.kind in ("equal", "close", "length", "absent")


@dataclass(eq=False)
class Block:
    """The body of a scope, or one invocation of a callback."""

    callback: int | None = None
    args: list[Any] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    ending: Message | None = None
    """A `return` or a `throw`. None if the sequence ends inside the block."""
    expectation: Expectation | None = None
    """The expectation about the callback's arguments."""


@dataclass(eq=False)
class Call:
    function: str
    receiver: Any = None
    args: dict[str, Any] = field(default_factory=dict)
    blocks: list[Block] = field(default_factory=list)
    outcome: Message | None = None
    """None if the sequence ends inside the call."""
    expectation: Expectation | None = None
    observation: bool = False
    """Whether the call only reads state, to compare it with the model's."""

    @property
    def returned(self) -> bool:
        return self.outcome is not None and self.outcome["type"] == "result"

    @property
    def result(self) -> Any:
        return self.outcome.get("value") if self.outcome else None


Node = Call | Block


@dataclass(frozen=True)
class Sequence:
    calls: list[Call]
    files: Mapping[str, str] = field(default_factory=dict)
    """The initial files, as hex by name. A call refers to one as `{"file": name}`."""


def nodes(calls: Iterable[Call]) -> Iterator[Node]:
    """Every call and block, in the order in which they begin."""
    for call in calls:
        yield call
        for block in call.blocks:
            yield block
            yield from nodes(block.calls)


def all_calls(calls: Iterable[Call]) -> list[Call]:
    return [node for node in nodes(calls) if isinstance(node, Call)]


def received(node: Node) -> Any:
    """What the driver gave at this node."""
    return node.args if isinstance(node, Block) else node.result


def children(wire: Any) -> dict[Any, Any]:
    """The parts of a list by position, or those of a map by key."""
    match wire:
        case list():
            return dict(enumerate(wire))
        case {"map": list(pairs)}:
            keyed = (pair for pair in pairs if isinstance(pair, list) and len(pair) == 2)
            return {key: item for key, item in keyed if isinstance(key, int | str)}
    return {}


def parts(wire: Any, path: tuple[int | str, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """A value and everything inside it, each with its path."""
    yield path, wire
    for step, child in children(wire).items():
        yield from parts(child, (*path, step))


def tagged(tag: str, wire: Any) -> Iterator[Any]:
    """The value of every `{tag: ...}` nested in a value."""
    match wire:
        case dict() if tag in wire:
            yield wire[tag]
        case dict():
            yield from tagged(tag, list(wire.values()))
        case list():
            for item in wire:
                yield from tagged(tag, item)


def inputs(call: Call) -> list[Any]:
    return [call.receiver, *call.args.values()]


def rewritten(wire: Any, change: Callable[[Any], Any]) -> Any:
    """A copy with `change` applied to every leaf."""
    match wire:
        case list():
            return [rewritten(item, change) for item in wire]
        case {"map": pairs}:
            return {"map": rewritten(pairs, change)}
    return change(wire)
