"""The checks of `test_utils`: what each accepts, what it refuses, and what it says."""

import contextlib
import itertools
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mxloom as mx
from mxloom import test_utils as utilities

X, ONE, OTHER = mx.sym.var("x"), np.ones(1), mx.cpu(1)
RUNS = [{"ctx": mx.cpu(), "x": (1,), "type_dict": {"x": each}} for each in ("float32", "float64")]


def passes(check, *given, **named):
    try:
        return check(*given, **named) is not False
    except AssertionError:
        return False


def with_slopes(real, claimed):
    """A graph whose gradient is not that of its output."""
    return mx.sym.BlockGrad(X * (real - claimed)) + X * claimed


class Setting(mx.optimizer.Optimizer):
    """Gives the weight and its state fixed values, and notes what it is given."""

    def __init__(self, weight=1, state=1, first_state=1):
        super().__init__()
        self.values, self.seen = (weight, state, first_state), []

    def create_state(self, index, weight):
        return mx.nd.full(1, self.values[2], dtype="float64")

    def update(self, index, weight, grad, state):
        self.seen.append((index, weight.stype, grad.stype, weight.dtype, weight.shape))
        self.first_weight = weight.asnumpy()
        weight[:], state[:] = self.values[:2]


def optimizers(first, second, **settings):
    utilities.compare_optimizer(Setting(**first), Setting(**second), (1,), "float64", **settings)


def hybridized(eager, traced, *given, **settings):
    def build():
        return mx.gluon.nn.HybridLambda(lambda F, x: (eager if F is mx.nd else traced)(F, x))  # noqa: N803

    inputs = [mx.nd.ones(1, dtype="float64")]
    utilities.check_gluon_hybridize_consistency(build, inputs, *given, **settings)
    assert inputs[0].grad is None


def constant(value):
    return lambda _, x: x * 0 + value


def sloped(slope):
    return lambda F, x: (x - F.BlockGrad(x)) * slope  # noqa: N803


CHECKS = {
    **{
        name: lambda a, b, name=name, **t: getattr(utilities, name)([a], mx.nd.array([b]), **t)
        for name in (
            *("almost_equal", "assert_almost_equal", "assert_allclose"),
            *("assert_almost_equal_with_err", "assert_almost_equal_ignore_nan"),
        )
    },
    "tuples": lambda a, b, **t: utilities.compare_ndarray_tuple((a, 1, None), (b, None), **t),
    "forward": lambda a, b, **t: utilities.check_symbolic_forward(X * b, [ONE], [[a]], **t),
    "backward": lambda a, b, **t: utilities.check_symbolic_backward(X * b, [ONE], [ONE], [a], **t),
    "consistency": lambda a, b, **t: utilities.check_consistency([X * 0 + a, X * 0 + b], RUNS, **t),
    "weights": lambda a, b, **t: optimizers({"weight": a}, {"weight": b}, **t),
    "states": lambda a, b, **t: optimizers({"state": a}, {"state": b}, **t),
    "hybridized": lambda a, b, **t: hybridized(constant(a), constant(b), **t),
    "its gradient": lambda a, b, **t: hybridized(sloped(a), sloped(b), **t),
    "in NumPy": lambda a, b, **t: hybridized(constant(a), constant(a), lambda x: x.dot(x) * b, **t),
}


@pytest.mark.parametrize("name", CHECKS)
def test_a_difference_may_be_atol_plus_rtol_times_the_second_value(name):
    cases = [(1, 2, 0.6, 0), (2, 1, 0.6, 0), (0, 0.5, 0, 0.6), (10, 11, 0, 0.6)]
    found = [passes(CHECKS[name], a, b, rtol=rtol, atol=atol) for a, b, rtol, atol in cases]
    assert found == [True, False, True, False]


