"""The mutation operators, which are the same in every language."""

from __future__ import annotations

import abc
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from mxloom_conformance.coverage import library
from mxloom_conformance.mutation.mutants import Kind, Mutation, Wrap
from mxloom_conformance.mutation.syntax import Node, descendants, parse, text

FREES = re.compile(r"(?i)release|free|dispos|finaliz|close|forget|refcnt_dec|mortal")
_CHECKS = re.compile(r"(?i)check(?!point)|assert|require|refuse|validate")
_THROWS = re.compile(r"\b(raise|throw|throwIO|croak|die)\b")
_COMMUTATIVE = re.compile(r"(?i)\b(min|max|minimum|maximum|add|multiply|equals|referenceequals)$")
_TRUTHS = {"true": "false", "false": "true", "True": "False", "False": "True"}
_NUMBER = re.compile(r"(-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)([fFLuU]*)")


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Sequence[Node]
    """The positional ones that are plain expressions."""
    receiver: Node | None = None
    options: Sequence[Node] = ()
    """The named arguments."""
    has_value: bool = True
    reaches_runtime: bool = False
    """The arguments are those of a function of the spec, so any of them can be omitted."""


class Dialect(abc.ABC):
    grammar: ClassVar[str]
    closed: ClassVar[frozenset[str]]
    """The types of node in which nothing is mutated, such as types, patterns and strings."""
    literals: ClassVar[frozenset[str]]
    strings: ClassVar[frozenset[str]]
    conditionals: ClassVar[frozenset[str]] = frozenset()
    """The types of node that have a field `condition`."""
    operations: ClassVar[frozenset[str]] = frozenset({"binary_expression"})
    negation: ClassVar[str] = "!({})"
    omitted: ClassVar[str] = ""
    """The value that tells the runtime to use a parameter's default."""
    operators: ClassVar[Mapping[str, str]] = {
        "<": "<=",
        "<=": "<",
        ">": ">=",
        ">=": ">",
        "==": "!=",
        "!=": "==",
        "+": "-",
        "-": "+",
        "*": "/",
        "/": "*",
        "&&": "||",
        "||": "&&",
    }

    def mutations(self, source: bytes) -> Iterator[Mutation]:
        for node in descendants(self.parse(source), self._is_closed):
            if self.is_switchable(node):
                yield from self._mutations_of(node)

    def parse(self, source: bytes) -> Node:
        return parse(self.grammar, source)

    def preamble(self, source: bytes, woven: str) -> list[Wrap]:
        """What else a file with mutants needs. `woven` is the text that they add."""
        return []

    @abc.abstractmethod
    def choice(self, replacement: str) -> tuple[str, str]:
        """The text before and after an expression, which replaces it while the switch is on."""

    @abc.abstractmethod
    def call(self, node: Node) -> Call | None: ...

    @abc.abstractmethod
    def skipping(self, node: Node) -> Wrap | None:
        """For a statement that is run for its effect, what skips it while the switch is on."""

    def own_mutations(self, node: Node) -> Iterator[Mutation]:
        """Those that depend on the language, such as changed defaults."""
        return iter(())

    def is_switchable(self, node: Node) -> bool:
        return True

    def is_message(self, node: Node) -> bool:
        """Whether it makes an error. No wording is promised, so nothing inside is mutated."""
        return False

    def condition(self, node: Node) -> Node | None:
        return node.child_by_field_name("condition") if node.type in self.conditionals else None

    def operator_tokens(self, node: Node) -> Sequence[Node]:
        return node.children[1:-1] if node.type in self.operations else ()

    def around(self, node: Node, replacement: str) -> Wrap:
        return Wrap(node.start_byte, node.end_byte, *self.choice(replacement))

    def around_argument(self, call: Call, node: Node, replacement: str) -> Wrap:
        return self.around(node, replacement)

    def replacing(self, kind: Kind, node: Node, replacement: str) -> Mutation:
        wrap = self.around(node, replacement)
        return Mutation(kind, node.start_byte, node.end_byte, replacement, (wrap,))

    def _is_closed(self, node: Node) -> bool:
        kind = node.type
        return kind in self.closed or kind in self.strings or self.is_message(node)

    def _mutations_of(self, node: Node) -> Iterator[Mutation]:
        yield from self.own_mutations(node)
        if wrap := self.skipping(node):
            yield Mutation(_kind_of_skip(text(node)), wrap.start, wrap.end, "", (wrap,))
        if self._is_closed(node):
            return
        if node.type in self.literals and (other := other_constant(text(node))):
            yield self.replacing(Kind.CHANGE_CONSTANT, node, other)
        if condition := self.condition(node):
            negated = self.negation.format(text(condition))
            yield self.replacing(Kind.NEGATE_CONDITION, condition, negated)
        for token in self.operator_tokens(node):
            if other := self.operators.get(text(token)):
                yield self.replacing(Kind.CHANGE_OPERATOR, node, spliced(node, token, other))
        if call := self.call(node):
            yield from self._drops(node, call)
            yield from self._swaps(call)
            yield from self._unwrapping(node, call)

    def _drops(self, node: Node, call: Call) -> Iterator[Mutation]:
        for option in call.options:
            yield self.replacing(Kind.DROP_ARGUMENT, node, _without(node, option))
        for argument in call.arguments if call.reaches_runtime else ():
            wrap = self.around_argument(call, argument, self.omitted)
            yield Mutation(Kind.DROP_ARGUMENT, wrap.start, wrap.end, self.omitted, (wrap,))

    def _swaps(self, call: Call) -> Iterator[Mutation]:
        if _COMMUTATIVE.search(call.name):
            return
        for first, second in itertools.pairwise(call.arguments):
            if first.text != second.text:
                wraps = (
                    self.around_argument(call, first, text(second)),
                    self.around_argument(call, second, text(first)),
                )
                swapped = self.joined(text(second), text(first), call)
                yield Mutation(
                    Kind.SWAP_ARGUMENTS, first.start_byte, second.end_byte, swapped, wraps
                )

    def joined(self, first: str, second: str, call: Call) -> str:
        return f"{first}, {second}"

    def _unwrapping(self, node: Node, call: Call) -> Iterator[Mutation]:
        """Replaces a call by the one value that it works on."""
        if (
            call.reaches_runtime
            or not call.has_value
            or self.skipping(node)
            or self.skipping(node.parent)
        ):
            return
        values = [each for each in (call.receiver, *call.arguments) if each and self._varies(each)]
        if len(values) == 1 and text(values[0]) not in ("self", "this", "$self", "cls", "$class"):
            yield self.replacing(Kind.SKIP_CONVERSION, node, text(values[0]))

    def _varies(self, node: Node) -> bool:
        """Constants, classes and modules do not, and their names are capitalized or well known."""
        is_literal = node.type in self.literals or node.type in self.strings
        return not is_literal and not re.fullmatch(r"[A-Z][\w:.]*|np|xp|math|os", text(node))


