def main(mx, show, sample):
    nd, gluon, nn = mx.nd, mx.gluon, mx.gluon.nn

    class Filled(mx.init.Initializer):
        def _init_weight(self, name, array):
            array[:] = sample(*array.shape)

    class Gate(gluon.HybridBlock):
        def __init__(self, **kwargs):
            super().__init__(**kwargs)
            with self.name_scope():
                self.dense = nn.Dense(4, activation="tanh")
                self.scale = self.params.get("scale", shape=(1, 4))

        def hybrid_forward(self, F, x, scale):  # noqa: N803
            return F.broadcast_mul(F.sigmoid(self.dense(x)), scale) + 1

    def build():
        net = nn.HybridSequential(prefix="net_")
        with net.name_scope():
            net.add(nn.Conv2D(3, 2, padding=(1, 0), use_bias=False), nn.BatchNorm())
            net.add(nn.Activation("relu"), nn.MaxPool2D(2, 1), nn.AvgPool2D(ceil_mode=True))
            net.add(nn.Flatten(), Gate(), nn.Dropout(0), nn.Dense(2))
        return net

    contexts = [mx.cpu(0), mx.cpu(1)]
    for hybridized in (False, True):
        net = build()
        net.initialize(Filled(), contexts)
        net.hybridize(hybridized)
        parameters = net.collect_params()
        show(list(parameters.keys()), [p.shape for p in parameters.values()], net[6].name, len(net))
        trainer = gluon.Trainer(parameters, "sgd", {"learning_rate": 0.1, "momentum": 0.9})
        for _ in range(3):
            with mx.autograd.record():
                parts = gluon.utils.split_and_load(nd.array(sample(6, 2, 5, 5)), contexts)
                losses = [(net(part) ** 2).sum() for part in parts]
            mx.autograd.backward(losses)
            trainer.step(6)
        show(losses, {name: parameter.list_data() for name, parameter in parameters.items()})

    x = nd.array(sample(1, 2, 5, 5))
    net.save_parameters("paths.params")
    net.export("exported", epoch=3)
    show(nd.load("paths.params"), nd.load("exported-0003.params"))
    show(mx.sym.load("exported-symbol.json").get_internals().list_outputs())
    reloaded = build()
    reloaded.load_parameters("paths.params")
    imported = gluon.SymbolBlock.imports("exported-symbol.json", ["data"], "exported-0003.params")
    show(reloaded(x), imported(x), sorted(imported.collect_params(".*weight")), net[:3](x))
    show(net(mx.sym.var("input")).list_arguments())

    class Pair(gluon.Block):
        def __init__(self):
            super().__init__()
            with self.name_scope():
                self.embedding = nn.Embedding(5, 3, sparse_grad=True)
                self.first = nn.Dense(2, flatten=False)
                self.second = nn.Dense(2, flatten=False, params=self.first.params)

        def forward(self, ids, factor):
            vectors = self.embedding(ids)
            return self.first(vectors) * factor, self.second(vectors * 2)

    pair = Pair()
    pair.initialize(Filled())
    trainer = gluon.Trainer(pair.collect_params(), "adam", {"learning_rate": 0.1, "wd": 0.1})
    with mx.autograd.record():
        outputs = pair(nd.array([[1, 3]]), 3)
    mx.autograd.backward(list(outputs))
    gradients = [pair.first.weight.grad(), pair.first.bias.grad()]
    show(float(gluon.utils.clip_global_norm(gradients, 1)), gradients)
    trainer.step(1)
    show(outputs, {name: parameter.data() for name, parameter in pair.collect_params().items()})
    pair.save_params("names.params")
    pair.load_params("names.params")
    constant = pair.params.get_constant("table", [[1, 2]])
    constant.initialize()
    show(sorted(nd.load("names.params")), constant.name, constant.grad_req, constant.data())
    for layer, shape in (
        (nn.Conv1D(4, 2, strides=2, groups=2), (1, 2, 5)),
        (nn.Conv3D(1, (1, 2, 1), dilation=2), (1, 1, 2, 3, 2)),
        (nn.GlobalAvgPool2D(), (1, 2, 3, 2)),
        (nn.GlobalMaxPool1D(), (2, 2, 3)),
        (nn.AvgPool1D(3, 1, 1, count_include_pad=False), (1, 1, 4)),
    ):
        layer.initialize(Filled())
        show(layer.name, layer(nd.array(sample(*shape))))
