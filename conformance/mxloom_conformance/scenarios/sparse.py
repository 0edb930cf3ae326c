"""Sparse arrays in operators, gradients and graphs."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import scenario

_DATA = np.array([[1.0, 0.0, -3.0], [0.0, 0.0, 0.0], [0.0, 0.0, 5.0], [7.0, 0.0, 0.0]])
_WEIGHT = np.array([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]])


def _stored(check: Checker, stype: str) -> Handle:
    return check.api.make("NDArray.tostype", check.api.array(_DATA), stype=stype)


@scenario("OP-20")
def results_have_mxnets_storage_types(check: Checker) -> None:
    dense, weight = check.api.array(_DATA), check.api.array(_WEIGHT)
    matrix, rows = _stored(check, "csr"), _stored(check, "row_sparse")
    cases: list[tuple[str, dict[str, Any], str, Any]] = [
        ("abs", {"data": matrix}, "csr", np.abs(_DATA)),
        ("square", {"data": rows}, "row_sparse", _DATA**2),
        ("exp", {"data": rows}, "default", np.exp(_DATA)),
        ("clip", {"data": matrix, "a_min": -1.0, "a_max": 2.0}, "csr", _DATA.clip(-1, 2)),
        ("elemwise_add", {"lhs": matrix, "rhs": matrix}, "csr", 2 * _DATA),
        ("elemwise_add", {"lhs": rows, "rhs": dense}, "default", 2 * _DATA),
        ("elemwise_mul", {"lhs": dense, "rhs": rows}, "row_sparse", _DATA**2),
        ("sum", {"data": matrix, "axis": [0]}, "default", _DATA.sum(0)),
        ("slice", {"data": matrix, "begin": [1, 1], "end": [4, 3]}, "csr", _DATA[1:, 1:]),
        ("dot", {"lhs": matrix, "rhs": weight}, "default", _DATA @ _WEIGHT),
        ("dot", {"lhs": matrix, "rhs": dense, "transpose_a": True}, "row_sparse", _DATA.T @ _DATA),
    ]
    for name, args, stype, expected in cases:
        check.has(check.api.make(f"nd.{name}", **args), "NDArray", stype=stype, to_array=expected)


@scenario("OP-20")
def a_product_has_a_sparse_gradient(check: Checker) -> None:
    matrix, weight = _stored(check, "csr"), check.api.array(_WEIGHT)
    check.session.call("NDArray.attach_grad", weight, stype="row_sparse")
    with check.session.scope("autograd.record"):
        head = check.api.make("nd.dot", lhs=matrix, rhs=weight)
    check.session.call("NDArray.backward", head)
    gradient = check.api.make("NDArray.grad", weight)
    check.has(gradient, "NDArray", stype="row_sparse", to_array=_DATA.T @ np.ones((4, 2)))


@scenario("OP-20")
def a_matrix_of_8_gigabytes_if_dense(check: Checker) -> None:
    make, columns = check.api.make, 2 * 10**7
    parts = {
        "data": np.full(100, 3, np.float32),
        "indices": np.arange(100),
        "indptr": np.arange(101),
    }
    matrix = make("nd.sparse.from_csr", shape=[100, columns], **parts)
    squares = make("nd.square", data=make("nd.negative", data=matrix))
    part = make("nd.slice", data=squares, begin=[10, 0], end=[13, columns])
    check.close("the sums of its rows", make("nd.sum", data=part, axis=[1]), [9, 9, 9])
