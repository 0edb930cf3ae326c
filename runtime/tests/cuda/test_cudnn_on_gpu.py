"""What goes to cuDNN, against the CPU, and what stays on our own kernels."""

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import mxloom as mx
from mxloom import autograd, nd
from mxloom_runtime.abi import log
from mxloom_runtime.backends.features import features
from mxloom_runtime.operators import table

pytestmark = [pytest.mark.cuda, pytest.mark.usefixtures("survey")]
generated = settings(
    max_examples=15,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
TOLERANCES = {"float16": 1e-2, "float32": 1e-4, "float64": 1e-10}
each_dtype = pytest.mark.parametrize("dtype", TOLERANCES)
small, GPU = st.integers(1, 3), mx.gpu(0)
MODES = ("rnn_relu", "rnn_tanh", "lstm", "gru")


def normal(dtype, *shapes):
    random = np.random.default_rng(0)
    return [random.standard_normal(shape).astype(dtype) for shape in shapes]


@pytest.fixture
def compare(comparison, first):
    def check(name, inputs, training=True, **chosen):
        kernel = table.operation(name, chosen).kernel
        comparison(kernel, inputs, first, training).check(TOLERANCES[inputs[0].dtype.name])

    return check


@st.composite
def windows(draw):
    rank = draw(st.integers(1, 2))

    def sizes(least, most):
        return draw(st.tuples(*[st.integers(least, most)] * rank))

    window = {"kernel": sizes(1, 3), "stride": sizes(1, 3), "pad": sizes(0, 2)}
    return sizes(5, 9), window, sizes(1, 2)


@each_dtype
@generated
@given(windows(), small, small, small, small)
def test_convolution_and_its_transpose(dtype, compare, shape, batch, groups, inner, outer):
    (sizes, window, dilate), filters = shape, groups * outer
    chosen = {"num_filter": filters, "num_group": groups, "dilate": dilate, **window}
    data = batch, groups * inner, *sizes
    compare(
        "Convolution", normal(dtype, data, (filters, inner, *window["kernel"]), filters), **chosen
    )
    inputs = normal(dtype, data, (groups * inner, outer, *window["kernel"]), filters)
    compare("Deconvolution", inputs, no_bias=False, **chosen)


@each_dtype
@generated
@given(windows(), st.sampled_from(["valid", "full"]), st.sampled_from([None, False, True]))
def test_pooling(dtype, compare, shape, convention, counts_padding):
    sizes, window, _ = shape
    # Whole numbers, so that maxima are often equal.
    data = normal(dtype, (2, 3, *sizes))[0].round()
    compare("Pooling", [data], pooling_convention=convention, **window)
    chosen = {"pool_type": "avg", "count_include_pad": counts_padding}
    compare("Pooling", [data], pooling_convention=convention, **chosen, **window)
    compare("Pooling", [data], global_pool=True, **chosen)


def test_the_maxima_of_nans_and_infinities(compare):
    data = np.array([[[1, np.nan, -np.inf, -np.inf, np.inf, 2]]], "f")
    compare("Pooling", [data], kernel=(2,), stride=(2,))


@each_dtype
@generated
@given(small, st.integers(2, 40), st.booleans(), st.booleans(), st.sampled_from([1, 1e-3]))
def test_batch_norm(dtype, compare, channels, inner, training, fixed, spread):
    *parameters, variance = normal(np.promote_types(dtype, "float32"), *[channels] * 4)
    inputs = [normal(dtype, (2, channels, inner))[0] * spread, *parameters, variance**2]
    compare("BatchNorm", inputs, training, fix_gamma=fixed, momentum=0.5)


def recurrent_inputs(dtype, mode, layers=1, directions=1, **chosen):
    chosen |= {"mode": mode, "state_size": 3, "num_layers": layers, "state_outputs": True}
    chosen["bidirectional"] = directions == 2
    shapes = mx.sym.RNN(mx.sym.var("data"), **chosen).infer_shape(data=(4, 2, 5))[0]
    return [each / 2 for each in normal(dtype, *shapes)], chosen


@each_dtype
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("layers", "training"), [(1, False), (2, True)])
def test_recurrent_layers(dtype, mode, layers, training, compare):
    inputs, chosen = recurrent_inputs(dtype, mode, layers, directions=layers)
    compare("RNN", inputs, training, **chosen)


def test_a_recurrent_layer_goes_backward_twice():
    arrays, chosen = recurrent_inputs("float32", "lstm")
    inputs = [nd.array(each, GPU) for each in arrays]
    inputs[1].attach_grad()
    with autograd.record():
        output = nd.RNN(*inputs, **chosen)[0]
    output.backward(retain_graph=True)
    once = inputs[1].grad.asnumpy()
    output.backward(output * 0 + 2)
    assert once.any()
    assert_allclose(inputs[1].grad.asnumpy(), 2 * once, 1e-5)


