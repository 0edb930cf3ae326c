"""Writes protocol values as literals of the spec's types, and expressions for parts of results."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from mxloom_conformance.protocol.values import decode
from mxloom_conformance.reproduction.emitters.syntax import Syntax, UnwritableError, library
from mxloom_conformance.reproduction.sequence import children
from mxloom_generator.typesystem import Category, ListOf, MapOf, Named, OptionalOf, Primitive, Type

_INTEGERS = (Primitive.INT, Primitive.AXIS, Primitive.INDEX)
_TAGS: dict[str, Type] = {
    "float": Primitive.FLOAT,
    "bytes": Primitive.BYTES,
    "array": Primitive.ARRAY,
    "file": Primitive.STRING,
    "map": MapOf(Primitive.ANY, Primitive.ANY),
}


class Values:
    def __init__(
        self,
        syntax: Syntax,
        write_object: Callable[[int], str],
        write_callback: Callable[[int, Named], str],
    ) -> None:
        self.classes: dict[int, str | None] = {}
        """The class that is declared for each object where it first appears."""
        self._syntax = syntax
        self._write_object, self._write_callback = write_object, write_callback

    def write(self, type_: Type, wire: Any, exact: bool = False) -> str:
        syntax = self._syntax
        if not self.fits(type_, wire):
            if syntax.static:
                raise UnwritableError(f"its types have no {type_} for one of the values")
            type_ = self._nearest(type_, wire)
        match type_:
            case OptionalOf(item) if wire is None:
                return syntax.nothing(item)
            case OptionalOf(item):
                return syntax.something(self.write(item, wire, exact), exact)
            case ListOf(item) if not isinstance(wire, list):
                lone = not exact and (not syntax.static or str(item) in library().objects)
                return self.write(item, wire) if lone else self.write(type_, [wire], exact)
            case ListOf(item):
                return syntax.items(type_, [self._inner(item, each) for each in wire], exact)
            case MapOf(key, item):
                pairs = [(self._inner(key, k), self._inner(item, v)) for k, v in wire["map"]]
                return syntax.mapping(type_, pairs, exact)
            case Named():
                return self._named(type_, wire, exact)
            case Primitive.ANY if wire is None:
                return syntax.anything(syntax.null, None)
            case Primitive.ANY if self._is(wire, "object"):
                return syntax.anything(self._write_object(wire["object"]), Primitive.ANY)
            case Primitive.ANY:
                natural = natural_type(wire)
                return syntax.anything(self.write(natural, wire, True), natural)
        assert isinstance(type_, Primitive), f"no program can be written for a {type_}"
        return self._primitive(type_, wire)

    def fits(self, type_: Type, wire: Any) -> bool:
        match type_:
            case OptionalOf(item):
                return wire is None or self.fits(item, wire)
            case ListOf(item, lone) if not isinstance(wire, list):
                return (lone or type_.per_axis) and self.fits(item, wire)
            case ListOf(item):
                return all(self.fits(item, each) for each in wire)
            case MapOf(key, item):
                pairs = children(wire).items()
                fitting = (self.fits(key, k) and self.fits(item, v) for k, v in pairs)
                return self._is(wire, "map") and all(fitting)
            case Named(name, Category.ENUM):
                return wire in library().enums[name].values
            case Named(name, Category.UNION):
                return any(self.fits(each, wire) for each in library().unions[name].alternatives)
            case Named(name, Category.RECORD):
                fields = [field.type for field in library().records[name].fields]
                whole = isinstance(wire, list) and len(wire) == len(fields)
                return whole and all(map(self.fits, fields, wire))
            case Named(name, Category.OBJECT) if self._is(wire, "object"):
                own = self.classes.get(wire["object"])
                return own is None or _descends(own, name) or _descends(name, own)
            case Named(_, category):
                return self._is(wire, category.value)
            case Primitive.ANY:
                return True
        if wire is None or self._is(wire, "object") or self._is(wire, "callback"):
            return False
        natural = natural_type(wire)
        if natural is Primitive.INT:
            return type_ in (*_INTEGERS, Primitive.FLOAT)
        return natural == (Primitive.STRING if type_ is Primitive.PATH else type_)

    def reach(
        self, value: str, type_: Type, wire: Any, path: Iterable[int | str]
    ) -> tuple[str, Type, Any]:
        """The expression for a part of a result, with its type and its value."""
        syntax = self._syntax
        for step in path:
            value, type_ = self.opened(value, type_, wire)
            match type_:
                case ListOf(item) if isinstance(step, int):
                    value, type_ = syntax.item(value, step), item
                case MapOf(key, item):
                    value, type_ = syntax.lookup(value, self.write(key, step, True)), item
                case Named(name, Category.RECORD) if isinstance(step, int):
                    field = library().records[name].fields[step]
                    value = syntax.field(value, syntax.table["fields"][f"{name}.{field.name}"])
                    type_ = field.type
                case _:
                    raise UnwritableError(f"a result is not the {type_} that the spec declares")
            wire = children(wire)[step]
        return value, type_, wire

    def opened(self, value: str, type_: Type, wire: Any) -> tuple[str, Type]:
        """Unwraps a value from an optional or a union."""
        match type_:
            case OptionalOf(item):
                return self.opened(self._syntax.present(value), item, wire)
            case Named(name, Category.UNION) if self.fits(type_, wire):
                chosen = self._alternative(name, wire)
                return self.opened(self._syntax.chosen(value, name, chosen), chosen, wire)
            case Primitive.ANY if self._is(wire, "object"):
                return self._syntax.revealed_object(value), type_
            case Primitive.ANY if wire is not None:
                natural = natural_type(wire)
                return self._syntax.revealed(value, natural), natural
        return value, type_

    def _inner(self, type_: Type, wire: Any) -> str:
        return self.write(type_, wire, self._syntax.static)

    def _named(self, type_: Named, wire: Any, exact: bool) -> str:
        syntax, name = self._syntax, type_.name
        match type_.category:
            case Category.ENUM:
                return syntax.enum(name, wire)
            case Category.CALLBACK:
                return self._write_callback(wire["callback"], type_)
            case Category.RECORD:
                pairs = zip(library().records[name].fields, wire, strict=True)
                return syntax.record(name, [self._inner(f.type, each) for f, each in pairs])
            case Category.UNION:
                chosen = self._alternative(name, wire)
                return syntax.alternative(
                    name, chosen, lambda exactly: self.write(chosen, wire, exactly), exact
                )
        value, own = self._write_object(wire["object"]), self.classes.get(wire["object"])
        if own is None or not _descends(own, name):
            return syntax.downcast(value, name)
        return syntax.upcast(value, name) if exact and own != name else value

    def _primitive(self, type_: Primitive, wire: Any) -> str:
        syntax = self._syntax
        if self._is(wire, "file"):
            return syntax.apply("scratch", syntax.string(wire["file"]))
        match value := decode(wire, str):
            case bool():
                return syntax.truths[value]
            case int():
                return syntax.integer(value, type_)
            case float():
                return syntax.number(value)
            case str():
                return syntax.string(value)
            case bytes():
                return syntax.binary(value)
        return syntax.array(value)

    def _alternative(self, union: str, wire: Any) -> Type:
        return next(each for each in library().unions[union].alternatives if self.fits(each, wire))

    def _nearest(self, type_: Type, wire: Any) -> Type:
        """The type to write a value with, if it deliberately does not match its parameter."""
        if self._is(wire, "callback"):
            raise UnwritableError(f"a callback is given for a {type_}")
        return Primitive.ANY

    @staticmethod
    def _is(wire: Any, tag: str) -> bool:
        return isinstance(wire, dict) and tag in wire


def natural_type(wire: Any) -> Type:
    match wire:
        case bool():
            return Primitive.BOOL
        case int():
            return Primitive.INT
        case str():
            return Primitive.STRING
        case list():
            return ListOf(Primitive.ANY)
    for tag, type_ in _TAGS.items():
        if isinstance(wire, dict) and tag in wire:
            return type_
    raise UnwritableError("one of its values is not the protocol's")


def _descends(name: str, ancestor: str) -> bool:
    return any(cls.name == ancestor for cls in library().lineage(name))