@pytest.mark.parametrize(
    ("check", "rtol", "atol"),
    [
        (lambda a, b: utilities.assert_allclose([a], [b]), 1e-7, 0),
        (lambda a, b: utilities.almost_equal(np.float32(a), np.float32(b)), 1e-5, 1e-20),
        (CHECKS["weights"], 1e-4, 1e-5),
        (CHECKS["its gradient"], 1e-4, 1e-4),
    ],
)
def test_the_default_tolerances_are_mxnets(check, rtol, atol):
    assert [passes(check, 1e3 * (1 + share * rtol), 1e3) for share in (0.8, 1.2)] == [True, False]
    assert [passes(check, share * atol, 0.0) for share in (0.8, 1.2)] == [True, not atol]


@pytest.mark.parametrize("name", ["assert_almost_equal_with_err", "backward", "consistency"])
def test_nan_equals_itself_only_on_request(name):
    found = [passes(CHECKS[name], np.nan, np.nan, **each) for each in ({}, {"equal_nan": True})]
    assert found == [False, True]


def test_plain_comparisons():
    assert utilities.same(mx.nd.ones(2), [1, 1]) is True
    assert passes(utilities.assert_almost_equal_with_err, np.ones(2), ONE)
    assert utilities.get_tolerance(ONE, None, {}) == 0
    for value in (0, 1):
        assert not utilities.same_array(mx.nd.full(1, value), mx.nd.full(1, value))
    assert utilities.collapse_sum_like(np.ones((2, 1)), [1]).tolist() == [2]
    assert utilities.assign_each([1], None).shape == utilities.assign_each2([1], 2, None).shape


@pytest.mark.parametrize(
    ("a", "b", "place"),
    [
        (np.uint8([1, 9, 4]), np.uint8([2, 6, 9]), 2),
        ([1, np.nan, 9], [2, 1, 1], 1),
        ([1e6, 1, 9], [1e6 + 9, 1.5, 9], 1),
        ([np.inf, 1], [np.inf, 2], 1),
    ],
)
@pytest.mark.filterwarnings("error")
def test_the_largest_error_is_among_those_out_of_tolerance(a, b, place):
    for check in (utilities.assert_almost_equal, utilities.assert_almost_equal_with_err):
        with pytest.raises(
            AssertionError, match=rf"largest error is at \({place},\): a={a[place]}"
        ):
            check(a, b)


def test_ten_mismatches_are_listed():
    for check in (utilities.assert_almost_equal, utilities.assert_almost_equal_with_err):
        with pytest.raises(AssertionError) as caught:
            check(np.zeros(12), np.ones(12))
        assert str(caught.value).count("an error is at") == 10


def test_a_wrong_output_or_gradient_is_named():
    with pytest.raises(AssertionError, match="EXPECTED_x and FORWARD_x"):
        utilities.check_symbolic_forward(X, [ONE], [[2]])
    with pytest.raises(AssertionError, match="EXPECTED_x and BACKWARD_x"):
        CHECKS["backward"](1, 2)
    with pytest.raises(ValueError, match=r"takes \['x'\], but was given \['x', 'y'\]"):
        utilities.check_symbolic_forward(X, {"x": ONE, "y": ONE}, [ONE])


def test_finite_differences_take_both_tolerances():
    def check(real, claimed, **tolerances):
        graph = with_slopes(real, claimed)
        return passes(utilities.check_numeric_gradient, graph, [ONE], **tolerances)

    np.random.seed(0)
    assert check(1, 2, rtol=0.6, atol=0) and not check(2, 1, rtol=0.6, atol=0)
    assert check(0, 0.5, rtol=0, atol=0.6) and not check(0, 7, rtol=0, atol=0.6)


def test_no_head_gradient_is_so_small_that_it_hides_an_error():
    with pytest.raises(AssertionError, match="40 of 40 elements"):
        utilities.check_numeric_gradient(with_slopes(0, 1), [np.ones(40)], rtol=0, atol=0.0999)


def test_the_step_of_a_finite_difference():
    # A central difference of a cube at 0 is the square of half the step.
    cube = (X**3).bind(mx.cpu(), [mx.nd.zeros(1, dtype="float64")])
    assert_allclose(utilities.numeric_grad(cube, {"x": [0]})["x"], 0.5e-4**2, 1e-5)


