"""C, for the native part of the Perl binding."""

from __future__ import annotations

import re

from mxloom_conformance.mutation.dialects.base import Call, Dialect
from mxloom_conformance.mutation.mutants import NUMBER, Wrap
from mxloom_conformance.mutation.syntax import Node, ancestors, parts, text

_ON = f"mutant_is_on({NUMBER})"
_DECLARED_CONTEXT = re.compile(rb"\bpTHX_?")


class C(Dialect):
    grammar = "c"
    closed = frozenset({"ERROR", "array_declarator", "enumerator_list", "sizeof_expression"})
    literals = frozenset({"number_literal", "true", "false"})
    strings = frozenset({"string_literal"})
    conditionals = frozenset({"if_statement", "while_statement", "conditional_expression"})

    def parse(self, source: bytes) -> Node:
        # These macros expand to an argument and its comma, which no grammar of C accepts.
        source = _DECLARED_CONTEXT.sub(lambda found: b" " * len(found[0]), source)
        return super().parse(source.replace(b"aTHX_", b"aTHX,"))

    def preamble(self, source: bytes, woven: str) -> list[Wrap]:
        return [Wrap(0, len(source), '#include "switches.h"\n')]

    def choice(self, replacement: str) -> tuple[str, str]:
        return f"(!{_ON} ? (", f") : ({replacement.replace('aTHX,', 'aTHX_')}))"

    def is_switchable(self, node: Node) -> bool:
        is_directive = (
            node.parent and node.parent.type == "preproc_if" and "statement" not in node.type
        )
        return not is_directive and any(e.type == "function_definition" for e in ancestors(node))

    def is_message(self, node: Node) -> bool:
        return node.type == "call_expression" and text(node).startswith("croak")

    def call(self, node: Node) -> Call | None:
        if node.type != "call_expression":
            return None
        given = parts(node.child_by_field_name("arguments"))
        return Call(text(node.children[0]), [each for each in given if text(each) != "aTHX"])

    def skipping(self, node: Node) -> Wrap | None:
        if node.type != "expression_statement" or node.children[0].type == "identifier":
            return None
        return Wrap(node.start_byte, node.end_byte, f"{{ if (!{_ON}) {{ ", " } }")
