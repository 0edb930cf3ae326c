"""Eager calls that repeat a template, against the general path."""

import gc
import sys
import threading
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mxloom as mx
from mxloom import nd
from mxloom._support.calls import call
from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.sizes import size_of
from mxloom_runtime.array import prepared_calls
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.backends.cpu.program import native
from mxloom_runtime.core.context import HOST
from mxloom_runtime.operators import eager, prepared

CALLS = {
    "relu": (nd.relu, [(3, 5)]),
    "scalar": (lambda x: 2 - x * 0.5, [(3, 5)]),
    "the same array twice": (lambda x: x * x, [(7,)]),
    "broadcast": (lambda x, y: x * y, [(4, 1, 5), (3, 1)]),
    "bias": (nd.broadcast_sub, [(4, 5), (1, 5)]),
    "dense": (lambda *x: nd.FullyConnected(*x, num_hidden=6), [(4, 2, 5), (6, 10), (6,)]),
    "no bias": (lambda *x: nd.FullyConnected(*x, num_hidden=6, no_bias=True), [(4, 5), (6, 5)]),
    "dot": (lambda x, y: nd.dot(x, y, transpose_a=True), [(5, 4), (5, 3)]),
    "mean": (lambda x: x.mean(axis=1), [(3, 4, 5)]),
    "slice": (lambda x: x.slice((1, None), (3, None), (1, -2)), [(4, 5)]),
    "concat": (lambda x, y: nd.concat(x, y, x, dim=1), [(2, 3), (2, 4)]),
    "pooling": (lambda x: nd.Pooling(x, kernel=(2, 2), pool_type="avg"), [(1, 2, 5, 5)]),
    "large": (lambda x: nd.log_softmax(x), [(300, 300)]),
}


def arrays(seed, shapes):
    random = np.random.default_rng(seed)
    return [nd.array(random.standard_normal(shape)) for shape in shapes]


def with_gradients(function, inputs, request="write"):
    for array in inputs:
        array.attach_grad(request)
    for _ in range(2):
        with mx.autograd.record():
            output = function(*inputs)
        output.backward(*arrays(9, [output.shape]))
    return [each.asnumpy() for each in (function(*inputs), output, *(x.grad for x in inputs))]


@pytest.mark.parametrize("grad_req", ["write", "add"])
@pytest.mark.parametrize("name", CALLS)
def test_it_gives_the_bits_of_the_general_path(name, grad_req, monkeypatch):
    function, shapes = CALLS[name]
    with monkeypatch.context() as patch:
        patch.setattr(eager, "forward", lambda *_: pytest.fail("it took the general path"))
        found = [with_gradients(function, arrays(seed, shapes), grad_req) for seed in (0, 1)]
    monkeypatch.setattr(prepared, "prepare", lambda *_: None)
    with mock.patch.dict(prepared_calls.cache, clear=True):
        expected = [with_gradients(function, arrays(seed, shapes), grad_req) for seed in (0, 1)]
    np.testing.assert_equal(found, expected)


def test_settings_that_only_compare_equal_are_told_apart():
    x = nd.ones((2, 3))
    for _ in range(2):
        assert x.sum(axis=1, keepdims=True).shape == (2, 1)
        assert np.signbit(nd.clip(x, -1, -0.0).asnumpy()).all()
        assert not np.signbit(nd.clip(x, -1, 0.0).asnumpy()).any()


plain_values = st.recursive(
    st.sampled_from([None, True, False, 0, 1, 0.0, -0.0, 1.0, "", "1", "n", "tt"]),
    lambda inner: st.one_of(
        st.lists(inner, max_size=2),
        st.lists(inner, max_size=2).map(tuple),
        st.dictionaries(st.sampled_from("nt"), inner),
    ),
    max_leaves=3,
)


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(plain_values, plain_values)
def test_settings_have_the_same_key_only_if_they_are_written_alike(first, second):
    is_same = native.settings_key(first) == native.settings_key(second)
    assert is_same == (repr(first) == repr(second))


def test_what_is_not_plain_or_is_long_has_no_key():
    (endless := []).append(endless)
    for value in (2**64, "é", np.float32(1), {1}, {"a": {1}}, [0] * 1000, endless):
        assert native.settings_key(value) is None


@pytest.mark.parametrize("dtype", ["float32", "int8"])
@pytest.mark.parametrize("shape", [(), (0, 3), (255,), (16, 16), (3, 50, 70)])
def test_the_fast_size_of_an_array_is_the_general_one(shape, dtype):
    array = NDArray(np.zeros(shape, dtype), HOST)
    assert catalog.sizers[NDArray](array) == size_of(array)


