"""Which classes are `AbstractArray`s."""

from __future__ import annotations

from mxloom_generator.model import Library, ObjectClass
from mxloom_generator.targets.julia import naming
from mxloom_generator.typesystem import SHAPE, Category, Named, Primitive

_ELEMENT_TYPE = Named(naming.ELEMENT_TYPE_ENUM, Category.ENUM)


def is_array(library: Library, name: str) -> bool:
    return any(map(is_array_root, library.lineage(name)))


def is_array_root(cls: ObjectClass) -> bool:
    """Whether a class without a parent has a fixed `dtype` and `shape`, and `to_array`."""
    fixed = {prop.getter.name: prop.type for prop in cls.properties if not prop.setter}
    return (
        cls.parent is None
        and fixed.get("shape") == SHAPE
        and fixed.get("dtype") == _ELEMENT_TYPE
        and any(
            (method.name, method.params, method.returns) == ("to_array", (), Primitive.ARRAY)
            for method in cls.methods
        )
    )
