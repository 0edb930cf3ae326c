"""The random data, the files and the surroundings that `test_utils` prepares."""

import gzip
import os
import platform
import struct
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse

import mxloom as mx
from mxloom import test_utils as utilities


@pytest.fixture(autouse=True)
def seed():
    np.random.seed(0)


def test_lengths_are_plain_integers():
    assert {*map(type, (*utilities.rand_shape_2d(), *utilities.rand_coord_2d(0, 9, 0, 9)))} == {int}
    assert sorted(utilities.random_sample({1, 2}, 2)) == [1, 2]


@pytest.mark.parametrize("kind", ["matrix", "sym_matrix"])
def test_eigenvalues_are_well_apart_and_between_minus_two_and_two(kind):
    matrices = getattr(utilities, f"new_{kind}_with_real_eigvals_nd")((150, 8, 8))
    values, vectors = np.linalg.eig(matrices)
    # Each lies in the middle 60% of its own eighth of the range.
    offsets = np.sort(values) * 2 + 4 - np.arange(8)
    np.testing.assert_allclose([offsets.min(), offsets.max()], [0.2, 0.8], atol=0.01)
    assert np.linalg.cond(vectors).max() < 1.6
    assert getattr(utilities, f"new_{kind}_with_real_eigvals_nd")((1, 1)).shape == (1, 1)


def test_a_csr_matrix_has_exactly_its_density():
    counts = [utilities.rand_ndarray((4, 5), "csr", each).data.size for each in (0, 0.33, 1)]
    assert counts == [0, 7, 20]
    assert utilities.rand_ndarray((2, 1), "csr", 1).indices.asnumpy().tolist() == [0, 0]
    assert utilities.rand_ndarray((2, 0), "csr", 1).shape == (2, 0)
    assert utilities.rand_ndarray((2, 4), "csr", 0.5, distribution="powerlaw").data.size == 4
    assert utilities.rand_ndarray((70, 4), "csr", 0.999, distribution="powerlaw").data.size < 280
    for settings, cause in [
        ({"density": 1.5}, "between 0 and 1"),
        ({"distribution": "normal"}, "'uniform' or 'powerlaw'"),
        ({"density": 0.4, "distribution": "powerlaw"}, "needs 4 entries"),
    ]:
        with pytest.raises(ValueError, match=cause):
            utilities.rand_ndarray((2, 4), "csr", **settings)


@pytest.mark.parametrize(
    "name", ["rand_ndarray", "rand_sparse_ndarray", "create_sparse_array", "create_sparse_array_zd"]
)
def test_columns_are_handed_over_in_order_unless_they_are_shuffled(name, monkeypatch):
    monkeypatch.setattr(
        mx.nd.sparse, "csr_matrix", lambda parts, *_: given.append(parts[1]) or made
    )
    given, made = [], mx.nd.zeros((1, 1), stype="csr")
    for settings in ({}, {"shuffle_csr_indices": True}):
        getattr(utilities, name)((2, 9), "csr", density=1, **settings)
    assert given[0].tolist() == [*range(9)] * 2 != given[1].tolist()
    assert np.sort(given[1].reshape(2, 9)).tolist() == [[*range(9)]] * 2


def test_a_scipy_matrix_is_shuffled_row_by_row():
    matrix = scipy.sparse.csr_matrix(np.ones((2, 9)))
    utilities.shuffle_csr_column_indices(matrix)
    rows = matrix.indices.reshape(2, 9)
    assert np.sort(rows).tolist() == [[*range(9)]] * 2 != rows.tolist()


def idx_files(part, first):
    """Four images of 2 by 3 pixels, and their labels."""
    images = struct.pack(">4I", 0x803, 4, 2, 3) + bytes(range(first, first + 24))
    labels = struct.pack(">2I", 0x801, 4) + bytes(range(first, first + 4))
    return {f"{part}-images-idx3-ubyte": images, f"{part}-labels-idx1-ubyte": labels}