IMAGES, FILTERS = (2, 2, 5, 5), (2, 2, 3, 3)
CONVOLVED = {"kernel": (3, 3), "num_filter": 2, "no_bias": True}
CONVOLUTIONS = {"ConvolutionForward", "ConvolutionBackwardData", "ConvolutionBackwardFilter"}
NORMALIZATIONS = {"BatchNormalizationForwardTraining", "BatchNormalizationBackward"}
RECURRENCES = {"RNNForward", "RNNBackwardData_v8", "RNNBackwardWeights_v8"}


def computed(devices):
    names = {name.removeprefix("cudnn") for name in devices.events if name.startswith("cudnn")}
    return {name for name in names if not name.startswith(("Create", "Destroy", "Set", "Get"))}


@pytest.mark.parametrize(
    ("name", "shapes", "chosen", "expected"),
    [
        ("Convolution", [IMAGES, FILTERS], CONVOLVED, CONVOLUTIONS),
        ("Deconvolution", [IMAGES, FILTERS], CONVOLVED, CONVOLUTIONS),
        ("Pooling", [IMAGES], {"kernel": (2, 2)}, {"PoolingForward"}),
        (
            "Pooling",
            [IMAGES],
            {"kernel": (2, 2), "pad": (1, 1), "pool_type": "avg"},
            {"PoolingForward", "PoolingBackward"},
        ),
        ("Pooling", [IMAGES], {"kernel": (2, 2), "pad": (2, 2)}, set()),
        (
            "Pooling",
            [IMAGES],
            {"kernel": (2, 2), "stride": (2, 2), "pooling_convention": "full"},
            set(),
        ),
        ("BatchNorm", [IMAGES, 2, 2, 2, 2], {}, NORMALIZATIONS),
        ("BatchNorm", [IMAGES, 2, 2, 2, 2], {"use_global_stats": True}, set()),
    ],
)
def test_what_cudnn_is_given(name, shapes, chosen, expected, compare, devices):
    inputs = list(map(np.abs, normal("float32", *shapes)))
    compare(name, inputs, **chosen, cudnn_off=True)
    assert not computed(devices)
    compare(name, inputs, **chosen)
    assert computed(devices) == expected


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [
        ({}, RECURRENCES),
        ({"projection_size": 2}, set()),
        ({"lstm_state_clip_min": -0.1, "lstm_state_clip_max": 0.1}, set()),
    ],
)
def test_which_recurrent_layers_cudnn_is_given(chosen, expected, compare, devices):
    inputs, chosen = recurrent_inputs("float32", "lstm", **chosen)
    compare("RNN", inputs, **chosen)
    assert computed(devices) == expected


def test_a_convolution_that_cudnn_refuses_runs_on_our_kernels(compare, survey, devices):
    survey.cupy.libraries["cudnn"].refuses_convolutions = True
    compare("Convolution", normal("float32", IMAGES, FILTERS), **CONVOLVED)
    assert devices.events["unfold"] and devices.events["fold"] and not computed(devices)


@pytest.mark.parametrize(
    "chosen",
    [
        {"target_shape": (6, 7)},
        {"target_shape": (10, 9), "stride": (2, 2)},
        {"adj": (2, 1), "stride": (3, 3)},
    ],
    ids=str,
)
@pytest.mark.parametrize("refuses", [False, True])
def test_a_deconvolution_fills_any_output(chosen, refuses, compare, survey, devices):
    survey.cupy.libraries["cudnn"].refuses_convolutions = refuses
    compare("Deconvolution", normal("float32", IMAGES, FILTERS), **CONVOLVED, **chosen)


def test_a_view_may_start_at_any_address():
    data, weight = normal("float32", (3, 1, 3, 3), (2, 1, 3, 3))
    found = [
        nd.Convolution(nd.array(data, each)[1:], nd.array(weight, each), **CONVOLVED).asnumpy()
        for each in (GPU, mx.cpu())
    ]
    assert_allclose(*found, 1e-5)


def test_an_algorithm_is_chosen_once(compare, devices):
    for _ in range(2):
        compare("Convolution", normal("float32", IMAGES, FILTERS), **CONVOLVED)
    assert devices.events["cudnnGetConvolutionForwardAlgorithm_v7"] == 1


@pytest.mark.parametrize("is_installed", [False, True])
def test_without_cudnn_our_kernels_run_after_one_warning(
    is_installed, compare, survey, devices, without, monkeypatch
):
    heard, mock = [], survey.cupy.libraries["cudnn"]
    if is_installed:
        mock.create = lambda _: mock.c.CUDNN_STATUS_NOT_SUPPORTED
    else:
        without("cudnn")
    assert features()["CUDNN"] == is_installed
    monkeypatch.setattr(log, "_handler", lambda level, message: heard.append(message))
    for _ in range(2):
        compare("Convolution", normal("float32", IMAGES, FILTERS), **CONVOLVED)
    assert devices.events["unfold"]
    assert len(heard) == 1 and heard[0].startswith("gpu(0) is slower without cuDNN (install ")
