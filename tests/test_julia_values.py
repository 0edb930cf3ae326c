"""Callbacks from another library's threads into Julia, and Julia's arrays against Base's."""

import dataclasses
import subprocess
import sys

import pytest

from mxloom_toolchain.languages import BINDINGS, languages_of

pytestmark = pytest.mark.slow

SPEC = """\
library: {name: workers, doc: Works on threads of its own., version: 0.0.1}
callbacks:
  Job: {doc: Some work., params: {number: int}, returns: int}
functions:
  double: {doc: Doubles it., params: {number: int}, returns: int, runtime: calls.double}
  spread:
    doc: Adds up the results of jobs that run on threads.
    params: {job: Job, count: int}
    returns: int
    runtime: calls.spread
"""
RUNTIME = """\
from concurrent.futures import ThreadPoolExecutor

def double(number):
    return 2 * number

def spread(job, count):
    with ThreadPoolExecutor(4) as pool:
        return sum(pool.map(job, range(count)))
"""
JOBS = {
    "identity": "28",
    "n -> double(n)": "56",
    "n -> (GC.gc(); n)": "28",
    "n -> (print(stderr, '.'); n)": "28",
    "n -> (sleep(0.01); n)": "28",
    "n -> fetch(@async n)": "28",
    "n -> fetch(Threads.@spawn double(n))": "56",
    "n -> spread(identity, 2)": "8",
    'n -> error("mine")': "mine",
}


@pytest.fixture
def julia(skipping_if_unavailable):
    with skipping_if_unavailable():
        BINDINGS["julia"].toolchain()
    return BINDINGS["julia"]


def program(*jobs):
    calls = [f"println(try spread({job}, 8) catch e; e.msg end)" for job in jobs]
    return "\n".join(["using Workers", *calls])


def with_variables(command, **variables):
    return dataclasses.replace(command, env={**command.env, **variables})


def test_a_callback_from_a_worker_thread_runs(julia, tmp_path):
    files = {
        "spec/library.yaml": SPEC,
        "runtime/workers_runtime/__init__.py": "",
        "runtime/workers_runtime/calls.py": RUNTIME,
        "program.jl": program(*JOBS),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    build = ("build", "--spec", tmp_path / "spec", "--out", tmp_path, "--language", "julia")
    subprocess.run([sys.executable, "-m", "mxloom_cli", *build], check=True)
    command = languages_of(tmp_path)["julia"].run_command(tmp_path / "program.jl")
    # These are Julia's default: the main thread, and one more for tasks.
    shown = with_variables(command, JULIA_NUM_THREADS="1,1").check(120).splitlines()
    assert dict(zip(JOBS, shown, strict=True)) == JOBS

    (tmp_path / "program.jl").write_text(program("n -> fetch(Threads.@spawn n)"))
    assert "more `--threads`" in with_variables(command, JULIA_NUM_THREADS="1,0").check(120)


@pytest.mark.exhaustive
def test_indexing_and_arithmetic_agree_with_base(julia):
    command = julia.run_command(julia.project.binding("julia") / "test" / "against_base.jl")
    executable, *rest = command.argv
    interpreted = dataclasses.replace(command, argv=(executable, "--compile=min", *rest))
    assert "writing" in with_variables(interpreted, MXLOOM_TEST_EXAMPLES="3000").check()
