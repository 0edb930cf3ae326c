"""Graphs in float32, which plans compile and fuse, against the same graphs in float64."""

import tracemalloc
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mxloom as mx
from mxloom_runtime.backends.cpu.back_end import CPU
from mxloom_runtime.backends.cpu.program import INSTRUCTION_SETS, CpuProgram
from mxloom_runtime.core.call import Call
from mxloom_runtime.graph.plan import elementwise
from mxloom_runtime.operators import eager, table
from mxloom_runtime.operators.nn.softmax import Softmax

pytestmark = pytest.mark.usefixtures("instructions")
generated = settings(max_examples=25, deadline=None, derandomize=True, database=None)
lengths = st.sampled_from([1, 2, 3, 7, 8, 17, 33, 70])
few = st.integers(1, 3)
shapes = st.lists(st.integers(1, 9), min_size=1, max_size=5).map(tuple)
a, b, c = map(mx.sym.var, "abc")


def normal(seed, shape):
    return np.random.default_rng(seed).standard_normal(shape).astype("float32")


def run(net, dtype, request, input_shapes):
    executor = net.simple_bind(
        mx.cpu(), request, dict.fromkeys(input_shapes, dtype), **input_shapes
    )
    for seed, array in enumerate(executor.arg_arrays):
        array[:] = normal(seed, array.shape) / (10 if array.size > 500 and array.ndim == 1 else 1)
    for _ in range(2):
        outputs = executor.forward(request != "null")
        if request != "null":
            executor.backward([mx.nd.array(normal(9, y.shape), dtype=dtype) for y in outputs])
    return [each.asnumpy() for each in (*outputs, *executor.grad_arrays) if each is not None]


def compare(net, tolerance=1e-5, compiled=True, **input_shapes):
    for request in ("null", "write"):
        exact = run(net, "float64", request, input_shapes)
        with pytest.MonkeyPatch.context() as patch:
            if compiled:
                patch.setattr(CPU, "forward", lambda *_: pytest.fail("NumPy computed a node"))
            found = run(net, "float32", request, input_shapes)
        for ours, theirs in zip(found, exact, strict=True):
            np.testing.assert_allclose(ours, theirs, 0, tolerance * np.abs(theirs).max(initial=1))


@generated
@given(shapes, st.randoms())
def test_transposing(shape, random):
    compare(mx.sym.transpose(a, random.sample(range(len(shape)), len(shape))), 0, a=shape)


@generated
@given(shapes, st.data())
def test_slicing(shape, data):
    cuts = [data.draw(st.slices(n).filter(lambda cut, n=n: range(n)[cut])) for n in shape]
    begin, end, step = zip(*((cut.start, cut.stop, cut.step or 1) for cut in cuts), strict=True)
    compare(mx.sym.slice(a, begin, end, step), 0, a=shape)


@generated
@given(shapes, st.integers(0, 4), st.integers(2, 4))
def test_splitting_and_joining(shape, axis, count):
    axis %= len(shape)
    whole = (*shape[:axis], shape[axis] * count, *shape[axis + 1 :])
    parts = mx.sym.split(a, count, axis)
    compare(mx.sym.concat(parts[count - 1], a, parts[0], dim=axis), a=whole)


def test_views_on_several_threads():
    compare(mx.sym.swapaxes(a, 0, 2), 0, a=(31, 45, 50))
    x = normal(0, (300, 301))
    assert np.array_equal(mx.nd.transpose(mx.nd.array(x)).asnumpy(), x.T)


@generated
@given(shapes, st.data(), st.sampled_from([1, 700]))
def test_broadcasting(shape, data, rows):
    left, right = (tuple(data.draw(st.sampled_from([1, n])) for n in shape) for _ in "ab")
    compare(mx.sym.broadcast_mul(a, b), a=(rows, *left[:3]), b=right[:3])


