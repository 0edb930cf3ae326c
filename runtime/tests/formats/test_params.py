import io
import pickle
import struct
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.formats import params
from mxloom_runtime.formats.params import Stored

V1, V2, V3 = 0xF993FAC8, 0xF993FAC9, 0xF993FACA
DTYPES = ("float32", "float64", "float16", "uint8", "int32", "int8", "int64", "bool")


def dense(values):
    return Stored("default", values.shape, values)


ROWS = Stored("row_sparse", (4, 2), np.float32([[1, 2], [3, 4]]), (np.array([1, 3]),))
CSR = Stored("csr", (3, 3), np.float32([1, 2, 3]), (np.array([0, 2, 2, 3]), np.array([1, 2, 0])))
SAMPLES = {
    **{dtype: dense(np.arange(6).reshape(2, 3).astype(dtype)) for dtype in DTYPES},
    "rows": ROWS,
    "csr": CSR,
    "no rows, größe 0": Stored("row_sparse", (4, 2), np.zeros((0, 2), "f4"), (np.zeros(0, "i8"),)),
}

BUILD_IN_MXNET = """
import sys, mxnet as mx, numpy as np
ours, theirs, again, *dtypes = sys.argv[1:]
arrays = {t: mx.nd.array(np.arange(6).reshape(2, 3).astype(t), dtype=t) for t in dtypes}
arrays["rows"] = mx.nd.array([[0, 0], [1, 2], [0, 0], [3, 4]]).tostype("row_sparse")
arrays["csr"] = mx.nd.array([[0, 1, 2], [0, 0, 0], [3, 0, 0]]).tostype("csr")
arrays["no rows, gr\\xf6\\xdfe 0"] = mx.nd.sparse.zeros("row_sparse", (4, 2))
mx.nd.waitall()  # MXNet can save the size of a sparse array before it is computed.
mx.nd.save(theirs, arrays)
mx.nd.save(again, mx.nd.load(ours))
"""


def dumps(arrays, names=()):
    target = io.BytesIO()
    params.write(target, list(arrays), list(names))
    return target.getvalue()


def loads(data):
    return params.read(io.BytesIO(data), len(data), "net.params")


def file_of(*records):
    return struct.pack("<QQQ", 0x112, 0, len(records)) + b"".join(records) + bytes(8)


def test_round_trip():
    arrays, names = loads(dumps(SAMPLES.values(), SAMPLES))
    assert names == list(SAMPLES)
    for found, sample in zip(arrays, SAMPLES.values(), strict=True):
        assert (found.stype, found.shape) == (sample.stype, sample.shape)
        assert found.values.flags.writeable
        for a, b in zip(
            (found.values, *found.indices), (sample.values, *sample.indices), strict=True
        ):
            assert_array_equal(a, b, strict=True)
    assert loads(dumps([])) == ([], [])


def test_any_memory_layout_and_the_context_are_saved():
    values = np.arange(6, dtype=">f4").reshape(2, 3).T
    (found,), names = loads(dumps([replace(dense(values), device_type=2, device_id=3)]))
    assert (found.values.tolist(), found.device_type, found.device_id, names) == (
        values.tolist(),
        2,
        3,
        [],
    )


def test_mxnet_writes_the_same_bytes_and_reads_ours(oracle_python, tmp_path):
    ours, theirs, again = (tmp_path / name for name in ("ours", "theirs", "again"))
    ours.write_bytes(dumps(SAMPLES.values(), SAMPLES))
    oracle_python.command("-c", BUILD_IN_MXNET, ours, theirs, again, *DTYPES).check(timeout=120)
    assert ours.read_bytes() == theirs.read_bytes() == again.read_bytes()


def test_every_version_in_one_file():
    arrays, _ = loads(
        file_of(
            struct.pack("<II iii 2f", 1, 2, 1, 0, 0, 1, 2),
            struct.pack("<Iiq iii f", V1, 1, 1, 1, 0, 0, 3),
            struct.pack("<Iii", V2, 0, 0),
            struct.pack("<Iii iii f", V3, 0, 0, 1, 0, 0, 4),
            struct.pack("<Iii2q iii", V3, 0, 2, 0, 3, 1, 0, 0),
        )
    )
    assert [each.shape for each in arrays] == [(2,), (1,), (0,), (), (0, 3)]
    assert [each.values.tolist() for each in arrays] == [[1, 2], [3], [], 4, []]


def test_every_truncation_is_refused():
    data = dumps([ROWS, CSR], "ab")
    for size in range(len(data)):
        with pytest.raises(
            MXNetError, match=r"net\.params: .*, at byte \d+: the file is cut short"
        ):
            loads(data[:size])
    with pytest.raises(MXNetError, match="cut short"):
        params.read(io.BytesIO(data[:-1]), len(data), "shrunk")


def test_damage_costs_neither_memory_nor_another_kind_of_error():
    data, refused = dumps([SAMPLES["bool"], ROWS, CSR], "abc"), 0
    tracemalloc.start()
    try:
        for offset in range(len(data)):
            for byte in (b"\0", b"\x7f", b"\xff"):
                try:
                    loads(data[:offset] + byte + data[offset + 1 :])
                except MXNetError:
                    refused += 1
        assert tracemalloc.get_traced_memory()[1] < 4 << 20
    finally:
        tracemalloc.stop()
    assert refused > len(data)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"version https://example.com/spec/v1\noid sha256:0\n", "Git LFS pointer"),
        (pickle.dumps({0: None}), "Python pickle"),
        (b'{"nodes": []}', "JSON"),
        (bytes(40), "magic number"),
        (
            file_of(struct.pack("<Iiiq iii", V2, 0, 1, 1, 1, 0, 99)),
            "array 1 of 1, at byte 52: unknown dtype code 99",
        ),
        (file_of()[:-8] + struct.pack("<Q", 2), "2 names for 0 arrays"),
        (dumps([ROWS]).replace(struct.pack("<2q", 1, 3), struct.pack("<2q", 3, 1)), "not sorted"),
        (
            dumps([ROWS]).replace(struct.pack("<2q", 1, 3), struct.pack("<2q", 1, 4)),
            "outside the 4 rows",
        ),
        (dumps([CSR]).replace(struct.pack("<3q", 2, 2, 3), struct.pack("<3q", 2, 1, 3)), "indptr"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_name_the_cause(data, message):
    with pytest.raises(MXNetError, match=rf"^net\.params.*{message}"):
        loads(data)


def test_nothing_is_written_if_one_array_cannot_be():
    target = io.BytesIO()
    with pytest.raises(MXNetError, match="'b': the dtype complex128"):
        params.write(target, [ROWS, dense(np.ones(1, complex))], ["a", "b"])
    assert target.getvalue() == b""


def test_published_models(published_models):
    paths = [*published_models.glob("*/*.params"), *published_models.glob("*/*.v0")]
    assert paths
    for path in paths:
        with path.open("rb") as source:
            arrays, _ = params.read(source, path.stat().st_size, path.name)
            assert source.read() == b""
        assert arrays
        assert all(np.isfinite(each.values).all() for each in arrays)
