"""Which module holds what, and what each public namespace imports."""

from __future__ import annotations

import keyword
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from mxloom_generator.model import Function, Library, Namespace, ObjectClass
from mxloom_generator.problems import Location
from mxloom_generator.rendering import check_distinct, refuse
from mxloom_generator.targets.python import idioms, naming

Imports = dict[str, list[str]]
"""Names by module."""


@dataclass
class Unit:
    """A private module: what one spec file declares for one namespace."""

    name: str
    classes: list[ObjectClass] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)


@dataclass(frozen=True)
class NamespaceNode:
    path: str
    doc: str
    imports: Imports
    children: list[str]
    aliases: list[tuple[str, str]]
    exported: list[str]
    is_root: bool
    includes: list[str]
    submodules: list[str]


def unit_name(declaration: Function | ObjectClass) -> str:
    parts = [*filter(None, declaration.namespace.split(".")), declaration.topic]
    if isinstance(declaration, Function) and declaration.operator:
        parts.append("operators")
    name = "_".join(dict.fromkeys(parts))
    return f"{name}_" if name in ("errors", "index", "types") else naming.public(name)


def units(library: Library) -> list[Unit]:
    found: dict[str, Unit] = {}
    for cls in library.objects.values():
        found.setdefault(unit_name(cls), Unit(unit_name(cls))).classes.append(cls)
    for function in library.functions:
        if not function.support and function.name not in _extras(function.namespace):
            name = unit_name(function)
            found.setdefault(name, Unit(name)).functions.append(function)
    _check_imports(library, found)
    return [found[name] for name in sorted(found)]


def _check_imports(library: Library, by_name: Mapping[str, Unit]) -> None:
    """Detects import cycles: a module imports the modules of its classes' parents."""
    needed = {
        name: {unit_name(library.objects[base]): c for c in unit.classes for base in c.bases}
        for name, unit in by_name.items()
    }
    try:
        TopologicalSorter(
            {name: sorted({*needs} - {name}) for name, needs in needed.items()}
        ).prepare()
    except CycleError as error:
        source, user = error.args[1][:2]
        cause = f"in Python the modules {source} and {user} would import each other"
        refuse(needed[user][source].location, f"{cause}; declare this class beside its parent")


def class_imports(library: Library, all_units: Sequence[Unit]) -> Imports:
    return {
        f"{library.packages['python']}._api.{unit.name}": sorted(cls.name for cls in unit.classes)
        for unit in all_units
        if unit.classes
    }


def namespace_aliases(library: Library) -> dict[str, str]:
    """The last component that each alias stands for, by the alias's whole path."""
    found: dict[str, str] = {}
    for namespace in library.namespaces.values():
        parent, dot, name = namespace.name.rpartition(".")
        found |= {f"{parent}{dot}{alias}": name for alias in namespace.aliases}
    return found


def _extras(namespace: str) -> dict[str, str]:
    extras = idioms.current().extras.get(namespace, ())
    return {extra.replace(" ", ".").rpartition(".")[2]: extra for extra in extras}


def namespaces(library: Library, all_units: Sequence[Unit]) -> Iterator[NamespaceNode]:
    for namespace in library.namespaces.values():
        children = [
            child
            for child in library.namespaces.values()
            if child.name and child.name.rpartition(".")[0] == namespace.name
        ]
        names = [child.name.rpartition(".")[2] for child in children]
        aliases = [
            (alias, name) for c, name in zip(children, names, strict=True) for alias in c.aliases
        ]
        spelled = [(name, child.location) for child, name in zip(children, names, strict=True)]
        spelled += [(alias, child.location) for child in children for alias in child.aliases]
        imports = _imports(library, namespace, all_units, spelled)
        check_distinct("Python", spelled, keyword.kwlist)
        imported = [name.rpartition(" ")[2] for group in imports.values() for name in group]
        stem = namespace.name.replace(".", "/")
        yield NamespaceNode(
            path=f"{stem}/__init__.py".lstrip("/") if children else f"{stem}.py",
            doc=namespace.doc,
            imports=imports,
            children=names,
            aliases=aliases,
            exported=sorted([*imported, *names, *dict(aliases)]),
            is_root=not namespace.name,
            includes=list(namespace.python_includes),
            submodules=list(namespace.python_submodules),
        )


def _imports(
    library: Library,
    namespace: Namespace,
    all_units: Sequence[Unit],
    spelled: list[tuple[str, Location]],
) -> Imports:
    """Adds the names of the namespace's members to `spelled`."""
    package = library.packages["python"]
    imports: Imports = defaultdict(list)
    for unit in all_units:
        members: list[Function | ObjectClass] = [*unit.classes, *unit.functions]
        for member in members:
            key = member.key if isinstance(member, Function) else member.name
            if member.namespace == namespace.name or key in namespace.reexports:
                names = list(map(naming.public, (member.name, *member.aliases)))
                imports[f"{package}._api.{unit.name}"] += names
                spelled += [(name, member.location) for name in names]
    for extra in _extras(namespace.name).values():
        module, _, name = extra.partition(".")
        imports[f"{package}._support.{module}"].append(name)
    for record in library.records.values():
        if record.namespace == namespace.name:
            imports[f"{package}._api.types"].append(record.name)
    for error in library.errors.values():
        at_home = namespace.name == idioms.current().errors_namespace
        if at_home or error.name in namespace.reexports or not (namespace.name or error.parent):
            imports[f"{package}._api.errors"].append(error.name)
    return {module: sorted(imports[module]) for module in sorted(imports)}
