"""The estimator's loop and its handlers, on a clock and with metrics that the test sets."""

import logging
import math
import time
from types import SimpleNamespace

import numpy as np
import pytest

import mxloom as mx
from mxloom import gluon
from mxloom.gluon.contrib import estimator as kit

pytestmark = pytest.mark.filterwarnings("ignore:No trainer")
OTHER = mx.cpu(1)
BATCH = [mx.nd.ones((2, 1)), mx.nd.zeros((2, 1))]


def loader(batches=2):
    return gluon.data.DataLoader([(np.float32([1]), np.float32([0]))] * 2 * batches, 2)


def estimator(net=None, **settings):
    made = kit.Estimator(net or gluon.nn.Dense(1, in_units=1), gluon.loss.L2Loss(), **settings)
    made.lines = []
    made.logger = SimpleNamespace(info=made.lines.append)
    return made


def metric_at(value, metric=None):
    metric = metric or mx.metric.MAE()
    metric.sum_metric, metric.num_inst = value, 1
    return metric


def test_progress_goes_to_standard_output(capsys):
    with pytest.warns(UserWarning, match="No trainer") as caught:
        made = kit.Estimator(gluon.nn.Dense(1), gluon.loss.L2Loss())
    made.logger.info("shown"), made.logger.log(logging.DEBUG, "hidden")
    assert (capsys.readouterr().out, caught[0].filename) == ("shown\n", __file__)
    assert (made.max_epoch, made.max_batch, made.batch_axis) == (None, None, 0)


@pytest.mark.filterwarnings("error:Network already")
def test_an_initializer_is_only_for_parameters_without_one():
    net = gluon.nn.Dense(1)
    estimator(net, initializer=mx.init.One()), estimator(net)
    with pytest.warns(UserWarning, match="already fully initialized") as caught:
        estimator(net, initializer=mx.init.Zero())
    assert caught[0].filename == __file__ and net(mx.nd.ones((1, 1))) == 1


def test_a_batch_is_split_along_its_first_axis():
    made = estimator(context=[mx.cpu(), OTHER])
    processor = made.batch_processor
    for data, *_, losses in (
        processor.fit_batch(made, BATCH),
        processor.evaluate_batch(made, BATCH),
    ):
        assert [each.shape for each in (*data, losses[1])] == [(1, 1), (1, 1), (1,)]
    assert processor._get_data_and_label(BATCH, made.context)[1][1].shape == (1, 1)


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda: estimator(context=mx.gpu(99)), AssertionError, "has no gpu"),
        (lambda: estimator().fit(loader(), epochs=-1), ValueError, "positive number"),
        (lambda: estimator().fit(loader(), batches=-1), ValueError, "positive number"),
        (lambda: estimator().fit(loader(0), batches=1), ValueError, "has no batch"),
        (lambda: kit.LoggingHandler(0), ValueError, "count of batches"),
        (lambda: kit.EarlyStoppingHandler(metric_at(1), mode="most"), ValueError, "auto, min or"),
        (lambda: kit.EarlyStoppingHandler(mx.metric.create(["mae"] * 2)), ValueError, "single"),
    ],
)
def test_bad_input_is_refused(call, kind, cause):
    with pytest.raises(kind, match=cause):
        call()


def test_handlers_run_in_the_order_of_their_priorities():
    class Noting(kit.BatchEnd):
        def batch_end(self, *_, **__):
            order.append(getattr(self, "priority", None))

    order, handlers = [], (Noting(), Noting(), Noting())
    handlers[0].priority, handlers[2].priority = 0.5, -0.5
    estimator().fit(loader(), batches=1, event_handlers=handlers)
    assert order == [-0.5, None, 0.5]
    assert not kit.BatchEnd().batch_end(None) and not kit.EpochEnd().epoch_end(None)


def test_an_evaluation_starts_afresh_and_cannot_be_stopped():
    class Stopping(kit.BatchEnd):
        def batch_end(self, *_, **__):
            return True

    made, own = estimator(), mx.metric.MAE()
    made.evaluate(loader(), event_handlers=Stopping())
    assert made.val_metrics[0].num_inst == 4
    nested = mx.metric.CompositeEvalMetric([mx.metric.CompositeEvalMetric([own])])
    made.evaluate(loader(), event_handlers=[kit.MetricHandler(nested), kit.LoggingHandler(1, own)])
    assert (made.val_metrics[0].num_inst, own.num_inst) == (0, 2)


