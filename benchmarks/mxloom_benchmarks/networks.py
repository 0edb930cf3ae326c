"""Published architectures, each described once over the layers of any library."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

IMAGE, SMALL_IMAGES, TOKENS = (1, 3, 224, 224), (16, 3, 64, 64), (1, 128, 768)
SHORT_TOKENS = (16, 64, 256)
_MOBILENET_V2 = [(1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 4, 2), (6, 96, 3, 1)]
_MOBILENET_V2 += [(6, 160, 3, 2), (6, 320, 1, 1)]
"""Each stage's expansion, channels, blocks and stride."""


class Layers(Protocol):
    def chain(self, *layers: Any) -> Any: ...

    def residual(self, body: Any, shortcut: Any = None) -> Any: ...

    def normalized_convolution(
        self, inputs: int, outputs: int, size: int, stride: int = 1, groups: int = 1
    ) -> Any: ...

    def relu(self, limit: float | None = None) -> Any: ...

    def max_pooling(self) -> Any: ...

    def classifier(self, inputs: int, classes: int) -> Any: ...

    def encoder_layer(self, width: int, heads: int) -> Any: ...


def resnet(make: Layers, depths: tuple[int, ...], bottleneck: bool, classes: int) -> Any:
    unit, channels = make.normalized_convolution, 64
    layers = [unit(3, channels, 7, 2), make.relu(), make.max_pooling()]
    for stage, depth in enumerate(depths):
        for block in range(depth):
            width, stride = 64 << stage, 2 if stage and not block else 1
            outputs = 4 * width if bottleneck else width
            if bottleneck:
                body = [unit(channels, width, 1), make.relu(), unit(width, width, 3, stride)]
            else:
                body = [unit(channels, width, 3, stride)]
            body += [make.relu(), unit(width, outputs, 1 if bottleneck else 3)]
            shortcut = unit(channels, outputs, 1, stride) if channels != outputs else None
            layers += [make.residual(make.chain(*body), shortcut), make.relu()]
            channels = outputs
    return make.chain(*layers, make.classifier(channels, classes))


def resnet18(make: Layers) -> Any:
    return resnet(make, (2, 2, 2, 2), bottleneck=False, classes=10)


def resnet50(make: Layers) -> Any:
    return resnet(make, (3, 4, 6, 3), bottleneck=True, classes=1000)


def mobilenet_v2(make: Layers) -> Any:
    unit, channels = make.normalized_convolution, 32
    layers = [unit(3, channels, 3, 2), make.relu(6)]
    for expansion, outputs, depth, stride in _MOBILENET_V2:
        for block in range(depth):
            width = channels * expansion
            body = make.chain(
                *([unit(channels, width, 1), make.relu(6)] if expansion > 1 else []),
                unit(width, width, 3, 1 if block else stride, width),
                make.relu(6),
                unit(width, outputs, 1),
            )
            layers.append(make.residual(body) if block else body)
            channels = outputs
    return make.chain(*layers, unit(channels, 1280, 1), make.relu(6), make.classifier(1280, 1000))


def encoder(make: Layers) -> Any:
    return make.chain(*(make.encoder_layer(TOKENS[-1], heads=12) for _ in range(6)))


def small_encoder(make: Layers) -> Any:
    return make.chain(*(make.encoder_layer(SHORT_TOKENS[-1], heads=4) for _ in range(2)))


Architecture = Callable[[Layers], Any]

# Each case's architecture, and the shape of its input.
RESNET50 = resnet50, IMAGE
RESNET50_ON_GPU = resnet50, (32, *IMAGE[1:])
RESNET50_BATCH = resnet50, (16, *IMAGE[1:])
MOBILENET_V2 = mobilenet_v2, IMAGE
ENCODER = encoder, TOKENS
RESNET18 = resnet18, SMALL_IMAGES
SMALL_ENCODER = small_encoder, SHORT_TOKENS
