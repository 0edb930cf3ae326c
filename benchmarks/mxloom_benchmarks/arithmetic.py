"""How many multiply-adds each network needs, and how many the processor can do."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

from mxloom_benchmarks import networks, workload
from mxloom_benchmarks.contestants import FOLDER
from mxloom_toolchain.command import Command
from mxloom_toolchain.native import compile_c

Shape = tuple[int, ...]
Layer = Callable[[Shape], Shape]
_TRAINING = 3
"""A product's two gradients each cost as much as the product."""


class _Counter:
    """Each layer maps a shape to a shape, and adds its products to the total."""

    def __init__(self) -> None:
        self.total = 0

    def chain(self, *layers: Layer) -> Layer:
        def run(shape: Shape) -> Shape:
            for layer in layers:
                shape = layer(shape)
            return shape

        return run

    def residual(self, body: Layer, shortcut: Layer | None = None) -> Layer:
        def run(shape: Shape) -> Shape:
            body(shape)
            return shortcut(shape) if shortcut else shape

        return run

    def normalized_convolution(
        self, inputs: int, outputs: int, size: int, stride: int = 1, groups: int = 1
    ) -> Layer:
        def run(shape: Shape) -> Shape:
            result = (shape[0], outputs, *(math.ceil(side / stride) for side in shape[2:]))
            self.total += math.prod(result) * inputs // groups * size**2
            return result

        return run

    def relu(self, limit: float | None = None) -> Layer:
        return lambda shape: shape

    def max_pooling(self) -> Layer:
        return lambda shape: (*shape[:2], *(math.ceil(side / 2) for side in shape[2:]))

    def classifier(self, inputs: int, classes: int) -> Layer:
        def run(shape: Shape) -> Shape:
            self.total += shape[0] * inputs * classes
            return shape[0], classes

        return run

    def encoder_layer(self, width: int, heads: int) -> Layer:
        def run(shape: Shape) -> Shape:
            self.total += math.prod(shape) * (12 * width + 2 * shape[1])
            return shape

        return run


def _count(architecture: networks.Architecture, shape: Shape) -> int:
    architecture(counter := _Counter())(shape)
    return counter.total


_MLP_LAYERS = [workload.BATCH * math.prod(pair) for pair in pairwise(workload.MLP)]
_LSTM_PRODUCT = workload.LSTM_STEPS * workload.LSTM_BATCH * 4 * workload.LSTM_SIZE**2

MULTIPLY_ADDS = {
    "resnet50": _count(*networks.RESNET50),
    "mobilenet_v2": _count(*networks.MOBILENET_V2),
    "encoder": _count(*networks.ENCODER),
    "resnet18": _TRAINING * _count(*networks.RESNET18),
    "small_encoder": _TRAINING * _count(*networks.SMALL_ENCODER),
    # The data of these two needs no gradient.
    "lstm": (2 * _TRAINING - 1) * _LSTM_PRODUCT,
    "eager_mlp": _TRAINING * sum(_MLP_LAYERS) - _MLP_LAYERS[0],
}
"""In one step, by the textbook method for each product and convolution."""


def limit(threads: int) -> float:
    """Multiply-adds a second, on values that stay in the registers of this many threads."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(threads) as pool:
        program = Path(folder, "limit")
        flags = ("-O2", "-march=native", "-ffp-contract=fast", "-Wall", "-Werror")
        compile_c(flags, [FOLDER / "programs" / "limit.c"], program)
        return sum(map(float, pool.map(Command.check, [Command((str(program),), {})] * threads)))
