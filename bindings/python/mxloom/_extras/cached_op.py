"""A symbol that is called like an operator."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from mxloom._support import adapters

__all__ = ["CachedOp"]

if TYPE_CHECKING:
    from mxloom._api.types import NDArray, Symbol


class CachedOp:
    """Runs a graph on arrays, given in the order of `list_inputs`, and records it as one step.

    `flags` tune MXNet's memory planning. Here every graph is planned, so they change nothing.
    """

    is_np_sym = False
    """Whether it gives arrays of NumPy mode."""

    def __init__(self, sym: Symbol, flags: Any = ()) -> None:
        self._graph = adapters.frontend("engine").CompiledGraph(sym)
        self.is_np_sym = type(sym) is not adapters.frontend("sym").Symbol

    def __call__(self, *args: NDArray, out: Any = None) -> Any:
        outputs = self._graph.run(args)
        if self.is_np_sym:
            outputs = [each.as_np_ndarray() for each in outputs]
        if out is not None:
            targets = out if isinstance(out, list | tuple) else [out]
            outputs = [each.copyto(target) for each, target in zip(outputs, targets, strict=True)]
        return outputs[0] if len(outputs) == 1 else outputs
