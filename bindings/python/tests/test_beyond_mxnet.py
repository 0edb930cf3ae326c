"""Conveniences for which MXNet is no judge, as it refuses the call, errs or lacks a package."""

import bz2
import multiprocessing.dummy
import operator
import zipfile

import numpy as np
import pytest
import scipy.sparse
import scipy.stats
from numpy.testing import assert_allclose

import mxloom as mx

A = np.random.RandomState(0).uniform(-1, 1, (2, 3)).astype("float32")
utilities = mx.test_utils


def assert_equal(ours, theirs):
    if isinstance(theirs, list | tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_equal(*pair)
    else:
        ours = ours.asnumpy() if isinstance(ours, mx.nd.NDArray) else ours
        assert np.shape(ours) == np.shape(theirs)
        assert_allclose(np.float64(ours), theirs, 1e-5, 1e-6)


@pytest.mark.parametrize(
    "compute",
    [
        lambda np, a: np.linspace(1, 3, 4, endpoint=False, retstep=True),
        lambda np, a: np.linspace(1, 3, 1, retstep=True),
        lambda np, a: np.pad(a, (1, 2), constant_values=3),
        lambda np, a: np.meshgrid(a[0], a[:, 0], a[1], sparse=True),
        lambda np, a: np.empty_like(a, shape=(4,)).shape,
        lambda np, a: np.repeat(a, [2, 0, 1], 1),
        lambda np, a: np.repeat(a, [1, 0, 2, 0, 1, 1]),
        lambda np, a: [np.delete(a, [-1, 0], 1), np.delete(a, (4,)), np.delete(a, [])],
        lambda np, a: [np.insert(a, [0, 2], 9.0), np.take(a, [4, 1])],
        lambda np, a: [*np.split(a, [-1], 1), *np.split(a, [-9, 0], -2)],
        lambda np, a: [np.argmax(a, 1, keepdims=True), np.argmin(a, 0, keepdims=True)],
        lambda np, a: [np.clip(a, a[0], 0.5), np.clip(2, 0, 1), np.quantile(a, [0.25, 0.5])],
        lambda np, a: np.histogram(a, 2, (-1, 1), weights=a),
        lambda np, a: np.histogram(a, 2, (-1, 1), density=True),
        lambda np, a: [np.histogram(a)[0], round(a[0, 0] * 9), +a, [5, 6, 7][np.argmax(a[0])]],
        lambda np, a: [[1, 2, 3] - a, A.T @ a, 6 & (a * 9).astype("int32"), True + a],
        lambda np, a: [operator.ipow(abs(a), 2), operator.imatmul(a, np.eye(3) * 2)],
        lambda _, a: [np.add.reduce(a), np.multiply(a, 2, out=np.zeros((2, 3))), np.median(a, 0)],
    ],
)
def test_numpy_mode_agrees_with_numpy(compute):
    with mx.util.np_shape():
        found = compute(mx.np, mx.np.array(A))
    assert_equal(found, compute(np, A.copy()))


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda np, a: np.split(a, 1, 2), ValueError, "no axis 2"),
        (lambda np, a: np.split(a, 0), ValueError, "0 equal parts"),
        (lambda np, a: np.tensordot(a, a, ([0, 1], [0])), ValueError, "cannot be paired"),
        (lambda np, a: np.where(a, a), ValueError, "both x and y"),
        (lambda np, a: np.exp(a, out=A), TypeError, "array of mxloom"),
        (lambda np, a: np.exp(a, out=a.astype("int32")), TypeError, "does not fit"),
        (lambda np, a: np.isnan(a, out=a), TypeError, "writes booleans"),
        (lambda np, a: np.eye(2, order="F"), NotImplementedError, "order 'C'"),
        (lambda np, a: np.matmul(a, a.T, order="C"), NotImplementedError, "order="),
        (lambda np, a: a.astype("int32", casting="safe"), TypeError, "cannot convert"),
        (lambda np, a: np.random.shuffle(A), TypeError, "only an array"),
        (lambda np, a: np.random.multivariate_normal(a, a, tol=1), NotImplementedError, "always"),
        (lambda np, a: np.cov(mx.sym.var("x")), TypeError, "cannot be in a graph"),
        (lambda np, a: np.array(mx.sym.var("x")), TypeError, "no elements"),
        (lambda np, a: mx.sym.var("x").as_np_ndarray()[1.5], IndexError, "made of integers"),
    ],
)
def test_numpy_mode_refuses(call, kind, cause):
    with pytest.raises(kind, match=cause):
        call(mx.np, mx.np.array(A))


