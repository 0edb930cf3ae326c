"""Blocks that are made of other blocks, or of one function."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from mxloom_runtime.abi import log
from mxloom_runtime.core.nesting import as_list, flattened
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.operators import table
from mxloom_runtime.training.gluon.block import Block
from mxloom_runtime.training.gluon.hybrid import HybridBlock
from mxloom_runtime.training.gluon.terms import Term


class Container(Block):
    def add(self, blocks: Sequence[Block]) -> None:
        for block in blocks:
            self.register_child(block, None)

    def layers(self) -> list[Block]:
        return list(self.registered_children.values())

    def _joined(self, args: Sequence[Any]) -> Any:
        """Passes each block's outputs as the next block's inputs."""
        result = args[0] if len(args) == 1 else args
        for block in self.layers():
            result = block.invoke(args)
            args = as_list(result)
        return result


class Sequential(Container):
    def forward(self, args: Sequence[Any]) -> Any:
        return self._joined(args)

    def hybridize(self, active: bool, **flags: bool) -> None:
        layers = self.layers()
        if active and layers and all(isinstance(each, HybridBlock) for each in layers):
            log.warn(
                f"every child of '{self.name}' is a HybridBlock, so a HybridSequential is faster"
            )
        super().hybridize(active, **flags)


class HybridSequential(Container, HybridBlock):
    def compute(self, args: Sequence[Any], params: Mapping[str, Any]) -> Any:
        return self._joined(args)


class _SideBySide(Container):
    _fields: ClassVar[tuple[str, ...]] = ("axis",)

    def __init__(self, axis: int, **common: Any) -> None:
        super().__init__(**common)
        self.axis = axis

    def _joined(self, args: Sequence[Any]) -> Any:
        first, *rest = [Term(block.invoke(args)) for block in self.layers()] or [self.sole(args)]
        return first.apply("Concat", *rest, dim=self.axis).value


class Concurrent(_SideBySide, Sequential):
    pass


class HybridConcurrent(_SideBySide, HybridSequential):
    pass


class _Function(Block):
    def __init__(self, function: str | Callable[..., Any], prefix: str | None) -> None:
        super().__init__(prefix, None)
        if isinstance(function, str):
            table.definition(function)  # Rejects an unknown name now, not in the first pass.
        self._function = function
        self._is_variadic = False

    def set_variadic(self, function: Callable[[str, Sequence[Any]], Any]) -> None:
        self._function, self._is_variadic = function, True

    def _summary(self) -> str:
        return self._function if isinstance(self._function, str) else "<function>"

    def _applied(self, args: Sequence[Any], *leading: str) -> Any:
        if isinstance(self._function, str) and args:
            return Term(args[0]).apply(self._function, *map(Term, args[1:])).value
        if self._is_variadic and callable(self._function):
            return self._function("sym" if flattened(args, Symbol) else "nd", args)
        only = self.sole(args).value
        assert callable(self._function)
        return self._function(*leading, only)


class Lambda(_Function):
    def forward(self, args: Sequence[Any]) -> Any:
        return self._applied(args)


class HybridLambda(_Function, HybridBlock):
    def _takes_symbols(self) -> bool:
        return callable(self._function) and not self._is_variadic

    def compute(self, args: Sequence[Any], params: Mapping[str, Any]) -> Any:
        return self._applied(args, "sym")
