"""How Haskell writes a call."""

from __future__ import annotations

from mxloom_generator.model import Function, Library, Typing
from mxloom_generator.signatures import Signature, required_names
from mxloom_generator.targets.haskell import functions, naming, typemap
from mxloom_generator.typesystem import Primitive

TYPING = Typing.STATIC
_NAMED = "the named arguments"
"""Named arguments are one positional argument, which is `Nil` if there are none."""


def describe(library: Library, function: Function) -> Signature:
    """The text leaves out the constraints, and marks an optional label with `?`."""
    package = library.packages["haskell"]
    module = f"{naming.public_module(library, function)}.".removeprefix(f"{package}.")
    name = naming.function(function)
    positional = [param for param in function.params if functions.is_positional(function, param)]
    named = [param for param in function.params if not functions.is_positional(function, param)]
    labelled = [
        f"#{naming.label(p.name)}{'?' * (not p.required)} {typemap.atom(p.type, expected=True)}"
        for p in named
    ] + ["#overrides? Overrides"] * bool(functions.overrides_owner(library, function))
    types = [str(function.owner)] * function.has_receiver
    types += [typemap.spell(param.type, expected=True) for param in positional]
    types += [f"Args [{', '.join(labelled)}]"] * bool(labelled)
    is_scope = function.returns is Primitive.SCOPE
    types += ["IO a", "IO a"] if is_scope else [f"IO {typemap.atom(function.returns)}"]
    if function.constant:
        types = [typemap.spell(function.returns)]
    positions = [param.name for param in positional] + [_NAMED] * bool(labelled)
    return Signature(
        name=name if function.has_receiver else module + name,
        text=f"{module}{name} :: {' -> '.join(types)}",
        positions=positions,
        labels={param.name: naming.label(param.name) for param in named},
        required={*positions, *required_names(function)},
        exact=[p.name for p in positional if not typemap.is_flexible(library, p.type)],
    )
