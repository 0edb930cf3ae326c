"""Julia."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import ClassVar

from mxloom_conformance.mutation.dialects.base import Call, Dialect, other_constant, other_word
from mxloom_conformance.mutation.mutants import NUMBER, Kind, Mutation, Wrap
from mxloom_conformance.mutation.syntax import Node, ancestors, descendants, parts, text

_ON = f"mutant_is_on({NUMBER})"
_INTO_RUNTIME = ("call_library", "call_located")
_FUNCTIONS = ("function_definition", "arrow_function_expression", "do_clause")
_BLOCKS = (
    *("function_definition", "do_clause", "if_statement", "elseif_clause", "else_clause"),
    *("for_statement", "while_statement", "try_statement", "catch_clause", "finally_clause"),
    *("compound_statement", "let_statement", "block"),
)
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=", "===", "!==")
_SYMMETRIC = ("promote_type", "common_type", "needs_host", "isequal")
_NOT_PLAIN = ("named_argument", "splat_expression", "for_clause", "if_clause")


class Julia(Dialect):
    grammar = "julia"
    closed = frozenset(
        {
            *("ERROR", "signature", "curly_expression", "struct_definition", "macro_definition"),
            *("quote_expression", "quote_statement", "interpolation_expression"),
        }
    )
    literals = frozenset({"integer_literal", "float_literal", "boolean_literal"})
    strings = frozenset({"string_literal", "prefixed_string_literal"})
    conditionals = frozenset({"if_statement", "elseif_clause", "while_statement"})
    omitted = "Val(:omitted)"
    operators: ClassVar[Mapping[str, str]] = {**Dialect.operators, "===": "!==", "!==": "==="}

    def parse(self, source: bytes) -> Node:
        # The grammar has no constant fields, and one of them can make a whole file an error.
        return super().parse(re.sub(rb"(?m)^(    )const ", rb"\1      ", source))

    def choice(self, replacement: str) -> tuple[str, str]:
        return f"(!{_ON} ? (", f") : ({replacement}))"

    def is_switchable(self, node: Node) -> bool:
        """Code outside functions, and the workload, run once, as the package is precompiled."""
        if _signature(node):
            return True
        if _is_comparison(node) and _is_comparison(node.parent):
            # The first half of `a < b < c` is no expression.
            return False
        inner = node
        for outer in ancestors(node):
            if outer.type == "macrocall_expression" and not text(outer).startswith("GC.@preserve"):
                # Such a macro reads its arguments as syntax.
                return False
            if outer.type in _FUNCTIONS or _signature(outer):
                return inner != parts(outer)[0] and not any(map(_is_workload, ancestors(node)))
            inner = outer
        return False

    def is_message(self, node: Node) -> bool:
        return node.type == "call_expression" and text(node.children[0]) in ("throw", "error")

    def condition(self, node: Node) -> Node | None:
        return node.children[0] if node.type == "ternary_expression" else super().condition(node)

    def call(self, node: Node) -> Call | None:
        if node.type != "call_expression":
            return None
        name, listed = text(node.children[0]), node.children[1]
        given = parts(listed)
        last = next(
            (each.start_byte for each in listed.children if each.type == ";"), node.end_byte
        )
        plain = [e for e in given if _is_plain(e) and e.start_byte < last]
        if any(each.type == "for_clause" for each in given):
            return None
        keys = [at for at, each in enumerate(plain) if each.type == "string_literal"]
        if name in _INTO_RUNTIME and keys:
            return Call(name, plain[keys[0] + 1 :], reaches_runtime=True)
        named = [e for e in given if e.type == "named_argument" or e.start_byte > last]
        return Call(name, plain, options=named)

    def _swaps(self, call: Call) -> Iterator[Mutation]:
        return iter(()) if call.name in _SYMMETRIC else super()._swaps(call)

    def skipping(self, node: Node) -> Wrap | None:
        is_statement = (
            node.parent.type in _BLOCKS and node.parent.child_by_field_name("condition") != node
        )
        if node.type == "assignment":
            has_effect = node.children[0].type in ("field_expression", "index_expression")
        elif node.type == "call_expression":
            # The last expression of a block may be its value.
            has_effect = bool(node.next_named_sibling) or node.parent.type != "function_definition"
        else:
            has_effect = node.type == "compound_assignment_expression"
        if (is_statement and has_effect) or self.is_message(node):
            return self.around(node, "nothing")
        return None

    def own_mutations(self, node: Node) -> Iterator[Mutation]:
        signature = _signature(node)
        for parameter in descendants(signature) if signature else ():
            if parameter.type == "named_argument":
                value = parameter.children[-1]
                old = text(value)
                if value.type == "quote_expression":
                    new: str | None = f'Symbol("{other_word(old[1:], "")}")'
                elif value.type == "string_literal":
                    new = f'"{other_word(old[1:-1], "")}"'
                else:
                    new = other_constant(old)
                if new:
                    yield self.replacing(Kind.CHANGE_DEFAULT, value, new)


def _is_plain(argument: Node) -> bool:
    """`$(names...)` in `@eval` stands for several arguments."""
    return argument.type not in _NOT_PLAIN and not re.fullmatch(r"\$\(.*\.\.\.\)", text(argument))


def _is_workload(node: Node) -> bool:
    return node.type == "function_definition" and text(parts(node)[0]) == "workload()"


def _is_comparison(node: Node) -> bool:
    return node.type == "binary_expression" and text(node.children[1]) in _COMPARISONS


def _signature(node: Node) -> Node | None:
    """The signature of a definition in the long or the short form."""
    if node.type == "function_definition":
        return parts(node)[0]
    if node.type != "assignment":
        return None
    head = node.children[0]
    while head.type in ("where_expression", "typed_expression"):
        head = head.children[0]
    return head if head.type == "call_expression" else None
