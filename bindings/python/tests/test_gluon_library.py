"""What the programs that also run on MXNet cannot show: files, layouts and departures."""

import copy
import hashlib
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

import mxloom as mx
from mxloom import gluon
from mxloom.contrib import text
from mxloom.gluon import nn
from mxloom.gluon.contrib import estimator
from mxloom.gluon.model_zoo import model_store, vision

NAME = "squeezenet1.1"


@pytest.fixture
def published(tmp_path, monkeypatch):
    """A local repository whose SqueezeNet has weights of 0.5. Gives the file's name."""
    net = vision.squeezenet1_1()
    net.initialize(mx.init.Constant(0.5))
    net.infer_shape(mx.nd.zeros((1, 3, 224, 224)))
    for parameter in net.collect_params().values():
        parameter._finish_deferred_init()
    net.save_parameters(weights := tmp_path / "weights")
    monkeypatch.setitem(
        model_store._model_sha1, NAME, hashlib.sha1(weights.read_bytes()).hexdigest()
    )
    stem, folder = f"{NAME}-{model_store.short_hash(NAME)}", tmp_path / "gluon" / "models"
    folder.mkdir(parents=True)
    with zipfile.ZipFile(folder / f"{stem}.zip", "w") as archive:
        archive.write(weights, f"{stem}.params")
    monkeypatch.setenv("MXNET_HOME", str(tmp_path / "home"))
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        monkeypatch.setenv("MXNET_GLUON_REPO", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield tmp_path / "home" / "models" / f"{stem}.params"
        server.shutdown()


def test_pretrained_weights_are_fetched_once(published, tmp_path):
    vision.get_model(NAME, pretrained=True)
    (tmp_path / "gluon").rename(tmp_path / "gone")
    net = vision.squeezenet1_1(pretrained=True, ctx=mx.cpu(1))
    assert (net.output[0].weight.data(mx.cpu(1)).asnumpy() == 0.5).all()
    (own := published.with_name("mine.params")).touch()
    model_store.purge()
    assert list(published.parent.iterdir()) == [own]
    with pytest.raises(mx.MXNetError, match=f"{published.name} is missing, and downloading"):
        vision.squeezenet1_1(pretrained=True)


def test_weights_with_another_checksum_are_refused_and_kept(published, tmp_path):
    with zipfile.ZipFile(tmp_path / "gluon" / "models" / f"{published.stem}.zip", "w") as archive:
        archive.writestr(published.name, "other")
    with pytest.raises(mx.MXNetError, match="wrong checksum"):
        model_store.get_model_file(NAME)
    published.write_text("fine-tuned")
    with pytest.raises(mx.MXNetError, match=f"{published.name} has the wrong checksum"):
        model_store.get_model_file(NAME)
    assert published.read_text() == "fine-tuned"


@pytest.mark.parametrize("hybridized", [False, True])
@pytest.mark.parametrize("kind", ["Conv{}D", "Conv{}DTranspose"])
@pytest.mark.parametrize("axes", ["W", "HW", "DHW"])
def test_a_convolution_with_the_channels_last(kind, axes, hybridized):
    rank, rng = len(axes), np.random.default_rng(0)
    x = rng.normal(size=(2, 4, *(5, 4, 3)[:rank]))
    results = []
    for layout in (f"NC{axes}", f"N{axes}C"):
        cls, axis = getattr(nn, kind.format(rank)), layout.index("C")
        layer = cls(6, (3, 2, 1)[:rank], strides=2, groups=2, layout=layout)
        layer.initialize()
        layer.hybridize(hybridized)
        data = mx.nd.array(np.moveaxis(x, 1, axis))
        data.attach_grad()
        if results:
            layer.weight.set_data(np.moveaxis(results[0][0], 1, axis))
        with mx.autograd.record():
            output = layer(data).square()
        output.backward()
        found = (layer.weight.data(), layer.weight.grad(), output, data.grad)
        results.append([np.moveaxis(each.asnumpy(), axis, 1) for each in found])
    for first, last in zip(*results, strict=True):
        np.testing.assert_allclose(last, first, 1e-4, 1e-5)


def test_a_symbol_block_loads_the_keys_of_the_first_release(tmp_path):
    x = mx.sym.var("x")
    block = gluon.SymbolBlock(mx.sym.FullyConnected(x, num_hidden=1, name="fc"), x)
    (net := nn.HybridSequential()).add(block)
    for prefix in ("0.fc_", "0."):
        values = {"weight": mx.nd.ones((1, 2)), "bias": mx.nd.full((1,), len(prefix))}
        mx.nd.save(tmp_path / "net", {prefix + key: value for key, value in values.items()})
        net.load_parameters(tmp_path / "net")
        assert net(mx.nd.ones((1, 2))).asscalar() == 2 + len(prefix)


def test_the_description_of_another_network_is_refused(tmp_path):
    saved = nn.Dense(1, in_units=1)
    saved.initialize()
    saved.save(tmp_path / "net")
    with pytest.raises(ValueError, match=r"net-model\.json describes another network"):
        nn.Flatten().load(tmp_path / "net")


def test_a_copy_has_its_own_hooks():
    block, seen = nn.Flatten(), []
    block.handle = block.register_forward_hook(lambda own, *_: seen.append(own))
    duplicate = copy.deepcopy(block)
    block.handle.detach()
    for each in (block, duplicate):
        each(mx.nd.ones((1, 1)))
    assert seen == [duplicate]


def test_a_method_that_is_added_to_the_class_later_is_called():
    class Late(gluon.Block):
        pass

    Late.forward = lambda self, x: x + 1
    (net := nn.Sequential()).add(Late())
    assert net(mx.nd.ones(1)).asscalar() == 2


def test_variational_dropout_has_one_mask_for_a_sequence():
    cell = gluon.contrib.rnn.VariationalDropoutCell(gluon.rnn.LSTMCell(64), drop_outputs=0.5)
    cell.initialize()
    cell.hybridize()
    with mx.autograd.train_mode():
        runs = [cell.unroll(3, mx.nd.ones((1, 3, 2)), merge_outputs=True)[0] for _ in range(2)]
    first, second = (each.asnumpy()[0] == 0 for each in runs)
    assert (first == first[0]).all() and (first != second).any()


@pytest.mark.parametrize(("metric", "best"), [(mx.metric.Loss, 1), (mx.metric.Accuracy, 3)])
def test_a_lower_loss_and_a_higher_score_are_better(metric, best):
    """MXNet takes the highest loss for the best."""
    handler = estimator.EarlyStoppingHandler(watched := metric(), patience=5)
    for value in (2, 1, 3):
        watched.sum_metric, watched.num_inst = value, 1
        handler.epoch_end(None)
    assert handler.best == best


def test_embeddings_as_people_save_them(tmp_path):
    (file := tmp_path / "vectors").write_bytes(b"\xef\xbb\xbfa 1 2 \r\n\r\nb 3 4\r\n")
    embedding = text.embedding.CustomEmbedding(file, reserved_tokens=["<pad>"])
    assert embedding.get_vecs_by_tokens(["a", "b"]).asnumpy().tolist() == [[1, 2], [3, 4]]
    file.write_text("a 1 2\nb 3 x\n")
    with pytest.raises(ValueError, match="vectors:2: "):
        text.embedding.CustomEmbedding(file)


@pytest.mark.parametrize(
    "make",
    [
        lambda: vision.ResNetV2(vision.BottleneckV2, [1], [4, 8], classes=2),
        lambda: vision.mobilenet.LinearBottleneck(2, 2, 2, 1),
        lambda: gluon.contrib.cnn.ModulatedDeformableConvolution(2, 3),
        lambda: gluon.contrib.rnn.Conv1DGRUCell((4, 4), 2, 1, 1),
        lambda: gluon.contrib.rnn.VariationalDropoutCell(gluon.contrib.rnn.LSTMPCell(3, 2), 0.5),
    ],
)
def test_a_serialized_block_computes_the_same(make):
    def output(block):
        if isinstance(block, gluon.rnn.RecurrentCell):
            return block.unroll(2, x, merge_outputs=True)[0].asnumpy()
        return block(x).asnumpy()

    block, x = make(), mx.nd.arange(32).reshape((1, 2, 4, 4))
    block.initialize()
    expected = output(block)
    np.testing.assert_array_equal(output(mx.base.from_bytes(mx.base.to_bytes(block))), expected)
