"""The layers of `networks` in PyTorch."""

from __future__ import annotations

from typing import Any


class TorchLayers:
    def __init__(self, torch: Any) -> None:
        self._nn = torch.nn

    def chain(self, *layers: Any) -> Any:
        return self._nn.Sequential(*layers)

    def residual(self, body: Any, shortcut: Any = None) -> Any:
        def forward(block: Any, x: Any) -> Any:
            return block.body(x) + block.shortcut(x)

        block = type("Residual", (self._nn.Module,), {"forward": forward})()
        block.body, block.shortcut = body, shortcut or self._nn.Identity()
        return block

    def normalized_convolution(
        self, inputs: int, outputs: int, size: int, stride: int = 1, groups: int = 1
    ) -> Any:
        return self.chain(
            self._nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False),
            self._nn.BatchNorm2d(outputs),
        )

    def relu(self, limit: float | None = None) -> Any:
        if limit is None:
            return self._nn.ReLU(inplace=True)
        return self._nn.Hardtanh(0, limit, inplace=True)

    def max_pooling(self) -> Any:
        return self._nn.MaxPool2d(3, 2, 1)

    def classifier(self, inputs: int, classes: int) -> Any:
        dense = self._nn.Linear(inputs, classes, bias=False)
        return self.chain(self._nn.AdaptiveAvgPool2d(1), self._nn.Flatten(), dense)

    def encoder_layer(self, width: int, heads: int) -> Any:
        return self._nn.TransformerEncoderLayer(
            width, heads, 4 * width, dropout=0, activation="gelu", batch_first=True
        )
