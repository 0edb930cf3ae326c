"""DenseNet (Huang et al., 2016), in which each layer sees the outputs of all before it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from mxloom_runtime.training.gluon.block import Block
from mxloom_runtime.training.gluon.building import new
from mxloom_runtime.training.gluon.zoo.parts import (
    Classifier,
    branches,
    chain,
    conv,
    dense,
    dropout,
    norm,
    pool,
    relu,
)


def _growing(growth_rate: int, bn_size: int, rate: float) -> Any:
    layers = [norm(), relu(), conv(bn_size * growth_rate)]
    layers += [norm(), relu(), conv(growth_rate, 3, 1, 1), *([dropout(rate)] if rate else [])]
    return branches([new("Identity"), chain(layers)])


class DenseNet(Classifier):
    def __init__(
        self,
        num_init_features: int,
        growth_rate: int,
        block_config: Sequence[int],
        bn_size: int,
        dropout: float,
        classes: int,
        **common: Any,
    ) -> None:
        super().__init__(**common)
        features = self._features(num_init_features, growth_rate, block_config, bn_size, dropout)
        self._assemble(features, lambda: dense(classes))

    def _features(
        self, channels: int, growth_rate: int, counts: Sequence[int], bn_size: int, rate: float
    ) -> Iterator[Block]:
        yield from (conv(channels, 7, 2, 3), norm(), relu(), pool("Max", 3, 2, 1))
        for number, count in enumerate(counts, 1):
            layers = (_growing(growth_rate, bn_size, rate) for _ in range(count))
            yield chain(layers, f"stage{number}_")
            if number < len(counts):
                channels = (channels + count * growth_rate) // 2
                yield chain([norm(), relu(), conv(channels), pool("Avg", 2, 2)])
        yield from (norm(), relu(), pool("Avg", 7), new("Flatten"))
