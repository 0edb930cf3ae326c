"""A loader runs a dataset's Python code in processes, which end with their epoch."""

import math
import multiprocessing
import os
import random
import signal
import socket
import sys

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


def test_a_slow_worker_is_an_error_and_is_ended():
    with pytest.raises(mx.MXNetError, match=r"no batch within 0\.01 seconds"):
        list(loader_of(lambda _: signal.pause(), num_workers=1, timeout=0.01))


def test_a_worker_outlasts_ctrl_c_and_may_have_no_time_limit():
    def read(number):
        os.kill(os.getpid(), signal.SIGINT)
        return number

    assert values(loader_of(read, num_workers=1, timeout=math.inf)) == list(range(6))


def test_what_is_printed_appears_once(capfd, monkeypatch):
    with open(1, "w", closefd=False) as buffered, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", buffered)
        print("start", end="")
        list(loader_of(lambda number: print(number, end="") or 0, num_workers=1))
    assert capfd.readouterr().out == "start012345"


def test_an_exception_that_cannot_be_unpickled_replaces_a_half_written_batch():
    def batchify(_):
        return [bytes(10**5), Unwritable()]

    with pytest.raises(mx.MXNetError, match="PickyError: 1 and 2"):
        list(loader_of(abs, num_workers=1, batchify_fn=batchify))


class PickyError(Exception):
    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")


class Unwritable:
    def __reduce__(self):
        raise PickyError(1, 2)


@pytest.mark.parametrize("source", [np.random, random])
def test_the_draws_follow_the_programs_seed(source, monkeypatch):
    def draws(seed):
        monkeypatch.setattr("mxloom._extras.data.workers._epochs", iter([0]))
        source.seed(seed)
        return values(loader_of(lambda _: source.random(), num_workers=1))

    np.random.seed(0), random.seed(0)
    assert draws(1) == draws(1) != draws(2)


@pytest.mark.parametrize(("prefetch", "ahead"), [(0, 0), (2, 2)])
def test_no_more_than_prefetch_batches_are_read_ahead(prefetch, ahead, monkeypatch):
    sent, send = [], socket.socket.send
    monkeypatch.setattr(socket.socket, "send", lambda *given: sent.append(1) or send(*given))
    next(iter(loader_of(abs, num_workers=1, prefetch=prefetch)))
    assert len(sent) == 1 + ahead