def test_a_numeric_gradient_is_of_the_first_output_at_the_given_place():
    y = mx.sym.var("y")
    executor = mx.sym.Group([X * y, X]).simple_bind(mx.cpu(), x=(1,), y=(1,))
    found = utilities.numeric_grad(executor, {"x": [2], "y": [3]}, eps=0.5)
    assert {name: each.tolist() for name, each in found.items()} == {"x": [3], "y": [2]}
    assert utilities.numeric_grad(executor, {"x": [1e9]})["x"] == 0
    sparse = (X * 2).bind(mx.cpu(), [mx.nd.ones((1, 1)).tostype("csr")])
    assert utilities.numeric_grad(sparse, {"x": [[1]]}, eps=0.5)["x"] == 2


class Noting(mx.operator.CustomOp):
    """Doubles its input only while training, multiplies it by its state, and changes that."""

    def forward(self, is_train, req, in_data, out_data, aux):
        self.slope = aux[0] * (1 + is_train)
        self.assign(out_data[0], req[0], in_data[0] * self.slope)
        PASSES.append((is_train, in_data[0].context, in_data[0].asnumpy(), aux[0].asnumpy()))
        aux[0] += is_train

    def backward(self, req, out_grad, in_data, out_data, in_grad, aux):
        self.assign(in_grad[0], req[0], out_grad[0] * self.slope)
        HEADS.append(out_grad[0].asnumpy())


@mx.operator.register("noting_its_passes")
class NotingProp(mx.operator.CustomOpProp):
    def list_auxiliary_states(self):
        return ["state"]

    def infer_shape(self, in_shape):
        return in_shape, in_shape, in_shape

    def create_operator(self, ctx, shapes, dtypes):
        return Noting()


PASSES, HEADS = [], []


@pytest.fixture
def noting():
    PASSES.clear(), HEADS.clear()
    return mx.sym.Custom(X, op_type="noting_its_passes", name="n")


def test_gradients_are_checked_in_training_mode_with_the_given_states(noting):
    settings = {"aux_states": [ONE * 3], "ctx": OTHER}
    utilities.check_symbolic_backward(noting, [ONE], {"n_output": ONE}, [ONE * 6], **settings)
    utilities.check_symbolic_forward(noting, [ONE], [ONE * 3], **settings)
    utilities.check_numeric_gradient(noting, [ONE], **settings)
    assert {each[1] for each in PASSES} == {OTHER}
    check = utilities.check_numeric_gradient
    assert not passes(check, noting, [ONE], use_forward_train=False, **settings)
    executor = noting.simple_bind(mx.cpu(), x=(1,))
    assert utilities.numeric_grad(executor, {"x": ONE}, {"n_state": ONE * 3}, 0.5)["x"] == 6


def test_inputs_are_given_a_context_and_a_dtype():
    graph = mx.sym.Group([X, X * 2])
    (output, _) = utilities.check_symbolic_forward(graph, [[1.0]], [ONE], dtype="asnumpy")
    assert output.dtype == np.float64
    (output,) = utilities.check_symbolic_forward(X, [[1.0]], [ONE], dtype="float16")
    assert output.dtype == np.float16
    assert utilities.simple_forward(X * 2, OTHER, x=ONE) == 2
    gradients = utilities.check_symbolic_backward(X * mx.sym.var("y"), [ONE] * 2, [ONE], [ONE])
    assert list(gradients) == ["x"]


def test_every_run_gets_the_same_inputs_states_and_head_gradients(noting):
    runs = [{"ctx": each, "x": (500,)} for each in (mx.cpu(), OTHER)]
    found = utilities.check_consistency(noting, runs, aux_params={"n_state": 3})
    (first, _, values, _), (second, context, again, _) = PASSES
    assert first and second and context == OTHER and (values == again).all()
    assert_allclose([HEADS[0].min(), HEADS[0].max()], [-1, 1], 0.05)
    assert_allclose(found["x"], HEADS[1] * 6)
    assert list(utilities.check_consistency(noting, runs, grad_req="null")) == ["n_output"]
    assert not PASSES[-1][0] and not PASSES[-1][3].any()


