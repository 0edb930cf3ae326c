"""Whole models from `onnx.export_model`, in ONNX Runtime."""

import itertools
import json
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

import mxloom as mx
from mxloom_conformance.operators.in_onnx import OnnxModel

sym = mx.sym
DATA = sym.var("data")
LOOPS = runpy.run_path(str(Path(__file__).with_name("subgraph_programs.py")))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def seeded_weights(symbol, shapes):
    random, weights = np.random.default_rng(0), {}
    arguments, _, states = symbol.infer_shape(**shapes)
    names = symbol.list_arguments() + symbol.list_auxiliary_states()
    for name, shape in zip(names, arguments + states, strict=True):
        if name.endswith(("_var", "_gamma")):
            weights[name] = random.uniform(0.5, 1.5, shape)
        elif name not in shapes and not name.endswith("label"):
            deviation = np.prod(shape[1:]) ** -0.5 if shape[1:] else 0.2
            weights[name] = random.standard_normal(shape, np.float32) * deviation
    return {name: mx.nd.array(values) for name, values in weights.items()}


def assert_same_outputs(model, symbol, weights, inputs):
    executor = symbol.simple_bind(mx.cpu(), "null", **{n: x.shape for n, x in inputs.items()})
    arrays = {**executor.arg_dict, **executor.aux_dict}
    for name, values in {**weights, **inputs}.items():
        arrays[name][:] = values
    for found, output in zip(model(inputs), executor.forward(), strict=True):
        expected = output.asnumpy()
        assert found.shape == expected.shape
        scale = np.abs(expected[np.isfinite(expected) & (expected > -1e38)]).max()
        np.testing.assert_allclose(found.clip(-1e38), expected.clip(-1e38), 0, 1e-4 * scale)


def check(symbol, *shapes, draw=lambda random, name, shape: random.normal(size=shape), **options):
    """Exports for the first shapes, runs on all, and returns the model's input shapes."""
    shapes = [each if isinstance(each, dict) else {"data": each} for each in shapes]
    weights, random = seeded_weights(symbol, shapes[0]), np.random.default_rng(1)
    model = OnnxModel(mx.onnx.export_model(symbol, weights, shapes[0], **options))
    for named in shapes:
        inputs = {name: np.float32(draw(random, name, shape)) for name, shape in named.items()}
        assert_same_outputs(model, symbol, weights, inputs)
    return model.inputs


def test_prelu_has_one_slope_for_each_channel_even_if_the_width_is_the_same():
    check(sym.LeakyReLU(DATA, act_type="prelu"), (1, 3, 3, 3), (2, 3, 4, 5))


@pytest.mark.parametrize("fix_gamma", [True, False])
def test_batch_norm_ignores_a_fixed_gamma(fix_gamma):
    check(sym.BatchNorm(DATA, fix_gamma=fix_gamma), (1, 3, 4, 4), (2, 3, 5, 6))


@pytest.mark.parametrize(
    ("codes", "reverse"),
    [
        ((0, -1), False),
        ((-3, -2), False),
        ((0, -4, 2, -1, -2), False),
        ((0, -4, -1, 2, -3), False),
        ((0, 0, -3), False),
        ((-3, 0, 0), False),
        ((-1, 0), True),
        ((-2, -3), True),
    ],
)
def test_reshape_codes_follow_the_lengths_at_run_time(codes, reverse):
    check(sym.Reshape(DATA, shape=codes, reverse=reverse), (1, 4, 3, 5), (3, 6, 2, 7))


@pytest.mark.parametrize(
    ("operator", "options"),
    [
        (sym.Pooling, {"pool_type": "max"}),
        (sym.Pooling, {"pool_type": "avg"}),
        (sym.Pooling, {"pool_type": "avg", "count_include_pad": False}),
        (sym.Pooling, {"pool_type": "sum"}),
        (sym.Pooling_v1, {"pool_type": "max"}),
        (sym.Pooling_v1, {"pool_type": "avg"}),
    ],
)
def test_full_pooling_at_every_remainder(operator, options):
    windows = [(2, 2, 0), (3, 2, 0), (3, 2, 1), (3, 3, 1), (3, 1, 1), (2, 2, 1)]
    pooled = [
        operator(
            DATA, kernel=(k, k), stride=(s, s), pad=(p, p), pooling_convention="full", **options
        )
        for k, s, p in windows
    ]
    check(sym.Group(pooled), (1, 2, 6, 7), (2, 2, 8, 9), (1, 2, 10, 5))


def test_zero_padding_before_pooling_stays_zero():
    padded = sym.pad(DATA - 9, mode="constant", pad_width=(0, 0, 0, 0, 1, 1, 1, 1))
    check(sym.Pooling(padded, kernel=(3, 3), pool_type="max"), (1, 2, 4, 4))
    for counted in (True, False):
        options = {"kernel": (3, 3), "pad": (1, 1), "count_include_pad": counted}
        check(sym.Pooling(padded, pool_type="avg", **options), (1, 2, 4, 4))


