"""The model zoo. Its networks are built, and are not run."""

# One group of arguments a line reads better than a wrapped one.
# ruff: noqa: E501

from __future__ import annotations

import re
from pathlib import Path

from mxloom_conformance.coverage import goals
from mxloom_conformance.probes.families.layers import build
from mxloom_conformance.probes.inputs import NAMING, values
from mxloom_conformance.probes.notes import Notes
from mxloom_conformance.probes.registry import Args, Own, constructors, probe, vary
from mxloom_conformance.protocol.values import Handle

_ZOO = "gluon.model_zoo.vision"
_PARAMETERS_SEEN = 6


def _network(notes: Notes, key: str, args: Args) -> None:
    if args.get("pretrained"):
        _pretrained(notes, key, args)
        return
    with notes.session.scope("name.restarted"):
        net = notes.make(key, **args)
    notes.get("Block.prefix", net)
    collected = notes.make("Block.collect_params", net)
    names = notes.call("ParameterDict.keys", collected)
    notes.see("the number of parameters", len(names))
    weights = [name for name in names if name.endswith("weight")]
    for name in dict.fromkeys([*weights[: _PARAMETERS_SEEN - 2], *weights[-2:]]):
        notes.see("a weight's name", name)
        notes.get("Parameter.shape", notes.make("ParameterDict.lookup", collected, name=name))
    if "dropout" in args:
        notes.get(
            "Dropout.rate", _layer_at(notes, notes.make("DenseNet.features", net), 4, 0, 1, -1)
        )


def _layer_at(notes: Notes, block: Handle, *path: int) -> Handle:
    for position in path:
        block = notes.call("HybridSequential.layers", block)[position]
    return block


def _pretrained(notes: Notes, key: str, args: Args) -> None:
    """The weights cannot be fetched, so the error says which file was looked for, and where."""
    outcome = notes.attempt(key, **args, root=notes.folder)
    named = re.search(rf"{re.escape(str(notes.folder))}\S*", outcome.message)
    notes.see("the missing file", named and Path(named[0]).name)


def _unit(notes: Notes, key: str, args: Args) -> None:
    block, _ = build(notes, key, args)
    notes.see("the output", notes.api.run_block(block, notes.api.array(values(1, 4, 1, 4))))


@probe("LIB-11", own=True)
def a_residual_network_takes_a_maker_of_units(notes: Notes) -> None:
    asked: list[list[int]] = []

    def unit(*settings: int) -> Handle:
        asked.append(list(map(int, settings[:4])))
        return notes.make("HybridSequential.new")

    notes.make("ResNetV1.new", block=unit, **_STAGES)
    notes.see("the units that it asked for", asked)


_MODELS = [
    key
    for key in goals.functions()
    if key.startswith(_ZOO) and "pretrained" in goals.parameters_of(key)
]
_SETTINGS = {
    **NAMING,
    "classes": 7,
    "thumbnail": True,
    "batch_norm": True,
    "bn_size": 3,
    "dropout": 0.25,
    "settings": {"classes": 7},
}
_CHOICES: dict[str, Args] = {
    "get_model": {"name": "squeezenet1.1"},
    "get_resnet": {"version": 2, "num_layers": 18},
    "get_vgg": {"num_layers": 13},
    "get_densenet": {"num_layers": 121},
    "get_squeezenet": {"version": "1.1"},
    "get_mobilenet": {"multiplier": 0.5},
    "get_mobilenet_v2": {"multiplier": 0.75},
}
_STAGES = {"layers": [2, 1], "channels": [4, 8, 12]}

# fmt: off
for _key in _MODELS:
    if _choice := _CHOICES.get(_key.rpartition(".")[2]):
        vary("LIB-11", _key, _network, _choice, settings=_SETTINGS, weights=Own(pretrained=True))
    else:
        # Building takes long, so these are built only twice. The `get_` functions show the defaults.
        vary("LIB-11", _key, _network, _SETTINGS, weights=Own(pretrained=True))
vary("LIB-11", f"{_ZOO}.make_aux", _network, {"classes": 3})
vary("LIB-11", constructors("AlexNet VGG SqueezeNet Inception3 MobileNet MobileNetV2 DenseNet ResNetV1 ResNetV2"), _network,
     {**_STAGES, "filters": [4, 8], "version": "1.1", "block": "bottle_neck", "num_init_features": 4, "growth_rate": 2, "block_config": [1, 2]}, settings={**_SETTINGS, "multiplier": 0.5})
vary("LIB-11", constructors("BasicBlockV1 BottleneckV1 BasicBlockV2 BottleneckV2"), _unit, {"channels": 4, "stride": 1}, settings={**NAMING, "stride": 2, "downsample": True, "in_channels": 4})
vary("LIB-11", "LinearBottleneck.new", _unit, {"in_channels": 4, "channels": 3, "t": 5, "stride": 2, **NAMING})
# fmt: on
