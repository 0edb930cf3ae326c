"""Every operator against MXNet 1.9.1, and its gradients against finite differences."""

# One case a line reads better than a wrapped one.
# ruff: noqa: E501

import itertools
import json
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mxloom_runtime.generated.exports  # noqa: F401 (registers the types of settings)
from mxloom_conformance.operators.recipes import RECIPES
from mxloom_runtime.backends.cpu.back_end import CPU
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import BadIndexError, MXNetError
from mxloom_runtime.core.shapes import UNKNOWN
from mxloom_runtime.graph.symbol import building
from mxloom_runtime.operators import eager, table
from mxloom_runtime.operators.lowering import choose
from mxloom_toolchain.errors import ToolchainError

MOST_CRASHES = 10


@dataclass
class Case:
    name: str
    inputs: tuple
    settings: dict
    dtype: str
    gradients: bool
    constants: tuple = ()
    dtypes: tuple = ()
    """Those of the first inputs, if they differ."""

    def varies(self, position):
        return not isinstance(self.inputs[position], list)

    def __str__(self):
        shapes = [
            each if isinstance(each, tuple) else getattr(each, "shape", "values")
            for each in self.inputs
        ]
        return f"{self.name}{shapes}{self.settings or ''}{self.dtype}".replace(" ", "")

    def arrays(self, dtype=None):
        """A tuple is a shape to fill at random, and a list or an array holds the values."""
        random = np.random.default_rng(zlib.crc32(str(self).encode()))
        low = 0.5 if self.name in POSITIVE or self.name.endswith("_update") else -2
        return [
            np.array(random.uniform(low, 2, each) if isinstance(each, tuple) else each).astype(
                dtype or own or self.dtype
            )
            for each, own in itertools.zip_longest(self.inputs, self.dtypes)
        ]

    def heads(self, outputs):
        random = np.random.default_rng(1)
        return [random.uniform(-1, 1, out.shape).astype(out.dtype) for out in outputs]


def case(name, *inputs, of="float32", gradients=True, **settings):
    return Case(name, inputs, settings, of, gradients and of.startswith("float"))


def from_recipe(recipe):
    constants = recipe.constants
    inputs = tuple(a.tolist() if n in constants else a for n, a in enumerate(recipe.inputs))
    gradients = len(constants) < len(inputs)
    return Case(
        recipe.name, inputs, recipe.settings, recipe.dtype, gradients, constants, recipe.dtypes
    )


POSITIVE = {"sqrt", "rsqrt", "log", "reciprocal", "_power", "broadcast_power", "_power_scalar"}
COMPARISONS = ["equal", "not_equal", "greater", "greater_equal", "lesser", "lesser_equal"]
BINARY = ["power", "maximum", "minimum", "mod", *COMPARISONS]
ARITHMETIC = ["add", "sub", "mul", "div"]
SCALAR = ["plus", "minus", "rminus", "mul", "div", "rdiv", "rpower", "rmod", *BINARY]
UNARY = ["negative", "abs", "sign", "sqrt", "rsqrt", "square", "reciprocal", "exp", "log", "sin"]
UNARY += ["cos", "tanh", "sigmoid", "relu", "floor", "ceil", "round", "_copy", "BlockGrad"]
UNARY += ["zeros_like", "ones_like"]
REDUCTIONS = ["sum", "mean", "prod", "max", "min"]
REGRESSIONS = [f"{kind}RegressionOutput" for kind in ("Linear", "Logistic", "MAE")]
LOSSES = {"SoftmaxOutput", "MakeLoss", "BlockGrad", "SVMOutput", *REGRESSIONS}
LOSSES |= {"IdentityAttachKLSparseReg", "_contrib_gradientmultiplier"}
LOSSES |= {"_contrib_round_ste", "_contrib_sign_ste"}
FLAGS = (False, True)
CUBE, IMAGES = (2, 3, 4), (2, 4, 6, 7)
STEP = {"lr": 0.1, "wd": 0.2, "rescale_grad": 0.5}
CHANNELS = ((3,), (3,), (3,), [0.5, 1, 2])

