"""What users write, on GPUs, against the same program on CPUs."""

import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mxloom as mx
from mxloom import autograd, gluon

pytestmark = [pytest.mark.cuda, pytest.mark.usefixtures("survey")]
CPUS, GPU = [mx.cpu(0), mx.cpu(1)], mx.gpu(0)
OPTIMIZERS = {
    "sgd": {"momentum": 0.9, "wd": 0.01},
    "nag": {"momentum": 0.9},
    "signum": {},
    "adam": {"wd": 0.01},
    "rmsprop": {"centered": True},
    "adagrad": {},
    "adadelta": {},
    "ftrl": {},
}


def values(*shape):
    return np.random.default_rng(shape).standard_normal(shape).astype("float32")


def agree(program, contexts, tolerance=2e-4):
    """`program` takes contexts, and gives arrays."""
    results = []
    for chosen in (contexts, CPUS[: len(contexts)]):
        mx.random.seed(1)
        results.append([array.asnumpy() for array in program(chosen)])
    assert results[0]
    for ours, theirs in zip(*results, strict=True):
        assert ours.dtype == theirs.dtype
        assert_allclose(ours, theirs, tolerance, tolerance)


def lenet():
    net = mx.sym.var("data")
    net = mx.sym.Convolution(net, kernel=(3, 3), num_filter=3, no_bias=True, name="conv")
    net = mx.sym.Activation(mx.sym.BatchNorm(net, fix_gamma=False, name="norm"), act_type="relu")
    net = mx.sym.Pooling(net, kernel=(2, 2), stride=(2, 2))
    net = mx.sym.Activation(mx.sym.FullyConnected(net, num_hidden=6, name="a"), act_type="tanh")
    return mx.sym.SoftmaxOutput(mx.sym.FullyConnected(net, num_hidden=3, name="b"), name="softmax")


def images():
    return mx.io.NDArrayIter(values(24, 2, 6, 6), np.arange(24) % 3, batch_size=8)


def fitted(contexts, **options):
    model = mx.mod.Module(lenet(), context=contexts)
    model.fit(images(), initializer=mx.init.Xavier(), num_epoch=2, **options)
    weights, states = model.get_params()
    return [*weights.values(), *states.values(), model.predict(images())]


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_a_module_trains(optimizer):
    agree(lambda c: fitted(c, optimizer=optimizer, optimizer_params=OPTIMIZERS[optimizer]), [GPU])


@pytest.mark.parametrize("kvstore", ["device", "local", "nccl"])
@pytest.mark.parametrize("contexts", [(0, 1), (1, 0), (None, 0), (1, None)], ids=str)
def test_a_module_trains_on_two_devices(contexts, kvstore, second):
    chosen = [mx.cpu(0) if number is None else mx.gpu(number) for number in contexts]
    agree(lambda c: fitted(c, optimizer="adam", kvstore=kvstore), chosen)


def trained(contexts, hybrid=False, dtype="float32", **options):
    net = gluon.nn.HybridSequential()
    net.add(gluon.nn.Embedding(9, 4), gluon.rnn.LSTM(3, layout="NTC"), gluon.nn.Dense(3))
    net.initialize(mx.init.Xavier(), ctx=contexts)
    net.cast(dtype)
    net.hybridize(hybrid)
    settings = {"learning_rate": 0.05, "multi_precision": dtype == "float16"}
    trainer = gluon.Trainer(net.collect_params(), "adam", settings, **options)
    loss = gluon.loss.SoftmaxCrossEntropyLoss()
    data, label = np.arange(20).reshape(4, 5) % 9, np.arange(4) % 3
    batches = [
        gluon.utils.split_and_load(mx.nd.array(a, dtype=dtype), contexts) for a in (data, label)
    ]
    for _ in range(4):
        with autograd.record():
            losses = [loss(net(x), y) for x, y in zip(*batches, strict=True)]
        autograd.backward(losses)
        trainer.step(4)
    return [copy for each in net.collect_params().values() for copy in each.list_data()]


@pytest.mark.parametrize("hybrid", [False, True])
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_a_trainer_trains(hybrid, dtype):
    agree(lambda c: trained(c, hybrid, dtype), [GPU], 3e-2 if dtype == "float16" else 2e-4)


