"""The checked spec as frozen data. Targets see nothing else."""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any

from mxloom_generator.problems import Location
from mxloom_generator.typesystem import (
    ArrayOf,
    Category,
    ContextOf,
    IteratorOf,
    Named,
    Primitive,
    TupleOf,
    Type,
    container_in,
    walk,
)

Constant = None | bool | int | float | str | tuple["Constant", ...]

LANGUAGES = {
    "python": "Python",
    "perl": "Perl",
    "csharp": "C#",
    "haskell": "Haskell",
    "julia": "Julia",
}
"""The titles of the languages that get a binding, by the names of their targets."""

ROOT_ERROR = "error"
"""The kind from which all other errors descend."""

_FEATURES: dict[object, str] = {
    TupleOf: "tuples",
    ArrayOf: "typed_arrays",
    IteratorOf: "iterators",
    ContextOf: "contexts",
    Primitive.TIMESTAMP: "timestamps",
}


class Typing(StrEnum):
    """The two families of targets. A member may be offered to one of them alone."""

    DYNAMIC = "dynamic"
    STATIC = "static"


@dataclass(frozen=True, kw_only=True)
class Declaration:
    name: str
    doc: str
    location: Location


@dataclass(frozen=True, kw_only=True)
class Param(Declaration):
    type: Type
    required: bool = True
    default: Constant = None
    variadic: bool = False
    """A list that may be written as the remaining positional arguments."""
    keywords: bool = False
    """A map with string keys that may be written as the remaining named arguments."""
    minimum: float | None = None
    maximum: float | None = None
    mismatch: str = "type"
    """The kind of error for a value of the wrong type; `later` hands the error to the runtime."""
    runtime: str | None = None
    """Its name in a wrapped package, if that is another."""
    by_position: bool = False
    """A wrapped package takes it by position, but has no signature that says so."""
    passed_as: str | None = None
    """The path of a class, such as `pathlib.Path`, that a wrapped package wants it in."""
    examples: tuple[Any, ...] = field(default=(), compare=False)
    """Values for the conformance suite to try, as YAML has them."""


@dataclass(frozen=True, kw_only=True)
class Namespace(Declaration):
    """`name` is dotted, as in `gluon.nn`. The root is the empty name."""

    aliases: tuple[str, ...] = ()
    """Other last components, as `kv` for `kvstore`."""
    reexports: tuple[str, ...] = ()
    """Keys of functions, or names of classes, that dynamic targets also offer here."""
    targets: tuple[str, ...] = ()
    """The only languages that get it and the namespaces inside it. By default, all do."""
    python_includes: tuple[str, ...] = ()
    """Hand-written modules, under `_extras`, whose public names it also has in Python."""
    python_submodules: tuple[str, ...] = ()
    """Names under which Python can also import it, as if they were modules inside it."""


@dataclass(frozen=True, kw_only=True)
class ErrorKind(Declaration):
    """`name` is the class name; `kind` is what is passed through the ABI."""

    kind: str
    parent: str | None
    """The parent's kind. The root has none."""
    python_base: str | None = None
    runtime: str | None = None
    """The path of a wrapped package's exception class."""
    fields: tuple[Param, ...] = ()
    """Its ancestors' come first."""


@dataclass(frozen=True, kw_only=True)
class Enum(Declaration):
    values: tuple[str, ...]
    runtime: str | None = None
    """The path of a wrapped package's enum, whose members have these names."""


@dataclass(frozen=True, kw_only=True)
class Union(Declaration):
    alternatives: tuple[Type, ...]


@dataclass(frozen=True, kw_only=True)
class Record(Declaration):
    namespace: str
    fields: tuple[Param, ...]
    runtime: str | None = None
    """The path of a wrapped package's dataclass, named tuple or typed dict."""


@dataclass(frozen=True, kw_only=True)
class Callback(Declaration):
    params: tuple[Param, ...]
    returns: Type | None