MNIST = idx_files("train", 0) | idx_files("t10k", 5)


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    """The addresses that were asked for. Each gives an archive with MNIST and CIFAR-10."""

    def download(url, path, overwrite, retries):
        asked.append(url)
        path.parent.mkdir(exist_ok=True)
        with zipfile.ZipFile(path, "w") as archive:
            for name in (*MNIST, "cifar/train.rec", "cifar/test.rec"):
                archive.writestr(name, MNIST.get(name, ""))
        return str(path)

    asked = []
    monkeypatch.setattr(mx.gluon.utils, "download", download)
    monkeypatch.chdir(tmp_path)
    return asked


def test_mnist_is_fetched_once_and_read_in_parts(downloads):
    def labels(batches):
        return sorted(label for batch in batches for label in batch.label[0].asnumpy())

    flat = utilities.get_mnist_iterator(2, (6,))
    assert [labels(each) for each in flat] == [[0, 1, 2, 3], [5, 6, 7, 8]]
    images, _ = utilities.get_mnist_iterator(1, (1, 2, 3), 2, 1)
    assert [each.provide_data[0].shape for each in (flat[0], images)] == [(2, 6), (1, 1, 2, 3)]
    assert labels(images) == [2, 3]
    utilities.get_cifar10(), utilities.get_mnist_pkl()
    assert [url.rpartition("/")[2] for url in downloads] == ["mnist.zip", "mnist.pkl.gz"]
    assert Path("data/mnist.pkl.gz").exists()


def test_mnist_as_numpy_arrays(downloads):
    for name, content in MNIST.items():
        Path(f"{name}.gz").write_bytes(gzip.compress(content))
    found = utilities.get_mnist()
    for part, first in (("train", 0), ("test", 5)):
        pixels = np.arange(first, first + 24, dtype="float32").reshape(4, 1, 2, 3) / 255
        np.testing.assert_array_equal(found[f"{part}_data"], pixels, strict=True)
        labels = np.arange(first, first + 4, dtype="int8")
        np.testing.assert_array_equal(found[f"{part}_label"], labels, strict=True)


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        *(
            (f"1k-resnet-{n}", f"imagenet/resnet/{n}-layers/resnet-{n}")
            for n in (18, 34, 50, 101, 152)
        ),
        ("1k-resnext-50", "imagenet/resnext/50-layers/resnext-50"),
        ("1k-resnext-101", "imagenet/resnext/101-layers/resnext-101"),
        ("1k-resnext-101-64x4d", "imagenet/resnext/101-layers/resnext-101-64x4d"),
        ("11k-resnet-152", "imagenet-11k/resnet-152/resnet-152"),
    ],
)
def test_a_published_model_comes_from_mxnets_address(downloads, name, stem):
    assert utilities.download_model(f"imagenet{name}") == (f"imagenet{name}", 0)
    assert downloads[1].endswith(f"/models/{stem}-0000.params")


def test_a_dummy_iterator_takes_anything_iterable():
    class Batches(list):
        batch_size, provide_data, provide_label = 1, [("data", (1,))], None

    source = Batches([mx.io.DataBatch([mx.nd.ones(1)])])
    endless = utilities.DummyIter(source)
    assert endless.real_iter is source and endless.next() is source[0]


def test_standard_error_is_silenced_for_a_block_of_code(capfd, monkeypatch):
    before = os.listdir("/proc/self/fd")  # noqa: PTH208
    with open(2, "w", closefd=False) as buffered, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", buffered)
        buffered.write("before ")
        with utilities.discard_stderr():
            buffered.write("Python's "), os.write(2, b"native ")
        buffered.write("after")
    assert capfd.readouterr().err == "before after"
    assert os.listdir("/proc/self/fd") == before  # noqa: PTH208


@pytest.mark.parametrize("given", [("A",), (1, "a"), ({}, "a"), ("A", "a", "b")])
def test_an_environment_is_a_name_with_a_value_or_a_dict(given):
    with pytest.raises(ValueError, match="a name and a value"), utilities.environment(*given):
        pass


def test_the_machine_is_described(monkeypatch):
    assert list(utilities.list_gpus()) == list(range(mx.num_gpus()))
    for name in ("aarch64", "x86_64"):
        monkeypatch.setattr(platform, "machine", lambda name=name: name)
        assert utilities.is_aarch64_run() is (name == "aarch64")
