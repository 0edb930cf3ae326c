"""Gluon's recurrent layers and cells."""

# One group of arguments a line reads better than a wrapped one.
# ruff: noqa: E501

from __future__ import annotations

import functools
from typing import Any

from mxloom_conformance.probes.families.layers import build, see_parameters
from mxloom_conformance.probes.inputs import NAMING, SECOND_CPU, constant, values
from mxloom_conformance.probes.notes import Notes
from mxloom_conformance.probes.registry import Args, Own, constructors, new, probe, vary
from mxloom_conformance.protocol.values import Handle

_STEPS = 3


def _unroll(notes: Notes, cell: Handle, inputs: Handle, **args: object) -> Any:
    if notes.session.supports("static_members"):
        return notes.call("RecurrentCell.unroll_array", cell, inputs=inputs, **args)
    return notes.call(
        "RecurrentCell.unroll", cell, length=_STEPS, inputs=inputs, merge_outputs=True, **args
    )


def _cell(shape: tuple[int, ...], notes: Notes, key: str, args: Args) -> None:
    cell, parameters = build(notes, key, args)
    inputs = notes.api.array(values(1, _STEPS, *args.get("input_shape", shape)))
    notes.call("random.seed", seed_state=1)
    with notes.session.scope("autograd.train_mode"):
        _, states = result = _unroll(notes, cell, inputs)
    notes.see("the states", states)
    if not key.startswith("Conv"):
        notes.see("the outputs", result[0])
    if any(name.endswith("initializer") for name in args):
        see_parameters(notes, parameters)


def _layer(notes: Notes, key: str, args: Args) -> None:
    layer, parameters = build(notes, key, args)
    dtype = args.get("dtype", "float32")
    inputs = [notes.api.array(values(2, 2, 1), dtype=dtype)]
    if args.get("use_sequence_length"):
        inputs.append(notes.api.array([2, 1]))
    notes.call("random.seed", seed_state=1)
    with notes.session.scope("autograd.train_mode"):
        if notes.session.supports("static_members"):
            output = notes.call("Block.call_many", layer, inputs=inputs)[0]
        else:
            output = notes.call("Block.invoke", layer, args=inputs)
    notes.see("the output", output)
    if any(name.endswith("initializer") for name in args):
        see_parameters(notes, parameters)


def _modifier(notes: Notes, key: str, args: Args) -> None:
    notes.get("Block.prefix", notes.make(key, **args))


def _first_states(notes: Notes, key: str, args: Args) -> None:
    (state,) = notes.call(key, notes.make("GRUCell.new", hidden_size=1), **args)
    notes.see("the state", state)
    notes.get("Context.device_id", notes.make("NDArray.context", state))


def _small_cell(notes: Notes) -> Handle:
    return build(notes, "GRUCell.new", {"hidden_size": 2, "input_size": 1, "prefix": "cell_"})[0]


@probe("LIB-3")
def unrolling_takes_states_lengths_and_a_layout(notes: Notes) -> None:
    cell, api = _small_cell(notes), notes.api
    given = {
        "begin_state": [api.array(values(2, 2))],
        "valid_length": api.array([3, 1]),
        "layout": "TNC",
    }
    notes.see("the result", _unroll(notes, cell, api.array(values(_STEPS, 2, 1)), **given))
    if notes.session.supports("static_members"):
        (shape,) = notes.call("RecurrentBlock.state_shapes", cell, batch_size=3)
    else:
        shape = notes.call("RecurrentBlock.state_info", cell, batch_size=3)[0]["shape"]
    notes.see("the shape of the state", shape)


@probe("LIB-3")
def a_bidirectional_cell_names_its_outputs(notes: Notes) -> None:
    cells = {
        f"{side}_cell": notes.make("RNNCell.new", hidden_size=1, prefix=f"{side}_") for side in "lr"
    }
    cell, x = (
        notes.make("BidirectionalCell.new", **cells, output_prefix="both_"),
        notes.api.variable("x"),
    )
    if notes.session.supports("static_members"):
        output, _ = notes.call("RecurrentCell.unroll_graph", cell, length=1, inputs=x)
    else:
        output, _ = notes.call("RecurrentCell.unroll", cell, length=1, inputs=x, merge_outputs=True)
    names = notes.call("Symbol.list_outputs", notes.make("Symbol.get_internals", output))
    notes.see("whether a node has the prefix", any("both_" in name for name in names))


