"""Makes a failing sequence as short and plain as it can be while it fails in the same way."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mxloom_conformance.libraries.sequences import Step
from mxloom_generator.model import Function, Library, Param
from mxloom_generator.texts import names_no_other_place
from mxloom_generator.typesystem import ArrayOf, ListOf, MapOf, OptionalOf, Primitive, Type


def shrunk(
    library: Library, steps: Sequence[Step], fails: Callable[[Sequence[Step]], bool], seconds: float
) -> Sequence[Step]:
    functions = {function.key: function for function in library.all_functions()}
    deadline = time.monotonic() + seconds
    while True:
        for candidate in _simpler_sequences(functions, steps):
            if time.monotonic() > deadline:
                return steps
            if fails(candidate):
                steps = candidate
                break
        else:
            return steps


def _simpler_sequences(
    functions: Mapping[str, Function], steps: Sequence[Step]
) -> Iterator[Sequence[Step]]:
    if len(bare := _needed_by_last(steps)) < len(steps):
        yield bare
    used = {ref.step for step in steps for ref in step.refs()}
    for at in reversed(range(len(steps))):
        if steps[at].id not in used and len(steps) > 1:
            yield [*steps[:at], *steps[at + 1 :]]
    for at, step in reversed(list(enumerate(steps))):
        for param in () if step.refusal else functions[step.key].params:
            for args in _simpler_arguments(param, step.args):
                yield [*steps[:at], replace(step, args=args), *steps[at + 1 :]]


def _needed_by_last(steps: Sequence[Step]) -> list[Step]:
    needed = {steps[-1].id}
    for step in reversed(steps):
        if step.id in needed:
            needed.update(ref.step for ref in step.refs())
    return [step for step in steps if step.id in needed]


def _simpler_arguments(param: Param, args: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    if param.name not in args:
        return
    if not param.required:
        yield {name: value for name, value in args.items() if name != param.name}
    if param.minimum is None and param.maximum is None:
        yield from ({**args, param.name: each} for each in _simpler(param.type, args[param.name]))


def _simpler(type_: Type, value: Any) -> Iterator[Any]:
    match type_, value:
        case OptionalOf(item), _:
            yield from _simpler(item, value)
        case ListOf() | Primitive.ANY, list():
            item = type_.item if isinstance(type_, ListOf) else type_
            yield from (value[:at] + value[at + 1 :] for at in range(len(value)))
            for at, each in enumerate(value):
                yield from ([*value[:at], s, *value[at + 1 :]] for s in _simpler(item, each))
        case MapOf() | Primitive.ANY, dict():
            yield from ({k: v for k, v in value.items() if k != key} for key in value)
        case Primitive.STRING | Primitive.BYTES | Primitive.ANY, str() | bytes() if value:
            half = len(value) // 2
            parts = dict.fromkeys((value[:0], value[:half], value[half:], value[1:], value[:-1]))
            yield from (part for part in parts if part != value and names_no_other_place(part))
        case Primitive.INT | Primitive.ANY, int() if type(value) is int:
            yield from (each for each in (0, 1, int(value / 2)) if abs(each) < abs(value))
        case Primitive.FLOAT, float() if value not in (0, 1):
            yield from (0.0, 1.0)
        case Primitive.ARRAY | ArrayOf(), np.ndarray():
            for axis, length in enumerate(value.shape):
                if length > 1:
                    yield value.take(range(length // 2), axis)
