import importlib

import numpy as np


def _initial(mx, graph, shape):
    module = mx.mod.Module(graph, label_names=None)
    module.bind([("data", shape)])
    module.init_params(mx.init.Constant(7))
    return module.get_params()


def _initializers(mx, show):
    sym, data = mx.sym, mx.sym.var("data")
    show(_initial(mx, sym.LeakyReLU(data, act_type="prelu", name="p"), (2, 3)))
    for slope in (sym.var("slope"), sym.var("slope", init=mx.init.One())):
        show(_initial(mx, sym.LeakyReLU(data, slope, act_type="prelu"), (2, 3)))
    larger = sym.UpSampling(
        data, scale=2, sample_type="bilinear", num_filter=1, num_args=2, name="u"
    )
    show(_initial(mx, larger, (1, 1, 3, 3)))
    normal = sym.BatchNorm(data, moving_mean=sym.var("m"), moving_var=sym.var("v"), name="n")
    show(_initial(mx, sym.load_json(normal.tojson()), (2, 3)))
    array = mx.nd.zeros(2)
    for attrs in (None, {"__init__": mx.init.Constant(3).dumps()}):
        mx.init.Constant(5)(mx.init.InitDesc("a_weight", attrs), array)
        show(array)


def _attributes(mx, show):
    show(mx.sym.var("a", lr_mult=2, wd_mult=0.5).list_attr())
    try:
        mx.AttrScope(group=4)
    except ValueError:
        show("refused")


def _partial_shapes(mx, show):
    sym, x = mx.sym, mx.sym.var("x")
    graphs = [
        sym.FullyConnected(x, num_hidden=5),
        sym.Convolution(x, kernel=(3, 3), num_filter=2),
        sym.Embedding(x, input_dim=9, output_dim=3),
        sym.Flatten(sym.BatchNorm(x)),
        sym.repeat(sym.flip(x, axis=1), repeats=2, axis=1),
        sym.broadcast_add(x, sym.var("y", shape=(2, 1, 1, 8))),
        sym.FullyConnected(x, num_hidden=5) + sym.var("y", shape=(2, 0)),
    ]
    for graph in graphs:
        show(graph.infer_shape_partial(), graph.infer_shape_partial(x=(0, 4, 8, 8)))
    show(sym.reshape(x, shape=(2, 3)).infer_shape_partial(x=(0, 3)))
    show(sym.BatchNorm(x).infer_shape_partial(x=(0, 0)))


def _reshaping(mx, show, sample):
    dense = mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=2, name="fc")
    whole = dense.simple_bind(mx.cpu(), data=(5, 3), grad_req="null")
    whole.arg_dict["fc_weight"][:] = sample(2, 3)
    whole.forward(data=sample(5, 3))
    whole.reshape(data=(2, 3)).forward(data=sample(2, 3))
    show(whole.outputs)


def _parameters(mx, show, sample):
    parameter = importlib.import_module(f"{mx.__name__}.gluon.parameter")
    show(parameter.Parameter is mx.gluon.Parameter, parameter.DeferredInitializationError)
    net, given = mx.gluon.nn.Dense(2, prefix="d_"), mx.nd.array(sample(2, 3))
    net.collect_params().load_dict({"arg:d_weight": given, "d_bias": mx.nd.ones(2)})
    given[:] = 0
    show(net.weight.data())
    data = mx.sym.var("data")
    block = mx.gluon.SymbolBlock(mx.sym.BatchNorm(mx.sym.cast(data, "float16"), name="n"), data)
    block.initialize(mx.init.Constant(0.5))
    block.cast("float16")
    show([np.dtype(each.dtype).name for each in block.collect_params().values()])
    show(block(mx.nd.array([[1, 2, 4]], dtype="float16")))


def _requests(mx, show):
    seen = []

    class Doubling(mx.operator.CustomOp):
        def forward(self, is_train, req, in_data, out_data, aux):
            self.assign(out_data[0], req[0], in_data[0] * 2)

        def backward(self, req, out_grad, in_data, out_data, in_grad, aux):
            seen.append(req[0])
            self.assign(in_grad[0], req[0], out_grad[0] * 2)

    @mx.operator.register("doubling")
    class Described(mx.operator.CustomOpProp):
        def create_operator(self, ctx, shapes, dtypes):
            return Doubling()

    for request in ("write", "add"):
        x = mx.nd.ones(2)
        x.attach_grad(request)
        graph = mx.sym.Custom(mx.sym.var("x"), op_type="doubling")
        executor = graph.bind(mx.cpu(), [x], [x.grad], request)
        with mx.autograd.record():
            y = mx.nd.Custom(x, op_type="doubling")
        y.backward()
        executor.forward(is_train=True)
        executor.backward(mx.nd.ones(2))
        show(x.grad.asnumpy(), seen)


def _lazy_updates(mx, show):
    gradient = mx.nd.array([[0, 0], [1, 2]]).tostype("row_sparse")
    for lazy, stype in ((True, "default"), (True, "row_sparse"), (False, "row_sparse")):
        weight, state = (mx.nd.ones((2, 2)).tostype(stype) for _ in "ws")
        settings = {"lr": 0.1, "wd": 0.5, "lazy_update": lazy, "out": weight}
        show(mx.nd.sgd_update(weight, gradient, **settings).asnumpy())
        mx.nd.sgd_mom_update(weight, gradient, state, momentum=0.5, **settings)
        show(weight.asnumpy(), state.asnumpy())


def _logging(mx, show):
    class Logger(list):
        def info(self, message, *values):
            self.append((message % values).split("=")[0])

        warning = info

    logger = Logger()
    graph = mx.sym.SoftmaxOutput(
        mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=2), name="softmax"
    )
    batches = mx.io.NDArrayIter(np.ones((2, 2)), np.zeros(2), batch_size=2)
    mx.mod.Module(graph, logger=logger).fit(batches, num_epoch=1)
    show(list(logger))


def main(mx, show, sample):
    for part in (_initializers, _attributes, _partial_shapes, _requests, _lazy_updates, _logging):
        part(mx, show)
    _reshaping(mx, show, sample)
    _parameters(mx, show, sample)
