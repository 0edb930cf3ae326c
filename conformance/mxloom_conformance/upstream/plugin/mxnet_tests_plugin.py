"""The pytest plugin under which MXNet's tests run, on mxloom or on MXNet.

It writes each test's start and outcome to a journal at once, so a crash loses nothing.
"""

from __future__ import annotations

import ctypes
import importlib
import json
import os
import random
import resource
import signal
import socket
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pytest

_JOB = json.loads(Path(os.environ["MXLOOM_TEST_JOB"]).read_text("utf-8"))
_PR_SET_PDEATHSIG = 1
_reports: list[Any] = []


def _write(test: str, outcome: str, detail: str = "", seconds: float = 0) -> None:
    entry = {"test": test, "outcome": outcome, "detail": detail, "seconds": round(seconds, 2)}
    with Path(_JOB["journal"]).open("a", encoding="utf-8") as journal:
        print(json.dumps(entry), file=journal)


def _name(item: Any) -> str:
    return str(item.nodeid.partition("::")[2].replace("::", "."))


def _no_network(*_: object, **__: object) -> NoReturn:
    raise socket.gaierror("these tests run without a network")


def pytest_configure() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    resource.setrlimit(resource.RLIMIT_AS, (_JOB["memory"], _JOB["memory"]))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    socket.getaddrinfo = _no_network
    # Before the tests put their own tree's package on the path.
    importlib.import_module("mxnet")


def pytest_collectreport(report: Any) -> None:
    if report.failed:
        Path(_JOB["import_error"]).write_text(report.longreprtext, "utf-8")


def pytest_collection_modifyitems(items: list[Any]) -> None:
    only, done = _JOB["only"], _JOB["done"]
    items[:] = [i for i in items if _name(i) not in done and (only is None or _name(i) in only)]


def pytest_runtest_logreport(report: Any) -> None:
    _reports.append(report)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: Any) -> Iterator[None]:
    _write(_name(item), "started")
    for module in (random, np.random, importlib.import_module("mxnet.random")):
        module.seed(int(os.environ["MXNET_TEST_SEED"]))
    _reports.clear()
    start = time.monotonic()
    yield
    seconds = time.monotonic() - start
    failures = [report.longreprtext for report in _reports if report.failed]
    if failures:
        outcome = "timed out" if seconds >= _JOB["timeout"] else "failed"
    else:
        outcome = "skipped" if any(report.skipped for report in _reports) else "passed"
    _write(_name(item), outcome, "\n".join(failures)[-4000:], seconds)
    # The next tests need a new process if this one left NumPy mode on, or a call unfinished.
    if outcome == "timed out" or (failures and importlib.import_module("mxnet").is_np_shape()):
        os._exit(os.EX_TEMPFAIL)
