"""Joins the sections of all files into one library."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mxloom_generator import model
from mxloom_generator.loader.checks import repeated
from mxloom_generator.loader.documents import MAX_NESTING, Table
from mxloom_generator.loader.members import Home, read_constant, read_function, read_object
from mxloom_generator.loader.operators import Surface, read_operator
from mxloom_generator.loader.reader import Reader
from mxloom_generator.problems import Location, Problem, SpecError, suggestion
from mxloom_generator.typesystem import Category


@dataclass(frozen=True)
class _Entry:
    name: str
    table: Table
    location: Location
    home: Home

    @property
    def common(self) -> dict[str, Any]:
        return {"name": self.name, "doc": self.table["doc"].strip(), "location": self.location}


class Assembly:
    def __init__(self, documents: Sequence[Table]) -> None:
        self._documents = documents
        named = [(entry, c) for c in Category for entry in self._section(f"{c}s")]
        named += [(entry, Category.OBJECT) for entry in self._section("interfaces")]
        self._reader = Reader({entry.name: category for entry, category in named})
        self.problems = self._reader.problems
        self.problems += repeated((entry.name, entry.location) for entry, _ in named)
        for section in ("namespaces", "errors", "primitives"):
            self.problems += repeated((e.name, e.location) for e in self._section(section))

    def library(self, header: Table) -> model.Library:
        reader = self._reader
        operators = tuple(
            read_operator(reader, e.home.topic, e.name, e.table, e.location)
            for e in self._section("operators")
        )
        surfaces = [
            Surface.read(reader, e.name, e.table) for e in self._section("operator_surfaces")
        ]
        functions = [
            read_function(reader, e.home, model.Role.FUNCTION, e.name, e.table, e.location)
            for e in self._section("functions")
        ]
        functions += [
            read_constant(reader, e.home, e.name, e.table, e.location)
            for e in self._section("constants")
        ]
        namespaces = self._namespaces(header)
        # As with methods, a function that the spec declares itself wins over an operator's.
        declared = {function.key for function in functions if "." in function.namespace}
        functions += [
            function
            for surface in surfaces
            for operator in operators
            for function in surface.functions(operator, namespaces)
            if function.key not in declared
        ]
        objects = {
            name: _with_operator_methods(cls, surfaces, operators)
            for name, cls in self._objects().items()
        }
        return model.Library(
            **{**header, "packages": dict(header["packages"]), "doc": header["doc"].strip()},
            location=header.location,
            checksum="",
            namespaces=namespaces,
            errors=self._errors(),
            enums={
                e.name: model.Enum(
                    **e.common, values=tuple(e.table["values"]), runtime=e.table.get("runtime")
                )
                for e in self._section("enums")
            },
            unions={
                e.name: model.Union(
                    **e.common,
                    alternatives=tuple(reader.type(t, e.table.at("of")) for t in e.table["of"]),
                )
                for e in self._section("unions")
            },
            records={
                e.name: model.Record(
                    **e.common,
                    namespace=e.home.namespace,
                    fields=reader.params(e.table, "fields"),
                    runtime=e.table.get("runtime"),
                )
                for e in self._section("records")
            },
            callbacks={
                e.name: model.Callback(
                    **e.common, params=reader.params(e.table), returns=reader.returns(e.table)
                )
                for e in self._section("callbacks")
            },
            objects=objects,
            functions=tuple(functions),
            operators=operators,
            primitives=tuple(
                model.KernelPrimitive(
                    **e.common,
                    args=tuple(
                        model.PrimitiveArgument(name=name, type=text, location=at)
                        for name, text, at in e.table.entries("args")
                    ),
                    launch=dict(e.table.get("launch", {})),
                )
                for e in self._section("primitives")
            ),
        )

    def _section(self, section: str) -> Iterator[_Entry]:
        for document in self._documents:
            topic = Path(document.location.file).stem
            for name, table, location in document.entries(section):
                namespace = table.get("namespace", document.get("namespace", ""))
                yield _Entry(name, table, location, Home(topic, namespace))

    def _parents_first(self, section: str, link: str, root: str | None = None) -> list[_Entry]:
        """An entry whose parent is unknown, or its own descendant, is reported and kept."""
        entries = {entry.name: entry for entry in self._section(section)}
        ordered: dict[str, _Entry] = {}

        def visit(entry: _Entry, path: tuple[str, ...]) -> None:
            parent = entry.table.get(link, root if entry.name != root else None)
            if parent in path:
                cause = f"'{parent}' descends from itself; remove one `{link}`"
                self._reader.complain(entry.table.at(link), cause)
            elif len(path) > MAX_NESTING:
                cause = f"'{path[0]}' has more than {MAX_NESTING} ancestors; remove one `{link}`"
                raise SpecError([Problem(entry.table.at(link), cause)])
            elif parent in entries:
                visit(entries[parent], (*path, parent))
            elif parent:
                cause = f"unknown parent '{parent}'{suggestion(parent, entries)}"
                self._reader.complain(entry.table.at(link), cause)
            ordered.setdefault(entry.name, entry)

        for entry in entries.values():
            visit(entry, (entry.name,))
        return list(ordered.values())

    def _objects(self) -> dict[str, model.ObjectClass]:
        objects: dict[str, model.ObjectClass] = {}
        for e in self._section("interfaces"):
            home = replace(e.home, owner=e.name)
            read = read_object(self._reader, home, e.table, e.location, None)
            objects[e.name] = replace(read, is_interface=True)
        interfaces = set(objects)
        for e in self._parents_first("objects", "extends"):
            parent = objects.get(e.table.get("extends", ""))
            home = replace(e.home, owner=e.name)
            read = read_object(self._reader, home, e.table, e.location, parent)
            for name in set(read.interfaces) - interfaces:
                cause = f"unknown interface '{name}'{suggestion(name, interfaces)}"
                self._reader.complain(e.table.at("implements"), cause)
            known = tuple(name for name in read.interfaces if name in interfaces)
            objects[e.name] = replace(read, interfaces=known)
        return objects

    def _errors(self) -> dict[str, model.ErrorKind]:
        errors: dict[str, model.ErrorKind] = {}
        for e in self._parents_first("errors", "parent", model.ROOT_ERROR):
            parent = e.table.get("parent", model.ROOT_ERROR)
            errors[e.name] = model.ErrorKind(
                **{**e.common, "name": e.table["name"]},
                kind=e.name,
                parent=parent if parent in errors else None,
                python_base=e.table.get("python_base"),
                fields=(errors[parent].fields if parent in errors else ())
                + self._reader.params(e.table, "fields"),
                runtime=e.table.get("runtime"),
            )
        return errors

    def _namespaces(self, header: Table) -> dict[str, model.Namespace]:
        namespaces = {"": model.Namespace(name="", doc=header["doc"], location=header.location)}
        for e in sorted(self._section("namespaces"), key=lambda entry: entry.name):
            namespaces[e.name] = model.Namespace(
                **e.common,
                aliases=tuple(e.table.get("aliases", ())),
                reexports=tuple(e.table.get("reexports", ())),
                targets=tuple(e.table.get("targets", ())),
                python_includes=tuple(e.table.get("python_includes", ())),
                python_submodules=tuple(e.table.get("python_submodules", ())),
            )
        return namespaces


def _with_operator_methods(
    cls: model.ObjectClass, surfaces: Sequence[Surface], operators: Sequence[model.Operator]
) -> model.ObjectClass:
    """A method that the class declares itself wins over an operator's of the same name."""
    declared = {function.name for function in cls.functions()}
    lowered = tuple(
        method
        for surface in surfaces
        if str(surface.operand) == cls.name
        for operator in operators
        for method in surface.methods(operator)
        if method.name not in declared
    )
    return replace(cls, methods=cls.methods + lowered)