@pytest.mark.parametrize("on_store", [False, True])
@pytest.mark.parametrize(("mixed", "kvstore"), [(0, "device"), (1, "device"), (0, "nccl")])
def test_a_trainer_trains_on_two_devices(on_store, mixed, kvstore, second):
    contexts = [mx.cpu(0) if mixed else mx.gpu(1), GPU]
    agree(lambda c: trained(c, kvstore=kvstore, update_on_kvstore=on_store), contexts)


@pytest.mark.parametrize("count", [1, 2])
def test_a_step_never_waits(count, devices):
    model = mx.mod.Module(lenet(), context=[mx.gpu(n) for n in range(count)])
    data = images()
    model.bind(data.provide_data, data.provide_label)
    model.init_params()
    model.init_optimizer(kvstore="device", optimizer="adam")
    for batch in data:
        devices.events.clear()
        model.forward_backward(batch)
        model.update()
        assert not devices.events["wait"]
    assert devices.events["upload"] == 2 * count
    assert devices.events["formula_adam_update_many"] == 1
    assert bool(devices.events["copy across"]) == (count > 1)
    for kernel in ("pool_backward", "move_statistics", "softmax_loss_backward"):
        assert devices.events[kernel] >= count
    assert bool(devices.events["sum_arrays"]) == (count > 1)


def test_many_weights_with_their_own_rates_are_updated_together():
    def program(contexts):
        weights = gluon.ParameterDict()
        for n in range(60):
            weights.get(f"w{n}", shape=(1 + 37 * n,), lr_mult=1 + n / 60, wd_mult=n % 3)
        weights.initialize(mx.init.Uniform(), ctx=contexts)
        trainer = gluon.Trainer(weights, "sgd", {"momentum": 0.5, "wd": 0.1})
        for step in range(3):
            trainer.set_learning_rate(0.1 / (step + 1))
            with autograd.record():
                losses = [each.data() ** 2 for each in weights.values()]
            autograd.backward(losses)
            trainer.step(1)
        return [each.data() for each in weights.values()]

    agree(program, [GPU], 1e-6)


def test_a_weight_that_moves_to_a_gpu_keeps_its_state_and_count():
    def program(contexts):
        weight = mx.nd.ones(3)
        updater = mx.optimizer.get_updater(mx.optimizer.Adam(learning_rate=0.1))
        for context in (mx.cpu(), *contexts):
            weight = weight.as_in_context(context)
            updater(0, weight * 2, weight)
        return [weight]

    agree(program, [GPU], 1e-6)


def test_an_executor_folds_its_normalization():
    def program(contexts):
        data = mx.sym.var("data")
        net = mx.sym.Convolution(data, kernel=(3, 3), pad=(1, 1), num_filter=2)
        net = mx.sym.Activation(mx.sym.BatchNorm(net, fix_gamma=False) + data, act_type="relu")
        executor = net.simple_bind(contexts[0], grad_req="null", data=(2, 2, 4, 5))
        for array in executor.arg_arrays + executor.aux_arrays:
            array[:] = np.abs(values(*array.shape)) if array.ndim == 1 else values(*array.shape)
        return executor.forward()

    agree(program, [GPU])


def test_a_graph_spans_devices(second):
    def program(contexts):
        with mx.AttrScope(ctx_group="front"):
            net = mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=3, name="a")
        states = {name: mx.sym.var(name) for name in ("moving_mean", "moving_var")}
        with mx.AttrScope(ctx_group="back"):
            net = mx.sym.BatchNorm(net, fix_gamma=False, name="norm", **states) * net
        groups = dict(zip(("front", "back"), contexts, strict=True))
        executor = net.simple_bind(mx.cpu(), group2ctx=groups, data=(4, 2))
        for array in executor.arg_arrays:
            array[:] = values(*array.shape)
        executor.forward(is_train=True)
        executor.backward(mx.nd.array(values(4, 3)))
        assert executor.outputs[0].context == contexts[1]
        return executor.outputs + executor.grad_arrays + executor.aux_arrays

    agree(program, [GPU, mx.gpu(1)])


