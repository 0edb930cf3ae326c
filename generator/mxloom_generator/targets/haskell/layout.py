"""Sorts the functions into modules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from mxloom_generator import model
from mxloom_generator.model import Library, Role
from mxloom_generator.rendering import check_distinct, pascal_case
from mxloom_generator.targets.haskell import functions, idioms, naming
from mxloom_generator.targets.haskell.functions import Function, Overrides
from mxloom_generator.targets.haskell.text import bracketed, markup

_EXTENSIONS = {"DataKinds", "FlexibleContexts", "NoImplicitPrelude", "TypeApplications"}
# Without MonoLocalBinds, GHC warns about every constraint that an instance could simplify.
_EXTENSIONS |= {"MonoLocalBinds"}
_FOR_OVERRIDES = {"FlexibleInstances", "MultiParamTypeClasses", "TypeFamilies"}


@dataclass(frozen=True)
class Section:
    title: str
    exports: list[str]


@dataclass
class Module:
    name: str
    doc: str
    exposed: bool
    sections: list[Section] = field(default_factory=list)
    imported: set[str] = field(default_factory=set)
    functions: list[Function] = field(default_factory=list)
    overrides: Overrides | None = None

    @property
    def extensions(self) -> list[str]:
        return sorted(_EXTENSIONS | (_FOR_OVERRIDES if self.overrides else set()))

    @property
    def imports(self) -> list[str]:
        return sorted(self.imported, key=lambda line: line.removeprefix("qualified "))


@dataclass(frozen=True)
class Layout:
    modules: list[Module]
    top_level: list[str]
    """The modules that the package's top-level module re-exports."""


@dataclass
class ClassModule:
    name: str
    classes: list[model.ObjectClass] = field(default_factory=list)
    imports: list[str] = field(default_factory=list)
    """The modules of its classes' ancestors."""


def class_modules(library: Library) -> list[ClassModule]:
    """One module for each topic, or a single one if inheritance would make the imports cyclic."""
    prefix = f"{library.packages['haskell']}.Internal.Classes"
    parts: dict[str, ClassModule] = {}
    for cls in library.objects.values():
        related = (cls, *library.supertypes(cls.name))
        name, *needed = (f"{prefix}.{pascal_case(each.topic)}" for each in related)
        part = parts.setdefault(name, ClassModule(name))
        part.classes.append(cls)
        part.imports = sorted({*part.imports, *needed} - {name})
    try:
        TopologicalSorter({name: part.imports for name, part in parts.items()}).prepare()
    except CycleError:
        return [ClassModule(f"{prefix}.All", list(library.objects.values()))]
    return [parts[name] for name in sorted(parts)]


@dataclass(frozen=True)
class Closer:
    """The method that ends the use of a class's instances."""

    cls: str
    module: str
    function: str
    key: str
    inherited: bool


def closers(library: Library) -> list[Closer]:
    found = []
    for name in library.objects:
        methods = (f for cls in library.lineage(name) for f in cls.methods if f.closes)
        if method := next(methods, None):
            module, function = naming.public_module(library, method), naming.function(method)
            found.append(Closer(name, module, function, method.key, method.owner != name))
    return found


def arranged(library: Library) -> Layout:
    package = library.packages["haskell"]
    by_module: dict[str, list[model.Function]] = defaultdict(list)
    for declared in library.all_functions():
        if not declared.support:
            by_module[naming.public_module(library, declared)].append(declared)
    # A class whose members all come from interfaces still has a module that offers them.
    for cls in library.objects.values():
        if cls.interfaces:
            by_module.setdefault(naming.class_module(library, cls.name), [])
    modules = []
    offered = ("Copying", "Inheritance", "Printing", *idioms.current().top_level)
    top_level = [f"{package}.Idioms.{name}" for name in offered]
    for name, members in by_module.items():
        if name == package:
            check_distinct("Haskell", ((naming.function(f), f.location) for f in members))
            parts = list(_by_topic(library, f"{package}.Topics", members))
            modules += parts
            top_level += [part.name for part in parts]
        else:
            modules += _public(library, name, members)
    return Layout(modules, sorted(top_level))


def _by_topic(library: Library, prefix: str, members: Sequence[model.Function]) -> Iterator[Module]:
    for topic in dict.fromkeys(member.topic for member in members):
        title = pascal_case(topic)
        module = Module(f"{prefix}.{title}", f"Functions of the topic {topic}.", exposed=False)
        _define(library, module, title, [member for member in members if member.topic == topic])
        yield module


def _define(library: Library, module: Module, title: str, members: list[model.Function]) -> None:
    if not members:
        return
    package = library.packages["haskell"]
    nodes = [functions.function(library, member) for member in members]
    module.functions += nodes
    module.sections.append(Section(title, [node.name for node in nodes]))
    runners = {node.runner.partition(".")[0] for node in nodes}
    module.imported |= {f"qualified {package}.Internal.{name} as {name}" for name in runners}
    module.imported.add(f"{package}.Internal.Vocabulary")
    for owner in filter(None, (functions.overrides_owner(library, member) for member in members)):
        module.imported |= {
            f"qualified {naming.class_module(library, owner)} as {owner}",
            f"qualified {package}.Internal.Subclass as Subclass",
        }


def _public(library: Library, name: str, members: list[model.Function]) -> Iterator[Module]:
    package = library.packages["haskell"]
    short = name.removeprefix(f"{package}.")
    cls = library.objects.get(short)
    doc = cls.doc if cls else library.namespaces[members[0].namespace].doc
    module = Module(name, f"{markup(doc)} Import this module qualified.", exposed=True)
    operators = [member for member in members if member.operator and not member.owner]
    free = [member for member in members if not member.operator and not member.owner]
    _define(library, module, "Functions", free)
    _define(library, module, "Members", [member for member in members if member.owner])
    for part in _by_topic(library, f"{package}.Operators.{short}", operators):
        module.sections += part.sections
        module.imported.add(part.name)
        yield part
    names = [(naming.function(member), member.location) for member in members]
    if cls:
        for ancestor in (cls, *library.supertypes(cls.name)):
            for source, title, offered in _offered(library, ancestor):
                if source != name and offered:
                    module.sections.append(Section(title, offered))
                    module.imported.add(f"{source}\n  {bracketed(offered, '()', 2)}")
                    names += [(each, ancestor.location) for each in offered]
        if functions.declares_overrides(cls):
            module.overrides = functions.overrides(library, cls)
            module.imported.add(f"qualified {package}.Internal.Subclass as Subclass")
            fields = [method.field for method in module.overrides.methods]
            exports = ["subclass", "subclassName", *fields]
            module.sections.append(Section("Subclasses", ["Overrides", *exports]))
            names += [(each, cls.location) for each in exports]
    check_distinct("Haskell", names)
    yield module


def _offered(library: Library, cls: model.ObjectClass) -> Iterator[tuple[str, str, list[str]]]:
    """What subclasses' modules re-export from a class: a module, a section title and the names."""
    members = [
        naming.function(member)
        for member in cls.functions()
        if member.role not in (Role.CONSTRUCTOR, Role.STATIC) and not member.support
    ]
    yield naming.class_module(library, cls.name), f"From {cls.name}", members
    for idiom, names in idioms.current().extras.get(cls.name, {}).items():
        yield f"{library.packages['haskell']}.Idioms.{idiom}", idiom, list(names)
