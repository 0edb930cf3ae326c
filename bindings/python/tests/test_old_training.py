"""FeedForward, executor groups, modules in Python and SVRG, beyond MXNet's recording."""

import logging
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mxloom as mx
from mxloom.contrib.svrg_optimization import SVRGModule, _SVRGOptimizer
from mxloom.executor_manager import DataParallelExecutorManager
from mxloom.module.executor_group import DataParallelExecutorGroup

TWO = [mx.cpu(0), mx.cpu(1)]
X, Y = np.float32([[1], [2], [-1], [0.5]]), np.float32([1, 0, 2, -1])
DATA, LABEL = mx.sym.var("data"), mx.sym.var("softmax_label")
PRODUCT = mx.sym.FullyConnected(DATA, num_hidden=1, no_bias=True, name="fc")
LINE = mx.sym.LinearRegressionOutput(PRODUCT, LABEL, name="line")
SHAPES = [("data", (2, 1))], [("softmax_label", (2,))]


def batches(size=2):
    return mx.io.NDArrayIter(X, Y, size)


def weight(value=1):
    return {"fc_weight": mx.nd.full((1, 1), value)}


def monitored(run):
    seen = []
    run(monitor := mx.mon.Monitor(1, lambda array: seen.append(1) or array.sum()))
    return monitor, seen


class Buckets:
    """Two batches, whose key is the factor of the graph's output."""

    default_bucket_key, batch_size = 1, 2
    provide_data, provide_label = SHAPES

    def __iter__(self):
        for key, batch in zip((1, 3), batches(), strict=True):
            yield mx.io.DataBatch(batch.data, batch.label, 0, None, key, *SHAPES)

    def reset(self):
        pass


def scaled(key):
    return mx.sym.LinearRegressionOutput(PRODUCT * key, LABEL)


@pytest.mark.filterwarnings("error")
def test_feed_forward_takes_a_graph_for_each_bucket():
    model = mx.model.FeedForward(scaled, TWO[1], 1, arg_params=weight(), learning_rate=0)
    places = []
    model.fit(Buckets(), eval_metric="mse", batch_end_callback=lambda _: places.append(1))
    assert_allclose(model.predict(Buckets()), X * [[1], [1], [3], [3]])
    assert len(places) == 2 and model.symbol.list_arguments() == LINE.list_arguments()


def test_feed_forward_passes_its_hooks_on():
    def noting(kind):
        return lambda param: events.append((kind, param.eval_metric.get()[1]))

    events, lines = [], []
    logger = SimpleNamespace(info=lines.append, warning=lines.append)
    hooks = {"eval_end_callback": noting("end"), "eval_batch_end_callback": noting("batch")}
    given = {"eval_data": ([[1], [2], [3]], [0, 0, 0]), "eval_metric": "mae", "logger": logger}
    settings = {"initializer": mx.init.One(), "learning_rate": 0, "numpy_batch_size": 2}
    model = mx.model.FeedForward.create(LINE, X, Y, num_epoch=1, **given, **hooks, **settings)
    assert [kind for kind, _ in events] == ["batch", "batch", "end"] and events[0][1] == 1.5
    assert any("Validation-mae" in line for line in lines)
    assert monitored(lambda monitor: model.fit(X, Y, eval_metric="mae", monitor=monitor))[1]


def test_feed_forward_initializes_what_it_was_not_given_and_continues_an_epoch():
    seen = []
    model = mx.model.FeedForward(LINE, None, 2, 1, arg_params={}, initializer=mx.init.Zero())
    metric = mx.metric.np(lambda label, _: seen.append(label.tolist()) or 0)
    model.fit(batches(), eval_metric=metric)
    assert seen == [[1, 0], [2, -1]]


@pytest.mark.filterwarnings("error")
def test_feed_forward_goes_on_from_where_an_iterator_is_unless_it_resets_it():
    model, data = mx.model.FeedForward(LINE, TWO[:1], arg_params=weight()), batches()
    for settings, rows in (({"reset": False}, slice(2, 4)), ({}, slice(4))):
        data.reset(), data.next()
        assert_allclose(model.predict(data, **settings), X[rows])
        data.reset(), data.next()
        assert_allclose(model.score(data, "mae", **settings), abs(X[rows, 0] - Y[rows]).mean())
    assert model.score(data, "mae", 1) == 1 and model.score(X, "mae") == abs(X).mean()
    assert type(model.predict(X, return_data=True)) is tuple
    with pytest.raises(AssertionError, match="no values"):
        mx.model.FeedForward(LINE).predict(X)