STEPS = {
    "tanh": lambda x, y: mx.sym.Activation(x, "tanh"),
    "gelu": lambda x, y: mx.sym.LeakyReLU(x, act_type="gelu"),
    "product": lambda x, y: x * y,
    "scaled": lambda x, y: 1 - x * 0.5,
    "sum": lambda x, y: mx.sym.add_n(x, y, x),
    "row": lambda x, y: mx.sym.broadcast_add(x, c),
    "reshaped": lambda x, y: mx.sym.sigmoid(x.reshape((-1,))).reshape((-1, 301)),
}


@generated
@given(st.lists(st.tuples(st.sampled_from(list(STEPS)), st.integers(0, 99)), max_size=20), lengths)
def test_fused_chains(steps, output):
    values = [a, b, mx.sym.broadcast_sub(a * b, c)]
    for name, other in steps:
        values.append(STEPS[name](values[-1], values[other % len(values)]))
    net = mx.sym.Group([values[-1], -values[output % len(values)]])
    sizes = {"a": (111, 301), "b": (111, 301), "c": (1, 301)}
    # A random chain may cancel to any degree, so float64 is no reference for it.
    for request in ("null", "write"):
        with mock.patch.object(elementwise, "fused", side_effect=lambda tasks, _: tasks) as unfused:
            apart = run(net, "float32", request, sizes)
        assert unfused.called
        for ours, theirs in zip(run(net, "float32", request, sizes), apart, strict=True):
            np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("step", STEPS)
def test_each_step_of_a_chain(step):
    net = STEPS[step](mx.sym.broadcast_sub(a * b, c), b)
    compare(net, a=(111, 301), b=(111, 301), c=(1, 301))


def test_a_fused_chain_keeps_none_of_its_values(instructions):
    if instructions not in INSTRUCTION_SETS:
        pytest.skip("calls to the emulator are not fused, and copy their arrays")
    net = mx.sym.sum(mx.sym.tanh(a * 2 + 1) * mx.sym.exp(a) - mx.sym.sigmoid(a))
    executor = net.simple_bind(mx.cpu(), "null", a=(10**6,))
    tracemalloc.start()
    executor.forward()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 4 * 10**6 <= peak < 1.5 * 4 * 10**6


@generated
@given(st.integers(1, 4), lengths, lengths, lengths, st.booleans(), st.booleans())
def test_batch_dot(batch, rows, columns, depth, first, second):
    left, right = (rows, depth)[:: -1 if first else 1], (depth, columns)[:: -1 if second else 1]
    compare(mx.sym.batch_dot(a, b, first, second), a=(batch, *left), b=(batch, *right))


@generated
@given(lengths, st.sampled_from([5, 8, 33, 70, 600]))
def test_layer_norm(rows, length):
    compare(mx.sym.LayerNorm(a), a=(2, rows, length))


def test_leaky_relu():
    compare(mx.sym.LeakyReLU(a, slope=0.1), 1e-7, a=(37,))


@pytest.mark.parametrize("kind", ["elu", "selu"])
@pytest.mark.parametrize("size", [1e-12, 1, 100])
def test_exponential_units(kind, size):
    compare(mx.sym.LeakyReLU(a * size, act_type=kind, slope=0.7) / size, 1e-6, a=(3, 370))


@generated
@given(lengths, lengths, st.sampled_from([2, 9, 600]), st.booleans())
def test_parametric_relu(samples, channels, rest, is_shared):
    net = mx.sym.LeakyReLU(a, b, act_type="prelu")
    compare(net, a=(samples, channels, rest), b=(1 if is_shared else channels,))


@generated
@given(lengths, lengths, st.sampled_from([1, 3, 5, 99]))
def test_local_response_normalization(channels, side, size):
    compare(mx.sym.LRN(a, nsize=size, alpha=0.6, knorm=1.5), a=(2, channels, side, 5))


