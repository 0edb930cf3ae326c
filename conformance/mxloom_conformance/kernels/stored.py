"""An operator must give the same values and gradients however its operands are stored."""

from __future__ import annotations

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.operators.running import pattern
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios import Scenario

_STORAGE_TYPES = ("default", "csr", "row_sparse")
_MATRIX, _OTHER = pattern((4, 4)) / 2, pattern((4, 4), 5) / 2
_MATRIX[1], _MATRIX[:, 2], _MATRIX[0, 0], _OTHER[2], _OTHER[3, 1] = 0, 0, 0, 0, 0

_Call = tuple[str, Mapping[str, Any], Mapping[str, Any]]
"""An operator, its operands that may be sparse, and its other arguments."""


def _calls() -> Iterator[_Call]:
    data, pair = {"data": _MATRIX}, {"lhs": _MATRIX, "rhs": _OTHER}
    for name in ("abs", "sign", "square", "relu", "negative", "sin", "tanh", "floor", "zeros_like"):
        yield name, data, {}
    yield "sqrt", {"data": np.abs(_MATRIX)}, {}
    for low in (-0.25, 0.25):
        yield "clip", data, {"a_min": low, "a_max": 0.4}
    for constant in (0.0, 1.0):
        yield "contrib.quadratic", data, {"a": 2.0, "b": 3.0, "c": constant}
    for name, number in itertools.product(("add", "multiply", "divide", "greater"), (0.25, -2.0)):
        yield name, {"lhs": _MATRIX}, {"rhs": number}
    for name in ("elemwise_add", "elemwise_sub", "elemwise_mul", "maximum", "broadcast_equal"):
        yield name, pair, {}
    for name, shape in itertools.product(("mul", "div"), ((1,), (4,), (1, 4), (4, 1))):
        yield f"broadcast_{name}", {"lhs": _MATRIX}, {"rhs": pattern(shape)}
    for first, second in itertools.product((False, True), repeat=2):
        yield "dot", pair, {"transpose_a": first, "transpose_b": second}
    yield "dot", {"lhs": _MATRIX}, {"rhs": pattern((4,))}
    layer = {"num_hidden": 4, "bias": pattern((4,))}
    yield "FullyConnected", {"data": _MATRIX, "weight": _OTHER}, layer
    for name, axis, keepdims in itertools.product(("sum", "mean", "norm"), (None, -1, -2), (0, 1)):
        yield name, data, {"axis": axis, "keepdims": bool(keepdims)}
    yield "norm", data, {"ord": 1, "axis": -1}
    yield "slice", data, {"begin": [1, 0], "end": [4, 4]}
    yield "slice", data, {"begin": [0, 1], "end": [3, 3]}
    yield "slice_axis", data, {"axis": -2, "begin": 1, "end": 3}
    rows = np.array([3.0, 0, 1, 3])
    for mode in ("clip", "wrap"):
        yield "take", {"a": _MATRIX}, {"indices": rows + 2, "mode": mode}
    yield "Embedding", {"weight": _MATRIX}, {"data": rows, "input_dim": 4, "output_dim": 4}
    yield "where", {"condition": _MATRIX}, {"x": _OTHER, "y": pattern((4, 4))}
    for name, more in (("add_n", {}), ("Concat", {"dim": -2}), ("Concat", {"dim": -1})):
        yield name, {"0": _MATRIX, "1": _OTHER}, more


def scenarios() -> Iterator[Scenario]:
    by_name = defaultdict(list)
    for call in _calls():
        by_name[call[0]].append(call)
    for name, calls in by_name.items():
        yield Scenario(f"{name} on sparse arrays", ("OP-20",), functools.partial(_verify, calls))


def _verify(calls: Sequence[_Call], check: Checker) -> None:
    for name, operands, others in calls:
        dense, *sparse = itertools.product(_STORAGE_TYPES, repeat=len(operands))
        result, gradients = _observe(check, name, operands, others, dense)
        for stypes in sparse:
            with check.session.transcript.aside():
                found, found_gradients = _observe(check, name, operands, others, stypes)
                check.close(f"{name} of {' and '.join(stypes)} operands", found, result)
                for operand, values in operands.items():
                    # A sparse gradient need not have the elements that its operand lacks.
                    stored = values != 0
                    wanted = gradients[operand][stored]
                    check.close(
                        f"the gradient of {operand}", found_gradients[operand][stored], wanted
                    )


def _observe(
    check: Checker,
    name: str,
    operands: Mapping[str, Any],
    others: Mapping[str, Any],
    stypes: Sequence[str],
) -> tuple[Any, dict[str, Any]]:
    api, call = check.api, check.session.call
    arrays: dict[str, Handle] = {}
    for (operand, values), stype in zip(operands.items(), stypes, strict=True):
        arrays[operand] = api.make("NDArray.tostype", api.array(values), stype=stype)
        call("NDArray.attach_grad", arrays[operand], stype="default")
    given: dict[str, Any] = {
        key: api.shared_array(value, "float32", key) if isinstance(value, np.ndarray) else value
        for key, value in others.items()
    }
    variadic = {"add_n": "args", "Concat": "data"}.get(name)
    given |= {variadic: list(arrays.values())} if variadic else arrays
    with check.session.scope("autograd.record"):
        output = api.make(f"nd.{name}", **given)
    result = api.read(output)
    call(
        "NDArray.backward", output, out_grad=api.shared_array(pattern(result.shape), "float32", "")
    )
    return result, {key: api.read(api.make("NDArray.grad", each)) for key, each in arrays.items()}
