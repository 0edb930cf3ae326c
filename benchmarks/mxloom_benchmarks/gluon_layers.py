"""The layers of `networks` in Gluon, for mxloom and for MXNet."""

from __future__ import annotations

from typing import Any


class GluonLayers:
    def __init__(self, mx: Any) -> None:
        self._nn = mx.gluon.nn

    def _block(self, forward: Any, *children: Any) -> Any:
        def hybrid_forward(_: Any, operators: Any, x: Any) -> Any:
            return forward(operators, x)

        block = type("Layer", (self._nn.HybridBlock,), {"hybrid_forward": hybrid_forward})()
        for child in children:
            block.register_child(child)
        return block

    def chain(self, *layers: Any) -> Any:
        net = self._nn.HybridSequential()
        net.add(*layers)
        return net

    def residual(self, body: Any, shortcut: Any = None) -> Any:
        if shortcut is None:
            return self._block(lambda _, x: body(x) + x, body)
        return self._block(lambda _, x: body(x) + shortcut(x), body, shortcut)

    def normalized_convolution(
        self, inputs: int, outputs: int, size: int, stride: int = 1, groups: int = 1
    ) -> Any:
        convolution = self._nn.Conv2D(
            outputs, size, stride, size // 2, groups=groups, use_bias=False, in_channels=inputs
        )
        return self.chain(convolution, self._nn.BatchNorm(in_channels=outputs))

    def relu(self, limit: float | None = None) -> Any:
        if limit is None:
            return self._nn.Activation("relu")
        return self._block(lambda operators, x: operators.clip(x, 0, limit))

    def max_pooling(self) -> Any:
        return self._nn.MaxPool2D(3, 2, 1)

    def classifier(self, inputs: int, classes: int) -> Any:
        dense = self._nn.Dense(classes, use_bias=False, in_units=inputs)
        return self.chain(self._nn.GlobalAvgPool2D(), dense)

    def _linear(self, inputs: int, outputs: int) -> Any:
        return self._nn.Dense(outputs, flatten=False, in_units=inputs)

    def encoder_layer(self, width: int, heads: int) -> Any:
        project, merge = self._linear(width, 3 * width), self._linear(width, width)

        def attend(operators: Any, x: Any) -> Any:
            query, key, value = (
                part.reshape((0, 0, heads, -1)).transpose((0, 2, 1, 3)).reshape((-3, 0, 0))
                for part in operators.split(project(x), num_outputs=3, axis=2)
            )
            scores = operators.batch_dot(query, key, transpose_b=True) * (width / heads) ** -0.5
            mixed = operators.batch_dot(operators.softmax(scores), value)
            by_token = mixed.reshape((-4, -1, heads, 0, 0)).transpose((0, 2, 1, 3))
            return merge(by_token.reshape((0, 0, -3)))

        widen, narrow = self._linear(width, 4 * width), self._linear(4 * width, width)
        return self.chain(
            self.residual(self._block(attend, project, merge)),
            self._nn.LayerNorm(in_channels=width),
            self.residual(self.chain(widen, self._nn.GELU(), narrow)),
            self._nn.LayerNorm(in_channels=width),
        )
