"""Cases in which MXNet trained wrongly, or failed without saying why."""

import logging
import os
import pickle
import re

import numpy as np
import pytest

import mxloom as mx

SIX_STEPS = 0.414233


class Toy:
    """One weight from 1, the loss w² split over the contexts, and Adam at 0.1."""

    def __init__(self, device_ids, start=1.0, **options):
        self.weight = mx.gluon.Parameter("w", shape=(1,), init=mx.init.Constant(start))
        self.weight.initialize(ctx=[mx.cpu(i) for i in device_ids])
        self.trainer = mx.gluon.Trainer([self.weight], "adam", {"learning_rate": 0.1}, **options)

    def train(self, steps):
        copies = self.weight.list_data()
        for _ in range(steps):
            with mx.autograd.record():
                losses = [w * w / len(copies) for w in copies]
            mx.autograd.backward(losses)
            self.trainer.step(1)
        return [w.asscalar() for w in copies]


@pytest.mark.parametrize("device_ids", [[0], [0, 1]])
def test_the_toy(device_ids):
    assert Toy(device_ids).train(6) == pytest.approx([SIX_STEPS] * len(device_ids), abs=1e-6)


@pytest.mark.parametrize("on_store", [True, False])
@pytest.mark.parametrize(("before", "after"), [([1], [0]), ([0], [0, 1]), ([2, 1], [0])])
def test_the_toy_resumes_on_other_contexts(before, after, on_store, tmp_path):
    first = Toy(before, update_on_kvstore=not on_store)
    weight = first.train(3)[0]
    first.trainer.save_states(tmp_path / "toy.states")
    second = Toy(after, weight, update_on_kvstore=on_store)
    second.trainer.load_states(tmp_path / "toy.states")
    assert second.train(3) == pytest.approx([SIX_STEPS] * len(after), abs=1e-6)
    assert second.trainer._optimizer.num_update == 6


def test_a_value_set_after_the_optimizer_survives_an_update():
    net = mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=1, no_bias=True, name="fc")
    module = mx.mod.Module(mx.sym.MakeLoss(net), label_names=None, context=[mx.cpu(0), mx.cpu(1)])
    module.bind([("data", (2, 1))])
    module.init_params(mx.init.One())
    module.init_optimizer(optimizer_params={"learning_rate": 0})
    module.set_params({"fc_weight": mx.nd.full((1, 1), 5)}, {})
    module.forward_backward(mx.io.DataBatch([mx.nd.ones((2, 1))]))
    module.update()
    assert module.get_params()[0]["fc_weight"].asscalar() == 5
    assert module._kvstore.type == "local" and module._updater is None
    assert module._symbol is module.symbol and module._optimizer.learning_rate == 0


def test_a_weight_that_the_default_bucket_lacks_is_named():
    def generate(key):
        return mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=1, name=f"fc{key}"), ["data"]

    module = mx.mod.BucketingModule(generate, 1)
    module.bind([("data", (1, 2))])
    module.init_params()
    with pytest.raises(mx.MXNetError, match="bucket 2 uses 'fc2_weight'"):
        module.forward(mx.io.DataBatch([mx.nd.ones((1, 2))], bucket_key=2))


def test_a_row_that_float32_cannot_name():
    row, shape = 2**24 + 1, (2**24 + 2, 1)
    store, out = mx.kv.create(), mx.nd.sparse.zeros("row_sparse", shape)
    store.init(0, mx.nd.sparse.row_sparse_array(([[1], [2]], [row - 1, row]), shape=shape))
    store.row_sparse_pull(0, out, row_ids=mx.nd.array([row], dtype="int64"))
    assert (out.indices.asscalar(), out.data.asscalar()) == (row, 2)
    with pytest.warns(UserWarning, match="float32 cannot hold") as caught:
        store.row_sparse_pull(0, out, row_ids=mx.nd.array([row]))
    assert caught[0].filename == __file__


class MakesAFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_pickled_code_is_refused_by_name_and_never_runs(protocol, tmp_path):
    content = {0: MakesAFolder(tmp_path / "ran")}
    (tmp_path / "old.states").write_bytes(pickle.dumps(content, protocol))
    with pytest.raises(mx.MXNetError, match=r"old\.states is a pickle that names 'posix\.mkdir'"):
        Toy([0]).trainer.load_states(tmp_path / "old.states")
    assert not (tmp_path / "ran").exists()


def test_every_truncation_of_a_states_file_is_refused_and_changes_nothing(tmp_path):
    toy, path = Toy([0]), tmp_path / "toy.states"
    toy.train(3)
    toy.trainer.save_states(path)
    whole = path.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(mx.MXNetError, match=r"toy\.states"):
            toy.trainer.load_states(path)
    assert toy.train(3) == pytest.approx([SIX_STEPS], abs=1e-6)


def test_the_environment_is_read_when_the_store_is_chosen(monkeypatch):
    toy = Toy([0, 1])
    monkeypatch.setenv("MXNET_UPDATE_ON_KVSTORE", "0")
    toy.train(1)
    assert toy.trainer._kvstore and toy.trainer._update_on_kvstore is False
    assert toy.trainer._params == [toy.weight]