# fmt: off
CASES = [
    *(case(f"elemwise_{name}", CUBE, CUBE) for name in ARITHMETIC),
    *(case(f"_{name}", CUBE, CUBE) for name in BINARY),
    *(case(f"_{name}", [1, 2, 3], [2, 2, 2]) for name in BINARY),
    *(case(f"broadcast_{name}", (2, 1, 4), (3, 1)) for name in ARITHMETIC + BINARY),
    *(case(f"broadcast_{name}", [7, -7, 9], [2], of="int32") for name in ARITHMETIC + BINARY),
    *(case(f"broadcast_{name}", [200, 7], [100], of="uint8") for name in ARITHMETIC),
    case("broadcast_div", [2**60 + 1], [1], of="int64"),
    case("broadcast_mod", [5, -5, 5], [-3, 3, 0], gradients=False),
    *(case(f"_{name}_scalar", CUBE, scalar=1.5) for name in SCALAR),
    *(case(f"_{name}_scalar", [1, 2, 5], scalar=2.5, of="int32") for name in SCALAR),
    *(case(name, CUBE, of=dtype) for name in UNARY for dtype in ("float32", "float16")),
    *(case(name, [-2.5, -0.5, 0, 0.5, 1.5]) for name in ("round", "relu", "abs", "sign")),
    *(case(name, [np.nan, np.inf, 1], gradients=False) for name in ("round", "relu", "sign")),
    case("clip", CUBE, a_min=-1, a_max=0.5),
    case("clip", [0, 1, 2], a_min=0, a_max=2),
    case("clip", [0, 200], a_min=-5, a_max=300, of="uint8"),
    case("add_n", CUBE, CUBE, CUBE),
    case("Cast", CUBE, dtype="float64"),
    *(case("Cast", [0, 1.7, 3], dtype=dtype, gradients=False) for dtype in ("int8", "bool")),
    case("where", [[1, 0], [0, 2]], (2, 2), (2, 2)),
    case("where", [0, 1], CUBE, CUBE),
    case("_zeros", shape=(2, 3), gradients=False),
    case("_ones", shape=(2,), dtype="int64", gradients=False),
    case("_full", shape=(2,), value=2.5, dtype="float64", gradients=False),
    case("_arange", start=4, gradients=False),
    case("_arange", start=5, stop=1, step=-1.5, repeat=2, gradients=False),
    *(case(name, CUBE) for name in [*REDUCTIONS, "norm"]),
    *(case(name, CUBE, axis=(0, -1), keepdims=keep) for name in REDUCTIONS for keep in FLAGS),
    *(case(name, CUBE, axis=(1,), exclude=True) for name in REDUCTIONS),
    *(case("sum", CUBE, axis=axis, exclude=flag) for axis in ((), (0, 1, 2)) for flag in FLAGS),
    *(case(name, [[1, 3, 3], [-2, -2, -3]], axis=(1,), of="int32") for name in REDUCTIONS),
    case("max", [1, 3, 3]),
    *(case("norm", CUBE, ord=order, axis=(-2,), keepdims=True) for order in (1, 2)),
    case("argmax", CUBE, gradients=False),
    *(case(n, CUBE, axis=-2, keepdims=keep) for n in ("argmax", "argmin") for keep in FLAGS),
    case("dot", (3,), (3,)),
    case("dot", (2, 3), (3,)),
    case("dot", (3,), (3, 2)),
    *(case("dot", (3, 2, 3), (3, 4, 3), transpose_a=a, transpose_b=b) for a in FLAGS for b in FLAGS),
    *(case("batch_dot", (2, 3, 3), (2, 3, 3), transpose_a=a, transpose_b=b) for a in FLAGS for b in FLAGS),
    case("batch_dot", (2, 2, 3, 4), (2, 2, 4, 1)),
    *(case("Reshape", CUBE, shape=codes) for codes in ((4, 6), (-1, 0), (0, -1), (-2, 1), (-3, -2))),
    *(case("Reshape", CUBE, shape=codes) for codes in ((0, 0, -4, -1, 2), (-4, 1, 2, -2), (2, -3))),
    case("Reshape", (10, 5, 4), shape=(-1, 0), reverse=True),
    case("Reshape", CUBE, target_shape=(3, 0)),
    case("Reshape", CUBE, target_shape=(9, 0, 2), keep_highest=True),
    *(case("Flatten", shape) for shape in (CUBE, (3,))),
    *(case("transpose", CUBE, axes=axes) for axes in ((), (1, 2, 0))),
    case("SwapAxis", CUBE, dim1=0, dim2=-1),
    *(case("expand_dims", CUBE, axis=axis) for axis in (0, -1, 3)),
    *(case("squeeze", (1, 3, 1), axis=axis) for axis in (None, (-1,))),
    case("squeeze", (1, 1)),
    *(case("Concat", CUBE, (2, 1, 4), dim=dim) for dim in (1, -2)),
    *(case("stack", CUBE, CUBE, axis=axis) for axis in (0, -1)),
    *(case("SliceChannel", CUBE, num_outputs=count, axis=-1) for count in (1, 2)),
    case("SliceChannel", CUBE, num_outputs=3, squeeze_axis=True),
    case("slice", CUBE, begin=(None, 1), end=(1, 9)),
    case("slice", CUBE, begin=(0, -1, None), end=(None, 0, -1), step=(None, -1, 2)),
    *(case("slice_axis", CUBE, axis=-1, begin=-3, end=end) for end in (None, -1, 4)),
    case("broadcast_to", (2, 1, 1), shape=(0, 3, 2)),
    *(case("tile", (2, 3), reps=reps) for reps in ((2,), (2, 1, 3))),
    *(case("take", CUBE, [[0, 1.9], [-1, 7]], axis=a, mode=m) for a in (0, -1) for m in ("clip", "wrap")),
    case("take", CUBE, [2, 0, 2], axis=1, mode="raise"),
    *(case("pick", (3, 4), [0, -1, 9], mode=m, keepdims=k) for m in ("clip", "wrap") for k in FLAGS),
    case("pick", (3, 2), [[2, 0]], axis=0),
    case("one_hot", [[0, 2.5], [-1, 3]], depth=3, on_value=5, off_value=-1, gradients=False),
    case("Embedding", [[0, 2], [2, 9]], (4, 3), input_dim=4, output_dim=3),
    case("Embedding", [3, 0, 3], (4, 3), input_dim=4, output_dim=3, sparse_grad=True),
    case("FullyConnected", CUBE, (5, 12), (5,), num_hidden=5),
    case("FullyConnected", CUBE, (5, 4), num_hidden=5, flatten=False, no_bias=True),
    case("FullyConnected", (3,), (2, 1), (2,), num_hidden=2, of="float64"),
    *(case("Activation", CUBE, act_type=f) for f in ("relu", "sigmoid", "tanh", "softrelu", "softsign")),
    case("Convolution", (2, 2, 7), (3, 2, 3), (3,), kernel=(3,), num_filter=3, stride=(2,), layout="NCW"),
    case("Convolution", IMAGES, (2, 4, 3, 2), (2,), kernel=(3, 2), num_filter=2, pad=(1, 2), stride=(2, 3)),
    case("Convolution", IMAGES, (6, 2, 2, 2), kernel=(2, 2), num_filter=6, num_group=2, dilate=(2, 3), no_bias=True),
    case("Convolution", (1, 2, 3, 4, 3), (2, 1, 2, 2, 1), (2,), kernel=(2, 2, 1), num_filter=2, num_group=2),
    *(
        case("Pooling", IMAGES, kernel=(3, 2), stride=(2, 2), pad=(1, 0), pool_type=kind, pooling_convention=convention, of="float64")
        for kind in ("max", "avg", "sum") for convention in ("valid", "full")
    ),
    *(case("Pooling", IMAGES, global_pool=True, pool_type=kind) for kind in ("max", "avg", "sum")),
    case("Pooling", IMAGES, kernel=(3, 3), pad=(1, 1), pool_type="avg", count_include_pad=False),
    case("Pooling", IMAGES, kernel=(2, 2), pool_type="lp", p_value=2),
    case("Pooling", IMAGES, kernel=(2, 3), layout="NHWC", of="float64"),
    case("Pooling", (1, 2, 3, 4, 4), kernel=(2, 2, 2), stride=(1, 2, 2)),
    case("Pooling", [[[1, 1, 1, 0]]], kernel=(2,)),
    case("BatchNorm", CUBE, *CHANNELS, fix_gamma=False, of="float64"),
    case("BatchNorm", CUBE, [1, 1, 1], *CHANNELS[1:], momentum=0.5, of="float64"),
    case("BatchNorm", (4, 2, 3), *CHANNELS, fix_gamma=False, axis=-1, of="float64"),
    case("BatchNorm", CUBE, *CHANNELS, fix_gamma=False, use_global_stats=True, of="float64"),
    case("BatchNorm", CUBE, *CHANNELS, fix_gamma=False, output_mean_var=True, of="float64", gradients=False),
    case("Dropout", CUBE, gradients=False),
    case("Dropout", CUBE, p=0),
    *(case(n, CUBE, axis=a, temperature=t) for n in ("softmax", "log_softmax") for a, t in ((-1, None), (1, 2.5))),
    case("softmax", CUBE, dtype="float64", gradients=False),
    case("SoftmaxActivation", (2, 3)),
    case("SoftmaxActivation", CUBE, mode="channel"),
    case("SoftmaxActivation", CUBE, gradients=False),  # The gradient in MXNet is of another function.
    *(
        case("SoftmaxOutput", shape, label, normalization=normalization, use_ignore=ignore, grad_scale=2, **more)
        for normalization in ("null", "batch", "valid") for ignore in FLAGS
        for shape, label, more in (
            ((3, 4), [1, -1, 3], {}),
            ((2, 3, 2), [[0, -1], [2, 1]], {"multi_output": True}),
            ((2, 2, 3), [[0, -1], [2, 1]], {"preserve_shape": True}),
        )
    ),
    case("SoftmaxOutput", (2, 3, 1, 2), [[[0, 1]], [[2, 1]]], multi_output=True),
    case("SoftmaxOutput", (2, 2, 3), [[5, 1], [2, 1]]),
    case("SoftmaxOutput", (3, 4), (3, 4), normalization="batch", grad_scale=2),
    case("SoftmaxOutput", (3, 4), [0, 1, 3], smooth_alpha=0.2),
    case("softmax_cross_entropy", (3, 4), [0, 3, 1]),
    *(case(name, CUBE, CUBE, grad_scale=2) for name in REGRESSIONS),
    *(case(name, [[1], [2]], [1, 0]) for name in REGRESSIONS),
    *(case("MakeLoss", shape, normalization="batch") for shape in ((3,), (3, 2))),
    *(case("MakeLoss", CUBE, grad_scale=2, normalization=n, valid_thresh=0.5) for n in ("null", "batch", "valid")),
    *(
        case(f"{name}_update", *[(9,)] * count, gradients=False, clip_gradient=clip, **STEP | more)
        for clip in (-1, 0.6)
        for name, count, more in (
            ("sgd", 2, {}),
            ("sgd_mom", 3, {"momentum": 0.9}),
            ("nag_mom", 3, {"momentum": 0.9, "wd": 0}),
            ("adam", 4, {}),
            ("rmsprop", 3, {"clip_weights": 1}),
            ("ftrl", 4, {"lamda1": 0.8}),
            ("signsgd", 2, {}),
            ("signum", 3, {"momentum": 0.7, "wd_lh": 0.1}),
        )
    ),
    case("rmspropalex_update", (2,), (2,), [5, 6], (2,), (2,), gradients=False, clip_gradient=0.6, **STEP),
    *(from_recipe(recipe) for recipe in RECIPES if recipe.in_mxnet and not recipe.refused),
]
# fmt: on