@pytest.mark.parametrize("name", CALLS)
def test_repeated_calls_leak_no_objects(name):
    function, shapes = CALLS[name]
    inputs, counts = arrays(0, shapes), []
    for _ in range(2):
        for _ in range(50):
            with_gradients(function, inputs)
        gc.collect(0)
        counts.append(sys.getallocatedblocks())
    assert counts[1] - counts[0] < 50


def test_a_known_call_still_checks_its_inputs():
    x, weight, bias = arrays(0, [(4, 5), (6, 5), (6,)])
    for _ in range(2):
        nd.FullyConnected(x, weight, bias, 6)
        nd.FullyConnected(x, weight, None, 6, True)
    for inputs, cause in [
        ((x, weight, None, 6), "needs its input 'bias'"),
        ((x, weight, bias, 6, True), "takes no 'bias'"),
        ((x, weight.T, bias, 6), "shape"),
        ((x, weight, bias.astype("float64"), 6), "dtypes"),
    ]:
        with pytest.raises(mx.MXNetError, match=cause):
            nd.FullyConnected(*inputs)


def test_a_known_call_still_writes_to_out():
    x, out = nd.array([-1, 2]), nd.zeros(2)
    for _ in range(2):
        nd.relu(x)
    assert nd.relu(x, out=out) is out and out.asnumpy().tolist() == [0, 2]


def test_backward_reads_the_inputs_as_they_were():
    x, y = nd.array([1, 2]), nd.array([3, 4])
    x.attach_grad()
    with mx.autograd.record():
        product = x * y
    y[:] = 0
    product.backward()
    assert x.grad.asnumpy().tolist() == [3, 4]


def test_a_gradient_array_may_be_an_input_or_have_another_dtype():
    x, y = nd.array([1, 2]), nd.array([3, 4])
    mx.autograd.mark_variables([x, y], [y, wide := nd.zeros(2, dtype="float64")])
    with mx.autograd.record():
        quotient = nd.elemwise_div(y, x)
    quotient.backward()
    assert (y.asnumpy().tolist(), wide.asnumpy().tolist()) == ([-3, -1], [1, 0.5])


def test_threads_do_not_share_scratch_memory():
    wrong = []

    def work(number):
        column, row = nd.full((150, 1), number), nd.full((1, 150), number)
        wrong.extend(number for _ in range(200) if ((column * row).asnumpy() != number**2).any())

    threads = [threading.Thread(target=work, args=(number,)) for number in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert not wrong


def outcome(take):
    """The view's values, and what the array holds after a write to the view."""
    array = nd.arange(24).reshape((4, 6))
    try:
        view = take(array)
    except (IndexError, ValueError, mx.MXNetError) as error:
        return str(error)
    before = view.asnumpy()
    view[:] = -1
    return before, array.asnumpy()


bounds = st.none() | st.integers(-6, 6)


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(
    st.integers(-6, 6) | st.builds(slice, bounds, bounds),
    st.lists(st.sampled_from([-2, -1, 0, 1, 2, 3, 4, 6, 12]), max_size=3),
)
def test_the_fast_paths_of_views_give_what_the_general_ones_give(key, shape):
    takes = (lambda x: x[key], lambda x: x[1:][key], lambda x: x.reshape(shape))
    found = list(map(outcome, takes))
    with mock.patch.dict(catalog.shortcuts, clear=True):
        np.testing.assert_equal(found, list(map(outcome, takes)))


def test_thousands_of_results_keep_their_own_handles():
    before, one = mx.base.live_handles(), nd.ones(1)
    kept = [one * number for number in range(5000)]
    del kept[::2]
    assert mx.base.live_handles() - before == 2501
    assert [(array + one).asscalar() for array in kept] == list(range(2, 5001, 2))


def test_a_long_history_with_shared_steps_is_differentiated_once():
    (x := nd.ones(1)).attach_grad()
    with mx.autograd.record():
        y = x
        for _ in range(5000):
            y = (y + y) * 0.5
    y.backward()
    assert x.grad.asscalar() == 1


@pytest.mark.parametrize(
    "arguments",
    [(), ("add",), ("sum", 1), (3, 1), ("add", "1"), ("add", 1, 1.5), ("add", 1, False, 0)],
)
def test_wrong_arguments_of_arithmetic_get_the_general_path_s_error(arguments):
    with pytest.raises((TypeError, ValueError), match=r"NDArray\.combine"):
        call("NDArray.combine", nd.ones(2), *arguments)
