"""Another library's threads and arrays in Julia, and mxloom's arrays against Base's."""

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
enums:
  DType: {doc: An element type., values: [float32, int32]}
objects:
  Grid:
    doc: Counts in two rows.
    runtime: calls.Grid
    constructor: {params: {columns: int}}
    properties:
      shape: {type: shape, doc: The lengths.}
      dtype: {type: DType, doc: The element type.}
    methods:
      to_array: {doc: The counts., returns: array}
      bump: {doc: Adds one to each., mutates: true}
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

import numpy as np

class Grid:
    def __init__(self, columns):
        self.counts = np.arange(2 * columns, dtype="int32").reshape(2, columns)
        self.shape, self.dtype = self.counts.shape, "int32"

    def to_array(self):
        return self.counts

    def bump(self):
        self.counts += 1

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
GRID = """
grid = Grid(3)
@assert grid isa AbstractMatrix{Int32} && size(grid) == (3, 2) && grid[3, 2] == 5
@assert sum(bump!(grid)) == 21 && grid[3, 2] == 6 && collect(grid) == [1 4; 2 5; 3 6]
"""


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


def test_worker_threads_call_back_and_a_class_is_an_array(julia, tmp_path):
    files = {
        "spec/library.yaml": SPEC,
        "runtime/workers_runtime/__init__.py": "",
        "runtime/workers_runtime/calls.py": RUNTIME,
        "program.jl": program(*JOBS) + GRID,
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


@pytest.mark.exhaustive
def test_the_bindings_tests_pass_when_compiled(julia):
    """`make test` interprets them."""
    command = julia.test_command()
    argv = tuple(argument for argument in command.argv if argument != "--compile=min")
    assert "MXLoom" in dataclasses.replace(command, argv=argv).check()
