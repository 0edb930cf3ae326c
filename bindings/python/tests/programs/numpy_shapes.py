import numpy as np


def main(mx, show, sample):
    nd, sym = mx.nd, mx.sym
    show(mx.is_np_shape(), nd.array(5), nd.array([]), nd.ones(3)[0], nd.ones(1).reshape(()))
    show(sym.var("x", shape=(0, 3)).infer_shape_partial(), mx.gluon.nn.Dense(3).weight.shape)
    classic = (sym.var("x", shape=(0, 3)) + sym.zeros((0, 3))).tojson()
    with mx.util.np_shape(True):
        show(mx.util.is_np_shape(), nd.zeros(()), nd.full((), 2), nd.ones((0, 3)), nd.ones(3)[0])
        show(repr(nd.ones(())), repr(nd.ones((0, 3))), nd.ones((2, 3)).sum(), nd.ones(3)[1:1])
        show(nd.random.uniform(shape=()).shape, nd.random.uniform().shape, nd.ones(()).asscalar())
        x = sym.var("x")
        show((x + 1).infer_shape(x=()), (x + 1).infer_shape(x=(0, 2)))
        show((sym.var("x", shape=(-1, 3)) + 1).infer_shape_partial())
        show(
            (sym.zeros((-1, 2)) + x).infer_shape(x=(3, 2)), sym.load_json(classic).list_arguments()
        )
        show(sym.load_json((sym.zeros(()) + x).tojson()).infer_shape_partial(x=()))
        for hybridize in (False, True):
            layer = mx.gluon.nn.Dense(3, weight_initializer="ones")
            show(layer.weight.shape)
            layer.initialize()
            layer.hybridize(hybridize)
            show(layer(nd.array(sample(2, 4))), layer.weight.shape)
        nd.save("shapes.params", [nd.array(5), nd.ones((2, 0)), nd.ones(2)])
        with open("shapes.params", "rb") as file:  # noqa: PTH123
            show(file.read().hex(), nd.load("shapes.params"))
        random = np.random.RandomState(0)
        for _ in range(40):
            shape = tuple(random.randint(0, 3, random.randint(0, 4)).tolist())
            a, b = (nd.array(random.uniform(1, 2, shape), dtype="float64") for _ in range(2))
            show(a + b, a * 2, 1 / a, a > b, nd.exp(a), nd.add_n(a, b), nd.zeros_like(a))
            show(nd.expand_dims(a, 0), nd.stack(a, b), nd.Cast(a, "int32"), nd.clip(a, 0, 1.5))
            if shape:
                show(nd.concat(a, b, dim=0), nd.transpose(a), nd.tile(a, (2,)))
            a.attach_grad()
            with mx.autograd.record():
                result = nd.sin(a) * b
            result.backward()
            show(a.grad)
    show(mx.set_np_shape(True), mx.is_np_shape(), nd.zeros(()), mx.set_np_shape(False))
