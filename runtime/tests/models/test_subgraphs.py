"""Loops, conditions, and fused and quantized nodes, as MXNet saves and loads them."""

import json
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import mxloom as mx
from mxloom_toolchain import old_packages

SCRIPT = Path(__file__).with_name("subgraph_programs.py")
PROGRAMS = runpy.run_path(str(SCRIPT))
STORED = SCRIPT.with_name("stored") / "mxnet-1.9.1"
"""Its models were written by that MXNet, in the script's step `save_quantized`."""


@pytest.fixture(scope="module")
def saved_by_mxnet(oracle_python, tmp_path_factory):
    folder = tmp_path_factory.mktemp("subgraphs")
    steps = "save_loops,save_quantized,save_pickles"
    oracle_python.command(SCRIPT, "mxnet", steps, folder).check(timeout=300)
    return folder


def error_of(symbol, params, states):
    """Relative to the largest output of the float32 network."""
    *original, batch = PROGRAMS["network"](mx)
    outputs = []
    for graph, *values in (original, (symbol, params, states)):
        module = mx.mod.Module(graph, label_names=None)
        module.bind([("data", batch.shape)], for_training=False)
        module.set_params(*values)
        outputs.append(module.predict(mx.nd.array(batch)).asnumpy())
    return np.abs(outputs[0] - outputs[1]).max() / np.abs(outputs[0]).max()


def test_mxnets_loops_give_its_results(saved_by_mxnet):
    PROGRAMS["check_loops"](mx, saved_by_mxnet)


def test_our_loops_run_in_mxnet(oracle_python, tmp_path):
    PROGRAMS["save_loops"](mx, tmp_path)
    oracle_python.command(SCRIPT, "mxnet", "check_loops", tmp_path).check(timeout=300)


@pytest.mark.parametrize("name", ["fused", "plain", "calibrated", "by_channel", "uncalibrated"])
def test_mxnets_quantized_models_are_close_to_the_original(saved_by_mxnet, name):
    symbol, params, states = mx.model.load_checkpoint(str(saved_by_mxnet / name), 0)
    error = error_of(mx.sym.load_json(symbol.tojson()), params, states)
    assert error < 1e-5 if name == "fused" else 1e-4 < error < 0.06


@pytest.mark.parametrize("name", ["fused", "calibrated", "by_channel", "uncalibrated"])
def test_stored_quantized_models_are_close_to_the_original(name):
    test_mxnets_quantized_models_are_close_to_the_original(STORED, name)


def test_mxnets_pickled_arrays_load(saved_by_mxnet, skipping_if_unavailable):
    program = (
        "import pickle, sys\n"
        "for each in pickle.load(open(sys.argv[1], 'rb')):\n"
        "    print(each.stype, each.dtype.__name__, (each * 2).asnumpy().tolist())"
    )
    with skipping_if_unavailable():
        python = old_packages.as_mxnet()
    command = type(python)(
        (sys.executable, "-c", program, str(saved_by_mxnet / "arrays.pickle")), python.env
    )
    stypes = ("default", "csr", "row_sparse")
    assert command.check().splitlines() == [f"{s} int32 [[0, 4], [0, 0]]" for s in stypes]


@pytest.mark.parametrize("mode", ["none", "naive", "entropy"])
def test_quantizing_a_model(mode):
    symbol, params, states, _ = PROGRAMS["network"](mx)
    samples = mx.io.NDArrayIter(np.random.default_rng(0).normal(size=(256, 3, 8, 8)), batch_size=64)
    graph, params, states = mx.contrib.quantization.quantize_model(
        symbol,
        params,
        states,
        excluded_sym_names=["scores"],
        calib_mode=mode,
        calib_data=samples,
        quantized_dtype="auto",
    )
    assert (params["first_weight_quantize"].dtype, params["scores_weight"].dtype) == (
        np.int8,
        np.float32,
    )
    assert ("max_calib_range" in graph.tojson()) == (mode != "none")
    assert 1e-4 < error_of(graph, params, states) < 0.15


def test_quantizing_a_block():
    mx.random.seed(0)
    net, x = mx.gluon.nn.HybridSequential(), mx.nd.random.normal(shape=(16, 5))
    net.add(mx.gluon.nn.Dense(8, "relu"), mx.gluon.nn.Dense(3))
    net.initialize()
    loader = mx.gluon.data.DataLoader(mx.gluon.data.ArrayDataset(x, x[:, 0]), batch_size=8)
    quantized = mx.contrib.quantization.quantize_net(net, calib_data=loader, calib_mode="naive")
    assert 0 < (quantized(x) - net(x)).abs().max() < 0.05 * net(x).abs().max()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"in_data_locs": "[7]"}, "must list each input once"),
        ({"num_out_data": "1"}, "the body has 3 outputs"),
        ({"remain_locs": "x"}, "setting 'remain_locs'"),
    ],
)
def test_a_damaged_loop_is_refused(change, message):
    symbol = mx.sym.Group(PROGRAMS["recurrence"](mx, *map(mx.sym.var, "xsw")))
    document = json.loads(symbol.tojson())
    document["nodes"][-1]["attrs"].update(change)
    with pytest.raises(mx.MXNetError, match=f"node 3 .*{message}"):
        mx.sym.load_json(json.dumps(document))


def test_subgraphs_nest_only_so_deep():
    graph = {"nodes": [{"op": "null", "name": "x", "inputs": []}], "heads": [[0, 0]]}
    for _ in range(20):
        node = {"op": "_CachedOp", "name": "inner", "inputs": [[0, 0]], "subgraphs": [graph]}
        graph = {"nodes": [graph["nodes"][0], node], "heads": [[1, 0]]}
    with pytest.raises(mx.MXNetError, match="nested more than 64 deep"):
        mx.sym.load_json(json.dumps(graph))
