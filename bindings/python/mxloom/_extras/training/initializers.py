"""Further names for a program's own initializers."""

from mxloom._api.initializer import Initializer
from mxloom._extras.training.registries import get_alias_func

__all__ = ["alias"]

alias = get_alias_func(Initializer, "initializer")
