"""A DataLoader's worker threads read ahead, change no result, and end with their epoch."""

import os
import subprocess
import sys
import threading
import time

import pytest

import mxloom as mx
from mxloom.gluon.data import DataLoader, SimpleDataset


def loader_of(read, thread_pool=True, **settings):
    dataset = SimpleDataset(list(range(8))).transform(read)
    return DataLoader(dataset, 1, thread_pool=thread_pool, **settings)


in_processes_too = pytest.mark.parametrize("thread_pool", [True, False])


def values(batches):
    return [batch.asnumpy().item() for batch in batches]


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def test_workers_read_at_the_same_time_and_keep_the_order():
    meeting = threading.Barrier(2, timeout=30)

    def read(number):
        meeting.wait()
        return number

    assert values(loader_of(read, num_workers=2)) == list(range(8))


@pytest.mark.parametrize("prefetch", [0, 3])
def test_prefetch_bounds_what_is_read_ahead_and_a_dropped_epoch_ends_its_threads(prefetch):
    seen, before = [], set(threading.enumerate())
    batches = iter(loader_of(lambda n: seen.append(n) or n, num_workers=2, prefetch=prefetch))
    next(batches)
    wait_until(lambda: len(seen) > prefetch)
    del batches
    mx.nd.waitall()  # The next call releases what was dropped.
    wait_until(lambda: set(threading.enumerate()) <= before)
    assert sorted(seen) == list(range(prefetch + 1))


@in_processes_too
def test_an_exception_arrives_as_it_is_and_in_its_turn(thread_pool):
    batches = iter(loader_of(lambda number: 1 / (number - 2), thread_pool, num_workers=3))
    assert values([next(batches), next(batches)]) == [-0.5, -1]
    with pytest.raises(ZeroDivisionError):
        next(batches)


@in_processes_too
def test_a_stuck_worker_times_out_and_does_not_hold_up_exit(thread_pool):
    program = f"""
import time, mxloom as mx
stuck = mx.gluon.data.SimpleDataset([1]).transform(lambda _: time.sleep(600))
list(mx.gluon.data.DataLoader(stuck, 1, num_workers=1, timeout=0.1, thread_pool={thread_pool}))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert done.returncode == 1 and b"no batch within 0.1 seconds" in done.stderr


@in_processes_too
def test_draws_follow_the_seed_whatever_the_number_of_workers(thread_pool):
    def draws(workers):
        mx.random.seed(3)
        loader = loader_of(lambda _: mx.nd.random.uniform(), thread_pool, num_workers=workers)
        return values(loader) + values(loader)

    assert draws(1) == draws(3)
    assert len(set(draws(2))) == 16


@in_processes_too
def test_an_epoch_goes_on_in_a_forked_child(thread_pool):
    batches = iter(loader_of(lambda number: number, thread_pool, num_workers=2, timeout=30))
    next(batches)
    if not (child := os.fork()):
        try:
            os._exit(values(batches) != list(range(1, 8)))
        finally:
            os._exit(2)
    assert values(batches) == list(range(1, 8))
    assert os.waitpid(child, 0)[1] == 0


def test_a_worker_may_use_the_loader_and_the_module_that_wait_for_it():
    module = mx.mod.Module(mx.sym.relu(mx.sym.var("data")), label_names=None)
    module.bind([("data", (1,))], for_training=False)
    module.init_params()

    def read(number):
        return float(number + len(loader) + len(module.data_names))

    loader = loader_of(read, num_workers=2, timeout=20)
    assert module.predict(loader).asnumpy().tolist() == values(loader) == list(range(9, 17))


def test_a_timeout_of_zero_is_no_limit():
    assert values(loader_of(lambda number: number, num_workers=1, timeout=0)) == list(range(8))


@pytest.mark.parametrize("settings", [{}, {"prefetch": 2}, {"num_workers": 2}])
def test_a_recorded_batch_passes_gradients_to_its_samples(settings):
    rows = mx.nd.array([[1, 2], [3, 4], [5, 6]])
    rows.attach_grad()
    dataset = mx.gluon.data.ArrayDataset(rows, [10.0, 20.0, 30.0])
    with mx.autograd.record():
        batches = DataLoader(dataset, 2, **settings)
        total = sum((data.sum(axis=1) * label.astype("float32")).sum() for data, label in batches)
    total.backward()
    assert rows.grad.asnumpy().tolist() == [[10, 10], [20, 20], [30, 30]]


def test_recorded_samples_may_differ_in_kind():
    first, second = mx.nd.ones(1), mx.nd.ones(1, mx.cpu(1), "float16")
    first.attach_grad()
    second.attach_grad()
    with mx.autograd.record():
        (batch,) = DataLoader(SimpleDataset([first, second, [1.0]]), 3)
    batch.backward(mx.nd.array([[2], [3], [4]], dtype=batch.dtype))
    assert values([first.grad, second.grad]) == [2, 3]