@pytest.mark.parametrize("second_order", [False, True])
def test_gradients_flow_back_across_devices(second_order, second):
    def program(contexts):
        x = mx.nd.array(values(3), contexts[0])
        x.attach_grad()
        with autograd.record():
            y = (x.as_in_context(contexts[1]) ** 3).as_in_context(mx.cpu()) + x.copyto(mx.cpu())
            if second_order:
                (y,) = autograd.grad(y, [x], create_graph=True)
        y.backward()
        assert x.grad.context == contexts[0]
        return [x.grad]

    agree(program, [GPU, mx.gpu(1)])


@pytest.mark.parametrize("optimizer", ["sgd", "adam", "adagrad"])
@pytest.mark.parametrize("count", [1, 2])
def test_sparse_rows_are_updated(optimizer, count, second):
    def program(contexts):
        table = gluon.nn.Embedding(50, 3, sparse_grad=True)
        table.initialize(ctx=contexts)
        trainer = gluon.Trainer(table.collect_params(), optimizer)
        for ids in ([1, 7, 7, 3], [7, 2, 49, 0]):
            with autograd.record():
                losses = [table(x) ** 2 for x in gluon.utils.split_and_load(ids, contexts)]
            autograd.backward(losses)
            trainer.step(4)
        gradient = table.weight.list_grad()[0]
        assert (gradient.stype, gradient.context) == ("row_sparse", contexts[0])
        return [*table.weight.list_data(), gradient.indices, gradient.data]

    agree(program, [mx.gpu(n) for n in range(count)])


def test_sparse_arrays():
    def program(contexts):
        (context,) = contexts
        dense = mx.nd.array([[0, 2, 0], [0, 0, 0], [3, 0, 4]], context)
        rows, matrix = dense.tostype("row_sparse"), dense.tostype("csr")
        factor = mx.nd.array(values(3, 2), context)
        store, pulled = mx.kv.create("device"), mx.nd.sparse.zeros("row_sparse", (3, 3), context)
        store.init(0, rows)
        store.push(0, [rows, rows * 2])
        store.row_sparse_pull(0, pulled, row_ids=mx.nd.array([2], context))
        results = [
            *(pulled, rows + rows, matrix * 2, matrix[1:], rows.retain(mx.nd.array([0]))),
            *(mx.nd.dot(matrix, factor, transpose_a=flag) for flag in (False, True)),
            mx.nd.dot(matrix, factor[:, 0]),
            mx.nd.dot(mx.nd.sparse.zeros("csr", (2, 3), context), factor),
            mx.nd.sparse.csr_matrix(([1], [2], [0, 1]), shape=(1, 3), ctx=context),
        ]
        assert {each.context for each in results} == {context}
        return results

    agree(program, [GPU])


@pytest.mark.parametrize("kind", ["device", "local"])
def test_a_store_sums_where_its_name_says(kind, second):
    store, seen = mx.kv.create(kind), []
    store.init("w", mx.nd.ones(3))
    store.set_updater(lambda _, total, kept: seen.append((total.context, kept.context, total)))
    store.push("w", [mx.nd.ones(3, context) for context in (mx.cpu(), mx.gpu(1), GPU)])
    home = mx.gpu(1) if kind == "device" else mx.cpu()
    assert seen[0][:2] == (home, home)
    assert seen[0][2].asnumpy().tolist() == [3, 3, 3]


def test_parts_of_arrays():
    def program(contexts):
        x = mx.nd.array(values(4, 3), contexts[0])
        ids = mx.nd.array([3, -1, 0], contexts[0])
        row = x[1]
        row[:] = 7
        x[1:] = x[:-1]
        x[ids[1:], 1] = mx.nd.array([5, 6])
        x[0, ::-2] = np.array([8, 9])
        x.attach_grad()
        with autograd.record():
            y = x[ids] * x[2, 1] + x[:, 0].reshape((2, 2)).sum()
        y.backward()
        return [x, y, x.grad, x[(x > 1).astype("bool")], x.T, x.astype("int32") / 2]

    agree(program, [GPU])
    with pytest.raises(IndexError, match="out of bounds"):
        mx.nd.ones(3, GPU)[mx.nd.array([3], GPU)]