def other_constant(literal: str) -> str | None:
    """The opposite truth, an integer plus one, or a fraction made larger by half."""
    if literal in _TRUTHS:
        return _TRUTHS[literal]
    if not (number := _NUMBER.fullmatch(literal)):
        return None
    digits, suffix = number.groups()
    if digits.lstrip("-").isdigit():
        return f"{int(digits) + 1}{suffix}"
    return f"{float(digits) * 1.5 or 0.5!r}{suffix}"


def other_word(word: str, declaration: str) -> str:
    """Another value of the word's enum, and for any other word a longer one."""
    enums = [
        each for each in library().enums.values() if word in each.values and len(each.values) > 1
    ]
    if not enums:
        return f"{word}x"
    values = max(enums, key=lambda enum: enum.name in declaration).values
    return values[values.index(word) - 1]


def spliced(node: Node, part: Node, replacement: str) -> str:
    head, tail = _beside(node, part)
    return head + replacement + tail


def _without(node: Node, argument: Node) -> str:
    head, tail = _beside(node, argument)
    return head + re.sub(r"\A\s*,", "", tail)


def _beside(node: Node, part: Node) -> tuple[str, str]:
    whole, offset = node.text, node.start_byte
    return whole[: part.start_byte - offset].decode(), whole[part.end_byte - offset :].decode()


def _kind_of_skip(statement: str) -> Kind:
    called = re.split(r"[(=]", statement)[0]
    if _THROWS.search(statement) or _CHECKS.search(called):
        return Kind.SKIP_CHECK
    return Kind.SKIP_FREE if FREES.search(called) else Kind.SKIP_STATEMENT
