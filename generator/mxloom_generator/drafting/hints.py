"""One form for a type hint, whether it comes from a stub, from source or from a live object."""

from __future__ import annotations

import types
import typing
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, Union

_TRANSPARENT = ("Annotated", "ClassVar", "Final", "InitVar", "NotRequired", "ReadOnly", "Required")


@dataclass(frozen=True)
class Hint:
    origin: Any
    """A class, `Union`, `Literal`, `Any`, `Self`, or the text of a name that is none of these."""
    args: tuple[Any, ...] = ()
    """Hints, but values for `Literal`. A callable's last is its result."""
    name: str = ""
    """That of the alias which stands for it."""

    def __str__(self) -> str:
        if self.origin is Union:
            return " | ".join(map(str, self.args))
        name = getattr(self.origin, "__name__", str(self.origin))
        return f"{name}[{', '.join(map(str, self.args))}]" if self.args else name

    @property
    def choices(self) -> tuple[Hint, ...]:
        return self.args if self.origin is Union else (self,)


ANY, NONE, SELF, ELLIPSIS = Hint(Any), Hint(type(None)), Hint(typing.Self), Hint("...")


def union(hints: Iterable[Hint]) -> Hint:
    choices = tuple(dict.fromkeys(choice for hint in hints for choice in hint.choices))
    return choices[0] if len(choices) == 1 else Hint(Union, choices)


def subscripted(base: Hint, args: Iterable[Hint]) -> Hint:
    args, name = tuple(args), getattr(base.origin, "__name__", "")
    if base.origin is Union and not base.args:
        return union(args)
    if name == "Optional":
        return union((*args, NONE))
    if name in ("TypeGuard", "TypeIs"):
        return Hint(bool)
    if name in _TRANSPARENT and args:
        return args[0]
    if name == "ndarray":
        return Hint(base.origin, args)
    # A generic alias keeps its own arguments, in which a type variable is `Any`.
    return base if base.args or base == ANY else Hint(base.origin, args)


def of_object(value: Any, of_text: Callable[[str], Hint], depth: int = 0) -> Hint:
    """`of_text` reads a forward reference."""

    def inner(each: Any) -> Hint:
        return of_object(each, of_text, depth + 1) if depth < 8 else ANY

    origin, args = typing.get_origin(value), typing.get_args(value)
    name = getattr(value, "__name__", "")
    if value is None or value is ... or isinstance(value, str | typing.ForwardRef):
        text = getattr(value, "__forward_arg__", value)
        return NONE if value is None else ELLIPSIS if value is ... else of_text(str(text))
    if isinstance(value, typing.TypeVar):
        limits = [*value.__constraints__, *filter(None, [value.__bound__])]
        return union(map(inner, limits)) if limits else ANY
    for attribute in ("__supertype__", "__value__"):  # A `NewType`, or a `type` statement.
        if type(value).__module__.startswith("typing") and hasattr(value, attribute):
            return inner(getattr(value, attribute))
    if getattr(origin, "__name__", "") == "Literal":
        return Hint(Literal, args)
    if origin in (Union, types.UnionType):
        return union(map(inner, args))
    if origin is not None:
        flat = [each for arg in args for each in (arg if isinstance(arg, list) else [arg])]
        return subscripted(
            Hint(origin), map(inner, flat[: 1 if origin is typing.Annotated else None])
        )
    if value is object or name == "Any":
        return ANY
    special = {"Self": SELF, "LiteralString": Hint(str), "NoReturn": NONE, "Never": NONE}
    if type(value).__module__.startswith("typing") and not isinstance(value, type):
        return special.get(name, Hint(value))
    return Hint(value) if isinstance(value, type) else Hint(repr(value))