def test_a_host_operator_gets_arrays_on_the_gpu():
    class Twice(mx.operator.CustomOp):
        def forward(self, is_train, req, in_data, out_data, aux):
            assert in_data[0].context == GPU
            self.assign(out_data[0], req[0], in_data[0] * 2)

        def backward(self, req, out_grad, in_data, out_data, in_grad, aux):
            self.assign(in_grad[0], req[0], out_grad[0] * 2)

    @mx.operator.register("twice_on_gpu")
    class Description(mx.operator.CustomOpProp):
        def create_operator(self, ctx, shapes, dtypes):
            return Twice()

    x = mx.nd.ones(2, GPU)
    x.attach_grad()
    with autograd.record():
        y = mx.nd.Custom(x, op_type="twice_on_gpu")
    y.backward()
    assert y.asnumpy().tolist() == x.grad.asnumpy().tolist() == [2, 2]


def test_the_default_context_and_the_helpers_around_training():
    def program(contexts):
        with contexts[0]:
            made = [mx.nd.ones((4, 2)), mx.nd.arange(4), mx.nd.random.normal(shape=3), mx.nd.eye(2)]
        assert {each.context for each in made} == set(contexts)
        assert gluon.utils.clip_global_norm(made, 1) > 1
        loader = gluon.data.DataLoader(gluon.data.ArrayDataset(*made[:2]), batch_size=2)
        batch = next(iter(mx.io.NDArrayIter(*made[:2], batch_size=2)))
        metric = mx.metric.create("mse")
        metric.update([made[1]], [made[0]])
        assert str(contexts[0]) in repr(made[0])
        return [*made, *next(iter(loader)), *batch.data, mx.nd.array([metric.get()[1]])]

    agree(program, [GPU])


def test_threads_keep_to_their_own_gpus(second):
    def total(number):
        x = mx.nd.full(5, number, mx.gpu(number % 2))
        for _ in range(30):
            x = mx.nd.softmax(x) + x.sum() * 0 + number
        return x.asnumpy()[0]

    with ThreadPoolExecutor(4) as pool:
        assert_allclose(list(pool.map(total, range(8))), np.arange(8) + 0.2, 1e-6)


def test_an_operator_refuses_arrays_of_two_devices():
    with pytest.raises(mx.MXNetError, match=r"cannot mix arrays on gpu\(0\) and cpu\(0\)"):
        mx.nd.ones(2, GPU) + mx.nd.ones(2)
    with pytest.raises(mx.MXNetError, match=r"cannot mix arrays on cpu\(0\) and gpu\(0\)"):
        mx.nd.ones(2) + mx.nd.ones(2, GPU)


def test_a_bad_index_in_a_graph_is_an_error_at_the_next_read(devices):
    net = mx.sym.take(mx.sym.var("a"), mx.sym.var("at"), mode="raise", name="chooser")
    executor = net.bind(GPU, [mx.nd.arange(3, ctx=GPU), mx.nd.array([1, 5], GPU)])
    (output,) = executor.forward()
    assert not devices.events["wait"]
    with pytest.raises(IndexError, match="the index 5 is out of range"):
        output.asnumpy()
    assert executor.forward(at=mx.nd.array([1, 2]))[0].asnumpy().tolist() == [1, 2]
    with pytest.raises(IndexError, match="the index 5 is out of range"):
        mx.nd.take(output, mx.nd.array([5], GPU), mode="raise")


def test_a_late_error_names_its_node():
    net = mx.sym.softmax_cross_entropy(mx.sym.var("a"), mx.sym.var("label"), name="scorer")
    net.bind(GPU, [mx.nd.ones((1, 2), GPU), mx.nd.array([9], GPU)]).forward()
    with pytest.raises(mx.MXNetError, match="operator scorer: the label 9 is out of range"):
        mx.nd.waitall()


def test_running_out_of_memory_is_survived():
    kept = mx.nd.ones((2**20, 1), GPU)
    for greedy in (lambda: mx.nd.zeros(2**40, GPU), lambda: mx.nd.dot(kept, kept.T)):
        with pytest.raises(MemoryError, match=r"gpu\(0\) has too little memory left"):
            greedy()
    assert kept.sum().asscalar() == 2**20


