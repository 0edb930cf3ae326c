"""A short way to write a call."""

from __future__ import annotations

import dataclasses
import math
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np

FLAGS = (False, True)
CUBE = (2, 3, 4)


@dataclass(frozen=True, eq=False)
class Recipe:
    name: str
    inputs: tuple[Any, ...]
    """Arrays, in the operator's order."""
    settings: dict[str, Any]
    constants: tuple[int, ...]
    """The inputs that are not differentiated."""
    dtype: str = "float32"
    dtypes: tuple[str, ...] = ()
    """The dtypes of the first inputs, if they differ from the default."""
    refused: bool = False
    in_mxnet: bool = True
    """False if MXNet on a CPU cannot run it, or gives a gradient that is no derivative."""


def within(low: float, high: float, *shape: int, seed: int = 0) -> Any:
    """Distinct values with few digits, which avoid the middle of the range and its ends."""
    count = math.prod(shape)
    steps = 2 ** max(4, count.bit_length())
    chosen = np.reshape(Random(f"{shape} {seed}").sample(range(steps), count), shape)
    return low + (high - low) * (chosen + 0.5) / steps


def call(
    name: str, *inputs: Any, of: str = "float32", dtypes: tuple[str, ...] = (), **settings: Any
) -> Recipe:
    """An input is a tuple (a shape to fill), an array (values) or a list (constant values)."""
    arrays = tuple(
        within(-2, 2, *each, seed=position) if isinstance(each, tuple) else np.array(each)
        for position, each in enumerate(inputs)
    )
    floats = of.startswith("float")
    constants = tuple(n for n, each in enumerate(inputs) if isinstance(each, list) or not floats)
    return Recipe(name, arrays, settings, constants, of, dtypes)


def forward(name: str, *inputs: Any, **settings: Any) -> Recipe:
    """A call in inference, without gradients."""
    return dataclasses.replace(call(name, *inputs, **settings), constants=tuple(range(len(inputs))))


def refused(name: str, *inputs: Any, **settings: Any) -> Recipe:
    return dataclasses.replace(forward(name, *inputs, **settings), refused=True)


def unrivalled(name: str, *inputs: Any, **settings: Any) -> Recipe:
    """A call that MXNet cannot check, so only finite differences do."""
    return alone(call(name, *inputs, **settings))


def alone(recipe: Recipe) -> Recipe:
    """A call that is not compared with MXNet."""
    return dataclasses.replace(recipe, in_mxnet=False)
