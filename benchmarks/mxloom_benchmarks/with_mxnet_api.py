"""The workloads for mxloom and for MXNet, which differ only in the module that they are given."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mxloom_benchmarks import images, networks, workload
from mxloom_benchmarks.gluon_layers import GluonLayers
from mxloom_benchmarks.workload import (
    BATCH,
    MOMENTUM,
    RATE,
    SLOW_RATE,
    Workload,
    classes,
    samples,
    seeded,
)

_SGD = {"learning_rate": RATE, "momentum": MOMENTUM}


def add(mx: Any) -> Workload:
    a = mx.nd.array(samples(10))
    return Workload(lambda: a + a, lambda: (a + a).asnumpy())


def _module(mx: Any, net: Any, shape: tuple[int, ...]) -> Workload:
    module = mx.mod.Module(mx.sym.SoftmaxOutput(net, name="softmax"), context=mx.current_context())
    module.bind([("data", shape)], [("softmax_label", shape[:1])])
    module.init_params()
    module.set_params(
        {k: mx.nd.array(seeded(v.shape)) for k, v in module.get_params()[0].items()}, {}
    )
    module.init_optimizer(optimizer_params=_SGD)
    batch = mx.io.DataBatch([mx.nd.array(samples(*shape))], [mx.nd.array(classes(BATCH, 10))])

    def step() -> None:
        module.forward_backward(batch)
        module.update()

    return Workload(step, lambda: module.get_outputs()[0].asnumpy())


def mlp(mx: Any) -> Workload:
    net = mx.sym.var("data")
    for units in workload.MLP[1:-1]:
        net = mx.sym.Activation(mx.sym.FullyConnected(net, num_hidden=units), act_type="relu")
    return _module(mx, mx.sym.FullyConnected(net, num_hidden=10), (BATCH, workload.MLP[0]))


def lenet(mx: Any) -> Workload:
    net = mx.sym.var("data")
    for filters in (20, 50):
        net = mx.sym.Convolution(net, kernel=(5, 5), num_filter=filters)
        net = mx.sym.Activation(net, act_type="tanh")
        net = mx.sym.Pooling(net, pool_type="max", kernel=(2, 2), stride=(2, 2))
    net = mx.sym.Activation(mx.sym.FullyConnected(net, num_hidden=500), act_type="tanh")
    return _module(mx, mx.sym.FullyConnected(net, num_hidden=10), (BATCH, 1, 28, 28))


def trainer(mx: Any) -> Workload:
    parameters = [mx.gluon.Parameter(f"p{n}_weight", shape=(64, 64)) for n in range(100)]
    for parameter in parameters:
        parameter.initialize(ctx=[mx.cpu(0), mx.cpu(1)])
        parameter.set_data(mx.nd.array(seeded((64, 64))))
    stepper = mx.gluon.Trainer(parameters, "sgd", _SGD)

    def differentiate() -> None:
        with mx.autograd.record():
            squares = [copy * copy for parameter in parameters for copy in parameter.list_data()]
        mx.autograd.backward(squares)

    result = parameters[-1].data(mx.cpu(1)).asnumpy
    return Workload(lambda: stepper.step(2), result, differentiate)


def kvstore(mx: Any) -> Workload:
    store, contexts = mx.kv.create("local"), [mx.cpu(n) for n in range(4)]
    pushed, pulled = ([mx.nd.array(samples(2**20), ctx) for ctx in contexts] for _ in range(2))
    store.init(0, pushed[0])

    def step() -> None:
        store.push(0, pushed)
        store.pull(0, pulled)

    return Workload(step, lambda: pulled[3][:1000].asnumpy())


def _inference(mx: Any, net: Any, shape: tuple[int, ...], *values: dict[str, Any]) -> Workload:
    module = mx.mod.Module(net, label_names=None)
    module.bind([("data", shape)], for_training=False)
    module.init_params(mx.init.Zero(), *values, allow_missing=True)
    batch = mx.io.DataBatch([mx.nd.array(samples(*shape))])

    def step() -> Any:
        module.forward(batch)
        return module.get_outputs()[0].asnumpy()

    return Workload(step, step)


def resnet(mx: Any) -> Workload:
    prefix = Path(os.environ["MXLOOM_MODELS"], "gluoncv-cifar-resnet20-v2", "cifar_resnet20_v2")
    net, *values = mx.model.load_checkpoint(str(prefix), 0)
    return _inference(mx, net, (16, 3, 32, 32), *values)


def mobilenet(mx: Any) -> Workload:
    def unit(net: Any, filters: int, size: int, stride: int = 1, groups: int = 1) -> Any:
        window = {"kernel": (size, size), "stride": (stride, stride), "pad": (size // 2,) * 2}
        net = mx.sym.Convolution(net, num_filter=filters, num_group=groups, no_bias=True, **window)
        return mx.sym.Activation(mx.sym.BatchNorm(net, eps=1e-5), act_type="relu")

    net, channels, shape = unit(mx.sym.var("data"), 32, 3, 2), 32, (1, 3, 224, 224)
    for filters, stride in workload.MOBILENET:
        net, channels = unit(unit(net, channels, 3, stride, channels), filters, 1), filters
    net = mx.sym.Pooling(net, pool_type="avg", global_pool=True, kernel=(1, 1))
    net = mx.sym.FullyConnected(net, num_hidden=1000, no_bias=True)
    shapes = zip(net.list_arguments(), net.infer_shape(data=shape)[0], strict=True)
    weights = {name: mx.nd.array(seeded(size)) for name, size in shapes if name.endswith("weight")}
    return _inference(mx, net, shape, weights, {})


def _gluon(
    mx: Any, net: Any, data: Any, loss: Callable[[Any], Any], count: int, hybrid: bool = True
) -> Workload:
    net.initialize()
    net.hybridize(hybrid)
    net(data)
    for parameter in net.collect_params().values():
        parameter.set_data(mx.nd.array(seeded(parameter.shape)))
    stepper = mx.gluon.Trainer(net.collect_params(), "sgd", _SGD)

    def step() -> None:
        with mx.autograd.record():
            losses = loss(net(data))
        losses.backward()
        stepper.step(count)

    return Workload(step, lambda: net(data).asnumpy())


def _classifier(mx: Any, layers: list[Any], *shape: int, hybrid: bool = True) -> Workload:
    net = mx.gluon.nn.HybridSequential()
    net.add(*layers, mx.gluon.nn.Dense(10))
    loss, labels = mx.gluon.loss.SoftmaxCrossEntropyLoss(), mx.nd.array(classes(BATCH, 10))
    loss.hybridize(hybrid)
    data = mx.nd.array(samples(BATCH, *shape))
    return _gluon(mx, net, data, lambda output: loss(output, labels), BATCH, hybrid)


def gluon(mx: Any, hybrid: bool = True) -> Workload:
    layers = [mx.gluon.nn.Dense(units, "relu") for units in workload.MLP[1:-1]]
    return _classifier(mx, layers, workload.MLP[0], hybrid=hybrid)


def gluon_lenet(mx: Any) -> Workload:
    nn, layers = mx.gluon.nn, []
    for filters in (20, 50):
        layers += [nn.Conv2D(filters, 5, activation="tanh"), nn.MaxPool2D(2)]
    return _classifier(mx, [*layers, nn.Dense(500, "tanh")], 1, 28, 28)


def lstm(mx: Any) -> Workload:
    data = mx.nd.array(samples(workload.LSTM_STEPS, workload.LSTM_BATCH, workload.LSTM_SIZE))
    return _gluon(mx, mx.gluon.rnn.LSTM(workload.LSTM_SIZE), data, lambda y: y * y, data.size)


def _published(architecture: networks.Architecture, mx: Any) -> Any:
    net = architecture(GluonLayers(mx))
    net.initialize()
    for parameter in net.collect_params(".*weight|.*bias").values():
        parameter.set_data(mx.nd.array(seeded(parameter.shape)))
    net.hybridize(static_alloc=True, static_shape=True)
    return net


def _prediction(architecture: networks.Architecture, shape: tuple[int, ...], mx: Any) -> Workload:
    net, data = _published(architecture, mx), mx.nd.array(samples(*shape))

    def step() -> Any:
        return net(data).asnumpy()

    return Workload(step, step)


def _training(architecture: networks.Architecture, shape: tuple[int, ...], mx: Any) -> Workload:
    """The last axis of the output has the scores of the classes."""
    net, data = _published(architecture, mx), mx.nd.array(samples(*shape))
    loss = mx.gluon.loss.SoftmaxCrossEntropyLoss()
    loss.hybridize()
    labels = mx.nd.array(classes(shape[:2] if len(shape) == 3 else shape[0], 10))
    stepper = mx.gluon.Trainer(net.collect_params(), "sgd", {**_SGD, "learning_rate": SLOW_RATE})
    last = [data]

    def step() -> None:
        with mx.autograd.record():
            last[0] = net(data)
            losses = loss(last[0], labels)
        losses.backward()
        stepper.step(len(data))

    return Workload(step, lambda: last[0].asnumpy())


def embedding(rows: int, mx: Any) -> Workload:
    table = mx.gluon.nn.Embedding(rows, workload.EMBEDDING_WIDTH, sparse_grad=True)
    table.initialize(mx.init.One())
    stepper = mx.gluon.Trainer(table.collect_params(), "sgd", {"learning_rate": RATE})
    chosen = mx.nd.array(classes(workload.EMBEDDING_ROWS, rows))

    def step() -> None:
        with mx.autograd.record():
            found = table(chosen)
        found.backward()
        stepper.step(1)

    return Workload(step, lambda: table(chosen).asnumpy())


def table(rows: int, columns: int, form: str, mx: Any) -> Workload:
    """Opens the file and reads one epoch."""
    folder = tempfile.TemporaryDirectory()
    with Path(folder.name, "table.csv").open("wb") as file:
        for _ in range(rows // 1000):
            np.savetxt(file, np.abs(samples(1000, columns)) * 60, form, ",")

    def step() -> Any:
        source = str(Path(folder.name, "table.csv"))
        for batch in mx.io.CSVIter(data_csv=source, data_shape=(columns,), batch_size=125):
            last = batch.data[0].asnumpy()
        return last

    return Workload(step, step)


resnet50 = partial(_prediction, *networks.RESNET50)
resnet50_inference = partial(_prediction, *networks.RESNET50_ON_GPU)
resnet50_training = partial(_training, *networks.RESNET50_ON_GPU)
resnet50_batch = partial(_prediction, *networks.RESNET50_BATCH)
mobilenet_v2 = partial(_prediction, *networks.MOBILENET_V2)
encoder = partial(_prediction, *networks.ENCODER)
resnet18 = partial(_training, *networks.RESNET18)
small_encoder = partial(_training, *networks.SMALL_ENCODER)
eager_mlp = partial(gluon, hybrid=False)
csv, wide_csv = partial(table, 100_000, 50, "%.6f"), partial(table, 10_000, 784, "%d")
small_embedding, large_embedding = partial(embedding, 10**4), partial(embedding, 10**6)
records = images.records
