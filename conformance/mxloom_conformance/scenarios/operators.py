"""Operators whose behaviour surprises."""

from __future__ import annotations

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.scenarios.registry import scenario


@scenario("OP-3")
def reshape_reads_its_codes(check: Checker) -> None:
    array = check.api.array(np.zeros((2, 3, 4)))
    for codes, expected in (([-1, 0], [8, 3]), ([0, -3], [2, 12]), ([0, -2], [2, 3, 4])):
        reshaped = check.api.make("nd.Reshape", data=array, shape=codes)
        check.equal(
            f"the shape under {codes}", check.session.call("NDArray.shape", reshaped), expected
        )


@scenario("OP-4")
def pooling_has_stride_one(check: Checker) -> None:
    image = check.api.array([[[[1, 2, 3], [4, 5, 9]]]])
    check.close(
        "the maxima", check.api.make("nd.Pooling", data=image, kernel=[1, 2]), [[[[2, 3], [5, 9]]]]
    )
    means = check.api.make(
        "nd.Pooling",
        data=image,
        kernel=[2, 2],
        stride=[2, 2],
        pool_type="avg",
        pooling_convention="full",
    )
    check.close("means that overhang", means, [[[[3, 6]]]])


@scenario("OP-6")
def batch_norm_moves_in_the_forward_pass(check: Checker) -> None:
    check.trace.relies_on_fix("OP-6")
    initial = {"gamma": [5], "beta": [0], "moving_mean": [0], "moving_var": [1]}
    arrays = {name: check.api.array(value) for name, value in initial.items()}
    with check.session.scope("autograd.train_mode"):
        check.api.make("nd.BatchNorm", data=check.api.array([[1], [5]]), **arrays)
    check.each_close("the inputs afterwards", list(arrays.values()), [[5], [0], [0.3], [1.3]])


@scenario("OP-7")
def nothing_has_rank_zero(check: Checker) -> None:
    vector, matrix = check.api.array([1, 2]), check.api.array([[1, 2, 3], [4, 5, 6]])
    check.close("a full sum", check.api.make("nd.sum", data=matrix), [21])
    check.close("a dot product", check.api.make("nd.dot", lhs=vector, rhs=vector), [5])
    check.close(
        "an exclusion", check.api.make("nd.sum", data=matrix, axis=[-1], exclude=True), [5, 7, 9]
    )


@scenario("OP-8")
def results_keep_the_inputs_dtype(check: Checker) -> None:
    single = check.api.make("nd.array", source_array=np.array([[1, 7, 7]], np.float64))
    check.equal("the default dtype", check.session.call("NDArray.dtype", single), "float32")
    position = check.api.read(check.api.make("nd.argmax", data=single, axis=-1))
    check.equal("an argmax", [position.dtype.name, position.tolist()], ["float32", [1]])
    double = check.api.array([[1, 2, 3]], dtype="float64")
    check.refuses("error", "nd.elemwise_add", lhs=single, rhs=double)


@scenario("OP-9")
def indices_are_clipped(check: Checker) -> None:
    table, ids = check.api.array([[1], [2], [3]]), check.api.array([-1, 1.9, 7])
    rows = check.api.make("nd.Embedding", data=ids, weight=table, input_dim=3, output_dim=1)
    check.close("the rows", rows, [[1], [2], [3]])
    check.close(
        "one_hot", check.api.make("nd.one_hot", indices=ids, depth=2), [[0, 0], [0, 1], [0, 0]]
    )


@scenario("OP-11")
def reshape_keeps_the_size(check: Checker) -> None:
    check.trace.relies_on_fix("OP-11")
    symbol = check.api.make("sym.Reshape", data=check.api.variable("x"), shape=[2, 2], name="r")
    check.refuses(
        "error",
        "Symbol.infer_shape",
        symbol,
        containing="Error in operator r:",
        shapes={"x": [2, 3]},
    )


@scenario("OP-13")
def a_reshape_is_a_view(check: Checker) -> None:
    array = check.api.array([1, 2])
    view, copy = (
        check.api.make("NDArray.reshape", array, shape=[2, 1]),
        check.api.make("NDArray.copy", array),
    )
    check.api.write(array, [3, 4])
    check.each_close("the view and the copy", [view, copy], [[[3], [4]], [1, 2]])
    check.refuses("value", "NDArray.reshape", array, shape=[1])