@pytest.mark.parametrize(
    ("mode", "bidirectional"), itertools.product(["lstm", "gru", "rnn_relu", "rnn_tanh"], [0, 1])
)
def test_a_fused_rnn_takes_any_batch_and_length(mode, bidirectional):
    cell = mx.rnn.FusedRNNCell(4, 2, mode, bool(bidirectional), get_next_state=True)
    output, states = cell.unroll(5, DATA, layout="TNC", merge_outputs=True)
    inputs = check(sym.Group([output, *states]), (5, 1, 3), (2, 6, 3))
    assert inputs == {"data": ["data_axis0", "batch", 3]}


@pytest.mark.parametrize(
    "options",
    [{}, {"projection_size": 2}, {"lstm_state_clip_min": -0.1, "lstm_state_clip_max": 0.1}],
)
def test_an_lstm_stops_at_each_length(options):
    states = [sym.ones((4, 0, size)) for size in (options.get("projection_size", 4), 4)]
    options |= {"state_size": 4, "num_layers": 2, "bidirectional": True, "state_outputs": True}
    output = sym.RNN(
        DATA, None, *states, sym.var("length"), mode="lstm", use_sequence_length=True, **options
    )
    check(
        output,
        {"data": (3, 1, 2), "length": (1,)},
        {"data": (5, 6, 2), "length": (6,)},
        draw=lambda random, name, shape: (
            random.normal(size=shape)
            if name == "data"
            else np.arange(shape[0])[::-1] + (shape == (1,))
        ),
    )


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"id_index": 0, "topk": 50, "valid_thresh": 0.2, "background_id": 1},
        {"id_index": 0, "force_suppress": True, "in_format": "center"},
        {"id_index": 0, "valid_thresh": 2},
    ],
)
def test_box_nms_with_ties_and_inverted_boxes(options):
    def rows(random, name, shape):
        values = random.random(shape)
        values[..., 0], values[..., 1] = values[..., 0] // 0.25, values[..., 1].round(1)
        values[..., 4:] += 0.5
        return values

    output = sym.contrib.box_nms(DATA, overlap_thresh=0.3, **options)
    check(output, (1, 100, 6), (3, 400, 6), (2, 7, 6), draw=rows)


@pytest.mark.parametrize("build", LOOPS["GRAPHS"])
def test_control_flow(build):
    shapes = LOOPS["SHAPES"]
    symbol = sym.Group(build(mx, *map(sym.var, shapes)))
    check(symbol, shapes, {**shapes, "x": (3, 5, 3), "s": (5, 3)})


def test_a_loop_that_never_runs_gives_zeros():
    def step(state):
        return state * 2, [state + 1]

    rows, states = sym.contrib.while_loop(lambda state: state.sum() > 99, step, [DATA], 3)
    check(sym.Group([rows, *states]), (1, 2), (4, 2))


def test_a_transformer_takes_any_batch_and_length():
    tokens, length = sym.var("tokens"), sym.var("length")
    steps = sym.contrib.arange_like(tokens, axis=1)
    places = sym.Embedding(steps, input_dim=32, output_dim=8).expand_dims(0)
    hidden = sym.broadcast_add(sym.Embedding(tokens, input_dim=9, output_dim=8), places)
    projected = sym.FullyConnected(sym.LayerNorm(hidden), num_hidden=24, flatten=False)
    projected = projected.swapaxes(0, 1)
    scores = sym.contrib.interleaved_matmul_selfatt_qk(projected, heads=2)
    lengths = sym.broadcast_add(length.repeat(2).expand_dims(1), steps.expand_dims(0) * 0)
    shares = sym.softmax(scores, lengths.astype("int32"), use_length=True)
    output = sym.contrib.interleaved_matmul_selfatt_valatt(projected, shares, heads=2)
    inputs = check(
        sym.LeakyReLU(output, act_type="gelu"),
        {"tokens": (1, 4), "length": (1,)},
        {"tokens": (3, 7), "length": (3,)},
        draw=lambda random, name, shape: random.integers(1, 5, shape),
    )
    assert inputs == {"tokens": ["batch", "tokens_axis1"], "length": ["batch"]}


def test_a_guessed_shape_is_that_of_the_data_and_not_of_its_positions():
    places = sym.Embedding(sym.contrib.arange_like(DATA, axis=1), input_dim=99, output_dim=8)
    hidden = sym.broadcast_add(DATA, places.expand_dims(0))
    output = sym.FullyConnected(hidden, num_hidden=2, flatten=False)
    path = mx.onnx.export_model(output, seeded_weights(output, {"data": (1, 5, 8)}))
    assert OnnxModel(path).inputs["data"][:2] == ["batch", "data_axis1"]
    assert len(OnnxModel(path).inputs["data"]) == 3


def test_axes_that_are_equally_long_by_chance_stay_apart():
    output = sym.concat(sym.var("a") + sym.var("b"), sym.var("c"))
    inputs = check(output, dict.fromkeys("abc", (1, 4)), {"a": (2, 3), "b": (2, 3), "c": (2, 5)})
    assert [shape[1] for shape in inputs.values()] == ["a_axis1", "a_axis1", "c_axis1"]


