"""The profiler, views of graphs, shared memory, and the other conveniences of Python."""

import copy
import ctypes
import json

import numpy as np
import pytest

import mxloom as mx


def network():
    hidden = mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=4, name="hidden")
    return mx.sym.SoftmaxOutput(hidden, name="softmax")


def test_the_profiler_writes_a_chrome_trace(tmp_path):
    mx.profiler.set_config(profile_all=True, filename=str(tmp_path / "trace.json"))
    mx.profiler.set_state("run")
    task = mx.profiler.Task(mx.profiler.Domain("mine"), 'a "task"')
    task.start()
    mx.nd.ones(3).sqrt()
    network().simple_bind(mx.cpu(), data=(2, 3)).forward()
    task.stop()
    mx.profiler.dump()
    mx.nd.ones(3).cbrt()
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert {"sqrt", "FullyConnected", 'a "task"'} <= {e["name"] for e in events if e["dur"] > 0}
    assert "cbrt" not in mx.profiler.dumps(reset=True)


def test_a_summary_counts_the_parameters(capsys):
    mx.viz.print_summary(network(), {"data": (2, 3)})
    assert "Total params: 16" in capsys.readouterr().out


def test_memory_is_shared_with_numpy_and_through_dlpack():
    values = np.zeros(3, np.float32)
    array = mx.nd.from_numpy(values)
    mx.nd.from_dlpack(array.to_dlpack_for_write())[1] = 5
    del array
    assert (values.tolist(), values.flags.writeable) == ([0, 5, 0], False)


def test_a_function_gives_its_own_gradient():
    class Reversed(mx.autograd.Function):
        def forward(self, x):
            return x

        def backward(self, gradient):
            return -gradient

    x = mx.nd.array([1, 2])
    x.attach_grad()
    with mx.autograd.record():
        y = Reversed()(x * 3) * x
    y.backward()
    assert x.grad.asnumpy().tolist() == [0, 0]


def test_a_scalar_is_a_number_with_numpys_attributes():
    value = mx.nd.array([1.5]).asscalar()
    assert (repr(value), json.dumps(value), value.shape, value.astype(int)) == ("1.5", "1.5", (), 1)
    assert type(copy.deepcopy(value)) is float
    assert repr(mx.nd.array([2**40], dtype="int64").asscalar()) == str(2**40)


@pytest.mark.parametrize("name", ["int", "float", "double", "half", "f4"])
def test_a_dtype_has_numpys_other_names(name):
    assert mx.nd.ones(1).astype(name).dtype == np.dtype(name)


def test_metrics_are_collected_in_tables():
    pytest.importorskip("pandas")
    logger = mx.notebook.callback.PandasLogger(2, frequent=1)
    data = mx.io.NDArrayIter(np.eye(4), np.arange(4), batch_size=2)
    arguments = mx.notebook.callback.args_wrapper(logger)
    mx.mod.Module(network()).fit(data, copy.copy(data), num_epoch=3, **arguments)
    assert [len(table) for table in logger.all_dataframes.values()] == [6, 3, 3]
    assert logger.eval_df["accuracy"].between(0, 1).all()


def test_a_loss_scale_is_halved_after_an_overflow():
    parameter, scaler = mx.gluon.Parameter("w", shape=1), mx.contrib.amp.loss_scaler.LossScaler()
    parameter.initialize()
    seen = []
    for value in (np.inf, 1):
        parameter.grad()[:] = value
        seen.append((scaler.has_overflow([parameter]), scaler.loss_scale))
    assert seen == [(True, 65536), (False, 32768)]


def test_the_early_schedule():
    assert list(map(mx.misc.FactorScheduler(2, 0.5), (1, 2, 5))) == [0.01, 0.005, 0.0025]


def test_c_values():
    floats = mx.base.c_array(mx.base.mx_float, [1, 2])
    mx.base.ctypes2numpy_shared(ctypes.cast(floats, mx.base.mx_float_p), (2,))[0] = 7
    assert (list(floats), list(mx.base.c_str_array(["é"]))) == ([7, 2], ["é".encode()])


def test_the_early_image_decoder():
    pixels = np.arange(24, dtype=np.uint8).reshape(2, 4, 3)
    _, encoded = mx.recordio.unpack(mx.recordio.pack_img((0, 0, 0, 0), pixels, 3, ".png"))
    decoded = mx.nd.imdecode(encoded, (1, 0, 3, 2)).asnumpy()
    assert decoded.tolist() == [pixels[:, 1:3, ::-1].transpose(2, 0, 1).tolist()]
