"""MobileNet (Howard et al., 2017) and MobileNetV2 (Sandler et al., 2018)."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mxloom_runtime.core import scope
from mxloom_runtime.training.gluon.block import Block
from mxloom_runtime.training.gluon.building import new
from mxloom_runtime.training.gluon.hybrid import HybridBlock
from mxloom_runtime.training.gluon.zoo.parts import (
    Classifier,
    Network,
    chain,
    conv,
    dense,
    norm,
    relu,
)

_STAGES_V1 = ((64, 1, 1), (128, 2, 2), (256, 2, 2), (512, 6, 2), (1024, 2, 2))
_STAGES_V2 = ((16, 1, 1), (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1))
"""Each stage's channels, its number of units, and the stride of its first."""


def _units(stages: Sequence[tuple[int, int, int]], factor: float) -> Iterator[tuple[int, int, int]]:
    """The input channels, the output channels and the stride of each unit."""
    before = int(32 * factor)
    for channels, count, stride in stages:
        for position in range(count):
            yield before, int(channels * factor), 1 if position else stride
            before = int(channels * factor)


class RELU6(HybridBlock):
    def compute(self, args: Sequence[Any], params: Mapping[str, Any]) -> Any:
        return self.sole(args).apply("clip", a_min=0, a_max=6, name="relu6").value


class MobileNet(Classifier):
    def __init__(self, multiplier: float, classes: int, **common: Any) -> None:
        super().__init__(**common)
        self._assemble(self._features(multiplier), lambda: dense(classes))

    def _features(self, multiplier: float) -> Iterator[Block]:
        yield from (conv(int(32 * multiplier), 3, 2, 1), norm(), relu())
        for before, after, stride in _units(_STAGES_V1, multiplier):
            yield from (conv(before, 3, stride, 1, groups=before), norm(), relu())
            yield from (conv(after), norm(), relu())
        yield from (new("GlobalAvgPool2D"), new("Flatten"))


class LinearBottleneck(Network):
    _fields = ("use_shortcut",)

    def __init__(self, in_channels: int, channels: int, t: int, stride: int, **common: Any) -> None:
        super().__init__(**common)
        self.use_shortcut, wide = stride == 1 and in_channels == channels, in_channels * t
        with scope.entered(self.name_scope()):
            body = new("HybridSequential")
            body.add([conv(wide), norm(), new("RELU6")])
            body.add([conv(wide, 3, stride, 1, groups=wide), norm(), new("RELU6")])
            body.add([conv(channels), norm()])
        self.register_child(body, "out")

    def compute(self, args: Sequence[Any], params: Mapping[str, Any]) -> Any:
        x = self.sole(args)
        output = self._run("out", x)
        return (output.apply("elemwise_add", x) if self.use_shortcut else output).value


class MobileNetV2(Classifier):
    def __init__(self, multiplier: float, classes: int, **common: Any) -> None:
        super().__init__(**common)

        def output() -> Iterator[Block]:
            yield from (conv(classes, prefix="pred_"), new("Flatten"))

        self._assemble(self._features(multiplier), lambda: chain(output(), "output_"), "features_")

    def _features(self, multiplier: float) -> Iterator[Block]:
        yield from (conv(int(32 * multiplier), 3, 2, 1), norm(), new("RELU6"))
        for position, (before, after, stride) in enumerate(_units(_STAGES_V2, multiplier)):
            sizes = {"in_channels": before, "channels": after, "t": 6 if position else 1}
            yield new("LinearBottleneck", stride=stride, **sizes)
        yield from (conv(int(1280 * max(multiplier, 1))), norm(), new("RELU6"))
        yield new("GlobalAvgPool2D")
