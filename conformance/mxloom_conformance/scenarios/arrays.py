"""Making arrays, and asking them about themselves."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.scenarios.registry import scenario

_DATA = np.array([[1.0, 0.0, 3.0], [0.0, 0.0, 0.0], [0.0, 5.0, 0.0], [7.0, 8.0, 0.0]])


@scenario("OP-8")
def arrays_are_made_and_combined(check: Checker) -> None:
    array, whole = check.api.array(_DATA), np.ones((2, 3))
    cases: list[tuple[str, dict[str, Any], Any]] = [
        ("zeros", {"shape": [2, 3]}, 0 * whole),
        ("ones", {"shape": [2, 3]}, whole),
        ("full", {"shape": [2, 3], "val": 2.5}, 2.5 * whole),
        ("arange", {"start": 1.0, "stop": 6.0, "step": 2.0, "repeat": 2}, [1, 1, 3, 3, 5, 5]),
        ("concatenate", {"arrays": [array, array]}, np.vstack([_DATA] * 2)),
        ("maximum", {"lhs": array, "rhs": 2.0}, np.maximum(_DATA, 2)),
        ("minimum", {"lhs": 2, "rhs": array}, np.minimum(_DATA, 2)),
        ("power", {"base": 2.0, "exp": array}, 2**_DATA),
    ]
    for name, args, expected in cases:
        check.close(name, check.api.make(f"nd.{name}", **args), expected)
    target = check.api.array(0 * _DATA)
    check.session.call("NDArray.copyto", array, other=target)
    check.close("the copy", target, _DATA)
    check.equal("waitall", check.session.call("nd.waitall"), None)
    check.has(array, "NDArray", size=12, ndim=2, stype="default", wait_to_read=None)
    whole_numbers = check.api.make("NDArray.astype", check.api.array([-2.75]), dtype="int32")
    check.has(whole_numbers, "NDArray", dtype="int32")
    check.close("to_scalar", check.session.call("NDArray.to_scalar", whole_numbers), -2)
    if check.session.supports("dynamic_members"):
        check.has(array, "NDArray", T=_DATA.T)
        check.has(whole_numbers, "NDArray", asscalar=-2)


@scenario("OP-13")
def a_front_view_shares_memory(check: Checker) -> None:
    array = check.api.array([1, 2, 3, 4, 5])
    check.api.write(check.api.make("NDArray.front_view", array, shape=[1, 2]), [[8, 9]])
    check.close("the whole array", array, [8, 9, 3, 4, 5])


@scenario("OP-13")
def contexts_place_arrays(check: Checker) -> None:
    api = check.api
    other = api.make("Context.new", device_type="cpu", device_id=2)
    check.has(api.make("gpu", device_id=1), "Context", device_type="gpu", device_id=1)
    with check.session.scope("Context.as_default", other):
        check.has(api.make("current_context"), "Context", device_id=2)
        array = api.make("nd.ones", shape=[2])
    check.has(api.make("current_context"), "Context", device_type="cpu", device_id=0)
    check.equal("the array", api.make("NDArray.as_in_context", array, context=other), array)
    moved = api.make("NDArray.as_in_context", array, context=api.cpu(1))
    check.has(api.make("NDArray.context", moved), "Context", device_id=1)
    api.write(moved, [5, 6])
    check.close("the original of a moved array", array, [1, 1])
    first_absent = api.make("gpu", device_id=check.session.call("num_gpus"))
    check.refuses(None, "nd.ones", shape=[1], ctx=first_absent)


@scenario("HOST-1")
def live_handles_are_counted(check: Checker) -> None:
    check.session.collect()
    arrays = [check.api.array([n]) for n in range(3)]
    count = check.session.call("base.live_handles")
    check.equal("whether three arrays are counted", count >= len(arrays), True)


@scenario("OP-13")
def a_seed_repeats_draws(check: Checker) -> None:
    cases: list[tuple[str, dict[str, Any], float, float]] = [
        ("uniform", {"low": 2.0, "high": 8.0}, 5, 3**0.5),
        ("normal", {"loc": 1.0, "scale": 3.0}, 1, 3),
        ("randint", {"low": 2, "high": 6}, 3.5, 1.25**0.5),
    ]
    for name, args, mean, deviation in cases:
        draws = []
        for seed in (5, 5, 6):
            check.session.call("random.seed", seed_state=seed)
            draws.append(check.api.read(check.api.make(f"random.{name}", shape=[20, 50], **args)))
        same = [np.array_equal(draws[0], other) for other in draws[1:]]
        check.equal(f"whether {name} repeats, by seed", same, [True, False])
        check.sampled(name, draws[0], (20, 50), mean, deviation)


@scenario()
def sparse_arrays_have_parts(check: Checker) -> None:
    api, rows = check.api, np.array([0, 2, 3])
    ids = api.array(rows, dtype="int64")
    table = api.make("nd.sparse.from_rows", data=api.array(_DATA[rows]), indices=ids, shape=[4, 3])
    check.has(table, "RowSparseNDArray", data=_DATA[rows], indices=rows)
    wanted = api.array([2], dtype="int64")
    only = _DATA * [[0], [0], [1], [0]]
    check.close("retain", api.make("RowSparseNDArray.retain", table, indices=wanted), only)
    check.close("retain", api.make("nd.sparse.retain", data=table, indices=wanted), only)
    parts = {
        "data": np.array([1, 3, 5, 7, 8], np.float32),
        "indices": np.array([0, 2, 1, 0, 1]),
        "indptr": np.array([0, 2, 2, 3, 5]),
    }
    matrix = api.make("nd.sparse.from_csr", shape=[4, 3], **parts)
    check.has(matrix, "CSRNDArray", **parts)
    check.has(matrix, "NDArray", stype="csr", to_array=_DATA)
    empty = api.make("nd.sparse.zeros", stype="row_sparse", shape=[4, 3])
    check.has(empty, "NDArray", stype="row_sparse", to_array=0 * _DATA)
    if check.session.supports("dynamic_members"):
        for name, stype, kind in (
            ("row_sparse_array", "row_sparse", "RowSparseNDArray"),
            ("csr_matrix", "csr", "CSRNDArray"),
        ):
            made = api.make(f"nd.sparse.{name}", arg1=api.array(_DATA))
            check.has(made, "NDArray", stype=stype, to_array=_DATA)
            check.session.call(f"{kind}.check_format", made)
        parts |= {"indices": np.zeros(5, np.int64)}
        repeated = api.make("nd.sparse.from_csr", shape=[4, 3], **parts)
        check.session.call("CSRNDArray.check_format", repeated, full_check=False)
        check.refuses("error", "CSRNDArray.check_format", repeated, containing="ascending")


@scenario("AG-2")
def gradients_go_to_the_callers_arrays(check: Checker) -> None:
    array, gradient = check.api.array([1, 2]), check.api.array([10, 10])
    marks = {"variables": [array], "gradients": [gradient], "grad_reqs": ["add"]}
    check.session.call("autograd.mark_variables", **marks)
    with check.session.scope("autograd.record"):
        head = check.api.make("nd.square", data=array)
    check.session.call("autograd.backward", heads=[head])
    check.close("the gradient", gradient, [12, 14])


@scenario("PA-10")
def arrays_are_split_and_clipped(check: Checker) -> None:
    data, call = check.api.array(_DATA), check.session.call
    parts = call("gluon.utils.split_data", data=data, num_slice=2, batch_axis=-1, even_split=False)
    check.matches("the slices", parts, [_DATA[:, :2], _DATA[:, 2:]])
    arrays = [check.api.array([3]), check.api.array([[0, 4]])]
    check.close("the norm", call("gluon.utils.clip_global_norm", arrays=arrays, max_norm=2.5), 5)
    check.each_close("the clipped arrays", arrays, [[1.5], [[0, 2]]])


@scenario("OP-18")
def a_long_sum_does_not_drift(check: Checker) -> None:
    make = check.api.make
    tenths = make("nd.full", shape=[1_000_000, 2], val=0.1)
    check.close("the mean", make("nd.mean", data=tenths, axis=[0]), [0.1, 0.1])