@pytest.mark.parametrize("key", [-1, (None, 1), (slice(1), None, -2), (0, ...), (1, 2)])
def test_a_symbol_is_indexed_as_an_array_is(key):
    with mx.util.np_shape():
        graph = mx.sym.var("x").as_np_ndarray()[key]
        assert_equal(mx.nd.CachedOp(graph)(mx.np.array(A)), A[key])


def test_a_loop_over_an_array_of_numpy_mode_gets_such_arrays():
    _, (row,) = mx.nd.contrib.foreach(lambda row, _: ([], [row]), mx.np.array(A), [])
    assert isinstance(row, mx.np.ndarray)


@pytest.mark.parametrize(
    ("name", "inputs", "settings", "expected"),
    [
        ("resize", [A], {"new_shape": (4, 2)}, np.resize(A, (4, 2))),
        ("unravel_index", [np.int64([1, 5])], {"shape": (2, 3)}, np.array([[0, 1], [1, 2]])),
        ("mvn", [A[0], np.eye(3, dtype="f") * 1e-18], {"size": (2,)}, A[[0, 0]]),
        ("mvn", [A[0], np.eye(3, dtype="f") * 1e-18], {}, A[0]),
        (
            "empty_like",
            [A],
            {"dtype": "int32", "order": "C", "subok": False, "shape": (4,)},
            np.zeros(4),
        ),
        (
            "empty_like",
            [A],
            {"dtype": "None", "order": "C", "subok": False, "shape": "None"},
            A * 0,
        ),
    ],
)
def test_numpys_functions_as_custom_operators(name, inputs, settings, expected):
    assert mx.numpy_op_fallback.Resize
    arrays = [mx.nd.array(each, dtype=each.dtype) for each in inputs]
    assert_equal(mx.nd.Custom(*arrays, op_type=f"{name}_fallback", **settings), expected)


@pytest.mark.parametrize("base", ["NumpyOp", "NDArrayOp"])
def test_the_first_forms_of_custom_operator(base):
    class Square(getattr(mx.operator, base)):
        def forward(self, in_data, out_data):
            assert isinstance(in_data[0], np.ndarray) == (base == "NumpyOp")
            out_data[0][:] = in_data[0] ** 2

        def backward(self, out_grad, in_data, out_data, in_grad):
            in_grad[0][:] = 2 * in_data[0] * out_grad[0]

    for made, output, gradient in (
        (Square(), A**2, 6 * A),
        (getattr(mx.operator, base)(), A, np.ones_like(A)),
    ):
        executor = made(mx.sym.var("x"), name="own").simple_bind(mx.cpu(), x=A.shape)
        assert_equal(executor.forward(True, x=A), [output])
        executor.backward(mx.nd.full(A.shape, 3))
        assert_equal(executor.grad_arrays, [gradient])
        assert list(executor.output_dict) == ["own_output"] and made.need_top_grad()


def test_scipys_matrices_go_both_ways():
    matrix = scipy.sparse.coo_matrix(np.float64(A) * (A > 0))
    for make in (mx.nd.array, mx.nd.sparse.array):
        assert (make(matrix).stype, make(matrix).dtype) == ("csr", np.float64)
        array = make(matrix, mx.cpu(1), "float32")
        assert (array.context, array.dtype) == (mx.cpu(1), np.float32)
        assert_equal(array.asscipy().toarray(), matrix.toarray())
    with pytest.raises(ValueError, match="has shape"):
        mx.nd.sparse.csr_matrix(matrix, (3, 3))
    for given in (matrix, [matrix], {"x": matrix}):
        batch = mx.io.NDArrayIter(given, batch_size=2, last_batch_handle="discard").next()
        assert_equal(batch.data, [matrix.toarray()])


