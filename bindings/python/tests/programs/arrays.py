import copy
import pickle

import numpy as np


def main(mx, show, sample):
    nd = mx.nd
    a = nd.array(sample(3, 4, 2), ctx=mx.cpu(1))
    show(a.shape, a.size, a.ndim, a.dtype, len(a), a.T)
    show(a[1], a[-1, 2], a[1, 2, 0], a[:, 1:3], a[::-1, ::2], a[..., 0], a[None, 1])
    show(a[[2, 0]], a[nd.array([1, 1])], a[[0, 1], [2, 3]], list(a))
    view = a[1:]
    view[:] = 7
    view[0, 1] = [1, 2]
    a[0, :, 1] = nd.arange(4, ctx=mx.cpu(1))
    a[2] = sample(4, 2)
    a.reshape(6, 4)[5] *= 3
    show(a, a.reshape((-1, 0)), a.reshape(shape=(-3, 2)), a.reshape((0, -1)))
    b = nd.array(sample(4, 1), ctx=mx.cpu(1))
    show(a + b, 2 - a, a * 3, 1 / b, a / b, a % 2, 2**b, b**2, -b, abs(b), np.float32(2) * b)
    show(a == 7, a != b, a > b, b <= 0, nd.maximum(b, 0), nd.minimum(a, b), nd.power(b, 2))
    b += 1
    b /= b + 2
    show(b, b.sum(), b.mean().asscalar(), a.sum(axis=(0, 2), keepdims=True), a.argmax(axis=1))
    for dtype in ("float16", "float64", "uint8", "int8", "int32", "int64"):
        c = nd.array([[1, 2], [3, 100]], dtype=dtype)
        show(c, c + c, c.astype(np.float32), c.dtype, nd.zeros(2, dtype=dtype))
    show(nd.full((2, 1), 3.5), nd.arange(1, 7, 2, repeat=2), nd.ones(3), nd.array(np.arange(3)))
    show(nd.concat(a, a, dim=2), nd.split(a, 2, axis=1), nd.concatenate([b, b]), nd.stack(b, b))
    out = nd.zeros((4, 1), mx.cpu(1))
    show(nd.relu(b - 0.3, out=out) is out, out, b.copyto(mx.cpu(2)), b.as_in_context(b.ctx) is b)
    with mx.Context("cpu", 3):
        show(nd.ones(1), str(mx.current_context()), mx.current_context() == mx.cpu(3))
    # MXNet puts every copy on cpu(0), and mxloom on the original's context.
    copies = copy.deepcopy(b), pickle.loads(pickle.dumps(b))
    show(*(each.asnumpy() for each in copies), bool(nd.ones(1)), repr(b))

    rows = nd.sparse.row_sparse_array((sample(2, 3), [1, 3]), shape=(5, 3))
    other = nd.array([[0, 0, 0], [1, 0, 0], [0, 0, 2], [0, 0, 0], [0, 0, 0]]).tostype("row_sparse")
    show(rows, rows.indices, rows.data, other.indices, (rows + other).indices, rows * 2, rows + 1)
    show(
        nd.sparse.retain(rows, nd.array([3])),
        rows.copy(),
        rows.astype("float64"),
        rows.tostype("default"),
    )
    csr = nd.sparse.csr_matrix(([1, 2, 3], [0, 2, 1], [0, 2, 2, 3]), shape=(3, 3))
    show(csr, csr.data, csr.indices, csr.indptr, csr[1:3], nd.dot(csr, nd.array(sample(3, 2))))
    show(nd.sparse.zeros("csr", (2, 2)), other.tostype("default").tostype("csr").indptr)
    nd.save("arrays", {"rows": rows, "csr": csr, "dense": b})
    show(nd.load("arrays"))
