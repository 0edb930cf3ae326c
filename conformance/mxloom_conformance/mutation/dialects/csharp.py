"""C#."""

from __future__ import annotations

from collections.abc import Iterator

from mxloom_conformance.mutation.dialects.base import Call, Dialect, other_constant, other_word
from mxloom_conformance.mutation.mutants import NUMBER, Kind, Mutation, Wrap
from mxloom_conformance.mutation.syntax import Node, descendants, parts, text

_ON = f"global::Switches.IsOn({NUMBER})"
_CALLS = ("invocation_expression", "object_creation_expression", "constructor_initializer")
_INHERITED = frozenset({"virtual", "override", "abstract"})


class CSharp(Dialect):
    grammar = "c_sharp"
    closed = frozenset(
        {
            *("parameter_list", "attribute_list", "enum_declaration"),
            *("constant_pattern", "relational_pattern"),
        }
    )
    literals = frozenset({"integer_literal", "real_literal", "boolean_literal"})
    strings = frozenset({"string_literal", "interpolated_string_expression"})
    conditionals = frozenset({"if_statement", "while_statement", "conditional_expression"})
    omitted = "Values.Omitted"

    def preamble(self, source: bytes, woven: str) -> list[Wrap]:
        return [Wrap(0, len(source), "#pragma warning disable\n")]

    def choice(self, replacement: str) -> tuple[str, str]:
        return f"(!{_ON} ? (", f") : ({replacement}))"

    def around_argument(self, call: Call, node: Node, replacement: str) -> Wrap:
        if not call.reaches_runtime:
            return self.around(node, replacement)
        before, after = self.choice(replacement)
        return Wrap(node.start_byte, node.end_byte, f"{before[:-1]}(object?)(", after)

    def is_message(self, node: Node) -> bool:
        return node.type in ("throw_statement", "throw_expression")

    def call(self, node: Node) -> Call | None:
        if node.type == "collection_expression":
            is_sent = node.parent.type == "argument" and text(node.parent.parent).lstrip(
                "( \n"
            ).startswith('"')
            items = [each.children[0] for each in parts(node)]
            plain = [each.children[0] for each in items if each.type == "expression_element"]
            return Call("", plain, reaches_runtime=True) if is_sent else None
        listed = next((each for each in node.children if each.type == "argument_list"), None)
        if not listed or node.type not in (*_CALLS, "implicit_object_creation_expression"):
            return None
        plain = [each.children[0] for each in parts(listed) if len(each.children) == 1]
        if any(each.type == "collection_expression" for each in plain):
            return None
        function = node.child_by_field_name("function")
        if text(function) == "nameof":
            return None
        receiver = function and function.child_by_field_name("expression")
        # Beside its argument, `new(x)` would take that one's type even while the switch is off.
        has_value = node.type in ("invocation_expression", "object_creation_expression")
        return Call(text(function), plain, receiver, has_value=has_value)

    def skipping(self, node: Node) -> Wrap | None:
        if node.type not in ("expression_statement", "throw_statement"):
            return None
        return Wrap(node.start_byte, node.end_byte, f"{{ if (!{_ON}) ", " }")

    def own_mutations(self, node: Node) -> Iterator[Mutation]:
        """A default is compiled into callers, so it becomes null, and each use of it chooses."""
        if node.type not in ("method_declaration", "constructor_declaration"):
            return
        if _INHERITED.intersection(text(each) for each in node.children if each.type == "modifier"):
            return
        listed = node.child_by_field_name("parameters")
        for parameter in (each for each in parts(listed) if each.type == "parameter"):
            kind, value = parameter.child_by_field_name("type"), parameter.children[-1]
            if not listed or not kind or parameter.children[-2].type != "=":
                continue
            if "[Caller" in text(parameter) or not (new := _other_default(value, text(kind))):
                continue
            name = text(parameter.child_by_field_name("name"))
            chosen = f" ?? ({_ON} ? {new} : {text(value)}))"
            wraps = (
                Wrap(kind.start_byte, kind.end_byte, "", "" if text(kind).endswith("?") else "?"),
                Wrap(value.start_byte, value.end_byte, "null", replaces=True),
                *(
                    Wrap(use.start_byte, use.end_byte, "(", chosen)
                    for use in descendants(node)
                    if use.start_byte > listed.end_byte and _is_use(use, name)
                ),
            )
            yield Mutation(Kind.CHANGE_DEFAULT, value.start_byte, value.end_byte, new, wraps)


def _other_default(value: Node, kind: str) -> str | None:
    if value.type == "string_literal":
        return f'"{other_word(text(value)[1:-1], kind)}"'
    if value.type == "member_access_expression" and text(value).startswith(f"{kind.rstrip('?')}."):
        return f"({kind.rstrip('?')})((int){text(value)} ^ 1)"
    return other_constant(text(value))


def _is_use(node: Node, name: str) -> bool:
    is_variable = node.type == "identifier" and node.parent.child_by_field_name("name") != node
    return is_variable and text(node) == name
