"""What the networks are made of. A block's name depends on how many were made before it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from mxloom_runtime.core import scope
from mxloom_runtime.training.gluon import fields
from mxloom_runtime.training.gluon.block import Block
from mxloom_runtime.training.gluon.building import new
from mxloom_runtime.training.gluon.hybrid import HybridBlock
from mxloom_runtime.training.gluon.terms import Term


class Network(HybridBlock):
    """A block whose children are known by name."""

    def _run(self, name: str, x: Term) -> Term:
        return Term(fields.required(self.name, self.registered_children, name).invoke([x.value]))


class Classifier(Network):
    features, output = fields.child("features"), fields.child("output")

    def _assemble(
        self, features: Iterable[Block], output: Callable[[], Block], prefix: str = ""
    ) -> None:
        with scope.entered(self.name_scope()):
            self.register_child(chain(features, prefix), "features")
            self.register_child(output(), "output")

    def compute(self, args: Sequence[Any], params: Mapping[str, Any]) -> Any:
        return self._run("output", self._run("features", self.sole(args))).value


def _filled(container: Any, blocks: Iterable[Block]) -> Any:
    with scope.entered(container.name_scope()):
        container.add(list(blocks))
    return container


def chain(blocks: Iterable[Block], prefix: str = "") -> Any:
    """Blocks that an iterator makes get the prefix."""
    return _filled(new("HybridSequential", prefix=prefix), blocks)


def branches(blocks: Iterable[Block], prefix: str = "") -> Any:
    """Like `chain`, but each block gets the same input, and their channels are joined."""
    return _filled(new("HybridConcurrent", axis=1, prefix=prefix), blocks)


def conv(channels: int, kernel: Any = 1, stride: int = 1, pad: Any = 0, **rest: Any) -> Any:
    """It has no bias unless `rest` says so."""
    window = {"kernel_size": kernel, "strides": stride, "padding": pad}
    return new("Conv2D", channels=channels, **window, **{"use_bias": False, **rest})


def pool(kind: str, size: int, stride: int | None = None, pad: int = 0, **rest: Any) -> Any:
    return new(f"{kind}Pool2D", pool_size=size, strides=stride, padding=pad, **rest)


def norm(**settings: Any) -> Any:
    return new("BatchNorm", **settings)


def relu() -> Any:
    return new("Activation", activation="relu")


def dropout(rate: float = 0.5) -> Any:
    return new("Dropout", rate=rate)


def dense(units: int, **settings: Any) -> Any:
    return new("Dense", units=units, **settings)
