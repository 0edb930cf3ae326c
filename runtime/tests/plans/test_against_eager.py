"""Plans, with their fused nodes and reused memory, against eager calls of the NumPy references."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mxloom_runtime.generated.exports  # noqa: F401 (registers the types of settings)
from mxloom_runtime.array import imperative
from mxloom_runtime.array.autograd import backward, modes
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import scope
from mxloom_runtime.core.context import HOST
from mxloom_runtime.graph.cached_graph import CachedGraph
from mxloom_runtime.graph.plan import buffers, fusion
from mxloom_runtime.graph.symbol import building
from mxloom_runtime.graph.symbol.building import apply, var
from mxloom_runtime.graph.symbol.graph import Output
from mxloom_runtime.operators import eager

SHAPE = (2, 3, 4, 5)


_numbers = itertools.count()


def weighted(operator, x, *names, **chosen):
    return apply(operator, x, *(var(f"{name}{next(_numbers)}") for name in names), **chosen)


def outputs(symbol):
    return [symbol.output(at) for at in reversed(range(symbol.num_outputs))]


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
    "softmax": lambda x, y: apply("log_softmax", x),
    "mean of one": lambda x, y: apply("mean", apply("expand_dims", x, axis=1), axis=(1,)),
    "halves": lambda x, y: apply(
        "Concat", *outputs(apply("split", x, num_outputs=2, axis=2)), dim=2
    ),
    "closure": lambda x, y: apply("L2Normalization", x),
    "transposed": lambda x, y: apply("Reshape", apply("transpose", x), shape=SHAPE),
    "in numpy": lambda x, y: apply("sin", x),
    "in float64": lambda x, y: apply("Cast", apply("Cast", x, dtype="float64"), dtype="float32"),
}


def bound(symbol, request):
    return symbol.simple_bind(ctx=HOST, grad_req=request, shapes={"data": SHAPE}, type_dict=None)


def eagerly(graph, arrays):
    values = {Output(node, 0): array for node, array in zip(graph.variables, arrays, strict=True)}
    for node, operation in graph.steps:
        results = imperative.run(operation, [values[source] for source in node.inputs])
        values.update(zip(node.outputs(), results, strict=True))
    return [values[head] for head in graph.heads]


def as_operator(symbol):
    cached = CachedGraph(symbol.heads, [n for n in symbol.graph.variables if n.name != "data"])

    def call(graph, arrays):
        values = dict(zip(cached.graph.heads, cached(arrays, HOST), strict=True))
        return [values[head] for head in graph.heads]

    return call


def refill(arrays, random):
    for array in arrays:
        array.write(random.uniform(0.1 if array.ndim == 1 else -1, 1, array.shape))


def head_gradients(count, random):
    return [NDArray(np.float32(random.normal(size=SHAPE)), HOST) for _ in range(count)]


def copies(*groups):
    return [array.dense().copy() for group in groups for array in group if array]


def by_executor(symbol, request, training, observed=False):
    executor, random, results = bound(symbol, request), np.random.default_rng(0), []
    if observed:
        executor.observer = lambda *_: None
    for mode in (training, not training, training):
        refill(executor.arg_arrays + executor.aux_arrays, random)
        found = executor.forward(mode, {})
        for _ in range(2):
            executor.backward(head_gradients(len(found), random))
        results += copies(found, executor.aux_arrays, executor.grad_arrays)
    return results


def by_tape(call, symbol, request, training, calls=1, overwrites=False):
    """The same passes as `by_executor`, whose arrays it borrows."""
    executor, random, results = bound(symbol, request), np.random.default_rng(0), []
    arrays = [executor.arrays[node] for node in symbol.graph.variables]
    if request != "null":
        backward.mark_variables(executor.arg_arrays, executor.grad_arrays, [request])
    for mode in (training, not training, training):
        refill(executor.arg_arrays + executor.aux_arrays, random)
        with scope.entered(modes.record(mode)):
            found = [each for _ in range(calls) for each in call(symbol.graph, arrays)]
        results += copies(found, executor.aux_arrays)
        if overwrites:
            refill([*arrays, *found], np.random.default_rng(1))
        for _ in range(2):
            heads = head_gradients(len(found), random)
            if request != "null":
                backward.backward(found, heads, True, True)
        results += copies(executor.grad_arrays)
    return results


def by_reference(*arguments, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(eager, "choose", lambda *_: None)
        return by_tape(eagerly, *arguments, **options)


def assert_close(found, expected):
    scale = max(np.abs(each).max() for each in expected)
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, 1e-3, 2e-5 * scale)


@st.composite
def graphs(draw):
    values = [var("data")]
    for name in draw(st.lists(st.sampled_from(list(LAYERS)), min_size=1, max_size=9)):
        values.append(LAYERS[name](values[-1], draw(st.sampled_from(values))))
    return building.group([values[-1], *draw(st.lists(st.sampled_from(values), max_size=2))])


generated = settings(max_examples=120, deadline=None, derandomize=True, database=None)
requests = st.sampled_from(["null", "write", "add"])
# No value, only the parameters, and every value is copied to and from the arena.
copy_limits = st.sampled_from([0, 400, 1 << 20])


@generated
@given(graphs(), requests, st.booleans(), copy_limits, st.booleans())
def test_an_executor(symbol, grad_req, training, limit, observed):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(buffers, "LARGEST_COPY", limit)
        found = by_executor(symbol, grad_req, training, observed)
    assert_close(found, by_reference(symbol, grad_req, training))


@generated
@given(graphs(), requests, st.booleans(), copy_limits, st.integers(1, 3), st.booleans())
def test_a_cached_graph(symbol, grad_req, training, limit, calls, overwrites):
    """Its calls overlap while recording, and their arrays may change before the backward pass."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(buffers, "LARGEST_COPY", limit)
        found = by_tape(as_operator(symbol), symbol, grad_req, training, calls, overwrites)
    assert_close(found, by_reference(symbol, grad_req, training, calls, overwrites))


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
    assert_close(by_executor(symbol, request_, training), by_reference(symbol, request_, training))
    assert [len(chain.nodes) for chain in seen[0]] == lengths
