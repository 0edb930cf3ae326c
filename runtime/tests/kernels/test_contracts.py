"""The spec's examples, inference, errors, and where mxloom departs from MXNet."""

from types import SimpleNamespace

import numpy as np
import pytest
import scipy.special
from numpy.testing import assert_allclose, assert_array_equal

from mxloom_runtime.abi.failure import Axis
from mxloom_runtime.core.errors import BadIndexError, MXNetError
from mxloom_runtime.core.shapes import UNKNOWN

FUNCTIONS = SimpleNamespace(**vars(np) | vars(scipy.special))


def floats(values):
    return np.array(values, np.float32)


def example(operator, harness, dtype):
    settings, inputs = dict(operator.example), []
    del settings["result"]
    dtypes = settings.pop("dtypes", ())
    defaults = {param.name: param.default for param in operator.params}
    for each in operator.inputs:
        if not each.is_taken(defaults | settings):
            continue
        value = settings.pop(each.name)
        inputs += [np.array(item).astype(dtype) for item in (value if each.variadic else [value])]
    for position, own in enumerate(dtypes):
        inputs[position] = inputs[position].astype(dtype if own == "float32" else own)
    return harness(operator.name, **settings), inputs


def test_example(operator, harness):
    subject, inputs = example(operator, harness, "float32")
    outputs = subject.forward(*inputs, training=False)
    results = operator.example["result"] if len(outputs) > 1 else [operator.example["result"]]
    for output, result in zip(outputs, results, strict=True):
        assert_allclose(output.astype(float), np.array(result, float), 1e-6, 1e-20, strict=True)


@pytest.mark.filterwarnings("ignore:.*encountered in cast")
@pytest.mark.parametrize("dtype", ["float16", "float64", "uint8", "int8", "int32", "int64", "bool"])
def test_a_dtype_is_kept_or_refused(operator, harness, dtype):
    """The harness holds an operator with dtype rules of its own to the dtypes that it infers."""
    has_own_rules = operator.topic.startswith(("numpy", "quantized", "graphs", "pixels"))
    subject, inputs = example(operator, harness, dtype)
    dtypes = [None] * len(inputs)
    dtypes[:1] = [np.dtype(dtype)] * bool(inputs)
    try:
        # Some inputs, such as the statistics of a narrow BatchNorm, have a dtype of their own.
        subject.kernel.infer_dtypes(dtypes, [None] * len(subject.kernel.output_names()))
        wide = example(operator, harness, "float64")[1]
        outputs = subject.forward(
            *(a.astype(d or dtype) for a, d in zip(wide, dtypes, strict=True))
        )
    except MXNetError as error:
        if has_own_rules:
            return
        assert "float" not in dtype or operator.topic == "sampling"
        assert str(error) == f"needs a floating-point dtype, but got {dtype}" or (
            # These values do not survive the conversion.
            operator.topic in ("sampling", "scattering", "sequences")
        )
    else:
        settings = subject.kernel.settings
        if (
            "dtype" not in settings
            and not has_own_rules
            and operator.topic != "describing"
            and operator.name != "_sample_unique_zipfian"
            and "phase1" not in operator.name
        ):
            # A scalar promotes booleans.
            kept = "int64" if dtype == "bool" and "is_int" in settings else dtype
            assert outputs[0].dtype == kept
        subject.backward([np.ones_like(output) for output in outputs])


@pytest.mark.parametrize(
    ("name", "settings", "given", "output", "inferred"),
    [
        ("elemwise_add", {}, [(UNKNOWN, 3), None], (2, UNKNOWN), [(2, 3), (2, 3)]),
        (
            "FullyConnected",
            {"num_hidden": 4},
            [(UNKNOWN, UNKNOWN), (4, 3), None],
            (2, 4),
            [(2, 3), (4, 3), (4,)],
        ),
        ("Concat", {}, [(2, 3), None], (UNKNOWN, 5), [(2, 3), (2, 2)]),
        ("stack", {}, [None, None], (2, 5), [(5,), (5,)]),
        ("Reshape", {"shape": (-1, 6)}, [(UNKNOWN, 3)], (2, 6), [(4, 3)]),
        ("Flatten", {}, [(UNKNOWN, UNKNOWN, 3)], (2, 6), [(2, 2, 3)]),
        ("transpose", {"axes": (-2, -1, 0)}, [None], (3, 4, 2), [(2, 3, 4)]),
        ("expand_dims", {"axis": -1}, [None], (2, 1), [(2,)]),
        ("SliceChannel", {"num_outputs": 1, "squeeze_axis": True}, [None], (2, 3), [(2, 1, 3)]),
        ("Embedding", {"input_dim": 9, "output_dim": 3}, [None, None], (2, 3), [(2,), (9, 3)]),
        ("SoftmaxOutput", {}, [(UNKNOWN, 3), (2,)], None, [(2, 3), (2,)]),
        ("Pooling", {"kernel": (2,)}, [(UNKNOWN, UNKNOWN, 5)], (2, 3, 4), [(2, 3, 5)]),
        (
            "Convolution",
            {"kernel": (3,), "num_filter": 4},
            [None, (4, 2, 3)],
            (1, 4, 5),
            [(1, 2, 7), (4, 2, 3)],
        ),
    ],
)
def test_shapes_flow_backwards(harness, name, settings, given, output, inferred):
    assert harness(name, **settings).shapes(*given, outputs=[output])[0] == inferred


