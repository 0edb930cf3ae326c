import inspect
import os
import re
import subprocess
import sys

import numpy as np
import pytest

import mxloom as mx


def run(program, **env):
    command = [sys.executable, "-c", program]
    return subprocess.run(command, env=os.environ | env, capture_output=True, text=True)


def test_a_missing_library_lists_the_paths_tried(tmp_path):
    done = run("import mxloom", MXLOOM_LIBRARY=str(tmp_path / "absent.so"))
    assert done.returncode == 1
    assert f"Tried:\n  {tmp_path / 'absent.so'}" in done.stderr


def test_a_library_from_another_spec_is_refused():
    done = run(
        "from mxloom._support import calls, library\n"
        "library.CHECKSUM = b'0123'\ncalls.open_library()"
    )
    assert (
        "LibraryError: the binding was generated from another spec (checksum 0123)" in done.stderr
    )


def test_an_error_in_a_graph_gives_the_line_that_made_the_node():
    line = inspect.currentframe().f_lineno + 1
    net = mx.sym.var("a") + mx.sym.var("b")
    expected = rf"Error in operator {net.name}: .*{re.escape(__file__)}:{line}\)"
    with pytest.raises(mx.MXNetError, match=expected):
        net.infer_shape(a=(2,), b=(3,))


def bound():
    module = mx.mod.Module(mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=1), label_names=[])
    module.bind([("data", (1, 2))])
    module.init_params()
    return module


def cyclic():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: mx.nd.zeros(2, mx.gpu(99)), mx.MXNetError, r"gpu\(99\) is not available"),
        (lambda: mx.nd.zeros(-1), mx.MXNetError, "is no shape"),
        (lambda: mx.nd.zeros((2**40, 2**40)), MemoryError, "cannot be allocated"),
        (lambda: mx.nd.zeros(2**50), MemoryError, "allocate"),
        (lambda: mx.nd.zeros(2**64), ValueError, "64 bits"),
        (lambda: mx.nd.zeros(1, dtype="real"), ValueError, "argument 'dtype': expected one of"),
        (lambda: mx.nd.array([[1], [2, 3]]), ValueError, "rows of equal length"),
        (lambda: mx.nd.array(np.array(["a"])), TypeError, "no real numbers"),
        (lambda: mx.nd.array(cyclic()), ValueError, "contains itself"),
        (lambda: mx.nd.ones(2)[2], IndexError, r"outside axis 0 of shape \(2,\)"),
        (lambda: mx.nd.ones(2)[0, 0], IndexError, "cannot index shape"),
        (lambda: mx.nd.ones(2).assign(np.ones(3)), ValueError, "cannot assign shape"),
        (lambda: bool(mx.nd.ones(2)), ValueError, "not one number"),
        (lambda: mx.nd.load("no such file"), OSError, "no such file: No such file"),
        (lambda: mx.nd.save("no/such/folder", []), OSError, "no/such/folder: No such file"),
        (lambda: mx.nd.FullyConnected(mx.nd.ones(2), mx.nd.ones(2)), TypeError, "'num_hidden'"),
        (lambda: mx.sym.load_json("{\n]"), mx.MXNetError, "not valid JSON.*line 2"),
        (lambda: mx.optimizer.create("sgd", momentun=1), TypeError, "did you mean 'momentum'"),
        (lambda: mx.gluon.ParameterDict()["w"], KeyError, "^there is no parameter 'w'"),
        (lambda: mx.io.NDArrayIter(np.ones((3, 5)), np.ones(5)), ValueError, "the sample axis"),
        (lambda: mx.gluon.Block().collect_params("("), ValueError, "no regular expression"),
        (lambda: mx.gluon.nn.Dense(1).hybrid_forward("nd", mx.nd.ones(1)), TypeError, "'weight'"),
        (
            lambda: mx.gluon.rnn.RNNCell(1).hybrid_forward("sym", *[mx.sym.var("x")] * 2),
            TypeError,
            "'i2h_weight'",
        ),
        (
            lambda: mx.gluon.data.SimpleDataset([1]).filter(lambda _: mx.nd.ones(2).asnumpy()),
            TypeError,
            "one truth value",
        ),
        (lambda: mx.gluon.data.SimpleDataset([()]).transform_first(abs)[0], TypeError, "is empty"),
        (
            lambda: mx.sym.multi_mp_sgd_update(mx.sym.var("w"), lrs=[1], wds=[0]).infer_type(),
            RuntimeError,
            "need 3 inputs",
        ),
        (
            lambda: mx.nd.contrib.BilinearResize2D(
                mx.nd.ones((1, 1, 2, 2)), scale_height=float("nan")
            ),
            RuntimeError,
            "scale_height of nan",
        ),
        (lambda: bound().predict(np.ones((1, 0))), ValueError, "'data' is empty"),
        (lambda: mx.gluon.Parameter("w").set_data(np.ones((2, 0))), AssertionError, "empty shape"),
        (lambda: mx.kv.KVStore(), TypeError, "cannot be constructed"),
    ],
)
def test_bad_input(call, kind, message):
    with pytest.raises(kind, match=message) as caught:
        call()
    assert isinstance(caught.value, mx.base.MXNetError)


def test_a_failed_save_leaves_the_old_file(tmp_path):
    path = tmp_path / "old.params"
    mx.nd.save(path, mx.nd.ones(1))
    done = run(
        "import resource, signal, mxloom as mx\n"
        "signal.signal(signal.SIGXFSZ, signal.SIG_IGN)\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))\n"
        f"mx.nd.save({str(path)!r}, mx.nd.ones(10_000))"
    )
    assert "old.params: File too large" in done.stderr
    assert mx.nd.load(path)[0].asscalar() == 1
    assert list(tmp_path.iterdir()) == [path]


def test_indices_whose_difference_overflows_are_refused():
    lowest = np.iinfo(np.int64).min
    with pytest.raises(ValueError, match="ascending"):
        mx.nd.sparse.row_sparse_array((np.ones((2, 1)), np.array([1, lowest])))
    with pytest.raises(ValueError, match="indptr must rise"):
        mx.nd.sparse.csr_matrix(([1], [0], np.array([0, 1, lowest, -1, 1])))
    with pytest.raises(mx.MXNetError, match="must not decrease"):
        mx.nd.histogram(*[mx.nd.array([2, 1], dtype="uint8")] * 2)


def test_a_value_is_not_broadcast_into_a_parameter_whose_shape_was_replaced():
    parameter = mx.gluon.Parameter("weight", shape=(2, 3))
    parameter.initialize()
    parameter._shape = None
    with pytest.raises(mx.MXNetError, match=r"holds shape \(2, 3\), not \(1, 3\)"):
        parameter.set_data(mx.nd.ones((1, 3)))


def test_a_network_names_the_child_that_was_removed():
    net = mx.gluon.model_zoo.vision.squeezenet1_1()
    del net._children["features"]
    with pytest.raises(mx.MXNetError, match="no longer has its 'features'"):
        net(mx.nd.ones((1, 3, 8, 8)))


def test_a_record_file_whose_index_cannot_be_opened_is_closed(tmp_path):
    writer = mx.recordio.MXIndexedRecordIO(str(index := tmp_path / "i"), str(tmp_path / "r"), "w")
    index.unlink()
    index.mkdir()
    with pytest.raises(OSError, match="directory"):
        writer.reset()
    with pytest.raises(mx.MXNetError, match="not open for writing"):
        writer.write_idx(0, b"")
