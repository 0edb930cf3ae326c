"""Memory follows the stored entries, on arrays that would take 400 GB or more if dense."""

import pickle
import tracemalloc

import numpy as np
import pytest
import scipy.sparse  # noqa: F401 (so that its import is not measured)

import mxloom as mx
from mxloom import nd, sym

ROWS, COLUMNS, TABLE_ROWS = 1000, 10**8, 10**10
LIMIT = 16 << 20


def matrix():
    """Each row has a 2, in a column of its own."""
    columns = np.arange(ROWS) * (COLUMNS // ROWS)
    parts = (np.full(ROWS, 2, "float32"), columns, np.arange(ROWS + 1))
    return nd.sparse.csr_matrix(parts, shape=(ROWS, COLUMNS))


def table(rows=TABLE_ROWS, width=10):
    """As many 2s as the matrix has."""
    count = ROWS // 10
    parts = (np.full((count, width), 2, "float32"), np.arange(count) * (rows // count))
    return nd.sparse.row_sparse_array(parts, shape=(rows, width))


def gradient(array, function, stype=None):
    array.attach_grad(stype=stype)
    with mx.autograd.record():
        result = function(array)
    result.backward()
    return array.grad


def in_place(array):
    array += array
    array *= 2
    array[:] = array - array / 2
    return array


def overwritten_after_recording(array):
    array.attach_grad()
    with mx.autograd.record():
        loss = (array * array).sum()
    array[:] = 0
    loss.backward()
    return array.grad


def bound(array):
    x = sym.var("x", stype=array.stype)
    executor = sym.square(x * 2).simple_bind(mx.cpu(), x=array.shape)
    executor.backward(executor.forward(is_train=True, x=array))
    return executor.grad_dict["x"]


class SquaredNorm(mx.gluon.HybridBlock):
    def hybrid_forward(self, F, x):  # noqa: N803
        return F.sum(F.square(x))


def hybridized(array):
    block = SquaredNorm()
    block.hybridize()
    return gradient(array, block)


def trained(array):
    weight = sym.var("w", stype="row_sparse", shape=(COLUMNS, 1000))
    graph = sym.dot(sym.var("data", stype="csr"), weight)
    executor = graph.simple_bind(mx.cpu(), grad_req={"w": "write"}, data=(10, COLUMNS))
    executor.forward(is_train=True, data=array[:10])
    executor.backward(nd.ones((10, 1000)))
    return executor.grad_dict["w"]


def predicted(array):
    graph = sym.sum(sym.var("data", stype="csr"), axis=1)
    module = mx.mod.Module(graph, label_names=None, context=[mx.cpu(0), mx.cpu(1)])
    batches = mx.io.NDArrayIter(array, batch_size=300, shuffle=True)
    module.bind(batches.provide_data, for_training=False)
    module.init_params()
    return module.predict(batches)


IDS = nd.array([0, 0, 1], dtype="int64")
# With the sum of the result's elements, in units of the number of stored elements.
FOR_BOTH = {
    "arithmetic": (lambda a: (a + a) * a - a / 2 + -a * 3, 1),
    "unary": (lambda a: nd.sqrt(nd.square(nd.relu(a))).clip(-1, 1), 1),
    "comparison": (lambda a: a > 1, 1),
    "mean": (lambda a: a.mean() * a.shape[0] * a.shape[1], 2),
    "norm": (lambda a: a.norm() ** 2, 4),
    "copies": (lambda a: a.astype("float64").copyto(mx.cpu(1)).tostype(a.stype).copy(), 2),
    "zeros_like": (lambda a: nd.zeros_like(a) + a, 2),
    "range": (lambda a: a[: a.shape[0] // 2], 1),
    "element": (lambda a: a[0, 0], 0.002),
    "in place": (in_place, 4),
    "gradient": (lambda a: gradient(a, lambda a: nd.square(a.astype("float64")).sum()), 4),
    "gradient of a sparse head": (lambda a: gradient(a, nd.abs), 1),
    "gradient of a norm": (lambda a: gradient(a, lambda a: a.norm() ** 2), 4),
    "overwritten": (overwritten_after_recording, 4),
    "executor": (bound, 256),
    "hybridized": (hybridized, 4),
}
FOR_CSR = {
    "row sums": (lambda a: a.sum(axis=1), 2),
    "scaling": (lambda a: a * nd.full((ROWS, 1), 3) / nd.full(1, 2), 3),
    "slice": (lambda a: nd.slice(a, begin=(0, 0), end=(ROWS, COLUMNS // 2)), 1),
    "row": (lambda a: a[3], 0.002),
    "take": (lambda a: nd.take(a, IDS), 0.006),
    "concat": (lambda a: nd.concat(a, a, dim=0), 4),
    "dot": (lambda a: nd.dot(a, table(COLUMNS)), 4),
    "transposed dot": (lambda a: nd.dot(a, nd.ones((ROWS, 3)), transpose_a=True), 6),
    "dense times csr": (lambda a: nd.dot(nd.ones((3, ROWS)), a), 6),
    "gradient of dot": (lambda a: gradient(table(COLUMNS), lambda w: nd.dot(a, w)), 20),
    "gradient of parts": (lambda a: gradient(a, lambda a: nd.square(nd.take(a[1:], IDS))), 0.012),
    "gradient of a scale": (lambda a: gradient(nd.ones((ROWS, 1)), lambda s: (a * s).sum()), 2),
    "bound dot": (trained, 20),
    "module": (predicted, 2),
}
FOR_ROWS = {
    "add_n": (lambda a: nd.add_n(a, a, a), 6),
    "column sums": (lambda a: a.sum(axis=0), 2),
    "retain": (lambda a: gradient(a, lambda a: a.retain(IDS).sum()), 0.02),
    "embedding": (lambda a: gradient(a, lambda w: nd.Embedding(IDS, w, TABLE_ROWS, 10)), 0.03),
}


@pytest.mark.parametrize(
    ("make", "compute", "expected"),
    [
        pytest.param(make, *case, id=f"{make.__name__}-{name}")
        for make, cases in ((matrix, FOR_BOTH | FOR_CSR), (table, FOR_BOTH | FOR_ROWS))
        for name, case in cases.items()
    ],
)
def test_memory_follows_the_stored_entries(make, compute, expected):
    array = make()
    tracemalloc.start()
    try:
        total = compute(array).sum().asscalar()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert total == pytest.approx(expected * ROWS, rel=1e-5)
    assert peak < LIMIT


def test_a_lazy_update_does_not_copy_its_weight():
    weight, rows = nd.zeros((10**6, 10)), table(10**6)
    tracemalloc.start()
    try:
        nd.sgd_update(weight, rows, lr=1, out=weight)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert weight.sum().asscalar() == -2 * ROWS
    assert peak < LIMIT


def test_coordinates_are_sorted_and_repeats_are_added():
    places = ([2, 0, 2, 2], [COLUMNS - 1, 3, 0, COLUMNS - 1])
    made = nd.sparse.csr_matrix(([1, 2, 3, 4], places), shape=(ROWS, COLUMNS))
    assert made.data.asnumpy().tolist() == [2, 3, 5]
    assert made.indices.asnumpy().tolist() == [3, 0, COLUMNS - 1]
    assert made.indptr.asnumpy()[:4].tolist() == [0, 1, 1, 3]
    with pytest.raises(ValueError, match="do not fit"):
        nd.sparse.csr_matrix(([1], ([0], [2])), shape=(1, 2))


READS = {
    "check_format": lambda a: a.check_format(),
    "asnumpy": lambda a: a.asnumpy(),
    "data": lambda a: a.data,
    "copy": lambda a: a.copy(),
    "astype": lambda a: a.astype("float64"),
    "arithmetic": lambda a: a * 2,
    "a sum of two": lambda a: a + a,
    "in place": lambda a: a.__iadd__(1),
    "dot": lambda a: nd.dot(a, nd.ones((3, 1))),
    "a slice": lambda a: a[0:1],
    "pickling": pickle.dumps,
    "copying to another": lambda a: a.copyto(nd.zeros((2, 3))),
}


@pytest.mark.parametrize("read", READS)
@pytest.mark.parametrize(
    ("make", "parts"),
    [("csr_matrix", ([7, 8], [0, 5], [0, 1, 2])), ("row_sparse_array", ([[1, 2, 3]], [2]))],
)
def test_invalid_indices_fail_every_read(make, parts, read):
    invalid = getattr(nd.sparse, make)(parts, shape=(2, 3))
    with pytest.raises(Exception, match="made with invalid indices"):
        READS[read](invalid)
    invalid[:] = nd.ones((2, 3))
    assert invalid.asnumpy().sum() == 6