def test_gelu_is_accurate_in_its_tail_too():
    x = np.concatenate([np.linspace(-12, 12, 50_000), [np.inf, np.nan]]).astype("float32")
    kernel = table.operation("LeakyReLU", {"act_type": "gelu"}).kernel
    (found,), (exact,) = (eager.forward(kernel, [x.astype(t)], Call(False, None)) for t in "fd")
    np.testing.assert_allclose(found, exact, 6e-6)
    np.testing.assert_allclose(found[abs(x) < 2], exact[abs(x) < 2], 7e-7)


@generated
@given(st.integers(1, 3), st.integers(1, 2), st.sampled_from([1, 5, 40]), st.data())
def test_deconvolution(samples, groups, channels, data):
    kernel, stride = data.draw(st.integers(2, 4)), data.draw(st.integers(1, 3))
    window = {"kernel": (kernel, 3), "stride": (stride, stride), "adj": (stride - 1, 0)}
    net = mx.sym.Deconvolution(
        a, num_filter=channels * groups, num_group=groups, pad=(0, 1), no_bias=False, **window
    )
    compare(net, a=(samples, channels * groups, 6, 7))


@settings(generated, max_examples=60)
@given(st.lists(lengths, min_size=1, max_size=3), st.data(), st.sampled_from(["sum", "mean"]))
def test_sums_over_axes(shape, data, name):
    axes = data.draw(st.lists(st.sampled_from(range(len(shape))), unique=True))
    compare(getattr(a, name)(axes or None, data.draw(st.booleans())), 2e-7, a=tuple(shape))


@pytest.mark.parametrize("axes", [(1, 3), (0, 2), (0, 2, 4)])
def test_sums_over_alternating_axes(axes):
    compare(a.sum(axes), 2e-7, compiled=axes == (1, 3), a=(2, 3, 40, 5, 7)[: 4 + (4 in axes)])


@pytest.mark.parametrize("shape", [(300,), (300, 1, 70), (2, 300, 3)])
def test_the_terms_of_a_sum_may_cancel(shape):
    x, axis = np.ones(shape, "float32"), shape.index(300)
    np.moveaxis(x, axis, 0)[[0, -1]] = np.reshape([1e12, -1e12], (2, *[1] * (x.ndim - 1)))
    assert set(mx.nd.array(x).sum(axis).asnumpy().flat) == {298}


@pytest.mark.parametrize("name", ["add", "sub", "mul", "maximum"])
@pytest.mark.parametrize("shape", [(1, 70, 1), (301,), (3, 1, 301), (3, 70, 1), (1,)])
def test_the_gradient_of_a_broadcast_is_compiled(name, shape, monkeypatch):
    net = mx.sym.tanh(getattr(mx.sym, f"broadcast_{name}")(a * 2, b))
    exact = run(net, "float64", "write", sizes := {"a": (3, 70, 301), "b": shape})
    monkeypatch.setattr(CPU, "backward", lambda *_: pytest.fail("NumPy computed a gradient"))
    for ours, theirs in zip(run(net, "float32", "write", sizes), exact, strict=True):
        np.testing.assert_allclose(ours, theirs, 0, 1e-5 * np.abs(theirs).max())


@generated
@given(st.integers(1, 2), st.sampled_from([1, 3, 12]), st.integers(1, 3), st.data())
def test_convolution_over_three_axes(groups, channels, depth, data):
    stride, dilate, pad = (data.draw(st.integers(1, 2)) for _ in range(3))
    window = {
        "stride": (stride, 1, 1),
        "dilate": (dilate, 1, 1),
        "pad": (min(pad, depth) - 1, 1, 0),
    }
    net = mx.sym.Convolution(
        a, num_filter=34 * groups, num_group=groups, kernel=(depth, 3, 3), **window
    )
    compare(mx.sym.Activation(net * 0.1, "tanh"), a=(2, channels * groups, 6, 5, 9))


