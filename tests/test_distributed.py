"""Jobs of several ranks on this machine."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import mxloom as mx
from mxloom_toolchain import launcher
from mxloom_toolchain.languages import BINDINGS

ROOT = Path(__file__).parents[1]
RANKS = Path(__file__).with_name("ranks")
MXLOOM = (sys.executable, "-m", "mxloom_cli")
EXAMPLES = [ROOT / "examples" / name / f"distributed{it.suffix}" for name, it in BINDINGS.items()]


@pytest.fixture
def mpiexec(skipping_if_unavailable):
    with skipping_if_unavailable():
        return launcher.mpiexec()


def run(*argv, seconds=120, **options):
    argv = [str(each) for each in argv]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(argv, text=True, **streams, **options) as process:
        try:
            output = process.communicate(timeout=seconds)
        finally:
            process.terminate()
    return subprocess.CompletedProcess(argv, process.returncode, *output)


def assert_no_process_runs(program):
    def runs(process):
        with contextlib.suppress(OSError):
            return bytes(program) in (process / "cmdline").read_bytes()

    deadline = time.monotonic() + 30
    while any(map(runs, Path("/proc").glob("[0-9]*"))):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def write_samples(folder, count):
    data = np.random.default_rng(0).standard_normal((count, 4)).round(3)
    labels = data[:, :3].argmax(axis=1)
    np.savetxt(folder / "data.csv", data, delimiter=",")
    np.savetxt(folder / "labels.csv", labels)
    return data, labels


def weights(prefix, epoch):
    found = mx.model.load_checkpoint(str(prefix), epoch)[1]
    return np.concatenate([found[name].asnumpy().ravel() for name in sorted(found)])


@pytest.mark.slow
def test_five_languages_reach_the_weights_of_one_process(
    mpiexec, skipping_if_unavailable, tmp_path
):
    with skipping_if_unavailable():
        for language, example in zip(BINDINGS.values(), EXAMPLES, strict=True):
            language.run_command(example)
    data, labels = write_samples(tmp_path, 60)
    arguments = ("data.csv", "labels.csv", "job")
    done = run(*MXLOOM, "launch", *EXAMPLES, "--", *arguments, cwd=tmp_path, seconds=600)
    assert done.returncode == 0, done.stderr

    # Each rank has three batches of four samples. One process gets each step's five together.
    order = np.arange(60).reshape(5, 3, 4).transpose(1, 0, 2).ravel()
    model = mx.mod.Module(mx.sym.load(str(tmp_path / "job-rank0-symbol.json")))
    batches = mx.io.NDArrayIter(data[order].astype("f4"), labels[order].astype("f4"), 20)
    mx.random.seed(0)
    settings = {"learning_rate": 0.25, "momentum": 0.5}
    model.fit(batches, optimizer_params=settings, initializer=mx.init.Xavier(), num_epoch=5)
    model.save_checkpoint(str(tmp_path / "alone"), 5)
    assert model.score(batches, "acc")[0].value > 0.8
    by_rank = [weights(tmp_path / f"job-rank{rank}", 5) for rank in range(5)]
    np.testing.assert_allclose(by_rank[0], weights(tmp_path / "alone", 5), atol=1e-5)
    assert all(np.array_equal(each, by_rank[0]) for each in by_rank)


def test_what_three_ranks_exchange(mpiexec):
    done = run(*MXLOOM, "launch", "-n", 3, RANKS / "exchanges.py")
    assert (done.returncode, done.stdout) == (0, "7 checks passed\n" * 3), done.stderr


@pytest.mark.parametrize(
    ("way", "saying"),
    [
        ("killed", r"rank 1 \(.*failing.py\) was killed by signal 9"),
        ("throws", r"on purpose(?s:.*)rank 1 \(.*failing.py\) exited with status 1"),
        ("throws beside its own MPI", "rank 1 of 2 did not catch KeyError"),
        ("exits", "rank 1 has ended"),
        ("returns", "rank 1 has ended"),
        ("absent", r"rank 1 \(.*failing.py\) ended without creating a distributed store"),
    ],
)
def test_a_rank_that_fails_ends_the_job_and_is_named(mpiexec, way, saying):
    done = run(*MXLOOM, "launch", "-n", 2, RANKS / "failing.py", "--", way)
    assert done.returncode
    assert re.search(saying, done.stderr), done.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_stopping_the_launcher_leaves_no_rank(mpiexec, number, tmp_path):
    program = tmp_path / "sleeper.py"
    program.write_text(
        "import time, mxloom\nmxloom.kv.create('dist_sync')\nprint(flush=True)\ntime.sleep(3600)"
    )
    command = [*MXLOOM, "launch", "-n", "2", program]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(number)
        try:
            process.communicate(timeout=60)
        finally:
            process.terminate()
    assert process.returncode == 128 + number
    assert_no_process_runs(program)


def test_a_failing_rank_names_itself_under_a_plain_mpiexec(mpiexec):
    done = run(mpiexec, "-n", 2, *MXLOOM, "run", RANKS / "failing.py", "throws")
    assert done.returncode
    assert "rank 1 of 2 did not catch KeyError" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    "example",
    [
        pytest.param(each, id=each.parent.name, marks=[pytest.mark.exhaustive] * (n > 1))
        for n, each in enumerate(EXAMPLES)
        if n
    ],
)
def test_an_exception_ends_the_job_in_every_language(
    mpiexec, skipping_if_unavailable, example, tmp_path
):
    with skipping_if_unavailable():
        BINDINGS[example.parent.name].run_command(example)
    sleeper = tmp_path / "sleeper.py"
    sleeper.write_text("import time, mxloom\nmxloom.kv.create('dist_sync')\ntime.sleep(3600)")
    done = run(*MXLOOM, "launch", sleeper, example, "--", "absent.csv", "b", "c", cwd=tmp_path)
    assert done.returncode
    assert "absent.csv" in done.stderr
    assert f"the job failed: rank 1 ({example})" in done.stderr
    assert_no_process_runs(sleeper)


def test_the_manuals_job_resumes_on_other_ranks_after_a_crash(mpiexec, tmp_path):
    (listing,) = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/distributed.md").read_text())
    crash = "lambda at: (at.epoch, store.rank) == (4, 1) and __import__('os')._exit(9)"
    (tmp_path / "train.py").write_text(listing)
    (tmp_path / "crash.py").write_text(
        listing.replace("num_epoch=10,", f"num_epoch=10, batch_end_callback={crash},")
    )
    broken, unbroken = tmp_path / "broken", tmp_path / "unbroken"
    for folder in (broken, unbroken):
        folder.mkdir()
        write_samples(folder, 120)
    assert run(*MXLOOM, "launch", "-n", 2, "../crash.py", cwd=broken).returncode == 9
    assert max(broken.glob("*.states")).name == "model-0004.states"
    resumed = run(*MXLOOM, "launch", "-n", 3, "../train.py", cwd=broken)
    assert (resumed.returncode, resumed.stdout) == (0, "3 ranks, from epoch 4\n"), resumed.stderr
    assert run(*MXLOOM, "run", "../train.py", cwd=unbroken).stdout == "1 ranks, from epoch 0\n"
    ends = [weights(folder / "model", 10) for folder in (broken, unbroken)]
    np.testing.assert_allclose(*ends, atol=1e-5)


def test_without_mpi_only_a_job_of_several_is_refused(tmp_path):
    program = (
        "import sys; sys.modules['mpi4py'] = None\n"
        "import mxloom as mx; print(mx.kv.create('dist_sync').num_workers)"
    )
    assert run(sys.executable, "-c", program).stdout == "1\n"
    launched = run(sys.executable, "-c", program, env={**os.environ, "PMI_SIZE": "2"})
    assert "pip install 'mxloom[mpi]'" in launched.stderr


def test_a_launcher_that_mpi_does_not_understand_is_no_job_of_one(mpiexec):
    program = "import mxloom as mx; mx.kv.create('dist_sync')"
    settings = {"OMPI_COMM_WORLD_SIZE": "2", "UCX_TLS": "self,sm"}
    done = run(sys.executable, "-c", program, env={**os.environ, **settings})
    assert "the launcher started 2 ranks, but MPI sees a job of one" in done.stderr


def test_launch_wants_a_rank_for_each_file():
    done = run(*MXLOOM, "launch", "-n", 1, *EXAMPLES[:2])
    assert done.returncode == 2
    assert "2 files need as many ranks" in done.stderr
