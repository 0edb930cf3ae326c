"""Checks that two ways of computing the same thing agree."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from mxloom import autograd, nd
from mxloom._extras.testing.comparing import assert_almost_equal, compare_ndarray_tuple
from mxloom._extras.testing.random_sparse import rand_ndarray

__all__ = ["check_consistency", "check_gluon_hybridize_consistency", "compare_optimizer"]


def check_consistency(
    sym: Any,
    ctx_list: Sequence[Mapping[str, Any]],
    scale: float = 1.0,
    grad_req: Any = "write",
    arg_params: Mapping[str, Any] | None = None,
    aux_params: Mapping[str, Any] | None = None,
    rtol: Any = None,
    atol: Any = None,
    raise_on_err: bool = True,
    ground_truth: dict[str, Any] | None = None,
    equal_nan: bool = False,
    use_uniform: bool = False,
    rand_type: Any = np.float64,
) -> dict[str, Any]:
    """Runs a symbol, or one of a list, with each set of `simple_bind` arguments in `ctx_list`.

    All get the same random inputs. Their outputs and gradients are compared with `ground_truth`,
    or else with those of the most precise run, which are returned by name.
    """
    symbols = sym if isinstance(sym, list | tuple) else [sym] * len(ctx_list)
    if len(ctx_list) < 2 or len(symbols) != len(ctx_list):
        raise AssertionError("give at least two settings, and one symbol or one for each")
    runs = [s.simple_bind(grad_req=grad_req, **c) for s, c in zip(symbols, ctx_list, strict=True)]

    def draw(array: Any) -> Any:
        if use_uniform:
            return np.random.uniform(-0.92 * scale, 0.92 * scale, array.shape).astype(rand_type)
        return np.random.normal(0, scale, array.shape).astype(rand_type)

    values = {name: draw(array) for name, array in runs[0].arg_dict.items()}
    values |= {**dict.fromkeys(runs[0].aux_dict, 0), **(arg_params or {}), **(aux_params or {})}
    results: list[dict[str, Any]] = []
    heads: list[Any] = []
    for run in runs:
        for name, array in {**run.arg_dict, **run.aux_dict}.items():
            array[:] = values[name]
        outputs = run.forward(is_train=grad_req != "null")
        found = dict(zip(symbols[0].list_outputs(), outputs, strict=True))
        if grad_req != "null":
            # Exact in float16, so that every run gets the same head gradients.
            heads = heads or [np.random.uniform(-1, 1, o.shape).astype(np.float16) for o in outputs]
            pairs = zip(heads, outputs, strict=True)
            run.backward([nd.array(head, o.context, o.dtype) for head, o in pairs])
            found |= {name: array for name, array in run.grad_dict.items() if array is not None}
        results.append({name: array.asnumpy() for name, array in found.items()})
    truth = ground_truth or max(results, key=lambda found: next(iter(found.values())).itemsize)
    for number, result in enumerate(results):
        for name in result.keys() & truth.keys():
            names = (f"{name} of run {number}", "the reference")
            try:
                assert_almost_equal(result[name], truth[name], rtol, atol, names, equal_nan)
            except AssertionError:
                if raise_on_err:
                    raise
                traceback.print_exc()
    return truth


def compare_optimizer(
    opt1: Any,
    opt2: Any,
    shape: Any,
    dtype: Any,
    w_stype: str = "default",
    g_stype: str = "default",
    rtol: float = 1e-4,
    atol: float = 1e-5,
    compare_states: bool = True,
    ntensors: int = 1,
) -> None:
    """Makes one step with each. `opt1` is the reference, and gets dense arrays one at a time.

    A list of shapes has one for each of `ntensors` weights, which `opt2` updates in one call.
    """

    def drawn(shape: Any, stype: str, density: float | None) -> Any:
        if stype == "default":
            return nd.random.uniform(shape=shape, dtype=dtype)
        return rand_ndarray(shape, stype, density, dtype)

    shapes = shape if isinstance(shape, list) else [shape]
    weights = [drawn(each, w_stype, 1) for each in shapes]
    gradients = [drawn(each, g_stype, None) for each in shapes]
    references = [weight.tostype("default") for weight in weights]
    states = [opt2.create_state_multi_precision(0, weight) for weight in weights]
    expected = [opt1.create_state_multi_precision(0, weight) for weight in references]
    if compare_states:
        compare_ndarray_tuple(tuple(expected), tuple(states))
    for index, (weight, gradient) in enumerate(zip(references, gradients, strict=True)):
        opt1.update_multi_precision(index, weight, gradient.tostype("default"), expected[index])
    if isinstance(shape, list):
        opt2.update_multi_precision(list(range(ntensors)), weights, gradients, states)
    else:
        opt2.update_multi_precision(0, weights[0], gradients[0], states[0])
    if compare_states:
        compare_ndarray_tuple(tuple(expected), tuple(states), rtol, atol)
    compare_ndarray_tuple(tuple(references), tuple(weights), rtol, atol)


def check_gluon_hybridize_consistency(
    net_builder: Callable[[], Any],
    data_l: Sequence[Any],
    numpy_func: Callable[..., Any] | None = None,
    test_grad: bool = True,
    rtol: float = 1e-4,
    atol: float = 1e-4,
) -> None:
    """Compares a block's output and input gradients before and after it is hybridized."""
    net = net_builder()
    net.initialize()
    results = []
    for hybridized in (False, True):
        net.hybridize(hybridized)
        inputs = [each.copy() for each in data_l]
        for each in inputs if test_grad else ():
            each.attach_grad()
        with autograd.record():
            output = net(*inputs)
        if test_grad:
            output.backward()
        results.append((output.asnumpy(), *(x.grad.asnumpy() for x in inputs if test_grad)))
    compare_ndarray_tuple(results[0], results[1], rtol, atol)
    if numpy_func:
        expected = numpy_func(*(each.asnumpy() for each in data_l))
        assert_almost_equal(results[1][0], expected, rtol, atol)
