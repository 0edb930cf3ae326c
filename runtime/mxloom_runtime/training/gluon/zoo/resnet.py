"""ResNet (He et al., 2015), and its second version, which normalizes before each convolution."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any

from mxloom_runtime.core.errors import BadValueError, PreconditionError
from mxloom_runtime.training.gluon import fields
from mxloom_runtime.training.gluon.block import Block
from mxloom_runtime.training.gluon.building import new
from mxloom_runtime.training.gluon.terms import Term
from mxloom_runtime.training.gluon.zoo.parts import (
    Classifier,
    Network,
    chain,
    conv,
    dense,
    norm,
    pool,
    relu,
)

UnitMaker = Callable[[int, int, bool, int], Block]


class _Unit(Network):
    _fields = ("downsample",)
    downsample = fields.child("downsample", optional=True)

    def __init__(
        self, channels: int, stride: int, downsample: bool, in_channels: int, **common: Any
    ) -> None:
        super().__init__(**common)
        for name, block in self._parts(channels, stride, in_channels):
            self.register_child(block, name)
        if downsample:
            shortcut = conv(channels, 1, stride, in_channels=in_channels)
            self.register_child(self._shortcut(shortcut), "downsample")

    def _parts(self, channels: int, stride: int, in_channels: int) -> Iterator[tuple[str, Block]]:
        raise NotImplementedError

    def _shortcut(self, convolution: Block) -> Block:
        return convolution


class _UnitV1(_Unit):
    def _shortcut(self, convolution: Block) -> Any:
        return chain([convolution, norm()])

    def _sum(self, body: Term, shortcut: Term) -> Term:
        return body + shortcut

    def compute(self, args: Sequence[Any], params: Mapping[str, Any]) -> Any:
        x = self.sole(args)
        total = self._sum(
            self._run("body", x), self._run("downsample", x) if self.downsample else x
        )
        return total.apply("Activation", act_type="relu").value


class BasicBlockV1(_UnitV1):
    def _parts(self, channels: int, stride: int, in_channels: int) -> Iterator[tuple[str, Block]]:
        first = [conv(channels, 3, stride, 1, in_channels=in_channels), norm(), relu()]
        yield "body", chain([*first, conv(channels, 3, 1, 1, in_channels=channels), norm()])

    def _sum(self, body: Term, shortcut: Term) -> Term:
        return shortcut + body  # This decides the order of the graph's arguments.


class BottleneckV1(_UnitV1):
    def _parts(self, channels: int, stride: int, in_channels: int) -> Iterator[tuple[str, Block]]:
        narrow = channels // 4
        body = [conv(narrow, 1, stride, use_bias=True), norm(), relu()]
        body += [conv(narrow, 3, 1, 1, in_channels=narrow), norm(), relu()]
        yield "body", chain([*body, conv(channels, use_bias=True), norm()])


class _UnitV2(_Unit):
    _depth: int

    def _convolutions(self, channels: int, stride: int, in_channels: int) -> list[Block]:
        raise NotImplementedError

    def _parts(self, channels: int, stride: int, in_channels: int) -> Iterator[tuple[str, Block]]:
        for number, convolution in enumerate(self._convolutions(channels, stride, in_channels), 1):
            yield f"bn{number}", norm()
            yield f"conv{number}", convolution

    def compute(self, args: Sequence[Any], params: Mapping[str, Any]) -> Any:
        shortcut = x = self.sole(args)
        for number in range(1, self._depth + 1):
            x = self._run(f"bn{number}", x).apply("Activation", act_type="relu")
            if number == 1 and self.downsample:
                shortcut = self._run("downsample", x)
            x = self._run(f"conv{number}", x)
        return (x + shortcut).value


class BasicBlockV2(_UnitV2):
    _depth = 2

    def _convolutions(self, channels: int, stride: int, in_channels: int) -> list[Block]:
        first = conv(channels, 3, stride, 1, in_channels=in_channels)
        return [first, conv(channels, 3, 1, 1, in_channels=channels)]


class BottleneckV2(_UnitV2):
    _depth = 3

    def _convolutions(self, channels: int, stride: int, in_channels: int) -> list[Block]:
        narrow = channels // 4
        return [conv(narrow), conv(narrow, 3, stride, 1, in_channels=narrow), conv(channels)]


class _ResNet(Classifier):
    _units: Mapping[str, type[_Unit]]

    def __init__(
        self,
        block: str | UnitMaker,
        layers: Sequence[int],
        channels: Sequence[int],
        classes: int,
        thumbnail: bool,
        **common: Any,
    ) -> None:
        super().__init__(**common)
        if len(channels) != len(layers) + 1:
            raise PreconditionError(f"{len(layers)} stages need {len(layers) + 1} channel counts")
        if isinstance(block, str) and block not in self._units:
            raise BadValueError(f"block is {' or '.join(self._units)}, not '{block}'")
        features = self._features(block, layers, channels, thumbnail)
        self._assemble(features, lambda: dense(classes, in_units=channels[-1]))

    def _features(
        self, unit: str | UnitMaker, layers: Sequence[int], channels: Sequence[int], thumbnail: bool
    ) -> Iterator[Block]:
        yield from self._opening()
        if thumbnail:
            yield conv(channels[0], 3, 1, 1)
        else:
            yield from (conv(channels[0], 7, 2, 3), norm(), relu(), pool("Max", 3, 2, 1))
        for number, count in enumerate(layers, 1):
            before, after = channels[number - 1 : number + 1]
            first = (after, 1 if number == 1 else 2, after != before, before)
            settings = [first, *[(after, 1, False, after)] * (count - 1)]
            yield chain((self._unit(unit, *each) for each in settings), f"stage{number}_")
        yield from self._closing()

    def _unit(self, unit: str | UnitMaker, *settings: Any) -> Block:
        if isinstance(unit, str):
            return self._units[unit](*settings, prefix="", params=None)
        return unit(*settings)

    def _opening(self) -> list[Block]:
        return []

    def _closing(self) -> list[Block]:
        return [new("GlobalAvgPool2D")]


class ResNetV1(_ResNet):
    _units = MappingProxyType({"basic_block": BasicBlockV1, "bottle_neck": BottleneckV1})


class ResNetV2(_ResNet):
    _units = MappingProxyType({"basic_block": BasicBlockV2, "bottle_neck": BottleneckV2})

    def _opening(self) -> list[Block]:
        return [norm(scale=False, center=False)]

    def _closing(self) -> list[Block]:
        return [norm(), relu(), new("GlobalAvgPool2D"), new("Flatten")]
