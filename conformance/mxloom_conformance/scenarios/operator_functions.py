"""The functions beside the operators, and the operators that no recorded case can check."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.operators.running import pattern
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import scenario

_ARITHMETIC = (
    "add subtract multiply divide modulo equal not_equal greater greater_equal lesser lesser_equal"
)
_SHAPE = (40, 100)
_DISTRIBUTIONS: list[tuple[str, dict[str, float], float, float]] = [
    ("uniform", {"low": 2.0, "high": 8.0}, 5, 3),
    ("normal", {"loc": 1.0, "scale": 3.0}, 1, 9),
    ("gamma", {"alpha": 9.0, "beta": 0.5}, 4.5, 2.25),
    ("exponential", {"scale": 4.0}, 4, 16),
    ("poisson", {"lam": 6.0}, 6, 6),
    ("negative_binomial", {"k": 12, "p": 0.75}, 4, 16 / 3),
    ("generalized_negative_binomial", {"mu": 8.0, "alpha": 0.125}, 8, 16),
]
"""The parameters, the mean and the variance."""


def _evaluated(check: Checker, node: Handle, **inputs: Handle) -> list[Handle]:
    outputs: list[Handle] = check.session.call("Symbol.eval", node, inputs=inputs)
    return outputs


@scenario("OP-17")
def draws_have_their_distributions(check: Checker) -> None:
    api = check.api
    check.session.call("random.seed", seed_state=1)
    for name, numbers, mean, variance in _DISTRIBUTIONS:
        arrays = {key: api.array([value] * _SHAPE[0]) for key, value in numbers.items()}
        variables = {key: api.variable(key) for key in numbers}
        on_arrays, in_graphs = f"nd.random.{name}", f"sym.random.{name}"
        for draws in (
            api.make(on_arrays, None, shape=list(_SHAPE), **numbers),
            api.make(on_arrays, None, shape=[_SHAPE[1]], **arrays),
            *_evaluated(check, api.make(in_graphs, None, shape=list(_SHAPE), **numbers)),
            *_evaluated(check, api.make(in_graphs, None, shape=[_SHAPE[1]], **variables), **arrays),
        ):
            check.sampled(name, api.read(draws), _SHAPE, mean, variance**0.5)
    if check.session.supports("dynamic_members"):
        draws = api.make("nd.random.randn", shape=list(_SHAPE), loc=2.0)
        check.sampled("randn", api.read(draws), _SHAPE, 2, 1)


@scenario("OP-17")
def positions_are_drawn_and_samples_shuffled(check: Checker) -> None:
    api = check.api
    check.session.call("random.seed", seed_state=1)
    draws = api.make("nd.random.multinomial", data=api.array([0.25, 0, 0.75]), shape=list(_SHAPE))
    check.sampled("multinomial", api.read(draws), _SHAPE, 1.5, 0.75**0.5)
    rows = np.arange(40).reshape(20, 2).tolist()
    shuffled = api.read(api.make("nd.random.shuffle", data=api.array(rows))).tolist()
    check.equal("whether the order stayed", shuffled == rows, False)
    check.equal("the samples, in order again", sorted(shuffled), rows)


@scenario("OP-14")
def functions_stand_for_internal_operators(check: Checker) -> None:
    api, data = check.api, pattern((2, 6))
    array = api.array(data)
    cuts: Any
    for cuts in (3, [1, 4]):
        settings = {"indices_or_sections": cuts, "axis": -1}
        node = api.make("sym.split_v2", None, ary=api.variable("data"), **settings)
        for parts in (
            check.session.call("nd.split_v2", ary=array, **settings),
            _evaluated(check, node, data=array),
        ):
            check.each_close("the parts", parts, np.split(data, cuts, -1))
    steps = api.make("sym.arange", start=1.0, stop=5.0, step=2.0, repeat=2)
    check.each_close("arange", _evaluated(check, steps), [[1, 1, 3, 3]])
    open_ended = api.make("sym.arange", start=2.0, infer_range=True)
    total = api.make("sym.elemwise_add", lhs=open_ended, rhs=api.variable("data"))
    check.each_close("an open range", _evaluated(check, total, data=api.array([0, 0])), [[2, 3]])
    sevens = api.make("sym.full", shape=[1, 2], val=7.0)
    check.each_close("full", _evaluated(check, sevens), [[[7, 7]]])
    check.session.call("nd.reset_arrays", data=[array], num_arrays=1)
    check.close("an array that was reset", array, np.zeros_like(data))


@scenario("OP-8")
def arithmetic_has_functions_too(check: Checker) -> None:
    check.session.require("dynamic_members")
    column, row = np.array([[2.0], [5.0]]), np.array([2.0, 3.0])
    for name in _ARITHMETIC.split():
        function = getattr(np, name.replace("lesser", "less").replace("modulo", "mod"))
        for lhs, given in ((column, check.api.array(column)), (3.0, 3.0)):
            result = check.api.make(f"nd.{name}", lhs=given, rhs=check.api.array(row))
            check.close(name, result, function(lhs, row))


@scenario("OP-14")
def nodes_are_named_without_their_namespace(check: Checker) -> None:
    with check.session.scope("name.restarted"):
        for key, name in (("linalg.gemm2", "gemm20"), ("contrib.MultiBoxPrior", "multiboxprior0")):
            check.has(check.api.make(f"sym.{key}"), "Symbol", name=name)


@scenario("OP-14")
def sparse_operators_work_on_rows(check: Checker) -> None:
    api, data = check.api, np.array([[3, 0], [0, 0], [0, -4]])

    def rows(values: Any) -> Handle:
        return api.make("nd.cast_storage", data=api.array(values), stype="row_sparse")

    check.has(rows(data), "RowSparseNDArray", indices=np.array([0, 2]))
    dense = api.array(data)
    check.session.call("NDArray.attach_grad", dense)
    with check.session.scope("autograd.record"):
        stored = api.make("nd.cast_storage", data=dense, stype="row_sparse")
    check.session.call("NDArray.backward", stored, out_grad=api.array(2 * data))
    check.has(dense, "NDArray", grad=2 * data)
    variables = {name: api.variable(name) for name in ("data", "indices")}
    inputs = {"data": rows(data), "indices": api.array([2], dtype="int64")}
    retained = _evaluated(check, api.make("sym.sparse.retain", None, **variables), **inputs)
    check.each_close("retain", retained, [data * [[0], [0], [1]]])
    matrix = api.make("nd.cast_storage", data=api.array(data.T), stype="csr")
    product = api.make("nd.dot", lhs=matrix, rhs=api.array([[1], [2]]), transpose_a=True)
    check.has(product, "RowSparseNDArray", indices=np.array([0, 2]), data=np.array([[3], [-8]]))


@scenario("OP-14")
def taps_that_stay_and_count_twice_double_a_convolution(check: Checker) -> None:
    """MXNet has this operator only for a GPU."""
    name, api = "contrib.ModulatedDeformableConvolution", check.api
    if f"nd.{name}" in check.session.absent:
        return
    settings = {"kernel": [2, 1], "num_filter": 3, "no_bias": True}
    plain = {"data": api.array(pattern((1, 2, 3, 4))), "weight": api.array(pattern((3, 2, 2, 1)))}
    doubled = 2 * api.read(api.make("nd.Convolution", None, **plain, **settings))
    moves = {"offset": np.zeros((1, 4, 2, 4)), "mask": np.full((1, 2, 2, 4), 2)}
    arrays = plain | {key: api.array(value) for key, value in moves.items()}
    check.close("on arrays", api.make(f"nd.{name}", None, **arrays, **settings), doubled)
    node = api.make(f"sym.{name}", None, **{key: api.variable(key) for key in arrays}, **settings)
    check.each_close("in a graph", _evaluated(check, node, **arrays), [doubled])
