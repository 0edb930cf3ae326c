"""The model zoo. The counts of parameters are MXNet's."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.layers import run_layer
from mxloom_conformance.scenarios.registry import scenario

_ZOO = "gluon.model_zoo.vision"
_MULTIPLIERS = ("1_0", "0_75", "0_5", "0_25")
_COUNTS = {
    **{f"resnet{d}_v1": n for d, n in ((18, 102), (34, 182), (50, 299), (101, 588), (152, 877))},
    **{f"resnet{d}_v2": n for d, n in ((18, 98), (34, 178), (50, 259), (101, 514), (152, 769))},
    "alexnet": 16,
    "inception_v3": 472,
    **{f"vgg{depth}": 2 * depth for depth in (11, 13, 16, 19)},
    **{f"vgg{depth}_bn": 6 * depth - 12 for depth in (11, 13, 16, 19)},
    **{f"densenet{depth}": 5 * depth + 1 for depth in (121, 161, 169, 201)},
    **dict.fromkeys(("squeezenet1_0", "squeezenet1_1"), 52),
    **{f"mobilenet{multiplier}": 137 for multiplier in _MULTIPLIERS},
    **{f"mobilenet_v2_{multiplier}": 266 for multiplier in _MULTIPLIERS},
}


def _names(check: Checker, block: Handle) -> Any:
    return check.session.call("ParameterDict.keys", check.api.make("Block.collect_params", block))


@scenario("LIB-11")
def each_model_has_its_parameters(check: Checker) -> None:
    cases: list[tuple[str, dict[str, object], int]] = [
        *((name, {}, count) for name, count in _COUNTS.items()),
        ("get_model", {"name": "SqueezeNet1.1", "settings": {"classes": 2}}, 52),
        ("get_resnet", {"version": 2, "num_layers": 18, "thumbnail": True}, 94),
        ("get_vgg", {"num_layers": 11, "batch_norm": True}, 54),
        ("get_densenet", {"num_layers": 121}, 606),
        ("get_squeezenet", {"version": "1.0"}, 52),
        ("get_mobilenet", {"multiplier": 0.5}, 137),
        ("get_mobilenet_v2", {"multiplier": 0.5}, 266),
        ("make_aux", {"classes": 2}, 12),
    ]
    for name, arguments, count in cases:
        model = check.api.make(f"{_ZOO}.{name}", **arguments)
        check.equal(f"the number of parameters of {name}", len(_names(check, model)), count)
    check.refuses("value", f"{_ZOO}.get_model", name="resnet19_v1")


@scenario("LIB-11")
def a_network_has_features_and_an_output(check: Checker) -> None:
    stages = {"layers": [1], "channels": [4, 8]}
    densely = {"num_init_features": 2, "growth_rate": 2, "block_config": [1]}
    cases: list[tuple[str, dict[str, Any], str, str]] = [
        ("AlexNet", {}, "conv4_bias", "dense2_weight"),
        ("VGG", {"layers": [2], "filters": [4]}, "conv1_bias", "dense2_weight"),
        ("ResNetV1", {"block": "bottle_neck", **stages}, "stage1_conv2_bias", "dense0_weight"),
        ("ResNetV2", {"block": "basic_block", **stages}, "stage1_conv2_weight", "dense0_weight"),
        ("DenseNet", densely, "stage1_conv1_weight", "dense0_weight"),
        ("SqueezeNet", {"version": "1.1"}, "conv24_bias", "conv25_weight"),
        ("Inception3", {}, "E2_conv8_weight", "dense0_weight"),
        ("MobileNet", {}, "conv26_weight", "dense0_weight"),
        ("MobileNetV2", {}, "features_linearbottleneck16_conv2_weight", "output_pred_weight"),
    ]
    for name, arguments, *expected in cases:
        net = check.api.make(f"{name}.new", prefix="n_", **arguments)
        for part, parameter in zip(("features", "output"), expected, strict=True):
            names = _names(check, check.api.make(f"{name}.{part}", net))
            check.equal(
                f"whether the {part} of {name} has {parameter}", f"n_{parameter}" in names, True
            )


@scenario("LIB-11")
def a_unit_without_weights_is_its_shortcut(check: Checker) -> None:
    x = np.arange(-4.0, 12.0).reshape(1, 4, 2, 2)
    unit = {"channels": 4, "stride": 1}
    cases: list[tuple[str, dict[str, int], Any]] = [
        ("BasicBlockV1", unit, np.maximum(x, 0)),
        ("BottleneckV1", unit, np.maximum(x, 0)),
        ("BasicBlockV2", unit, x),
        ("BottleneckV2", unit, x),
        ("LinearBottleneck", {"in_channels": 4, "t": 2, **unit}, x),
    ]
    for name, arguments, expected in cases:
        block = check.api.make(f"{name}.new", **arguments)
        check.session.call("Block.initialize", block, init=check.api.constant(0.0))
        check.close(name, check.api.run_block(block, check.api.array(x)), expected)
    check.close("RELU6", run_layer(check, check.api.make("RELU6.new"), x), np.clip(x, 0, 6))
