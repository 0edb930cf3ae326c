"""The methods and functions that Python adds to classic arrays and symbols."""

import ctypes
import operator
import pickle
import struct
import weakref

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import mxloom as mx
from mxloom import nd, sym

A, X, Y = np.float32([[1, 2, 3], [4, 5, 6]]), sym.var("x"), sym.var("y")


def test_an_array_is_a_number_and_a_power_is_taken_in_place():
    x = alias = nd.array([3])
    x **= 2
    assert x is alias and (type(float(x)), float(x), type(int(x)), int(x)) == (float, 9, int, 9)
    assert float(nd.array([2], dtype="int32")) == 2
    assert (-nd.array([2**60 + 1], dtype="int64")).asscalar() == -(2**60) - 1
    assert [type(each(1, 1)) for each in (nd.equal, nd.logical_and)] == [int, int]


def test_a_change_of_shape_is_a_view_or_goes_to_out():
    x = nd.array(A.reshape(1, 3, 1, 2))
    assert [x.flatten(True).shape, x.squeeze(2).shape] == [(1, 6), (1, 3, 2)]
    assert x.reshape(-1, 0, reverse=True).shape == (3, 2)
    for change in (x.flatten, x.squeeze, lambda **out: x.expand_dims(0, **out)):
        out = nd.zeros(change().shape)
        assert change(out=out) is out and out.sum() == 21


def test_a_truth_value_is_a_mask():
    assert nd.array(A)[True].shape == (1, 2, 3) and nd.array(A)[False].size == 0
    with pytest.raises(TypeError, match="an index is made of"):
        nd.array(A)[1.5]


def test_numpy_gets_a_copy_or_an_error():
    assert np.array(nd.ones(1), copy=True) == 1
    with pytest.raises(ValueError, match="without a copy"):
        np.asarray(nd.ones(1), copy=False)
    assert nd.ones(1).__dlpack_device__() == (1, 0)


def pickled_by_mxnet(array, path):
    nd.save(path, array)
    return {"handle": bytearray(path.read_bytes()[struct.calcsize("<3Q") : -8])}


def test_an_array_takes_the_state_that_mxnet_pickles(tmp_path):
    x, before = nd.NDArray(None), mx.base.live_handles()
    for value in (1, 2):
        x.__setstate__(pickled_by_mxnet(nd.full(2, value), tmp_path / "file"))
    assert x.asnumpy().tolist() == [2, 2] and x.as_in_context(mx.cpu()) is x
    assert mx.base.live_handles() <= before + 1
    with pytest.raises(TypeError, match="that of a CSRNDArray"):
        x.__setstate__(pickled_by_mxnet(nd.ones((1, 1)).tostype("csr"), tmp_path / "file"))
    with pytest.raises(TypeError, match="cannot be constructed"):
        nd.NDArray(1)


def test_a_pickle_of_the_first_release_has_its_dtype_and_is_on_the_cpu():
    restoring = b"cmxloom._support.arrays\n_restore\n"
    with mx.cpu(1):
        x = pickle.loads(restoring + pickle.dumps((np.int8([1]), "default"), 0)[:-1] + b"R.")
    assert (x.dtype, x.context) == (np.int8, mx.cpu(0))


def test_a_gradient_can_be_marked_as_fresh():
    (x := nd.ones(1)).attach_grad()
    x._fresh_grad = True
    assert x._fresh_grad


def test_shared_memory_is_kept_alive_and_can_be_shared_again():
    values = np.zeros(3, "float32")
    first, second, copied = (
        nd.from_numpy(values),
        nd.from_numpy(values),
        nd.from_numpy(values, False),
    )
    first[0] = 1
    assert (second[0], copied[0]) == (1, 0)
    watch = weakref.ref(values)
    del values, first
    assert watch() is not None
    nd.from_dlpack(source := np.zeros(1))[0] = 2
    nd.from_dlpack(nd.to_dlpack_for_read(copied))[1] = 3
    assert (source, copied[1]) == (2, 3)
    assert {type(second.to_dlpack_for_write()).__name__} == {"PyCapsule"}