@dataclass(frozen=True, kw_only=True)
class OperatorInput(Declaration):
    auxiliary: bool = False
    unless: str | None = None
    """A boolean parameter that removes this input."""
    when: tuple[str, Constant] | None = None
    """A parameter, and the only value of it that calls for this input."""
    variadic: bool = False
    """Any number of inputs. Such an input is the operator's only one."""

    @property
    def conditional(self) -> bool:
        return bool(self.unless or self.when)

    def is_taken(self, settings: Mapping[str, object]) -> bool:
        if self.when:
            return settings.get(self.when[0]) == self.when[1]
        return not (self.unless and settings.get(self.unless))


@dataclass(frozen=True, kw_only=True)
class Formula:
    target: str
    expression: str
    location: Location


@dataclass(frozen=True, kw_only=True)
class Operator(Declaration):
    topic: str
    aliases: tuple[str, ...]
    inputs: tuple[OperatorInput, ...]
    params: tuple[Param, ...]
    outputs: tuple[str, ...]
    variable_outputs: bool
    """The number of visible outputs depends on the parameters."""
    count_param: str | None
    """The setting under which saved graphs record the number of variadic inputs."""
    methods: tuple[str, ...]
    """Names under which it is also a method of its first input."""
    positional: tuple[str, ...] = ()
    """The settings and then the inputs of its short form, in a language that names the others."""
    random: bool = False
    """Its short form may draw random numbers, so it is no pure function."""
    kernel: str | None
    """`family.module.Class` under the runtime's `operators`."""
    through_host: bool
    """On a GPU, its kernel works on the host, on copies."""
    onnx: str | None = None
    """Its ONNX form: a node's type such as `Relu`, `module.function`, or `as OTHER_OPERATOR`."""
    broadcasts: bool
    formulas: tuple[Formula, ...]
    """Assignments, in order: to temporaries, to auxiliary inputs, and to `output`."""
    gradients: tuple[Formula, ...]
    example: Mapping[str, Constant]
    """Arguments by name, and the `result` that they give."""

    @property
    def internal(self) -> bool:
        """Found in graphs, and offered under this name as no function."""
        return self.name.startswith("_")


@dataclass(frozen=True, kw_only=True)
class PrimitiveArgument:
    name: str
    type: str
    location: Location


@dataclass(frozen=True, kw_only=True)
class KernelPrimitive(Declaration):
    """A compiled kernel, which each back end may implement."""

    args: tuple[PrimitiveArgument, ...]
    launch: Mapping[str, str]
    """How much parallel work it has on a GPU, as products of its arguments."""


class Role(StrEnum):
    FUNCTION = "function"
    CONSTRUCTOR = "constructor"
    METHOD = "method"
    STATIC = "static"
    GETTER = "getter"
    SETTER = "setter"


