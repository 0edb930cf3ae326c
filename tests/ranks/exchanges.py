"""Every rank of a job runs all of these checks, and then says so."""

import numpy as np
import pytest

import mxloom as mx
from mxloom_runtime.training.distributed import mpi

first = mx.kv.create("dist_sync")
RANK, SIZE = first.rank, first.num_workers
TRIANGLE = SIZE * (SIZE + 1) // 2


def record(patch, method):
    """The sizes of the arrays that this rank hands to MPI."""
    sizes, real = [], getattr(mpi.MpiRanks, method)

    def recording(self, array, *others):
        sizes.append(array.size)
        return real(self, array, *others)

    patch.setattr(mpi.MpiRanks, method, recording)
    return sizes


def pulled(store, key, shape, dtype="float32"):
    store.pull(key, out := mx.nd.zeros(shape, dtype=dtype))
    return out.asnumpy()


def ones(shapes, contexts=1):
    parameters = [mx.gluon.Parameter(f"p{n}", shape=shape) for n, shape in enumerate(shapes)]
    for parameter in parameters:
        parameter.initialize(mx.init.One(), ctx=[mx.cpu(n) for n in range(contexts)])
    return parameters


def differentiate(parameters, slope):
    with mx.autograd.record():
        losses = [copy * slope for each in parameters for copy in each.list_data()]
    mx.autograd.backward(losses)


def check_every_dtype_and_size(patch):
    patch.setattr(mpi, "_MOST_ELEMENTS", 50_000)
    dtypes = ("float16", "float32", "float64", "uint8", "int8", "int32", "int64")
    layouts = [(shape, dtype) for shape in ((3,), (7, 10_001)) for dtype in dtypes]
    store, keys = mx.kv.create("dist_sync"), list(range(len(layouts)))
    patterns = [(np.arange(np.prod(s)) % 5).reshape(s).astype(dtype) for s, dtype in layouts]
    own = [mx.nd.array(each * (RANK + 1), dtype=each.dtype) for each in patterns]
    store.init(keys, own)
    for key, pattern in enumerate(patterns):
        assert np.array_equal(pulled(store, key, *layouts[key]), pattern)
    store.push(keys, own)
    for key, pattern in enumerate(patterns):
        assert np.array_equal(pulled(store, key, *layouts[key]), pattern * TRIANGLE)
        assert np.array_equal(own[key].asnumpy(), pattern * (RANK + 1))