def test_small_functions_on_arrays():
    assert_array_equal(nd.onehot_encode(nd.array([1]), nd.zeros((1, 2), dtype="int8")), [[0, 1]])
    for ours, theirs in zip(nd.histogram(nd.array(A), 2), np.histogram(A, 2), strict=True):
        assert_allclose(ours, theirs)
    assert nd.contrib.isfinite(nd.array([5], dtype="int32")) == 1
    with pytest.raises(ValueError, match="num_arrays is 2"):
        nd.reset_arrays(nd.ones(1), num_arrays=2)
    assert nd._STORAGE_TYPE_ID_TO_STR == {-1: "undefined", 0: "default", 1: "row_sparse", 2: "csr"}
    assert mx.base.ctypes2buffer(ctypes.c_char_p(b"abc"), 2) == bytearray(b"ab")
    assert type(mx.base.ctypes2buffer(b"a", 1)) is bytearray
    assert mx.base.with_metaclass(type, dict).__bases__ == (dict,)


def test_an_image_is_decoded_into_a_batch():
    pixels = np.arange(24, dtype=np.uint8).reshape(2, 4, 3)
    _, encoded = mx.recordio.unpack(mx.recordio.pack_img((0, 0, 0, 0), pixels, 3, ".png"))
    out, planes = nd.zeros((2, 3, 2, 4)), np.float32(pixels[..., ::-1].transpose(2, 0, 1))
    assert nd.imdecode(encoded, out=out, mean=nd.ones((3, 2, 4))) is out
    assert_array_equal(out, [planes - 1, planes * 0])
    grey = nd.imdecode(encoded, (0, 0, 0, 1), channels=1)
    assert (grey.shape, grey.dtype) == ((1, 1, 1, 4), np.float32)


def test_sparse_arrays():
    assert nd.sparse.csr_matrix(scipy.sparse.coo_matrix(A), [2, 3]).shape == (2, 3)
    assert nd.sparse.BaseSparseNDArray.check_format(nd.array(A).tostype("csr"), False) is None
    unsorted = nd.sparse.row_sparse_array((A, [1, 0]), shape=(2, 3))
    with pytest.raises(mx.MXNetError):
        nd.sparse.BaseSparseNDArray.check_format(unsorted)


def test_the_expected_counts_are_those_of_the_drawn_classes():
    drawn, _, counts = nd.contrib.rand_zipfian(nd.zeros(1), 50, 2**40)
    classes = drawn.asnumpy()
    assert_allclose(counts, 50 * np.log1p(1 / (classes + 1)) / np.log(2**40 + 1))
    assert (classes != classes.astype("float32").astype("int64")).any()


