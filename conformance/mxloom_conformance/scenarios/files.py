"""File formats, byte for byte."""

from __future__ import annotations

import io
import json
import pickle
import struct

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.scenarios.registry import difference, scenario

_V1, _V2, _V3 = 0xF993FAC8, 0xF993FAC9, 0xF993FACA
_CPU = struct.pack("<ii", 1, 0)
_FLOAT32, _INT64 = struct.pack("<i", 0), struct.pack("<i", 6)
_MATRIX = np.array([[0, 0, 0], [1, 2, 3]], "<f4")
_ELEMENTS = _CPU + _FLOAT32 + _MATRIX.tobytes()


def _shape(*sizes: int) -> bytes:
    return struct.pack(f"<i{len(sizes)}q", len(sizes), *sizes)


def _dense(magic: int) -> bytes:
    return struct.pack("<Ii", magic, 0) + _shape(2, 3) + _ELEMENTS


def _file(*records: bytes, names: tuple[str, ...] = ()) -> bytes:
    listed = b"".join(struct.pack("<Q", len(name)) + name.encode() for name in names)
    header = struct.pack("<QQQ", 0x112, 0, len(records))
    return header + b"".join(records) + struct.pack("<Q", len(names)) + listed


def _check_saved(check: Checker, data: object, expected: bytes) -> None:
    path = check.folder / "saved.params"
    check.session.call("nd.save", fname=path, data=data)
    check.equal("the file", path.read_bytes().hex(), expected.hex())


@scenario("FMT-1", "FMT-2")
def dense_arrays_are_saved_and_loaded(check: Checker) -> None:
    named = _file(_dense(_V2), names=("w",))
    _check_saved(check, {"w": check.api.array(_MATRIX)}, named)
    check.close("w", check.session.call("nd.load_frombuffer", buf=named).get("w"), _MATRIX)
    for damaged in (named[:-9], b"\0" + named[1:], _file(_dense(_V2), names=("a", "b"))):
        check.refuses("error", "nd.load_frombuffer", buf=damaged)


@scenario("FMT-3")
def sparse_arrays_are_saved_and_loaded(check: Checker) -> None:
    header = struct.pack("<Ii", _V2, 1) + _shape(1, 3) + _shape(2, 3) + _CPU + _FLOAT32
    contents = _file(header + _INT64 + _shape(1) + _MATRIX[1].tobytes() + struct.pack("<q", 1))
    sparse = check.api.make("NDArray.tostype", check.api.array(_MATRIX), stype="row_sparse")
    _check_saved(check, [sparse], contents)
    check.each_close("the array", check.session.call("nd.load_frombuffer", buf=contents), [_MATRIX])


@scenario("FMT-4")
def older_records_load(check: Checker) -> None:
    first = struct.pack("<I", _V1) + _shape(2, 3) + _ELEMENTS
    contents = _file(first, struct.pack("<III", 2, 2, 3) + _ELEMENTS, _dense(_V2))
    check.each_close(
        "the arrays", check.session.call("nd.load_frombuffer", buf=contents), [_MATRIX] * 3
    )


@scenario("FMT-5")
def numpy_records_load(check: Checker) -> None:
    check.trace.relies_on_fix("FMT-5")
    check.each_close(
        "the array", check.session.call("nd.load_frombuffer", buf=_file(_dense(_V3))), [_MATRIX]
    )


@scenario("FMT-6")
def a_graph_is_written_as_json(check: Checker) -> None:
    symbol = check.api.make("sym.BatchNorm", data=check.api.variable("x"), name="bn")
    graph = json.loads(check.session.call("Symbol.tojson", symbol))
    check.equal(
        "the operators", [node["op"] for node in graph["nodes"]], ["null"] * 5 + ["BatchNorm"]
    )
    check.equal("its inputs", graph["nodes"][5]["inputs"], [[n, 0, int(n > 2)] for n in range(5)])
    check.equal("arg_nodes", graph["arg_nodes"], [0, 1, 2, 3, 4])
    check.equal("node_row_ptr", graph["node_row_ptr"], [0, 1, 2, 3, 4, 5, 8])
    check.equal("attrs", graph["attrs"], {"mxnet_version": ["int", 10901]})


def _old_graph(operator: str, **settings: str) -> str:
    nodes = [
        {"op": "null", "name": "x", "attr": {"lr_mult": "2"}, "inputs": []},
        {
            "op": operator,
            "name": "top",
            "param": settings,
            "inputs": [[0, 0]],
            "backward_source_id": -1,
        },
    ]
    return json.dumps({"nodes": nodes, "arg_nodes": [0], "heads": [[1, 0]]})