def test_a_validation_period_counts_from_the_start_of_each_training():
    calls, made = [], estimator()
    handler = kit.ValidationHandler(None, lambda **_: calls.append(1), None, 2)
    handler.batch_end(made)
    handler.train_begin(made)
    handler.batch_end(made)
    assert not calls


def test_times_are_those_of_the_interval_the_epoch_and_the_training(monkeypatch):
    def run(event, seconds):
        now[0] += seconds
        getattr(handler, event)(made, batch=[mx.nd.ones((3, 1))])

    now, made = [100], estimator()
    monkeypatch.setattr(time, "time", lambda: now[0])
    handler = kit.LoggingHandler(2)
    run("train_begin", 50), run("epoch_begin", 1.5)
    for seconds in (1, 2, 3):
        run("batch_begin", 10), run("batch_end", seconds)
    run("epoch_end", 0), run("train_end", 4)
    assert made.lines[3:] == [
        "[Epoch 0][Batch 0][Samples 3] time/interval: 1.000s",
        "[Epoch 0][Batch 2][Samples 9] time/interval: 5.000s",
        "[Epoch 0] Finished in 36.000s",
        "Train finished using total 41s with 1 epochs.",
    ]


def saved(folder):
    return sorted(path.stem.removeprefix("model-") for path in folder.glob("*.params"))


def test_the_best_checkpoint_is_kept_and_the_last_in_any_case(tmp_path):
    made, monitor, folder = estimator(), metric_at(0), tmp_path / "new" / "folder"
    handler = kit.CheckpointHandler(folder, "model", monitor, 1, True, max_checkpoints=0)
    assert handler.best == math.inf
    for weight, error in enumerate((3, 1, 2)):
        made.net.weight.set_data(mx.nd.full((1, 1), weight))
        metric_at(error, monitor)
        handler.epoch_end(made)
        (folder / f"model-epoch{weight}batch0.states").unlink()
    assert saved(folder) == ["best", "epoch2batch0"]
    assert mx.nd.load(folder / "model-best.params")["weight"] == 1
    assert made.lines[0] == f"[Epoch 0] Saved {folder / 'model-epoch0batch0'}"
    handler.train_begin(made), handler.epoch_end(made)
    assert saved(folder) == ["best", "epoch0batch0"]


def test_training_by_batches_resumes_from_the_last_complete_checkpoint(tmp_path):
    def fit(batches, **settings):
        made = estimator(**settings)
        periods = {"epoch_period": None, "batch_period": 3, "max_checkpoints": 3}
        handler = kit.CheckpointHandler(tmp_path, resume_from_checkpoint=True, **periods)
        made.fit(loader(20), batches=batches, event_handlers=handler)
        return made

    assert "starts anew" in fit(9).lines[0]
    assert saved(tmp_path) == ["epoch0batch2", "epoch0batch5", "epoch0batch8"]
    with pytest.raises(ValueError, match="reached max_batch"):
        fit(9)
    (tmp_path / "other.params").touch(), (tmp_path / "model-epoch5batch0.params").touch()
    resumed = fit(12, context=OTHER)
    assert resumed.trainer.optimizer.num_update == 12
    assert (resumed.max_batch, resumed.net.weight.list_ctx()) == (3, [OTHER])
    assert resumed.lines[0] == f"Resuming from {tmp_path / 'model-epoch0batch8'}"
    assert saved(tmp_path)[:3] == ["epoch0batch5", "epoch0batch8", "epoch1batch11"]


@pytest.mark.filterwarnings("error:.*no value yet")
def test_training_stops_at_the_first_epoch_without_progress():
    made, monitor = estimator(), mx.metric.MAE()
    handler = kit.EarlyStoppingHandler(monitor)
    with pytest.warns(RuntimeWarning, match="no value yet"):
        assert not handler.epoch_end(made)
    handler.train_end(made)
    for _ in range(2):
        handler.train_begin(made)
        assert [metric_at(n, monitor) and handler.epoch_end(made) for n in (2, 1, 1)] == [0, 0, 1]
    handler.train_end(made)
    assert (made.lines, handler.patience) == (["[Epoch 2] Stopped early: mae did not improve"], 0)
