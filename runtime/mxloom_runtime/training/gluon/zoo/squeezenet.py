"""SqueezeNet (Iandola et al., 2016)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from mxloom_runtime.core.errors import PreconditionError
from mxloom_runtime.training.gluon.block import Block
from mxloom_runtime.training.gluon.building import new
from mxloom_runtime.training.gluon.zoo.parts import (
    Classifier,
    branches,
    chain,
    conv,
    dropout,
    pool,
    relu,
)

_VERSIONS = {
    "1.0": ((96, 7), [(16, 16, 32), (32, 48, 48, 64), (64,)]),
    "1.1": ((64, 3), [(16, 16), (32, 32), (48, 48, 64, 64)]),
}
"""The first convolution's channels and size, and the squeezed channels of each stage's units."""


def _rectified(channels: int, size: int) -> Any:
    return chain([conv(channels, size, 1, size // 2, use_bias=True), relu()])


def _fire(squeezed: int) -> Any:
    narrow = _rectified(squeezed, 1)
    return chain([narrow, branches(_rectified(4 * squeezed, size) for size in (1, 3))])


class SqueezeNet(Classifier):
    def __init__(self, version: str, classes: int, **common: Any) -> None:
        super().__init__(**common)
        if version not in _VERSIONS:
            raise PreconditionError(f"the version of SqueezeNet is 1.0 or 1.1, not '{version}'")
        self._assemble(
            self._features(version),
            lambda: chain([conv(classes, use_bias=True), relu(), pool("Avg", 13), new("Flatten")]),
        )

    def _features(self, version: str) -> Iterator[Block]:
        first, stages = _VERSIONS[version]
        yield from (conv(*first, 2, use_bias=True), relu())
        for stage in stages:
            yield pool("Max", 3, 2, ceil_mode=True)
            yield from map(_fire, stage)
        yield dropout()