def test_memory_comes_back(devices):
    def peak_after(steps):
        for _ in range(steps):
            trained([GPU])
        return devices.used()

    assert peak_after(1) >= peak_after(3)


def test_a_checkpoint_from_a_gpu_loads_without_one(tmp_path, run_program, monkeypatch):
    model, prefix = mx.mod.Module(lenet(), context=GPU), str(tmp_path / "model")
    model.fit(images(), optimizer="adam", num_epoch=1)
    model.save_checkpoint(prefix, 1, save_optimizer_states=True)
    mx.nd.save(str(tmp_path / "x.params"), [mx.nd.array(values(24, 2, 6, 6), GPU)])
    # The record says where the array was, as MXNet's does.
    assert struct.pack("<qii", 6, 2, 0) in (tmp_path / "x.params").read_bytes()[:100]
    program = tmp_path / "resume.py"
    program.write_text(
        f"""import mxloom as mx
assert mx.num_gpus() == 0
(x,) = mx.nd.load({str(tmp_path / "x.params")!r})
model = mx.mod.Module.load({prefix!r}, 1, load_optimizer_states=True)
data = mx.io.NDArrayIter(x, x[:, 0, 0, 0] * 0, batch_size=8)
model.bind(data.provide_data, data.provide_label)
model.init_optimizer(optimizer="adam")
print(*model.predict(data).asnumpy().ravel())
"""
    )
    monkeypatch.delenv("MXLOOM_EMULATED_GPUS", raising=False)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    done = run_program(program)
    assert done.returncode == 0, done.stderr
    assert_allclose(
        np.array(done.stdout.split(), float), model.predict(images()).asnumpy().ravel(), 1e-4
    )


@pytest.mark.parametrize("stype", ["default", "row_sparse", "csr"])
def test_a_saved_array_returns_to_its_gpu_if_that_is_there(stype, tmp_path, second):
    file = tmp_path / "x.params"
    mx.nd.save(str(file), [mx.nd.array(values(2, 7), mx.gpu(1)).tostype(stype)])
    (back,) = mx.nd.load(str(file))
    elsewhere = file.read_bytes().replace(
        struct.pack("<qii", 7, 2, 1), struct.pack("<qii", 7, 2, 99)
    )
    (homeless,) = mx.nd.load_frombuffer(elsewhere)
    assert (back.context, homeless.context, back.stype) == (mx.gpu(1), mx.cpu(), stype)
    assert_array_equal(back.asnumpy(), values(2, 7))
    assert_array_equal(homeless.asnumpy(), values(2, 7))


@pytest.mark.parametrize("count", [1, 2])
def test_a_module_resumes_on_gpus(count, tmp_path, second):
    def program(contexts):
        model, prefix = mx.mod.Module(lenet()), str(tmp_path / "model")
        model.fit(images(), optimizer="adam", num_epoch=1)
        model.save_checkpoint(prefix, 1, save_optimizer_states=True)
        model = mx.mod.Module.load(prefix, 1, load_optimizer_states=True, context=contexts)
        model.fit(images(), optimizer="adam", kvstore="device", begin_epoch=1, num_epoch=2)
        return list(model.get_params()[0].values())

    agree(program, [mx.gpu(n) for n in range(count)])


@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_a_trainer_resumes_on_another_device(dtype, tmp_path):
    weights, states = str(tmp_path / "net.params"), str(tmp_path / "net.states")

    def program(contexts):
        for leg, context in enumerate([*contexts, mx.cpu(), *contexts]):
            net = gluon.nn.Dense(2, in_units=3, dtype=dtype, prefix="net")
            if leg:
                net.load_parameters(weights, ctx=context)
            else:
                net.initialize()
                net.collect_params().reset_ctx(context)
            trainer = gluon.Trainer(net.collect_params(), "adam", {"multi_precision": True})
            if leg:
                trainer.load_states(states)
            for _ in range(2):
                with autograd.record():
                    loss = net(mx.nd.array(values(4, 3), context, dtype)) ** 2
                loss.backward()
                trainer.step(4)
            net.save_parameters(weights)
            trainer.save_states(states)
        return [net.weight.data(contexts[0])]

    agree(program, [GPU], 1e-3 if dtype == "float16" else 1e-6)