@pytest.mark.parametrize(
    "dtype", ["float32", "float64", "float16", "uint8", "int8", "int32", "int64"]
)
def test_embedding(dtype):
    ids = np.concatenate([np.arange(-3, 12), [2] * 3000, [5.9, 0.4]])
    ids = np.append(ids, [np.nan, np.inf, -np.inf] * ("float" in dtype)).astype("f")
    ids, table = (
        ids.astype(dtype if "float" in dtype else "int64").astype(dtype),
        normal(0, (20, 35)),
    )
    head, rows = normal(1, (len(ids), 35)), np.nan_to_num(ids.astype("d")).clip(0, 19).astype(int)
    arguments = [mx.nd.array(ids, dtype=dtype), mx.nd.array(table)]
    gradients = {"b": mx.nd.ones(table.shape)}
    executor = mx.sym.Embedding(a, b, 20, 35).bind(mx.cpu(), arguments, gradients)
    with mock.patch.multiple(CPU, forward=None, backward=None):
        assert np.array_equal(executor.forward(True)[0].asnumpy(), table[rows])
        executor.backward(mx.nd.array(head))
    np.add.at(expected := np.zeros(table.shape), rows, head)
    assert np.array_equal(gradients["b"].asnumpy(), expected.astype("float32"))


@generated
@given(st.sampled_from([4, 9, 16, 18, 25, 49, 70, 130]), st.integers(64, 1700), st.integers(0, 9))
def test_many_weights_for_few_samples(samples, depth, more):
    units = max(4 * samples, 2**16 // depth + 1) + more
    dense = mx.sym.FullyConnected(a, num_hidden=units)
    compare(mx.sym.Activation(dense / 50, "tanh"), a=(samples, depth))
    compare(mx.sym.Convolution(a, kernel=(1,), num_filter=units), a=(1, depth, samples))


@generated
@given(lengths, lengths, few, few, st.sampled_from([1, 5, 16, 70]), st.booleans())
def test_interleaved_attention(queries, keys, samples, heads, size, is_self):
    operators, width = mx.sym.contrib, heads * size
    if is_self:
        scores = operators.interleaved_matmul_selfatt_qk(a, heads=heads)
        net = operators.interleaved_matmul_selfatt_valatt(a, scores, heads=heads)
        compare(net, a=(queries, samples, 3 * width))
    else:
        scores = operators.interleaved_matmul_encdec_qk(a, b, heads=heads)
        net = operators.interleaved_matmul_encdec_valatt(b, scores, heads=heads)
        compare(net, a=(queries, samples, width), b=(keys, samples, 2 * width))


@generated
@given(
    st.sampled_from(["softmax", "log_softmax", "softmin"]),
    st.tuples(few, lengths, st.sampled_from([1, 2, 9, 600])),
    st.integers(-3, 2),
    st.sampled_from([None, 0.3, -2]),
)
def test_softmax_along_any_axis(name, shape, axis, temperature):
    compare(getattr(mx.sym, name)(a * 3, axis=axis, temperature=temperature), a=shape)


@pytest.mark.parametrize("dtype", ["int32", "int64", "float32", "float16"])
@pytest.mark.parametrize("temperature", [None, 2])
def test_softmax_over_the_start_of_each_row(dtype, temperature):
    counts = mx.sym.arange(-2, 39.5, 0.5).astype(dtype)
    net = mx.sym.softmax(a, counts, use_length=True, temperature=temperature)
    with mock.patch.object(Softmax, "forward", autospec=True, side_effect=Softmax.forward) as spy:
        compare(net, compiled=False, a=(83, 37))
    assert {call.args[1][0].dtype.name for call in spy.mock_calls} == {"float64"}


@pytest.mark.parametrize("name", ["softmax", "log_softmax"])
def test_softmax_down_columns_that_are_not_finite(name):
    x = np.float32([[0, np.nan, np.inf, -np.inf, -np.inf, 3e38], [1, 1, 1, 1, -np.inf, -3e38]])
    found = getattr(mx.nd, name)(mx.nd.array(x), axis=0).asnumpy()
    kernel = table.operation(name, {"axis": 0}).kernel
    np.testing.assert_allclose(found, kernel.forward([x], Call(False, None))[0], 1e-6)


@generated
@given(few, few, few, st.sampled_from([2, 9, 600]), st.sampled_from([None, "relu", "tanh"]))
def test_instance_and_group_norm(samples, groups, channels, rest, activation):
    for net in (mx.sym.InstanceNorm(a + 9), mx.sym.GroupNorm(a + 9, num_groups=groups)):
        net = mx.sym.Activation(net, activation) if activation else net
        compare(net, 5e-5, a=(samples, groups * channels, rest, 3))


sides = st.sampled_from([2, 3, 8, 17, 40])


@generated
@given(few, sides, sides, sides, sides, st.booleans())
def test_resizing(planes, height, width, new_height, new_width, aligns):
    operators, size = mx.sym.contrib, {"height": new_height, "width": new_width}
    shape = (2, planes, height, width)
    compare(operators.BilinearResize2D(a, align_corners=aligns, **size), a=shape)
    compare(operators.BilinearResize2D(a, b, mode="like"), a=shape, b=(1, 1, *size.values()))
    compare(operators.AdaptiveAvgPooling2D(a, output_size=(new_height, new_width)), a=shape)
    compare(
        operators.AdaptiveAvgPooling2D(a, output_size=1), 2e-7, a=(2, planes, height, 9 * width)
    )
    compare(mx.sym.UpSampling(a, scale=planes, sample_type="nearest"), 2e-7, a=shape)


@pytest.mark.parametrize("size", [3, 9])
def test_resizing_spreads_an_infinity_only_where_it_has_a_weight(size):
    x = np.ones((1, 1, 5, 5), "float32")
    x[0, 0, 1, 3], x[0, 0, 4, 0] = np.inf, np.nan
    found, exact = (
        mx.nd.contrib.BilinearResize2D(mx.nd.array(x, dtype=dtype), height=size, width=size)
        for dtype in ("float32", "float64")
    )
    np.testing.assert_array_equal(found.asnumpy(), exact.asnumpy())


@generated
@given(sides, sides, st.sampled_from(["constant", "edge", "reflect"]), few, st.data())
def test_padding_and_repeating(height, width, mode, repeats, data):
    shape = (2, 3, height, width)
    widths = [data.draw(st.integers(0, side - 1)) for side in (height, height, width, width)]
    compare(mx.sym.pad(a, mode=mode, pad_width=(0, 0, 0, 0, *widths)), 1e-6, a=shape)
    compare(a.repeat(repeats, axis=-1).repeat(2, axis=2), 3e-7, a=shape)


@settings(generated, max_examples=60)
@given(st.lists(st.lists(st.integers(0, 99), min_size=1, max_size=3), max_size=8), few, st.data())
def test_concatenations_of_values_that_are_used_again(choices, rows, data):
    values = [a, -a, mx.sym.sin(a), mx.sym.split(a * 2, 2)[1]]
    for chosen in choices:
        parts = [values[-1 - each % len(values)] for each in chosen]
        values.append(mx.sym.concat(*parts) if len(parts) > 1 else mx.sym.tanh(parts[0] + 1))
    heads = data.draw(st.lists(st.sampled_from(values[1:]), max_size=2))
    compare(mx.sym.Group([values[-1] * 2, *heads]), compiled=False, a=(rows, 8194))


def test_the_parts_of_one_sample_are_written_where_they_belong():
    net = mx.sym.concat(-a, mx.sym.concat(a * 2, a + 1)) * 3
    with mock.patch.object(CpuProgram, "append", autospec=True) as calls:
        net.simple_bind(mx.cpu(), "null", a=(1, 5)).forward()
    assert calls.call_count == 4
