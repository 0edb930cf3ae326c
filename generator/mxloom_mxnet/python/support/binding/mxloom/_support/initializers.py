"""Names that carry their variable's attributes to an initializer."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from mxloom._support.calls import call
from mxloom._support.objects import Object

if TYPE_CHECKING:
    from mxloom._api.types import NDArray

_UNDESCRIBED = ('["function", {}]', '["load", {}]', '["mixed", {}]')
"""What `dumps` gives for those whose settings it cannot describe."""


class InitDesc(str):
    """A parameter's name. An `__init__` among its `attrs` overrides the called initializer."""

    attrs: Mapping[str, str]
    global_init: Any

    def __new__(
        cls, name: str, attrs: Mapping[str, str] | None = None, global_init: Any = None
    ) -> Self:
        described = super().__new__(cls, name)
        described.attrs, described.global_init = attrs or {}, global_init
        return described


class InitializerIdioms(Object):
    def __eq__(self, other: object) -> bool:
        """Equal if they have the same class and settings."""
        if self is other or type(self) is not type(other):
            return self is other
        own, others = (call("Initializer.dumps", each) for each in (self, other))
        return own == others and own not in _UNDESCRIBED

    def __hash__(self) -> int:
        return hash(type(self))

    def __call__(self, name: str, array: NDArray) -> None:
        """Fills an array by its own initializer if its name has one, and else by its suffix."""
        if isinstance(name, InitDesc) and (own := name.attrs.get("__init__")):
            chosen = call("initializer.create", own)
            # Without an initializer for its weights, a fused cell leaves them to the caller's.
            if type(chosen).__name__ == "FusedRNN" and chosen._kwargs["init"] is None:
                chosen = type(chosen)(**chosen._kwargs | {"init": name.global_init or self})
            chosen.init_weight(name, array)
        else:
            call("Initializer.fill", self, name, array)
