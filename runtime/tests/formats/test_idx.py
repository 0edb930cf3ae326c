import gzip
import struct

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.formats import idx

IMAGES = struct.pack(">4I", 0x803, 2, 1, 3) + bytes(range(6))


@pytest.mark.parametrize("data", [IMAGES, gzip.compress(IMAGES)], ids=["plain", "gzip"])
def test_reads_whatever_the_name(tmp_path, data):
    (tmp_path / "images").write_bytes(data)
    expected = np.arange(6, dtype=np.uint8).reshape(2, 1, 3)
    assert_array_equal(idx.read(tmp_path / "images"), expected, strict=True)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not an IDX file"),
        (b"<html>", "not an IDX file"),
        (b"version 1", "Git LFS pointer"),
        (IMAGES[:9], "within its header"),
        (IMAGES[:-1], "needs 6 bytes, but the file has only 5"),
        (IMAGES + b"\0", "has more"),
        (struct.pack(">3I", 0x802, 2**32 - 1, 2**32 - 1), "has only 0"),
        (struct.pack(">2I", 0xD01, 1), "type 0x0d"),
        (gzip.compress(IMAGES)[:-9], "gzip data is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_name_the_file_and_the_cause(tmp_path, data, message):
    (tmp_path / "images").write_bytes(data)
    with pytest.raises(MXNetError, match=f"images: .*{message}"):
        idx.read(tmp_path / "images")


def test_a_missing_file(tmp_path):
    with pytest.raises(MXNetError, match=r"cannot read .*absent"):
        idx.read(tmp_path / "absent")


def test_fashion_mnist(fashion_mnist):
    assert (
        np.bincount(idx.read(fashion_mnist / "t10k-labels-idx1-ubyte.gz")).tolist() == [1000] * 10
    )
    assert idx.read(fashion_mnist / "t10k-images-idx3-ubyte.gz").shape == (10000, 28, 28)
