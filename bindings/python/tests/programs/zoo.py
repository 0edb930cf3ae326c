import hashlib

MODELS = (
    *("alexnet", "vgg11", "vgg13_bn", "resnet18_v1", "resnet50_v1", "resnet18_v2", "resnet50_v2"),
    *("densenet121", "squeezenet1.0", "squeezenet1.1", "inceptionv3", "mobilenet0.75"),
    "mobilenetv2_0.25",
)


def digest(value):
    return hashlib.sha1(str(value).encode()).hexdigest()


def main(mx, show, sample):
    nn, vision = mx.gluon.nn, mx.gluon.model_zoo.vision
    for name in MODELS:
        net = vision.get_model(name, classes=7)
        paths = net._collect_params_with_prefix()
        nodes = net(mx.sym.var("data")).get_internals().list_outputs()
        show(name, digest([(k, p.name, p.shape, p.grad_req) for k, p in paths.items()]))
        show(name, digest(net), digest(nodes))

    class Filled(mx.init.Initializer):
        def _init_weight(self, name, array):
            array[:] = sample(*array.shape) / 2

    class Unit(vision.BasicBlockV1):
        def hybrid_forward(self, F, x):  # noqa: N803
            return self.body(x) * 2 if self.downsample is None else super().hybrid_forward(F, x)

    tuned = vision.ResNetV2(vision.BottleneckV2, [1], [4, 8], thumbnail=True)
    tuned.output, tuned.classes = nn.Dense(2), ["cat", "dog"]
    for net in (
        vision.ResNetV1(Unit, [2, 1], [3, 4, 5], classes=3),
        tuned,
        vision.mobilenet_v2_0_25().features[:5],
        vision.inception.make_aux(2),
    ):
        net.initialize(Filled())
        show(list(net.collect_params()), net(mx.nd.array(sample(1, 3, 17, 17))))
    show(vision.resnet.resnet_spec[34], vision.vgg.vgg_spec[16], vision.densenet.densenet_spec[161])
    show(mx.gluon.model_zoo.model_store.short_hash("vgg16"))