SMOOTH = [
    each
    for each in CASES + [from_recipe(recipe) for recipe in RECIPES if not recipe.in_mxnet]
    if each.gradients
    and each.name not in LOSSES
    and each.dtype != "float16"
    and each.name not in ("amp_cast", "_image_to_tensor")  # They round the step away.
    and any(map(each.varies, range(len(each.inputs))))
]


def graph_of(each):
    variables = [building.var(f"in{number}") for number in range(len(each.inputs))]
    return building.apply(each.name, *variables, name="node", **each.settings).tojson()


@pytest.fixture(scope="module")
def observed(oracle_python, harness, tmp_path_factory):
    requests = []
    for each in CASES:
        outputs = harness(each.name, **each.settings).forward(*each.arrays())
        requests.append(
            {
                "name": each.name,
                "settings": each.settings,
                "inputs": [[array.tolist(), array.dtype.name] for array in each.arrays()],
                "constants": each.constants,
                "graph": graph_of(each),
                "heads": each.gradients and [head.tolist() for head in each.heads(outputs)],
            }
        )
    folder = tmp_path_factory.mktemp("oracle")
    source, target = folder / "cases.json", folder / "results.json"
    source.write_text(json.dumps(requests))
    script = Path(__file__).with_name("mxnet_operators.py")
    target.touch()
    for _ in range(MOST_CRASHES):
        try:
            oracle_python.command(script, source, target).check(timeout=300)
        except ToolchainError as error:
            # Only the case that crashed MXNet should fail.
            with target.open("a") as results:
                print(json.dumps({"error": f"crashed: {str(error)[-200:]}"}), file=results)
        else:
            break
    return [json.loads(line) for line in target.read_text().splitlines()]


