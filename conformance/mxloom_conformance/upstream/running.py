"""Runs one file of MXNet's unit tests in child processes, with limits on time and memory."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mxloom_toolchain import cache, old_packages, oracle
from mxloom_toolchain.command import Command

_TEST_TOOLS = (
    *("pytest==7.4.4", "pytest-timeout==2.3.1", "iniconfig", "packaging", "pluggy"),
    *("nose==1.3.7", "mock", "h5py==3.10.0", "opencv-python-headless==4.8.1.78"),
    *("requests", "certifi", "charset-normalizer", "idna", "urllib3", "graphviz"),
)
_PLUGIN = Path(__file__).with_name("plugin")
_FINISHED = (0, 1, 5)
"""pytest's exit statuses for: all passed, some failed, and none selected."""
_GRACE_SECONDS = 30
"""How long past its limit a test may stay in native code before it is killed."""


@dataclass(frozen=True)
class Outcome:
    outcome: str
    """`passed`, `failed`, `skipped`, `timed out` or `crashed`."""
    detail: str = ""
    seconds: float = 0

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"


@dataclass(frozen=True)
class Limits:
    seconds: float
    gigabytes: float


class Journal:
    """The latest outcome of each test of a file, kept in the cache between runs."""

    def __init__(self, target: str, file: str) -> None:
        self.path = cache.root() / "mxnet-tests" / target / f"{file}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def entries(self) -> list[tuple[str, Outcome]]:
        lines = self.path.read_text("utf-8").splitlines() if self.path.exists() else []
        return [(entry.pop("test"), Outcome(**entry)) for entry in map(json.loads, lines)]

    def outcomes(self) -> dict[str, Outcome]:
        return {test: found for test, found in self.entries() if found.outcome != "started"}

    def add(self, test: str, outcome: str, detail: str) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            print(json.dumps({"test": test, "outcome": outcome, "detail": detail}), file=file)


def interpreter(target: str) -> Command:
    """A Python in which `import mxnet` gives the target, with what MXNet's tests import."""
    tools = old_packages.ensure("test-tools", _TEST_TOOLS)
    python = old_packages.as_mxnet(tools, _PLUGIN)
    if target == "mxloom":
        return python
    mxnet = oracle.ensure()
    _, _, without_drop_in = python.env["PYTHONPATH"].partition(os.pathsep)
    return Command((str(mxnet.python),), {**mxnet.env, "PYTHONPATH": without_drop_in})


def run_file(
    python: Command,
    file: Path,
    journal: Journal,
    limits: Limits,
    *,
    only: Collection[str] | None = None,
    done: Collection[str] = (),
    matching: str = "",
) -> dict[str, Outcome]:
    """The outcomes of the tests that ran. After a crash, a new process goes on."""
    outcomes: dict[str, Outcome] = {}
    with tempfile.TemporaryDirectory(prefix="mxnet-tests-") as name:
        folder = Path(name)
        import_error = folder / "import-error.txt"
        while True:
            job = {
                "journal": str(journal.path),
                "import_error": str(import_error),
                "only": None if only is None else list(only),
                "done": [*done, *outcomes],
                "timeout": limits.seconds,
                "memory": int(limits.gigabytes * 2**30),
            }
            (folder / "job.json").write_text(json.dumps(job), "utf-8")
            known = len(journal.entries())
            status, output = _run_pytest(python, file, folder, journal, limits, matching)
            news = journal.entries()[known:]
            if is_cut := bool(news) and news[-1][1].outcome == "started":
                ending = "timed out" if status is None else "crashed"
                journal.add(news[-1][0], ending, f"{output}\nexit status {status}")
            elif not news and status not in _FINISHED:
                cause = import_error.read_text("utf-8") if import_error.exists() else output
                for test in set(only or ["(import)"]) - {*done, *outcomes}:
                    journal.add(test, "failed", cause[-4000:])
            outcomes |= {t: o for t, o in journal.entries()[known:] if o.outcome != "started"}
            if not news or (status in _FINISHED and not is_cut):
                return outcomes


def _run_pytest(
    python: Command, file: Path, folder: Path, journal: Journal, limits: Limits, matching: str
) -> tuple[int | None, str]:
    """The exit status, or None if it was killed for hanging, and the end of its output."""
    settings = {
        "MXLOOM_TEST_JOB": str(folder / "job.json"),
        **dict.fromkeys(("HOME", "MXNET_HOME", "TMPDIR"), str(folder)),
        **dict.fromkeys(("MXNET_MODULE_SEED", "MXNET_TEST_SEED", "PYTHONHASHSEED"), "1"),
        **dict.fromkeys(("MXLOOM_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MALLOC_ARENA_MAX"), "1"),
        **dict.fromkeys(("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "PYTHONDONTWRITEBYTECODE"), "1"),
    }
    options = ["-p", "mxnet_tests_plugin", "-p", "pytest_timeout", "-p", "no:cacheprovider"]
    options += ["-c", os.devnull, "--noconftest", f"--rootdir={file.parent}", "--assert=plain"]
    options += ["--tb=short", "-p", "no:warnings", f"--timeout={limits.seconds}", "-k", matching]
    log = folder / "output.txt"
    journal.path.touch()
    with log.open("wb") as output:
        process = subprocess.Popen(
            [*python.argv, "-m", "pytest", *options, str(file)],
            env={**python.env, **settings},
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    status = None
    try:
        while time.time() - journal.path.stat().st_mtime < limits.seconds + _GRACE_SECONDS:
            with suppress(subprocess.TimeoutExpired):
                status = process.wait(1)
                break
    finally:
        # The group also holds any workers that a test started.
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    return status, log.read_text("utf-8", "replace")[-2000:]
