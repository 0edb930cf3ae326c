"""The initializers that compute or draw a weight."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.core.random import generator
from mxloom_runtime.core.settings import Setting
from mxloom_runtime.training.initializer.base import Initializer


def _draw(array: NDArray, uniform: bool, scale: float) -> None:
    draw = (
        generator().uniform(-1, 1, array.shape) if uniform else generator().normal(size=array.shape)
    )
    array.assign(scale * draw)


def _require_axes(name: str, array: NDArray, who: Initializer) -> None:
    if array.ndim < 2:
        cause = f"{type(who).__name__} needs at least two axes, but '{name}' has shape "
        raise BadValueError(cause, array.shape)


class Zero(Initializer):
    def init_weight(self, name: str, array: NDArray) -> None:
        array.assign(0)


class One(Initializer):
    def init_weight(self, name: str, array: NDArray) -> None:
        array.assign(1)


class Constant(Initializer):
    value = Setting()

    def init_weight(self, name: str, array: NDArray) -> None:
        array.assign(self.settings["value"])


class Uniform(Initializer):
    scale = Setting()

    def init_weight(self, name: str, array: NDArray) -> None:
        _draw(array, True, self.settings["scale"])


class Normal(Initializer):
    sigma = Setting()

    def init_weight(self, name: str, array: NDArray) -> None:
        _draw(array, False, self.settings["sigma"])


class Xavier(Initializer):
    rnd_type = Setting()
    factor_type = Setting()
    magnitude = Setting()

    def _distribution(self) -> tuple[bool, float]:
        return self.settings["rnd_type"] == "uniform", self.settings["magnitude"]

    def init_weight(self, name: str, array: NDArray) -> None:
        _require_axes(name, array, self)
        fan_out, fan_in = (length * math.prod(array.shape[2:]) for length in array.shape[:2])
        fans = {"avg": (fan_in + fan_out) / 2, "in": fan_in, "out": fan_out}
        uniform, magnitude = self._distribution()
        _draw(array, uniform, math.sqrt(magnitude / max(fans[self.settings["factor_type"]], 1)))


class MSRAPrelu(Xavier):
    slope = Setting()

    def _distribution(self) -> tuple[bool, float]:
        return False, 2 / (1 + np.square(self.settings["slope"]))


class Orthogonal(Initializer):
    scale = Setting()
    rand_type = Setting()

    def __init__(self, scale: float, rand_type: str) -> None:
        super().__init__(scale=scale, rand_type=rand_type)
        self.check_settings(self.settings)

    def check_settings(self, settings: Mapping[str, Any]) -> None:
        if (rand_type := settings["rand_type"]) not in ("uniform", "normal"):
            raise BadValueError(f"rand_type must be uniform or normal, not '{rand_type}'")

    def init_weight(self, name: str, array: NDArray) -> None:
        size = (math.prod(array.shape[:1]), math.prod(array.shape[1:]))
        uniform = self.settings["rand_type"] == "uniform"
        draw = generator().uniform(-1, 1, size) if uniform else generator().normal(size=size)
        left, _, right = np.linalg.svd(draw, full_matrices=False)
        basis = left if left.shape == size else right
        array.assign(self.settings["scale"] * basis.reshape(array.shape))


class Bilinear(Initializer):
    def init_weight(self, name: str, array: NDArray) -> None:
        _require_axes(name, array, self)
        factor = max(math.ceil(array.shape[-1] / 2), 1)
        centre = (2 * factor - 1 - factor % 2) / (2 * factor)

        def tent(length: int) -> Array:
            return 1 - np.abs(np.arange(length) / factor - centre)

        array.assign(np.outer(tent(array.shape[-2]), tent(array.shape[-1])))


class LSTMBias(Initializer):
    forget_bias = Setting()

    def init_weight(self, name: str, array: NDArray) -> None:
        units = math.prod(array.shape[:1]) // 4
        array.assign(0)
        array.set_at([(units, 2 * units, None)], self.settings["forget_bias"])
