"""Log files, tables of metrics, and what the library says about itself."""

import logging
import re
import time
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest

import mxloom as mx


def test_a_logger_appends_to_its_file_once(tmp_path):
    (path := tmp_path / "log").write_text("old\n")
    for level in (logging.INFO, logging.ERROR):
        logger = mx.log.get_logger(str(tmp_path), str(path), level=level)
    logger.info("new")
    logger.handlers[0].close()
    assert re.fullmatch(r"old\nI\d{4} \d\d:\d\d:\d\d \d+ .*\] new\n", path.read_text())


def test_rows_have_the_rates_and_times_since_the_row_before(monkeypatch):
    pytest.importorskip("pandas")
    now, metric = [100], mx.metric.MAE()
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    logger = mx.notebook.callback.PandasLogger(3)
    hooks = mx.notebook.callback.args_wrapper(logger)
    for seconds, batch in ((2, 50), (1, 51), (4, 100)):
        now[0] += seconds
        metric.update([mx.nd.zeros(1)], [mx.nd.full(1, batch)])
        hooks["batch_end_callback"][0](SimpleNamespace(epoch=1, nbatch=batch, eval_metric=metric))
        hooks["epoch_end_callback"][0]()
    hooks["eval_end_callback"][0](SimpleNamespace(epoch=1, nbatch=7, eval_metric=None))
    assert logger.train_df.to_dict("list") == {
        "mae": [50, 75.5],
        "batches_per_sec": [25, 10],
        "records_per_sec": [75, 30],
        "elapsed": [timedelta(seconds=2), timedelta(seconds=7)],
        "minibatch_count": [50, 100],
        "epoch": [1, 1],
    }
    assert [each.seconds for each in logger.epoch_df["epoch_time"]] == [2, 1, 4]
    logger.append_metrics(row := {"epoch": 5}, "eval")
    row.clear()
    assert list(logger.eval_df["epoch"]) == [1, 5] and type(hooks) is dict


def test_the_features_are_listed():
    features = mx.runtime.Features()
    assert repr(features) == repr(mx.runtime.feature_list()) and "✔ OPENCV" in repr(features)
    assert mx.operator.get_operator_arguments("relu").types[0].startswith("NDArray")
    assert not mx.contrib.amp._amp_initialized


def test_the_paths_of_the_library_and_its_data(monkeypatch):
    (library,) = mx.libinfo.find_lib_path()
    assert mx.libinfo.find_include_path() == str(Path(library).parent / "include")
    monkeypatch.setenv("MXNET_HOME", "own")
    assert mx.base.data_dir() == "own"
    mx.util.setenv("MXNET_HOME", 3)
    assert mx.base.data_dir() == "3"
    monkeypatch.delenv("MXNET_HOME")
    assert mx.base.data_dir() == str(Path.home() / ".mxnet")


def test_a_missing_gpu_is_named():
    for ask in (mx.util.get_gpu_memory, lambda n: mx.util.get_cuda_compute_capability(mx.gpu(n))):
        with pytest.raises(mx.MXNetError, match=r"gpu\(99\)|GPU"):
            ask(99)


def test_an_executor_gives_its_planned_memory_in_megabytes():
    x = mx.sym.var("x")
    executor = mx.sym.sum(mx.sym.exp(x)).simple_bind(mx.cpu(), "null", x=(2**19,))
    assert executor.debug_str().endswith("Total 2 MB allocated\n")


def test_a_bulk_size_lasts_for_its_block():
    with mx.engine.bulk(4):
        pass
    assert mx.engine.set_bulk_size(0) == 0