def test_feed_forward_finds_labels_by_their_names():
    graph = mx.sym.LinearRegressionOutput(PRODUCT, mx.sym.var("y"))
    model = mx.model.FeedForward(graph, arg_params=weight())
    assert model.score(mx.io.NDArrayIter(X, {"y": Y}, 4), "mae") == abs(X[:, 0] - Y).mean()
    unlabelled = mx.io.NDArrayIter(X, None, 4)
    assert_allclose(mx.model.FeedForward(LINE, arg_params=weight()).predict(unlabelled), X)


def test_a_manager_binds_each_bucket_once():
    def graph(key):
        made.append(key)
        return scaled(key)

    made, metric = [], mx.metric.MAE()
    names = LINE.list_arguments(), ["fc_weight"], []
    manager = DataParallelExecutorManager(LINE, TWO, Buckets(), *names, sym_gen=graph)
    manager.set_params(weight(), {})
    monitor, seen = monitored(manager.install_monitor)
    monitor.tic()
    for batch in [*Buckets()] * 2:
        manager.load_data_batch(batch)
        manager.forward()
    manager.update_metric(metric, [[mx.nd.zeros(1)]] * 2, True)
    assert (made, manager.slices, metric.get()[1]) == ([3], [slice(0, 1), slice(1, 2)], 2.25)
    assert seen and manager.execgrp.input_grad_arrays is None


def test_a_group_runs_in_inference_mode_by_default():
    graph = mx.sym.LinearRegressionOutput(mx.sym.Dropout(PRODUCT, 0.99), LABEL)
    manager = DataParallelExecutorManager(graph, TWO[:1], batches(), [], ["fc_weight"], [])
    manager.set_params(weight(), {})
    manager.load_data_batch(batches().next())
    manager.execgrp.forward()
    assert_allclose(manager.execgrp.get_outputs()[0], X[:2])


def test_a_group_has_states_and_shares_its_inputs():
    graph = mx.sym.LinearRegressionOutput(PRODUCT + mx.sym.var("state"), LABEL)
    settings = graph, TWO, [1, 1], *SHAPES, ["fc_weight"], True, False
    group, metric = DataParallelExecutorGroup(*settings, state_names=["state"]), mx.metric.MAE()
    group.set_states(value=3), group.set_params({}, {})
    group.forward(batch := batches().next()), group.update_metric(metric, batch.label)
    assert group.get_states(False) == [[3, 3]] and metric.get()[1] == 2.5
    assert sorted(group.shared_data_arrays[1]) == ["data", "softmax_label", "state"]
    follower = DataParallelExecutorGroup(*settings, group)
    assert follower.shared_data_arrays is group.shared_data_arrays
    with pytest.raises(mx.MXNetError, match="extra"):
        group.set_params({"extra": mx.nd.ones(1)}, {})


def test_a_modules_group_can_bind_it_again():
    module = mx.mod.Module(LINE)
    assert module._total_exec_bytes == 0
    module.bind(*SHAPES, inputs_need_grad=True, grad_req={"fc_weight": "add", "data": "null"})
    module.init_params(), module.forward(batches().next())
    # A weight with its gradient, and two samples of data, label and output.
    assert module._total_exec_bytes == 4 * (2 + 3 * 2)
    assert module.get_input_grads() == [None] and module._grad_req["fc_weight"] == "add"
    module._exec_group.bind_exec([("data", (3, 1))], [("softmax_label", (3,))])
    assert module.data_shapes == [("data", (3, 1))] and module.inputs_need_grad


def test_what_a_module_gives_by_default():
    module, seen = mx.mod.Module(LINE, context=TWO), []
    module.bind(*SHAPES, inputs_need_grad=True), module.init_params(mx.init.One())
    (data := batches()).next()
    module.score(data, "mae", batch_end_callback=lambda param: seen.append(param.epoch))
    module.forward_backward(batches().next())
    assert seen == [0, 0] and module.get_input_grads()[0].shape == (2, 1)
    buckets = mx.mod.BucketingModule(lambda key: (scaled(key), ["data"], ["softmax_label"]), 1)
    buckets.bind(*SHAPES, grad_req="add")
    lone = mx.mod.Module(PRODUCT, label_names=None)
    lone.bind(SHAPES[0], inputs_need_grad=True)
    assert lone._grad_req == "write"
    assert buckets._curr_module is buckets.buckets[1] and not hasattr(buckets, "_other")
    assert mx.mod.SequentialModule().symbol is None


