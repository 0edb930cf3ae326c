"""Gluon's less common layers and cells, against NumPy."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.layers import run_layer
from mxloom_conformance.scenarios.registry import scenario

_SIZES, _FACTORS = (2, 1, 3), (3, 1, 2)
_WEIGHT = 0.25


def _numbers(*shape: int) -> Any:
    return (np.arange(float(np.prod(shape))) * 7 % 11 - 5).reshape(shape) / 4


@scenario("LIB-1")
def pixels_are_shuffled_out_of_the_channels(check: Checker) -> None:
    for rank in (1, 2, 3):
        name, sizes, factors = f"PixelShuffle{rank}D", _SIZES[:rank], _FACTORS[:rank]
        x = _numbers(2, *factors, *sizes)
        order = [axis for at in range(1, rank + 1) for axis in (rank + at, at)]
        expected = x.transpose(0, *order).reshape(1, 2, *np.multiply(sizes, factors))
        layer = check.api.make(f"{name}.new", factor=factors)
        check.close(name, run_layer(check, layer, x.reshape(1, -1, *sizes)), expected)


@scenario("LIB-1")
def less_common_layers_compute(check: Checker) -> None:
    make, call, x = check.api.make, check.session.call, _numbers(1, 2, 3, 4)
    norm = make("SyncBatchNorm.new", epsilon=3.0, num_devices=1)
    check.close("SyncBatchNorm", run_layer(check, norm, x), x / 2)
    last = make("MaxPool2D.new", pool_size=(2, 3), layout="NHWC")
    check.close("NHWC", run_layer(check, last, x), x.max((1, 2), keepdims=True))
    table = make("SparseEmbedding.new", input_dim=3, output_dim=2)
    call("Block.initialize", table, init=check.api.constant(2.0))
    trainer = make("Trainer.new", params=make("Block.collect_params", table), optimizer="sgd")
    check.close("rows", check.api.run_block(table, check.api.array([2, 0])), np.full((2, 2), 2))
    check.has(make("SparseEmbedding.weight", table), "Parameter", trainer=trainer)
    # The offsets begin as zeros, and the weights of the taps as ones.
    for name in ("DeformableConvolution", "ModulatedDeformableConvolution"):
        layer = make(f"{name}.new", channels=1)
        check.close(name, run_layer(check, layer, x), 2 * x.sum(1, keepdims=True))


def _first_output(check: Checker, cell: Handle, x: Any) -> object:
    call, inputs = check.session.call, check.api.array(x)
    call("Block.initialize", cell, init=check.api.constant(_WEIGHT))
    states = call("RecurrentBlock.begin_state", cell, batch_size=1)
    if check.session.supports("static_members"):
        output, _ = call("RecurrentBlock.call_with_states", cell, x=inputs, states=states)
    else:
        output, _ = call("Block.invoke", cell, args=[inputs, states])
    return output


def _from_zero_states(kind: str, x: Any) -> Any:
    total = _WEIGHT * x.sum(1, keepdims=True)
    gate, candidate = 1 / (1 + np.exp(-total)), np.tanh(total)
    lstm = gate * np.tanh(gate * candidate)
    return {"RNN": candidate, "LSTM": lstm, "GRU": (1 - gate) * candidate}[kind]


@scenario("LIB-3")
def convolutional_cells_take_a_step(check: Checker) -> None:
    for rank in (1, 2, 3):
        x, window = _numbers(1, 2, *_SIZES[:rank]), (1,) * rank
        sizes = {"input_shape": x.shape[1:], "i2h_kernel": window, "h2h_kernel": window}
        for kind in ("RNN", "LSTM", "GRU"):
            name = f"Conv{rank}D{kind}Cell"
            cell = check.api.make(f"{name}.new", hidden_channels=1, **sizes)
            check.close(name, _first_output(check, cell, x), _from_zero_states(kind, x))


@scenario("LIB-3")
def cells_are_projected_and_modified(check: Checker) -> None:
    make, x = check.api.make, _numbers(1, 3)
    cell = make("LSTMPCell.new", hidden_size=2, projection_size=1)
    expected = 2 * _WEIGHT * _from_zero_states("LSTM", x)
    check.close("LSTMPCell", _first_output(check, cell, x), expected)
    base = make("RNNCell.new", hidden_size=1, prefix="base_")
    cell = make("VariationalDropoutCell.new", base_cell=base, drop_inputs=0.5)
    check.has(cell, "ModifierCell", base_cell=base)
    call = check.session.call
    check.equal("its prefix", call("Block.prefix", cell), "base_vardrop")
    plain = make("ModifierCell.new", base_cell=make("GRUCell.new", hidden_size=1, prefix="b_"))
    check.equal(
        "a modifier's parameters", call("ParameterDict.prefix", call("Block.params", plain)), "b_"
    )
