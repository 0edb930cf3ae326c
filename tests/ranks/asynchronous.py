"""Every rank of a job runs all of these checks of `dist_async`, and then says so."""

import sys
import time
from pathlib import Path

import numpy as np
import pytest

import mxloom as mx

FOLDER = Path(sys.argv[1])
first = mx.kv.create("dist_async")
RANK, SIZE = first.rank, first.num_workers


def pulled(store, key, shape):
    store.pull(key, out := mx.nd.zeros(shape))
    return out.asnumpy()


def wait_for(name):
    """Waits outside the library, as a rank that is busy with something else does."""
    while not (FOLDER / name).exists():
        time.sleep(0.01)


def trainer_of(kvstore, optimizer, **settings):
    weights = [mx.gluon.Parameter("a_weight", shape=(3, 2)), mx.gluon.Parameter("a_bias", shape=2)]
    weights[1].lr_mult = 0.5
    for each in weights:
        each.initialize(mx.init.Constant(0.5))
    options = {"kvstore": kvstore, "update_on_kvstore": True}
    return weights, mx.gluon.Trainer(weights, optimizer, settings, **options)


def descend(weights, trainer, batch_size):
    with mx.autograd.record():
        losses = [(each.data() - 2) ** 2 for each in weights]
    mx.autograd.backward(losses)
    trainer.step(batch_size)


def check_no_update_is_lost():
    store = mx.kv.create("dist_async")
    store.init(["small", "large"], [mx.nd.ones(2) * (RANK + 7), mx.nd.zeros(300_000)])
    store.set_optimizer(mx.optimizer.SGD(learning_rate=RANK + 1))
    for _ in range(30):
        store.push(["small", "large"], [[-mx.nd.ones(2)] * 2, [-mx.nd.ones(300_000)]])
    store.barrier()
    expected = 30 * SIZE * (SIZE + 1) // 2
    assert pulled(store, "small", 2).tolist() == [7 + 2 * expected] * 2
    assert (pulled(store, "large", 300_000) == expected).all()


def check_no_rank_waits_for_another():
    store = mx.kv.create("dist_async")
    store.init(0, mx.nd.zeros(1))
    store.set_optimizer(mx.optimizer.SGD(learning_rate=1))
    if RANK < SIZE - 1:
        wait_for(f"pushed{RANK + 1}")
    with pytest.raises(mx.MXNetError, match="float64"):
        store.push(0, mx.nd.ones(1, dtype="float64"))
    store.push(0, -mx.nd.ones(1))
    assert pulled(store, 0, 1) == SIZE - RANK
    (FOLDER / f"pushed{RANK}").touch()


def check_turns_are_the_steps_of_one_process():
    # SGLD adds noise.
    for name in sorted(set(mx.optimizer.Optimizer.opt_registry) - {"sgld"}):
        settings = {"lr_scheduler": mx.lr_scheduler.FactorScheduler(2, 0.5), "learning_rate": 0.1}
        alone = trainer_of(mx.kv.create("local"), name, **settings)
        file = str(FOLDER / f"{name}.states")
        for is_resumed in (False, True):
            weights, trainer = trainer_of(store := mx.kv.create("dist_async"), name, **settings)
            for weight, start in zip(weights, alone[0], strict=True):
                weight.set_data(start.data())
            trainer.load_states(file) if is_resumed else trainer._init_kvstore()
            for turn in range(SIZE):
                descend(*alone, turn + 1)
                if turn == RANK:
                    store.pull([0, 1], [each.data() for each in weights])
                    descend(weights, trainer, turn + 1)
                    assert trainer.learning_rate == alone[1].learning_rate
                    for ours, theirs in zip(weights, alone[0], strict=True):
                        np.testing.assert_array_equal(
                            ours.data().asnumpy(), theirs.data().asnumpy(), name
                        )
                store.barrier()
            if RANK == SIZE - 1:
                trainer.save_states(file)
            store.barrier()


def check_rows():
    store = mx.kv.create("dist_async")
    store.init(0, table := mx.nd.sparse.zeros("row_sparse", (10**6, 2)))
    store.set_optimizer(mx.optimizer.SGD(learning_rate=1))
    store.push(0, mx.nd.sparse.row_sparse_array((-np.ones((2, 2), "f"), [RANK, 99]), table.shape))
    store.barrier()
    store.row_sparse_pull(0, table, row_ids=mx.nd.array([0, 98, 99]))
    assert table.data.asnumpy().tolist() == [[1, 1], [0, 0], [SIZE, SIZE]]


def check_fit_with_unequal_epochs():
    net = mx.sym.MakeLoss(-mx.sym.broadcast_mul(mx.sym.var("data"), mx.sym.var("w", shape=(1,))))
    model, store = mx.mod.Module(net, label_names=[]), mx.kv.create("dist_async")
    model.fit(
        mx.io.NDArrayIter(np.ones(8, "f"), batch_size=4),
        eval_metric="loss",
        kvstore=store,
        arg_params={"w": mx.nd.zeros(1)},
        optimizer_params={"learning_rate": 1},
        num_epoch=10 * (RANK + 1),
    )
    store.barrier()
    assert pulled(store, "w", 1) == 10 * SIZE * (SIZE + 1)
    store.barrier()
    if RANK == SIZE - 1:
        model.set_params({"w": mx.nd.array([-3])}, {})
    store.barrier()
    assert pulled(store, "w", 1) == -3


def check_refusals():
    class Own(mx.optimizer.SGD):
        def update(self, *_):
            pass

    with pytest.raises(mx.MXNetError, match="only built-in optimizers"):
        first.set_optimizer(Own())
    with pytest.raises(mx.MXNetError, match="only built-in optimizers"):
        first._set_updater(print)
    weights = trainer_of("local", "sgd")[0]
    trainer = mx.gluon.Trainer(weights, "sgd", kvstore="dist_async", update_on_kvstore=False)
    with pytest.raises(ValueError, match="needs update_on_kvstore"):
        descend(weights, trainer, 1)


def check_rank_zero_serves_after_its_program_has_ended():
    first.init(0, mx.nd.ones(1))
    if RANK:
        time.sleep(0.3)
        assert pulled(first, 0, 1) == 1


checks = [check for name, check in list(globals().items()) if name.startswith("check_")]
for check in checks:
    check()
# In one write, so that the ranks' lines cannot mix.
print(f"{len(checks)} checks passed\n", end="")
