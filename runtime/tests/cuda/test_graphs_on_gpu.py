"""A plan is replayed as CUDA graphs, and all that changes between steps still changes."""

import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mxloom as mx
from mxloom import autograd, gluon, nd
from mxloom_runtime.abi import log
from mxloom_runtime.backends.cuda.emulation import MisuseError, streams
from mxloom_runtime.backends.selection import back_end_of
from mxloom_runtime.core.devices import device_of
from mxloom_runtime.core.memory import on_host, placed

pytestmark = [pytest.mark.cuda, pytest.mark.usefixtures("survey")]
GPU = mx.gpu(0)


def layers(net):
    for _ in range(2):
        net = mx.sym.Activation(mx.sym.FullyConnected(net, num_hidden=40), act_type="tanh")
    return net


def bound(net, context=GPU):
    executor = net.simple_bind(context, data=(2, 4))
    for seed, array in enumerate(executor.arg_arrays):
        array[:] = np.random.default_rng(seed).standard_normal(array.shape) / 4
    return executor


def outputs_of(net, context, steps=4):
    executor = bound(net, context)
    feeds = (nd.full((2, 4), step, context) for step in range(steps))
    return [executor.forward(data=each)[0].asnumpy() for each in feeds]


def assert_as_on_the_cpu(net):
    assert_allclose(*(outputs_of(net, each) for each in (GPU, mx.cpu())), 1e-4, 1e-6)


def test_a_training_step_is_two_graphs_and_an_update(devices):
    net = mx.sym.Convolution(mx.sym.var("data"), kernel=(3, 3), num_filter=2)
    net = mx.sym.Pooling(mx.sym.BatchNorm(net), kernel=(2, 2))
    model = mx.mod.Module(mx.sym.SoftmaxOutput(layers(net), name="softmax"), context=GPU)
    model.fit(mx.io.NDArrayIter(np.ones((10, 1, 5, 5)), np.ones(10), batch_size=2), num_epoch=1)
    assert (devices.events["capture"], devices.events["graph"]) == (2, 2 * 4)
    assert devices.events["cudnnConvolutionForward"] == 2


def test_new_inputs_weights_and_rates_take_effect():
    def trained(context):
        mx.random.seed(0)
        net = gluon.nn.HybridSequential()
        net.add(gluon.nn.Conv1D(3, 2), gluon.nn.BatchNorm(), gluon.nn.Dense(4, "tanh"))
        net.initialize(ctx=context)
        net.hybridize()
        trainer, found = gluon.Trainer(net.collect_params(), "sgd"), []
        for step in range(8):
            trainer.set_learning_rate(0.1 / (1 + step))
            if step == 4:
                net[2].weight.set_data(net[2].weight.data() * 2)
                net.collect_params().reset_ctx(context)
            with autograd.record():
                output = net(nd.random.normal(shape=(2, 2, 5), ctx=context))
            output.backward()
            trainer.step(2)
            found += [output.asnumpy().ravel(), net[1].running_var.data().asnumpy()]
        return np.concatenate(found)

    assert_allclose(trained(GPU), trained(mx.cpu()), 1e-3, 1e-5)


def test_dropout_draws_new_masks():
    executor = bound(mx.sym.Dropout(layers(mx.sym.var("data")), p=0.5))
    masks = {(executor.forward(is_train=True)[0].asnumpy() == 0).tobytes() for _ in range(5)}
    assert len(masks) == 5


def test_operators_in_python_run_between_the_graphs(devices):
    class Counting(mx.operator.CustomOp):
        calls = 0

        def forward(self, is_train, req, in_data, out_data, aux):
            self.calls += 1
            self.assign(out_data[0], req[0], in_data[0] + self.calls * in_data[0].sum().asscalar())

    @mx.operator.register("counting_between_graphs")
    class Description(mx.operator.CustomOpProp):
        def create_operator(self, ctx, shapes, dtypes):
            return Counting()

    net = mx.sym.Custom(layers(mx.sym.var("data")), op_type="counting_between_graphs")
    assert_as_on_the_cpu(layers(net / 100))
    assert devices.events["capture"] == 2


