"""Graphs that contain graphs, for MXNet or mxloom: `subgraph_programs.py PACKAGE STEP FOLDER`."""

import importlib
import sys
from pathlib import Path

import numpy as np

SHAPES = {"x": (4, 2, 3), "s": (2, 3), "w": (3, 3)}


def recurrence(mx, x, s, w):
    def step(row, states):
        new = mx.sym.tanh(mx.sym.dot(states[0], w * 2) + row)
        return [new, row], [new]

    outputs, states = mx.sym.contrib.foreach(step, x, [s])
    return [*outputs, *states]


def nested(mx, x, s, w):
    def outer(rows, state):
        inner, _ = mx.sym.contrib.foreach(lambda row, _: (row * w.sum(axis=0), []), rows, [])
        return inner * state, inner + state

    return list(mx.sym.contrib.foreach(outer, x, s))


def counted(mx, x, s, w):
    def step(count, state):
        return state * x.sum(axis=0), [count + 1, mx.sym.dot(state, w)]

    start = [mx.sym.zeros(1), s]
    outputs, states = mx.sym.contrib.while_loop(lambda count, _: count < 3, step, start, 5)
    # MXNet leaves the other rows undefined.
    return [outputs.slice_axis(axis=0, begin=0, end=3), states[1]]


def chosen(mx, x, s, w):
    # Both branches read every input, since MXNet leaves the gradient of any other undefined.
    return [
        mx.sym.contrib.cond(
            test, lambda: mx.sym.dot(s, w) + x.sum(axis=0), lambda: mx.sym.dot(x.sum(axis=0) * s, w)
        )
        for test in (s.abs().sum() > 0, s.abs().sum() < 0)
    ]


GRAPHS = (recurrence, nested, counted, chosen)


def results(mx, symbol):
    random = np.random.RandomState(0)
    arrays = {name: mx.nd.array(random.randn(*shape)) for name, shape in SHAPES.items()}
    gradients = {name: mx.nd.zeros_like(array) for name, array in arrays.items()}
    executor = symbol.bind(mx.cpu(), arrays, gradients)
    outputs = executor.forward(is_train=True)
    executor.backward([mx.nd.array(random.randn(*output.shape)) for output in outputs])
    return [array.asnumpy() for array in (*outputs, *gradients.values())]


def save_loops(mx, folder):
    for build in GRAPHS:
        symbol = mx.sym.Group(build(mx, *map(mx.sym.var, SHAPES)))
        symbol.save(str(folder / f"{build.__name__}.json"))
        np.savez(folder / f"{build.__name__}.npz", *results(mx, symbol))


def check_loops(mx, folder):
    for build in GRAPHS:
        ours = results(mx, mx.sym.load(str(folder / f"{build.__name__}.json")))
        for one, other in zip(ours, np.load(folder / f"{build.__name__}.npz").values()):  # noqa: B905
            np.testing.assert_allclose(one, other, 1e-4, 1e-5, err_msg=build.__name__)


def network(mx):
    """A residual block with its parameters and states, and a batch for it."""

    def unit(x, name, channels):
        x = mx.sym.Convolution(x, num_filter=channels, kernel=(3, 3), pad=(1, 1), name=name)
        return mx.sym.BatchNorm(x, fix_gamma=False, name=f"{name}_norm")

    def relu(x):
        return mx.sym.Activation(x, act_type="relu")

    x = relu(unit(mx.sym.var("data"), "first", 8))
    x = mx.sym.Pooling(x, kernel=(2, 2), stride=(2, 2), pool_type="max")
    x = relu(x + unit(relu(unit(x, "second", 8)), "third", 8))
    x = mx.sym.Flatten(mx.sym.Concat(x, mx.sym.clip(unit(x, "fourth", 4), 0, 6)))
    x = relu(mx.sym.FullyConnected(x, num_hidden=16, name="hidden"))
    symbol = mx.sym.FullyConnected(x, num_hidden=5, name="scores")
    random = np.random.RandomState(0)
    batch = random.randn(8, 3, 8, 8).astype("float32")
    shapes, _, state_shapes = symbol.infer_shape(data=batch.shape)
    params = {
        name: mx.nd.array(random.randn(*shape) * 0.2 + ("gamma" in name))
        for name, shape in list(zip(symbol.list_arguments(), shapes))[1:]  # noqa: B905
    }
    states = {
        name: mx.nd.array(random.rand(*shape) * 0.2 + ("var" in name))
        for name, shape in zip(symbol.list_auxiliary_states(), state_shapes)  # noqa: B905
    }
    return symbol, params, states, batch


def save_quantized(mx, folder):
    from mxnet.contrib.quantization import quantize_model

    symbol, params, states, batch = network(mx)
    mx.model.save_checkpoint(
        str(folder / "fused"), 0, symbol.get_backend_symbol("MKLDNN"), params, states
    )
    for name, mode, granularity in (
        ("plain", "naive", "tensor-wise"),
        ("calibrated", "naive", "tensor-wise"),
        ("by_channel", "naive", "channel-wise"),
        ("uncalibrated", "none", "tensor-wise"),
    ):
        fuse = (
            (lambda s: s) if name == "plain" else lambda s: s.get_backend_symbol("MKLDNN_QUANTIZE")
        )
        graph, *values = quantize_model(
            fuse(symbol),
            params,
            states,
            label_names=(),
            calib_mode=mode,
            calib_data=mx.io.NDArrayIter(batch, batch_size=8),
            quantize_mode="full",
            quantized_dtype="int8" if mode == "none" else "auto",
            quantize_granularity=granularity,
        )
        mx.model.save_checkpoint(str(folder / name), 0, fuse(graph), *values)


def save_pickles(mx, folder):
    import pickle

    array = mx.nd.array([[0, 2], [0, 0]], dtype="int32")
    arrays = [array, array.tostype("csr"), array.tostype("row_sparse")]
    mx.nd.waitall()  # MXNet writes the size of a sparse array before it waits for its values.
    (folder / "arrays.pickle").write_bytes(pickle.dumps(arrays))


if __name__ == "__main__":
    package, steps, where = sys.argv[1:]
    for step in steps.split(","):
        globals()[step](importlib.import_module(package), Path(where))