@pytest.mark.parametrize(
    ("name", "settings", "shapes", "message"),
    [
        ("elemwise_add", {}, [(2, 3), (3, 2)], "the shapes (2, 3) and (3, 2) differ"),
        ("broadcast_add", {}, [(2, 3), (2,)], "(2, 3) and (2,) cannot be broadcast"),
        ("add_n", {}, [], "at least one input"),
        ("sum", {"axis": (0, -2)}, [(2, 3)], "axis 0 is listed twice"),
        ("dot", {}, [(2, 3), (4, 5)], "axis 1 of (2, 3) does not match axis 0 of (4, 5)"),
        ("batch_dot", {}, [(2, 3), (3, 2)], "lhs needs at least 3 dimensions"),
        ("Reshape", {"shape": (5, 5)}, [(2, 3)], "cannot reshape (2, 3) to (5, 5)"),
        ("Reshape", {"shape": (-1, 4)}, [(2, 3)], "6 elements do not fit"),
        ("Reshape", {"shape": (-1, -1)}, [(2, 3)], "only one dimension"),
        ("Reshape", {"shape": (0, 0, 0)}, [(2, 3)], "no dimension is left"),
        ("Reshape", {"shape": (-4, 2)}, [(4,)], "two sizes"),
        ("Reshape", {"shape": (-5,)}, [(4,)], "neither a size nor a code"),
        ("squeeze", {"axis": (0,)}, [(2, 1)], "cannot squeeze axis 0"),
        ("transpose", {"axes": (0,)}, [(2, 1)], "axes has 1 entries"),
        ("Concat", {}, [(2, 3), (3, 3)], "cannot join (2, 3) and (3, 3) along axis 1"),
        ("SliceChannel", {"num_outputs": 2}, [(2, 3)], "2 equal parts"),
        ("slice_axis", {"axis": 0, "begin": 2, "end": 1}, [(3,)], "is empty"),
        ("slice_axis", {"axis": 0, "begin": 0, "end": 4}, [(3,)], "reaches outside"),
        ("broadcast_to", {"shape": (3,)}, [(2,)], "cannot broadcast (2,) to (3,)"),
        ("tile", {"reps": (-1,)}, [(2,)], "at least 0"),
        ("_arange", {"start": 3, "stop": 1}, [], "empty"),
        (
            "FullyConnected",
            {"num_hidden": 2},
            [(4, 3), (2, 5)],
            "weight: Shape inconsistent: expected shape (2, 3), but got (2, 5)",
        ),
        ("Convolution", {"kernel": (5,), "num_filter": 1}, [(1, 1, 3), None], "does not fit"),
        (
            "Convolution",
            {"kernel": (1,), "num_filter": 2, "num_group": 2},
            [(1, 3, 3), None],
            "3 channels",
        ),
        ("Pooling", {"kernel": (2,), "stride": (0,)}, [(1, 1, 3)], "stride must be at least 1"),
        ("Pooling", {"kernel": (2, 2)}, [(1, 1, 3)], "data needs 4 dimensions"),
        ("Pooling", {"kernel": (2,), "pool_type": "lp"}, [(1, 1, 3)], "p_value"),
        ("SoftmaxOutput", {}, [(2, 3), (3,)], "label: expected shape (2,), but got (3,)"),
        ("LinearRegressionOutput", {}, [(2, 3), (2,)], "label: expected shape (2, 3)"),
    ],
)
def test_errors_name_the_cause(harness, name, settings, shapes, message):
    with pytest.raises(MXNetError) as caught:
        harness(name, **settings).shapes(*shapes)
    assert message in str(caught.value)


def test_errors_carry_shapes_and_axes_as_data(harness):
    with pytest.raises(MXNetError) as caught:
        harness("squeeze", axis=(-2,)).shapes((2, 1))
    assert {Axis(0, 2), (2, 1)} <= set(caught.value.parts)


def test_mixed_dtypes_are_refused(harness):
    with pytest.raises(MXNetError, match="float32 and float64"):
        harness("broadcast_add").forward(floats([1]), np.ones(1))


def test_indices_out_of_range(harness):
    with pytest.raises(BadIndexError, match="index 2 is out of range"):
        harness("take", mode="raise").forward(floats([1, 2]), floats([2]))
    with pytest.raises(MXNetError, match="label 2 is out of range"):
        harness("softmax_cross_entropy").forward(floats([[1, 2]]), floats([2]))
    (taken,) = harness("take").forward(floats([1, 2]), floats([1e30, -np.inf, np.nan]))
    assert taken.tolist() == [2, 1, 1]


