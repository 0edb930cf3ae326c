def main(mx, show, sample):
    nd, autograd = mx.nd, mx.autograd
    x, y = nd.array(sample(3, 4)), nd.array(sample(4))
    x.attach_grad()
    y.attach_grad("add")
    for _ in range(2):
        with autograd.record():
            part = x[1:, ::2].reshape(-1) * y + x[0] ** 2
            z = (part.as_in_context(mx.cpu(1)).astype("float64") * 2).sum()
        z.backward()
        show(z, x.grad, y.grad)
    with autograd.record():
        z = nd.dot(x.T, x[[0, 0, 2]]).tanh() * nd.BlockGrad(y) + y.detach()
        with autograd.pause():
            show(autograd.is_recording(), autograd.is_training())
    z.backward(nd.array(sample(4, 4)), retain_graph=True)
    show(x.grad, y.grad, autograd.grad(z, [x])[0])
    with autograd.record():
        first = autograd.grad(nd.sin(nd.exp(x)), [x], create_graph=True)[0]
    first.backward()
    show(first, x.grad)
    show(autograd.set_training(True), autograd.is_training(), autograd.set_training(False))

    table = nd.array(sample(6, 2))
    table.attach_grad(stype="row_sparse")
    with autograd.record():
        found = nd.Embedding(nd.array([4, 1, 4]), table, 6, 2, sparse_grad=True)
    found.backward()
    show(table.grad, table.grad.indices)

    @mx.operator.register("scaled_square")
    class Description(mx.operator.CustomOpProp):
        def __init__(self, scale):
            super().__init__()
            show(scale)
            self.scale = float(scale)

        def list_auxiliary_states(self):
            return ["calls"]

        def infer_shape(self, in_shape):
            return in_shape, [in_shape[0]], [[1]]

        def create_operator(self, ctx, shapes, dtypes):
            return Computation(self.scale)

    class Computation(mx.operator.CustomOp):
        def __init__(self, scale):
            self.scale = scale

        def forward(self, is_train, req, in_data, out_data, aux):
            aux[0][:] += 1
            self.assign(out_data[0], req[0], self.scale * in_data[0].asnumpy() ** 2)

        def backward(self, req, out_grad, in_data, out_data, in_grad, aux):
            self.assign(in_grad[0], req[0], 2 * self.scale * in_data[0] * out_grad[0])

    calls = nd.zeros(1)
    with autograd.record():
        z = nd.Custom(x, calls, op_type="scaled_square", scale=1.5)
    z.backward()
    show(z, x.grad, calls)
