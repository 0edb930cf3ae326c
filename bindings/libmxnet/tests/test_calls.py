"""Calls through ctypes, with bad arguments and bad files. None of this needs MXNet."""

import ctypes
import os
import shutil
import subprocess
import sys
from ctypes import POINTER, byref, c_char_p, c_float, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path

import numpy as np
import pytest

import mxloom as mx
from mxloom_mxnet.libmxnet.signatures import read_functions, read_table
from mxloom_toolchain import libmxnet

SPEC = Path(__file__).parents[3] / "spec/libmxnet"
COMMON = read_table(SPEC / "library.toml")
FUNCTIONS = [
    function
    for path in sorted(SPEC.glob("functions/*.toml"))
    for function in read_functions(path, COMMON["handles"])
]


@pytest.fixture(scope="module")
def lib():
    library = ctypes.CDLL(str(libmxnet.path()))
    library.MXGetLastError.restype = c_char_p
    return library


def refusal(lib, name, *arguments):
    assert getattr(lib, name)(*arguments) == -1
    message = lib.MXGetLastError().decode()
    assert message.startswith(f"MXNetError: {name}: ") and "internal error" not in message
    return message


def array(lib, *shape):
    handle, dims = c_void_p(), (c_uint * len(shape))(*shape)
    assert lib.MXNDArrayCreate(dims, len(shape), 1, 0, 0, byref(handle)) == 0
    return handle


def test_a_function_that_is_not_offered_names_itself(lib):
    for names in COMMON["not_offered"].values():
        for name in names:
            assert "does not offer" in refusal(lib, name)


def test_null_and_wrong_handles_are_refused_everywhere(lib):
    operator, stale = c_void_p(), array(lib, 1)
    assert lib.NNGetOpHandle(b"relu", byref(operator)) == lib.MXNDArrayFree(stale) == 0
    checked = 0
    for function in FUNCTIONS:
        parameters = list(function.parameters.values())
        handles = [p for p in function.inputs if p.type in COMMON["handles"] and not p.depth]
        if handles or any(not result.is_optional for result in function.results):
            refusal(lib, function.name, *[c_void_p()] * len(parameters))
        for wrong in (stale, c_void_p(0xDEAD0000), operator) if handles else ():
            arguments = [wrong if each in handles else c_void_p() for each in parameters]
            message = refusal(lib, function.name, *arguments)
            checked += "handle" in message
    assert checked > 300


def test_a_size_that_does_not_match_copies_nothing(lib):
    values = (c_float * 8)(*range(8))
    message = refusal(lib, "MXNDArraySyncCopyToCPU", array(lib, 2, 3), values, c_size_t(4))
    assert "(2, 3) does not have 4 elements" in message and list(values) == list(range(8))


def test_a_length_beyond_32_bits_is_not_cut_short(lib):
    handle, rank, dims = c_void_p(), c_int(), POINTER(c_int)()
    shape = (ctypes.c_int64 * 2)(2**33, 0)
    assert lib.MXNDArrayCreateEx64(shape, 2, 1, 0, 0, 0, byref(handle)) == 0
    assert "64-bit" in refusal(lib, "MXNDArrayGetShapeEx", handle, byref(rank), byref(dims))


def test_an_array_without_a_shape_becomes_the_result(lib):
    operator, result, count = c_void_p(), c_void_p(), c_int(1)
    assert lib.NNGetOpHandle(b"exp", byref(operator)) == lib.MXNDArrayCreateNone(byref(result)) == 0
    outputs, values = ctypes.pointer(result), (c_float * 2)()
    arguments = operator, 1, byref(array(lib, 2)), byref(count), byref(outputs), 0, None, None
    assert lib.MXImperativeInvoke(*arguments) == 0
    assert lib.MXNDArraySyncCopyToCPU(result, values, c_size_t(2)) == 0 and list(values) == [1, 1]


