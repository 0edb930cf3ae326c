"""Beyond a limit comes an error that names it, and no small file costs much memory."""

import gzip
import json
import struct
import tracemalloc

import numpy as np
import pytest

import mxloom as mx
from mxloom_runtime.formats import json_text
from mxloom_runtime.graph.symbol import graph


def splits(count, outputs):
    """A graph in which each operator has nearly that many outputs."""
    nodes = [{"op": "null", "name": "x", "inputs": []}]
    for n in range(count):
        settings = {"num_outputs": str(outputs - n)}
        nodes.append({"op": "split", "name": "s", "attrs": settings, "inputs": [[n, 0, 0]]})
    return json.dumps({"nodes": nodes, "heads": [[count, 0, 0]]}).encode()


def states(state, arrays=1):
    entry = {"key": 0, "count": 1, "state": state, "master": None}
    index = json.dumps({"num_update": 1, "optimizer": None, "entries": [entry]}).encode()
    record = struct.pack("<Iiiq3i", 0xF993FAC9, 0, 1, 1 << 16, 1, 0, 0) + bytes(4 << 16)
    listed = struct.pack("<3Q", 0x112, 0, arrays) + record * arrays + bytes(8)
    return b"MXLSTATE" + struct.pack("<QQ", 1, len(index)) + index + listed


def load_states(file):
    mx.optimizer.get_updater(mx.optimizer.SGD()).set_states(file.read_bytes())


def load_images(file):
    mx.io.MNISTIter(image=file, label=file)


FILES = {
    "at most 65536 outputs": (mx.sym.load, splits(1, 2**62)),
    "at most 1000000 nodes": (mx.sym.load, splits(100, 2**16)),
    "nested more than 64 deep": (mx.sym.load, b"[" * 66 + b"]" * 66),
    "half of a surrogate pair": (mx.sym.load, splits(1, 2).replace(b'"x"', rb'"\ud800"')),
    "expected an integer, but got inf": (mx.sym.load, splits(1, 10**400)),
    "at most 1000000 arrays": (mx.nd.load, struct.pack("<3Q", 0x112, 0, 10**7) + bytes(999)),
    "at most 32 dimensions": (mx.nd.load, struct.pack("<3QI", 0x112, 0, 1, 33) + bytes(999)),
    "used twice": (load_states, states([0] * 1000)),
    "does not fit in 64 bits": (load_states, states(2**64)),
    "expands more than 100 times": (
        load_images,
        gzip.compress(struct.pack(">4i", 2051, 1024, 1024, 1024))
        + gzip.compress(bytes(1 << 20)) * 64,
    ),
}


@pytest.mark.parametrize("cause", FILES)
def test_a_small_file_that_asks_for_much(cause, tmp_path):
    load, content = FILES[cause]
    (tmp_path / "file").write_bytes(content)
    tracemalloc.start()
    try:
        with pytest.raises(mx.MXNetError, match=cause):
            load(tmp_path / "file")
        assert tracemalloc.get_traced_memory()[1] < 24 << 20
    finally:
        tracemalloc.stop()


def test_a_large_file_is_not_read_as_a_graph(tmp_path):
    with (tmp_path / "file").open("wb") as file:
        file.truncate(1 << 40)
    with pytest.raises(mx.MXNetError, match="more than 268435456 bytes"):
        mx.sym.load(tmp_path / "file")


@pytest.mark.parametrize(("module", "limit"), [(graph, "MAX_NODES"), (json_text, "MAX_JSON_BYTES")])
def test_a_graph_that_could_not_be_loaded_is_not_saved(module, limit, tmp_path, monkeypatch):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(mx.MXNetError, match=r"at most 2 nodes|more than 2 bytes"):
        (mx.sym.var("a") + mx.sym.var("b")).save(tmp_path / "file")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "make",
    [
        lambda: mx.nd.array(np.ones((1,) * 33)),
        lambda: mx.nd.ones(1).reshape((1,) * 70),
        lambda: mx.nd.ones((1,) * 32)[None],
        lambda: mx.sym.expand_dims(mx.sym.var("x"), axis=0).infer_shape(x=(1,) * 32),
    ],
)
def test_no_array_gets_a_33rd_dimension(make):
    with pytest.raises(mx.MXNetError, match="at most 32 dimensions"):
        make()


@pytest.mark.parametrize(
    "make",
    [
        lambda: mx.sym.repeat(mx.sym.var("x"), repeats=2**62).sum().eval(x=mx.nd.ones(4)),
        lambda: mx.nd.sparse.zeros("row_sparse", (2**55, 2)).asnumpy(),
        lambda: list(mx.gluon.data.RandomSampler(2**62)),
    ],
)
def test_an_impossible_allocation(make):
    with pytest.raises(MemoryError, match="allocate"):
        make()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_window_far_wider_than_the_channels_costs_nothing(dtype):
    size = 2**63 - 1
    damped = mx.nd.LRN(mx.nd.ones((1, 3, 1, 1), dtype=dtype), nsize=size, alpha=5.0 * size, knorm=1)
    assert damped.asnumpy().ravel().tolist() == pytest.approx([16**-0.75] * 3)


def test_very_many_layers_are_counted_at_once():
    symbol = mx.sym.RNN(mx.sym.var("x"), state_size=1, num_layers=2**40, mode="rnn_relu")
    assert symbol.infer_shape(x=(1, 1, 1))[0][1] == (4 * 2**40,)


def test_blocks_nested_beyond_the_stack():
    block = inner = mx.gluon.nn.Sequential()
    for _ in range(1200):
        inner.add(inner := mx.gluon.nn.Sequential())
    with pytest.raises(mx.MXNetError, match="nested too deeply"):
        block.collect_params()


@pytest.mark.parametrize(
    "make",
    [
        lambda: mx.lr_scheduler.PolyScheduler(9, pwr=-1),
        lambda: mx.lr_scheduler.FactorScheduler(1, factor=-2),
        lambda: mx.lr_scheduler.MultiFactorScheduler([1], factor=-2),
        lambda: mx.optimizer.Adam(begin_num_update=-1),
    ],
)
def test_settings_whose_powers_have_no_bound(make):
    with pytest.raises(ValueError, match="at least 0"):
        make()