@pytest.mark.parametrize(("number", "each"), list(enumerate(CASES)), ids=map(str, CASES))
def test_agrees_with_mxnet(number, each, observed, harness):
    expected = observed[number]
    assert "error" not in expected, expected["error"][:300]

    def check(ours, theirs):
        assert ours.shape == np.shape(theirs)
        if ours.dtype.kind == "f":
            tolerance = 1e-2 if "float16" in (each.dtype, ours.dtype) else 2e-5
            assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance)
        else:
            assert ours.tolist() == theirs

    subject, inputs = harness(each.name, **each.settings), each.arrays()
    outputs = subject.forward(*inputs, training=each.gradients)
    if "canonical" in expected:
        assert each.name == expected["canonical"]
        assert expected["outputs_of_our_graph"] == [f"node_{n}" for n in expected["output_names"]]
        assert list(subject.kernel.output_names()) == expected["output_names"]
        count = len(outputs) + subject.kernel.hidden_outputs
        # A build with MKL-DNN counts a workspace for Pooling.
        assert count == expected["output_count"] or each.name == "Pooling"
    for ours, (theirs, dtype) in zip(outputs, expected["outputs"], strict=True):
        assert ours.dtype == dtype
        check(ours, theirs)
    for ours, theirs in zip(inputs, expected["inputs"], strict=True):
        check(ours, theirs)
    if each.gradients:
        for position, ours in enumerate(subject.backward(each.heads(outputs))):
            if position not in each.constants:
                check(ours, expected["gradients"][position])
    if "inferred" in expected:
        arguments, results = subject.shapes(inputs[0].shape, *[None] * (len(inputs) - 1))
        for ours, theirs in zip(arguments + results, expected["inferred"], strict=True):
            if not (theirs and 0 not in theirs):
                break  # The outputs may wait for every input.
            assert ours == tuple(theirs)


