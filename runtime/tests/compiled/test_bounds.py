"""No kernel touches memory beside its arrays, whatever the shapes, windows and labels.

Each array lies against a page that cannot be touched. That also catches the masked loads and
stores, which a sanitizer does not see.
"""

import ctypes
import mmap
import os

import numpy as np
import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

import mxloom as mx
from mxloom_runtime.backends.cpu.back_end import CPU
from mxloom_runtime.backends.cpu.program import FLOAT32, CpuProgram
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.operators import eager, table
from mxloom_runtime.operators.lowering import choose

pytestmark = pytest.mark.usefixtures("instructions", "fenced_commands")
generated = settings(
    max_examples=int(os.environ.get("MXLOOM_TEST_EXAMPLES", "25")),
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
protect = ctypes.CDLL(None).mprotect
protect.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)

lengths = st.integers(1, 70)
few = st.integers(1, 3)
huge = st.sampled_from([17, 100, 1000, 2**14, 2**16, 2**63 - 1])


def fenced(array, at_end):
    page = mmap.PAGESIZE
    room = -(-array.nbytes // page) * page
    memory = np.frombuffer(mmap.mmap(-1, room + 2 * page), np.uint8)
    for fence in (0, page + room):
        assert protect(memory.ctypes.data + fence, page, 0) == 0
    start = page + (room - array.nbytes) * at_end
    copy = memory[start : start + array.nbytes].view(array.dtype)
    copy[:] = array.ravel("K")
    return copy


@pytest.fixture(scope="module")
def fenced_commands():
    """Runs each command at once, on copies that begin at a fence and on copies that end at one."""
    add = CpuProgram.append

    def add_fenced(self, name, integers, floats, arrays, work):
        for at_end in (False, True):
            copies = [each if each is None else fenced(each, at_end) for each in arrays]
            add(program := CpuProgram(), name, integers, floats, tuple(copies), work)
            program.run()
        add(self, name, integers, floats, arrays, work)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(CpuProgram, "append", add_fenced)
        yield


def run(name, shapes, *, last=None, training=True, **chosen):
    try:
        kernel = table.operation(name, chosen).kernel
        kernel.infer_shapes(list(shapes), outputs := [None])
    except MXNetError:
        assume(False)
    assume(np.prod(outputs[0], dtype=float) < 1e6)
    assume(choose(kernel, CPU, tuple((shape, FLOAT32) for shape in shapes)))
    random = np.random.default_rng(0)
    inputs = [random.uniform(0.1, 1, shape).astype("float32") for shape in shapes]
    if last is not None:
        inputs[-1][:] = last
    call = Call(training, None)
    (output,) = eager.forward(kernel, inputs, call)
    assert output.shape == outputs[0] and not np.isnan(output).any()
    if call.saved:
        eager.backward(kernel, [np.ones_like(output)], inputs, [output], [True] * len(inputs), call)


@st.composite
def spaces(draw):
    """Lengths, and a window that fits them. One axis in four has vast steps, gaps or margins."""
    axes = []
    for _ in range(draw(st.integers(1, 2))):
        size, kernel = draw(lengths), draw(st.integers(1, 7))
        stride, dilate, pad = draw(st.integers(1, 5)), draw(few), draw(st.integers(0, 8))
        if not draw(st.integers(0, 3)):
            stride = draw(huge)
            dilate, pad = (draw(st.sampled_from([each, stride])) for each in (dilate, pad))
        pad = min(max(pad, (dilate * (kernel - 1) + 2 - size) // 2), 2**63 - 1)
        axes.append((size, kernel, stride, dilate, pad))
    sizes, *window = zip(*axes, strict=True)
    return sizes, dict(zip(("kernel", "stride", "dilate", "pad"), window, strict=True))


@generated
@given(spaces(), few, few, st.integers(1, 20), lengths)
def test_convolution(space, samples, groups, channels, filters):
    sizes, window = space
    weight = (groups * filters, channels, *window["kernel"])
    shapes = [(samples, groups * channels, *sizes), weight, weight[:1]]
    run("Convolution", shapes, num_filter=weight[0], num_group=groups, **window)


@generated
@given(spaces(), st.sampled_from(["max", "avg"]), st.sampled_from(["valid", "full"]), few)
def test_pooling(space, kind, convention, chance):
    sizes, window = space
    if chance == 1:
        window = dict.fromkeys(("kernel", "stride"), (2,) * len(sizes))
    window.pop("dilate", None)
    run("Pooling", [(2, chance, *sizes)], pool_type=kind, pooling_convention=convention, **window)


@pytest.mark.parametrize("name", ["Convolution", "Pooling"])
def test_a_stride_that_would_overflow_is_left_to_numpy(name):
    filters = {"num_filter": 1, "no_bias": True} if name == "Convolution" else {}
    kernel = table.operation(name, {"kernel": (1,), "stride": (2**63 - 1,), **filters}).kernel
    inputs = [np.float32([[[2, 3]]]), np.float32([[[1]]])][: 1 + bool(filters)]
    assert not choose(kernel, CPU, tuple((each.shape, FLOAT32) for each in inputs))
    assert eager.forward(kernel, inputs, Call(False, None))[0].tolist() == [[[2]]]


@generated
@given(*[st.integers(1, 300)] * 3, st.booleans(), st.booleans())
def test_products(rows, columns, depth, first, second):
    run("FullyConnected", [(rows, depth), (columns, depth), (columns,)], num_hidden=columns)
    left, right = (rows, depth)[:: -1 if first else 1], (depth, columns)[:: -1 if second else 1]
    run("dot", [left, right], transpose_a=first, transpose_b=second)


@generated
@given(st.integers(4, 70), st.integers(250, 900), st.integers(280, 300))
def test_streamed_products(samples, depth, units):
    run("FullyConnected", [(samples, depth), (units, depth), (units,)], num_hidden=units)
    run("dot", [(units, depth), (depth, samples)])


@generated
@given(few, lengths, st.integers(2, 70), st.booleans())
def test_what_works_on_channels(samples, channels, rest, training):
    for shape in ((samples, channels, rest), (rest, channels)):
        run("BatchNorm", [shape, *[(channels,)] * 4], training=training)
    run("LeakyReLU", [(samples, channels, rest), (channels,)], act_type="prelu")
    run("LeakyReLU", [(channels, rest)], act_type="elu")
    run("LRN", [(samples, channels, rest, 3)], nsize=5)


@generated
@given(lengths, lengths, st.floats(width=32) | st.integers(-2, 72))
def test_softmax_and_its_labels(rows, classes, label):
    run("SoftmaxOutput", [(rows, classes), (rows,)], last=label)
    run("pick", [(rows, classes), (rows,)], last=label)
    for name in ("softmax", "log_softmax"):
        run(name, [(rows, classes)])
        run(name, [(2, rows, classes)], axis=1)
    run("softmax", [(rows, classes), (rows,)], last=label, use_length=True, temperature=2)


@generated
@given(lengths | st.integers(1, 70_000), st.integers(1, 25))
def test_elementwise(size, terms):
    run("add_n", [(size,)] * terms)
    run("elemwise_div", [(size,)] * 2)
    for kind in ("relu", "tanh", "sigmoid"):
        run("Activation", [(size,)], act_type=kind)


@generated
@given(few, st.integers(32, 70), st.integers(32, 70), lengths, lengths, st.integers(0, 2))
def test_winograd(samples, channels, filters, height, width, pad):
    shapes = [(samples, channels, height // 4 + 1, width), (filters, channels, 3, 3), (filters,)]
    run("Convolution", shapes, num_filter=filters, kernel=(3, 3), pad=(pad, pad))


@generated
@given(few, st.integers(2, 4), lengths, lengths, st.integers(0, 8))
def test_winograd_with_groups_and_gaps(groups, gap, height, width, pad):
    shapes = [(2, 17 * groups, height + 9, width + 9), (18 * groups, 17, 3, 3), (18 * groups,)]
    window = {"kernel": (3, 3), "pad": (pad, pad), "dilate": (gap, gap)}
    run("Convolution", shapes, num_filter=18 * groups, num_group=groups, **window)


@generated
@given(few, lengths, lengths, st.integers(1, 5), st.integers(1, 2), st.sampled_from([1, 64, 130]))
def test_depthwise_pointwise_and_unfolded(samples, height, width, size, stride, filters):
    groups = 3 if filters == 1 else 1
    shapes = [(samples, 3, height, width), (groups * filters, 3 // groups, size, size)]
    window = {"kernel": (size, size), "stride": (stride, stride), "pad": (size // 2,) * 2}
    run("Convolution", shapes, num_filter=shapes[1][0], num_group=groups, no_bias=True, **window)


@generated
@given(few, lengths, lengths, lengths)
def test_attention(batch, rows, columns, depth):
    run("batch_dot", [(batch, rows, depth), (batch, columns, depth)], transpose_b=True)
    packed = (rows, batch, 6 * depth)
    run("_contrib_interleaved_matmul_selfatt_qk", [packed], heads=2)
    attention = (2 * batch, columns, rows)
    run("_contrib_interleaved_matmul_encdec_valatt", [(rows, batch, 4 * depth), attention], heads=2)
    run("LayerNorm", [(rows, depth), (depth,), (depth,)])
    run("LeakyReLU", [(rows, depth)], act_type="gelu")
    run("transpose", [(300, 70 + rows, 4 + batch)], axes=(0, 2, 1))


@generated
@given(st.sampled_from(["lstm", "gru", "rnn_tanh"]), few, lengths, lengths)
def test_recurrent_sweeps(mode, steps, samples, units):
    kernel = table.operation("RNN", {"mode": mode, "state_size": units, "num_layers": 1}).kernel
    kernel.infer_shapes(shapes := [(steps, samples, 5), *[None] * (2 + (mode == "lstm"))], [None])
    inputs, call = [np.full(shape, 0.1, "float32") for shape in shapes], Call(True, None)
    outputs = kernel.forward(inputs, call)
    found = kernel.backward(outputs, inputs, outputs, [True] * len(inputs), call)
    assert all(np.isfinite(each).all() for each in found)


@generated
@given(few, st.integers(8, 70), st.integers(8, 70), lengths, lengths, few, st.booleans())
def test_separable_blocks(samples, channels, filters, height, width, stride, expands):
    net = mx.sym.var("data")
    for middle in (channels, filters):
        net = mx.sym.Convolution(net, kernel=(1, 1), num_filter=middle) if expands else net
        window = {"kernel": (3, 3), "pad": (1, 1), "stride": (stride, stride)}
        net = mx.sym.Convolution(net, num_filter=middle, num_group=middle, **window)
        net = mx.sym.Convolution(mx.sym.BatchNorm(net), kernel=(1, 1), num_filter=filters)
    executor = net.simple_bind(mx.cpu(), "null", data=(samples, channels, height, width))
    assert not executor.forward()[0].asnumpy().any()


@generated
@given(few, few, st.integers(8, 70), lengths, lengths, few, few)
def test_a_sliding_expansion(samples, channels, middle, height, width, stride, pad):
    window = {"kernel": (3, 3), "pad": (pad, pad), "stride": (stride, stride), "num_filter": middle}
    net = mx.sym.Convolution(mx.sym.var("data"), **window)
    net = mx.sym.Convolution(net, num_group=middle, **window)
    executor = net.simple_bind(mx.cpu(), "null", data=(samples, channels, height, width))
    assert not executor.forward()[0].asnumpy().any()


@generated
@given(few, lengths, lengths, few, st.sampled_from([(0,), (1,), (2,), (1, 3), (0, 1, 2, 3)]))
def test_sums(batches, rows, columns, inner, axes):
    run("mean", [(batches, rows, columns, inner)], axis=axes)


@generated
@given(lengths, lengths, lengths, st.floats(width=32) | st.integers(-2, 72))
def test_embedding(count, rows, width, chosen):
    kernel = table.operation("Embedding", {"input_dim": rows, "output_dim": width}).kernel
    inputs = [np.full(count, chosen, "float32"), np.ones((rows, width), "float32")]
    outputs = eager.forward(kernel, inputs, call := Call(True, None))
    assert (
        eager.backward(kernel, outputs, inputs, outputs, [False, True], call)[1].sum()
        == count * width
    )


@generated
@given(*[st.integers(2, 70)] * 4, few)
def test_resizing_and_instance_norm(height, width, new_height, new_width, scale):
    shape = (2, 3, height, width)
    run("_contrib_BilinearResize2D", [shape], height=new_height, width=new_width)
    run("UpSampling", [shape], scale=scale, sample_type="nearest", num_args=1)
    run("InstanceNorm", [shape, (3,), (3,)])