def classifier():
    features = sym.Convolution(DATA, kernel=(3, 3), num_filter=2, name="conv")
    label = sym.var("softmax_label").reshape((-1,))
    scores = sym.FullyConnected(features, num_hidden=3, name="fc")
    return sym.SoftmaxOutput(scores, label, name="softmax")


def test_only_the_axes_that_the_graph_allows_are_dynamic():
    shapes = {"data": (1, 1, 5, 5), "softmax_label": (1, 1)}
    weights = seeded_weights(classifier(), shapes)

    def inputs(*arguments, **options):
        return OnnxModel(mx.onnx.export_model(classifier(), weights, *arguments, **options)).inputs

    assert inputs([(1, 1, 5, 5)]) == inputs([*shapes.values()]) == {"data": ["batch", 1, 5, 5]}
    assert inputs() == inputs(input_shape=[(1, 1, 5, 5)], input_type=[np.float32])
    assert inputs([(2, 1, 5, 5)], dynamic=False) == {"data": [2, 1, 5, 5]}
    assert check(DATA.reshape((1, 6)), (1, 6)) == {"data": [1, 6]}
    assert check(DATA + 1, (1, 6), dynamic_input_shapes=[(None, 6)]) == {"data": ["batch", 6]}


def test_outputs_and_weights_of_the_same_name_stay_apart():
    twice = sym.FullyConnected(DATA, num_hidden=2, name="data")
    check(sym.Group([twice, twice, DATA]), (1, 3), (2, 3))
    assert len({each.name for each in onnx.load("model.onnx").graph.output}) == 3


def test_every_operator_without_a_form_is_named_and_the_old_file_stays(folder):
    (folder / "model.onnx").write_text("old")
    symbol = sym.erfinv(sym.Dropout(sym.gammaln(DATA, name="first"), mode="always"))
    with pytest.raises(mx.MXNetError, match=r"(?s)gammaln, at 'first'.*Dropout \(mode.*erfinv"):
        mx.onnx.export_model(symbol, {}, [(1, 2)])
    graph = json.loads(symbol.tojson())
    graph["nodes"][2]["op"] = "Unheard"
    (folder / "graph.json").write_text(json.dumps(graph))
    with pytest.raises(mx.MXNetError, match=r"(?s)gammaln.*Unheard.*erfinv"):
        mx.contrib.onnx.export_model("graph.json", {})
    assert (folder / "model.onnx").read_text() == "old"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"params": {}}, "the weights lack conv_weight"),
        ({"in_shapes": [(1, 1, 5, 5)] * 3}, "there are 3 shapes, but the model's inputs"),
        ({"in_shapes": {"image": (1, 1, 5, 5)}}, "there is no input 'image'"),
        ({"in_shapes": [(0, 1, 5, 5)]}, "needs lengths of 1 or more"),
        ({"in_shapes": [(1, 2, 5, 5)]}, "Error in operator conv"),
        ({"dynamic_input_shapes": [(None, 1)]}, "does not fit its shape"),
    ],
)
def test_bad_arguments_are_refused(arguments, cause, folder):
    weights = seeded_weights(classifier(), {"data": (1, 1, 5, 5), "softmax_label": (1, 1)})
    with pytest.raises((mx.MXNetError, ValueError), match=cause):
        mx.onnx.export_model(classifier(), **{"params": weights, **arguments})
    assert not list(folder.iterdir())


def test_oversized_weights_are_refused_before_they_are_copied():
    table = mx.nd.sparse.zeros("row_sparse", (10**9, 100))
    symbol = sym.Embedding(DATA, input_dim=10**9, output_dim=100, name="words")
    with pytest.raises(mx.MXNetError, match="at most 2000000000 bytes"):
        mx.onnx.export_model(symbol, {"words_weight": table}, [(1, 2)])


def test_only_an_export_imports_onnx():
    program = "import sys, mxloom; mxloom.onnx.export_model; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "mxloom" in modules and not {"onnx", "onnxruntime", "safetensors"} & set(modules)


def test_the_command_starts_no_telemetry(folder):
    """With telemetry, ONNX Runtime leaves an identifier in the home and the temporary folder."""
    sym.FullyConnected(DATA, num_hidden=2, no_bias=True, name="fc").save("net-symbol.json")
    mx.nd.save("net-0000.params", {"arg:fc_weight": mx.nd.ones((2, 3))})
    (home := folder / "home").mkdir()
    command = [sys.executable, "-m", "mxloom_cli", "export", "net-symbol.json", "--onnx"]
    subprocess.run(command, env={"HOME": home, "TMPDIR": home}, check=True)
    assert (folder / "net.onnx").exists() and not list(home.iterdir())


def zoo():
    from mxloom_runtime.training.gluon.zoo.store import MODELS

    quick = "squeezenet1.1"
    return [pytest.param(n, marks=() if n == quick else pytest.mark.exhaustive) for n in MODELS]


@pytest.mark.parametrize("name", zoo())
def test_the_model_zoo(name):
    side = 299 if name == "inceptionv3" else 224
    symbol = mx.gluon.model_zoo.vision.get_model(name)(DATA)
    inputs = check(symbol, (1, 3, side, side), (2, 3, side, side))
    assert inputs["data"][0] == "batch"
