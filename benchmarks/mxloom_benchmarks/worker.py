"""`worker LIBRARY CASE DEVICE`: prints the case's result, then times it for each line of input."""

from __future__ import annotations

import importlib
import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

from mxloom_benchmarks import convolutions, streaming, with_mxnet_api, with_onnxruntime, with_torch
from mxloom_benchmarks.workload import Workload

_STEPS_BEFORE_RESULT = 3


def _seconds_for(work: Workload, count: int, wait: Callable[[], object]) -> float:
    if work.prepare and count > 1:
        return sum(_seconds_for(work, 1, wait) for _ in range(count))
    if work.prepare:
        work.prepare()
    step = work.step
    wait()
    start = time.perf_counter()
    for _ in range(count):
        step()
    wait()
    return time.perf_counter() - start


def _set_up(name: str, workload: str, device: str) -> tuple[Workload, Callable[[], object]]:
    """The workload, and a function that synchronizes with the library."""
    library = importlib.import_module(name)
    if name == "cupy":
        return streaming.copy(library), library.cuda.runtime.deviceSynchronize
    if name == "onnxruntime":
        return getattr(with_onnxruntime, workload)(library), lambda: None
    if workload in convolutions.CASES:
        return convolutions.CASES[workload].workload(library), library.nd.waitall
    if name != "torch":
        source = streaming if workload in streaming.ARRAYS_MOVED else with_mxnet_api
        with library.Context(device, 0):
            return getattr(source, workload)(library), library.nd.waitall
    if device == "cpu":
        return getattr(with_torch, workload)(library), lambda: None
    # By default, cuDNN would round the operands of a convolution to ten bits.
    library.backends.cudnn.allow_tf32 = False
    # Only while the tensors are made, since inside it every call of PyTorch is slower.
    with library.device("cuda"):
        return getattr(with_torch, workload)(library), library.cuda.synchronize


def main(name: str, workload: str, device: str) -> None:
    work, wait = _set_up(name, workload, device)
    _seconds_for(work, _STEPS_BEFORE_RESULT, wait)
    print(json.dumps(work.result().ravel()[:2000].tolist()), flush=True)
    for line in sys.stdin:
        seconds = _seconds_for(work, int(line), wait) / int(line)
        (peak,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
        print(json.dumps([seconds, int(peak) * 1024]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
