"""The parts of the model zoo's networks."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.layers import run_layer
from mxloom_conformance.scenarios.registry import scenario

_ZOO = "gluon.model_zoo.vision"


def _names(check: Checker, block: Handle) -> Any:
    return check.session.call("ParameterDict.keys", check.api.make("Block.collect_params", block))


@scenario("LIB-11")
def an_unknown_model_is_refused(check: Checker) -> None:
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
