"""Records, images and downloads, as a Python program uses them."""

import functools
import hashlib
import http.server
import io
import os
import pickle
import struct
import subprocess
import sys
import tarfile
import threading
import zlib

import numpy as np
import pytest

import mxloom as mx
from mxloom.gluon.data import vision

MAGIC = struct.pack("<I", 0xCED7230A)
PIXELS = np.random.default_rng(0).integers(0, 256, (6, 24, 32, 3), np.uint8)


def encoded(image, kind=".png"):
    return mx.recordio.unpack(mx.recordio.pack_img((0, 0, 0, 0), image, img_fmt=kind))[1]


def write_records(path, contents, labels=None):
    writer = mx.recordio.MXIndexedRecordIO(path.with_suffix(".idx"), path, "w")
    for key, content in enumerate(contents):
        label = labels[key] if labels else key
        writer.write_idx(key, mx.recordio.pack((0, label, key, 0), content))
    return path


@pytest.fixture
def records(tmp_path):
    return write_records(tmp_path / "a.rec", map(encoded, PIXELS))


def test_any_record_comes_back_whole_without_closing_the_writer(tmp_path):
    random, parts = np.random.default_rng(1), [MAGIC, MAGIC[:3], b"a", b"abcd", b""]
    written = [b"".join(parts[at] for at in random.integers(5, size=6)) for _ in range(200)]
    writer = mx.recordio.MXIndexedRecordIO(tmp_path / "i", tmp_path / "r", "w", key_type=str)
    for number, record in enumerate([*written, b""]):
        writer.write_idx(f"key {number}", record)
    reader = mx.recordio.MXIndexedRecordIO(tmp_path / "i", tmp_path / "r", "r", str)
    copy = pickle.loads(pickle.dumps(reader))
    assert list(iter(reader.read, None)) == list(map(copy.read_idx, copy.keys)) == [*written, b""]
    with pytest.raises(TypeError, match="writer"):
        pickle.dumps(writer)


@pytest.mark.slow
def test_records_go_both_ways_with_mxnet(oracle_python, tmp_path):
    written = [b"abcd" + MAGIC + b"e", MAGIC * 2, b"x" + MAGIC]
    ours = write_records(tmp_path / "a.rec", written)
    program = """
import sys, mxnet as mx
source = mx.recordio.MXIndexedRecordIO("a.idx", "a.rec", "r")
copy = mx.recordio.MXIndexedRecordIO("b.idx", "b.rec", "w")
for key in source.keys:
    copy.write_idx(key, mx.recordio.pack(*mx.recordio.unpack(source.read_idx(key))))
copy.close()
"""
    subprocess.run(
        [oracle_python.python, "-c", program], cwd=tmp_path, env=oracle_python.env, check=True
    )
    for suffix in (".rec", ".idx"):
        assert (tmp_path / f"b{suffix}").read_bytes() == ours.with_suffix(suffix).read_bytes()


def test_an_index_and_a_list_may_be_saved_by_windows(records):
    index, listing = records.with_suffix(".idx"), records.with_suffix(".lst")
    index.write_text(index.read_text() + "\n", "utf-8-sig", newline="\r\n")
    listing.write_text("4\t9\tx.png\n1\t7\ty.png\n\n", "utf-8-sig", newline="\r\n")
    files = {"path_imgrec": records, "path_imgidx": index, "path_imglist": listing}
    (batch,) = mx.image.ImageIter(2, (3, 24, 32), **files)
    assert batch.label[0].asnumpy().tolist() == [9, 7]
    assert (batch.data[0].asnumpy() == PIXELS[[4, 1], ..., ::-1].transpose(0, 3, 1, 2)).all()