def test_every_operator_that_mxnet_has_is_compared(operators):
    # tests/test_numpy_graphs.py compares these of NumPy mode, in graphs that MXNet saved.
    elsewhere = {each.name for each in RECIPES if each.name.startswith(("_npi_", "_npx_"))}
    assert operators.keys() - {each.name for each in CASES} - elsewhere == {
        "_contrib_ModulatedDeformableConvolution",  # It needs a GPU there.
        "_adadelta_update",
        *("_contrib_fft", "_contrib_ifft", "_contrib_count_sketch"),  # So do these.
        "WarpCTC",  # A plug-in.
        # It runs these only on sparse arrays, only in place, or only in a graph.
        *(name for name, each in operators.items() if each.topic == "graphs"),
        *("_contrib_group_adagrad_update", "_scatter_set_nd", "_contrib_quantized_elemwise_mul"),
        *("_contrib_quantized_conv", "_contrib_quantized_rnn"),  # Their results differ.
    }


EVERY_CASE = [
    *CASES,
    *(from_recipe(recipe) for recipe in RECIPES if not recipe.in_mxnet and not recipe.refused),
    case("_adadelta_update", *[(9,)] * 4, gradients=False),
]


def test_the_compiled_kernels_take_no_case_that_they_get_wrong():
    taken = 0
    for each in EVERY_CASE:
        kernel, results = table.operation(each.name, each.settings).kernel, []
        if each.inputs and choose(kernel, CPU, tuple((a.shape, a.dtype) for a in each.arrays())):
            taken += 1
            for forward in (eager.forward, type(kernel).forward):
                with np.errstate(all="ignore"):
                    results.append(forward(kernel, each.arrays(), Call(True, None)))
            for compiled, reference in zip(*results, strict=True):
                assert_allclose(compiled, reference, 2e-5, 2e-5, err_msg=str(each))
    assert taken > 100


