"""CSVIter beyond the reading of one file, MNISTIter's arguments, and the seeds of shuffles."""

import logging
import os
import struct
import subprocess
import sys

import numpy as np
import pytest

import mxloom as mx
from mxloom_runtime.data import row_store


def rows_of(batches):
    return np.concatenate([b.data[0].asnumpy()[: len(b.data[0]) - b.pad] for b in batches])


@pytest.fixture
def large(tmp_path, monkeypatch):
    """Several pieces, and too much to keep in memory."""
    monkeypatch.setattr(row_store, "MOST_BYTES_IN_MEMORY", 1000)
    file = tmp_path / "large.csv"
    file.write_text("x,y\n" + "".join(f"{n},{n:090}\n" for n in range(60_000)))
    return file


def test_a_large_table_is_read_whole_on_both_sides_of_a_fork(large):
    def is_whole(batches):
        return np.array_equal(rows_of(batches), np.arange(60_000).repeat(2).reshape(-1, 2))

    batches = mx.io.CSVIter(large, (2,), 7000)
    if not (child := os.fork()):
        try:
            os._exit(not (is_whole(batches) and is_whole(mx.io.CSVIter(large, (2,), 7000))))
        finally:
            os._exit(2)
    assert is_whole(batches)
    assert os.waitpid(child, 0)[1] == 0


def test_a_fault_in_a_later_piece_names_its_line(large):
    with large.open("a") as file:
        file.write("\n1,x\n")
    with pytest.raises(mx.MXNetError, match="line 60003, column 2: 'x' is no number"):
        mx.io.CSVIter(large, (2,), 1)


@pytest.mark.parametrize(
    ("data", "labels", "cause"),
    [
        ("1,2\n,\n5,6\n7,8\n", '1\n2\n3\n""\n', "data, line 2: all values"),
        ("1,2\n5,6\n", '1\n""\n3\n', "labels, line 2: all values"),
        ("1,2\n3,4\n5,6\n", "1\n\n3\n", "3 rows, but .*labels 2"),
        ("1\n\n3\n4\n", "1\n2\n\n4\n", "data, line 2: this blank line may be a missing value"),
        ("1\n\n3\n", "1\n2\n\n", "data, line 2: this blank line may be a missing value"),
        ("1,2\n3,4\n,\n", "1\n\n3\n", "labels, line 2: this blank line may be a missing value"),
    ],
)
def test_missing_values_never_shift_labels(data, labels, cause, tmp_path):
    (tmp_path / "data").write_text(data)
    (tmp_path / "labels").write_text(labels)
    with pytest.raises(mx.MXNetError, match=cause):
        mx.io.CSVIter(tmp_path / "data", (1 + ("," in data),), 1, label_csv=tmp_path / "labels")


@pytest.mark.parametrize("kind", ["csv", "arrays", "loader"])
def test_each_prediction_begins_at_the_first_sample(kind, tmp_path):
    np.savetxt(tmp_path / "data", rows := np.arange(1, 8, dtype="float32").reshape(7, 1))
    dataset = mx.gluon.data.ArrayDataset(rows)
    batches, count = {
        "csv": (mx.io.CSVIter(tmp_path / "data", (1,), 3), 7),
        "arrays": (mx.io.NDArrayIter(rows, batch_size=3, last_batch_handle="roll_over"), 6),
        "loader": (mx.gluon.data.DataLoader(dataset, 3, last_batch="rollover"), 6),
    }[kind]
    module = mx.mod.Module(mx.sym.relu(mx.sym.var("data")), label_names=None)
    module.bind([("data", (3, 1))], for_training=False)
    module.init_params()
    for _ in range(3):
        assert module.predict(batches).asnumpy().tolist() == rows[:count].tolist()


def test_mnist_checks_the_shape_and_logs_unless_silent(tmp_path, caplog):
    files = {"image": tmp_path / "images", "label": tmp_path / "labels"}
    files["image"].write_bytes(struct.pack(">4i", 2051, 1, 2, 3) + bytes(6))
    files["label"].write_bytes(struct.pack(">2i", 2049, 1) + bytes(1))
    with caplog.at_level(logging.INFO):
        mx.io.MNISTIter(**files, input_shape=(6,), silent=True)
        assert not caplog.messages
        mx.io.MNISTIter(**files, data_shape=(1, 2, 3))
        assert caplog.messages == ["MNISTIter: 1 images of 2 x 3 pixels, shuffled"]
    with pytest.raises(mx.MXNetError, match=r"input_shape is \(784,\)"):
        mx.io.MNISTIter(**files, input_shape=(784,))


def test_a_batch_of_a_table_numbers_its_rows(tmp_path):
    np.savetxt(file := tmp_path / "rows.csv", np.arange(7))
    batches = mx.io.CSVIter(data_csv=str(file), data_shape=(1,), batch_size=3)
    assert [each.index.tolist() for each in batches] == [[0, 1, 2], [3, 4, 5], [6, 0, 1]]
    batches.reset()
    assert [each.index.tolist() for each in batches] == [[2, 3, 4], [5, 6, 0]]


def test_a_batch_of_mnist_numbers_its_images(tmp_path):
    files = {"image": tmp_path / "images", "label": tmp_path / "labels"}
    files["image"].write_bytes(struct.pack(">4i", 2051, 9, 1, 1) + bytes(9))
    files["label"].write_bytes(struct.pack(">2i", 2049, 9) + bytes(range(9)))
    batch = mx.io.MNISTIter(**files, batch_size=9, silent=True).next()
    assert batch.index.tolist() == batch.label[0].asnumpy().tolist() != list(range(9))


SHUFFLES = """
import numpy as np
def orders():
    batches = mx.io.NDArrayIter(np.arange(20), batch_size=20, shuffle=True)
    first = batches.next().data[0].asnumpy().tolist()
    batches.reset()
    second = batches.next().data[0].asnumpy().tolist()
    return [*map(int, first + second + list(mx.gluon.data.RandomSampler(20)))]
def after(*seedings):
    for seed, value in seedings:
        seed(value)
    return orders()
"""
BY_NUMPY = "print(after((np.random.seed, 0), (mx.random.seed, 5)))"


def shuffled(program):
    command = [sys.executable, "-c", f"import mxloom as mx{SHUFFLES}{program}"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_shuffles_follow_either_seed():
    shuffled("""
ours, numpys = mx.random.seed, np.random.seed
assert after((ours, 1)) == after((ours, 1)) != after((ours, 2))
assert after((numpys, 1)) == after((numpys, 1), (ours, 7)) != after((numpys, 2), (ours, 7))
assert after((ours, 1)) == after((ours, 1)) != after((ours, 2)) != after()
""")


@pytest.mark.slow
def test_numpys_seed_gives_mxnets_order(oracle_python):
    program = f"import mxnet as mx{SHUFFLES}{BY_NUMPY}\nassert after((np.random.seed, 0)) == "
    oracle_python.command("-c", program + shuffled(BY_NUMPY)).check(timeout=120)
