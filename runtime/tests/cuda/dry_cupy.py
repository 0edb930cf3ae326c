"""The real CuPy over a CUDA that computes nothing. Import this before CuPy.

CuPy's modules reach CUDA through capsules, which are pointed at functions of this file. So its own
code still checks arguments, resolves dtypes, makes views and packs the arguments of kernels.
"""

import ctypes
import os
import sys
from collections import Counter, defaultdict
from unittest import mock

from cupy_backends.cuda import libs
from cupy_backends.cuda.api import driver, runtime

events = Counter()
launch_observers = []

_DEVICE_TO_HOST, _CAPABILITY = 2, {75: 9, 76: 0}
_BLAS_CONSTANTS = {"OP_N": 0, "OP_T": 1, "COMPUTE_16F": 64, "COMPUTE_32F": 68, "COMPUTE_64F": 70}
_kept = []


def _int(register):
    return register & 0xFFFFFFFF


def _allocate(size, *_):
    _kept.append(ctypes.create_string_buffer(size))
    return ctypes.addressof(_kept[-1])


def _wait(*_):
    events["wait"] += 1


def _copy(target, source, size, kind, *_):
    if _int(kind) == _DEVICE_TO_HOST:
        _wait()
        ctypes.memmove(target, source, size)


def _launch(function, blocks, _y, _z, threads, _ty, _tz, shared, stream, arguments, *_):
    events["launch", stream] += 1
    for observe in launch_observers:
        observe(_int(blocks), _int(threads), ctypes.c_void_p.from_address(arguments).value)


_FUNCTIONS = {
    **dict.fromkeys(("malloc", "hostAlloc"), _allocate),
    **dict.fromkeys(("memcpy", "memcpyAsync"), _copy),
    **dict.fromkeys(("streamSynchronize", "deviceSynchronize"), _wait),
    **dict.fromkeys(("getDevice", "eventQuery", "streamIsCapturing"), lambda *_: 0),
    **dict.fromkeys(("runtimeGetVersion", "driverGetVersion"), lambda *_: 13000),
    "_getCUDAMajorVersion": lambda *_: 13,
    "deviceGetAttribute": lambda attribute, *_: _CAPABILITY.get(_int(attribute), 1024),
    "funcGetAttribute": lambda *_: 1024,
    "graphLaunch": lambda graph, stream, *_: events.update([("graph", stream)]),
    "getDeviceCount": lambda *_: 1,
    "getDeviceProperties": lambda *_: defaultdict(lambda: 32, name=b"dry"),
    "launchKernel": _launch,
    "pointerGetMemoryType": lambda *_: 0,
    "streamCreateWithPriority": lambda *_: 0x100,
    "setDevice": lambda *_: None,
}


def _redirect(module):
    declaration_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
        ("PyCapsule_GetName", ctypes.pythonapi)
    )
    for name, capsule in module.__pyx_capi__.items():
        declared = declaration_of(capsule).decode()
        is_simple = "(" in declared and not declared.startswith(("struct", "cuda"))
        if is_simple and name not in ("check_status", "get_build_version"):
            gives_object = declared.startswith("PyObject")
            idle = (lambda *_: None) if gives_object else (lambda *_: 1)
            arguments = [ctypes.c_ssize_t] * (declared.count(",") + 1)
            kind = ctypes.CFUNCTYPE(ctypes.py_object if gives_object else arguments[0], *arguments)
            _kept.append(kind(_FUNCTIONS.get(name, idle)))
            ctypes.pythonapi.PyCapsule_SetPointer(ctypes.py_object(capsule), _kept[-1])
            if name in _FUNCTIONS:
                setattr(module, name, _FUNCTIONS[name])


def load(compiles=False):
    # CUB would call CUDA directly.
    os.environ["CUPY_ACCELERATORS"] = ""
    _redirect(runtime)
    _redirect(driver)
    # CuPy's objects call these functions as they are freed, until the very end of Python's exit.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(_kept))
    blas = mock.MagicMock(**{f"CUBLAS_{name}": value for name, value in _BLAS_CONSTANTS.items()})
    blas.create.return_value, blas.getVersion.return_value = 1, 130000
    sys.modules[f"{libs.__name__}.cublas"] = libs.cublas = blas
    import cupy

    def empty_module(*_, name_expressions=None, **__):
        module = cupy.cuda.function.Module()
        module.load(b"nothing")
        module._set_mapping(dict.fromkeys(name_expressions or (), "kernel"))
        return module

    if not compiles:
        cupy.cuda.compiler._compile_module_with_cache = empty_module
    return cupy
