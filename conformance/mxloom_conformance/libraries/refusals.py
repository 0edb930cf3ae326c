"""Makes calls that break the spec, which every binding must refuse."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import Any

from mxloom_conformance.libraries.sequences import Step
from mxloom_generator.model import Function, Library, Param
from mxloom_generator.typesystem import Category, Named, Primitive

_NUMBERS = (Primitive.INT, Primitive.FLOAT)


def broken(library: Library, member: Function, step: Step, random: Random) -> Step | None:
    """The step with one wrong argument, if any of its parameters can have one."""
    choices = [
        (param.name, value, kind)
        for param in member.params
        if param.mismatch == "type" and not step.is_scope
        for value, kind in _wrong_values(library, param)
    ]
    if not choices:
        return None
    name, value, kind = random.choice(choices)
    return replace(step, args={**step.args, name: value}, refusal=kind)


def _wrong_values(library: Library, param: Param) -> Iterator[tuple[Any, str]]:
    type_ = param.type
    if type_ in _NUMBERS:
        yield "many", "type"
        number = int if type_ is Primitive.INT else float
        if param.minimum is not None and param.minimum > -(2**53):
            yield number(math.floor(param.minimum) - 1), "value"
        if param.maximum is not None and param.maximum < 2**53:
            yield number(math.ceil(param.maximum) + 1), "value"
    if type_ is Primitive.INT:
        yield 1.5, "type"
    if type_ is Primitive.STRING:
        yield [1, 2], "type"
    if isinstance(type_, Named) and type_.category is Category.OBJECT:
        yield 3, "type"
    if isinstance(type_, Named) and type_.category is Category.ENUM:
        yield max(library.enums[type_.name].values, key=len) + "x", "value"
