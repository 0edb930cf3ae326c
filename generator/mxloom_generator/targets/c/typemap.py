"""Maps the spec's types to C's, and collects the structs that the header must declare."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from mxloom_generator.model import Library, Param
from mxloom_generator.targets.c import naming, text
from mxloom_generator.typesystem import (
    ArrayOf,
    Category,
    ContextOf,
    IteratorOf,
    ListOf,
    MapOf,
    Named,
    OptionalOf,
    Primitive,
    TupleOf,
    Type,
)


@dataclass(eq=False)
class CType:
    word: str
    """Its name as part of other names, as in `list_of_<word>`."""
    spelling: str
    construct: str
    """The stem of its templates. Built-in types are declared by the support layer."""
    doc: str = ""
    item: CType | None = None
    """What an optional, a list or a map holds, or what a callback returns."""
    item_zero: str = "ITSELF"
    members: list[Member] = field(default_factory=list)
    """A record's or an entry's fields, a callback's parameters, or a class's ancestors."""
    constants: list[tuple[str, str]] = field(default_factory=list)
    """An enum's constants with their values' names."""

    @property
    def zero_is_a_value(self) -> bool:
        """Whether zero is a valid value, so that an optional needs a separate flag."""
        return self.word in ("bool", "int", "float") or self.construct == "record"

    @property
    def pointer(self) -> str:
        """The type of a pointer to constant items of this type."""
        if self.spelling.endswith("*"):
            return f"{self.spelling}const *"
        return f"const {self.spelling} *"


@dataclass(frozen=True)
class Member:
    """A parameter or a field."""

    name: str
    spec_name: str
    type: CType
    doc: str = ""
    zero: str = "ITSELF"
    """What a zero-initialized value means: ITSELF, NONE or DEFAULT."""

    @property
    def declaration(self) -> str:
        return text.declare(self.type.spelling, self.name)


_BUILT_IN = {
    Primitive.BOOL: ("bool", "bool"),
    Primitive.INT: ("int", "int64_t"),
    Primitive.AXIS: ("int", "int64_t"),
    Primitive.INDEX: ("int", "int64_t"),
    Primitive.FLOAT: ("float", "double"),
    Primitive.STRING: ("string", "const char *"),
    Primitive.PATH: ("string", "const char *"),
    Primitive.TIMESTAMP: ("string", "const char *"),
    Primitive.BYTES: ("bytes", "{}_bytes"),
    Primitive.ARRAY: ("array", "{}_array"),
    Primitive.ANY: ("value", "{}_value"),
    Primitive.SCOPE: ("scope", "{}_scope"),
}


class TypeMap:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._prefix = library.c_prefix
        self._known = {
            word: CType(word, spelling.format(self._prefix), "built_in")
            for word, spelling in _BUILT_IN.values()
        }
        self._known["list_of_int"] = CType("list_of_int", f"{self._prefix}_list_of_int", "built_in")
        for category, names in (
            (Category.ENUM, library.enums),
            (Category.OBJECT, library.objects),
            (Category.RECORD, library.records),
            (Category.CALLBACK, library.callbacks),
        ):
            for name in names:
                self.of(Named(name, category))

    def of(self, type_: Type) -> CType:
        match type_:
            case Primitive():
                return self._known[_BUILT_IN[type_][0]]
            case ArrayOf():
                return self.of(Primitive.ARRAY)
            case IteratorOf() | ContextOf():
                return self.of(Primitive.ANY)
            case TupleOf(items):
                return self._tuple(items)
            # A struct cannot hold itself.
            case OptionalOf(item) if self._is_recursive(item):
                return self.of(Primitive.ANY)
            case OptionalOf(item):
                return self._optional(self.of(item))
            case ListOf(item):
                made = self._add(f"list_of_{self._word(item)}", "list", self.of(item))
                made.item_zero = _zero(item)
                return made
            case MapOf(key, value):
                return self._map(key, value)
            case Named(_, Category.UNION):
                return self.of(Primitive.ANY)
            case Named(name):
                return self._known.get(name) or self._named(type_)

    def member(self, param: Param, may_be_left_out: bool = False) -> Member:
        type_ = self.of(param.type)
        zero = _zero(param.type)
        note = self.note(param.type)
        if may_be_left_out:
            if isinstance(param.type, OptionalOf) and param.default is None:
                note = self.note(param.type.item)
            if zero == "NONE" and param.default is not None and type_.word != "value":
                # Zero cannot mean both "use the default" and "none".
                type_, note = self.of(Primitive.ANY), f"Type: {param.type}."
            type_, zero = self._optional(type_), "DEFAULT"
        return Member(naming.variable(param.name), param.name, type_, text.about(param, note), zero)

    def note(self, type_: Type) -> str:
        """Documentation of what the C type cannot express."""
        match type_:
            case Named(name, Category.UNION):
                alternatives = self._library.unions[name].alternatives
                return f"One of: {', '.join(map(str, alternatives))}."
            case Primitive.TIMESTAMP:
                return "A time, as in ISO 8601."
            case ArrayOf() | IteratorOf() | ContextOf():
                return f"Type: {type_}."
            case OptionalOf(item) if self._is_recursive(item):
                return f"Type: {type_}."
            case OptionalOf(item):
                return f"{self.note(item)} May be none.".lstrip()
            case ListOf(item) | MapOf(_, item) if inner := self.note(item):
                return f"Each item: {inner[0].lower()}{inner[1:]}"
        return ""

    def declared(self) -> list[CType]:
        """Every type that is not built in, in dependency order."""
        ordered: dict[CType, None] = {}

        def visit(type_: CType) -> None:
            if type_ not in ordered and type_.construct != "built_in":
                for held in _held_by_value(type_):
                    visit(held)
                ordered[type_] = None

        for type_ in self._known.values():
            visit(type_)
        return list(ordered)

    def _add(self, word: str, construct: str, item: CType | None = None) -> CType:
        spelling = f"{self._prefix}_{word}"
        return self._known.setdefault(word, CType(word, spelling, construct, item=item))

    def _optional(self, item: CType) -> CType:
        return (
            self._add(f"optional_{item.word}", "optional", item) if item.zero_is_a_value else item
        )

    def _word(self, item: Type) -> str:
        """Optional items give a list its own type name, even if the memory layout is the same."""
        if isinstance(item, OptionalOf):
            return f"optional_{self.of(item.item).word}"
        return self.of(item).word

    def _is_recursive(self, type_: Type) -> bool:
        if isinstance(type_, TupleOf):
            return any(map(self._is_recursive, type_.items))
        return isinstance(type_, Named) and self._library.is_recursive(type_)

    def _tuple(self, items: tuple[Type, ...]) -> CType:
        made = self._add(f"tuple{len(items)}_of_{'_'.join(map(self._word, items))}", "record")
        made.members = [
            Member(f"item{at}", f"item{at}", self.of(item), zero=_zero(item))
            for at, item in enumerate(items)
        ]
        return made

    def _map(self, key: Type, value: Type) -> CType:
        pair = f"{self._word(key)}_to_{self._word(value)}"
        entry = self._add(f"entry_of_{pair}", "record")
        entry.members = [
            Member(name, name, self.of(type_), zero=_zero(type_))
            for name, type_ in (("key", key), ("value", value))
        ]
        return self._add(f"map_of_{pair}", "map", entry)

    def _named(self, named: Named) -> CType:
        """Registered before it is filled in, since a record may hold a list of itself."""
        library, name = self._library, named.name
        made = self._add(name, str(named.category))
        match named.category:
            case Category.ENUM:
                made.doc = library.enums[name].doc
                values = library.enums[name].values
                made.constants = [(naming.constant(self._prefix, name, v), v) for v in values]
            case Category.OBJECT:
                made.doc = library.objects[name].doc
                made.members = [
                    Member(f"as_{each.name}", each.name, self.of(Named(each.name, Category.OBJECT)))
                    for each in library.supertypes(name)
                ]
            case Category.RECORD:
                record = library.records[name]
                made.doc = record.doc
                made.members = [self.member(each, not each.required) for each in record.fields]
            case Category.CALLBACK:
                callback = library.callbacks[name]
                made.doc = callback.doc
                made.members = [self.member(param) for param in callback.params]
                if callback.returns:
                    made.item, made.item_zero = self.of(callback.returns), _zero(callback.returns)
        return made


def _zero(type_: Type) -> str:
    return "NONE" if isinstance(type_, OptionalOf) or type_ is Primitive.ANY else "ITSELF"


def _held_by_value(type_: CType) -> Iterator[CType]:
    if type_.construct in ("record", "object"):
        yield from (member.type for member in type_.members)
    elif type_.construct == "optional" and type_.item:
        yield type_.item