READERS = {
    "record iterator": lambda path: list(mx.io.ImageRecordIter(path, (3, 8, 8), 2)),
    "image iterator": lambda path: list(mx.image.ImageIter(2, (3, 8, 8), path_imgrec=path)),
    "dataset": lambda path: list(vision.ImageRecordDataset(path)),
}


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
@pytest.mark.parametrize("kind", [".jpg", ".png"])
def test_an_image_that_is_cut_short_is_named(read, kind, tmp_path):
    whole = encoded(PIXELS[0], kind)
    path = write_records(tmp_path / "a.rec", [whole, whole[: len(whole) * 3 // 4]])
    offset = path.with_suffix(".idx").read_text().split()[-1]
    with pytest.raises(mx.MXNetError, match=f"a.rec, byte {offset}: the image is damaged"):
        read(path)


def test_declared_sizes_are_refused_before_they_are_allocated(tmp_path):
    image = bytearray(encoded(PIXELS[0]))
    image[16:24] = struct.pack(">II", 60000, 60000)
    image[29:33] = struct.pack(">I", zlib.crc32(image[12:29]))
    with pytest.raises(mx.MXNetError, match=r"more than 2\^30 pixels"):
        mx.image.imdecode(image)
    (tmp_path / "a.rec").write_bytes(MAGIC + struct.pack("<I", 2**29 - 1))
    with pytest.raises(mx.MXNetError, match="byte 0: the record declares 536870911 bytes"):
        mx.recordio.MXRecordIO(tmp_path / "a.rec", "r").read()


AUGMENTATIONS = [
    {"rand_crop": True, "pad": 2, "max_rotate_angle": 20, "max_shear_ratio": 0.2},
    {"random_resized_crop": True, "min_random_area": 0.3, "max_aspect_ratio": 0.3},
    {"min_crop_size": 9, "max_crop_size": 20, "inter_method": 10, "min_random_scale": 0.9},
    {"brightness": 0.3, "contrast": 0.3, "saturation": 0.3, "pca_noise": 0.1, "random_h": 20},
    {"max_random_contrast": 0.3, "max_random_illumination": 9, "dtype": "float16"},
]


@pytest.mark.parametrize("settings", AUGMENTATIONS)
def test_augmentation_follows_its_seed_and_not_the_threads(records, settings):
    def epochs(**more):
        batches = mx.io.ImageRecordIter(records, (3, 16, 16), 3, **settings, **more)
        first = [batch.data[0].asnumpy() for batch in batches]
        batches.reset()
        return np.array([first, [batch.data[0].asnumpy() for batch in batches]])

    drawn = epochs(preprocess_threads=1, prefetch_buffer=0)
    assert (drawn == epochs()).all()
    assert (drawn[0] != drawn[1]).any() and (drawn != epochs(seed_aug=1)).any()


def test_shuffled_epochs_that_wrap_around_give_each_image_equally_often(records):
    batches, labels = mx.io.ImageRecordIter(records, (3, 8, 8), 4, shuffle=True), []
    for _ in range(2):
        labels += [label for batch in batches for label in batch.label[0].asnumpy()]
        batches.reset()
    assert sorted(labels[:6]) == sorted(labels[6:]) == list(range(6))
    assert labels[:6] != labels[6:]


def test_a_missing_mean_image_is_computed_and_saved(records, tmp_path):
    for _ in range(2):
        (batch,) = mx.io.ImageRecordIter(records, (3, 24, 32), 6, mean_img=tmp_path / "mean")
        np.testing.assert_allclose(batch.data[0].asnumpy().mean(0), 0, atol=1e-4)
    assert mx.nd.load(tmp_path / "mean")["mean_img"].shape == (3, 24, 32)


DETECTORS = {
    "io": lambda path: mx.io.ImageDetRecordIter(
        path, (3, 64, 64), 20, rand_mirror_prob=0.5, rand_pad_prob=0.5, max_pad_scale=2,
        rand_crop_prob=0.5, min_crop_scales=0.5, min_crop_object_coverages=0.5, fill_value=0,
    ),
    "image": lambda path: mx.image.ImageDetIter(
        20, (3, 64, 64), path, rand_crop=0.5, rand_pad=0.5, rand_mirror=True, pad_val=0
    ),
}  # fmt: skip


@pytest.mark.parametrize("iterator", DETECTORS.values(), ids=DETECTORS)
def test_boxes_stay_on_their_objects(iterator, tmp_path):
    image = np.zeros((60, 80, 3), np.uint8)
    image[15:45, 20:40] = 255
    label = [2, 5, 1, 0.25, 0.25, 0.5, 0.75]
    mx.random.seed(0)
    (batch,) = iterator(write_records(tmp_path / "a.rec", [encoded(image)] * 20, [label] * 20))
    boxes = batch.label[0].asnumpy().reshape(20, -1)[:, -4:]
    assert len(np.unique(boxes, axis=0)) > 8
    for planes, box in zip(batch.data[0].asnumpy(), boxes, strict=True):
        rows, columns = np.nonzero(planes[0] > 127)
        found = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
        np.testing.assert_allclose(box * 64, found, atol=1.6)


def test_a_subclass_replaces_one_step_of_an_image_iterator(records):
    class Doubled(mx.image.ImageIter):
        def next_sample(self):
            label, image = super().next_sample()
            return 2 * label, image

    batches = Doubled(3, (3, 24, 32), path_imgrec=records, aug_list=[lambda image: image * 0])
    found = [(b.label[0].asnumpy().tolist(), b.data[0].asnumpy().any()) for b in batches]
    assert found == [([0, 2, 4], False), ([6, 8, 10], False)]


def test_stopping_in_mid_epoch_exits_cleanly_and_leaves_the_environment(records):
    program = f"""
import os, sys, mxloom as mx
mx.image, mx.io
assert "cv2" not in sys.modules
before = dict(os.environ)
next(mx.io.ImageRecordIter({str(records)!r}, (3, 900, 900), 1, resize=2000))
assert dict(os.environ) == before
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("1 0:1\n2 3:1", "line 2: there is no column 3"), ("1 0:1 0:2", "twice"), ("1 0:x", "line 1")],
)
def test_a_bad_libsvm_line_is_named(text, cause, tmp_path):
    (tmp_path / "rows").write_text(text)
    with pytest.raises(mx.MXNetError, match=cause):
        mx.io.LibSVMIter(tmp_path / "rows", (3,), 1)


def test_a_folder_is_packed_or_left_unpacked(tmp_path):
    for name, image in zip(("cat/a.png", "cat/b.PNG", "dog/x/c.png"), PIXELS, strict=False):
        (file := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(encoded(image))
    command = [sys.executable, "-m", "mxloom_cli", "pack", tmp_path / "in", tmp_path / "out/a"]
    subprocess.run([*command, "--resize=12", "--no-shuffle"], check=True)
    samples = list(vision.ImageRecordDataset(tmp_path / "out/a.rec"))
    assert [(image.shape, label) for image, label in samples] == [
        ((12, 16, 3), n) for n in (0, 0, 1)
    ]
    assert (tmp_path / "out/a.lst").read_text().splitlines()[2] == "2\t1\tdog/x/c.png"
    before = {file: file.read_bytes() for file in (tmp_path / "out").iterdir()}
    file.write_bytes(b"no image")
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and "c.png" in done.stderr
    assert {file: file.read_bytes() for file in (tmp_path / "out").iterdir()} == before


def test_a_subclass_of_a_folder_reads_its_items_and_its_transform(tmp_path):
    (tmp_path / "cat").mkdir()
    (tmp_path / "cat/a.png").write_bytes(encoded(PIXELS[0]))

    class Named(vision.ImageFolderDataset):
        def __getitem__(self, idx):
            file, label = self.items[idx]
            return self._transform(mx.image.imread(file, self._flag), self.synsets[label])

    dataset = Named(tmp_path, flag=0, transform=lambda image, name: (image.shape, name))
    dataset.items.append(dataset.items[0])
    assert [dataset[at] for at in range(len(dataset))] == [((24, 32, 1), "cat")] * 2


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder that a loopback server offers, in place of MXNet's site."""
    (folder := tmp_path / "site").mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("MXNET_GLUON_REPO", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder
        server.shutdown()


def test_a_download_is_whole_and_right_or_leaves_the_old_file(site, tmp_path):
    (site / "a.bin").write_bytes(b"new")
    (target := tmp_path / "to" / "a.bin").parent.mkdir()
    target.write_bytes(b"old")
    url = os.environ["MXNET_GLUON_REPO"] + "/a.bin"
    with pytest.raises(UserWarning, match="has the SHA-1"):
        mx.gluon.utils.download(url, target.parent, sha1_hash="0" * 40)
    with pytest.raises(mx.MXNetError, match="404") as failure:
        mx.gluon.utils.download(f"{url}x?token=secret", target, overwrite=True)
    assert "secret" not in str(failure.value)
    assert [file.read_bytes() for file in target.parent.iterdir()] == [b"old"]
    mx.gluon.utils.download(url, target, sha1_hash=hashlib.sha1(b"new").hexdigest())
    assert target.read_bytes() == b"new"


def test_a_published_dataset_refuses_a_wrong_download(site, tmp_path):
    (folder := site / "gluon/dataset/mnist").mkdir(parents=True)
    (folder / "t10k-images-idx3-ubyte.gz").write_bytes(b"something else")
    with pytest.raises(UserWarning, match="has the SHA-1"):
        vision.MNIST(tmp_path / "mnist", train=False)
    assert not list((tmp_path / "mnist").iterdir())


def test_an_archive_is_unpacked_only_into_its_folder(site, tmp_path):
    (folder := tmp_path / "cifar").mkdir()
    with tarfile.open(folder / "cifar-10-binary.tar.gz", "w:gz") as archive:
        member = tarfile.TarInfo("../test_batch.bin")
        member.size = 2 * 3073
        archive.addfile(member, io.BytesIO(b"\7" * member.size))
    images, labels = vision.CIFAR10(folder, train=False)[:]
    assert (images.shape, labels.tolist()) == ((2, 32, 32, 3), [7, 7])
    assert not (tmp_path / "test_batch.bin").exists()


def test_wikitext_is_cut_into_sequences(site, tmp_path):
    (tmp_path / "wiki.train.tokens").write_text(" b a b \n\n c b\n")
    text = mx.gluon.contrib.data.WikiText2(tmp_path, seq_len=3)
    words = [text.vocabulary.to_tokens(row.asnumpy().tolist()) for row in text[1]]
    assert (len(text), words) == (2, [["<eos>", "c", "b"], ["c", "b", "<eos>"]])
