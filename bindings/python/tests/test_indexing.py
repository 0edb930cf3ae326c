"""Every form of index reads and writes what it does in NumPy."""

import array
import collections

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import mxloom as mx

pytestmark = pytest.mark.usefixtures("each_device")
DTYPES = ["float32", "float64", "float16", "uint8", "int32", "int8", "int64", "bool"]


def _on_device(part):
    return mx.nd.array(part, dtype="bool" if part.dtype == bool else "float32")


@st.composite
def _vectors(draw, length):
    """Positions along one axis, as NumPy is given them and as mxloom is."""
    positions = draw(st.lists(st.integers(-length, length - 1), min_size=2, max_size=2))
    spell = draw(
        st.sampled_from(
            [list, tuple, collections.deque, np.int8, lambda each: array.array("i", each)]
        )
    )
    column = np.array(positions)[:, None]
    given = st.sampled_from([(positions, spell(positions)), (column, _on_device(column))])
    ranges = st.sampled_from([range(min(length, 2)), range(length - 1, -1, -length), range(0)])
    return draw(given | ranges.map(lambda each: (each, each)))


@st.composite
def _keys(draw, shape):
    bound = st.none() | st.integers(-6, 6) | st.sampled_from([np.int16(1), 10**30, -(10**30)])
    pairs, axis = [], 0
    for _ in range(draw(st.integers(0, len(shape) + 1))):
        length = shape[min(axis, len(shape) - 1)]
        position = st.integers(-length - 1, length)
        alike = st.one_of(
            position,
            position.map(np.int64),
            position.map(np.array),
            st.builds(slice, bound, bound, st.sampled_from([None, 1, 2, -1, -3])),
            st.sampled_from([None, ..., True, False, np.True_, np.array(False), []]),
        )
        masks = arrays.arrays(bool, shape[axis : axis + draw(st.integers(1, 2))] or length)
        pair = draw(
            alike.map(lambda part: (part, part))
            | _vectors(length)
            | masks.flatmap(
                lambda m: st.sampled_from([(m, m), (m, m.tolist()), (m, _on_device(m))])
            )
        )
        pairs.append(pair)
        is_mask = getattr(pair[0], "dtype", None) == np.bool_
        takes_none = pair[0] is None or pair[0] is ... or isinstance(pair[0], bool)
        axis += pair[0].ndim if is_mask else not takes_none
    theirs, ours = (tuple(pair[side] for pair in pairs) for side in (0, 1))
    is_bare = len(pairs) == 1 and not isinstance(ours[0], tuple) and draw(st.booleans())
    return (theirs[0], ours[0]) if is_bare else (theirs, ours)


@st.composite
def _cases(draw):
    shape = draw(arrays.array_shapes(max_dims=4, max_side=4))
    values = np.random.default_rng(0).integers(0, 100, shape)
    dtype = draw(st.sampled_from(DTYPES))
    return (values % 2 if dtype == "bool" else values).astype(dtype), *draw(_keys(shape))


def _selected(values, key):
    try:
        return np.asarray(values[key])
    except IndexError:
        return None


def _races(values, key):
    """On a GPU, any of several writes to one element may win."""
    chosen = np.arange(values.size).reshape(values.shape)[key]
    return mx.current_context() != mx.cpu() and np.unique(chosen).size < np.size(chosen)


def test_reading(seeded):
    @seeded
    @given(_cases())
    def check(case):
        values, theirs, ours = case
        x, expected = mx.nd.array(values, dtype=values.dtype), _selected(values, theirs)
        if expected is None:
            with pytest.raises(IndexError):
                x[ours]
        else:
            np.testing.assert_array_equal(x[ours].asnumpy(), np.atleast_1d(expected), strict=True)

    check()


def test_writing(seeded):
    @seeded
    @given(_cases(), st.sampled_from(["number", "host", "device", "row", "itself"]))
    def check(case, kind):
        values, theirs, ours = case
        x, part = mx.nd.array(values, dtype=values.dtype), _selected(values, theirs)
        if part is None:
            with pytest.raises(IndexError):
                x[ours] = 1
        elif kind == "number" or not part.size or _races(values, theirs):
            x[ours] = values[theirs] = 101
        elif kind == "itself" and part.size <= values.size:
            x[ours] = x.reshape(-1)[: part.size].reshape(part.shape or 1)
            values[theirs] = values.ravel()[: part.size].reshape(part.shape).copy()
        else:
            shape = part.shape[-1:] if kind == "row" else part.shape
            new = np.random.default_rng(1).uniform(0, 100, shape).astype("float32")
            x[ours] = new if kind == "host" else mx.nd.array(new)
            values[theirs] = new
        np.testing.assert_array_equal(x.asnumpy(), values, strict=True)

    check()


def test_gradients_follow_the_elements(seeded):
    @seeded
    @given(_cases())
    def check(case):
        values, theirs, ours = case
        numbers = np.arange(values.size).reshape(values.shape)
        chosen = _selected(numbers, theirs)
        if chosen is None or not chosen.size or _races(values, theirs):
            return
        x, new = mx.nd.zeros(values.shape), mx.nd.zeros(chosen.shape)
        x.attach_grad()
        new.attach_grad()
        with mx.autograd.record():
            target = mx.nd.zeros(values.shape)
            target[ours] = new
            heads = [x[ours], target]
        mx.autograd.backward(heads)
        reads = np.bincount(chosen.ravel(), minlength=values.size)
        assert x.grad.asnumpy().ravel().tolist() == reads.tolist()
        written = np.full(values.shape, -1)
        written[theirs] = np.arange(chosen.size).reshape(chosen.shape)
        survives = np.isin(np.arange(chosen.size), written)
        assert new.grad.asnumpy().ravel().tolist() == survives.tolist()

    check()


def test_a_range_is_a_list_of_positions():
    assert mx.nd.arange(6).reshape((2, 3))[range(2), [2, 1]].asnumpy().tolist() == [2, 4]


@pytest.mark.parametrize("key", ["ellipsis", 1.0, b"0", {0: 1}, {0}, ["a"], slice(0.5, 2)])
def test_what_is_no_index_is_refused(key):
    with pytest.raises(TypeError):
        mx.nd.zeros((2, 3))[key]
