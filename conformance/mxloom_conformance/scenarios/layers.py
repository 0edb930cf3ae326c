"""Gluon's built-in layers, against NumPy."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import scenario

_SPATIAL = (2, 4, 6)
_WINDOW = (1, 2, 3)
"""Each axis has its own size, so that a swapped tuple shows."""


def run_layer(check: Checker, layer: Handle, data: Any) -> Handle:
    check.session.call("Block.initialize", layer, init=check.api.constant(2.0))
    return check.api.run_block(layer, check.api.array(data))


@scenario("OP-4", "OP-10", "PA-2")
def spatial_layers_slide_over_each_axis(check: Checker) -> None:
    make = check.api.make
    for rank in (1, 2, 3):
        sizes, window = _SPATIAL[-rank:], _WINDOW[-rank:]
        data = (np.arange(2.0 * np.prod(sizes)) * 7 % 11).reshape(1, 2, *sizes)
        split = [
            n for size, width in zip(sizes, window, strict=True) for n in (size // width, width)
        ]
        windows, within = data.reshape(1, 2, *split), tuple(range(3, 3 + 2 * rank, 2))
        for kind, reduce in (("Max", np.max), ("Avg", np.mean)):
            name = f"{kind}Pool{rank}D"
            found = run_layer(check, make(f"{name}.new", pool_size=window), data)
            check.close(name, found, reduce(windows, within))
            whole = reduce(data, tuple(range(2, 2 + rank)), keepdims=True)
            check.close(f"Global{name}", run_layer(check, make(f"Global{name}.new"), data), whole)
        name = f"Conv{rank}D"
        layer = make(f"{name}.new", channels=1, kernel_size=window, strides=window)
        check.close(
            name, run_layer(check, layer, data), 2 * windows.sum(within).sum(1, keepdims=True)
        )
        check.has(make(f"{name}.weight", layer), "Parameter", shape=[1, 2, *window])
        check.has(make(f"{name}.bias", layer), "Parameter", data=np.zeros(1))


@scenario("OP-5", "OP-9", "AG-1", "PA-3")
def simple_layers_compute(check: Checker) -> None:
    make, data = check.api.make, np.arange(6.0).reshape(2, 3)
    check.close("Flatten", run_layer(check, make("Flatten.new"), data.reshape(2, 1, 3)), data)
    check.close("Dropout", run_layer(check, make("Dropout.new", rate=0.5), data), data)
    table = make("Embedding.new", input_dim=6, output_dim=4)
    check.close("Embedding", run_layer(check, table, data), np.full((2, 3, 4), 2))
    check.has(make("Embedding.weight", table), "Parameter", shape=[6, 4])
    norm = make("BatchNorm.new", epsilon=3.0)
    check.close("BatchNorm", run_layer(check, norm, data), data / 2)
    for name, value in (("gamma", 1), ("beta", 0), ("running_mean", 0), ("running_var", 1)):
        parameter = make(f"BatchNorm.{name}", norm)
        check.has(parameter, "Parameter", data=np.full(3, value))
        found = check.session.call("Parameter.name", parameter)
        check.equal(f"whether {found} is the {name}", found.endswith(name), True)


@scenario("OP-5")
def batch_norm_keeps_statistics_of_images(check: Checker) -> None:
    api, call, data = check.api, check.session.call, (np.arange(24.0) * 7 % 11).reshape(2, 3, 4)
    norm = api.make("sym.BatchNorm", data=api.variable("x"), momentum=0.75)
    executor = api.make("Symbol.simple_bind", norm, ctx=api.cpu(), shapes={"x": list(data.shape)})
    call("Executor.forward", executor, is_train=True, inputs={"x": api.array(data)})
    call("Executor.backward", executor, out_grads=[api.array(data)])
    check.has(executor, "Executor", aux_arrays=[data.mean((0, 2)) / 4, data.var((0, 2)) / 4])


@scenario("PA-6", "PA-7")
def a_hybrid_block_is_exported(check: Checker) -> None:
    api, call, data = check.api, check.session.call, np.arange(6.0).reshape(2, 3)
    expected = np.array([[6.0], [24.0]])
    net, dense = api.make("HybridSequential.new"), api.make("Dense.new", units=1, prefix="d_")
    call("HybridSequential.add", net, blocks=[dense])
    call("Block.hybridize", net)
    check.close("the output", run_layer(check, net, data), expected)
    check.has(net, "HybridSequential", layers=[dense])
    call("HybridBlock.export", net, path=check.folder / "net", epoch=2)
    graph, values = check.folder / "net-symbol.json", check.folder / "net-0002.params"
    loaded = api.make(
        "SymbolBlock.imports", symbol_file=graph, input_names=["data"], param_file=values
    )
    check.close("the imported block's output", api.run_block(loaded, api.array(data)), expected)
    x = api.variable("x")
    wrapped = api.make("SymbolBlock.new", outputs=[api.make("sym.square", data=x)], inputs=[x])
    check.close("a graph as a block", api.run_block(wrapped, api.array(data)), data**2)

    if check.session.supports("dynamic_members"):
        call("Block.save_params", dense, filename=check.folder / "old")
        saved = call("nd.load", fname=check.folder / "old")
        check.matches("the old format", saved, {"weight": np.full((1, 3), 2), "bias": np.zeros(1)})

    outer = api.make("Sequential.new")
    call("Block.register_child", outer, block=dense, name="inner")
    check.has(outer, "Block", registered_children={"inner": dense})
    check.has(outer, "Sequential", layers=[dense])
    call("Block.cast", outer, dtype="float64")
    check.has(api.make("Dense.bias", dense), "Parameter", name="d_bias", dtype="float64")
