import numpy as np


def main(mx, show, sample):
    nd, sym = mx.nd, mx.sym

    def few(stype, *shape):
        values = sample(*shape)
        values[values < 0.2], values[1] = 0, 0
        return nd.array(values).tostype(stype)

    dense = nd.array(sample(6, 5))
    for stype in ("csr", "row_sparse"):
        a = few(stype, 6, 5)
        b = (a * a).astype("float64").astype("float32")
        show(a + b, a - b, a * b, a * dense, dense * a, a + dense, dense - a, nd.maximum(a, b))
        show(-a, a * 2, a / 2, a + 0, a + 1, 1 - a, a > 0, a < 1, a == 0, a != 0, a > b, a.T)
        show(a.copy(), a.copyto(mx.cpu(1)), a.copyto(dense.copy()), a[:], a.sum(axis=0), a.norm())
        b += a
        b *= 2
        b[:] = b - a
        show(b)
    a = few("csr", 6, 5)
    show(a[2], a[-1], a[1:4], a[-3:], a * dense[0], a / dense[:, :1])
    data, columns = np.array([1.0, 2, 3]), np.array([1, 3, 0])
    show(nd.sparse.csr_matrix((data, columns, np.array([0, 2, 3])), shape=(2, 4)))
    show(nd.sparse.row_sparse_array(np.eye(2)), nd.sparse.row_sparse_array(([[1]], [1]), (2, 1)))
    nd.save("sum.params", [a + a * 2])
    show(nd.load("sum.params"))

    weight, gradient = nd.array(sample(6, 5)), few("row_sparse", 6, 5)
    nd.sgd_update(weight, gradient, lr=0.5, wd=0.1, out=weight)
    show(weight)

    for hybridize in (False, True):

        class Linear(mx.gluon.HybridBlock):
            def hybrid_forward(self, F, x, w):  # noqa: N803
                return F.dot(F.square(x), w), x * 2

        block, w = Linear(), nd.array(sample(5, 2))
        block.hybridize(hybridize)
        w.attach_grad(stype="row_sparse")
        with mx.autograd.record():
            scores, doubled = block(a, w)
        scores.backward()
        show(scores, doubled, w.grad, w.grad.indices)

    x, w = sym.var("data", stype="csr"), sym.var("weight", stype="row_sparse", shape=(5, 1))
    for graph in (sym.dot(x, w * 2), sym.dot(x, w) + sym.dot(x * 2, w), sym.abs(w), sym.sum(w * 2)):
        shapes = {"data": a.shape} if "data" in graph.list_arguments() else {}
        executor = graph.simple_bind(mx.cpu(), grad_req={"weight": "write"}, **shapes)
        executor.arg_dict["weight"][:] = nd.array(sample(5, 1))
        (output,) = executor.forward(is_train=True, **dict.fromkeys(shapes, a))
        executor.backward(nd.ones(output.shape).tostype(output.stype))
        show(output, executor.grad_dict["weight"])

    batches = mx.io.NDArrayIter(few("csr", 9, 5), sample(9, 1), 4, last_batch_handle="discard")
    show([batch.data[0].asnumpy() for batch in batches])  # MXNet makes them dense.
    loss = sym.LinearRegressionOutput(sym.dot(x, w), sym.var("softmax_label"))
    for contexts in ([mx.cpu()], [mx.cpu(0), mx.cpu(1)]):
        module = mx.mod.Module(loss, context=contexts)
        module.bind(batches.provide_data, batches.provide_label)
        module.init_params(mx.init.One())
        module.init_optimizer(mx.kv.create("local"), "sgd", {"learning_rate": 0.1, "wd": 0.1})
        batches.reset()
        for batch in batches:
            module.prepare(batch, lambda batch: {"weight": nd.arange(5, dtype="int64")})
            module.forward_backward(batch)
            module.update()
            show(module.get_outputs())
