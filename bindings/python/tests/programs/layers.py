def main(mx, show, sample):
    nd, nn, extra = mx.nd, mx.gluon.nn, mx.gluon.contrib.nn

    class Filled(mx.init.Initializer):
        def _init_weight(self, name, array):
            array[:] = sample(*array.shape)

    def branches():
        net = extra.HybridConcurrent(axis=1)
        with net.name_scope():
            net.add(nn.Conv2D(2, 1), extra.Identity())
        return net

    image = (2, 4, 3, 5)
    cases = [
        (lambda: nn.LeakyReLU(0.2), image),
        (nn.PReLU, image),
        (lambda: nn.PReLU(Filled(), 4), image),
        (lambda: nn.ELU(0.5), image),
        (nn.GELU, image),
        (lambda: nn.Swish(2), image),
        (nn.InstanceNorm, image),
        (lambda: nn.InstanceNorm(axis=3, scale=True, gamma_initializer=Filled()), image),
        (lambda: nn.LayerNorm(center=False, gamma_initializer=Filled()), image),
        (lambda: nn.LayerNorm(axis=1), image),
        (lambda: nn.GroupNorm(2, gamma_initializer=Filled()), image),
        (lambda: nn.ReflectionPad2D(2), image),
        (lambda: nn.ReflectionPad2D((0, 0, 0, 0, 1, 0, 2, 1)), image),
        (lambda: nn.Conv1DTranspose(3, 2, 2, output_padding=1), (2, 4, 3)),
        (lambda: nn.Conv2DTranspose(6, (2, 3), (2, 1), (0, 1), groups=2, in_channels=4), image),
        (lambda: nn.Conv3DTranspose(1, 2, (1, 2, 1), activation="tanh"), (1, *image)),
        (lambda: nn.AvgPool2D(2, 2, 0, True), image),
        (lambda: nn.HybridLambda("tanh", prefix="tanh_"), image),
        (lambda: nn.HybridLambda(lambda f, x: f.exp(x) * 2, prefix="twice_"), image),
        (lambda: nn.Lambda(lambda x: x * x.max().asscalar()), image),
        (branches, image),
    ]
    for make, shape in cases:
        for hybridized in (False, True):
            layer, x = make(), nd.array(sample(*shape))
            layer.initialize(Filled())
            layer.hybridize(hybridized)
            x.attach_grad()
            with mx.autograd.record():
                y = layer(x)
            y.backward(nd.array(sample(*y.shape)))
            named = layer.collect_params()
            show(
                {layer.name: (y, x.grad)},
                {name: (p.data(), p.grad_req) for name, p in named.items()},
            )
            show({name: p.grad() for name, p in named.items() if p.grad_req != "null"})

    fused = nn.BatchNormReLU(gamma_initializer=Filled())
    fused.initialize()
    show(fused(nd.array(sample(*image))), list(fused.collect_params()))
    show(nn.SELU()(nd.array(sample(*image))))  # MXNet's gradient of it is not the derivative.
    seen = []
    branches().apply(lambda block: seen.append(type(block).__name__))
    show(seen)