@pytest.mark.parametrize("prefix", ["", "mp_"])
def test_adamw_in_a_graph_and_on_several_weights(prefix):
    def arrays():
        return [nd.full(1, each) for each in (1, 1e-8, 0, 0, 1)[: 4 + len(prefix) // 3]]

    # From zero moments, with the default rates and epsilon.
    expected = 1 - 0.5 * 0.3 * 0.1 * 2e-8 / (0.001**0.5 * 2e-8 + 1e-8)
    assert_allclose(
        getattr(nd.contrib, f"{prefix}adamw_update")(*arrays(), 2, 0.3, 0.5), expected, 1e-5
    )
    inputs = dict(zip("abcde", arrays(), strict=False))
    for scale in (2, sym.full(1, 2)):
        graph = getattr(sym.contrib, f"{prefix}adamw_update")(
            *map(sym.var, inputs), scale, 0.3, 0.5
        )
        assert_allclose(
            nd.CachedOp(graph)(*[inputs[name].copy() for name in graph.list_inputs()]),
            expected,
            1e-5,
        )
    for name, settings in (("adamw", (2, [0.3] * 2, [0] * 2, [0.5] * 2)), ("lamb", ([1] * 2,) * 3)):
        lists = list(zip(arrays(), arrays(), strict=True))
        first, second = getattr(nd.contrib, f"multi_{prefix}{name}_update")(*lists, *settings)
        assert first == second != 1
        with pytest.raises(ValueError, match="shorter"):
            getattr(nd.contrib, f"multi_{prefix}{name}_update")(*lists[:-1], [], *settings)


def test_a_compiled_graph_needs_an_out_for_each_output():
    with pytest.raises(ValueError, match="longer"):
        nd.CachedOp(X * 2)(nd.ones(1), out=[nd.ones(1), nd.ones(1)])


def test_a_symbols_operators_and_back_ends():
    assert (7 % X).eval(x=nd.full(1, 4))[0] == 3
    with pytest.raises(NotImplementedError, match="no truth value"):
        bool(X)
    assert X.optimize_for("MKLDNN") is X
    with pytest.raises(ValueError, match="no back end 'own'"):
        X.get_backend_symbol("own")
    assert sym.Group([X, Y]).infer_type_partial(x="int8")[0] == [np.int8, None]
    assert X.simple_bind(mx.cpu(), x=2, unused="text").outputs[0].shape == (2,)
    assert sym.hypot(X, Y).list_arguments() == ["x", "y"]


def test_keywords_of_a_node_are_inputs_attributes_or_errors():
    assert sym.concat(X, second=Y, dim=0, lr_mult=2).list_arguments() == ["x", "y"]
    assert sym.sum(X, out=None, attr={"a": 1, "b": None}).list_attr()["a"] == "1"
    assert sym.zeros(1, attr={"a": "b"}, lr_mult=2).list_attr().items() >= {
        ("a", "b"),
        ("lr_mult", "2"),
    }
    for wrong in ({"out": 1}, {"other": None}, {"__own": 1}, {"own__": 1}):
        with pytest.raises(TypeError, match="unexpected keyword"):
            sym.sum(X, **wrong)
    with pytest.raises(TypeError, match="unexpected keyword"):
        sym.relu(X, other=Y)


def test_an_operator_is_found_by_its_name():
    from mxloom.nd._internal import _plus_scalar

    assert _plus_scalar(nd.ones(1), 2) == 3 and nd._internal.__name__ == "mxloom.nd._internal"


def test_a_function_gives_what_its_forward_gives_and_needs_a_backward():
    class Twice(mx.autograd.Function):
        def forward(self, x):
            return x + 0, x + 0

    (x := nd.ones(1)).attach_grad()
    with mx.autograd.record():
        results = Twice()(x)
    assert type(results) is tuple
    with pytest.raises(NotImplementedError, match="Twice has no backward"):
        results[0].backward()


def test_the_early_autograd():
    early, x = mx.contrib.autograd, nd.ones(1)
    assert early.grad(operator.neg).__name__ == "neg" and early.grad(operator.neg)(x) == [-1]
    assert x == 1
    with early.TrainingStateScope(True):
        y = x * x
        with early.TrainingStateScope(False):
            assert not mx.autograd.is_recording()
    early.backward([y])
    with pytest.raises(mx.MXNetError):
        early.backward([y])


def test_a_position_is_exact_beyond_float32():
    x = nd.zeros(2**24 + 2, dtype="int8")
    x[-1] = 1
    assert x[[2**24 + 1]] == 1


def test_a_loop_over_a_vector_gets_one_element_at_a_time():
    for data in (nd.ones(1), nd.ones(2), mx.np.ones(2)):
        states = nd.contrib.foreach(lambda step, _: ([], [step]), data, [])[1]
        assert [each.size for each in states] == [1]


def test_a_node_may_be_made_in_a_file_whose_name_is_not_text():
    assert eval(compile("X + 1", "\udcff.py", "eval")).list_arguments() == ["x"]


def test_a_change_to_a_live_list_gives_what_a_lists_does():
    names = mx.metric.MAE(output_names=["a"]).output_names
    assert operator.iadd(names, ["b"]) is names and names.pop() == "b"


def test_an_overflow_restarts_the_count_of_good_steps():
    scaler, parameter = mx.contrib.amp.loss_scaler.LossScaler(), mx.gluon.Parameter("w", shape=1)
    parameter.initialize()
    parameter.grad()[:] = np.inf
    scaler.has_overflow([]), scaler.has_overflow([parameter])
    scales = [scaler.has_overflow([]) or scaler.loss_scale for _ in range(2001)]
    assert scales[-2:] == [2**15, 2**16]
