"""Checks a symbol's outputs and gradients against given values or finite differences."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from mxloom import Context, current_context, nd
from mxloom._extras.testing.comparing import assert_almost_equal, default_numeric_eps

__all__ = [
    "check_numeric_gradient",
    "check_speed",
    "check_symbolic_backward",
    "check_symbolic_forward",
    "numeric_grad",
    "simple_forward",
]


def _by_name(values: Any, names: Sequence[str]) -> dict[str, Any]:
    if isinstance(values, str):
        return dict.fromkeys(names, values)
    return dict(values if isinstance(values, Mapping) else zip(names, values, strict=False))


def _array(value: Any, ctx: Context, dtype: Any) -> Any:
    """The dtype `asnumpy` keeps that of a NumPy array."""
    if isinstance(value, nd.NDArray):
        return value
    keeps = isinstance(dtype, str) and dtype == "asnumpy"
    return nd.array(value, ctx, np.asarray(value).dtype if keeps else dtype)


def _arrays(values: Any, names: Sequence[str], ctx: Context, dtype: Any) -> dict[str, Any]:
    if isinstance(values, Mapping) and set(values) != set(names):
        raise ValueError(f"the symbol takes {sorted(names)}, but was given {sorted(values)}")
    return {name: _array(value, ctx, dtype) for name, value in _by_name(values, names).items()}


def _bind(
    sym: Any, location: Any, states: Any, ctx: Context | None, dtype: Any
) -> Callable[..., Any]:
    """A function from the gradient arrays and requests to an executor."""
    ctx = ctx or current_context()
    arguments = _arrays(location, sym.list_arguments(), ctx, dtype)
    names = sym.list_auxiliary_states()
    auxiliary = None if states is None else _arrays(states, names, ctx, dtype)

    def bind(make_gradient: Callable[[str, Any], Any] | None = None, requests: Any = "null") -> Any:
        gradients = make_gradient and {n: make_gradient(n, a) for n, a in arguments.items()}
        return sym.bind(ctx, arguments, gradients, requests, auxiliary)

    return bind


def _noise(array: Any, stype: str | None) -> Any:
    """A gradient array starts as noise, so that a write, an addition and neither all differ."""
    dense = nd.array(np.random.normal(0, 0.01, array.shape), array.context, array.dtype)
    return dense if stype in (None, "default") else dense.tostype(stype)  # type: ignore[arg-type]


def _check_gradient(
    name: str, request: str, expected: Any, before: Any, after: Any, **tolerances: Any
) -> None:
    names = (f"EXPECTED_{name}", f"BACKWARD_{name}")
    if request == "null":
        assert_almost_equal(before, after, names=names, **tolerances)
    else:
        change = after - before if request == "add" else after
        assert_almost_equal(expected, change, names=names, **tolerances)


def simple_forward(
    sym: Any, ctx: Context | None = None, is_train: bool = False, **inputs: Any
) -> Any:
    """The output as a NumPy array, or a list of them if there are several."""
    outputs = _bind(sym, inputs, None, ctx, np.float32)().forward(is_train)
    return outputs[0].asnumpy() if len(outputs) == 1 else [each.asnumpy() for each in outputs]


def _differences(
    executor: Any,
    location: Mapping[str, Any],
    states: Mapping[str, Any],
    eps: float,
    is_train: bool,
    weights: Sequence[Any],
) -> dict[str, Any]:
    """Central differences of the weighted sum of the outputs."""
    arguments, auxiliary = executor.arg_dict, executor.aux_dict

    def write(array: Any, values: Any) -> None:
        dense = nd.array(values, dtype=array.dtype)
        (dense if array.stype == "default" else dense.tostype(array.stype)).copyto(array)

    def total() -> float:
        for name, values in states.items():
            write(auxiliary[name], values)
        outputs = zip(executor.forward(is_train), weights, strict=False)
        return float(sum(np.sum(o.asnumpy().astype(float) * w) for o, w in outputs))

    gradients = {name: np.zeros(np.shape(values)) for name, values in location.items()}
    for name, values in location.items():
        write(arguments[name], values)
    for name, given in location.items():
        array = arguments[name]
        values = np.array(given, array.dtype)
        for index in np.ndindex(*values.shape) if values.dtype.kind == "f" else ():
            centre, ends = values[index], []
            for step in (eps / 2, -eps / 2):
                values[index] = centre + step
                write(array, values)
                ends.append((total(), float(values[index])))
            (high, right), (low, left) = ends
            gradients[name][index] = (high - low) / ((right - left) or eps)
            values[index] = centre
        write(array, values)
    return gradients


def numeric_grad(
    executor: Any,
    location: Mapping[str, Any],
    aux_states: Mapping[str, Any] | None = None,
    eps: float = 1e-4,
    use_forward_train: bool = True,
    dtype: Any = np.float32,
) -> dict[str, Any]:
    """The gradient of the first output's sum, by central differences, for each argument."""
    found = _differences(executor, location, aux_states or {}, eps, use_forward_train, [1])
    return {name: gradient.astype(dtype) for name, gradient in found.items()}