@pytest.mark.parametrize("each", SMOOTH, ids=str)
def test_gradients_match_finite_differences(each, harness):
    subject = harness(each.name, **each.settings)
    heads = each.heads(subject.forward(*each.arrays("float64")))
    for position in filter(each.varies, range(len(each.inputs) - subject.states)):
        step, losses = np.random.default_rng(2).normal(0, 1e-7, each.arrays()[position].shape), []
        if each.name in ("_linalg_potrf", "_linalg_syevd"):
            step += step.mT
        for sign in (1, -1, 0):
            arrays = each.arrays("float64")
            arrays[position] += sign * step
            outputs = subject.forward(*arrays)
            losses.append(sum(map(np.vdot, heads, outputs)))
        needed = [other == position for other in range(len(arrays))]
        gradient = subject.backward(heads, needed)[position]
        assert_allclose(np.vdot(gradient, step), (losses[0] - losses[1]) / 2, rtol=1e-4, atol=1e-13)


# As in MXNet, `where` gives an unknown condition the shape of its other inputs.
@pytest.mark.parametrize(
    "each", [each for each in CASES if each.inputs and each.name != "where"], ids=str
)
def test_partial_shapes_are_never_guessed(each, harness):
    subject = harness(each.name, **each.settings)
    inputs, outputs = subject.shapes(*(array.shape for array in each.arrays()))
    first = inputs[0]
    for partial in (
        None,
        *((*first[:axis], UNKNOWN, *first[axis + 1 :]) for axis in range(len(first))),
    ):
        for given in (None, list(outputs)):
            arguments, results = subject.shapes(partial, *inputs[1:], outputs=given)
            for found, true in zip(arguments + results, inputs + outputs, strict=True):
                assert found is None or all(
                    a in (UNKNOWN, b) for a, b in zip(found, true, strict=True)
                )


@pytest.mark.parametrize("each", [each for each in EVERY_CASE if each.inputs], ids=str)
def test_empty_and_scalar_inputs_give_the_inferred_shapes_or_a_refusal(each):
    kernel, arrays = table.operation(each.name, each.settings).kernel, each.arrays()
    variants = [[array.ravel()[:1].reshape(()).copy() for array in arrays]]
    for size in {size for array in arrays for size in array.shape}:
        variants.append(
            [a[tuple(slice(0 if n == size else n) for n in a.shape)].copy() for a in arrays]
        )
    for inputs in variants:
        shapes, call = [None] * len(kernel.output_names()), Call(True, np.random.default_rng(0))
        with np.errstate(all="ignore"):
            try:
                kernel.infer_shapes([array.shape for array in inputs], shapes)
                outputs = eager.forward(kernel, inputs, call)
            except (MXNetError, BadIndexError):
                continue
            if kernel.has_dynamic_shape:
                shapes = [out.shape for out in outputs]
            assert [(type(out), out.shape) for out in outputs] == [(np.ndarray, s) for s in shapes]
            if each.gradients:
                heads, needed = list(map(np.ones_like, outputs)), [True] * len(inputs)
                found = eager.backward(kernel, heads, inputs, outputs, needed, call)
                for gradient, array in zip(found, inputs, strict=True):
                    assert gradient is None or gradient.shape == array.shape
