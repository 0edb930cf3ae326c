"""Our CUDA kernels against the NumPy kernels that define them, in each dtype."""

import mmap

import numpy as np
import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from mxloom_runtime.abi.types import FLOAT
from mxloom_runtime.backends.cuda import convolution, launches, sources
from mxloom_runtime.backends.cuda.emulation.launching import EmulatedKernel
from mxloom_runtime.backends.selection import back_end_of
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import on_host, placed
from mxloom_runtime.generated.operators import DEFINITIONS
from mxloom_runtime.operators import table
from mxloom_runtime.operators.lowering import choose

pytestmark = pytest.mark.cuda
generated = settings(
    max_examples=25,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
TOLERANCES = {"float16": 1e-2, "float32": 2e-5, "float64": 1e-11}
each_dtype = pytest.mark.parametrize("dtype", TOLERANCES)
# Around the edges of warps, blocks and tiles.
lengths = st.sampled_from([1, 2, 3, 31, 32, 33, 255, 257, 513, 1025])
small = st.integers(1, 3)
SPECIAL = [0.0, -0.0, 1.0, -1.0, 0.5, -2.0, 1e-3, 7.0, np.nan, np.inf, -np.inf]


def normal(dtype, *shapes):
    random = np.random.default_rng(0)
    return [random.standard_normal(shape).astype(dtype) for shape in shapes]


@pytest.fixture
def compare(comparison, first):
    def check(name, inputs, training=True, **chosen):
        if name in ("BatchNorm", "Convolution", "Pooling"):
            chosen["cudnn_off"] = True
        kernel = table.operation(name, chosen).kernel
        try:
            kernel.infer_shapes([array.shape for array in inputs], [None])
        except MXNetError:
            assume(False)
        assert choose(kernel, back_end_of(first), tuple((a.shape, a.dtype) for a in inputs))
        dtype = inputs[name == "Embedding"].dtype
        comparison(kernel, inputs, first, training).check(TOLERANCES[dtype.name])

    return check


def numbers_for(definition):
    known = {"lr": 0.1, "scalar": 1.5, "a_min": -0.5, "a_max": 2, "clip_gradient": 2, "t": 2}
    chosen = {"stype": "default", **known}
    return {
        param.name: chosen.get(param.name, 0.5)
        for param in definition.params
        if param.name in chosen or param.type is FLOAT
    }


# The operators of NumPy mode inherit a formula, and share its kernel.
FORMULAS = [d for d in DEFINITIONS if "formula" in vars(table.kernel_class(d.name))]


def test_every_formula_has_a_kernel():
    generated_classes = [
        d for d in DEFINITIONS if "formulas" in table.kernel_class(d.name).__module__
    ]
    assert len(FORMULAS) > 100
    assert generated_classes == FORMULAS


@each_dtype
@pytest.mark.parametrize("definition", FORMULAS, ids=lambda each: each.name)
def test_formula(definition, dtype, compare):
    random, chosen = np.random.default_rng(0), numbers_for(definition)
    # Away from the poles at whole numbers, where no two libraries round alike.
    ordinary = random.integers(-3, 3, (8, 1100)) + random.uniform(0.1, 0.9, (8, 1100))
    # At minus infinity these follow C, as MXNet does, and NumPy and SciPy do not.
    special = SPECIAL[: -1 if definition.name in ("_power_scalar", "gammaln") else None]
    for values in (ordinary, random.choice(special, (8, 300))):
        compare(definition.name, list(values.astype(dtype))[: len(definition.inputs)], **chosen)


@each_dtype
@generated
@given(lengths, st.sampled_from(["relu", "tanh", "sigmoid"]), st.integers(1, 25))
def test_activations_and_sums(dtype, compare, length, kind, terms):
    compare("Activation", normal(dtype, length), act_type=kind)
    compare("add_n", normal(dtype, *[length] * terms))


@each_dtype
@generated
@given(small, lengths, st.sampled_from(["null", "batch"]))
def test_softmax(dtype, compare, rows, classes, normalization):
    (data,) = normal(dtype, (rows, classes))
    compare("softmax", [data * 5])
    compare("log_softmax", [data * 5])
    label = np.array([classes - 1, -1, 0.5][:rows], dtype)
    compare("SoftmaxOutput", [data, label], normalization=normalization, grad_scale=2)
    compare("pick", [data, label])


@each_dtype
@generated
@given(lengths, small, st.integers(1, 40), st.booleans(), st.booleans())
def test_products(dtype, compare, rows, depth, columns, flip_a, flip_b):
    inputs = normal(dtype, (rows, depth, 2), (columns, depth * 2), columns)
    compare("FullyConnected", inputs[: 2 + flip_a], num_hidden=columns, no_bias=not flip_a)
    shapes = (rows, depth)[:: -1 if flip_a else 1], (depth, columns)[:: -1 if flip_b else 1]
    compare("dot", normal(dtype, *shapes), transpose_a=flip_a, transpose_b=flip_b)


@st.composite
def windows(draw):
    rank = draw(st.integers(1, 2))

    def sizes(least, most):
        return draw(st.tuples(*[st.integers(least, most)] * rank))

    window = {"kernel": sizes(1, 3), "stride": sizes(1, 3), "pad": sizes(0, 2)}
    return sizes(3, 9), window, sizes(1, 2)


@each_dtype
@pytest.mark.parametrize("scratch", [1, 400, convolution.MOST_UNFOLDED])
@generated
@given(windows(), small, small, small, small)
def test_convolution(dtype, scratch, compare, monkeypatch, shape, batch, groups, inner, outer):
    monkeypatch.setattr(convolution, "MOST_UNFOLDED", scratch)
    (sizes, window, dilate), filters = shape, groups * outer
    shapes = (batch, groups * inner, *sizes), (filters, inner, *window["kernel"]), filters
    chosen = {"num_filter": filters, "num_group": groups, "dilate": dilate, **window}
    compare("Convolution", normal(dtype, *shapes), **chosen)


@each_dtype
@generated
@given(windows(), small, st.sampled_from(["valid", "full"]))
def test_pooling(dtype, compare, shape, channels, convention):
    sizes, window, _ = shape
    # Whole numbers, so that maxima are often equal.
    data = normal(dtype, (2, channels, *sizes))[0].round()
    compare("Pooling", [data], pooling_convention=convention, **window)
    compare("Pooling", [data], pool_type="avg", kernel=window["kernel"], stride=window["stride"])
    for kind in ("max", "avg"):
        compare("Pooling", [data], pool_type=kind, global_pool=True)


@each_dtype
@generated
@given(small, lengths | st.just(3000), st.sampled_from([1, -1]), st.booleans(), st.booleans())
def test_batch_norm(dtype, compare, channels, inner, axis, training, fixed):
    shape = (4, channels, inner) if axis == 1 else (4, inner, channels)
    *parameters, variance = normal(np.promote_types(dtype, "float32"), *[channels] * 4)
    inputs = [*normal(dtype, shape), *parameters, variance**2]
    compare("BatchNorm", inputs, training, axis=axis, fix_gamma=fixed)


@each_dtype
@pytest.mark.parametrize("ids", [*TOLERANCES, "int8", "uint8", "int32", "int64", "bool"])
def test_embedding(dtype, ids, compare):
    values = [[0, 3, 3], [-2, 100, 1]] if ids not in TOLERANCES else [[np.nan, 2.9, 2], [-1, 9, 1]]
    inputs = [np.array(values).astype(ids), *normal(dtype, (5, 300))]
    compare("Embedding", inputs, input_dim=5, output_dim=300)


@each_dtype
def test_draws_are_uniform_and_follow_the_seed(dtype, first):
    def draws(seed):
        random = np.random.default_rng(seed)
        return on_host(back_end_of(first).uniform(random, (40_000,), np.dtype(dtype)))

    values = draws(0).astype(float)
    assert values.min() >= 0 and values.max() < 1
    assert np.abs(np.histogram(values, 10, (0, 1))[0] - 4000).max() < 250
    assert abs(np.corrcoef(values[1:], values[:-1])[0, 1]) < 0.02
    assert np.array_equal(values, draws(0))
    assert abs(np.corrcoef(values, draws(1))[0, 1]) < 0.02


def test_dropout_keeps_its_share_and_its_mask(first):
    kernel = table.operation("Dropout", {"p": 0.25}).kernel
    data, call = placed(np.ones(20_000, "f"), first), Call(True, np.random.default_rng(0), first)
    outputs = kernel.forward([data], call)
    (gradient,) = kernel.backward([data], [data], outputs, [True], call)
    output = on_host(outputs[0])
    assert set(output.tolist()) == {0, float(np.float32(1 / 0.75))}
    assert abs((output == 0).mean() - 0.25) < 0.015
    assert np.array_equal(on_host(gradient), output)


def test_a_grid_that_is_too_small_loops(compare, monkeypatch):
    monkeypatch.setattr(launches, "_MOST_BLOCKS", 2)
    compare("softmax", normal("float32", (7, 5)))
    compare("Pooling", normal("float32", (3, 5, 20, 20)), kernel=(2, 2))
    compare("BatchNorm", [np.abs(a) for a in normal("float32", (3, 5, 90), *[5] * 4)])


@pytest.mark.parametrize(
    ("kernel", "sizes", "reals", "pointers", "expected"),
    [
        ("formula__mul_scalar", lambda n: (n,), (2, *[0] * 15), 12, 6),
        ("sum_arrays", lambda n: (n,), (), 12, 3),
        ("exchange_axes", lambda n: (1, 1, n, 0), (), 5, 3),
        ("softmax_rows", lambda n: (n // 256, 256, 0), (), 2, 1 / 256),
        ("pool", lambda n: (1, 1, 1, 1, 0, 1, 256, 256, 1, 1, 0, 1, n // 256, 0, 0), (), 2, 3),
        ("unfold", lambda n: (1, 1, 1, 1, 0, 1, 256, 256, 1, 1, 0, 1, 1, n // 256), (), 2, 3),
    ],
)
def test_indices_have_64_bits(kernel, sizes, reals, pointers, expected, devices):
    """Only the last block runs, so only the end of each array needs memory."""
    count, dtype = 2**32 + launches.TILE, np.dtype("float16")
    try:
        # The flag is MAP_NORESERVE.
        memory = mmap.mmap(-1, 4 * count, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | 0x4000)
    except OSError as error:
        pytest.skip(f"16 GB of addresses cannot be had: {error}")
    output, data = np.frombuffer(memory, dtype).reshape(2, count)
    data[-launches.TILE :] = 3
    addresses = [output.ctypes.data, data.ctypes.data, *[0] * (pointers - 2)]
    command = sources.packed(sizes(count), reals, addresses)
    blocks = count // (launches.TILE if kernel.startswith(("formula", "sum")) else 256)
    text, options = sources.source_of(kernel, dtype)
    EmulatedKernel(devices, text, kernel, options).run_blocks(
        command, range(blocks - 1, blocks), 256
    )
    assert set(output[-256:].tolist()) == {expected}
    assert not output[: launches.TILE].any()
