"""Our declarations and descriptors against NVIDIA's headers and libraries, which need no GPU."""

import ctypes
import itertools
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from mxloom_runtime.backends.arguments import ConvolutionSizes
from mxloom_runtime.backends.cuda import sources
from mxloom_runtime.backends.cuda.discovery import Survey
from mxloom_runtime.backends.cuda.emulation.foreign import prototypes
from mxloom_runtime.backends.cuda.libraries import interface
from mxloom_runtime.backends.cuda.libraries.descriptors import Descriptors
from mxloom_runtime.backends.cuda.libraries.interface import Library, LibraryError, declarations
from mxloom_runtime.operators.nn.windows import Window

pytestmark = pytest.mark.cuda
HEADERS = {"cublas": "cublas_v2.h", "cudnn": "cudnn.h", "nccl": "nccl.h"}
each_dtype = pytest.mark.parametrize("dtype", sources.DTYPES, ids=str)
WINDOWS = [
    Window((kernel, 2), (stride, 1), (pad, 1), (dilate, 1))
    for kernel, stride, pad, dilate in itertools.product((1, 3), (1, 2, 3), (0, 2), (1, 2))
]
SIZES = (9, 6)


@pytest.fixture
def path_of(ran):
    finder = pytest.importorskip("cuda.pathfinder", reason="CuPy is not installed")

    def find(name):
        try:
            return Path(finder.load_nvidia_dynamic_lib(name).abs_path)
        except finder.DynamicLibNotFoundError:
            pytest.skip(f"no NVIDIA library {name} is installed; `make install CUDA=13` brings it")

    ran("against NVIDIA's headers and libraries")
    return find


@pytest.fixture
def cudnn(path_of, monkeypatch):
    path_of("cudnn")
    monkeypatch.setattr(interface, "survey", Survey)
    return Library("cudnn")


def assertions(name):
    """C that compiles after NVIDIA's header only if that agrees with ours."""
    declared = declarations(name)
    lines = re.findall(r"^typedef struct \w+ \*\w+;", declared.text, re.M)
    for function, (result, parameters) in prototypes(name).items():
        lines.append(f"{result}{function}({parameters});")
        lines.append(f"void *taken_{function} = {function};")
    facts = []
    for alias in declared.ffi.list_types()[0]:
        kind = declared.ffi.typeof(alias)
        facts.append(f"sizeof({alias}) == {declared.ffi.sizeof(kind)}")
        if kind.kind == "enum":
            facts += [f"({alias}){constant} == {n}" for constant, n in kind.relements.items()]
        for field, place in kind.fields if kind.kind == "struct" else ():
            facts.append(f"offsetof({alias}, {field}) == {place.offset}")
            facts.append(f"sizeof((({alias} *)0)->{field}) == {declared.ffi.sizeof(place.type)}")
    return "\n".join([*lines, *(f'_Static_assert({fact}, "");' for fact in facts)])


def compiled(name, text, path_of):
    folders = [path_of(each).parents[1] / "include" for each in (name, "cudart")]
    if not (folders[0] / HEADERS[name]).exists():
        pytest.skip(f"{HEADERS[name]} is not beside its library")
    command = ["cc", "-fsyntax-only", "-w", *(f"-I{each}" for each in folders), "-x", "c", "-"]
    source = f"#include <stddef.h>\n#include <{HEADERS[name]}>\n{text}"
    return subprocess.run(command, input=source, text=True, capture_output=True)


@pytest.mark.parametrize("name", HEADERS)
def test_the_declarations_are_nvidias(name, path_of):
    done = compiled(name, assertions(name), path_of)
    assert done.returncode == 0, done.stderr
    library = declarations(name).ffi.dlopen(str(path_of(name)))
    functions = {each for each in dir(library) if callable(getattr(library, each))}
    assert functions == prototypes(name).keys()


@pytest.mark.parametrize(
    ("right", "wrong"), [("double eps", "float eps"), ("CUDNN_GRU == 3", "CUDNN_GRU == 2")]
)
def test_a_wrong_declaration_would_be_noticed(right, wrong, path_of):
    assert compiled("cudnn", assertions("cudnn").replace(right, wrong), path_of).returncode


def output_shape(cudnn, function, *descriptors):
    c_type = f"int (*)({'void *, ' * len(descriptors)}int, int *)"
    shape = cudnn.ffi.new("int[4]")
    assert cudnn.ffi.cast(c_type, function)(*descriptors, 4, shape) == 0
    return tuple(shape)


@pytest.fixture
def function_named(path_of):
    library = ctypes.CDLL(str(path_of("cudnn")))
    return lambda name: ctypes.cast(library[name], ctypes.c_void_p).value


@each_dtype
def test_cudnn_finds_our_output_shapes(dtype, cudnn, function_named):
    make = Descriptors(cudnn, dtype)
    convolved = function_named("cudnnGetConvolutionNdForwardOutputDim")
    pooled = function_named("cudnnGetPoolingNdForwardOutputDim")
    for window in WINDOWS:
        steps = window.steps(SIZES)
        axes = window.over((2, 6, *SIZES), (2, 10, *steps))
        data, weight, _, convolution = make.convolution(ConvolutionSizes(axes, 2, 2, 3, 5))
        assert output_shape(cudnn, convolved, convolution, data, weight) == (2, 10, *steps)
        if window.dilate == (1, 1) and all(np.less(window.pad, window.kernel)):
            for mode in ("MAX", "AVERAGE_COUNT_INCLUDE_PADDING", "AVERAGE_COUNT_EXCLUDE_PADDING"):
                assert output_shape(cudnn, pooled, make.pooling(axes, mode), data) == (2, 6, *steps)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("mode", ["rnn_relu", "rnn_tanh", "lstm", "gru"])
def test_cudnn_takes_our_recurrent_layers(mode, dtype, cudnn):
    make = Descriptors(cudnn, np.dtype(dtype))
    dropout = make.new("Dropout")
    assert make.recurrence(mode, 5, 7, dropout) and make.sequences(4, 3, 5)
    with pytest.raises(LibraryError, match="cudnnSetRNNDescriptor_v8: CUDNN_STATUS_BAD_PARAM"):
        make.recurrence(mode, 5, 0, dropout)
