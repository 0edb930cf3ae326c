"""Control flow on arrays. These are plain loops, so autograd records each step."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mxloom._api.errors import InvalidValueError
from mxloom._api.nd_ndarray import NDArray, zeros
from mxloom._api.numpy import NumpyNDArray
from mxloom._extras.by_name import on_arrays
from mxloom._extras.control_flow import nesting

__all__ = ["cond", "foreach", "while_loop"]


def _stacked(steps: list[Any], length: int) -> Any:
    rows = [nesting.leaves(step, NDArray, "the outputs") for step in steps]
    if len({tuple(array.shape for array in row) for row in rows}) > 1:
        raise InvalidValueError("every step of a loop must give outputs of the same shapes")
    stacks = []
    for column in zip(*rows, strict=True):
        stack = on_arrays("stack", *column)
        if missing := length - len(column):
            padding = zeros((missing, *stack.shape[1:]), stack.context, stack.dtype)
            stack = on_arrays("Concat", stack, padding, dim=0)
        stacks.append(stack)
    return nesting.arranged(steps[-1] if steps else None, iter(stacks))


def foreach(body: Callable[[Any, Any], Any], data: Any, init_states: Any) -> tuple[Any, Any]:
    """Calls `body(step, states)` for each index of the first axis of `data`.

    The body returns its outputs and the new states. The result is the stacked outputs, and the
    last states. Each of these may be an array or a nested list of arrays.
    """
    sequences = nesting.leaves(data, NDArray, "data")
    nesting.leaves(init_states, NDArray, "init_states")
    if len({len(sequence) for sequence in sequences}) != 1:
        raise InvalidValueError("foreach needs at least one sequence, and all of one length")
    # One operator for each sequence, since the gradient of every index would be a whole array.
    parts = [
        each.split(len(each), 0, squeeze_axis=each.ndim > 1) if len(each) > 1 else list(each)
        for each in map(NDArray.as_nd_ndarray, sequences)
    ]
    steps, states = [], init_states
    for step in zip(*parts, strict=True):
        alike = (
            part.as_np_ndarray() if isinstance(whole, NumpyNDArray) else part
            for part, whole in zip(step, sequences, strict=True)
        )
        outputs, states = body(nesting.arranged(data, alike), states)
        steps.append(outputs)
    return _stacked(steps, len(steps)), states


def while_loop(
    cond: Callable[..., Any],
    func: Callable[..., Any],
    loop_vars: Any,
    max_iterations: int | None = None,
) -> tuple[Any, Any]:
    """Calls `func(*loop_vars)` while `cond(*loop_vars)` holds, at most `max_iterations` times.

    `func` returns its outputs and the new variables. The result is the stacked outputs, padded
    with zeros to `max_iterations` rows, and the last variables. No step gives no outputs.
    """
    initial = nesting.leaves(loop_vars, NDArray, "loop_vars")
    most, steps = nesting.require_limits(initial, max_iterations), list[Any]()
    while len(steps) < most and cond(*nesting.as_arguments(loop_vars)):
        outputs, loop_vars = func(*nesting.as_arguments(loop_vars))
        nesting.require_as_many(nesting.leaves(loop_vars, NDArray, "the new variables"), initial)
        steps.append(outputs)
    last = nesting.leaves(loop_vars, NDArray, "loop_vars")
    return _stacked(steps, most), nesting.arranged(loop_vars, iter(last))


def cond(pred: Any, then_func: Callable[[], Any], else_func: Callable[[], Any]) -> Any:
    """The result of one of two functions, chosen by an array of one element."""
    return then_func() if pred else else_func()
