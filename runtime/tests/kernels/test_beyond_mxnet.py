"""Options that MXNet cannot run on a CPU, each against a simpler call that it can."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mxloom_runtime.core.errors import BadIndexError, MXNetError


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def test_a_sequence_ends_at_its_length(harness):
    settings = {"mode": "lstm", "state_size": 2, "num_layers": 2, "bidirectional": True}
    settings["state_outputs"] = True
    data, parameters, state = normal(4, 2, 3), normal(240), normal(4, 2, 2)
    together = harness("RNN", use_sequence_length=True, **settings).forward(
        data, parameters, state, -state, np.array([4, 2])
    )
    alone = harness("RNN", **settings).forward(
        data[:2, 1:], parameters, state[:, 1:], -state[:, 1:]
    )
    assert not together[0][2:, 1].any()
    for found, expected in zip([together[0][:2], *together[1:]], alone, strict=True):
        assert_allclose(found[:, 1:], expected)


def test_an_lstm_clips_its_cell(harness):
    limits = {"lstm_state_clip_min": -0.25, "lstm_state_clip_max": 0.5}
    subject = harness("RNN", mode="lstm", state_size=1, num_layers=1, state_outputs=True, **limits)
    zeros = np.zeros((1, 2, 1))
    cell = subject.forward(zeros, np.zeros(16), zeros, np.array([[[9.0], [-9.0]]]))[2]
    assert cell.ravel().tolist() == [0.5, -0.25]


def test_an_rnn_drops_out_between_layers_in_training_alone(harness):
    subject = harness("RNN", mode="rnn_relu", state_size=1, num_layers=2, p=0.75)
    inputs = np.ones((1, 999, 1)), np.array([1.0, 0, 1, 0, 0, 0, 0, 0]), np.zeros((2, 999, 1))
    assert set(subject.forward(*inputs)[0].ravel()) == {0, 4}
    assert set(subject.forward(*inputs, training=False)[0].ravel()) == {1}


def test_both_directions_share_the_unknown_parameters(harness):
    shapes, _ = harness("_rnn_param_concat", dim=0).shapes((-1,), (4,), (-1,), outputs=[(16,)])
    assert shapes == [(6,), (4,), (6,)]


def test_convolution_with_the_channels_last(harness):
    settings = {"kernel": (2, 3), "num_filter": 6, "num_group": 2, "stride": (2, 1)}
    data, weight, bias = normal(2, 4, 5, 7), normal(6, 2, 2, 3), normal(6)
    (plain,) = harness("Convolution", **settings).forward(data, weight, bias)
    subject = harness("Convolution", layout="NHWC", **settings)
    (last,) = subject.forward(np.moveaxis(data, 1, -1), np.moveaxis(weight, 1, -1), bias)
    assert_allclose(last, np.moveaxis(plain, 1, -1))
    assert subject.shapes((2, 5, 7, 4), None, None)[0][1:] == [(6, 2, 3, 2), (6,)]


def test_deconvolution_is_the_gradient_of_convolution(harness):
    settings = {"kernel": (2, 2, 1), "stride": (1, 2, 2), "dilate": (2, 1, 1), "no_bias": True}
    convolution = harness("Convolution", num_filter=3, **settings)
    weight = normal(3, 2, 2, 2, 1)
    head = normal(*convolution.forward(normal(1, 2, 4, 5, 3), weight)[0].shape)
    (output,) = harness("Deconvolution", num_filter=2, adj=(0, 1, 0), **settings).forward(
        head, weight
    )
    assert_allclose(output, convolution.backward([head])[0])


def test_random_slopes_fill_their_range_in_training(harness):
    subject = harness("LeakyReLU", act_type="rrelu", lower_bound=0.25, upper_bound=0.75)
    (drawn,) = subject.forward(-np.ones(999))
    assert_allclose([drawn.min(), drawn.max()], [-0.75, -0.25], atol=0.01)
    assert_array_equal(subject.forward(-np.ones(2), training=False)[0], [-0.5, -0.5])


@pytest.mark.parametrize(("narrow", "dtype"), [(False, "float32"), (True, "float16")])
def test_multicast_chooses_a_dtype(harness, narrow, dtype):
    subject = harness("amp_multicast", num_outputs=2, cast_narrow=narrow)
    outputs = subject.forward(np.ones(1, "float16"), np.ones(2, "float32"))
    assert [output.dtype for output in outputs] == [dtype, dtype]


def test_reductions_leave_out_nan(harness):
    for name, total, slopes in (("nansum", 5, [1, 0, 1]), ("nanprod", 6, [3, 0, 2])):
        subject = harness(name)
        assert subject.forward(np.array([2, np.nan, 3]))[0].tolist() == [total]
        assert subject.backward([np.ones(1)])[0].tolist() == slopes
    assert harness("all_finite").forward(np.array([1, np.inf]))[0].tolist() == [0]


@pytest.mark.parametrize(
    ("name", "settings", "inputs", "message"),
    [
        ("gather_nd", {}, [[1, 2], [[2]]], "index 2 is out of range"),
        ("SequenceLast", {"use_sequence_length": True}, [[[1]], [2]], "holds 2"),
        ("CTCLoss", {}, [[[[0, 0]]], [[2]]], "label 2 is out of range"),
        ("_linalg_potrf", {}, [[[-1]]], "not positive definite"),
        ("_linalg_inverse", {}, [[[0]]], "singular"),
        ("_sample_gamma", {}, [[1], [0]], "above 0"),
        (
            "ROIPooling",
            {"pooled_size": (1, 1), "spatial_scale": 1},
            [[[[[1]]]], [[1] * 5]],
            "below 1",
        ),
    ],
)
def test_values_that_do_not_fit_are_named(harness, name, settings, inputs, message):
    with pytest.raises((MXNetError, BadIndexError), match=message):
        harness(name, **settings).forward(*(np.array(values, "float32") for values in inputs))
