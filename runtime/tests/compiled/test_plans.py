"""A plan, with its fused nodes and shared buffers, against the plain NumPy kernels."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.context import HOST
from mxloom_runtime.graph.executor import fusion
from mxloom_runtime.graph.executor.plan import Plan
from mxloom_runtime.graph.symbol import building
from mxloom_runtime.graph.symbol.building import apply, var
from mxloom_runtime.operators import eager

SHAPE = (2, 3, 4, 5)


_numbers = itertools.count()


def weighted(operator, x, *names, **chosen):
    return apply(operator, x, *(var(f"{name}{next(_numbers)}") for name in names), **chosen)


LAYERS = {
    "conv": lambda x, y: weighted(
        "Convolution", x, "w", "b", kernel=(3, 3), pad=(1, 1), num_filter=3
    ),
    "norm": lambda x, y: weighted("BatchNorm", x, "g", "b", "m", "var", fix_gamma=False),
    "row norm": lambda x, y: weighted("BatchNorm", x, "g", "b", "m", "var", axis=2),
    "relu": lambda x, y: apply("Activation", x, act_type="relu"),
    "tanh": lambda x, y: apply("Activation", x, act_type="tanh"),
    "add": lambda x, y: apply("elemwise_add", x, y),
    "add to": lambda x, y: apply("broadcast_add", y, x),
    "times": lambda x, y: apply("elemwise_mul", x, y),
    "sum": lambda x, y: apply("add_n", x, y, x),
    "dense": lambda x, y: weighted("FullyConnected", x, "w", "b", num_hidden=5, flatten=False),
    "view": lambda x, y: apply("Reshape", apply("Flatten", x), shape=SHAPE),
    "pool": lambda x, y: apply(
        "tile", apply("Pooling", x, kernel=(2, 1), stride=(2, 1)), reps=(2, 1)
    ),
    "block": lambda x, y: apply("BlockGrad", x),
    "in numpy": lambda x, y: apply("sin", x),
    "in float64": lambda x, y: apply("Cast", apply("Cast", x, dtype="float64"), dtype="float32"),
}


def run(symbol, request, training, planned):
    executor = symbol.simple_bind(
        ctx=HOST, grad_req=request, shapes={"data": SHAPE}, type_dict=None
    )
    if not planned:
        executor.observer = lambda *_: None
    random, results = np.random.default_rng(0), []
    for mode in (training, not training, training):
        for array in executor.arg_arrays + executor.aux_arrays:
            array.write(random.uniform(0.1 if array.ndim == 1 else -1, 1, array.shape))
        outputs = executor.forward(mode, {})
        for _ in range(2):
            executor.backward(
                [NDArray(np.float32(random.normal(size=SHAPE)), HOST) for _ in outputs]
            )
        arrays = [*outputs, *executor.aux_arrays, *filter(None, executor.grad_arrays)]
        results += [array.dense().copy() for array in arrays]
    assert isinstance(executor._last_pass, Plan) == planned
    return results


def assert_same_as_numpy(symbol, request, training):
    found = run(symbol, request, training, planned=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(eager, "choose", lambda *_: None)
        expected = run(symbol, request, training, planned=False)
    scale = max(np.abs(each).max() for each in expected)
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, 1e-3, 2e-5 * scale)


@settings(max_examples=120, deadline=None, derandomize=True, database=None)
@given(st.data(), st.sampled_from(["null", "write", "add"]), st.booleans())
def test_generated_graphs(data, grad_req, training):
    values = [var("data")]
    for name in data.draw(st.lists(st.sampled_from(list(LAYERS)), min_size=1, max_size=9)):
        values.append(LAYERS[name](values[-1], data.draw(st.sampled_from(values))))
    heads = [values[-1], *data.draw(st.lists(st.sampled_from(values), max_size=2))]
    assert_same_as_numpy(building.group(heads), grad_req, training)


@pytest.mark.parametrize(
    ("names", "request_", "training", "lengths"),
    [
        (["conv", "norm", "add", "relu"], "null", False, [4]),
        (["conv", "add to", "tanh"], "null", False, [3]),
        (["conv", "row norm", "relu"], "null", False, [1, 2]),
        (["conv", "norm", "relu"], "null", True, [1, 2]),
        (["conv", "norm", "add", "relu"], "write", False, [1, 1, 1, 1]),
        (["conv", "tanh", "pool"], "write", True, [1, 1, 1, 1]),
        (["conv", "tanh", "dense", "relu"], "write", True, [2, 2]),
    ],
)
def test_each_rewrite_happens_and_keeps_the_result(names, request_, training, lengths, monkeypatch):
    symbol = data = var("data")
    for name in names:
        symbol = LAYERS[name](symbol, data)
    seen, chains = [], fusion.chains

    def noting(*arguments):
        seen.append(list(chains(*arguments)))
        return seen[-1]

    monkeypatch.setattr(fusion, "chains", noting)
    assert_same_as_numpy(symbol, request_, training)
    assert [len(chain.nodes) for chain in seen[0]] == lengths
