"""Every compiled kernel against the NumPy kernel that defines it."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from mxloom_runtime.abi.types import FLOAT
from mxloom_runtime.backends.cpu.back_end import CPU
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.generated.operators import DEFINITIONS
from mxloom_runtime.operators import eager, table
from mxloom_runtime.operators.lowering import choose

pytestmark = pytest.mark.usefixtures("instructions")
generated = settings(max_examples=60, deadline=None, derandomize=True, database=None)
SPECIAL = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    1e-30,
    1e-4,
    20.0,
    -88.0,
    -100.0,
    88.5,
    1e30,
    np.inf,
    -np.inf,
    np.nan,
]
# Around the edges of vectors, tiles and panels.
lengths = st.sampled_from([1, 2, 3, 5, 6, 7, 13, 15, 16, 17, 31, 33, 48, 63, 64, 65, 150, 300])
small = st.integers(1, 4)


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape).astype("float32")


def assert_close(found, expected, tolerance):
    if expected is None or found is None:
        assert not np.any(expected) and not np.any(found)
        return
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    # The inputs are about 1, and a gradient may be a small difference of such terms.
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=1)
    np.testing.assert_allclose(found, expected, 2e-6, tolerance * scale + 1e-37)


def compare(name, inputs, *, training=True, tolerance=1e-5, compiled=True, **chosen):
    kernel = table.operation(name, chosen).kernel
    try:
        kernel.infer_shapes([array.shape for array in inputs], [None])
    except MXNetError:
        assume(False)
    if compiled:
        assert choose(kernel, CPU, tuple((array.shape, array.dtype) for array in inputs))
    results = []
    for forward, backward in (
        (eager.forward, eager.backward),
        (type(kernel).forward, type(kernel).backward),
    ):
        own, call = (
            [array.copy("K") if compiled else array for array in inputs],
            Call(training, None),
        )
        (output,) = forward(kernel, own, call)
        head = normal(*output.shape).astype(output.dtype) if output.size else output
        gradients = backward(kernel, [head], own, [output], [True] * len(own), call)
        results.append([output, *gradients, *own])
    for found, expected in zip(*results, strict=True):
        assert_close(found, expected, tolerance)


def numbers_for(definition):
    known = {"lr": 0.1, "scalar": 1.5, "a_min": -0.5, "a_max": 2, "clip_gradient": 2, "wd": 0.1}
    return {
        param.name: known.get(param.name, 0.5)
        for param in definition.params
        if param.name in known or param.type is FLOAT
    }


def is_compiled(definition):
    formula = getattr(table.kernel_class(definition.name), "formula", None)
    try:
        return (
            formula
            and formula.cpu_name
            and table.operation(definition.name, numbers_for(definition))
        )
    except MXNetError:
        return False


FORMULAS = list(filter(is_compiled, DEFINITIONS))


def test_most_formulas_are_compiled():
    assert len(FORMULAS) > 60


@pytest.mark.parametrize("definition", FORMULAS, ids=lambda each: each.name)
def test_formula(definition):
    random = np.random.default_rng(0)
    for size in (3, 40_001):
        inputs = [random.standard_normal(size).astype("float32") for _ in definition.inputs]
        compare(definition.name, inputs, tolerance=1e-6, **numbers_for(definition))
    special = [random.choice(SPECIAL, 500).astype("float32") for _ in definition.inputs]
    kernel = table.operation(definition.name, numbers_for(definition)).kernel
    found, expected = (
        forward(kernel, [each.copy() for each in special], Call(False, None))[0]
        for forward in (eager.forward, type(kernel).forward)
    )
    assert_close(found, expected, 0)


@pytest.mark.parametrize("name", ["exp", "tanh", "sigmoid", "erf"])
def test_functions_are_within_four_units_in_the_last_place(name):
    magnitudes = np.geomspace(1e-30, 87, 50_000)
    x = np.concatenate([magnitudes, -magnitudes, np.linspace(-10, 10, 50_000)]).astype("float32")
    kernel = table.operation(name, {}).kernel
    (found,), (exact,) = (eager.forward(kernel, [x.astype(t)], Call(False, None)) for t in "fd")
    assert np.max(np.abs(found - exact) / np.spacing(np.abs(exact).astype("f"))) <= 4


@pytest.mark.parametrize("kind", ["relu", "tanh", "sigmoid"])
def test_activation(kind):
    data = np.concatenate([normal(33_000) * 3, np.float32(SPECIAL)])
    compare("Activation", [data], act_type=kind, tolerance=1e-6 * (kind != "relu"))


@generated
@given(lengths, lengths, lengths, st.booleans(), st.booleans())
def test_products(rows, columns, depth, first, second):
    weights = [normal(columns, depth), normal(columns)][: 2 - first]
    compare("FullyConnected", [normal(rows, depth), *weights], num_hidden=columns, no_bias=first)
    left, right = (rows, depth)[:: -1 if first else 1], (depth, columns)[:: -1 if second else 1]
    compare("dot", [normal(*left), normal(*right)], transpose_a=first, transpose_b=second)


@st.composite
def windows(draw, rank):
    def each(least, most):
        return draw(st.tuples(*[st.integers(least, most)] * rank))

    return {"kernel": each(1, 5), "stride": each(1, 3), "pad": each(0, 2), "dilate": each(1, 2)}


spaces = st.lists(st.integers(1, 40), min_size=1, max_size=2).flatmap(
    lambda sizes: st.tuples(st.just(sizes), windows(len(sizes)))
)


@settings(generated, max_examples=150)
@given(
    spaces,
    small,
    st.integers(1, 3),
    st.sampled_from([1, 2, 5, 20]),
    st.sampled_from([1, 3, 14, 70]),
)
def test_convolution(space, samples, groups, channels, filters):
    sizes, window = space
    data, weight = (
        normal(samples, groups * channels, *sizes),
        normal(groups * filters, channels, *window["kernel"]),
    )
    inputs = [data, weight, normal(len(weight))]
    compare("Convolution", inputs, num_filter=len(weight), num_group=groups, **window)


@pytest.mark.parametrize(
    ("data", "weight"), [((1, 90, 70, 70), (8, 90, 3, 3)), ((2, 3, 7, 7), (300, 3, 1, 1))]
)
def test_convolution_in_several_bands_and_panels(data, weight):
    window = {"kernel": weight[2:], "pad": (1, 1), "num_filter": weight[0], "no_bias": True}
    compare("Convolution", [normal(*data), normal(*weight)], **window)


def test_a_nan_spreads_only_through_its_windows():
    data = normal(2, 3, 9, 20)
    data[1, 2, 4, 19] = np.nan
    compare("Convolution", [data, normal(4, 3, 3, 3)], kernel=(3, 3), num_filter=4, no_bias=True)
    for size in (2, 3):
        compare("Pooling", [data[:, :, 1:].copy()], kernel=(size, size), stride=(2, 2))


@settings(generated, max_examples=150)
@given(
    spaces, st.sampled_from(["max", "avg"]), st.sampled_from(["valid", "full"]), st.integers(0, 5)
)
def test_pooling(space, kind, convention, chance):
    sizes, window = space
    if chance == 1:
        sizes, window = (
            [2 * size for size in sizes],
            dict.fromkeys(("kernel", "stride"), (2,) * len(sizes)),
        )
    # Rounded, so that maxima tie.
    data = np.round(normal(2, 3, *sizes) * 2)
    chosen = {"pool_type": kind, "pooling_convention": convention, "global_pool": not chance}
    for counts_padding in (None, False):
        compare("Pooling", [data], count_include_pad=counts_padding, **chosen, **window)


@generated
@given(st.integers(1, 70), st.integers(3, 300), st.integers(1, 3), st.integers(0, 2))
def test_pooling_three_by_three(width, height, stride, pad):
    window = {"kernel": (3, 3), "stride": (stride, stride), "pad": (pad, pad or int(width < 3))}
    for kind in ("max", "avg"):
        data = np.round(normal(2, 2, height, width) * 2)
        compare("Pooling", [data], pool_type=kind, pooling_convention="full", **window)


@generated
@given(
    st.tuples(small, small, lengths.filter(lambda n: n > 2)),
    st.booleans(),
    st.booleans(),
    st.integers(0, 2),
)
def test_batch_norm(shape, training, fixed, axis):
    shape = (shape[0] + 2, *shape[1:]) if axis == 2 else shape
    channels = normal(4, shape[axis])
    inputs = [normal(*shape) + 3, *channels[:3], np.abs(channels[3])]
    compare("BatchNorm", inputs, training=training, fix_gamma=fixed, axis=axis, tolerance=1e-4)


@generated
@given(lengths, lengths, st.sampled_from(["null", "batch"]))
def test_softmax(rows, classes, normalization):
    data, labels = (
        normal(rows, classes) * 10,
        np.resize(np.float32([0, 2.7, -1, 1e9, np.nan, -0.5]), rows),
    )
    data[0, 0] = np.nan if rows % 2 else -np.inf
    compare("softmax", [data])
    compare("log_softmax", [data])
    compare("pick", [data, labels], keepdims=bool(rows % 2))
    compare("SoftmaxOutput", [data, labels], normalization=normalization, grad_scale=3)


@pytest.mark.parametrize("count", [1, 2, 11, 12, 25])
def test_sums(count):
    compare("add_n", list(normal(count, 37)))


@pytest.mark.parametrize(
    "data",
    [
        normal(4, 6).T,
        normal(8, 12)[::2, ::-2],
        np.broadcast_to(normal(6), (4, 6)),
        normal(4, 6).astype("float64"),
        normal(4, 6).astype("float16"),
        normal(4, 6).astype("int32"),
        np.zeros((0, 6), "float32"),
    ],
)
def test_other_strides_and_dtypes_take_the_numpy_kernels(data):
    compare("elemwise_mul", [data, data], compiled=False, tolerance=0)
    compare("Activation", [data], compiled=False, tolerance=0, act_type="relu")