@pytest.mark.parametrize(("name", "on_store"), [("local", False), ("device", True)])
def test_a_huge_parameter_is_updated_locally_under_the_name_local(name, on_store):
    weight = mx.gluon.Parameter("w", shape=(2**24 + 1,), init="zeros")
    weight.initialize(ctx=[mx.cpu(0), mx.cpu(1)])
    trainer = mx.gluon.Trainer([weight], "sgd", kvstore=name)
    trainer.step(1, ignore_stale_grad=True)
    assert trainer.update_on_kvstore is on_store


def test_a_float16_weight_that_is_set_replaces_its_precise_copy():
    weight = mx.nd.ones(1, dtype="float16")
    updater = mx.optimizer.get_updater(mx.optimizer.SGD(learning_rate=1, multi_precision=True))
    updater(0, mx.nd.ones(1, dtype="float16"), weight)
    weight[:] = 10
    updater(0, mx.nd.ones(1, dtype="float16"), weight)
    assert weight.asscalar() == 9


def test_a_speedometer_logs_its_window_and_fit_the_whole_epoch(caplog):
    net = mx.sym.SoftmaxOutput(mx.sym.var("data") * 1, name="softmax")
    data = mx.io.NDArrayIter(np.tile([1, 0], (4, 1)), np.array([0, 0, 0, 1]))
    with caplog.at_level(logging.INFO):
        mx.mod.Module(net).fit(data, batch_end_callback=mx.callback.Speedometer(1, 2), num_epoch=1)
    assert re.fullmatch(r"Epoch\[0\] Batch \[0-2\]\t.*/sec\taccuracy=1\.0+", caplog.messages[0])
    assert caplog.messages[1] == "Epoch[0] Train-accuracy=0.750000"


def test_a_module_checkpoint_resumes_to_the_same_weights(tmp_path):
    net = mx.sym.SoftmaxOutput(
        mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=2), name="softmax"
    )
    data = mx.io.NDArrayIter(np.eye(4), np.array([0, 1, 0, 1]), batch_size=2)
    whole = mx.mod.Module(net)
    saver = mx.callback.module_checkpoint(whole, tmp_path / "run", 2, save_optimizer_states=True)
    whole.fit(data, optimizer="adam", epoch_end_callback=saver, num_epoch=3)
    resumed = mx.mod.Module.load(tmp_path / "run", 2, True, context=[mx.cpu(1), mx.cpu(2)])
    with pytest.warns(UserWarning, match="already have values"):
        resumed.fit(data, optimizer="adam", begin_epoch=2, num_epoch=3)
    for name, value in whole.get_params()[0].items():
        np.testing.assert_allclose(resumed.get_params()[0][name], value, rtol=1e-5)


def test_group2ctxs_places_each_replica():
    with mx.AttrScope(ctx_group="top"):
        net = mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=1, name="fc")
    places = {"top": [mx.cpu(5), mx.cpu(6)]}
    module = mx.mod.Module(net, label_names=None, context=[mx.cpu(0), mx.cpu(1)], group2ctxs=places)
    module.bind([("data", (2, 1))])
    assert [each.arg_dict["fc_weight"].context for each in module.executors] == places["top"]


@pytest.mark.parametrize("hybrid", [False, True])
@pytest.mark.parametrize("kind", ["RNN", "LSTM", "GRU"])
def test_a_recurrent_layer_stops_at_each_samples_length(kind, hybrid):
    layer = getattr(mx.gluon.rnn, kind)
    padded = layer(3, bidirectional=True, input_size=2, use_sequence_length=True)
    plain = layer(3, bidirectional=True, input_size=2, params=padded.collect_params())
    padded.initialize(mx.init.Uniform(1))
    padded.hybridize(hybrid)
    x, lengths = mx.nd.random.normal(shape=(4, 2, 2)), mx.nd.array([2, 4], dtype="int32")
    output, states = padded(x, padded.begin_state(2), lengths)
    expected, last = plain(x[:2, :1], plain.begin_state(1))
    np.testing.assert_allclose(output[:2, :1].asnumpy(), expected.asnumpy(), atol=1e-6)
    np.testing.assert_allclose(states[0][:, :1].asnumpy(), last[0].asnumpy(), atol=1e-6)
    assert not output[2:, 0].asnumpy().any()
    np.testing.assert_array_equal(padded(x, sequence_length=lengths).asnumpy(), output.asnumpy())
    with pytest.raises(ValueError, match="lengths"):
        padded(x)


def test_statistics_that_devices_should_share_are_not_taken_from_one():
    graph = mx.sym.contrib.SyncBatchNorm(mx.sym.var("x"), ndev=2, key="k")
    executor = graph.simple_bind(mx.cpu(), x=(2, 3))
    assert executor.forward()[0].shape == (2, 3)
    with pytest.raises(mx.MXNetError, match="among 2 devices"):
        executor.forward(is_train=True)
