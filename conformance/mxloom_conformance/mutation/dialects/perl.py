"""Perl."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from mxloom_conformance.coverage import library
from mxloom_conformance.mutation.dialects.base import Call, Dialect
from mxloom_conformance.mutation.mutants import NUMBER, Kind, Mutation, Wrap
from mxloom_conformance.mutation.syntax import Node, ancestors, text

_CALLS = ("function_call_expression", "method_call_expression", "coderef_call_expression")
_ANY_CALL = (*_CALLS, "ambiguous_function_call_expression", "func1op_call_expression")
_GUARDS = ("postfix_conditional_expression", "postfix_for_expression", "lowprec_logical_expression")
_THROWS = re.compile(r"(die|croak|[\w:$]+->(throw|_?refuse\w*))\b")
_DECLARES = re.compile(rb"[^{]*\b(my|our|state) ")
_PARAMETERS = re.compile(r"'([@%]?\w+:[^: ']+ ?)+'")


class Perl(Dialect):
    grammar = "perl"
    closed = frozenset({"ERROR", "use_statement", "use_version_statement", "pod"})
    literals = frozenset({"number"})
    strings = frozenset(
        {
            *("string_literal", "interpolated_string_literal", "heredoc_content"),
            *("match_regexp", "quoted_regexp", "substitution_regexp"),
        }
    )
    conditionals = frozenset(
        {
            *("conditional_statement", "elsif", "loop_statement"),
            *("conditional_expression", "postfix_conditional_expression"),
        }
    )
    operations = frozenset({"binary_expression", "relational_expression", "equality_expression"})
    operators: ClassVar[Mapping[str, str]] = {**Dialect.operators, "eq": "ne", "ne": "eq"}

    def mutations(self, source: bytes) -> Iterator[Mutation]:
        """A variable that is declared in a branch of a switch would not be set in the other."""
        found = super().mutations(source)
        return (each for each in found if not _DECLARES.match(source, each.start, each.end))

    def choice(self, replacement: str) -> tuple[str, str]:
        # Without the plus, the parenthesis could become the argument list of a word before it.
        return f"+(!Switches::is_on({NUMBER}) ? (", f") : ({replacement}))"

    def replacing(self, kind: Kind, node: Node, replacement: str) -> Mutation:
        """Perl writes true as 1, and 2 would be true as well."""
        is_truth = kind is Kind.CHANGE_CONSTANT and _is_flag(node)
        return super().replacing(kind, node, "0" if is_truth else replacement)

    def is_switchable(self, node: Node) -> bool:
        """A module's closing `1;` is no constant."""
        return node.type != "number" or node.parent.type != "expression_statement"

    def is_message(self, node: Node) -> bool:
        return node.type in _ANY_CALL and bool(_THROWS.match(text(node)))

    def operator_tokens(self, node: Node) -> Sequence[Node]:
        """The grammar reads `blessed $x && $y` as `blessed($x && $y)`, and Perl does not."""
        if not (tokens := super().operator_tokens(node)):
            return ()
        outer = node
        while outer.parent and outer.parent.start_byte == node.start_byte:
            outer = outer.parent
        is_misread = outer.parent and outer.parent.type == "ambiguous_function_call_expression"
        return () if is_misread else tokens

    def call(self, node: Node) -> Call | None:
        if node.type not in _CALLS:
            return None
        name, arguments = text(node.child_by_field_name("function")), _arguments(node)
        if "Internal::Call::" in name:
            return None
        plain = [each[0] for each in arguments if len(each) == 1]
        return Call(name, plain, node.child_by_field_name("invocant"))

    def skipping(self, node: Node) -> Wrap | None:
        if self.is_message(node):
            return self.around(node, "")
        statement = node
        while statement.parent and statement.parent.type in _GUARDS:
            is_effect = statement.parent.type.startswith("lowprec") != (
                statement == statement.parent.children[0]
            )
            if not is_effect:
                return None
            statement = statement.parent
        if not statement.parent or statement.parent.type != "expression_statement":
            return None
        stores = node.type == "assignment_expression"
        return self.around(node, "") if stores or node.type in _ANY_CALL else None

    def own_mutations(self, node: Node) -> Iterator[Mutation]:
        if node.type in _CALLS and not self.is_message(node):
            arguments = _arguments(node)
            for argument in (e for e in arguments if len(e) == 2 or e is arguments[-1]):
                wrap = Wrap(argument[0].start_byte, argument[-1].end_byte, *self.choice(""))
                yield Mutation(Kind.DROP_ARGUMENT, wrap.start, wrap.end, "", (wrap,))
        entry = node.parent.parent if node.type == "string_literal" else node
        if entry.type == "anonymous_array_expression" and _PARAMETERS.fullmatch(text(node)):
            # The table of signatures is read once, unless its entry is made to wait.
            lazy = Wrap(entry.start_byte, entry.end_byte, "Switches::lazily(sub { ", " })")
            siblings = entry.parent.named_children
            key = text(siblings[siblings.index(entry) - 1])[1:-1]
            for kind, parameters in _signatures(text(node)[1:-1].split(), key in _operator_keys()):
                changed = f"'{' '.join(parameters)}'"
                wraps = (lazy, self.around(node, changed))
                yield Mutation(kind, node.start_byte, node.end_byte, changed, wraps)


def _is_flag(number: Node) -> bool:
    """The 1 of a set that `map` builds, or of a flag in the table of classes and types."""
    before = number.parent.children[: number.parent.children.index(number)]
    if text(number) != "1" or not before or before[-1].type != "=>":
        return False
    outer = [each.type for each in ancestors(number)]
    is_set = outer[1:4] == ["expression_statement", "block", "map_grep_expression"]
    return is_set or text(before[-2]) in ("extensible", "is_factory")


def _arguments(call: Node) -> list[list[Node]]:
    """Each is one node, or a name and its value."""
    listed = call.child_by_field_name("arguments")
    if not listed or listed.type != "list_expression":
        return [[listed]] if listed else []
    groups = itertools.groupby(listed.children, lambda each: each.type == ",")
    return [[e for e in group if e.type != "=>"] for is_comma, group in groups if not is_comma]


@functools.cache
def _operator_keys() -> frozenset[str]:
    return frozenset(each.key for each in library().all_functions() if each.operator)


def _signatures(parameters: list[str], is_operator: bool) -> Iterator[tuple[Kind, list[str]]]:
    for at, parameter in enumerate(parameters):
        before, after = parameters[:at], parameters[at + 1 :]
        yield Kind.DROP_ARGUMENT, before + after
        if after:
            yield Kind.SWAP_ARGUMENTS, [*before, after[0], parameter, *after[1:]]
        # Perl's values do not say what they are, so the type decides how one is sent.
        # For an operator, the runtime itself reads a number from text.
        types = "bool|string" if is_operator else "int|float|bool|string"
        untyped = re.sub(rf"(?<=:)({types})\b", "any", parameter)
        if untyped != parameter:
            yield Kind.SKIP_CONVERSION, [*before, untyped, *after]
