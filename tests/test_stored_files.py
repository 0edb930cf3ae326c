"""The files that each release wrote must open, and mean the same, in every later one."""

import importlib.util
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import mxloom as mx

STORED = Path(__file__).parent / "stored"
MATRIX = [[0, 0, 0], [1, 0, 3]]

_source = importlib.util.spec_from_file_location("write", STORED / "write.py")
write = importlib.util.module_from_spec(_source)
_source.loader.exec_module(write)


def release_of(path):
    return path.relative_to(STORED).parts[0] if path else "today"


@pytest.fixture(scope="module", params=[*sorted(STORED.glob("[0-9]*")), None], ids=release_of)
def folder(request, tmp_path_factory):
    """Each release's files, and today's."""
    if request.param:
        return request.param
    today = tmp_path_factory.mktemp("stored") / "today"
    subprocess.run([sys.executable, STORED / "write.py", today], check=True)
    return today


def assert_saved_as(values, file):
    expected = {key.rpartition(":")[2]: array for key, array in mx.nd.load(file).items()}
    assert values.keys() == expected.keys()
    for name, array in values.items():
        np.testing.assert_allclose(array.asnumpy(), expected[name].asnumpy(), 1e-4, 1e-5)


def test_arrays(folder):
    dense, sparse = (mx.nd.load(folder / f"{name}.params") for name in ("dense", "sparse"))
    assert tuple(dense) == write.DTYPES
    for dtype, array in dense.items():
        np.testing.assert_array_equal(array.asnumpy(), np.array(MATRIX, dtype), strict=True)
    assert [(each.stype, each.asnumpy().tolist()) for each in sparse] == [
        ("row_sparse", MATRIX),
        ("csr", MATRIX),
    ]


def test_a_graph(folder):
    symbol = mx.sym.load(folder / "module-symbol.json")
    assert symbol.tojson() == (folder / "module-symbol.json").read_text(encoding="utf-8")
    assert symbol.list_inputs() == write.network().list_inputs()
    assert symbol.attr_dict()["data"] == {"__note__": "größe"}


def test_a_module_takes_the_step_that_its_writer_took(folder):
    module = write.bound(mx.mod.Module.load(folder / "module", 1, load_optimizer_states=True))
    write.step_module(module)
    arguments, states = module.get_params()
    assert_saved_as(arguments | states, folder / "module-0002.params")


def test_buckets(folder, tmp_path):
    module = mx.mod.BucketingModule.load(
        folder / "buckets", 1, sym_gen=write.bucket, default_bucket_key=3
    )
    write.bound(module).save_checkpoint(tmp_path / "again", 1)
    assert mx.nd.load(tmp_path / "again.buckets")[0].asnumpy().tolist() == [7, 3]
    arguments, states = module.get_params()
    assert_saved_as(arguments | states, folder / "buckets-0001.params")


def test_a_trainer_takes_the_step_that_its_writer_took(folder):
    parameters = write.weights()
    parameters.load(folder / "trainer-0001.params")
    trainer = mx.gluon.Trainer(parameters, "sgd")
    trainer.load_states(folder / "trainer-0001.states")
    write.step_trainer(trainer, parameters)
    assert trainer.learning_rate == 0.05
    values = {name: each.data() for name, each in parameters.items()}
    assert_saved_as(values, folder / "trainer-0002.params")


def test_a_store_keeps_its_momentum(folder):
    store, value = mx.kv.create("local"), mx.nd.zeros((2, 3))
    store.set_optimizer(mx.optimizer.Adam())
    store.init("w", value)
    store.load_optimizer_states(folder / "kvstore.states")
    store.pushpull("w", value)
    assert value.asnumpy().tolist() == (np.array(MATRIX) * -0.25).tolist()


@pytest.mark.parametrize("failure", sorted(STORED.glob("*/failure.json")), ids=release_of)
def test_a_stored_failure_replays(failure, tmp_path):
    command = [sys.executable, "-m", "mxloom_cli", "conform", "--replay", failure]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, "passed" in done.stdout) == (0, True), done.stdout + done.stderr