def test_integer_division_by_zero_gives_zero(harness):
    assert harness("elemwise_div").forward(np.array([5]), np.array([0]))[0].tolist() == [0]


def test_the_gradient_of_prod_at_a_zero(harness):
    subject = harness("prod", axis=(1,))
    subject.forward(floats([[2, 0, 3], [0, 0, 3]]))
    assert subject.backward([floats([1, 1])])[0].tolist() == [[0, 6, 0], [0, 0, 0]]


def test_a_sparse_gradient_lists_distinct_rows(harness):
    subject = harness("Embedding", input_dim=9, output_dim=1, sparse_grad=True)
    subject.forward(floats([7, 2, 7]), np.zeros((9, 1), np.float32))
    rows = subject.raw_backward([floats([[1], [2], [4]])])[1]
    assert (rows.indices.tolist(), rows.values.tolist(), rows.shape) == ([2, 7], [[2], [5]], (9, 1))
    assert subject.kernel.sparse_gradients() == (1,)


def test_batch_norm_updates_in_forward_and_leaves_gamma(harness):
    """OP-6."""
    gamma, mean, variance = floats([5]), floats([0]), floats([2])
    (output,) = harness("BatchNorm", eps=0).forward(
        floats([[1], [3]]), gamma, floats([0]), mean, variance
    )
    assert_allclose([*output.ravel(), *gamma, *mean, *variance], [-1, 1, 5, 0.2, 1.9], rtol=1e-6)


def test_dropout_scales_survivors_and_shares_draws(harness):
    subject, ones = harness("Dropout", p=0.75, axes=(-1,)), np.ones((4000, 2), np.float32)
    (output,) = subject.forward(ones)
    assert set(output.ravel()) == {0, 4}
    assert output.mean() == pytest.approx(1, abs=0.1)
    assert_array_equal(output[:, 0], output[:, 1])
    assert_array_equal(subject.backward([ones])[0], output)
    assert not harness("Dropout", p=1, mode="always").forward(ones, training=False)[0].any()


@pytest.mark.parametrize(
    ("name", "settings", "before", "after"),
    [
        ("sgd_update", {"lr": 1, "clip_gradient": 0}, [1, 4], [-3]),
        ("nag_mom_update", {"lr": 1, "momentum": 0.5, "wd": 1}, [1, 2, 2], [-3, -2]),
        ("_sparse_adagrad_update", {"lr": 1, "wd": 0.5, "clip_gradient": 3}, [2, 4, 16], [0.4, 25]),
        (
            "_adadelta_update",
            {"rho": 0.5, "epsilon": 0, "wd": 0.5, "rescale_grad": 2},
            [2, 1, 28, 9],
            [-0.5, 16, 5.625],
        ),
    ],
)
def test_updates_that_differ_from_mxnet(harness, name, settings, before, after):
    """OPT-7, OPT-8, OPT-16 and OPT-17: the new weight, then the states."""
    inputs = [floats([value]) for value in before]
    (weight,) = harness(name, **settings).forward(*inputs)
    assert_allclose(np.concatenate([weight, *inputs[2:]]), after, rtol=1e-6)


def test_traced_gradients_equal_plain_ones(operators, harness):
    traced = set()
    for operator in operators.values():
        if operator.topic in (
            "bulk_updates",
            "quantized",
        ):  # They mix dtypes, and have no gradients.
            continue
        subject, inputs = example(operator, harness, "float64")
        outputs = subject.forward(*inputs)
        heads = [np.full_like(output, 3) for output in outputs]
        results = subject.kernel.traced_backward(FUNCTIONS, heads[0], inputs, outputs[0])
        if results is not None:
            traced.add(operator.name)
            for result, plain in zip(results, subject.backward(heads), strict=True):
                assert_allclose(0 if result is None else result, plain, err_msg=operator.name)
    assert {"sin", "log", "elemwise_mul", "_power_scalar"} <= traced
    assert "broadcast_mul" not in traced


def test_softmax_output_can_use_its_head_gradient(harness):
    subject = harness("SoftmaxOutput", out_grad=True)
    subject.forward(floats([[0, 0]]), floats([0]))
    assert subject.kernel.needs_head_gradient
    assert subject.backward([floats([[2, 4]])])[0].tolist() == [[-1, 2]]


def test_norm_does_not_overflow_and_can_change_the_dtype(harness):
    (output,) = harness("norm", out_dtype="float64").forward(floats([3e30, 4e30]))
    assert_allclose(output, np.array([5e30]), rtol=1e-6, strict=True)


def test_same_pooling_keeps_every_window_that_starts_inside(harness):
    subject = harness("Pooling", kernel=(3,), stride=(2,), pooling_convention="same")
    (output,) = subject.forward(floats([[[0, 1, 2, 4, -3]]]))
    assert output.tolist() == [[[2, 4, -3]]]
    assert subject.backward([floats([[[1, 2, 3]]])])[0].tolist() == [[[0, 0, 1, 2, 3]]]
