"""Computes gradients with recorded operators, so that they can be differentiated again."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from mxloom_runtime.array import arithmetic, imperative
from mxloom_runtime.array.autograd import multilinear, tape
from mxloom_runtime.array.autograd.tape import Composite, Entry, Step
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import scope
from mxloom_runtime.core.arrays import Array, Gradient
from mxloom_runtime.core.backpropagation import backpropagate
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import context_of
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.sparse import dispatch
from mxloom_runtime.operators.sparse.values import densified


def _sign(operation: str, reflected: bool = False) -> Callable[[_Term, Any], _Term]:
    def method(self: _Term, other: Any) -> _Term:
        return _Term(self.array.combine(operation, _unwrapped(other), reflected))

    return method


class _Term:
    """An array with Python's operators, as derivative formulas use them."""

    def __init__(self, array: NDArray) -> None:
        self.array = array

    __add__ = __radd__ = _sign("add")
    __mul__ = __rmul__ = _sign("multiply")
    __sub__, __rsub__ = _sign("subtract"), _sign("subtract", True)
    __truediv__, __rtruediv__ = _sign("divide"), _sign("divide", True)
    __mod__, __rmod__ = _sign("modulo"), _sign("modulo", True)
    __pow__, __rpow__ = _sign("power"), _sign("power", True)
    __gt__, __ge__ = _sign("greater"), _sign("greater_equal")
    __lt__, __le__ = _sign("lesser"), _sign("lesser_equal")
    __eq__, __ne__ = _sign("equal"), _sign("not_equal")  # type: ignore[assignment]

    def __neg__(self) -> _Term:
        return self * -1


def _unwrapped(value: Any) -> Any:
    return value.array if isinstance(value, _Term) else value


class _Functions:
    def __getattr__(self, name: str) -> Callable[..., _Term]:
        if name in ("maximum", "minimum", "power"):
            return lambda *terms: _Term(arithmetic.combine(name, *map(_unwrapped, terms)))
        return lambda *terms: _Term(imperative.apply(name, *map(_unwrapped, terms)))


class _FirstOrderOnly(Kernel):
    """Stands for a gradient that is right, but that cannot be differentiated."""

    def backward(self, *_: Any, **__: Any) -> Sequence[Gradient]:
        raise MXNetError(f"the gradient of {self.settings['name']} cannot be differentiated again")


def gradients(
    steps: Sequence[Step], seeds: Sequence[tuple[Entry, NDArray]], wanted: Collection[Entry]
) -> dict[Entry, NDArray]:
    return backpropagate(steps, seeds, set(wanted), _differentiate, _total)


def _through_replay(
    composite: Composite, call: Call, inputs: Sequence[NDArray], heads: Sequence[NDArray | None]
) -> list[NDArray | None]:
    # Copies, so that each input has an entry of its own even if an array was given twice.
    starts = [array.copy() for array in inputs]
    wanted = [start.entry for start in starts if start.entry]
    outputs = zip(composite.replay(starts, call), heads, strict=True)
    seeds = [(output.entry, head) for output, head in outputs if output.entry and head]
    steps = tape.history((entry for entry, _ in seeds), ends={entry[0] for entry in wanted})
    found = gradients(steps, seeds, wanted)
    return [start.entry and found.get(start.entry) for start in starts]


def _total(terms: Sequence[NDArray]) -> NDArray:
    return reduce(lambda left, right: left.combine("add", right), terms)


def _differentiate(step: Step, sums: list[NDArray | None], needed: list[bool]) -> Sequence[Any]:
    def recorded_copy(values: Array, entry: Entry | None) -> NDArray:
        # A copy, since the array that has this memory may be written before the next backward.
        array = NDArray(values.copy(), context_of(values, step.call.context))
        array.entry = entry
        return array

    before, after = (list(map(densified, values)) for values in step.operands())
    inputs = [recorded_copy(*pair) for pair in zip(before, step.sources, strict=True)]
    if isinstance(step.kernel, Composite):
        return _through_replay(step.kernel, step.call, inputs, sums)
    heads = [s or recorded_copy(out * 0, None) for s, out in zip(sums, after, strict=True)]
    output = _Term(recorded_copy(after[0], (step, 0)))
    traced = step.kernel.traced_backward(
        _Functions(), _Term(heads[0]), list(map(_Term, inputs)), output
    )
    call = replace(step.call, accumulating=())
    if traced is not None:
        results = list(map(_unwrapped, traced))
        # A constant gradient can still be differentiated, which gives zeros.
        constants = {
            at: each.copy() for at, each in enumerate(results) if each and not each.live_entry
        }
        tape.record(
            step.name, Kernel({}), replace(call, saved=None), inputs, list(constants.values())
        )
        return [constants.get(at, each) for at, each in enumerate(results)]
    kernel = multilinear.gradient_kernel(step.name, step.kernel)
    with scope.entered(scope.changed(recording=False)):
        dense = [head.dense() for head in heads]
        wanted = [True] * len(needed) if kernel else needed
        values = dispatch.backward(step, dense, before, after, wanted, step.call)
    if kernel:
        values = [np.zeros_like(x) if v is None else v for v, x in zip(values, before, strict=True)]
    results = [None if v is None else recorded_copy(densified(v), None) for v in values]
    if step.name != "Dropout":
        call.saved = None
    kernel = kernel or _FirstOrderOnly({"name": step.name})
    tape.record(step.name, kernel, call, heads + inputs, list(filter(None, results)))
    return results
