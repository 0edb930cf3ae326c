"""Models that are turned into int8, beside the same in float32."""

import json

import numpy as np
import pytest

import mxloom as mx
from mxloom.contrib import quantization

IMAGES = np.random.RandomState(0).uniform(-1, 1, (6, 2, 3, 3)).astype("float32")
IMAGES[4:] *= 5


@pytest.fixture
def net():
    mx.random.seed(0)
    net = mx.gluon.nn.HybridSequential(prefix="")
    net.add(mx.gluon.nn.Conv2D(4, 2, activation="relu", prefix="conv_"))
    net.add(mx.gluon.nn.Dense(3, prefix="dense_"))
    net.initialize(mx.init.Normal(0.5))
    net(mx.nd.array(IMAGES))
    return net


def nodes(symbol, operator):
    return [each for each in json.loads(symbol.tojson())["nodes"] if operator in each["op"]]


def ranges(symbol):
    settings = (each["attrs"] for each in nodes(symbol, "quantize_v2"))
    return [[float(each[f"{end}_calib_range"]) for end in ("min", "max")] for each in settings]


def quantized(net, **settings):
    params = {name: each.data() for name, each in net.collect_params().items()}
    batches = mx.io.NDArrayIter(IMAGES, batch_size=2)
    batches.next()
    settings = {"calib_data": batches, **settings}
    return quantization.quantize_model(net(mx.sym.var("data")), params, {}, **settings)


@pytest.mark.parametrize("count", [None, 3, 4])
def test_naive_ranges_are_those_of_the_samples(net, count):
    graph, params, _ = quantized(net, calib_mode="naive", num_calib_examples=count)
    seen = IMAGES[: count and 4]
    hidden = net[0](mx.nd.array(seen)).asnumpy()
    np.testing.assert_allclose(ranges(graph), [[seen.min(), seen.max()], [0, hidden.max()]], 1e-5)
    assert not any("out_type" in each["attrs"] for each in nodes(graph, "quantize_v2"))
    assert sorted(params) == sorted(set(graph.list_arguments()) - {"data"})
    assert params["conv_weight_quantize"].dtype == np.int8
    found, expected = graph.eval(data=mx.nd.array(seen), **params)[0], net(mx.nd.array(seen))
    assert abs(found - expected).max() < 0.05 * abs(expected).max()


def test_entropy_ranges_are_symmetric_unless_nothing_is_negative(net):
    graph = quantized(net, quantized_dtype="uint8")[0]
    (low, high), (floor, ceiling) = ranges(graph)
    assert 0 < high == -low <= 1.01 * abs(IMAGES).max() and floor == 0 < ceiling
    assert {each["attrs"]["out_type"] for each in nodes(graph, "quantize_v2")} == {"auto"}


@pytest.mark.parametrize(
    ("settings", "layers"),
    [
        ({}, ["conv", "dense"]),
        ({"exclude_layers": ["conv_fwd"]}, ["dense"]),
        ({"exclude_layers_match": ["^de"], "calib_mode": "naive"}, ["conv"]),
        (
            {"exclude_operators": ["Convolution"], "data_shapes": [("data", (1, 2, 3, 3))]},
            ["dense"],
        ),
    ],
)
def test_a_block_keeps_the_excluded_layers(net, settings, layers):
    loader = mx.gluon.data.DataLoader(mx.gluon.data.ArrayDataset(IMAGES, np.zeros(6)), 4)
    block = quantization.quantize_net(net, calib_data=loader, **settings)
    names = [each["name"] for each in nodes(block(mx.sym.var("data")), "_quantized_")]
    assert [name.split("_")[-2] for name in names] == layers
    expected = net(mx.nd.array(IMAGES))
    assert abs(block(mx.nd.array(IMAGES)) - expected).max() < 0.05 * abs(expected).max()


def test_a_graph_is_calibrated_with_its_original_parameters(net):
    params = {name: each.data() for name, each in net.collect_params().items()}
    graph, converted, *_ = quantization.quantize_graph(net(mx.sym.var("data")), params, {})
    again = quantization.calib_graph(graph, params, {}, None)[1]
    assert again.keys() == converted.keys()
    assert all((again[name] == each).asnumpy().all() for name, each in converted.items())


