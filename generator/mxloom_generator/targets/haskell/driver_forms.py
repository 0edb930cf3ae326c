"""Nodes for the part of the driver that goes through the forms which only Haskell has."""

from __future__ import annotations

from dataclasses import dataclass, replace

from mxloom_generator import options
from mxloom_generator.model import Library
from mxloom_generator.targets.haskell import driver, functions, naming


@dataclass(frozen=True)
class Choice:
    """A call whose `param` and `settings` are replaced by one record of the family `root`."""

    call: driver.Call
    module: str
    root: str
    param: str
    settings: str


def choices(library: Library) -> list[Choice]:
    found = []
    for declared in library.all_functions():
        for choice, settings in options.pairs(library, declared):
            others = tuple(param for param in declared.params if param is not settings)
            positional = functions.is_positional(declared, choice)
            given = "record" if positional else f"#{naming.label(choice.name)} := record"
            call = driver.call(library, replace(declared, params=others), {choice.name: given})
            root = options.roots_in(library, choice.type)[0].name
            module = naming.public_module(library, declared)
            found.append(Choice(call, module, root, choice.name, settings.name))
    return found
