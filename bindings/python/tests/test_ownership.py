import functools
import gc
import resource
import subprocess
import sys
import threading
import weakref

import pytest

import mxloom as mx


@functools.cache
def freeze_what_is_loaded():
    """Each collection would otherwise scan every imported module."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def without_the_collector():
    """Everything here must be freed by reference counts alone."""
    freeze_what_is_loaded()
    for _ in range(2):  # What the runtime then forgets may be garbage too.
        gc.collect()
        mx.base.live_handles()
    gc.disable()
    before = mx.base.live_handles()
    yield
    after = mx.base.live_handles()
    gc.enable()
    assert after == before


class Doubling(mx.gluon.Block):
    def __init__(self):
        super().__init__()
        self.calls = 0

    def forward(self, x):
        self.calls += 1
        return x * 2


def test_one_runtime_object_is_one_python_object():
    x = mx.nd.ones(2)
    x.attach_grad()
    assert x.grad is x.grad
    assert x.as_in_context(mx.cpu()) is x


def test_dropped_arrays_give_their_handles_back():
    kept = mx.nd.ones(1)
    level = mx.base.live_handles()
    for _ in range(20_000):
        mx.nd.zeros(1)
    assert mx.base.live_handles() == level
    assert kept.asscalar() == 1


def test_memory_levels_off():
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    for _ in range(750):
        mx.nd.ones(2**20)
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 200_000


def test_an_array_that_a_callback_was_given_stays_valid():
    kept = []
    store = mx.kv.create()
    store.init(0, mx.nd.zeros(2))
    store._set_updater(lambda key, pushed, stored: kept.append(pushed))
    store.push(0, [mx.nd.ones(2), mx.nd.ones(2)])
    del store
    gc.collect()
    assert kept.pop().asnumpy().tolist() == [2, 2]


def test_an_updater_lives_as_long_as_its_store():
    def updater(key, pushed, stored):
        stored += pushed

    store, alive = mx.kv.create(), weakref.ref(updater)
    store.set_updater(updater)
    del updater
    mx.base.live_handles()
    assert alive()
    del store
    mx.base.live_handles()
    assert not alive()


def test_a_disposed_object_is_given_back_and_refused():
    level, store = mx.base.live_handles(), mx.kv.create()
    store.dispose()
    assert mx.base.live_handles() == level
    with pytest.raises(mx.MXNetError, match="disposed"):
        store.init(0, mx.nd.ones(1))


def store_in_its_updater():
    store = mx.kv.create()
    store.init(0, mx.nd.zeros(1))
    store.set_updater(lambda key, pushed, stored: stored.__iadd__(pushed * store.num_workers))
    return store


def block_in_its_child():
    net, child = mx.gluon.nn.Sequential(), Doubling()
    child.parents = [net]
    net.add(child, mx.gluon.nn.Lambda(lambda x: x * len(net)))
    return net


def trainer_in_its_scheduler():
    class Schedule(mx.lr_scheduler.LRScheduler):
        def __call__(self, num_update):
            return 0.1

    schedule = Schedule()
    schedule.trainer = mx.gluon.Trainer([], "sgd", {"lr_scheduler": schedule})
    return schedule.trainer


@pytest.mark.parametrize(
    "make", [store_in_its_updater, block_in_its_child, trainer_in_its_scheduler]
)
def test_a_cycle_through_the_runtime_is_collected(make):
    alive = weakref.ref(make())
    gc.collect()
    assert not alive()


def test_a_cycle_lives_on_while_another_object_holds_it():
    outer = mx.gluon.nn.Sequential()
    outer.add(block_in_its_child())
    gc.collect()
    assert outer(mx.nd.ones(1)).asscalar() == 4
    del outer
    gc.collect()


def test_a_subclass_instance_lives_exactly_as_long_as_a_holder():
    block = Doubling()
    net, alive = mx.gluon.nn.Sequential(), weakref.ref(block)
    net.add(block)
    del block
    assert net(mx.nd.ones(1)).asscalar() == 2
    assert net[0] is alive() and alive().calls == 1
    del net
    mx.base.live_handles()
    assert not alive()


def test_a_subclass_instance_that_nothing_holds_is_freed():
    block = Doubling()
    block.collect_params()
    alive = weakref.ref(block)
    del block
    assert not alive()


def test_a_failed_call_forgets_its_callbacks():
    def callback(*_):
        pass

    alive = weakref.ref(callback)
    with pytest.raises(TypeError):
        mx.nd.zeros(callback)
    del callback
    gc.collect()
    assert not alive()


def test_training_objects_make_no_cycles():
    net = mx.gluon.nn.HybridSequential()
    with net.name_scope():
        net.add(mx.gluon.nn.Dense(2, activation="relu"))
    net.initialize(ctx=[mx.cpu(0), mx.cpu(1)])
    net.hybridize()

    class Schedule(mx.lr_scheduler.LRScheduler):
        def __call__(self, num_update):
            return 0.1

    schedule = Schedule()
    trainer = mx.gluon.Trainer(net.collect_params(), "sgd", {"lr_scheduler": schedule})
    with mx.autograd.record():
        outputs = [net(mx.nd.ones((1, 2), mx.cpu(i))) for i in range(2)]
    mx.autograd.backward(outputs)
    trainer.step(1)
    alive = weakref.ref(schedule)
    del schedule, trainer
    mx.base.live_handles()
    assert not alive()


def test_recording_does_not_leak_into_another_thread():
    seen = []
    with mx.autograd.record():
        thread = threading.Thread(target=lambda: seen.append(mx.autograd.is_recording()))
        thread.start()
        thread.join()
        seen.append(mx.autograd.is_recording())
    assert seen == [False, True]


def test_exit_from_inside_a_callback_with_live_objects():
    program = """if True:
        import sys, mxloom as mx
        store = mx.kv.create()
        store.init(0, mx.nd.ones(1))
        store.set_updater(lambda *_: sys.exit(7))
        store.push(0, mx.nd.ones(1))
    """
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (7, "")
