"""Gluon's activations, norms, transposed convolutions and small containers, against NumPy."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.layers import run_layer
from mxloom_conformance.scenarios.registry import scenario

_IMAGES = (np.arange(48.0).reshape(1, 4, 3, 4) * 7 % 11 - 5) / 4


@scenario("LIB-1")
def activation_layers_compute(check: Checker) -> None:
    x = _IMAGES
    cases: list[tuple[str, dict[str, float], Any]] = [
        ("LeakyReLU", {"alpha": 0.5}, np.where(x > 0, x, x / 2)),
        ("ELU", {"alpha": 0.5}, np.where(x > 0, x, np.expm1(x) / 2)),
        ("SELU", {}, 1.050700987 * np.where(x > 0, x, 1.673263242 * np.expm1(x))),
        ("GELU", {}, x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))) / 2),
        ("Swish", {"beta": 2.0}, x / (1 + np.exp(-2 * x))),
        ("BatchNormReLU", {"epsilon": 3.0}, np.maximum(x, 0) / 2),
        ("Identity", {}, x),
    ]
    for name, settings, expected in cases:
        check.close(name, run_layer(check, check.api.make(f"{name}.new", **settings), x), expected)
    trained = check.api.make("PReLU.new")
    check.close("PReLU", run_layer(check, trained, x), np.where(x > 0, x, x / 4))
    check.has(check.api.make("PReLU.alpha", trained), "Parameter", data=np.array([0.25]))


@scenario("LIB-1")
def normalizing_layers_use_each_sample(check: Checker) -> None:
    cases: list[tuple[str, dict[str, int], Any, Any, int]] = [
        ("InstanceNorm", {}, _IMAGES, (2, 3), 4),
        ("LayerNorm", {"axis": 2}, _IMAGES, 2, 3),
        ("GroupNorm", {"num_groups": 2}, _IMAGES.reshape(2, -1), 1, 2),
    ]
    for name, settings, x, axes, size in cases:
        layer = check.api.make(f"{name}.new", epsilon=0.5, **settings)
        expected = (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + 0.5)
        check.close(name, run_layer(check, layer, _IMAGES), expected.reshape(_IMAGES.shape))
        check.has(check.api.make(f"{name}.gamma", layer), "Parameter", data=np.ones(size))
        check.has(check.api.make(f"{name}.beta", layer), "Parameter", data=np.zeros(size))


@scenario("LIB-1")
def layers_enlarge_each_axis(check: Checker) -> None:
    make = check.api.make
    for rank in (1, 2, 3):
        name, window = f"Conv{rank}DTranspose", (1, 2, 3)[-rank:]
        x = _IMAGES.reshape(1, 2, *((24,), (6, 4), (2, 3, 4))[rank - 1])
        layer = make(f"{name}.new", channels=1, kernel_size=window, strides=window)
        expected = np.kron(2 * x.sum(1, keepdims=True), np.ones((1, 1, *window)))
        check.close(name, run_layer(check, layer, x), expected)
        check.has(make(f"{name}.weight", layer), "Parameter", shape=[2, 1, *window])
        check.has(make(f"{name}.bias", layer), "Parameter", data=np.zeros(1))
    mirror = make("ReflectionPad2D.new", padding=[0, 0, 0, 0, 1, 0, 2, 1])
    expected = np.pad(_IMAGES, [(0, 0), (0, 0), (1, 0), (2, 1)], "reflect")
    check.close("ReflectionPad2D", run_layer(check, mirror, _IMAGES), expected)


@scenario("LIB-1")
def functions_and_branches_are_blocks(check: Checker) -> None:
    make, call = check.api.make, check.session.call

    def squared(space: str, x: Handle) -> Handle:
        return make(f"{space}.square", data=x)

    for kind, function in (("", lambda x: squared("nd", x)), ("Hybrid", squared)):
        parts = [make(f"{kind}Lambda.new", function=each) for each in ("abs", function)]
        branches = make(f"{kind}Concurrent.new", axis=2)
        call(f"{kind}Sequential.add", branches, blocks=parts)
        expected = np.concatenate([np.abs(_IMAGES), _IMAGES**2], 2)
        check.close(f"{kind}Concurrent", run_layer(check, branches, _IMAGES), expected)
    visited: list[Handle] = []
    call("Block.apply", branches, fn=visited.append)
    check.equal("the visited blocks", visited, [*parts, branches])
