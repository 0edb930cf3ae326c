"""`worker LIBRARY WORKLOAD`: prints the workload's result, then times it for each line of input."""

from __future__ import annotations

import importlib
import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path

from mxloom_benchmarks import with_mxnet_api, with_torch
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


def main(name: str, workload: str) -> None:
    library = importlib.import_module(name)
    work = getattr(with_torch if name == "torch" else with_mxnet_api, workload)(library)
    # Only MXNet returns before its work is done.
    wait = library.nd.waitall if name == "mxnet" else lambda: None
    _seconds_for(work, _STEPS_BEFORE_RESULT, wait)
    print(json.dumps(work.result().ravel()[:2000].tolist()), flush=True)
    for line in sys.stdin:
        seconds = _seconds_for(work, int(line), wait) / int(line)
        (peak,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
        print(json.dumps([seconds, int(peak) * 1024]), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
