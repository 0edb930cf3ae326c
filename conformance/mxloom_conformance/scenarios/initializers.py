"""The built-in initializers."""

from __future__ import annotations

import json
from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.scenarios.registry import scenario


def _filled(check: Checker, kind: str, shape: tuple[int, ...], **settings: object) -> Any:
    array = check.api.array(np.full(shape, 9))
    initializer = check.api.make(f"{kind}.new", **settings)
    check.session.call("Initializer.init_weight", initializer, name="a_weight", array=array)
    return check.api.read(array)


@scenario("OP-13")
def random_initializers_have_their_spread(check: Checker) -> None:
    check.session.call("random.seed", seed_state=1)
    shape = (16, 64)
    cases: list[tuple[str, dict[str, Any], float]] = [
        ("Uniform", {"scale": 0.5}, 0.5 / 3**0.5),
        ("Normal", {"sigma": 2.0}, 2),
        ("Xavier", {"rnd_type": "gaussian", "factor_type": "in", "magnitude": 4.0}, 0.25),
        ("Xavier", {"factor_type": "out"}, 0.25),
        ("MSRAPrelu", {"slope": 1.0}, 40**-0.5),
    ]
    for kind, settings, deviation in cases:
        check.sampled(kind, _filled(check, kind, shape, **settings), shape, 0, deviation)
    rows = _filled(check, "Orthogonal", (2, 5), scale=2.0)
    check.close("the products of orthogonal rows", rows @ rows.T, 4 * np.eye(2))


@scenario("MOD-3")
def fixed_initializers_have_their_values(check: Checker) -> None:
    check.close("Zero", _filled(check, "Zero", (2,)), [0, 0])
    check.close("One", _filled(check, "One", (2,)), [1, 1])
    check.close("LSTMBias", _filled(check, "LSTMBias", (4,), forget_bias=2.0), [0, 2, 0, 0])
    ramp = [0.25, 0.75, 0.75, 0.25]
    check.close("Bilinear", _filled(check, "Bilinear", (1, 1, 4, 4)), [[np.outer(ramp, ramp)]])
    dumped = check.session.call("Initializer.dumps", check.api.make("Normal.new", sigma=0.5))
    check.equal("dumps", json.loads(dumped), ["normal", {"sigma": 0.5}])
    saved = {"a_weight": check.api.array([4, 5])}
    loader = check.api.make("Load.new", param=saved, default_init=check.api.make("One.new"))
    for name, expected in (("a_weight", [4, 5]), ("b_weight", [1, 1])):
        array = check.api.array([9, 9])
        check.session.call("Initializer.fill", loader, name=name, array=array)
        check.close(name, array, expected)


@scenario("MOD-3")
def an_initializer_is_made_from_its_text(check: Checker) -> None:
    array = check.api.array([0, 0])
    made = check.api.make("initializer.create", initializer='["constant", {"value": 3}]')
    check.session.call("Initializer.init_weight", made, name="a", array=array)
    check.close("the filled array", array, [3, 3])


@scenario("MOD-19")
def an_operator_initializes_its_own_inputs(check: Checker) -> None:
    api, call = check.api, check.session.call
    graph = api.make("sym.LeakyReLU", data=api.variable("data"), act_type="prelu", name="p")
    module = api.make("Module.new", symbol=graph, label_names=[])
    call("BaseModule.bind", module, data_shapes=api.shapes("data", (1, 2)))
    call("BaseModule.init_params", module, initializer=api.constant(7.0))
    check.close("the slopes", call("BaseModule.get_params", module)[0].get("p_gamma"), [0.25] * 2)
