"""The models by name."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any, TypeVar

from mxloom_runtime.core.errors import BadValueError, PreconditionError
from mxloom_runtime.training.gluon.building import call, new
from mxloom_runtime.training.gluon.parameter import Contexts
from mxloom_runtime.training.gluon.zoo import store

T = TypeVar("T")

_RESNET_CHANNELS = {
    "basic_block": [64, 64, 128, 256, 512],
    "bottle_neck": [64, 256, 512, 1024, 2048],
}
_RESNETS = {
    18: ("basic_block", [2, 2, 2, 2]),
    34: ("basic_block", [3, 4, 6, 3]),
    50: ("bottle_neck", [3, 4, 6, 3]),
    101: ("bottle_neck", [3, 4, 23, 3]),
    152: ("bottle_neck", [3, 8, 36, 3]),
}
_VGG_FILTERS = [64, 128, 256, 512, 512]
_VGGS = {11: [1, 1, 2, 2, 2], 13: [2, 2, 2, 2, 2], 16: [2, 2, 3, 3, 3], 19: [2, 2, 4, 4, 4]}
_DENSENETS = {
    121: (64, 32, [6, 12, 24, 16]),
    161: (96, 48, [6, 12, 36, 24]),
    169: (64, 32, [6, 12, 32, 32]),
    201: (64, 32, [6, 12, 48, 32]),
}


def layer_tables() -> dict[str, Any]:
    return {
        "resnet": {
            n: (unit, sizes, _RESNET_CHANNELS[unit]) for n, (unit, sizes) in _RESNETS.items()
        },
        "vgg": {depth: (layers, _VGG_FILTERS) for depth, layers in _VGGS.items()},
        "densenet": _DENSENETS,
    }


def _made(
    name: str,
    class_name: str,
    /,
    pretrained: bool,
    ctx: Contexts,
    root: str | None,
    **settings: Any,
) -> Any:
    network = new(class_name, **settings)
    if pretrained:
        network.load_parameters(store.get_model_file(name, root), ctx=ctx)
    return network


def _of_depth(table: Mapping[int, T], num_layers: int) -> T:
    if num_layers not in table:
        raise PreconditionError(f"num_layers is one of {list(table)}, not {num_layers}")
    return table[num_layers]


def get_resnet(version: int, num_layers: int, **rest: Any) -> Any:
    if version not in (1, 2):
        raise PreconditionError(f"the version of ResNet is 1 or 2, not {version}")
    unit, layers = _of_depth(_RESNETS, num_layers)
    rest |= {"block": unit, "layers": layers, "channels": _RESNET_CHANNELS[unit]}
    return _made(f"resnet{num_layers}_v{version}", f"ResNetV{version}", **rest)


def get_vgg(num_layers: int, batch_norm: bool, **rest: Any) -> Any:
    rest |= {"layers": _of_depth(_VGGS, num_layers), "filters": _VGG_FILTERS}
    name = f"vgg{num_layers}{'_bn' * batch_norm}"
    return _made(name, "VGG", batch_norm=batch_norm, **rest)


def get_densenet(num_layers: int, **rest: Any) -> Any:
    first, growth_rate, counts = _of_depth(_DENSENETS, num_layers)
    rest |= {"num_init_features": first, "growth_rate": growth_rate, "block_config": counts}
    return _made(f"densenet{num_layers}", "DenseNet", **rest)


def get_squeezenet(version: str, **rest: Any) -> Any:
    return _made(f"squeezenet{version}", "SqueezeNet", version=version, **rest)


def get_mobilenet(multiplier: float, **rest: Any) -> Any:
    return _made(f"mobilenet{multiplier}", "MobileNet", multiplier=multiplier, **rest)


def get_mobilenet_v2(multiplier: float, **rest: Any) -> Any:
    return _made(f"mobilenetv2_{multiplier}", "MobileNetV2", multiplier=multiplier, **rest)


def get_model(name: str, settings: Mapping[str, Any], **options: Any) -> Any:
    if name.lower() not in store.MODELS:
        raise BadValueError(f"the zoo has no '{name}'; it has {', '.join(store.MODELS)}")
    function = name.lower().replace(".", "_").replace("v2_", "_v2_").replace("v3", "_v3")
    return call(f"gluon.model_zoo.vision.{function}", **{**settings, **options})


resnet18_v1 = partial(get_resnet, 1, 18)
resnet34_v1 = partial(get_resnet, 1, 34)
resnet50_v1 = partial(get_resnet, 1, 50)
resnet101_v1 = partial(get_resnet, 1, 101)
resnet152_v1 = partial(get_resnet, 1, 152)
resnet18_v2 = partial(get_resnet, 2, 18)
resnet34_v2 = partial(get_resnet, 2, 34)
resnet50_v2 = partial(get_resnet, 2, 50)
resnet101_v2 = partial(get_resnet, 2, 101)
resnet152_v2 = partial(get_resnet, 2, 152)
vgg11 = partial(get_vgg, 11)
vgg13 = partial(get_vgg, 13)
vgg16 = partial(get_vgg, 16)
vgg19 = partial(get_vgg, 19)
vgg11_bn = partial(get_vgg, 11, batch_norm=True)
vgg13_bn = partial(get_vgg, 13, batch_norm=True)
vgg16_bn = partial(get_vgg, 16, batch_norm=True)
vgg19_bn = partial(get_vgg, 19, batch_norm=True)
alexnet = partial(_made, "alexnet", "AlexNet")
densenet121 = partial(get_densenet, 121)
densenet161 = partial(get_densenet, 161)
densenet169 = partial(get_densenet, 169)
densenet201 = partial(get_densenet, 201)
squeezenet1_0 = partial(get_squeezenet, "1.0")
squeezenet1_1 = partial(get_squeezenet, "1.1")
inception_v3 = partial(_made, "inceptionv3", "Inception3")
mobilenet1_0 = partial(get_mobilenet, 1.0)
mobilenet0_75 = partial(get_mobilenet, 0.75)
mobilenet0_5 = partial(get_mobilenet, 0.5)
mobilenet0_25 = partial(get_mobilenet, 0.25)
mobilenet_v2_1_0 = partial(get_mobilenet_v2, 1.0)
mobilenet_v2_0_75 = partial(get_mobilenet_v2, 0.75)
mobilenet_v2_0_5 = partial(get_mobilenet_v2, 0.5)
mobilenet_v2_0_25 = partial(get_mobilenet_v2, 0.25)
