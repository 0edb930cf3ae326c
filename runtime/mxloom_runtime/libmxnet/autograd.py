"""Autograd's modes, variables and backward passes."""

from __future__ import annotations

from collections.abc import Sequence

from mxloom_runtime.array.autograd import backward as passes
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.graph.from_tape import recorded_graph
from mxloom_runtime.libmxnet import arrays, codes, threads
from mxloom_runtime.libmxnet.symbols import SymbolBox


def is_recording() -> bool:
    return threads.modes.scope.recording


def is_training() -> bool:
    return threads.modes.scope.training


def set_recording(is_on: int) -> bool:
    was_on = is_recording()
    threads.change(recording=bool(is_on))
    return was_on


def set_training(is_on: int) -> bool:
    was_on = is_training()
    threads.change(training=bool(is_on))
    return was_on


def mark(
    variables: Sequence[NDArray], requests: Sequence[int], gradients: Sequence[NDArray]
) -> None:
    passes.mark_variables(variables, gradients, list(map(codes.request, requests)))


def backward(
    heads: Sequence[NDArray], head_gradients: passes.HeadGradients = None, retain_graph: int = 0
) -> None:
    differentiate(heads, head_gradients, (), retain_graph, False, True)


def differentiate(
    heads: Sequence[NDArray],
    head_gradients: passes.HeadGradients,
    variables: Sequence[NDArray],
    retain_graph: int,
    create_graph: int,
    is_train: int,
) -> tuple[list[NDArray], list[int]] | tuple[None, None]:
    """Without variables, it writes to the attached gradients and returns nothing."""
    seeds = list(map(arrays.unless_unset, head_gradients)) if head_gradients else None
    if not variables:
        passes.backward(heads, seeds, bool(retain_graph), bool(is_train))
        return None, None
    flags = bool(retain_graph), bool(create_graph), bool(is_train)
    gradients = passes.grad(heads, variables, seeds, *flags)
    return gradients, list(map(arrays.stype_of, gradients))


def recorded_symbol(array: NDArray) -> SymbolBox:
    return SymbolBox(recorded_graph(array))


def gradient_of(array: NDArray) -> NDArray | None:
    return array.grad


def detach(array: NDArray) -> NDArray:
    return array.detach()


def is_fresh(array: NDArray) -> bool:
    return array.has_fresh_grad


def set_fresh(array: NDArray, is_fresh: int) -> None:
    array.has_fresh_grad = bool(is_fresh)