class TestPredictors:
    GRAPH = mx.sym.SoftmaxOutput(
        mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=2, name="fc"), name="softmax"
    )

    @pytest.fixture
    def saved(self, tmp_path):
        def contents(**values):
            arrays = {f"arg:{name}": mx.nd.array(value) for name, value in values.items()}
            mx.nd.save(str(tmp_path / "net.params"), arrays)
            return (tmp_path / "net.params").read_bytes()

        return contents

    def arguments(self, params, json=None):
        inputs = 1, byref(c_char_p(b"data")), (c_uint * 2)(0, 2), (c_uint * 2)(1, 2)
        return json or self.GRAPH.tojson().encode(), params, len(params), 1, 0, *inputs

    def test_bad_files_are_refused_with_their_place(self, lib, saved):
        params, out = saved(fc_weight=np.eye(2), fc_bias=[0, 0]), byref(c_void_p())
        for cut in range(0, len(params), 7):
            assert "the parameters" in refusal(
                lib, "MXPredCreate", *self.arguments(params[:cut]), out
            )
        oversized = params[:16] + (2**40).to_bytes(8, "little") + params[24:]
        assert "at most" in refusal(lib, "MXPredCreate", *self.arguments(oversized), out)
        assert "JSON" in refusal(lib, "MXPredCreate", *self.arguments(params, b"[1,"), out)
        other = saved(fc_weight=np.eye(3), fc_bias=[0, 0])
        assert "'fc_weight' has shape" in refusal(lib, "MXPredCreate", *self.arguments(other), out)

    def test_a_missing_parameter_stops_the_pass_until_it_is_set(self, lib, saved):
        predictor, values = c_void_p(), (c_float * 2)(0, np.log(3))
        assert lib.MXPredCreate(*self.arguments(saved(fc_weight=np.eye(2))), byref(predictor)) == 0
        assert refusal(lib, "MXPredForward", predictor).endswith("a value for fc_bias")
        assert lib.MXPredSetInput(predictor, b"fc_bias", values, 2) == 0
        assert lib.MXPredForward(predictor) == lib.MXPredGetOutput(predictor, 0, values, 2) == 0
        assert list(values) == pytest.approx([0.25, 0.75])

    def test_freeing_one_leaves_no_handle(self, lib, saved):
        predictor, params = c_void_p(), saved(fc_weight=np.eye(2), fc_bias=[0, 0])
        before = mx.base.live_handles()
        assert lib.MXPredCreate(*self.arguments(params), byref(predictor)) == 0
        assert mx.base.live_handles() == before + 1
        assert lib.MXPredFree(predictor) == 0 and mx.base.live_handles() == before

    def test_setting_a_shared_parameter_changes_one_predictor(self, lib, saved):
        pair, params = (c_void_p * 2)(), saved(fc_weight=np.eye(2), fc_bias=[0, 0])
        assert lib.MXPredCreateMultiThread(*self.arguments(params), 2, pair) == 0
        assert lib.MXPredSetInput(c_void_p(pair[0]), b"fc_bias", (c_float * 2)(0, 99), 2) == 0
        for predictor, expected in zip(map(c_void_p, pair), ([0, 1], [0.5, 0.5]), strict=True):
            values = (c_float * 2)()
            assert lib.MXPredForward(predictor) == lib.MXPredGetOutput(predictor, 0, values, 2) == 0
            assert list(values) == pytest.approx(expected)


def test_a_save_that_fails_leaves_the_old_file(lib, tmp_path):
    path, pair = tmp_path / "arrays.params", (c_void_p * 2)(array(lib, 2), array(lib, 3))
    assert lib.MXNDArraySave(bytes(path), 2, pair, None) == 0
    before = path.read_bytes()
    assert "null" in refusal(lib, "MXNDArraySave", bytes(path), 2, pair, (c_char_p * 2)(b"a"))
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


LOADER = """
import ctypes, sys
lib, version = ctypes.CDLL(sys.argv[1]), ctypes.c_int()
lib.MXGetLastError.restype = ctypes.c_char_p
print(lib.MXGetVersion(ctypes.byref(version)), version.value, lib.MXGetLastError())
"""


def test_a_link_to_the_library_works_and_a_copy_says_why_it_does_not(tmp_path):
    def load(name):
        return subprocess.check_output([sys.executable, "-c", LOADER, tmp_path / name], text=True)

    (tmp_path / "link.so").symlink_to(libmxnet.path())
    shutil.copy(libmxnet.path(), tmp_path / "copy.so")
    assert load("link.so").startswith("0 10901")
    assert "through a symbolic link" in load("copy.so")


INTERRUPTED = """
import os, signal, threading
array = ctypes.c_void_p()
lib.MXNDArrayCreate((ctypes.c_uint * 1)(1), 1, 1, 0, 0, ctypes.byref(array))
for _ in range(20):
    try:
        threading.Timer(0.01, os.kill, (os.getpid(), signal.SIGINT)).start()
        while lib.MXNDArrayWaitToRead(array) == 0:
            pass
        print("lost")
    except KeyboardInterrupt:
        print("raised")
"""


def test_a_python_host_keeps_its_interrupt():
    command = [sys.executable, "-c", LOADER + INTERRUPTED, libmxnet.path()]
    assert subprocess.check_output(command, text=True, timeout=60).split()[3:] == ["raised"] * 20


def test_the_command_prints_the_path_or_runs_a_program():
    def mxloom(*arguments):
        command = [sys.executable, "-m", "mxloom_cli", "libmxnet", *arguments]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ)

    assert mxloom().stdout == f"{libmxnet.path()}\n"
    done = mxloom(sys.executable, "-c", LOADER + "sys.exit(3)", "libmxnet.so", "--help")
    assert done.returncode == 3 and done.stdout.startswith("0 10901")