@scenario("FMT-7", "FMT-8")
def older_graphs_load(check: Checker) -> None:
    call = check.session.call
    for kernel in ("(2, 3)", "[2,3]", "(2L, 3L)", "(2,3,)"):
        symbol = call(
            "sym.load_json", json_str=_old_graph("Pooling", kernel=kernel, global_pool="0")
        )
        shapes = call("Symbol.infer_shape", symbol, shapes={"x": [1, 1, 4, 4]})
        check.equal(f"the output under {kernel}", shapes[1], [[1, 1, 3, 2]])
    check.equal("lr_mult", call("Symbol.attr_dict", symbol)["x"].get("__lr_mult__"), "2")
    check.refuses("error", "sym.load_json", json_str=_old_graph("Puddling"))
    check.refuses(
        "error", "sym.load_json", json_str=_old_graph("Pooling", kernel="(1, 1)", colour="red")
    )


@scenario("FMT-7")
def older_graphs_are_upgraded(check: Checker) -> None:
    call = check.session.call
    for axis, shape in (("-1", [1]), ("1", [2])):
        symbol = call("sym.load_json", json_str=_old_graph("argmax", axis=axis))
        shapes = call("Symbol.infer_shape", symbol, shapes={"x": [2, 3]})
        check.equal(f"the output for the axis {axis}", shapes[1], [shape])
    symbol = call("sym.load_json", json_str=_old_graph("LeakyReLU", act_type="prelu"))
    slope = call("Symbol.attr_dict", symbol)["top_gamma"]["__init__"]
    check.equal("the slope's initializer", json.loads(slope)[1], {"value": 0.25})


@difference("FMT-14", mxloom="result", mxnet="error")
def loading_a_numpy_file(check: Checker) -> object:
    np.save(file := io.BytesIO(), _MATRIX)
    return check.session.attempt("nd.load_frombuffer", buf=file.getvalue()).type


@scenario("FMT-14")
def files_of_other_builds_load(check: Checker) -> None:
    check.trace.relies_on_fix("FMT-14")
    call, archive = check.session.call, io.BytesIO()
    np.savez(archive, w=_MATRIX)
    check.close("w", call("nd.load_frombuffer", buf=archive.getvalue()).get("w"), _MATRIX)
    elements = {code: _MATRIX.astype(d) for code, d in enumerate(("<i2", "<u2", "<u4", "<u8"), 8)}
    elements[12] = _MATRIX.view("<u2")[:, 1::2]
    start = struct.pack("<Ii", _V2, 0) + _shape(2, 3) + _CPU
    records = [start + struct.pack("<i", code) + each.tobytes() for code, each in elements.items()]
    check.each_close("the arrays", call("nd.load_frombuffer", buf=_file(*records)), [_MATRIX] * 5)
    graph = _old_graph("Activation", act_type="relu", cublas_algo_fwd_prec="None")
    check.has(check.api.make("sym.load_json", json_str=graph), "Symbol", name="top")


@scenario("FMT-9")
def mxnets_pickled_states_are_resumed(check: Checker) -> None:
    record = struct.pack("<Ii", _V2, 0) + _shape(2, 3) + _CPU + bytes(4) + _MATRIX.tobytes()
    # In protocol 3: {0: NDArray(None)}, whose state is {"handle": bytearray(record)}.
    states = b"\x80\x03}K\x00cmxnet.ndarray.ndarray\nNDArray\nN\x85R}Vhandle\n"
    states += b"cbuiltins\nbytearray\nC" + bytes([len(record)]) + record + b"\x85Rsbs."
    optimizer = check.api.make("SGD.new", momentum=0.5)
    updater = check.api.make("optimizer.get_updater", optimizer=optimizer)
    weight, grad = (check.api.array(np.zeros_like(_MATRIX)) for _ in range(2))
    check.session.call("Updater.set_states", updater, states=states)
    check.session.call("Updater.apply", updater, index=0, grad=grad, weight=weight)
    check.close("the weight", weight, _MATRIX / 2)


@scenario("FMT-9")
def pickled_code_is_refused(check: Checker) -> None:
    check.trace.relies_on_fix("FMT-9")
    updater = check.api.make("optimizer.get_updater", optimizer=check.api.make("SGD.new"))
    states = pickle.dumps({0: len})
    check.refuses(None, "Updater.set_states", updater, containing="builtins.len", states=states)


@scenario("FMT-10")
def idx_files_are_read_in_whole_batches(check: Checker) -> None:
    image, label, call = check.folder / "images", check.folder / "labels", check.session.call
    pixels = np.arange(0, 180, 10, dtype=np.uint8).reshape(3, 1, 2, 3)
    image.write_bytes(struct.pack(">4i", 2051, 3, 2, 3) + pixels.tobytes())
    label.write_bytes(struct.pack(">2i", 2049, 3) + bytes([7, 8, 9]))
    batches = call(
        "MNISTIter.new", image=image, label=label, batch_size=2, shuffle=False, silent=True
    )
    batch = check.api.make("DataIter.next", batches)
    check.each_close("the pixels", call("DataBatch.data", batch), [pixels[:2] / 256])
    check.each_close("the labels", call("DataBatch.label", batch), [[7, 8]])
    check.equal("the partial batch", call("DataIter.next", batches), None)