def test_pearsons_test_of_a_generator():
    def even(count):
        return np.arange(count) / count

    buckets, halves = [(0, 0.4), (0.4, 1)], [0.5, 0.5]
    p_value = scipy.stats.chisquare([40, 60]).pvalue
    assert_equal(
        utilities.chi_square_check(even, buckets, halves, 100), [p_value, [40, 60], [50, 50]]
    )
    counts = utilities.chi_square_check(lambda n: np.arange(n) % 3 // 2, [0, 1], halves, 6)[1]
    assert counts.tolist() == [4, 2]
    assert_equal(utilities.verify_generator(even, buckets, halves, 100, alpha=0.04), [p_value] * 5)
    with pytest.raises(AssertionError, match="p-values"):
        utilities.verify_generator(even, buckets, halves, 100)


def test_a_block_is_compared_with_its_graph():
    def check(factor, *given, **settings):
        def build():
            return mx.gluon.nn.HybridLambda(lambda F, x: x * (2 if F is mx.nd else factor))  # noqa: N803

        utilities.check_gluon_hybridize_consistency(build, [mx.nd.array(A)], *given, **settings)

    check(2, lambda x: x * 2)
    check(2.1, test_grad=False, rtol=0.1, atol=0)
    for wrong in ((2, abs), (2.001,)):
        with pytest.raises(AssertionError, match="differ"):
            check(*wrong)


def test_a_difference_is_reported_with_its_place():
    with pytest.raises(AssertionError) as caught:
        utilities.assert_almost_equal(np.ones(4), [1, 2, 5, 3], names=("x", "y"), mismatches=(2, 0))
    assert str(caught.value).splitlines() == [
        "3 of 4 elements of x and y differ",
        "the largest error is at (2,): x=1.0, y=5",
        "an error is at (1,): x=1.0, y=2",
        "an error is at (2,): x=1.0, y=5",
    ]


def test_archives_are_unpacked_once_they_are_downloaded(tmp_path, monkeypatch):
    asked = []

    def download(url, path, overwrite, retries):
        asked.append((url, path.name, overwrite, retries))
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(bz2.compress(b"text"))
        if url.endswith(".zip"):
            with zipfile.ZipFile(path, "w") as archive:
                archive.writestr("packed", "text")
        return str(path)

    monkeypatch.setattr(mx.gluon.utils, "download", download)
    monkeypatch.chdir(tmp_path)
    utilities.get_zip_data("zip", "site/a.zip", "b.zip")
    utilities.get_bz2_data("bz2", "plain", "site/a", "packed")
    files = {str(path.relative_to(tmp_path)): path for path in tmp_path.glob("*/*")}
    assert sorted(files) == ["bz2/plain", "zip/b.zip", "zip/packed"]
    assert files["bz2/plain"].read_text() == files["zip/packed"].read_text() == "text"
    assert utilities.download_model("imagenet1k-inception-bn", "to") == (
        "to/imagenet1k-inception-bn",
        0,
    )
    utilities.get_cifar10(), utilities.get_mnist_ubyte(), utilities.get_mnist_pkl()
    assert {each[2:] for each in asked} == {(False, 5)}
    assert [(url.rpartition("/")[2], name[-11:]) for url, name, *_ in asked[2:]] == [
        ("Inception-BN-symbol.json", "symbol.json"),
        ("Inception-BN-0126.params", "0000.params"),
        *((name, name[-11:]) for name in ("cifar10.zip", "mnist.zip", "mnist.pkl.gz")),
    ]


@pytest.mark.parametrize("prefetch", [0, 2])
def test_an_epoch_is_read_by_a_pool(prefetch):
    parts = mx.gluon.data.dataloader
    with multiprocessing.dummy.Pool(1) as pool:
        batches = [[1, 0], [1], [0]]
        epoch = parts._MultiWorkerIter(
            pool, parts.default_batchify_fn, batches, prefetch=prefetch, dataset=A
        )
        assert len(epoch) == 3
        assert_equal(list(epoch), [A[each] for each in batches])


def test_a_loss_scale_doubles_after_enough_good_steps():
    scaler = mx.contrib.amp.loss_scaler.LossScaler()
    scales = [scaler.has_overflow([]) or scaler.loss_scale for _ in range(20_001)]
    assert [scales[at] for at in (1999, 2000, 3999, 4000, 20_000)] == [
        *(2**16, 2**17, 2**17, 2**18, 2**24)
    ]


def test_a_summary_has_a_row_for_each_layer(capsys):
    x, y = mx.sym.var("x"), mx.sym.var("y")
    layer = mx.sym.BatchNorm(mx.sym.FullyConnected(x, num_hidden=3, name="fc"), name="bn")
    graph = mx.sym.elemwise_add(layer, y, name="a\tsum")
    mx.viz.print_summary(graph, {"x": (4, 2, 5)}, 50, (20, 28, 36, 50))
    assert [line for line in capsys.readouterr().out.splitlines() if line != "_" * 50] == [
        "Layer (type)        Output  Param # Previous Laye",
        "=" * 50,
        "x(null)             2x5     0",
        "fc(FullyConnected)  3       33      x",
        "bn(BatchNorm)       3       6       fc",
        "y(null)             3       0",
        "a\\tsum(elemwise_add 3       0       bn",
        "                                    y",
        "Total params: 39",
    ]
