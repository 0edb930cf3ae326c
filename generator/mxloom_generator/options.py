"""Which classes get typed records of their settings, and where those records are accepted."""

from __future__ import annotations

from collections.abc import Iterator

from mxloom_generator.model import Function, Library, ObjectClass, Param
from mxloom_generator.typesystem import Category, MapOf, Named, OptionalOf, Primitive, Type


def roots(library: Library) -> list[ObjectClass]:
    return [cls for cls in library.objects.values() if cls.options]


def descendants(library: Library, root: ObjectClass) -> list[ObjectClass]:
    family = [library.objects[name] for name in library.family(root.name)]
    return [cls for cls in family if cls is not root and cls.constructor and not cls.options]


def roots_in(library: Library, type_: Type) -> list[ObjectClass]:
    """The classes whose records convert to a union."""
    match type_.item if isinstance(type_, OptionalOf) else type_:
        case Named(name, Category.UNION):
            named = {each.name for each in library.unions[name].alternatives if type(each) is Named}
            return [root for root in roots(library) if root.name in named]
    return []


def pairs(library: Library, function: Function) -> Iterator[tuple[Param, Param]]:
    """Each parameter that takes a class's name, with the one that takes its settings."""
    by_name = {param.name: param for param in function.params}
    for name, settings in by_name.items():
        choice = by_name.get(name.removesuffix("_params"), settings)
        is_map = settings.type == OptionalOf(MapOf(Primitive.STRING, Primitive.ANY))
        if is_map and roots_in(library, choice.type):
            yield choice, settings
