"""Python's binding skips the tagged values for plain calls, which must change no outcome."""

import gc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mxloom as mx
from mxloom._support import calls

ARRAY = mx.nd.array([[1, 2, 3], [4, 5, 6]])
SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.sampled_from([0, 1, -1, 2, 3, 6, 2**63 - 1, 2**63, -(2**63) - 1]),
    st.sampled_from([0.5, -0.0, 2.0, float("inf")]),
    st.sampled_from(["add", "float16", "é", "\udc80", "a\0b", ""]),
    st.sampled_from([ARRAY, mx.cpu(), calls.REQUIRED, {}]),
)
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=2) | st.tuples(inner))
MEMBERS = ["shape", "size", "dtype", "context", "to_array", "combine", "astype", "reshape", "sum"]


def through_abi(key, *arguments):
    return calls._finish(*calls._send(key, arguments, None))


def outcome(call, key, arguments):
    try:
        result = call(key, *arguments)
    except Exception as error:
        return type(error), str(error)
    return type(result), repr(result)


@settings(max_examples=400, deadline=None, derandomize=True)
@given(st.sampled_from(MEMBERS), st.lists(VALUES, max_size=3))
def test_a_direct_call_ends_as_one_through_the_abi(member, arguments):
    key, arguments = f"NDArray.{member}", [ARRAY, *arguments]
    assert outcome(calls.call, key, arguments) == outcome(through_abi, key, arguments)


def test_a_host_array_is_a_copy():
    values = ARRAY.asnumpy()
    values[...] = 0
    assert values.flags.owndata
    assert np.array_equal(ARRAY.asnumpy(), [[1, 2, 3], [4, 5, 6]])


def test_a_list_that_contains_itself_is_refused():
    endless = []
    endless += [endless] * 1000
    with pytest.raises(ValueError, match="nested too deeply"):
        mx.nd.array(endless)


def test_results_in_lists_are_released():
    gc.collect()
    before = calls.call("base.live_handles")
    parts = ARRAY.split(3)
    assert calls.call("base.live_handles") == before + 3
    del parts
    assert calls.call("base.live_handles") == before


def test_an_accepted_class_is_still_checked_against_a_range():
    mx.nd.split(ARRAY, 3)
    with pytest.raises(mx.MXNetError, match="at least 1"):
        mx.nd.split(ARRAY, 0)
