"""Record files, and the iterators of `io` that read files or other iterators."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.image_files import (
    IMAGES,
    MAGIC,
    as_bytes,
    frame,
    header,
    write_records,
)
from mxloom_conformance.scenarios.registry import difference, scenario

_PLANES = IMAGES.transpose(0, 3, 1, 2).astype(float)


def _next(check: Checker, batches: Handle, **expected: Any) -> None:
    check.has(check.api.make("DataIter.next", batches), "DataBatch", **expected)


def _restart(check: Checker, batches: Handle) -> None:
    check.equal("the batch after the last", check.session.call("DataIter.next", batches), None)
    check.session.call("DataIter.reset", batches)


@scenario("DATA-1")
def records_are_written_and_read(check: Checker) -> None:
    make, call, file = check.api.make, check.session.call, check.folder / "a.rec"
    records = [b"abcde", b"abcd" + MAGIC + MAGIC + b"x" + MAGIC]
    stored = frame(b"abcde") + frame(b"abcd", 1) + frame(b"", 2) + frame(b"x" + MAGIC, 3)
    writer = make("MXRecordIO.new", uri=file, flag="w")
    for record in records:
        call("MXRecordIO.write", writer, buf=record)
    check.has(writer, "MXRecordIO", uri=str(file), writable=True, is_open=True)
    call("MXRecordIO.close", writer)
    check.equal("the file", file.read_bytes(), stored)
    reader = make("MXRecordIO.new", uri=file, flag="r")
    for restart in ("reset", "open"):
        read = [call("MXRecordIO.read", reader) for _ in range(3)]
        check.equal("the records", read, [*records, None])
        call(f"MXRecordIO.{restart}", reader)
    check.refuses("assertion", "MXRecordIO.write", reader, buf=b"a")


@scenario("DATA-1")
def records_are_found_by_key(check: Checker) -> None:
    make, call, index = check.api.make, check.session.call, check.folder / "a.idx"
    files = {"idx_path": index, "uri": check.folder / "a.rec"}
    writer = make("MXIndexedRecordIO.new", **files, flag="w")
    for key, record in ((7, b"first"), (3, b"second")):
        call("MXIndexedRecordIO.write_idx", writer, idx=key, buf=record)
    check.has(writer, "MXRecordIO", tell=32)
    call("MXRecordIO.close", writer)
    check.equal("the index", index.read_text(), "7\t0\n3\t16\n")
    reader = make("MXIndexedRecordIO.new", **files, flag="r")
    check.has(reader, "MXIndexedRecordIO", keys=[7, 3], idx_path=str(index))
    offsets = call("MXIndexedRecordIO.idx", reader)
    check.equal("the offsets", {int(key): at for key, at in offsets.items()}, {7: 0, 3: 16})
    check.equal("a record", call("MXIndexedRecordIO.read_idx", reader, idx=3), b"second")
    call("MXIndexedRecordIO.seek", reader, idx=7)
    check.has(reader, "MXRecordIO", read=b"first")
    check.refuses("key", "MXIndexedRecordIO.read_idx", reader, idx=4)


@scenario("DATA-2")
def headers_are_packed(check: Checker) -> None:
    labels = np.array([1, 2.5], np.float32)
    cases: list[tuple[Any, Any, int]] = [(1.5, 1.5, 0), (labels, labels.tolist(), 2)]
    for given, listed, flag in cases:
        record = check.session.call("recordio.pack", header=[0, given, 9, 0], s=b"xyz")
        check.equal("the record", record, header(listed, 9) + b"xyz")
        fields, content = check.session.call("recordio.unpack", s=record)
        check.matches("its parts", [fields, as_bytes(content)], [[flag, given, 9, 0], b"xyz"])
    settings = {"header": [0, 2.0, 1, 0], "img": IMAGES[0], "quality": 3, "img_fmt": ".png"}
    record = check.session.call("recordio.pack_img", **settings)
    parts = check.session.call("recordio.unpack_img", s=record)
    check.matches("the header and the image", parts, [[0, 2.0, 1, 0], IMAGES[0]])


@difference("DATA-3", mxloom=True, mxnet=False)
def whether_a_cut_record_is_named(check: Checker) -> object:
    (file := check.folder / "cut.rec").write_bytes(frame(b"whole") + frame(b"cut short")[:-6])
    reader = check.api.make("MXRecordIO.new", uri=file, flag="r")
    check.session.call("MXRecordIO.read", reader)
    return "cut.rec, byte 16" in check.session.attempt("MXRecordIO.read", reader).message


@scenario("DATA-6")
def image_records_become_batches(check: Checker) -> None:
    given = {"path_imgrec": write_records(check.folder), "data_shape": [3, 2, 4], "batch_size": 2}
    middle = _PLANES[:, :, 1:3, 1:5]
    cases: list[tuple[str, dict[str, Any], Any]] = [
        ("", {"mean_g": 8.0, "std_b": 4.0, "scale": 0.5}, middle - [[[0]], [[8]], [[0]]]),
        ("UInt8", {"mirror": True}, middle[..., ::-1]),
        ("Int8", {"mean_r": 128.0, "mean_g": 128.0, "mean_b": 128.0}, middle - 128),
    ]
    for kind, settings, expected in cases:
        data = expected if kind else expected / [[[2]], [[2]], [[8]]]
        batches = check.api.make(f"ImageRecord{kind}Iter.new", **given, **settings)
        _next(check, batches, data=[data[:2]], pad=0)
        _next(check, batches, data=[data[[2, 0]]], pad=1)
        _restart(check, batches)
        _next(check, batches, data=[data[1:]], label=[np.array([6, 7])])


@scenario("DATA-6")
def detection_records_have_padded_labels(check: Checker) -> None:
    one, two = [2, 5, 1, 0.25, 0, 0.5, 1], [2, 5, 0, 0, 0, 1, 1, 3, 0, 0.5, 0.5, 1]
    given = {"path_imgrec": write_records(check.folder, [one, two]), "data_shape": [3, 4, 6]}
    batches = check.api.make("ImageDetRecordIter.new", **given, batch_size=2, rand_mirror_prob=1.0)
    mirrored = [[3, 4, 6, 7, 2, 5, 1, 0.5, 0, 0.75, 1, *[-1] * 5], [3, 4, 6, 12, *two]]
    mirrored[1][-4:] = [0.5, 0.5, 1, 1]
    _next(check, batches, data=[_PLANES[:2, ..., ::-1]], label=[np.array(mirrored)])


@scenario("DATA-6")
def libsvm_rows_are_sparse_batches(check: Checker) -> None:
    (file := check.folder / "rows.txt").write_text("1 0:0.5 2:4\n-2\n3 1:2\n")
    rows = np.array([[0.5, 0, 4], [0, 0, 0], [0, 2, 0]])
    batches = check.api.make("LibSVMIter.new", data_libsvm=file, data_shape=[3], batch_size=2)
    _next(check, batches, data=[rows[:2]], label=[np.array([1, -2])], pad=0)
    _next(check, batches, data=[rows[[2, 0]]], pad=1)
    _restart(check, batches)
    (data,) = check.session.call("DataBatch.data", check.api.make("DataIter.next", batches))
    check.has(data, "NDArray", stype="csr", to_array=rows[1:])


@scenario("DATA-7")
def iterators_wrap_others(check: Checker) -> None:
    api, rows = check.api, np.arange(8.0).reshape(4, 2)

    def source(sign: int, name: str) -> Handle:
        return api.make(
            "NDArrayIter.new", data=api.array(sign * rows), batch_size=2, data_name=name
        )

    resized = api.make("ResizeIter.new", data_iter=source(1, "a"), size=3)
    for chosen in ([0, 1], [2, 3], [0, 1]):
        _next(check, resized, data=[rows[chosen]])
    _restart(check, resized)
    joined = api.make("PrefetchingIter.new", iters=[source(1, "a"), source(-1, "b")])
    for _ in range(2):
        for chosen in ([0, 1], [2, 3]):
            _next(check, joined, data=[rows[chosen], -rows[chosen]])
        _restart(check, joined)


@scenario("DATA-7")
def a_loader_becomes_an_iterator(check: Checker) -> None:
    api, rows = check.api, np.arange(1.0, 7).reshape(3, 2)
    pairs = api.make("ArrayDataset.new", columns=[api.array(rows), api.array(-rows)])
    loader = api.make("DataLoader.new", dataset=pairs, batch_size=2)
    batches = api.make("DataLoaderIter.new", loader=loader)
    _next(check, batches, data=[rows[:2]], label=[-rows[:2]], pad=0)
    check.has(api.make("DataIter.next", batches), "DataBatch", pad=1)
    _restart(check, batches)


@scenario("DATA-6")
def arrays_are_cut_by_their_layout(check: Checker) -> None:
    api, call, steps = check.api, check.session.call, np.arange(6.0).reshape(2, 3)
    settings = {"batch_size": 2, "last_batch_handle": "roll_over"}
    batches = api.make("NDArrayIter.new", data=api.array(steps.T), **settings)
    check.has(batches, "NDArrayIter", idx=np.arange(3))
    for _ in range(2):
        _next(check, batches, data=[steps.T[:2]])
        check.equal("the batch after the last", call("DataIter.next", batches), None)
        call("NDArrayIter.hard_reset", batches)
    by_time = api.make("NDArrayIter.new", data=api.array(steps), batch_size=2, layout="TN")
    _next(check, by_time, data=[steps[:, :2]])
    check.equal("the axis of samples", call("DataDesc.get_batch_axis", layout="TNC"), 1)
    (desc,) = call("DataDesc.get_list", shapes=api.shapes("x", (2, 3)), dtypes={"x": "int32"})
    if isinstance(desc, Handle):  # In Python it is a pair too, and crosses as one.
        check.has(desc, "DataDesc", name="x", dtype="int32")
