"""Recurrent layers and cells, against NumPy. Every weight is one constant."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import difference, scenario

_STEPS, _SAMPLES, _SIZE, _WEIGHT = 4, 2, 3, 0.25
_SEQUENCE = (np.arange(24.0).reshape(_STEPS, _SAMPLES, _SIZE) * 5 % 7 - 3) / 2


def _expected(kind: str, sequence: Any) -> tuple[Any, list[Any]]:
    state = memory = np.zeros((_SAMPLES, _SIZE))
    outputs = []
    for x in sequence:
        own, past = (_WEIGHT * v.sum(1, keepdims=True) * np.ones(_SIZE) for v in (x, state))
        gate = 1 / (1 + np.exp(-own - past))
        memory = gate * memory + gate * np.tanh(own + past)
        state = {
            "RNN": np.tanh(own + past),
            "LSTM": gate * np.tanh(memory),
            "GRU": (1 - gate) * np.tanh(own + gate * past) + gate * state,
        }[kind]
        outputs.append(state)
    return np.array(outputs), [state, memory] if kind == "LSTM" else [state]


def _ready(check: Checker, name: str, **settings: object) -> Handle:
    block = check.api.make(f"{name}.new", **settings)
    check.session.call("Block.initialize", block, init=check.api.constant(_WEIGHT))
    return block


def _unrolled(check: Checker, cell: Handle) -> object:
    call, inputs = check.session.call, check.api.array(_SEQUENCE)
    if check.session.supports("static_members"):
        return call("RecurrentCell.unroll_array", cell, inputs=inputs, layout="TNC")
    check.session.require("dynamic_members")
    settings = {"length": _STEPS, "layout": "TNC", "merge_outputs": True}
    return call("RecurrentCell.unroll", cell, inputs=inputs, **settings)


@scenario("LIB-3")
def a_layer_is_its_cell_unrolled(check: Checker) -> None:
    call, x = check.session.call, check.api.array(_SEQUENCE)
    for kind in ("RNN", "LSTM", "GRU"):
        outputs, states = _expected(kind, _SEQUENCE)
        settings = {"hidden_size": _SIZE, **({"activation": "tanh"} if kind == "RNN" else {})}
        cell, layer = (_ready(check, name, **settings) for name in (f"{kind}Cell", kind))
        check.matches(f"{kind}Cell", _unrolled(check, cell), [outputs, states])
        call("RecurrentBlock.reset", cell)
        check.close(kind, check.api.run_block(layer, x), outputs)
        zeros = call("RecurrentBlock.begin_state", layer, batch_size=_SAMPLES)
        check.matches("the first states", zeros, [0 * state[None] for state in states])
        if check.session.supports("static_members"):
            found = call("RecurrentBlock.call_with_states", layer, x=x, states=zeros)
        else:
            found = call("Block.invoke", layer, args=[x, zeros])
        check.matches(f"{kind} with states", found, [outputs, [state[None] for state in states]])


@scenario("LIB-3")
def cells_are_combined(check: Checker) -> None:
    make, call = check.api.make, check.session.call

    def cell() -> Handle:
        return _ready(check, "RNNCell", hidden_size=_SIZE)

    once, states = _expected("RNN", _SEQUENCE)
    twice, later = _expected("RNN", once)
    back, earlier = _expected("RNN", _SEQUENCE[::-1])
    for name in ("SequentialRNNCell", "HybridSequentialRNNCell"):
        stack = make(f"{name}.new")
        for part in (cell(), make("DropoutCell.new", rate=0.5), cell()):
            call("SequentialRNNCell.add", stack, cell=part)
        check.matches(name, _unrolled(check, stack), [twice, states + later])
    both = np.concatenate([once, back[::-1]], 2)
    cases: list[tuple[str, dict[str, object], Any]] = [
        ("BidirectionalCell", {"l_cell": cell(), "r_cell": cell()}, [both, states + earlier]),
        ("ResidualCell", {"base_cell": cell()}, [once + _SEQUENCE, states]),
        ("ZoneoutCell", {"base_cell": cell(), "zoneout_states": 0.5}, [once, states]),
    ]
    for name, settings, expected in cases:
        check.matches(name, _unrolled(check, make(f"{name}.new", **settings)), expected)


@scenario("LIB-3", "HOST-5")
def a_cell_is_written_in_the_host(check: Checker) -> None:
    api, call = check.api, check.session.call
    methods: Any
    if check.session.supports("static_members"):
        methods = {
            "RecurrentBlock.state_shapes": lambda _, samples: [[samples, _SIZE]],
            "HybridBlock.hybrid_forward_many": lambda _, xs, __: (
                [api.make("sym.add_n", args=xs)] * 2
            ),
        }
    else:

        def summed(_: Handle, space: str, inputs: list[Any], __: object) -> object:
            total = api.make(f"{space}.elemwise_add", lhs=inputs[0], rhs=inputs[1][0])
            return [total, [total]]

        methods = {
            "RecurrentBlock.state_info": lambda _, samples: [{"shape": [samples, _SIZE]}],
            "HybridBlock.hybrid_forward": summed,
        }
    cell, totals = check.session.subclass("RecurrentCell", methods), _SEQUENCE.cumsum(0)
    check.matches("the running totals", _unrolled(check, cell), [totals, [totals[-1]]])
    if check.session.supports("static_members"):
        settings = {"length": _STEPS, "inputs": api.variable("x"), "layout": "TNC"}
        graph, _ = call("RecurrentCell.unroll_graph", cell, **settings)
        outputs = call("Symbol.eval", graph, inputs={"x": api.array(_SEQUENCE)})
        check.matches("the graph's totals", outputs, [totals])
    describing = {key: method for key, method in methods.items() if "Recurrent" in key}
    block = check.session.subclass("RecurrentBlock", describing)
    zeros = call("RecurrentBlock.begin_state", block, batch_size=1)
    check.matches("the first states", zeros, [np.zeros((1, _SIZE))])


_PADDED = _expected("GRU", _SEQUENCE)[0] * (np.arange(_STEPS)[:, None] < [2, _STEPS])[..., None]


@difference("OP-19", mxloom=_PADDED, mxnet="refused", in_front_end=True)
def a_layer_that_is_given_lengths(check: Checker) -> object:
    attempt, x = check.session.attempt, check.api.array(_SEQUENCE)
    layer = _ready(check, "GRU", hidden_size=_SIZE, use_sequence_length=True)
    zeros = check.session.call("RecurrentBlock.begin_state", layer, batch_size=_SAMPLES)
    states = [*zeros, check.api.array([2, _STEPS], dtype="int32")]
    if check.session.supports("static_members"):
        found = attempt("RecurrentBlock.call_with_states", layer, x=x, states=states)
    else:
        found = attempt("Block.invoke", layer, args=[x, zeros, states[-1]])
    return "refused" if found.type == "error" else found.result()[0]