def check_small_gradients_share_a_message_in_order(patch):
    sizes = record(patch, "sum")
    for on_store in (True, False):
        # The ranks differ in their contexts, and later steps take the repeated path.
        parameters = ones([(20_000,), (3,), (30_000,), *[(2, 5)] * 50], contexts=1 + RANK % 2)
        settings = {"kvstore": "dist_sync", "update_on_kvstore": on_store}
        trainer = mx.gluon.Trainer(parameters, "sgd", {"learning_rate": 0.5}, **settings)
        for step in (1, 2, 3):
            differentiate(parameters, step)
            sizes.clear()
            trainer.step(1)
            assert sizes == [20_000, 503, 30_000]
        for copy in (copy for each in parameters for copy in each.list_data()):
            assert (copy.asnumpy() == 1 - 0.5 * 6 * (SIZE + SIZE // 2)).all()


def check_only_the_used_rows_move(patch):
    for stype in ("default", "row_sparse"):
        table = mx.gluon.Parameter("t", shape=(1000, 4), stype=stype, grad_stype="row_sparse")
        table.initialize(mx.init.One())
        trainer = mx.gluon.Trainer([table], "sgd", {"learning_rate": 0.5}, kvstore="dist_sync")
        ids, every = mx.nd.array([RANK, 999]), mx.nd.arange(1000)
        for _ in range(2):
            weight = table.data() if stype == "default" else table.row_sparse_data(ids)
            with mx.autograd.record():
                rows = mx.nd.Embedding(ids, weight, input_dim=1000, output_dim=4, sparse_grad=True)
            rows.backward()
            moved = [record(patch, method) for method in ("sum", "broadcast", "gather")]
            trainer.step(1)
        weight = table.data() if stype == "default" else table.row_sparse_data(every)
        assert moved == [[], [], [2, 8]]
        expected = np.ones((1000, 4))
        expected[:SIZE], expected[999] = 0, 1 - SIZE
        assert np.array_equal(weight.asnumpy(), expected)


def check_ranks_may_be_in_different_buckets(_):
    def graph(length):
        net = mx.sym.FullyConnected(mx.sym.var("data").sum(axis=1), num_hidden=1, name="f")
        return mx.sym.MakeLoss(net), ["data"], []

    module = mx.mod.BucketingModule(graph, default_bucket_key=SIZE)
    module.bind([("data", (1, SIZE, 2))])
    module.init_params(mx.init.Constant(RANK))
    module.init_optimizer("dist_sync", optimizer_params={"learning_rate": SIZE})
    for step in range(4):
        shape = (1, length := 1 + (RANK + step) % SIZE, 2)
        inputs = {"bucket_key": length, "provide_data": [("data", shape)]}
        module.forward_backward(mx.io.DataBatch([mx.nd.ones(shape)], **inputs))
        module.update()
    np.testing.assert_allclose(module.get_params()[0]["f_weight"].asnumpy(), -4 * TRIANGLE, 1e-6)


def check_an_updater_that_throws_on_one_rank_is_undone_on_all(_):
    def add(key, pushed, stored):
        stored += pushed
        if RANK == 1 and throws:
            raise ZeroDivisionError("only here")

    store, throws = mx.kv.create("dist_sync"), True
    store.init("w", mx.nd.ones(2))
    store.set_updater(add)
    kind, saying = (ZeroDivisionError, "only") if RANK == 1 else (mx.MXNetError, "on rank 1")
    with pytest.raises(kind, match=saying):
        store.push("w", mx.nd.ones(2))
    throws = False
    store.push("w", mx.nd.ones(2))
    assert pulled(store, "w", 2).tolist() == [1 + SIZE] * 2


def check_a_stale_gradient_on_one_rank_stops_the_step_on_all(_):
    for on_store in (True, False):
        parameters = ones([(2,)])
        settings = {"kvstore": "dist_sync", "update_on_kvstore": on_store}
        trainer = mx.gluon.Trainer(parameters, "sgd", {"learning_rate": 1}, **settings)
        differentiate(parameters, 1)
        trainer.step(1)
        if RANK != 1:
            differentiate(parameters, 1)
        with pytest.raises(UserWarning if RANK == 1 else mx.MXNetError, match="stale"):
            trainer.step(1)
        assert parameters[0].data().asnumpy().tolist() == [1 - SIZE] * 2


def check_disagreements_are_spelled_out(_):
    stores = [mx.kv.create("dist_sync") for _ in range(2)]
    saying = r"key 'w': rank 0 has float32 of shape \(2, 3\), but rank 1 has .* \(3, 2\)"
    with pytest.raises(mx.MXNetError, match=saying):
        stores[0].init("w", mx.nd.ones((3, 2) if RANK else (2, 3)))
    for store in stores:
        store.init("w", mx.nd.ones(2))
    with pytest.raises(mx.MXNetError, match="ranks disagree on the store"):
        stores[RANK % 2].push("w", mx.nd.ones(2))
    parameters = ones([(2,)])
    trainer = mx.gluon.Trainer(parameters, "sgd", kvstore="dist_sync")
    differentiate(parameters, 1)
    with pytest.raises(mx.MXNetError, match=r"rescale_grad: rank 0 has 1\.0, but rank 1 has 0\.5"):
        trainer.step(1 + RANK)


checks = [check for name, check in list(globals().items()) if name.startswith("check_")]
for check in checks:
    with pytest.MonkeyPatch.context() as patch:
        check(patch)
# In one write, so that the ranks' lines cannot mix.
print(f"{len(checks)} checks passed\n", end="")
