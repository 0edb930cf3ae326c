"""Draws an operator's settings from their types in the spec, and values for its inputs."""

from __future__ import annotations

import math
from random import Random
from typing import Any

import numpy as np

from mxloom_conformance.coverage import library
from mxloom_conformance.operators.cases import holds_integers
from mxloom_generator.model import Operator, Param
from mxloom_generator.typesystem import ListOf, Named, OptionalOf, Primitive, Type

Shape = tuple[int, ...]

_MOST_ELEMENTS = 60
_NARROWED: dict[str, list[Any]] = {
    "dtype": ["float32", "float64", "int32"],
    "out_dtype": ["float32", "float64"],
    # For these, the spec's types allow values that are not supported.
    "use_length": [False],
    "forward_stype": ["default"],
    "infer_range": [False],
    "ctx": [""],
    "Convolution.layout": ["NCW", "NCHW", "NCDHW"],
    # These are random, or have rules of their own.
    "Dropout.p": [0.0, 0.5],
    "sparse_grad": [False],
    "nag_mom_update.wd": [0.0],
    "ignore_label": [0.0, 1.0],
    "is_int": [False],
}
_ITEMS = {
    "Reshape.shape": [0, -1, -1, -2, -3, -4, 1, 2, 3],
    "Reshape.target_shape": [0, 2, 3],
    "broadcast_to.shape": [0, 0, 0, 2, 3],
    "pad": [0, 1],
    "stride": [1, 2],
    "dilate": [1, 1, 2],
}


class Drawer:
    """Draws one random case. Many are invalid, and MXNet decides which."""

    def __init__(self, operator: Operator, random: Random) -> None:
        self._operator = operator
        self._random = random
        spatial = any(param.name == "kernel" for param in operator.params)
        self._rank = random.choice([3, 4, 4, 5] if spatial else [1, 2, 2, 3, 3, 4])
        self._length = self._rank - 2 if spatial else random.choice([self._rank] * 3 + [1, 2])
        """The length of every per-axis list, such as `kernel` and `stride`."""
        self._positive = random.random() < 0.3
        self.first_shape = self._shape(self._rank)

    def settings(self) -> dict[str, Any]:
        share = self._random.choice([0.2, 0.5, 0.8])
        drawn = [p for p in self._operator.params if p.required or self._random.random() < share]
        return {param.name: self._setting(param) for param in drawn}

    def input_names(self, settings: dict[str, Any]) -> list[str]:
        inputs = self._operator.inputs
        if inputs and inputs[0].variadic:
            return [f"{inputs[0].name}{n}" for n in range(self._random.randint(1, 3))]
        return [each.name for each in inputs if each.is_taken(settings)]

    def related_shape(self) -> Shape:
        first, size = self.first_shape, self._random.randint(1, 4)
        at = self._random.randrange(len(first))
        return self._random.choice(
            [
                first,
                first[::-1],
                (*first[:-2], first[-1], size),
                (*first[:at], size, *first[at + 1 :]),
                (*first[:at], 1, *first[at + 1 :]),
                (*first[:at], *first[at + 1 :]) or first,
                first[at:],
                self._shape(self._random.randint(1, 2)),
            ]
        )

    def values(self, name: str, shape: Shape) -> Any:
        count = math.prod(shape)
        pool: list[float] = [n / 8 for n in range(1 if self._positive else -24, 25)]
        if holds_integers(self._operator, name):
            pool = [0, 1] if name == "label" else [0, 0, 1, 1, 2, 3, -1, 6]
        elif name in ("n", "var", "moving_var"):
            pool = [n / 8 for n in range(1, 100)]
        repeats = -(-count // len(pool))
        return np.reshape(self._random.sample(pool * repeats, count), shape).tolist()

    def _shape(self, rank: int) -> Shape:
        """Sizes are distinct where possible, so that swapped axes are detected."""
        sizes = [1, 2, 3, 4, 5] + [2] * (rank > 4)
        while math.prod(shape := self._random.sample(sizes, rank)) > _MOST_ELEMENTS:
            pass
        return tuple(shape)

    def _setting(self, param: Param) -> Any:
        if options := self._listed(_NARROWED, param):
            return self._random.choice(options)
        return self._draw(param, param.type)

    def _listed(self, table: dict[str, list[Any]], param: Param) -> list[Any] | None:
        return table.get(f"{self._operator.name}.{param.name}") or table.get(param.name)

    def _draw(self, param: Param, type_: Type) -> Any:
        random, axes = self._random, range(-self._rank, 0)
        options: list[Any]
        match type_:
            case OptionalOf(item):
                return None if random.random() < 0.15 else self._draw(param, item)
            case ListOf(Primitive.AXIS, per_axis=per_axis):
                return random.sample(axes, len(axes) if per_axis else random.randint(1, len(axes)))
            case ListOf(item):
                return [self._draw(param, item) for _ in range(self._length)]
            case Named(name):
                options = list(library().enums[name].values)
            case Primitive.BOOL:
                options = [not param.default] * 3 + [bool(param.default)]
            case Primitive.AXIS:
                options = [*axes, *axes, -self._rank - 1]
            case Primitive.INDEX:
                options = [0, 0, 1, 1, 2, -1, -2]
            case Primitive.INT if param.name in ("end", "step"):
                options = [1, 2, 2, 3, -1]
            case Primitive.INT:
                options = self._listed(_ITEMS, param) or [1, 2, 2, 3]
            case Primitive.FLOAT:
                free = not param.default or param.name == "scalar"
                options = [0.25, 0.5, 0.75] + [2.0, -1.5] * free
            case _:
                raise NotImplementedError(f"{param.location}: cannot draw a {type_}")
        if param.minimum is not None:
            options = [option for option in options if option >= param.minimum]
        if param.maximum is not None:
            options = [option for option in options if option <= param.maximum]
        return random.choice(options)
