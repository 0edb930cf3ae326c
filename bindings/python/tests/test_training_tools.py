"""The parts of training that only Python has."""

import functools
import pickle

import numpy as np
import pytest

import mxloom as mx

X = np.random.default_rng(0).normal(size=(64, 2)).astype("float32")
Y = (X[:, 0] > X[:, 1]).astype("float32")


def scores():
    return mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=2, name="fc")


def test_feed_forward_trains_saves_and_predicts(tmp_path):
    net = mx.sym.SoftmaxOutput(scores(), name="softmax")
    settings = {"num_epoch": 9, "numpy_batch_size": 10, "learning_rate": 1}
    model = mx.model.FeedForward.create(net, X, Y, eval_data=(X, Y), **settings)
    model.save(tmp_path / "model")
    for each in (
        mx.model.FeedForward.load(tmp_path / "model", 9),
        pickle.loads(pickle.dumps(model)),
    ):
        accuracy = (each.predict(X).argmax(1) == Y).mean()
        assert accuracy > 0.9
        assert each.score(mx.io.NDArrayIter(X, Y, 10)) == accuracy


def test_a_loss_in_python_ends_a_chain(tmp_path):
    def gradient(outputs, labels):
        return outputs.softmax() - labels.one_hot(2)

    chain = mx.mod.SequentialModule().add(mx.mod.Module(scores(), label_names=None))
    chain.add(mx.mod.PythonLossModule(grad_func=gradient), take_labels=True, auto_wiring=True)
    batches, saver = mx.io.NDArrayIter(X, Y, 16), mx.callback.do_checkpoint(tmp_path / "a", 9)
    chain.fit(batches, num_epoch=9, optimizer_params={"learning_rate": 1}, epoch_end_callback=saver)
    assert dict(chain.score(batches, "acc"))["accuracy"] > 0.9
    assert [file.name for file in tmp_path.iterdir()] == ["a-0009.params"]


def test_svrg_converges_where_its_snapshots_are_exact():
    net = mx.sym.LinearRegressionOutput(scores(), name="softmax")
    module = mx.contrib.svrg_optimization.SVRGModule(net, update_freq=1)
    targets = X + np.random.default_rng(1).normal(size=X.shape)
    module.fit(
        mx.io.NDArrayIter(X, targets, 8),
        None,
        "mse",
        num_epoch=14,
        optimizer_params={"learning_rate": 0.4},
    )
    best = np.linalg.lstsq(np.c_[X, np.ones(64)], targets, rcond=None)[0][:2].T
    np.testing.assert_allclose(module.get_params()[0]["fc_weight"].asnumpy(), best, atol=1e-3)


@pytest.mark.parametrize("mode", ["lstm", "gru", "rnn_relu"])
def test_fused_and_unfused_cells_share_their_checkpoints(mode, tmp_path):
    def module_of(cell):
        outputs, _ = cell.unroll(4, mx.sym.var("data"), merge_outputs=True)
        module = mx.mod.Module(outputs, label_names=None)
        module.bind([("data", (16, 4, 2))])
        return module

    fused = mx.rnn.FusedRNNCell(3, 2, mode, bidirectional=True)
    first, second = module_of(fused), module_of(stack := fused.unfuse())
    first.init_params(mx.init.Xavier())
    mx.rnn.save_rnn_checkpoint(fused, tmp_path / "a", 0, None, *first.get_params())
    first.symbol.save(tmp_path / "a-symbol.json")
    second.set_params(*mx.rnn.load_rnn_checkpoint(stack, tmp_path / "a", 0)[1:])
    outputs = [module.predict(X.reshape(16, 4, 2)).asnumpy() for module in (first, second)]
    assert outputs[0].any()
    np.testing.assert_allclose(*outputs, atol=1e-5)


def test_sentences_are_padded_and_labelled_with_their_next_words():
    numbers, _ = mx.rnn.encode_sentences(["ab", "abc", "b", "cab"], invalid_label=0)
    batches = mx.rnn.BucketSentenceIter(numbers, 2, [2, 3], invalid_label=0, layout="TN")
    pairs = {
        (tuple(words), tuple(following))
        for batch in batches
        for words, following in zip(
            *(a[0].asnumpy().T for a in (batch.data, batch.label)), strict=True
        )
    }
    assert pairs == {
        ((1, 2), (2, 0)),
        ((2, 0), (0, 0)),
        ((1, 2, 3), (2, 3, 0)),
        ((3, 1, 2), (1, 2, 0)),
    }


