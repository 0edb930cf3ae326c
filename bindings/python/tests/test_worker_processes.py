"""A loader runs a dataset's Python code in processes, which end with their epoch."""

import multiprocessing
import os
import random
import signal

import numpy as np
import pytest

import mxloom as mx
from mxloom.gluon.data import DataLoader, SimpleDataset


def loader_of(read, **settings):
    return DataLoader(SimpleDataset(list(range(6))).transform(read), 1, **settings)


def values(batches):
    return [batch.asnumpy().item() for batch in batches]


def test_workers_are_processes_that_run_at_the_same_time():
    meeting = multiprocessing.get_context("fork").Barrier(2, timeout=30)
    batches = loader_of(lambda n: (n + 0 * meeting.wait(), os.getpid()), num_workers=2)
    numbers, processes = map(values, zip(*batches, strict=True))
    assert numbers == list(range(6)) and len(set(processes) - {os.getpid()}) == 2


def test_a_dropped_epoch_leaves_no_process_and_no_descriptor():
    before = os.listdir("/proc/self/fd")  # noqa: PTH208
    batches = iter(loader_of(lambda _: os.getpid(), num_workers=2))
    (process,) = values([next(batches)])
    del batches
    with pytest.raises(ProcessLookupError):
        os.kill(process, 0)
    assert os.listdir("/proc/self/fd") == before  # noqa: PTH208


@pytest.mark.parametrize("draw", [np.random.rand, random.random])
def test_workers_do_not_repeat_each_others_draws(draw):
    loader = loader_of(lambda _: draw(), num_workers=3)
    assert len({*values(loader), *values(loader)}) == 12


def test_a_killed_worker_is_an_error():
    loader = loader_of(lambda _: os.kill(os.getpid(), signal.SIGKILL), num_workers=1)
    with pytest.raises(mx.MXNetError, match="ended with the status -9"):
        list(loader)


def test_an_exception_that_cannot_be_pickled_keeps_its_message_and_its_traceback():
    class LocalError(Exception):
        pass

    def read(_):
        raise LocalError("no such sample")

    with pytest.raises(mx.MXNetError, match="LocalError: no such sample") as failure:
        list(loader_of(read, num_workers=1))
    assert "in read" in str(failure.value.__cause__)


def test_a_batch_may_be_any_structure():
    def batchify(samples):
        return {"rows": mx.nd.array([samples], dtype="int8").tostype("csr"), "name": "a"}

    *_, last = loader_of(lambda number: number, num_workers=2, batchify_fn=batchify)
    assert (last["name"], last["rows"].stype, last["rows"].dtype) == ("a", "csr", np.int8)
    assert last["rows"].asnumpy().tolist() == [[5]]
