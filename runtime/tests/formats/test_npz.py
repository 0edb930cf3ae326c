import io
import struct
import zipfile

import numpy as np
import pytest
import scipy.sparse

import mxloom as mx

MATRIX = np.array([[0, 0, 0], [1, -2, 3]], "float32")


def saved(save, *arrays, **named):
    save(file := io.BytesIO(), *arrays, **named)
    return file.getvalue()


def archive(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as written:
        for name, content in members.items():
            written.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize(
    ("dtype", "loaded"), [(">f4", "float32"), ("float16", "float16"), ("int16", "int32")]
)
def test_named_arrays_load(save, dtype, loaded):
    found = mx.nd.load_frombuffer(saved(save, **{"arg:w": MATRIX.T.astype(dtype)}))["arg:w"]
    assert found.asnumpy().dtype == loaded and found.asnumpy().tolist() == MATRIX.T.tolist()


def test_lists_and_single_arrays_load():
    listed = mx.nd.load_frombuffer(saved(np.savez, *np.arange(12.0)))
    assert [each.asscalar() for each in listed] == list(range(12))
    assert mx.nd.load_frombuffer(saved(np.save, MATRIX))[0].asnumpy().tolist() == MATRIX.tolist()


def test_sparse_arrays_load():
    members = np.load(io.BytesIO(saved(scipy.sparse.save_npz, scipy.sparse.csr_matrix(MATRIX))))
    rows = {"format": b"row_sparse", "shape": (2, 3), "data": MATRIX[1:], "indices": [1]}
    named = {f"{n}/{key}": each[key] for n, each in (("c", members), ("r", rows)) for key in each}
    found = mx.nd.load_frombuffer(saved(np.savez, **named))
    assert {name: each.stype for name, each in found.items()} == {"c": "csr", "r": "row_sparse"}
    assert [each.asnumpy().tolist() for each in found.values()] == [MATRIX.tolist()] * 2


HUGE = saved(np.save, MATRIX).replace(b"(2, 3), }" + b" " * 12, b"(2000000000000, 3), }")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (saved(np.savez, w=np.array([{}])), "'w.npy': it holds a pickle"),
        (saved(np.savez, w=np.array(["text"])), "cannot have the dtype"),
        (saved(np.savez, w=np.array([2**63], "uint64")), "does not fit in int64"),
        (saved(np.savez, w=MATRIX)[:-30], "damaged"),
        (archive(**{"data.pkl": b""}), "no file of arrays: it holds 'data.pkl'"),
        (archive(**{"w.npy": HUGE}), "cut short"),
        (archive(**{"w.npy": b"\x93NUMPY\1\0" + struct.pack("<H", 2) + b"{("}), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_refused(content, cause):
    with pytest.raises(mx.MXNetError, match=cause):
        mx.nd.load_frombuffer(content)
