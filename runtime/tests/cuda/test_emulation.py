"""The emulation notices the faults that it is there to find."""

import numpy as np
import pytest

from mxloom_runtime.backends.cuda import sources
from mxloom_runtime.backends.cuda.emulation import MisuseError
from mxloom_runtime.core.devices import device_of
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import on_host, placed

pytestmark = pytest.mark.cuda
ONES = np.ones(64, "float32")


@pytest.fixture
def cupy(devices, survey):
    return survey.cupy


@pytest.mark.parametrize("use", [np.asarray, bool, float, int, lambda x: ONES.copy().__iadd__(x)])
def test_nothing_reaches_the_host_unasked(use, first):
    with pytest.raises(TypeError, match="would have to be copied to the host"):
        use(placed(ONES, first))


def test_devices_do_not_mix(first, second, cupy):
    with pytest.raises(MXNetError, match=r"cannot mix arrays on gpu\(0\) and gpu\(1\)"):
        placed(ONES, first) + placed(ONES, second)
    with pytest.raises(MisuseError, match="an array of device 1 was used on 0"):
        cupy.add(placed(ONES, first).raw, placed(ONES, second).raw)


@pytest.mark.parametrize(
    ("misuse", "said"),
    [
        (lambda cupy, x: np.asarray(x), "converted for the host"),
        (lambda cupy, x: cupy.add(x, ONES), "does not take the host's arrays"),
        (lambda cupy, x: cupy.add(x, x, where=True), "takes 2 operands"),
        (lambda cupy, x: x.sum(initial=0), "unexpected keyword argument 'initial'"),
        (lambda cupy, x: cupy.take(x, [0], mode="clip"), "unexpected keyword argument 'mode'"),
        (lambda cupy, x: cupy.split(x, x), "reads 'indices_or_sections' on the host"),
        (lambda cupy, x: cupy.isnat(x), "cupy has no isnat"),
        (lambda cupy, x: cupy.add.at(x.astype("int8"), (0,), 1), "no atomic operations on int8"),
        (lambda cupy, x: cupy.cuda.runtime.setDevice(), "missing a required argument"),
    ],
)
def test_calls_are_held_to_the_installed_cupy(misuse, said, cupy):
    with pytest.raises(MisuseError, match=said):
        misuse(cupy, cupy.asarray(ONES))


def launch(cupy, text, options, name, arrays, sizes=()):
    command = sources.packed(sizes, (), [getattr(each, "address", each) for each in arrays])
    cupy.RawKernel(text, name, options)((1,), (64,), (command,))


def test_faults_of_a_kernel_are_noticed(cupy, first, second):
    text, options = sources.source_of("embed", ONES.dtype)
    text += """
        typedef struct { Stored *data; } One;
        KERNEL_OF(One, overruns) { args.data[threadIdx.x + 1] = 0; }
        KERNEL_OF(One, overreads) { args.data[threadIdx.x] = args.data[64]; }
        KERNEL_OF(One, diverges) { if (threadIdx.x) __syncthreads(); }
    """
    for name, array, said in [
        ("overruns", placed(ONES, first), "wrote outside an array"),
        ("diverges", placed(ONES, first), "only some threads"),
        ("overreads", placed(ONES, second), "memory of device 1 was used as that of 0"),
        ("overreads", ONES.ctypes.data, "not in the memory of any device"),
    ]:
        with pytest.raises(MisuseError, match=said):
            launch(cupy, text, options, name, [array])
    launch(cupy, text, options, "overreads", [array := placed(ONES, first)])
    assert np.isnan(on_host(array)).all()


@pytest.mark.parametrize("removed", range(3))
def test_a_missing_barrier_changes_the_result(removed, cupy, first):
    text, options = sources.source_of("softmax_rows", ONES.dtype)
    parts = text.split("__syncthreads();")
    faulty = "__syncthreads();".join(
        [*parts[:removed], "".join(parts[removed:][:2]), *parts[removed + 2 :]]
    )
    data, sums = np.random.default_rng(0).normal(size=(2, 64)).astype("float32"), []
    for source in (text, faulty):
        output = device_of(first).empty(data.shape, data.dtype)
        launch(
            cupy,
            source,
            options,
            "softmax_rows",
            [output, kept := placed(data, first)],
            (*kept.shape, 0),
        )
        sums.append(np.allclose(on_host(output), np.exp(data) / np.exp(data).sum(1, keepdims=True)))
    assert sums == [True, False]


def test_the_hosts_half_precision_is_numpys(cupy, first):
    text, options = sources.source_of("embed", np.dtype("float16"))
    text += """
        typedef struct { Index count; Stored *halves; float *floats; } converts_args;
        KERNEL(converts) { EACH_ELEMENT(at, args.count) {
            args.halves[at] = to_half(args.floats[at]);
            args.floats[at] = from_half(args.halves[at]); } }"""
    halves = np.arange(2**16, dtype="uint16").view("float16").astype("float32")
    floats = np.concatenate(
        [halves, (halves[1:] + halves[:-1]) / 2, halves * 1.0003, [65519, 65520]], dtype="f"
    )
    output, data = device_of(first).empty(floats.shape, np.dtype("float16")), placed(floats, first)
    launch(cupy, text, options, "converts", [output, data], floats.shape)
    np.testing.assert_array_equal(on_host(output), floats.astype("float16"))
    np.testing.assert_array_equal(on_host(data), floats.astype("float16"))
