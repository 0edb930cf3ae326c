"""AlexNet (Krizhevsky, 2014) and VGG (Simonyan and Zisserman, 2014), which have no branches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from mxloom_runtime.core.errors import PreconditionError
from mxloom_runtime.training.gluon.block import Block
from mxloom_runtime.training.gluon.building import new
from mxloom_runtime.training.gluon.zoo.parts import (
    Classifier,
    conv,
    dense,
    dropout,
    norm,
    pool,
    relu,
)


def _hidden_layers(**settings: Any) -> Iterator[Block]:
    for _ in range(2):
        yield from (dense(4096, activation="relu", **settings), dropout())


class AlexNet(Classifier):
    def __init__(self, classes: int, **common: Any) -> None:
        super().__init__(**common)
        self._assemble(self._features(), lambda: dense(classes))

    def _features(self) -> Iterator[Block]:
        stages = [[(64, 11, 4, 2)], [(192, 5, 1, 2)], [(n, 3, 1, 1) for n in (384, 256, 256)]]
        for stage in stages:
            yield from (conv(*sizes, use_bias=True, activation="relu") for sizes in stage)
            yield pool("Max", 3, 2)
        yield new("Flatten")
        yield from _hidden_layers()


class VGG(Classifier):
    def __init__(
        self,
        layers: Sequence[int],
        filters: Sequence[int],
        classes: int,
        batch_norm: bool,
        **common: Any,
    ) -> None:
        super().__init__(**common)
        if len(layers) != len(filters):
            raise PreconditionError(f"{len(layers)} stages have {len(filters)} filter counts")
        features = self._features(layers, filters, batch_norm)
        self._assemble(features, lambda: dense(classes, weight_initializer="normal"))

    def _features(
        self, layers: Sequence[int], filters: Sequence[int], batch_norm: bool
    ) -> Iterator[Block]:
        init = new("Xavier", rnd_type="gaussian", factor_type="out", magnitude=2)
        for count, channels in zip(layers, filters, strict=True):
            for _ in range(count):
                yield conv(channels, 3, 1, 1, use_bias=True, weight_initializer=init)
                yield from (norm(), relu()) if batch_norm else (relu(),)
            yield pool("Max", 2, 2)
        yield from _hidden_layers(weight_initializer="normal")