def test_a_histogram_grows_by_bins_of_the_same_width():
    old = np.array([1, 2]), None, -0.5, 1.0, 1.0
    counts, edges, *limits = quantization.combine_histogram(old, [-2.5, 0.5], -2.5, 0.5, 2.5)
    assert (counts.tolist(), edges.tolist()) == ([1, 0, 1, 3, 0, 0], [-3, -2, -1, 0, 1, 2, 3])
    assert limits == [-2.5, 1, 3]
    assert quantization.combine_histogram(old, [0.5], 0.5, 0.5, 0.5)[0].tolist() == [1, 3]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"calib_mode": "some"}, "calib_mode is"),
        ({"quantized_dtype": "int4"}, "quantized_dtype is"),
        ({"calib_data": None}, "needs calib_data"),
        ({"calib_data": [mx.nd.array(IMAGES * np.inf)]}, "not finite"),
    ],
)
def test_bad_input_is_refused(net, settings, cause):
    with pytest.raises(ValueError, match=cause):
        quantized(net, **settings)


def collected(mode, *batches):
    layer = mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=1, no_bias=True, name="fc")
    graph, *_, collector = quantization.quantize_graph(layer, {}, {}, calib_mode=mode)
    for batch in batches:
        collector.collect("data", mx.nd.array(batch))
    return collector, graph


def test_a_histogram_of_wide_bins_grows_by_as_many_as_it_needs():
    old = np.array([1, 2]), None, -4, 4, 4
    counts, edges, *_ = quantization.combine_histogram(old, [9], 9, 9, 9)
    assert (counts.tolist(), edges[-1]) == ([0, 0, 1, 2, 0, 1], 12)


@pytest.mark.parametrize(("outlier", "bins"), [(-1.9, 15203), (-2.5, 8001), (-1e6, 8001)])
def test_an_outlier_widens_the_bins_once_their_number_would_double(monkeypatch, outlier, bins):
    def calibrate(_, counts, edges):
        histograms.append((counts.asnumpy(), edges.asnumpy()))
        return [mx.nd.full(1, 0.75)]

    histograms = []
    monkeypatch.setattr("mxloom._extras.quantizing.calibration.on_arrays", calibrate)
    collector, graph = collected("entropy", [1, 0.5, 0.5], [outlier, 0])
    calibrated = quantization.calib_graph(graph, {}, {}, collector)[0]
    assert float(nodes(calibrated, "quantize_v2")[0]["attrs"]["min_calib_range"]) == -0.75
    ((counts, edges),) = histograms
    values = np.repeat((edges[1:] + edges[:-1]) / 2, counts.astype(int))
    np.testing.assert_allclose(values, [outlier, 0, 0.5, 0.5, 1], atol=edges[1] - edges[0])
    assert len(counts) == bins


def test_only_the_data_may_be_unsigned_and_each_output_has_its_own_range():
    first, second = mx.sym.split(mx.sym.var("data"), 2)
    layer = mx.sym.FullyConnected(first, second, num_hidden=1, no_bias=True)
    graph = quantization.quantize_graph(layer, {}, {}, quantized_dtype="uint8")[0]
    kinds = [each.get("attrs", {}).get("out_type", "int8") for each in nodes(graph, "quantize_v2")]
    assert kinds == ["auto", "int8"]


@pytest.mark.parametrize("quantize", [quantization.quantize_net, quantization.quantize_net_v2])
def test_a_block_with_two_inputs_is_quantized_on_its_context(quantize):
    class Summed(mx.gluon.HybridBlock):
        def __init__(self):
            super().__init__()
            self.dense = mx.gluon.nn.Dense(1, in_units=1)

        def hybrid_forward(self, F, x, y):  # noqa: N803
            return self.dense(x + y)

    block, x = Summed(), mx.nd.ones((1, 1), other := mx.cpu(1))
    block.initialize(mx.init.One(), other)
    block = quantize(block, calib_data=[[x.copyto(mx.cpu())] * 2], ctx=other)
    graph = block(mx.sym.var("x"), mx.sym.var("y"))
    assert [each["attrs"] for each in nodes(graph, "quantize_v2")] == [{"out_type": "auto"}]
    assert abs(block(x, x) - 2) < 0.05


def test_calibration_takes_batches_of_any_size_and_ignores_unused_parameters():
    layer = mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=1, no_bias=True, name="fc")
    params = {"fc_weight": mx.nd.ones((1, 1)), "unused": mx.nd.ones(1)}
    batches = [[mx.nd.full((n, 1), n), "a label"] for n in (1, 2, 3)]
    settings = {"calib_mode": "naive", "calib_data": batches, "num_calib_examples": 3}
    assert ranges(quantization.quantize_model(layer, params, {}, **settings)[0]) == [[1, 2]]
    assert len(params) == 2
