"""Python, for the binding and the runtime."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import ClassVar

from mxloom_conformance.mutation.dialects.base import Call, Dialect, other_constant, other_word
from mxloom_conformance.mutation.mutants import NUMBER, Kind, Mutation, Wrap
from mxloom_conformance.mutation.syntax import Node, ancestors, parts, text

_ON = f"mutant_is_on({NUMBER})"
_INTO_RUNTIME = ("call", "call_located", "Scope", "self._construct")
_NOT_PLAIN = ("keyword_argument", "list_splat", "dictionary_splat")


class Python(Dialect):
    grammar = "python"
    closed = frozenset({"type", "case_pattern", "parameters", "lambda_parameters"})
    literals = frozenset({"integer", "float", "true", "false"})
    strings = frozenset({"string"})
    conditionals = frozenset({"if_statement", "elif_clause", "while_statement"})
    operations = frozenset({"binary_operator", "boolean_operator", "comparison_operator"})
    negation = "not ({})"
    omitted = "__import__('mxloom')._support.values.REQUIRED"
    operators: ClassVar[Mapping[str, str]] = {**Dialect.operators, "and": "or", "or": "and"}

    def choice(self, replacement: str) -> tuple[str, str]:
        return "((", f") if not {_ON} else ({replacement}))"

    def is_switchable(self, node: Node) -> bool:
        """The grammar sometimes reads `*f(x)` as a call of `*f`."""
        return node.type != "call" or not node.text.startswith(b"*")

    def is_message(self, node: Node) -> bool:
        return node.type == "raise_statement"

    def condition(self, node: Node) -> Node | None:
        if node.type == "conditional_expression":
            return parts(node)[1]
        found = parts(node)[0] if node.type == "if_clause" else super().condition(node)
        # A parent and a child that changed places could fork without end.
        is_left = text(found).endswith("TYPE_CHECKING") or "os.fork()" in text(found)
        return None if is_left else found

    def call(self, node: Node) -> Call | None:
        listed = node.child_by_field_name("arguments")
        if node.type != "call" or not listed or listed.type != "argument_list":
            return None
        function = node.children[0]
        name, given = text(function), parts(listed)
        plain = [each for each in given if each.type not in _NOT_PLAIN]
        if plain and plain[0].type == "string" and name in _INTO_RUNTIME:
            return Call(name, plain[1:], reaches_runtime=True)
        options = [each for each in given if each.type == "keyword_argument"]
        is_class = text(function.child_by_field_name("attribute"))[:1].isupper()
        return Call(
            name, plain, None if is_class else function.child_by_field_name("object"), options
        )

    def skipping(self, node: Node) -> Wrap | None:
        if node.type == "expression_statement":
            inner = node.children[0]
            stores = inner.type == "assignment" and inner.children[0].type in (
                "attribute",
                "subscript",
            )
            if not stores and inner.type not in ("call", "augmented_assignment"):
                return None
        elif node.type not in ("raise_statement", "delete_statement"):
            return None
        return Wrap(node.start_byte, node.end_byte, f"if not {_ON}: ")

    def own_mutations(self, node: Node) -> Iterator[Mutation]:
        """Python evaluates a default once, so the body chooses it in place of a marker."""
        if node.type != "function_definition":
            return
        body = parts(node.child_by_field_name("body"))
        first = next((s for s in body if s.children[0].type not in ("string", "ellipsis")), None)
        for parameter in parts(node.child_by_field_name("parameters")) if first else ():
            if first and (value := parameter.child_by_field_name("value")):
                name, old = text(parameter.children[0]), text(value)
                is_word = value.type == "string"
                new = repr(other_word(old[1:-1], text(parameter))) if is_word else None
                if new := new or other_constant(old):
                    chosen = f"if {name} is mutant_unset: {name} = {new} if {_ON} else {old}\n"
                    wraps = (
                        Wrap(value.start_byte, value.end_byte, "mutant_unset", replaces=True),
                        Wrap(first.start_byte, node.end_byte + 1, chosen + _indentation(first)),
                    )
                    yield Mutation(
                        Kind.CHANGE_DEFAULT, value.start_byte, value.end_byte, new, wraps
                    )


def _indentation(statement: Node) -> str:
    return "    " * sum(each.type == "block" for each in ancestors(statement))
