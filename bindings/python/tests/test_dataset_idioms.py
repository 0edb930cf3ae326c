"""What subclasses of datasets and loaders read, and the parts from which libraries build theirs."""

import copy
import pickle
from pathlib import Path
from types import SimpleNamespace

import pytest

import mxloom as mx
from mxloom.gluon import data
from mxloom.gluon.data import dataloader, dataset


def test_a_record_files_index_is_beside_it(tmp_path):
    index, file = str(tmp_path / "a.idx"), str(tmp_path / "a.rec")
    writer = mx.recordio.MXIndexedRecordIO(index, file, "w", int)
    for key in (4, 2):
        writer.write_idx(key, b"%d" % key)
        assert writer.keys[-1] == key
    writer.close()
    records = data.RecordFileDataset(file)
    assert (records.idx_file, records._record.read_idx(2)) == (index, b"2")
    assert records._record.keys is records._record.keys


def test_the_items_and_the_transform_of_a_folder_can_be_replaced(tmp_path):
    (tmp_path / "cat").mkdir()
    image = mx.recordio.pack_img((0, 0, 0, 0), mx.nd.zeros((1, 1, 3), dtype="uint8").asnumpy())
    (file := tmp_path / "cat/a.jpg").write_bytes(mx.recordio.unpack(image)[1])
    folder = data.vision.ImageFolderDataset(tmp_path)
    assert folder._transform is None and folder.items == [(str(file), 0)]
    folder.note, duplicate = "kept", copy.copy(folder)
    duplicate.items.clear()
    assert (len(duplicate), len(folder), copy.copy(folder).note) == (0, 1, "kept")
    folder.items = [(str(file), 7)] * 2
    folder._transform = transform = lambda _, label: label + 1
    assert (len(folder.items), folder[1], folder._transform) == (2, 8, transform)


def test_a_subclass_of_a_loader_reads_its_settings():
    class Own(data.DataLoader):
        pass

    loader = Own([1], 1, num_workers=3, timeout=7)
    assert (loader._num_workers, loader._timeout, hasattr(loader, "_batch_size")) == (3, 7, False)


def test_a_downloaded_dataset_makes_its_folder_and_transforms_its_samples(tmp_path, monkeypatch):
    class Own(dataset._DownloadedDataset):
        def _get_data(self):
            assert self._data is self._label is None and Path(self._root).is_dir()
            self._data, self._label = [5, 6], [1, 2]

    monkeypatch.setenv("HOME", str(tmp_path))
    plain, transformed = Own("~/a/b", None), Own("~/a/b", lambda x, y: x - y)
    assert (len(plain), plain[1], transformed[1]) == (2, (6, 2), 4)
    assert plain._root == str(tmp_path / "a/b")
    with pytest.raises(NotImplementedError, match="no _get_data"):
        dataset._DownloadedDataset("~", None)


@pytest.mark.parametrize(("settings", "ahead"), [({}, 0), ({"prefetch": 2}, 2)])
def test_a_pool_is_given_its_first_batches_at_once(settings, ahead):
    def apply_async(function, job):
        jobs.append(job)
        return SimpleNamespace(
            get=lambda timeout: pickle.dumps((function(*job[:2], "abc"), timeout))
        )

    jobs, pool = [], SimpleNamespace(apply_async=apply_async)
    epoch = dataloader._MultiWorkerIter(pool, "".join, [[2, 0], [1]], **settings)
    assert len(jobs) == epoch._sent_idx == ahead
    assert list(epoch) == [("ca", 120), ("b", 120)]