def check_numeric_gradient(
    sym: Any,
    location: Any,
    aux_states: Any = None,
    numeric_eps: float | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    grad_nodes: Any = None,
    use_forward_train: bool = True,
    ctx: Context | None = None,
    grad_stype_dict: Mapping[str, str] | None = None,
    dtype: Any = np.float32,
) -> None:
    """Compares `backward` with finite differences, for random head gradients.

    Args:
        location: The arguments, in order or by name.
        grad_nodes: The arguments to check, or a gradient request for each. By default, all.
    """
    requests = grad_nodes
    if not isinstance(grad_nodes, Mapping):
        chosen = sym.list_arguments() if grad_nodes is None else grad_nodes
        requests = dict.fromkeys(chosen, "write")
    stypes = grad_stype_dict or {}
    bind = _bind(sym, location, aux_states, ctx, dtype)
    executor = bind(lambda name, array: _noise(array, stypes.get(name)), requests)
    values = {name: executor.arg_dict[name].asnumpy() for name in requests}
    states = {name: array.asnumpy() for name, array in executor.aux_dict.items()}
    gradients = {n: array for n, array in executor.grad_dict.items() if array is not None}
    before = {name: array.asnumpy() for name, array in gradients.items()}
    outputs = executor.forward(is_train=True)
    weights = [(np.random.rand(*o.shape) + np.array(0.1)).astype(o.dtype) for o in outputs]
    executor.backward(
        [nd.array(w, o.context, o.dtype) for w, o in zip(weights, outputs, strict=True)]
    )
    after = {name: array.asnumpy() for name, array in gradients.items()}
    eps = numeric_eps or default_numeric_eps().get(np.dtype(outputs[0].dtype), 2**-9)
    expected = _differences(executor, values, states, eps, use_forward_train, weights)
    for name in requests.keys() & after.keys():
        found = (expected[name], before[name], after[name])
        _check_gradient(name, requests[name], *found, rtol=rtol, atol=atol)


def check_symbolic_forward(
    sym: Any,
    location: Any,
    expected: Any,
    rtol: float | None = None,
    atol: float | None = None,
    aux_states: Any = None,
    ctx: Context | None = None,
    equal_nan: bool = False,
    dtype: Any = np.float32,
) -> list[nd.NDArray]:
    """Compares the outputs in inference mode with `expected`, and returns them."""
    outputs = _bind(sym, location, aux_states, ctx, dtype)().forward(is_train=False)
    if isinstance(expected, Mapping):
        expected = [expected[name] for name in sym.list_outputs()]
    for name, wanted, output in zip(sym.list_outputs(), expected, outputs, strict=False):
        names = (f"EXPECTED_{name}", f"FORWARD_{name}")
        assert_almost_equal(wanted, output, rtol, atol, names, equal_nan)
    return list(outputs)


def check_symbolic_backward(
    sym: Any,
    location: Any,
    out_grads: Any,
    expected: Any,
    rtol: float | None = None,
    atol: float | None = None,
    aux_states: Any = None,
    grad_req: Any = "write",
    ctx: Context | None = None,
    grad_stypes: Mapping[str, str] | None = None,
    equal_nan: bool = False,
    dtype: Any = np.float32,
) -> dict[str, nd.NDArray]:
    """Compares the gradients with `expected`, and returns them by name."""
    names, stypes = sym.list_arguments(), grad_stypes or {}
    expected, given = _by_name(expected, names), _by_name(grad_req, names)
    requests = {name: given.get(name, "null") for name in expected}
    gradients: dict[str, Any] = {}

    def make_gradient(name: str, array: Any) -> Any:
        return gradients.setdefault(name, _noise(array, stypes.get(name)))

    executor = _bind(sym, location, aux_states, ctx, dtype)(make_gradient, requests)
    before = {name: array.asnumpy() for name, array in gradients.items()}
    executor.forward(is_train=True)
    if isinstance(out_grads, Mapping):
        out_grads = [out_grads[name] for name in sym.list_outputs()]
    if isinstance(out_grads, list | tuple):
        out_grads = [_array(each, ctx or current_context(), dtype) for each in out_grads]
    executor.backward(out_grads)
    for name, request in requests.items():
        found = (expected[name], before[name], gradients[name].asnumpy())
        _check_gradient(name, request, *found, rtol=rtol, atol=atol, equal_nan=equal_nan)
    return {name: gradients[name] for name in expected}


def check_speed(
    sym: Any,
    location: Mapping[str, Any] | None = None,
    ctx: Context | None = None,
    N: int = 20,
    grad_req: str | None = None,
    typ: str = "whole",
    **shapes: Any,
) -> float:
    """The mean seconds of a `forward` pass, or of a `whole` one with `backward`."""
    if typ not in ("whole", "forward"):
        raise ValueError(f"typ is 'whole' or 'forward', not {typ!r}")
    shapes |= {name: value.shape for name, value in (location or {}).items()}
    executor = sym.simple_bind(ctx or current_context(), grad_req or "write", **shapes)
    for name, array in executor.arg_dict.items():
        array[:] = (location or {}).get(name, np.random.standard_normal(array.shape))
    ends = []
    for _ in range(N + 1):  # The first is a warm-up.
        outputs = executor.forward(is_train=typ == "whole")
        if typ == "whole":
            executor.backward(outputs)
        nd.waitall()
        ends.append(time.perf_counter())
    return (ends[-1] - ends[0]) / N
