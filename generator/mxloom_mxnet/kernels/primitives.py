"""A primitive's arguments as a Python method, a C struct and a CUDA struct.

A struct holds the integers, then the floats, then the pointers, and every field has 8 bytes. So a
back end packs any call without knowing its primitive.
"""

from __future__ import annotations

import keyword
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mxloom_generator.model import KernelPrimitive, PrimitiveArgument
from mxloom_generator.problems import Problem, SpecError, suggestion


class _Number(NamedTuple):
    python: str
    c: str
    packed: str
    """The Python expression for its integers, with `{}` for its name."""
    fields: tuple[str, ...] = ()
    """What a launch size may read of it."""


_AXES = tuple(f"{axis}.{size}" for axis in "yx" for size in ("size", "steps"))
_NUMBERS = {
    "int": _Number("int", "Index", "{}"),
    "bool": _Number("bool", "Index", "{}"),
    "activation": _Number("Activation", "Index", "{}"),
    "dtype": _Number("DType", "Index", "dtype_code({})"),
    "layout": _Number("Layout", "Layout", "*{}", ("outer", "channels", "inner", "size")),
    "window": _Number("Window2d", "Window", "*{}.integers", _AXES),
    "view": _Number("View", "View", "*{}.integers"),
    "convolution": _Number("ConvolutionSizes", "ConvolutionSizes", "*{}.integers"),
}
_ELEMENTS = {None: "Stored", "list": "Stored", "real": "Real", "double": "double", "any": "void"}
_ARRAY = re.compile(r"(in|out)(?: (real|double|any|list))?(\?)?")
_LAUNCHES = {
    frozenset({"threads"}): '("threads", {threads}, 1)',
    frozenset({"blocks", "threads"}): '("blocks", {blocks}, {threads})',
    frozenset({"tiles"}): '("tiles", {tiles}, 1)',
    frozenset(): "None",
}
_C_KEYWORD = re.compile(
    "auto|bool|case|char|const|default|do|double|enum|extern|float|goto|inline|int|long|new|"
    "register|restrict|short|signed|sizeof|static|struct|switch|template|this|typedef|union|"
    "unsigned|void|volatile"
)


@dataclass(frozen=True)
class Signature:
    name: str
    doc: Sequence[str]
    parameters: Sequence[str]
    integers: Sequence[str]
    floats: Sequence[str]
    arrays: Sequence[str]
    work: str
    fields: Sequence[str]


def signature(primitive: KernelPrimitive) -> Signature:
    parameters: list[str] = []
    packed: tuple[list[str], ...] = ([], [], [])
    fields: tuple[list[str], ...] = ([], [], [])
    for arg in primitive.args:
        group, annotation, expression, field = _argument(arg)
        if group == 2 and packed[2] and packed[2][-1].startswith("*"):
            raise SpecError([Problem(arg.location, f"'{arg.name}' must come before the list")])
        parameters.append(f"{arg.name}: {annotation}")
        packed[group].append(expression)
        fields[group].append(field)
    return Signature(
        primitive.name,
        textwrap.wrap(primitive.doc, 86),
        parameters,
        integers=packed[0],
        floats=packed[1],
        arrays=packed[2],
        work=_work(primitive),
        fields=[field for group in fields for field in group],
    )


def _argument(arg: PrimitiveArgument) -> tuple[int, str, str, str]:
    """Its group within the struct, its annotation, how it is packed, and its field."""
    name = arg.name
    if keyword.iskeyword(name) or _C_KEYWORD.fullmatch(name) or name == "self":
        raise SpecError([Problem(arg.location, f"'{name}' is a keyword of Python or C")])
    if number := _NUMBERS.get(arg.type):
        return 0, number.python, number.packed.format(name), f"{number.c} {name}"
    if arg.type == "float":
        return 1, "float", name, f"double {name}"
    if not (array := _ARRAY.fullmatch(arg.type)):
        hint = suggestion(arg.type, [*_NUMBERS, "float", "in", "out"])
        raise SpecError([Problem(arg.location, f"'{arg.type}' is no type of an argument{hint}")])
    direction, kind, optional = array.groups()
    pointer = f"{'const ' if direction == 'in' else ''}{_ELEMENTS[kind]} *{name}"
    if kind == "list":
        return 2, "Sequence[Array]", f"*padded({name})", f"{pointer}[MOST_LISTED]"
    return 2, "Array | None = None" if optional else "Array", name, pointer


def _work(primitive: KernelPrimitive) -> str:
    if (form := _LAUNCHES.get(frozenset(primitive.launch))) is None:
        cause = "`launch` has `threads`, or `blocks` and `threads`, or `tiles`"
        raise SpecError([Problem(primitive.location, f"{primitive.name}: {cause}")])
    known = [arg.name for arg in primitive.args if arg.type == "int"] + [
        f"{arg.name}.{field}"
        for arg in primitive.args
        if arg.type in _NUMBERS
        for field in _NUMBERS[arg.type].fields
    ]
    sizes = {key: [f.strip() for f in text.split("*")] for key, text in primitive.launch.items()}
    for factor in (factor for factors in sizes.values() for factor in factors):
        if factor not in known:
            cause = f"`launch` multiplies integer arguments, and '{factor}' is none"
            hint = suggestion(factor, known)
            raise SpecError([Problem(primitive.location, f"{primitive.name}: {cause}{hint}")])
    return form.format_map({key: " * ".join(factors) for key, factors in sizes.items()})
