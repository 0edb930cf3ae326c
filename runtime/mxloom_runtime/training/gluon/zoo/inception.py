"""Inception v3 (Szegedy et al., 2015), for images of 299 by 299 pixels."""

from __future__ import annotations

from collections.abc import Iterator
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

_Filters = tuple[Any, ...]
"""The arguments of `conv`."""


def _unit(*filters: Any) -> Any:
    return chain([conv(*filters), norm(epsilon=0.001), relu()])


def _same(channels: int, height: int = 1, width: int | None = None) -> _Filters:
    """Padded so that the image keeps its size."""
    width = width or height
    return channels, (height, width), 1, (height // 2, width // 2)


def _branch(*convolutions: _Filters, pooling: str | None = None) -> Any:
    windows = {"Avg": (3, 1, 1), "Max": (3, 2)}
    first = [pool(pooling, *windows[pooling])] if pooling else []
    return chain([*first, *(_unit(*each) for each in convolutions)])


def _module_a(pooled: int) -> Iterator[Block]:
    yield _branch(_same(64))
    yield _branch(_same(48), _same(64, 5))
    yield _branch(_same(64), _same(96, 3), _same(96, 3))
    yield _branch(_same(pooled), pooling="Avg")


def _module_b() -> Iterator[Block]:
    yield _branch((384, 3, 2))
    yield _branch(_same(64), _same(96, 3), (96, 3, 2))
    yield _branch(pooling="Max")


def _module_c(inner: int) -> Iterator[Block]:
    wide, tall = _same(inner, 1, 7), _same(inner, 7, 1)
    yield _branch(_same(192))
    yield _branch(_same(inner), wide, _same(192, 7, 1))
    yield _branch(_same(inner), tall, wide, tall, _same(192, 1, 7))
    yield _branch(_same(192), pooling="Avg")


def _module_d() -> Iterator[Block]:
    yield _branch(_same(192), (320, 3, 2))
    yield _branch(_same(192), _same(192, 1, 7), _same(192, 7, 1), (192, 3, 2))
    yield _branch(pooling="Max")


def _module_e() -> Iterator[Block]:
    yield _branch(_same(320))
    for stem in ([_same(384)], [_same(448), _same(384, 3)]):
        trunk = _branch(*stem)
        yield chain([trunk, branches([_branch(_same(384, 1, 3)), _branch(_same(384, 3, 1))])])
    yield _branch(_same(192), pooling="Avg")


def make_aux(classes: int) -> Any:
    layers = [pool("Avg", 5, 3), _unit(128), _unit(768, 5)]
    return chain([*layers, new("Flatten"), dense(classes)])


class Inception3(Classifier):
    def __init__(self, classes: int, **common: Any) -> None:
        super().__init__(**common)
        self._assemble(self._features(), lambda: dense(classes))

    def _features(self) -> Iterator[Block]:
        yield from (_unit(32, 3, 2), _unit(32, 3), _unit(64, 3, 1, 1), pool("Max", 3, 2))
        yield from (_unit(80), _unit(192, 3), pool("Max", 3, 2))
        for number, pooled in enumerate((32, 64, 64), 1):
            yield branches(_module_a(pooled), f"A{number}_")
        yield branches(_module_b(), "B_")
        for number, inner in enumerate((128, 160, 160, 192), 1):
            yield branches(_module_c(inner), f"C{number}_")
        yield branches(_module_d(), "D_")
        yield from (branches(_module_e(), f"E{number}_") for number in (1, 2))
        yield from (pool("Avg", 8), dropout())
