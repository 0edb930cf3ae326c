"""The same workloads in eager PyTorch, for those that it has."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from mxloom_benchmarks import networks, workload
from mxloom_benchmarks.torch_layers import TorchLayers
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


def add(torch: Any) -> Workload:
    a = torch.tensor(samples(10))
    return Workload(lambda: a + a, lambda: (a + a).numpy())


def _stepper(torch: Any, net: Any, loss: Callable[[], Any]) -> Callable[[], None]:
    for parameter in net.parameters():
        parameter.data = torch.tensor(seeded(parameter.shape))
    optimizer = torch.optim.SGD(net.parameters(), RATE, MOMENTUM)

    def step() -> None:
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()

    return step


def _classifier(torch: Any, layers: list[Any], *shape: int, after_update: bool = False) -> Workload:
    net, last = torch.nn.Sequential(*layers), [None]
    data, labels = torch.tensor(samples(BATCH, *shape)), torch.tensor(classes(BATCH, 10))

    def loss() -> Any:
        last[0] = net(data)
        return torch.nn.functional.cross_entropy(last[0], labels)

    def result() -> Any:
        return (net(data) if after_update else torch.softmax(last[0], 1)).numpy(force=True)

    return Workload(_stepper(torch, net, loss), result)


def mlp(torch: Any, after_update: bool = False) -> Workload:
    sizes = zip(workload.MLP, workload.MLP[1:], strict=False)
    layers = [layer for pair in sizes for layer in (torch.nn.Linear(*pair), torch.nn.ReLU())]
    return _classifier(torch, layers[:-1], workload.MLP[0], after_update=after_update)


gluon = eager_mlp = partial(mlp, after_update=True)


def lenet(torch: Any) -> Workload:
    nn, layers = torch.nn, []
    for channels in ((1, 20), (20, 50)):
        layers += [nn.Conv2d(*channels, 5), nn.Tanh(), nn.MaxPool2d(2)]
    layers += [nn.Flatten(), nn.Linear(800, 500), nn.Tanh(), nn.Linear(500, 10)]
    return _classifier(torch, layers, 1, 28, 28)


def mobilenet(torch: Any) -> Workload:
    nn, channels = torch.nn, 32

    def unit(inputs: int, filters: int, size: int, stride: int = 1, groups: int = 1) -> list[Any]:
        convolution = nn.Conv2d(inputs, filters, size, stride, size // 2, groups=groups, bias=False)
        return [convolution, nn.BatchNorm2d(filters), nn.ReLU(inplace=True)]

    layers = unit(3, channels, 3, 2)
    for filters, stride in workload.MOBILENET:
        layers += unit(channels, channels, 3, stride, channels) + unit(channels, filters, 1)
        channels = filters
    layers += [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, 1000, bias=False)]
    net, data = nn.Sequential(*layers).eval(), torch.tensor(samples(1, 3, 224, 224))
    for parameter in net.parameters():
        if parameter.ndim > 1:
            parameter.data = torch.tensor(seeded(parameter.shape))
    step = torch.inference_mode()(lambda: net(data).numpy())
    return Workload(step, step)


def lstm(torch: Any) -> Workload:
    net = torch.nn.LSTM(workload.LSTM_SIZE, workload.LSTM_SIZE)
    data = torch.tensor(samples(workload.LSTM_STEPS, workload.LSTM_BATCH, workload.LSTM_SIZE))
    step = _stepper(torch, net, lambda: net(data)[0].square().mean())
    return Workload(step, lambda: net(data)[0].detach().numpy())


def published(architecture: networks.Architecture, torch: Any) -> Any:
    net = architecture(TorchLayers(torch))
    for layer in net.modules():
        if not isinstance(layer, torch.nn.BatchNorm2d | torch.nn.LayerNorm):
            for parameter in layer.parameters(recurse=False):
                parameter.data = torch.tensor(seeded(parameter.shape))
    return net


def _prediction(
    architecture: networks.Architecture, shape: tuple[int, ...], torch: Any
) -> Workload:
    net, data = published(architecture, torch).eval(), torch.tensor(samples(*shape))
    step = torch.inference_mode()(lambda: net(data).numpy(force=True))
    return Workload(step, step)


def _training(architecture: networks.Architecture, shape: tuple[int, ...], torch: Any) -> Workload:
    net, data = published(architecture, torch), torch.tensor(samples(*shape))
    labels = torch.tensor(classes(shape[:2] if len(shape) == 3 else shape[0], 10)).flatten()
    last = [data]
    optimizer = torch.optim.SGD(net.parameters(), SLOW_RATE, MOMENTUM)

    def step() -> None:
        optimizer.zero_grad()
        last[0] = net(data)
        torch.nn.functional.cross_entropy(last[0].flatten(0, -2), labels).backward()
        optimizer.step()

    return Workload(step, lambda: last[0].numpy(force=True))


resnet50 = partial(_prediction, *networks.RESNET50)
resnet50_inference = partial(_prediction, *networks.RESNET50_ON_GPU)
resnet50_training = partial(_training, *networks.RESNET50_ON_GPU)
resnet50_batch = partial(_prediction, *networks.RESNET50_BATCH)
mobilenet_v2 = partial(_prediction, *networks.MOBILENET_V2)
encoder = partial(_prediction, *networks.ENCODER)
resnet18 = partial(_training, *networks.RESNET18)
small_encoder = partial(_training, *networks.SMALL_ENCODER)
