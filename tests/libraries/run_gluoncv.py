"""run_gluoncv.py FOLDER RESULTS: runs GluonCV's models under whichever `mxnet` there is.

The first run draws each model's weights and saves them in the folder, and the second loads them.
"""

import sys
from pathlib import Path

import gluoncv
import mxnet as mx
import numpy as np
from gluoncv.model_zoo.ssd.target import SSDTargetGenerator


class Drawn(mx.init.Xavier):
    def _init_weight(self, name, array):
        if array.ndim > 1:
            super()._init_weight(name, array)
        else:
            mx.nd.random.uniform(0.5, 1, out=array)


def sample(*shape):
    return mx.nd.array(np.random.RandomState(0).uniform(-1, 1, shape))


def leaves(value):
    if isinstance(value, list | tuple):
        return [leaf for item in value for leaf in leaves(item)]
    return [value.asnumpy()]


def model(name, x, **options):
    net = gluoncv.model_zoo.get_model(name, pretrained=False, **options)
    weights = Path(sys.argv[1], f"{name}.params")
    if weights.exists():
        net.load_parameters(str(weights))
        return net
    mx.random.seed(0)
    net.initialize(Drawn(factor_type="in", magnitude=6), force_reinit=True)
    net(x)
    net.save_parameters(str(weights))
    return model(name, x, **options)


def eager_and_hybridized(net, x):
    eager = net(x)
    net.hybridize()
    hybridized = net(x)
    net.hybridize()  # A detector has another graph for training.
    return [eager, hybridized]


def stepped(net, compute_loss):
    """The loss, and the change that one step makes to each of the last weights."""
    trainer = mx.gluon.Trainer(net.collect_params(), "sgd", {"learning_rate": 0.1, "momentum": 0.9})
    weights = list(net.collect_params(".*weight").values())[-2:]
    before = [each.data().copy() for each in weights]
    with mx.autograd.record():
        loss = compute_loss()
    loss.backward()
    trainer.step(1, ignore_stale_grad=True)
    return [loss, [each.data() - old for each, old in zip(weights, before, strict=True)]]


def classifier():
    x = sample(2, 3, 32, 32)
    net = model("cifar_resnet20_v1", x)
    loss, label = mx.gluon.loss.SoftmaxCrossEntropyLoss(), mx.nd.array([1, 7])
    return [eager_and_hybridized(net, x), stepped(net, lambda: loss(net(x), label))]


def best(detections):
    """Later detections have scores so close that rounding decides their order."""
    return [[each[:, :3] for each in run] for run in detections]


def ssd():
    x = sample(1, 3, 300, 300)
    net = model("ssd_300_mobilenet0.25_voc", x, pretrained_base=False)
    found = best(eager_and_hybridized(net, x))
    boxes, classes = mx.nd.array([[[20, 30, 200, 220]]]), mx.nd.array([[[3]]])
    targets = SSDTargetGenerator(negative_mining_ratio=-1)

    def loss():
        scores, offsets, anchors = net(x)
        with mx.autograd.pause():
            labels, shifts, _ = targets(anchors, None, boxes, classes)
        return gluoncv.loss.SSDMultiBoxLoss()(scores, offsets, labels, shifts)[0][0]

    return [found, stepped(net, loss)]


def yolo():
    x = sample(1, 3, 96, 96)
    net = model("yolo3_mobilenet0.25_voc", x, pretrained_base=False)
    found = best(eager_and_hybridized(net, x))
    net.reset_class(["dog", "cat"], reuse_weights=["dog", "cat"])
    found += best([net(x)])
    net.hybridize()
    with mx.autograd.train_mode():
        return [found, net(x)]


def segmenter():
    x = sample(1, 3, 64, 64)
    net = model("fcn_resnet50_voc", x, pretrained_base=False, crop_size=64)
    return eager_and_hybridized(net, x)


results = {
    f"{case.__name__} {position}": leaf
    for case in (classifier, ssd, yolo, segmenter)
    for position, leaf in enumerate(leaves(case()))
}
np.savez(sys.argv[2], **results)
