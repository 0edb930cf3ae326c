"""PyYAML's loader, set up for specs: YAML 1.2 scalars, mappings that keep their lines, limits."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from yaml import AliasEvent, CSafeLoader, MappingNode, Node, ScalarNode
from yaml.composer import Composer

from mxloom_generator.problems import Location, Problem, SpecError

MAX_NESTING = 64
# Nested aliases could otherwise expand a few lines to gigabytes ("billion laughs").
_MAX_EXPANSION, _FREE_CHARACTERS = 10, 20_000
# These are unprintable, and some would end a comment in the generated code.
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]")
_TAG = "tag:yaml.org,2002:"


class Table(dict[str, Any]):
    """A YAML mapping that knows the line of each key."""

    def __init__(self, location: Location) -> None:
        super().__init__()
        self.location = location
        self.key_locations: dict[str, Location] = {}

    def at(self, key: str) -> Location:
        return self.key_locations.get(key, self.location)

    def put(self, key: str, value: Any, location: Location) -> None:
        self[key], self.key_locations[key] = value, location

    def entries(self, key: str) -> Iterator[tuple[str, Any, Location]]:
        """The names, values and places in the mapping under `key`, if there is one."""
        for name, value in self.get(key, {}).items():
            yield name, value, self[key].at(name)


class SpecLoader(Composer, CSafeLoader):
    """Raises `SpecError` past a limit, and adds lesser mistakes to `problems`.

    libyaml parses. The composer is the Python one, as the C one has no hook for the limits.
    """

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def __init__(self, file: str, text: str, problems: list[Problem]) -> None:
        CSafeLoader.__init__(self, text)
        Composer.__init__(self)
        self._file, self._problems = file, problems
        self._depth = 0
        self._room = _FREE_CHARACTERS + _MAX_EXPANSION * len(text)

    def _at(self, marked: Any) -> Location:
        return Location(self._file, marked.start_mark.line + 1)

    def _complain(self, marked: Any, cause: str) -> None:
        self._problems.append(Problem(self._at(marked), cause))

    def compose_node(self, parent: Node | None, index: Any) -> Any:
        event: Any = self.peek_event()
        if isinstance(event, AliasEvent):
            node = super().compose_node(parent, index)
            self._expand(node, self._depth + 1, event)
            return node
        if event.tag not in (None, f"{_TAG}str"):
            self._complain(event, f"'{event.tag}' is read as a tag; quote text that begins with !")
            event.tag = None
        # YAML lets an anchor be defined again, and PyYAML does not.
        self.anchors.pop(event.anchor, None)
        self._depth += 1
        self._check_limits(self._depth, event)
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node

    def _expand(self, node: Any, depth: int, alias: AliasEvent) -> None:
        """Counts a node against the limits, as if it were written out in place of `alias`."""
        self._room -= 1 + len(node.value) * isinstance(node, ScalarNode)
        self._check_limits(depth, alias)
        if not isinstance(node, ScalarNode):
            for item in node.value:
                for child in item if isinstance(node, MappingNode) else [item]:
                    self._expand(child, depth + 1, alias)

    def _check_limits(self, depth: int, event: Any) -> None:
        if depth > MAX_NESTING:
            cause = f"a value is too deep, with more than {MAX_NESTING} levels; flatten it"
            raise SpecError([Problem(self._at(event), cause)])
        if self._room < 0:
            cause = f"aliases make the file over {_MAX_EXPANSION} times as long; use fewer"
            raise SpecError([Problem(self._at(event), cause)])

    def construct_table(self, node: MappingNode) -> Table:
        """Keys are text as written. Merged keys come last, which fixes the order of parameters."""
        table, merged = Table(self._at(node)), []
        for name, item in node.value:
            is_scalar = isinstance(name, ScalarNode)
            key = name.value if is_scalar else str(self.construct_object(name, deep=True))
            value = self.construct_object(item, deep=True)
            if key == "doc" and isinstance(value, str) and (found := _UNPRINTABLE.search(value)):
                self._complain(name, f"the doc holds U+{ord(found[0]):04X}; remove that character")
            if key == "<<":
                merged += value if isinstance(value, list) else [value]
            elif key in table:
                line = table.at(key).line
                self._complain(name, f"'{key}' is already on line {line}; remove or rename one")
            else:
                table.put(key, value, self._at(name))
        for source in merged:
            if not isinstance(source, Table):
                self._complain(node, "'<<' merges mappings; give it *anchors")
                continue
            for key in [key for key in source if key not in table]:
                table.put(key, source[key], source.at(key))
        return table

    def construct_integer(self, node: ScalarNode) -> int:
        return int(node.value, 0 if node.value.startswith(("0x", "0o")) else 10)


SpecLoader.add_constructor(f"{_TAG}map", SpecLoader.construct_table)
SpecLoader.add_constructor(f"{_TAG}int", SpecLoader.construct_integer)

# PyYAML's own resolvers follow YAML 1.1, where `no` is false, `010` is eight and `1e-3` is text.
for _tag, _first_characters, _pattern in (
    ("null", ["", *"~nN"], "|~|null|Null|NULL"),
    ("bool", "tTfF", "true|True|TRUE|false|False|FALSE"),
    ("int", "+-0123456789", "[-+]?[0-9]+(_[0-9]+)*|0x[0-9a-fA-F]+|0o[0-7]+"),
    ("float", "+-.0123456789", r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"),
    ("float", "+-.", r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)"),
):
    # Over 100 characters are text, which keeps every integer within a float's range.
    _whole = re.compile(rf"(?!.{{101}})({_pattern})\Z")
    SpecLoader.add_implicit_resolver(_TAG + _tag, _whole, list(_first_characters))
