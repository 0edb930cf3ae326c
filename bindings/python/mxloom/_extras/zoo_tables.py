"""The tables from which programs build their own variants of the zoo's networks."""

from mxloom._api import gluon_model_zoo_vision as _zoo
from mxloom._support.calls import call

__all__ = [
    "densenet_spec",
    "resnet_block_versions",
    "resnet_net_versions",
    "resnet_spec",
    "vgg_spec",
]

_tables = call("gluon.model_zoo.vision.layer_tables")
resnet_spec, vgg_spec, densenet_spec = (_tables[name] for name in ("resnet", "vgg", "densenet"))
resnet_net_versions = [_zoo.ResNetV1, _zoo.ResNetV2]
resnet_block_versions = [
    {"basic_block": _zoo.BasicBlockV1, "bottle_neck": _zoo.BottleneckV1},
    {"basic_block": _zoo.BasicBlockV2, "bottle_neck": _zoo.BottleneckV2},
]
