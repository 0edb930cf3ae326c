"""C, for the native part of the Perl binding."""

from __future__ import annotations

import re

from mxloom_conformance.mutation.dialects.base import Call, Dialect
from mxloom_conformance.mutation.mutants import NUMBER, Wrap
from mxloom_conformance.mutation.syntax import Node, ancestors, parts, text

_ON = f"mutant_is_on({NUMBER})"
_PERL_CONTEXT = re.compile(rb"\b[ap]THX_?(?=\W)")


class C(Dialect):
    grammar = "c"
    closed = frozenset({"ERROR", "array_declarator", "enumerator_list", "sizeof_expression"})
    literals = frozenset({"number_literal", "true", "false"})
    strings = frozenset({"string_literal"})
    conditionals = frozenset({"if_statement", "while_statement", "conditional_expression"})

    def parse(self, source: bytes) -> Node:
        # These macros expand to an argument and its comma, which no grammar of C accepts.
        return super().parse(_PERL_CONTEXT.sub(lambda found: b" " * len(found[0]), source))

    def preamble(self, source: bytes, woven: str) -> list[Wrap]:
        return [Wrap(0, len(source), '#include "switches.h"\n')]

    def choice(self, replacement: str) -> tuple[str, str]:
        return f"(!{_ON} ? (", f") : ({replacement}))"

    def is_switchable(self, node: Node) -> bool:
        return any(each.type == "function_definition" for each in ancestors(node))

    def is_message(self, node: Node) -> bool:
        return node.type == "call_expression" and text(node).startswith("croak")

    def call(self, node: Node) -> Call | None:
        if node.type != "call_expression":
            return None
        return Call(text(node.children[0]), parts(node.child_by_field_name("arguments")))

    def skipping(self, node: Node) -> Wrap | None:
        if node.type != "expression_statement" or node.children[0].type == "identifier":
            return None
        return Wrap(node.start_byte, node.end_byte, f"{{ if (!{_ON}) {{ ", " } }")