def test_the_stages_of_a_module_in_python():
    lines, metric = [], mx.metric.np(lambda label, score: label.sum() - score.sum())
    loss = mx.mod.PythonLossModule(logger=SimpleNamespace(info=None, warning=lines.append))
    assert [loss.data_shapes, loss.label_shapes, loss.output_shapes] == [None] * 3
    assert loss.get_outputs() == loss.get_input_grads() == [None]
    loss.bind(*SHAPES, inputs_need_grad=True), loss.bind([("data", (9, 1))])
    loss.init_params(), loss.init_optimizer()
    assert loss.binded and loss.inputs_need_grad and loss.params_initialized
    assert loss.optimizer_initialized and len(lines) == 1 and loss.data_shapes == SHAPES[0]
    loss.forward(batch := batches().next()), loss.update_metric(metric, batch.label)
    assert metric.get()[1] == -2
    with pytest.raises(NotImplementedError, match="needs a grad_func"):
        loss.backward()
    plain = mx.mod.PythonModule(("data",), ("label",), ("out",))
    assert (plain.output_names, plain._label_names, plain.logger) == (["out"], ["label"], logging)
    with pytest.raises(NotImplementedError, match="_compute_output_shapes"):
        plain.bind(*SHAPES)


def svrg_in_numpy(epochs, frequency, rate):
    def gradient(w, rows):
        return ((w * X[rows, 0] - Y[rows]) * X[rows, 0]).sum()

    w = 1.0
    for epoch in range(epochs):
        if epoch % frequency == 0:
            snapshot, full = w, gradient(w, slice(4)) / 2
        for rows in (slice(2), slice(2, 4)):
            w -= rate * (gradient(w, rows) - gradient(snapshot, rows) + full) / 2
    return w


@pytest.mark.parametrize(("frequency", "store"), [(1, False), (2, True)])
def test_svrg_takes_the_steps_of_its_formula(frequency, store):
    module = SVRGModule(LINE, context=TWO, update_freq=frequency)
    settings = {"kvstore": mx.kv.create("local") if store else "local", "arg_params": weight()}
    module.fit(
        batches(), None, "mse", optimizer_params={"learning_rate": 0.2}, num_epoch=3, **settings
    )
    assert_allclose(module.get_params()[0]["fc_weight"], svrg_in_numpy(3, frequency, 0.2), 1e-5)


def test_svrg_is_plain_descent_until_it_has_a_snapshot():
    module = SVRGModule(LINE, update_freq=1)
    module.bind([("data", (3, 1))], [("softmax_label", (3,))])
    module.bind(*SHAPES, force_rebind=True), module.set_params(weight(), {})
    module.init_optimizer()
    with pytest.warns(UserWarning, match="already"):
        module.init_optimizer(optimizer_params={"learning_rate": 9})
    module.forward(batches().next()), module.backward(), module.update()
    assert_allclose(module.get_params()[0]["fc_weight"], 1 - 0.01 * 4 / 2)
    with pytest.raises(TypeError, match="update_freq must be"):
        SVRGModule(LINE, update_freq=1.5)


def test_svrgs_optimizer_assigns_the_full_gradients():
    settings = {"learning_rate": 0.5, "momentum": 0.5, "param_idx2name": {0: "w", 1: "w_full"}}
    optimizer, values = _SVRGOptimizer("sgd", **settings), [mx.nd.ones(1) for _ in range(3)]
    states = [optimizer.create_state(index, each) for index, each in enumerate(values)]
    for index, each in enumerate(values):
        optimizer.update(index, each, mx.nd.full(1, 4), states[index])
    assert [each.asscalar() for each in values] == [-1, 4, -1]
    assert [each is None for each in states] == [False, True, False]


def test_svrg_averages_the_full_gradients_of_all_workers(monkeypatch):
    def pushpull(key, gradient):
        gradient += others[key]

    others = {}
    module = SVRGModule(LINE, update_freq=1)
    module.bind(*SHAPES), module.set_params(weight(), {})
    store = SimpleNamespace(num_workers=2, pushpull=pushpull)
    store.init = lambda key, zeros: others.update({key: zeros + 10 + len(others)})
    monkeypatch.setattr(SVRGModule, "kvstore", store)
    (data := batches()).next()
    for _ in range(2):
        module.update_full_grads(data)
        own = ((X[:, 0] - Y) * X[:, 0]).sum() / 2
        assert_allclose(module._param_dict[0]["fc_weight"], (own + 10) / 2)
    assert list(others) == ["fc_weight_full"]


def test_svrgs_snapshot_runs_in_training_mode_and_ends_with_fit():
    graph = mx.sym.LinearRegressionOutput(mx.sym.BatchNorm(PRODUCT), LABEL)
    module, data = SVRGModule(graph, update_freq=1), batches()
    module.fit(data, None, "mse", num_epoch=1, initializer=mx.init.One())
    module.update_full_grads(data), module.forward(batches().next())
    assert_allclose(module._mod_aux.get_outputs()[0], module.get_outputs()[0])
    data.reset(), data.next(), module.init_optimizer(force_init=True)
    assert len(list(data)) == 1
