"""host.py SCENARIO COUNT: what test_hosts.py asks of each language, which says what it means."""

import gc
import os
import sys
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import mxloom as mx

WORKERS = 8
busy_stores = []


class Steady(mx.lr_scheduler.LRScheduler):
    def __init__(self):
        super().__init__()
        self.held = mx.nd.full(1, 0.01)

    def __call__(self, num_update):
        return self.held.asscalar()


def report(*words):
    print(*words, flush=True)


def learner(start):
    weight = mx.gluon.Parameter("weight", shape=(32, 32))
    weight.initialize(mx.init.Constant(start))
    trainer = mx.gluon.Trainer([weight], mx.optimizer.Adam(lr_scheduler=Steady()))

    def step():
        with mx.autograd.record():
            loss = mx.nd.dot(weight.data(), weight.data()).tanh()
            assert mx.autograd.is_recording()
        assert not mx.autograd.is_recording()
        loss.backward()
        trainer.step(1)
        return weight.data()

    return step


def new_store(updater):
    store = mx.kv.create()
    store.init(0, mx.nd.zeros(1))
    store.set_updater(updater)
    return store


def push(store):
    store.push(0, mx.nd.ones(1))


def use_callbacks():
    held = mx.nd.ones(1000)
    push(new_store(lambda *_: held.size))
    learner(1)()


def settled_handles():
    for _ in range(4):
        gc.collect()
        mx.base.live_handles()
    return mx.base.live_handles()


def train(count):
    step = learner(0.01)
    for number in range(1, count + 1):
        step()
        if number % 20 == 0:
            use_callbacks()
        if number % (count // 10) == 0:
            report("pages", Path("/proc/self/statm").read_text().split()[1])


def steps(count):
    report("handles", settled_handles())
    train(count)
    report("handles", settled_handles())


def work(number, count):
    step, x = learner(number / 100), mx.sym.var("x")
    graph, total = mx.sym.dot(x, x), 0
    for _ in range(count):
        total += graph.bind(mx.cpu(), [step()]).forward()[0].sum().asscalar()
    return total


def add_slowly(key, pushed, stored):
    total = stored + pushed
    time.sleep(0)
    stored[:] = total


def threads(count):
    numbers = range(1, WORKERS + 1)
    with ThreadPoolExecutor(WORKERS) as pool:
        report("together", *pool.map(work, numbers, [count] * WORKERS))
        report("alone", *map(work, numbers, [count] * WORKERS))
        stores = [new_store(add_slowly), new_store(add_slowly)]
        stores[1].set_optimizer(mx.optimizer.SGD(learning_rate=1, rescale_grad=-1))
        for store in stores:
            list(pool.map(push, [store] * (WORKERS * count)))
            store.pull(0, total := mx.nd.zeros(1))
            report("pushed", total.asscalar())


def interrupt(count):
    net = mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=2)
    model = mx.mod.Module(mx.sym.SoftmaxOutput(net, name="softmax"))
    short, long = (mx.io.NDArrayIter(mx.nd.ones((n, 1)), mx.nd.ones(n)) for n in (9, 4_000_000))
    model.fit(short, num_epoch=1)
    warnings.simplefilter("ignore")
    for number in range(count):
        try:
            report("ready")
            model.score(long, "acc") if number % 2 else model.fit(long, num_epoch=1)
        except KeyboardInterrupt:
            if count == 1:
                raise
            report("interrupted")
    report("accuracy", model.score(short, "acc")[0].value)


def compute():
    for dtype in ("float32", "float64"):
        x = mx.nd.ones((300, 300), dtype=dtype)
        mx.nd.dot(x, x)


def keep_busy(started):
    busy_stores.append(store := new_store(lambda *_: compute()))
    while True:
        push(store)
        started.release()


def leave(busy):
    started = threading.Semaphore(0)
    for _ in range(busy):
        threading.Thread(target=keep_busy, args=[started], daemon=True).start()
    for _ in range(3 * busy):
        started.acquire()
    step = learner(0.01)
    step()
    return step


def forks(count):
    step = leave(3)
    warnings.simplefilter("ignore", DeprecationWarning)
    for _ in range(count):
        if not (child := os.fork()):
            push(busy_stores[0])
            report("child", step().sum().asscalar())
            os._exit(0)
        report("status", os.waitpid(child, 0)[1])
        report("parent", step().sum().asscalar())


def start_long_product(size):
    x = mx.nd.ones((size, size), dtype="float64")
    mx.nd.dot(x[:9], x)
    threading.Thread(target=mx.nd.dot, args=[x, x], daemon=True).start()
    time.sleep(0.2)


def leave_amid_product(size):
    start_long_product(size)
    print("written last")
    sys.exit(3)


def fork_amid_product(size):
    start_long_product(size)
    warnings.simplefilter("ignore", DeprecationWarning)
    if not (child := os.fork()):
        compute()
        os._exit(0)
    report("status", os.waitpid(child, 0)[1])


def leave_from_callback(status):
    leave(0)
    push(new_store(lambda *_: push(new_store(lambda *_: sys.exit(status)))))


def recurse(_):
    store = new_store(lambda *_: push(store))
    try:
        push(store)
    except (mx.MXNetError, RecursionError) as error:
        report("refused", str(error).splitlines()[0])
    report("sum", mx.nd.ones(3).sum().asscalar())


if __name__ == "__main__":
    kept = globals()[sys.argv[1]](int(sys.argv[2]))