@dataclass(frozen=True, kw_only=True)
class Function(Declaration):
    """Anything that can be called through the ABI. Operators are lowered to these too."""

    key: str
    """What `mxl_call` is given. Its last part can differ from the public `name`."""
    role: Role
    namespace: str
    topic: str
    """The stem of the spec file, by which targets split their output."""
    owner: str | None
    params: tuple[Param, ...]
    """Without the receiver."""
    returns: Type | None
    runtime: str
    """`module.function` for a function or an operator, else the attribute on the owner."""
    aliases: tuple[str, ...] = ()
    """Legacy spellings, which dynamic targets alone offer."""
    typing: Typing | None = None
    support: bool = False
    """For a binding's support layer (overloads, indexing, logging), not for its users."""
    overridable: bool = False
    call_operator: bool = False
    """Calling the object itself calls this method, in a language that allows that."""
    mutates: bool = False
    located: bool = False
    spread: bool = False
    """The record that it returns is several results, in a language that has those."""
    long_running: bool = False
    """A language with futures also gets an asynchronous form, which can be cancelled."""
    reads_file: bool = False
    writes_file: bool = False
    """With either, its first parameter names one file, for which a language may take a stream."""
    closes: bool = False
    """It takes no arguments, and ends the use of its object, so a scoped form calls it last."""
    live: bool = False
    """Of a property's getter and setter: a change to the list or map reaches the object."""
    has_namesake: bool = False
    """Of the setter of `x`: the class also has a method `set_x`."""
    constant: bool = False
    """It has no parameters and always gives the same value, so it is offered as that value."""
    deprecated: str | None = None
    """What to use instead."""
    operator: Operator | None = None

    @property
    def iterates(self) -> bool:
        """Whether a loop over its object runs over its result."""
        return self.runtime == "__iter__" and isinstance(self.returns, IteratorOf)

    @property
    def enters(self) -> bool:
        """Whether its object is itself the context manager that it returns."""
        return self.runtime == "__enter__" and isinstance(self.returns, ContextOf)

    @property
    def returns_view(self) -> bool:
        """Whether it is a getter of a list or a map, which is either live or read-only."""
        return self.role is Role.GETTER and container_in(self.returns) is not None

    @property
    def view_note(self) -> str:
        """What a getter's documentation adds about its list or map."""
        if not self.returns_view:
            return ""
        return " A change to it reaches the object." if self.live else " It is read-only."

    @property
    def defaulted(self) -> tuple[Param, ...]:
        """The optional parameters that no required one follows."""
        required = [i for i, param in enumerate(self.params) if param.required]
        return self.params[max(required, default=-1) + 1 :]

    @property
    def has_receiver(self) -> bool:
        return self.role in (Role.METHOD, Role.GETTER, Role.SETTER)

    @property
    def title(self) -> str:
        """How a message names it."""
        return self.key.removesuffix("=").removesuffix(".new")

    @property
    def member(self) -> str:
        """The key's last part, which names an overridden method in the ABI."""
        return self.key.rpartition(".")[2]


@dataclass(frozen=True, kw_only=True)
class Property(Declaration):
    type: Type
    getter: Function
    setter: Function | None


@dataclass(frozen=True, kw_only=True)
class ObjectClass(Declaration):
    """Members are the class's own: a parent's are not repeated."""

    namespace: str
    topic: str
    runtime: str
    aliases: tuple[str, ...]
    parent: str | None
    extensible: bool
    """Hosts may subclass it, so its constructor takes a receiver."""
    copyable: bool = False
    """Its instances can be copied and serialized. A class is so if its parent is."""
    options: bool = False
    """The constructors of its descendants also get typed records of their settings."""
    helpers: tuple[str, ...] = ()
    """The paths of classes outside the spec whose instances a copy of this class may hold."""
    is_interface: bool = False
    """Its members are shared by the classes that implement it. Its `runtime` may be empty."""
    interfaces: tuple[str, ...] = ()
    """Those that it implements, without its ancestors'."""
    constructor: Function | None
    properties: tuple[Property, ...]
    methods: tuple[Function, ...]
    """Static ones too."""

    @property
    def id(self) -> int:
        """Derived from the name, so that a new class renumbers no other."""
        return zlib.crc32(self.name.encode()) & 0x7FFFFFFF

    @property
    def bases(self) -> tuple[str, ...]:
        return (*filter(None, [self.parent]), *self.interfaces)

    def functions(self) -> Iterator[Function]:
        if self.constructor:
            yield self.constructor
        for prop in self.properties:
            yield prop.getter
            if prop.setter:
                yield prop.setter
        yield from self.methods


@dataclass(frozen=True)
class Rule:
    id: str
    family: str
    """The title of its file."""
    title: str
    text: str
    difference: str | None = None
    """What the original library does instead, where this one departs from it on purpose."""