def test_a_trainer_exchanges_through_a_registered_store():
    @mx.kv.KVStoreBase.register
    class TwoWorkers(mx.kv.KVStoreBase):
        type, rank, num_workers = "two", 1, 2

        def broadcast(self, key, value, out, priority=0):
            out[0][:] = 5

        def pushpull(self, key, value, out=None, priority=0):
            value[0] *= 2

    weight = mx.gluon.Parameter("w", shape=(1,), init="zeros")
    weight.initialize()
    trainer = mx.gluon.Trainer([weight], "sgd", {"learning_rate": 1}, kvstore="twoworkers")
    for _ in range(3):
        with mx.autograd.record():
            loss = weight.data() * 1
        loss.backward()
        trainer.step(1)
    assert weight.data().asscalar() == 5 - 3 * 2


def test_a_metric_keeps_lists_and_a_function_gives_a_count():
    class ByClass(mx.metric.EvalMetric):
        def __init__(self):
            super().__init__(["a", "b"], axis=1)
            self.name = ["a", "b"]

        def reset(self):
            self.sum_metric, self.num_inst = [0.0, 0.0], [0, 0]

        def update(self, labels, preds):
            self.sum_metric[1] += len(labels[0])

        def get(self):
            return self.name, self.sum_metric

    both = mx.metric.create([ByClass(), lambda label, pred: (pred.sum(), 4)])
    both.update(mx.nd.ones(2), mx.nd.ones(2))
    assert both.get_global_name_value() == [("a", 0), ("b", 2), ("custom(<lambda>)", 0.5)]


def test_a_metric_has_the_name_of_its_function():
    def error(label, pred):
        return 1.0

    makers = (mx.metric.CustomMetric, mx.metric.np, mx.metric.create)
    assert [make(error).name for make in makers] == ["error"] * 3
    assert mx.metric.CompositeEvalMetric([error, "acc"]).get()[0] == ["error", "accuracy"]
    assert mx.metric.CustomMetric(error, "custom").name == "custom"
    assert mx.metric.create(functools.partial(error)).name == "custom"


@pytest.mark.parametrize("name", ["lamb", "nadam", "ftml", "lbsgd", "dcasgd", "adamax", "lars"])
def test_training_resumes_exactly_from_saved_states(name, tmp_path):
    def trained(pause):
        weight = mx.gluon.Parameter("w", shape=(2,), init="ones")
        weight.initialize()
        settings = {"momentum": 0.5} if name in ("lbsgd", "dcasgd", "lars") else {}
        trainer = mx.gluon.Trainer([weight], name, settings)
        for step in range(4):
            if step == pause:
                trainer.save_states(tmp_path / "states")
                trainer = mx.gluon.Trainer([weight], "sgd")
                trainer.load_states(tmp_path / "states")
            with mx.autograd.record():
                loss = weight.data() ** 2 * mx.nd.array([1, 0])
            loss.backward()
            trainer.step(1)
        return weight.data().asnumpy().tolist()

    assert trained(pause=2) == trained(pause=None)
    assert trained(pause=2)[0] < 1 == trained(pause=2)[1]


def test_an_override_of_the_multi_precision_update_is_called():
    class Twice(mx.optimizer.SGD):
        def update_multi_precision(self, index, weight, grad, state):
            super().update_multi_precision(index, weight, 2 * grad, state)

    weights = [mx.nd.zeros(1), mx.nd.zeros(1)]
    mx.optimizer.get_updater(Twice(learning_rate=1))([0, 1], [mx.nd.ones(1)] * 2, weights)
    assert [weight.asscalar() for weight in weights] == [-2, -2]


def test_perplexity_takes_a_label_outside_as_the_nearest_class():
    metric = mx.metric.Perplexity(None)
    with pytest.warns(UserWarning, match="label -1 is none of 2 classes"):
        metric.update([mx.nd.array([-1, 2])], [mx.nd.array([[0.25, 0.75], [0.75, 0.25]])])
    assert metric.get()[1] == pytest.approx(4)


def test_pinned_batches_reach_parameters_on_the_cpu():
    net = mx.gluon.nn.Dense(1, weight_initializer="ones")
    net.initialize()
    (batch,) = mx.gluon.data.DataLoader(mx.nd.ones((2, 3)), 2, pin_memory=True)
    assert batch.context == mx.cpu_pinned() == mx.Context(batch.context)
    assert net(batch).asnumpy().tolist() == [[3], [3]]


def test_functions_of_two_operands_take_two_numbers():
    assert (mx.nd.power(exp=2, base=3), mx.nd.maximum(1, 2), mx.nd.lesser(1, 2)) == (9, 2, 1)
