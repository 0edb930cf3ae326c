"""Hard values cross between the host and the library unchanged."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import ELEMENT_TYPES
from mxloom_conformance.scenarios.registry import scenario
from mxloom_conformance.scenarios.syntax import served

_LAYOUTS = ("other_order", "strided", "backwards", "big_endian", "lists")
_TEXTS = ("größe", "大きさ", "🙂e\u0301", 'a "b" \\c\t\'')
"""Latin-1, beyond it, beyond 16 bits with a combining mark, and what needs escapes."""


def _extremes(dtype: str) -> Any:
    """A matrix of 2 x 3 that no transposition or reversal leaves as it is."""
    if dtype == "bool":
        return np.array([[1, 1, 0], [1, 0, 0]], dtype)
    if dtype.startswith("float"):
        limits = np.finfo(dtype)
        return np.array(
            [[np.nan, -np.inf, limits.min / 2], [limits.tiny / 2, 1 / 3, np.inf]], dtype
        )
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    return np.array([[most, 1, least], [most - 1, 7, least + 2]], dtype)


def _require_same(check: Checker, subject: str, array: Any, expected: Any) -> None:
    check.identical(subject, array, expected)
    check.has(array, "NDArray", dtype=expected.dtype.name, shape=list(expected.shape))


@scenario("HOST-4")
def every_element_type_crosses_exactly(check: Checker) -> None:
    for dtype in ELEMENT_TYPES:
        matrix = _extremes(dtype)
        for values in (matrix, matrix[:1, :1], matrix.reshape(1, 3, 1, 2)):
            _require_same(check, dtype, check.api.array(values, dtype=dtype), values)
        target = check.api.array(np.zeros((2, 3)), dtype=dtype)
        check.session.call("NDArray.assign", target, value=matrix)
        _require_same(check, f"assigned {dtype}", target, matrix)
        check.session.call("nd.save", fname=(file := check.folder / dtype), data=[target])
        _require_same(
            check, f"loaded {dtype}", check.session.call("nd.load", fname=file)[0], matrix
        )


@scenario()
def host_arrays_are_read_in_any_layout(check: Checker) -> None:
    for dtype in ELEMENT_TYPES:
        matrix = _extremes(dtype)
        for form in (form for name in _LAYOUTS for form in served(check, f"from_{name}")):
            with check.session.transcript.aside():
                _require_same(check, form.key, check.api.make(form.key, x=matrix), matrix)
        for form in served(check, "assign_other_order"):
            target = check.api.array(np.zeros((2, 3)), dtype=dtype)
            check.session.call(form.key, a=target, x=matrix)
            _require_same(check, form.key, target, matrix)


@scenario("HOST-4")
def hard_numbers_are_arguments_and_results(check: Checker) -> None:
    make = check.api.make
    # MXNet passes numbers as text, and reads their last digits wrongly.
    long = () if check.session.absent else (1e300, -5e-324, 0.1, 2.0**53 + 2)
    for number in (np.inf, -np.inf, np.nan, *long):
        full = make("nd.full", shape=[1], val=float(number), dtype="float64")
        check.identical(f"an array of {number}", full, [number])
        found = check.session.call("NDArray.to_scalar", full)
        check.close(f"the scalar {number}", float(found), number, precision=0)
    for whole in (2**31, -(2**31) - 1, 2**53):
        full = make("nd.full", shape=[1], val=whole, dtype="int64")
        check.identical(f"an array of {whole}", full, [whole])
    clipped = make("nd.clip", data=check.api.array([-3, 3]), a_min=-np.inf, a_max=1.0)
    check.close("an infinite setting", clipped, [-3, 1])


@scenario("HOST-4")
def text_outside_ascii_is_kept(check: Checker) -> None:
    api, call = check.api, check.session.call
    for text in _TEXTS:
        variable = api.variable(text, attr={"__note__": text})
        check.has(variable, "Symbol", name=text, list_arguments=[text])
        check.equal("an attribute", call("Symbol.attr", variable, key="__note__"), text)
        file = check.folder / f"{text}.params"
        call("nd.save", fname=file, data={text: api.array([1])})
        check.equal("whether the file has that name", file.exists(), True)
        check.equal("the names in the file", list(call("nd.load", fname=file)), [text])
        store, value = api.make("kvstore.create"), api.array([2])
        call("KVStore.init", store, key=text, value=api.array([3]))
        call("KVStore.pull", store, key=text, out=value)
        check.close("the stored value", value, [3])
        params = api.make("ParameterDict.new")
        outcome = check.session.attempt("ParameterDict.lookup", params, name=text[:3])
        check.equal("whether the error names it", text[:3] in outcome.message, True)
