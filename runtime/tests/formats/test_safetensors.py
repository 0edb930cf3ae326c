import json
import struct

import numpy as np
import pytest
import safetensors.numpy

import mxloom as mx


def file_of(header, data=b""):
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def one_array(dtype, shape, data):
    return file_of({"w": {"dtype": dtype, "shape": shape, "data_offsets": [0, len(data)]}}, data)


@pytest.mark.parametrize(
    "dtype", ["float16", "float32", "float64", "int8", "uint8", "int32", "int64", "bool"]
)
def test_each_dtype_agrees_with_the_reference_library(dtype, tmp_path):
    values, path = np.arange(6).reshape(2, 3).astype(dtype), tmp_path / "weights"
    mx.nd.save_safetensors(path, {"é": mx.nd.array(values, dtype=dtype)})
    np.testing.assert_array_equal(safetensors.numpy.load_file(path)["é"], values, strict=True)
    safetensors.numpy.save_file({"é": values}, path, {"format": "pt"})
    loaded = mx.nd.load_safetensors(path)["é"]
    np.testing.assert_array_equal(loaded.asnumpy(), values, strict=True)
    loaded[:] = 1
    assert loaded.asnumpy().all()


def test_a_sparse_array_is_saved_as_dense(tmp_path):
    mx.nd.save_safetensors(tmp_path / "w", {"w": mx.nd.eye(2).tostype("csr")})
    assert safetensors.numpy.load_file(tmp_path / "w")["w"].tolist() == [[1, 0], [0, 1]]


def test_bfloat16_is_read_as_float32():
    loaded = mx.nd.load_frombuffer(one_array("BF16", [2], b"\xc0\x3f\x00\xc0"))["w"]
    assert (loaded.dtype, loaded.asnumpy().tolist()) == (np.float32, [1.5, -2])


def test_a_block_loads_its_parameters_from_one(tmp_path):
    safetensors.numpy.save_file({"weight": np.full((1, 2), 3, np.float32)}, tmp_path / "w")
    block = mx.gluon.nn.Dense(1, use_bias=False)
    block.load_parameters(tmp_path / "w")
    assert block(mx.nd.ones((1, 2))).asscalar() == 6


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "is no safetensors file"),
        (b"version https://git-lfs", "LFS"),
        (struct.pack("<Q", 1 << 40) + b"{}", "at most 100000000 bytes"),
        (struct.pack("<Q", 99) + b"{}", "cut short"),
        (file_of({"w": 1}), "damaged"),
        (one_array("F32", [1 << 40], b"1234"), "damaged"),
        (one_array("F32", [1], b"1234")[:-1], "damaged"),
        (one_array("F8_E4M3", [1], b"1"), "'w': an array cannot have the dtype F8_E4M3"),
        (one_array("U8", [1] * 33, b"1"), "'w': an array has at most 32 dimensions"),
    ],
)
def test_a_bad_file_is_refused(contents, cause, tmp_path):
    (tmp_path / "bad").write_bytes(contents)
    with pytest.raises(mx.MXNetError, match=f"bad.*{cause}"):
        mx.nd.load_safetensors(tmp_path / "bad")


def test_a_refused_save_leaves_the_old_file(tmp_path):
    (tmp_path / "w").write_text("old")
    with pytest.raises(ValueError, match="reserves the name"):
        mx.nd.save_safetensors(tmp_path / "w", {"__metadata__": mx.nd.ones(1)})
    assert (tmp_path / "w").read_text() == "old"