def test_a_monitor_sees_every_pass():
    executor, seen = bound(layers(mx.sym.var("data"))), []
    for _ in range(3):
        executor.forward()
    executor.set_monitor_callback(lambda name, array: seen.append(name))
    for _ in range(3):
        executor.forward()
    assert len(seen) == 3 * 4


def test_graphs_can_be_switched_off(devices, monkeypatch):
    monkeypatch.setenv("MXNET_ENABLE_CUDA_GRAPHS", "0")
    assert_as_on_the_cpu(layers(mx.sym.var("data")))
    assert not devices.events["capture"]


def test_a_capture_that_fails_costs_only_time(devices, monkeypatch):
    def fail(stream, end=streams.Stream.end_capture):
        end(stream)
        raise RuntimeError("cudaErrorStreamCaptureInvalidated")

    heard = []
    monkeypatch.setattr(streams.Stream, "end_capture", fail)
    monkeypatch.setattr(log, "_handler", lambda level, message: heard.append(message))
    assert_as_on_the_cpu(layers(mx.sym.var("data")))
    assert heard == ["gpu(0) runs a plan without a CUDA graph: cudaErrorStreamCaptureInvalidated"]


def test_a_thread_that_waits_for_the_gpu_does_not_end_a_capture(devices, monkeypatch):
    waiter, waits = threading.Thread(target=nd.waitall), []

    def begin(stream, original=streams.Stream.begin_capture):
        original(stream)
        waits.append(devices.events["wait"])
        waiter.start()
        waiter.join(0.1)
        assert waiter.is_alive()

    monkeypatch.setattr(streams.Stream, "begin_capture", begin)
    executor = bound(layers(mx.sym.var("data")))
    for _ in range(2):
        executor.forward()
    waiter.join()
    assert devices.events["wait"] == waits[0] + 1


@pytest.mark.parametrize(
    ("misuse", "said"),
    [
        (on_host, "waiting"),
        (lambda x: x + x, "may allocate"),
        (np.empty_like, "allocating"),
        (lambda x: x.gpu.fetch(np.ones(1)), "allocating"),
        (lambda x: x.gpu.copy_across(x, x), "a copy between devices"),
    ],
)
def test_the_emulation_rejects_what_a_capture_must_not_do(misuse, said, first, devices):
    x = placed(np.ones(2), first)
    with device_of(first).capture_stream as stream, pytest.raises(MisuseError, match=said):
        stream.begin_capture()
        misuse(x)


def test_the_emulation_notices_a_graph_that_outlives_its_memory(first, devices):
    program, x = back_end_of(first).program(), placed(np.ones(2), first)
    program.add_sum(x, [x, x])
    with device_of(first).capture_stream as stream:
        stream.begin_capture()
        program.run()
        graph = stream.end_capture()
    assert on_host(x).tolist() == [1, 1]
    graph.launch()
    assert on_host(x).tolist() == [2, 2]
    del program, x
    with pytest.raises(MisuseError, match="has been freed"):
        graph.launch()


@pytest.mark.parametrize(
    "activated",
    [lambda x: x.clip(0, 6), lambda x: x * x.sigmoid(), lambda x: x * (x + 3).clip(0, 6) / 6],
)
def test_inference_fuses_a_composed_activation(activated):
    net = activated(mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=40))
    found = []
    for context in (GPU, mx.cpu()):
        executor = net.simple_bind(context, "null", data=(2, 4))
        for array in executor.arg_arrays:
            array[:] = np.random.default_rng(0).standard_normal(array.shape) * 2
        found.append(executor.forward()[0].asnumpy())
    assert_allclose(*found, 1e-4, 1e-5)
