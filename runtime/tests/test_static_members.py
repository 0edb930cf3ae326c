"""What only statically typed languages are offered, called by its key in the spec."""

import numpy as np
import pytest

import mxloom as mx
from mxloom._support.calls import call


@pytest.mark.parametrize(
    ("dtype", "operation", "number", "reflected", "expected"),
    [
        ("int32", "multiply", 0.5, False, np.float64([0.5, 1])),
        ("int32", "multiply", 2.0, False, np.int32([2, 4])),
        ("int32", "divide", 2.0, False, np.float64([0.5, 1])),
        ("int32", "divide", 2, False, np.int32([0, 1])),
        ("int32", "power", 0.0, False, np.int32([1, 1])),
        ("int32", "power", -1.0, False, np.float64([1, 0.5])),
        ("int32", "power", 3.0, True, np.float64([3, 9])),
        ("int32", "greater", 1.5, True, np.int32([1, 0])),
        ("int32", "multiply", 2.0**63, False, np.float64([2.0**63, 2.0**64])),
        ("uint8", "multiply", 0, False, np.uint8([0, 0])),
        ("uint8", "subtract", 255, True, np.uint8([254, 253])),
        ("uint8", "add", 256, False, np.int64([257, 258])),
        ("uint8", "add", -1, False, np.int64([0, 1])),
        ("bool", "add", 1, False, np.int64([2, 2])),
        ("float16", "subtract", 0.5, True, np.float16([-0.5, -1.5])),
    ],
)
def test_a_number_beside_integers_is_not_truncated(dtype, operation, number, reflected, expected):
    array, data = mx.nd.array([1, 2], dtype=dtype), mx.sym.var("data", dtype=dtype)
    result = call("NDArray.combine_exactly", array, operation, number, reflected)
    (in_graph,) = call("Symbol.combine_exactly", data, operation, number, reflected).eval(
        data=array
    )
    for each in (result, in_graph):
        np.testing.assert_array_equal(each.asnumpy(), expected, strict=True)


def test_in_place_arithmetic_refuses_what_the_array_cannot_hold():
    array = mx.nd.array([2, 4], dtype="int32")
    call("NDArray.combine_exactly_in_place", array, "subtract", mx.nd.array([0, -2], dtype="int32"))
    call("NDArray.combine_exactly_in_place", array, "divide", 2.0)
    with pytest.raises(ValueError, match=r"cannot hold 0\.5"):
        call("NDArray.combine_exactly_in_place", array, "multiply", 0.5)
    assert array.asnumpy().tolist() == [1, 3]


def test_a_predictor_answers_as_its_model_at_any_batch_size(tmp_path):
    net = mx.sym.BatchNorm(mx.sym.var("x"), eps=0, name="n")
    net = mx.sym.LinearRegressionOutput(net, name="y")
    weights = {"n_gamma": mx.nd.ones(1), "n_beta": mx.nd.ones(1)}
    states = {"n_moving_mean": mx.nd.ones(1), "n_moving_var": mx.nd.full(1, 4)}
    mx.model.save_checkpoint(prefix := str(tmp_path / "net"), 2, net, weights, states)
    files = [(tmp_path / name).read_bytes() for name in ("net-symbol.json", "net-0002.params")]
    predictors = [
        call("Predictor.new", net, weights, states, "x", mx.cpu(1)),
        call("Predictor.load", prefix, 2, "x", mx.cpu(1)),
        call("Predictor.from_bytes", *files, "x", mx.cpu(1)),
    ]
    weights["n_beta"][:] = 9
    for predictor in predictors:
        batches = [[[5.0]], [[1.0], [3.0]], [[7.0]]]
        outputs = [call("Predictor.predict", predictor, np.float32(each)) for each in batches]
        assert [each.asnumpy().tolist() for each in outputs] == [[[3]], [[1], [2]], [[4]]]
        assert outputs[0].context == mx.cpu(1)
    with pytest.raises(ValueError, match="the inputs are x, but the call gives z"):
        call("Predictor.predict_many", predictor, {"z": np.ones(1)})


@pytest.mark.parametrize(
    ("names", "cause"), [(["a"], "b: neither among"), (["c"], "without a value are a, b")]
)
def test_a_predictor_needs_a_value_for_every_variable(names, cause):
    difference = mx.sym.var("a") - mx.sym.var("b")
    with pytest.raises(ValueError, match=cause):
        call("Predictor.new", difference, {}, None, names)
    with pytest.raises(AssertionError, match="by name"):
        both = call("Predictor.new", difference, {}, None, ["a", "b"])
        call("Predictor.predict", both, np.ones(1))
