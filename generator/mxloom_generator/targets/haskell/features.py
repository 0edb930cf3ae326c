"""The support modules that only a library with a certain feature gets."""

from __future__ import annotations

from dataclasses import dataclass

from mxloom_generator.model import Library


@dataclass(frozen=True)
class Feature:
    module: str
    """Under `Internal`."""
    types: tuple[str, ...]
    functions: tuple[str, ...] = ()
    """They are offered by the package's own module, with the first of the types."""


_FEATURES = {
    "contexts": Feature("Contexts", ("Managed",), ("within",)),
    "iterators": Feature(
        "Iterators", ("Iterator",), ("nextItem", "foldItems", "forItems_", "listItems")
    ),
    "timestamps": Feature("Timestamps", ("UTCTime",)),
    "tuples": Feature("Tuples", ("Pairs",)),
    "typed_arrays": Feature(
        "TypedArrays",
        ("ArrayOf", "Int8", "Int32", "Int64", "Word8", "Float", "Half"),
        ("arrayOf", "arrayOfElements", "arrayOfShape", "untypedArray"),
    ),
}


def used(library: Library) -> list[Feature]:
    return [feature for name, feature in _FEATURES.items() if name in library.features]