@probe("LIB-3", own=True)
def clipping_can_remove_a_nan_from_the_memory(notes: Notes) -> None:
    clipping = {"state_clip_min": -0.5, "state_clip_max": 0.25, "state_clip_nan": True}
    layer, _ = build(notes, "LSTM.new", {"hidden_size": 1, **clipping})
    x, states = (
        notes.api.array([[[1]]]),
        [notes.api.array([[[value]]]) for value in (0, float("nan"))],
    )
    if notes.session.supports("static_members"):
        result = notes.call("RecurrentBlock.call_with_states", layer, x=x, states=states)
    else:
        result = notes.call("Block.invoke", layer, args=[x, states])
    notes.see("the output and the states", result)


@probe("LIB-3")
def unrolling_builds_a_graph(notes: Notes) -> None:
    cell, api = _small_cell(notes), notes.api
    given = {
        "inputs": api.variable("x"),
        "begin_state": [api.variable("h")],
        "valid_length": api.variable("n"),
    }
    more = {"merge_outputs": True} if notes.session.supports("dynamic_members") else {}
    key = "RecurrentCell.unroll" if more else "RecurrentCell.unroll_graph"
    output, _ = notes.call(key, cell, length=_STEPS, layout="TNC", **given, **more)
    notes.see("its inputs", sorted(notes.call("Symbol.list_arguments", output)))
    shapes = {"x": [_STEPS, 4, 1], "h": [4, 2], "n": [4]}
    notes.see("its shape", notes.call("Symbol.infer_shape", output, shapes=shapes)[1])


_STARTS = {
    f"{part}_initializer": constant(n / 8)
    for n, part in enumerate(("i2h_weight", "h2h_weight", "i2h_bias", "h2h_bias", "h2r_weight"), 3)
}
_BASE = new("RNNCell.new", hidden_size=4, prefix="base_")
_cell_of_vectors = functools.partial(_cell, (2,))

# fmt: off
vary("LIB-3", constructors("RNN LSTM GRU"), _layer, {"hidden_size": 2},
     settings={**NAMING, **{n: v for n, v in _STARTS.items() if n != "h2r_weight_initializer"}, "num_layers": 2, "activation": "tanh", "layout": "NTC", "input_size": 1},
     both_directions={"bidirectional": True, "activation": "relu"}, doubles=Own(dtype="float64"), dropout=Own(num_layers=2, dropout=0.5), lengths=Own(use_sequence_length=True),
     a_projection=Own(projection_size=1, h2r_weight_initializer=constant(0.75)), clipping=Own(state_clip_min=-0.03, state_clip_max=0.05, state_clip_nan=True))
vary("LIB-3", constructors("RNNCell LSTMCell GRUCell LSTMPCell"), _cell_of_vectors, {"hidden_size": 2, "projection_size": 1},
     settings={**NAMING, **_STARTS, "input_size": 2, "activation": "softsign", "recurrent_activation": "softrelu"})
vary("LIB-3", "DropoutCell.new", functools.partial(_cell, (4,)), Own(rate=0.5), axes={"axes": [-1], **NAMING})
vary("LIB-3", constructors("VariationalDropoutCell ZoneoutCell"), _cell_of_vectors, Own(base_cell=_BASE),
     rates={"drop_inputs": 0.25, "drop_states": 0.5, "zoneout_outputs": 0.25, "zoneout_states": 0.5}, dropped_outputs={"drop_outputs": 0.25})
vary("LIB-3", "BidirectionalCell.new", _cell_of_vectors, {"l_cell": new("RNNCell.new", hidden_size=1, prefix="l_"), "r_cell": new("GRUCell.new", hidden_size=2, prefix="r_")})
vary("LIB-3", "ModifierCell.new", _modifier, Own(base_cell=_BASE), a_suffix={"suffix": "more"})
vary("LIB-3", "RecurrentBlock.begin_state", _first_states, {"batch_size": 2}, settings={"ctx": SECOND_CPU, "dtype": "float64"})
for _rank, _layout in ((1, "NWC"), (2, "NHWC"), (3, "NDHWC")):
    _sizes, _kernel = [1, 1, 4][-_rank:], [1, 1, 3][-_rank:]
    vary("LIB-3", constructors(f"Conv{_rank}DRNNCell Conv{_rank}DLSTMCell Conv{_rank}DGRUCell"), _cell_of_vectors,
         {"input_shape": [1, *_sizes], "hidden_channels": 1, "i2h_kernel": [1, 1, 2][-_rank:], "h2h_kernel": _kernel},
         settings={**NAMING, **_STARTS, "activation": "softsign", "i2h_pad": [0, 0, 1][-_rank:], "i2h_dilate": _kernel, "h2h_dilate": [1, 1, 2][-_rank:]},
         channels_last=Own(conv_layout=_layout, input_shape=[*_sizes, 1]))
# fmt: on
