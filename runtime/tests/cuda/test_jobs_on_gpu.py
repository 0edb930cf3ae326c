"""Published models, and a job of several ranks, on GPUs."""

import subprocess
import sys

import numpy as np
import pytest

import mxloom as mx
from mxloom_toolchain import mpi

pytestmark = [pytest.mark.cuda, pytest.mark.slow, pytest.mark.usefixtures("survey")]

RANK = """
from pathlib import Path
import mxloom as mx, numpy as np

def trained(context, on_store):
    store = mx.kv.create("dist_device_sync")
    mx.random.seed(0)
    net = mx.gluon.nn.Sequential()
    net.add(mx.gluon.nn.Embedding(9, 4, sparse_grad=on_store), mx.gluon.nn.Dense(2))
    net.initialize(ctx=context)
    ids = mx.nd.array([store.rank, 5], context)
    net(ids)
    options = {"kvstore": store, "update_on_kvstore": on_store}
    trainer = mx.gluon.Trainer(net.collect_params(), "adam", **options)
    for _ in range(3):
        with mx.autograd.record():
            loss = (net(ids) - 1) ** 2
        loss.backward()
        trainer.step(4)
    return np.concatenate([each.data().asnumpy().ravel() for each in net.collect_params().values()])

for on_store in (False, True):
    np.testing.assert_allclose(trained(mx.gpu(0), on_store), trained(mx.cpu(), on_store), 1e-4)
Path(__file__).with_name(f"same-{mx.kv.create('dist_sync').rank}").touch()
"""


def test_ranks_train_as_on_the_cpu(tmp_path, skipping_if_unavailable):
    with skipping_if_unavailable():
        mpi.find()
    (program := tmp_path / "rank.py").write_text(RANK)
    command = [sys.executable, "-m", "mxloom_cli", "launch", "-n", "2", str(program)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert {file.name for file in tmp_path.glob("same-*")} == {"same-0", "same-1"}


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("gluoncv-cifar-resnet20-v2", (2, 3, 32, 32)),
        ("lffd-plate-small", (1, 3, 160, 160)),
        ("mobileface-id-v1", (1, 1, 100, 100)),
        ("mtcnn-det1", (1, 3, 24, 24)),
    ],
)
def test_a_published_model_predicts_as_on_the_cpu(name, shape, published_models):
    (graph,), (weights,) = ((published_models / name).glob(p) for p in ("*.json", "*.params"))
    saved = {key[4:]: array for key, array in mx.nd.load(str(weights)).items()}
    data, outputs = np.random.default_rng(0).random(shape, "float32"), []
    for context in (mx.gpu(0), mx.cpu()):
        executor = mx.sym.load(str(graph)).simple_bind(context, grad_req="null", data=shape)
        executor.copy_params_from(saved, saved, allow_extra_params=True)
        outputs.append([each.asnumpy() for each in executor.forward(data=data)])
    for ours, theirs in zip(*outputs, strict=True):
        assert np.abs(ours - theirs).max() <= 1e-4 * np.abs(theirs).max()
