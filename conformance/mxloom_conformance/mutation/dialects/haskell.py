"""Haskell."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

from mxloom_conformance.mutation.dialects.base import FREES, Call, Dialect
from mxloom_conformance.mutation.mutants import NUMBER, Wrap
from mxloom_conformance.mutation.syntax import Node, parts, text

# The optimizer would otherwise read a switch once, as it takes that for a constant.
_OPTIONS = "{-# OPTIONS_GHC -w -fno-full-laziness -fno-cse #-}\n"
_THROWS = ("throw", "throwIO", "error", "failure")
_PATTERN_FIELDS = ("pattern", "type")


class Haskell(Dialect):
    grammar = "haskell"
    closed = frozenset(
        {
            *("header", "imports", "signature", "patterns", "type_patterns", "type_application"),
            *("data_type", "newtype", "type_synomym", "type_synonym", "type_family"),
            *("type_instance", "foreign_import", "context", "fixity", "deriving_instance"),
        }
    )
    literals = frozenset({"integer", "float", "constructor"})
    strings = frozenset({"string"})
    negation = "Switches.not ({})"
    omitted = "Switches.Omitted"
    operators: ClassVar[Mapping[str, str]] = {**Dialect.operators, "==": "/=", "/=": "=="}

    def preamble(self, source: bytes, woven: str) -> list[Wrap]:
        imports = "import qualified Switches\n"
        if self.omitted in woven:
            imports += "import qualified MXLoom.Internal.Value as Switches\n"
        header, first = (re.search(rb"(?m)^%b " % word, source) for word in (b"module", b"import"))
        assert header and first
        return [
            Wrap(header.start(), len(source), _OPTIONS),
            Wrap(first.start(), len(source), imports),
        ]

    def choice(self, replacement: str) -> tuple[str, str]:
        return f"(if Switches.isOff {NUMBER} then (", f") else ({replacement}))"

    def joined(self, first: str, second: str, call: Call) -> str:
        return f"{first}, {second}" if call.reaches_runtime else f"{first} {second}"

    def is_switchable(self, node: Node) -> bool:
        """Patterns and types are parsed with the same nodes as expressions."""
        while (parent := node.parent) and node.type != "match":
            if any(parent.child_by_field_name(field) == node for field in _PATTERN_FIELDS):
                return False
            node = parent
        return node.type == "match"

    def is_message(self, node: Node) -> bool:
        return node.type == "apply" and _applied(node)[0] in _THROWS

    def condition(self, node: Node) -> Node | None:
        if node.type == "apply" and text(node.children[0]) in ("when", "unless"):
            return node.child_by_field_name("argument")
        if node.type == "boolean" and text(node) != "otherwise":
            return node
        return node.child_by_field_name("if") if node.type == "conditional" else None

    def operator_tokens(self, node: Node) -> Sequence[Node]:
        """The grammar knows no fixities, so only a whole chain of operators is an expression."""
        tokens = []
        link: Node | None = None if node.parent.type == "infix" else node
        while link and link.type == "infix":
            tokens.append(link.children[1])
            link = link.child_by_field_name("right_operand")
        return tokens

    def call(self, node: Node) -> Call | None:
        if node.type == "list" and node.parent.type == "apply":
            name = _applied(node.parent)[0]
            return Call(name, parts(node), reaches_runtime=True) if "Call.run" in name else None
        if node.type == "tuple" and node.parent.type == "list":
            # One of the settings of a record of options.
            label, value = parts(node)[:2]
            is_setting = text(label).startswith('"') and text(value).startswith("maybe Omitted")
            return Call("", [value], reaches_runtime=True) if is_setting else None
        if not _is_whole_application(node):
            return None
        name, arguments = _applied(node)
        # These only move a value to or from the wire, and no other arguments have their types.
        if name.startswith("Call.") or name in ("encode", "pure"):
            return None
        return Call(name, arguments[1:] if name == "maybe" else arguments)

    def skipping(self, node: Node) -> Wrap | None:
        is_statement = node.type == "exp" and (
            node.next_named_sibling or text(node).startswith(("when ", "unless "))
        )
        frees = _is_whole_application(node) and FREES.search(_applied(node)[0])
        if is_statement or (frees and node.parent.type != "exp"):
            return self.around(node, "Switches.skip")
        return None


def _is_whole_application(node: Node) -> bool:
    return node.type == "apply" and node.parent.child_by_field_name("function") != node


def _applied(node: Node) -> tuple[str, list[Node]]:
    arguments: list[Node] = []
    while node.type == "apply":
        node, argument = node.children[0], node.children[-1]
        if argument.type != "type_application":
            arguments.insert(0, argument)
    return text(node), arguments