def test_an_inconsistency_may_only_be_printed(capsys):
    first, second = mx.sym.relu(X * 0, name="first"), X * 0 + 2
    found = utilities.check_consistency([first, second], RUNS, raise_on_err=False)
    assert found["first_output"] == 2 and "first_output of run 0" in capsys.readouterr().err


def test_the_states_of_optimizers_are_compared_before_and_after_the_step():
    for second in ({"first_state": 2}, {"state": 2}):
        assert not passes(optimizers, {}, second)
        assert passes(optimizers, {}, second, compare_states=False)


def test_the_reference_optimizer_gets_dense_arrays():
    first, second = Setting(), Setting()
    utilities.compare_optimizer(first, second, (3, 2), "float64", "default", "row_sparse")
    utilities.compare_optimizer(first, second, [(2,)], "float16")
    assert first.seen[0] == (0, "default", "default", np.float64, (3, 2))
    assert second.seen == [
        (0, "default", "row_sparse", np.float64, (3, 2)),
        (0, "default", "default", np.float16, (2,)),
    ]


def test_a_block_is_initialized_and_its_gradient_may_be_left_out():
    utilities.check_gluon_hybridize_consistency(lambda: mx.gluon.nn.Dense(1), [mx.nd.ones((1, 1))])
    assert passes(hybridized, sloped(1), sloped(2), test_grad=False)


@pytest.mark.parametrize(("settings", "count"), [({}, 21), ({"N": 2, "typ": "forward"}, 3)])
def test_speed_is_the_mean_time_after_a_warm_up(noting, monkeypatch, settings, count):
    monkeypatch.setattr(time, "perf_counter", lambda: 5 + 3 * len(PASSES))
    assert utilities.check_speed(noting, {"x": ONE * 7}, OTHER, **settings) == 3
    assert [each[:3] for each in PASSES] == [(not settings, OTHER, 7)] * count
    assert len(HEADS) == (0 if settings else count)


def test_moments_may_be_three_standard_errors_off():
    def alternating(count):
        return np.resize([-1.0, 1.0], count)

    means = [utilities.mean_check(alternating, mu, 2, 4) for mu in (2.9, 3.0)]
    # The sample variance is 4/3, and the bound lies at (4/3 / (1 + 3 * sqrt(2/3))) ** 0.5.
    deviations = [utilities.var_check(alternating, sigma, 4) for sigma in (0.625, 0.618)]
    assert means == deviations == [True, False]
    assert {*map(type, means + deviations)} == {bool}


def test_a_generator_is_asked_for_a_million_samples():
    asked = []

    def generator(count):
        asked.append(count)
        return np.array([[1], [0]])

    utilities.mean_check(generator, 0, 1), utilities.var_check(generator, 1)
    assert utilities.chi_square_check(generator, [0, 1], [0.5] * 2)[1].tolist() == [1, 1]
    with contextlib.suppress(AssertionError):
        utilities.verify_generator(generator, [0, 1], [0.5] * 2, nrepeat=1)
    assert asked == [10**6] * 4


def test_one_of_five_trials_must_pass_at_five_percent():
    def verify(*zeros):
        counts = itertools.chain(zeros, itertools.repeat(0))
        draw = lambda count: np.arange(count) >= next(counts)  # noqa: E731
        return passes(utilities.verify_generator, draw, [0, 1], [0.5] * 2, 100)

    # Of 100 fair draws, 41 zeros have the p-value 0.072, and 40 have 0.046.
    assert verify(41) and not verify(40) and not verify(0, 0, 0, 0, 0, 50)


def test_only_the_requested_gradients_are_compared():
    graph = mx.sym.elemwise_mul(X, mx.sym.var("y"), name="p")
    found = utilities.check_consistency(graph, RUNS, grad_req={"y": "write"})
    assert sorted(found) == ["p_output", "y"]
    gradients = utilities.check_symbolic_backward(X * 2, [ONE], [ONE], [ONE * 2], ctx=OTHER)
    assert gradients["x"].context == OTHER