@dataclass(frozen=True, kw_only=True)
class Library(Declaration):
    title: str
    version: str
    c_prefix: str
    shorthand: str
    """What stands for the root namespace where a language needs a name for it, as `mx`."""
    license: str | None = None
    """An SPDX identifier."""
    authors: str | None = None
    idioms: str | None = None
    """The name of its plug-in."""
    axis_order: str = "reversed"
    """Whether a column-major language sees an array's axes `reversed`, or `kept` in order."""
    runtime: str
    """The Python package that implements the library."""
    wraps: tuple[str, ...] = ()
    """The installed packages into which a `runtime` path points if it begins with their name."""
    requires: tuple[str, ...] = ()
    """What its wheel depends on, as pip writes it, if not the distributions that it wraps."""
    implementation: Path | None = None
    """That package's folder, once the pipeline has found it."""
    packages: Mapping[str, str]
    """Each target's package name."""
    checksum: str
    namespaces: Mapping[str, Namespace]
    errors: Mapping[str, ErrorKind]
    """By kind, parents first."""
    enums: Mapping[str, Enum]
    unions: Mapping[str, Union]
    records: Mapping[str, Record]
    callbacks: Mapping[str, Callback]
    objects: Mapping[str, ObjectClass]
    """Parents first."""
    functions: tuple[Function, ...]
    """Those that belong to no class."""
    operators: tuple[Operator, ...]
    primitives: tuple[KernelPrimitive, ...] = ()
    rules: Mapping[str, Rule] = field(default_factory=dict)
    """By id."""

    def all_functions(self) -> Iterator[Function]:
        yield from self.functions
        for cls in self.objects.values():
            yield from cls.functions()

    def is_wrapped(self, path: str) -> bool:
        return path.partition(".")[0] in self.wraps

    def is_direct(self, function: Function) -> bool:
        """Whether it points straight into a wrapped package."""
        if not function.owner:
            return self.is_wrapped(function.runtime)
        paths = (self.objects[name].runtime for name in self.family(function.owner))
        return self.is_wrapped(next(filter(None, paths), ""))

    def declared_types(self) -> Iterator[Declaration]:
        for table in (self.enums, self.unions, self.records, self.callbacks, self.objects):
            yield from table.values()
        yield from self.errors.values()

    def lineage(self, name: str) -> Iterator[ObjectClass]:
        """Yield a class, then its ancestors."""
        current: str | None = name
        while current:
            yield self.objects[current]
            current = self.objects[current].parent

    def supertypes(self, name: str) -> list[ObjectClass]:
        """A class's ancestors, and then the interfaces that it or they implement."""
        lineage = list(self.lineage(name))
        return [*lineage[1:], *(self.objects[n] for cls in lineage for n in cls.interfaces)]

    def with_interface_members(self, cls: ObjectClass) -> ObjectClass:
        """For a language in which a class cannot inherit them."""
        homes = [cls, *(self.objects[name] for name in cls.interfaces)]
        return replace(
            cls,
            properties=tuple(each for home in homes for each in home.properties),
            methods=tuple(each for home in homes for each in home.methods),
        )

    def written_types(self) -> Iterator[tuple[Type, Location]]:
        """Each type that the spec gives to a parameter, a field, a result or an alternative."""
        for called in (*self.all_functions(), *self.callbacks.values()):
            assert isinstance(called, Function | Callback)
            yield from ((param.type, param.location) for param in called.params)
            if called.returns:
                yield called.returns, called.location
        for table in (self.records, self.errors):
            yield from ((f.type, f.location) for each in table.values() for f in each.fields)
        for union in self.unions.values():
            yield from ((alternative, union.location) for alternative in union.alternatives)

    @cached_property
    def features(self) -> frozenset[str]:
        """What it uses of the things whose support code a binding gets only if it needs it."""
        parts = {part for type_ in {t for t, _ in self.written_types()} for part in walk(type_)}
        found = {_FEATURES.get(part) or _FEATURES.get(type(part)) for part in parts}
        functions = list(self.all_functions())
        flags = {
            "constants": any(each.constant for each in functions),
            "deprecation": any(each.deprecated for each in functions),
            "kept_axes": self.axis_order == "kept",
            "error_fields": any(error.fields for error in self.errors.values()),
        }
        return frozenset({*filter(None, found), *(name for name in flags if flags[name])})

    def reached(self, *types: Type) -> set[Type]:
        """These types and all inside them, also through declarations."""
        found: set[Type] = set()
        waiting = list(types)
        while waiting:
            for part in set(walk(waiting.pop())) - found:
                found.add(part)
                waiting += self.members_of(part)
        return found

    def is_recursive(self, named: Named) -> bool:
        return named in self.reached(*self.members_of(named))

    def members_of(self, type_: Type) -> tuple[Type, ...]:
        """The types that the declaration of a union, a record or a callback is made of."""
        match type_:
            case Named(name, Category.UNION):
                return self.unions[name].alternatives
            case Named(name, Category.RECORD):
                return tuple(field.type for field in self.records[name].fields)
            case Named(name, Category.CALLBACK):
                callback = self.callbacks[name]
                return (*(p.type for p in callback.params), *filter(None, [callback.returns]))
        return ()

    def class_like(self, name: str) -> str | None:
        """The class that has this name but for capitals, as `KVStore` for a namespace `kvstore`."""
        return self._classes_in_lower_case.get(name.lower())

    @cached_property
    def _classes_in_lower_case(self) -> Mapping[str, str]:
        return {name.lower(): name for name in self.objects}

    def family(self, name: str) -> list[str]:
        """A class and its descendants, or an interface and the classes that implement it."""
        return self._families[name]

    @cached_property
    def _families(self) -> Mapping[str, list[str]]:
        families = defaultdict(list)
        for name in self.objects:
            for ancestor in (self.objects[name], *self.supertypes(name)):
                families[ancestor.name].append(name)
        return families

    def overridable(self, name: str) -> tuple[Function, ...]:
        """The methods and getters that a host's subclass of this class may override."""
        return tuple(f for cls in self.lineage(name) for f in cls.functions() if f.overridable)

    def is_changed_through_view(self, function: Function) -> bool:
        """Whether a conformance driver serves this setter by refilling the getter's view."""
        if not function.live or function.role is not Role.SETTER:
            return False
        properties = self.objects[str(function.owner)].properties
        return not any(p.setter is function and p.getter.overridable for p in properties)

    def offers(self, language: str | None, namespace: str) -> bool:
        """Whether the language gets the namespace. Without one, whether every language does."""
        own = self.namespaces.get(namespace)
        if own and own.targets and language not in own.targets:
            return False
        return not namespace or self.offers(language, namespace.rpartition(".")[0])

    def for_language(self, language: str | None) -> Library:
        """The library without the namespaces that are for other languages alone."""
        hidden = {name for name in self.namespaces if not self.offers(language, name)}
        objects = {n: c for n, c in self.objects.items() if c.namespace not in hidden}
        records = {n: r for n, r in self.records.items() if r.namespace not in hidden}
        gone = {*self.objects, *self.records} - {*objects, *records}

        def uses_gone(type_: Type) -> bool:
            return any(isinstance(t, Named) and t.name in gone for t in self.reached(type_))

        return replace(
            self,
            namespaces={n: space for n, space in self.namespaces.items() if n not in hidden},
            functions=tuple(f for f in self.functions if f.namespace not in hidden),
            objects=objects,
            records=records,
            unions={
                n: u for n, u in self.unions.items() if not uses_gone(Named(n, Category.UNION))
            },
            callbacks={
                n: c
                for n, c in self.callbacks.items()
                if not uses_gone(Named(n, Category.CALLBACK))
            },
        )

    def offered_to(self, typing: Typing) -> Library:
        """The library without the members that belong to the other family of targets."""

        def offered(function: Function) -> bool:
            return function.typing in (None, typing)

        objects = {
            name: replace(
                cls,
                properties=tuple(p for p in cls.properties if offered(p.getter)),
                methods=tuple(filter(offered, cls.methods)),
            )
            for name, cls in self.objects.items()
        }
        return replace(self, objects=objects, functions=tuple(filter(offered, self.functions)))
