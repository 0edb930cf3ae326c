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
from mxloom_runtime.training.distributed.mpi import _overlaps
from mxloom_toolchain import conda, mpi
from mxloom_toolchain.languages import BINDINGS

ROOT = Path(__file__).parents[1]
RANKS = Path(__file__).with_name("ranks")
MXLOOM = (sys.executable, "-m", "mxloom_cli")
CORES = len(os.sched_getaffinity(0))
STALE_PMIX = ["PMIX_RANK=0", "PMIX_NAMESPACE=outer"]
EXAMPLES = [ROOT / "examples" / name / f"distributed{it.suffix}" for name, it in BINDINGS.items()]


@pytest.fixture
def mpiexec(skipping_if_unavailable):
    with skipping_if_unavailable():
        return mpi.find().mpiexec


@pytest.fixture
def open_mpi(skipping_if_unavailable):
    """Its prefix, and what starts a command that uses it."""
    with skipping_if_unavailable():
        prefix = conda.Packages("openmpi", ("openmpi>=5",)).install()
    # Its mpiexec listens on every interface, so it gets a network that has only the loopback one.
    alone = (
        "unshare",
        "--net",
        "--map-root-user",
        "sh",
        "-c",
        'ip link set lo up && exec "$@"',
        "-",
    )
    if refusal := run(*alone, "true").stderr:
        pytest.skip(f"no network namespace: {refusal}")
    as_root = ("OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1")
    return prefix, (*alone, "env", *as_root, f"MPI4PY_LIBMPI={prefix}/lib/libmpi.so")


@pytest.fixture(
    params=["own", *(pytest.param(it, marks=pytest.mark.exhaustive) for it in ("hydra", "openmpi"))]
)
def site(request, mpiexec, skipping_if_unavailable):
    """What starts a command with each MPI: the environment's own, and two of conda-forge's."""
    if request.param == "own":
        return ()
    if request.param == "openmpi":
        return request.getfixturevalue("open_mpi")[1]
    with skipping_if_unavailable():
        packages = conda.Packages("hydra", ("mpich>=4",))
        prefix = packages.install(lambda new: (new / "bin/mpiexec.gforker").unlink(missing_ok=True))
    return "env", f"MPI4PY_LIBMPI={prefix}/lib/libmpi.so"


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


def test_what_three_ranks_exchange(site):
    done = run(*site, *MXLOOM, "launch", "-n", 3, RANKS / "exchanges.py")
    assert (done.returncode, done.stdout) == (0, "7 checks passed\n" * 3), done.stderr


def test_sums_overlap_the_backward_pass(site):
    launch = ("env", "MXLOOM_OVERLAP=1", *MXLOOM, "launch", "-n", 3)
    done = run(*site, *launch, RANKS / "overlapping.py")
    assert (done.returncode, done.stdout, done.stderr) == (0, "7 checks passed\n" * 3, "")


@pytest.mark.parametrize(
    ("by_rank", "expected"),
    [
        ([("", "a"), ("", "a")], False),
        ([("", "a"), ("", "b")], True),
        ([("1", "a"), ("0", "a")], True),
        ([("0", "a"), ("1", "b")], False),
    ],
)
def test_sums_overlap_across_machines_unless_rank_zero_chooses(by_rank, expected):
    assert _overlaps(by_rank) is expected


@pytest.mark.parametrize("ranks", [1, 3])
def test_an_asynchronous_store(site, ranks, tmp_path):
    done = run(*site, *MXLOOM, "launch", "-n", ranks, RANKS / "asynchronous.py", "--", tmp_path)
    assert (done.returncode, done.stdout) == (0, "7 checks passed\n" * ranks), done.stderr


def test_losing_the_parameter_server_ends_the_job(mpiexec):
    done = run(*MXLOOM, "launch", "-n", 2, RANKS / "losing_the_server.py")
    assert done.returncode == 1
    assert "ended while rank 1 still needed it" in done.stderr


def rarely(*values):
    return pytest.param(*values, marks=pytest.mark.exhaustive)


@pytest.mark.parametrize(
    ("way", "status", "saying"),
    [
        ("killed", 137, "was killed by signal 9"),
        ("throws", 1, "exited with status 1"),
        ("exits", 3, "exited with status 3"),
        ("absent", 1, "ended without creating a distributed store"),
        ("refuses", 1, "exited with status 1"),
        ("vanishes", 1, "ended while rank 0 still needed it"),
        rarely("returns", 1, "ended while rank 0 still needed it"),
        rarely("throws beside its own MPI", 1, ""),
        rarely("gives up on the other's error", 1, "exited with status 1"),
        rarely("vanishes amid a push", 1, "ended while rank 0 still needed it"),
        rarely("vanishes with 137", 137, "exited with status 137"),
    ],
)
def test_a_rank_that_fails_ends_the_job_and_is_named(site, way, status, saying):
    program = RANKS / "failing.py"
    done = run(*site, *MXLOOM, "launch", "-n", 2, program, "--", way)
    assert done.returncode == status, done.stderr
    assert f"the job failed: rank 1 ({program}) {saying}" in done.stderr
    assert ("on purpose" in done.stderr) == way.startswith("throws")


def test_the_others_finish_after_a_rank_that_they_do_not_need(site):
    done = run(*site, *MXLOOM, "launch", "-n", 2, RANKS / "failing.py", "--", "vanishes unneeded")
    assert (done.returncode, done.stdout) == (0, "the rest is done\n"), done.stderr


@pytest.mark.parametrize("count", [1, 3])
def test_an_outer_job_changes_nothing_and_each_rank_may_use_every_core(site, count):
    outer = ["PMI_SIZE=1", "PMI_RANK=0", "PMI_FD=99", "OMPI_COMM_WORLD_SIZE=8", *STALE_PMIX]
    outer += ["SLURM_JOBID=7", "SLURM_NODELIST=localhost", "SLURM_STEP_NUM_TASKS=8"]
    done = run(*site, "env", *outer, *MXLOOM, "launch", "-n", count, RANKS / "size.py")
    assert done.stdout == f"{count} ranks, {CORES} cores, Slurm job 7\n" * count, done.stderr


def test_mpichs_launcher_works_inside_a_pmix_job(mpiexec):
    done = run("env", *STALE_PMIX, mpiexec, "-n", 2, *MXLOOM, "run", RANKS / "size.py")
    assert done.stdout.count("2 ranks") == 2, done.stderr


@pytest.mark.parametrize(
    ("variables", "saying"),
    [
        (["PMI_SIZE=1", "OMPI_COMM_WORLD_SIZE=2"], "OMPI_COMM_WORLD_SIZE=2 says that a launcher"),
        (["PMI_SIZE=2", "PMI_FD=99"], "PMI_FD=99 is no connection to a launcher"),
        (STALE_PMIX, "the launcher uses PMIx, but the MPICH that mpi4py has loaded does not"),
    ],
)
def test_a_launcher_that_mpi_does_not_understand_is_no_job_of_one(mpiexec, variables, saying):
    done = run("env", "UCX_TLS=self,sm", *variables, sys.executable, RANKS / "size.py")
    assert done.returncode == 1 and f"MXNetError: {saying}" in done.stderr, done.stderr


@pytest.mark.exhaustive
def test_under_open_mpis_own_launcher(mpiexec, open_mpi):
    prefix, site = open_mpi

    def job(count, *variables):
        start = (prefix / "bin/mpiexec", "--oversubscribe", "-n", count)
        return run(*site, "env", *variables, *start, *MXLOOM, "run", RANKS / "size.py")

    assert job(2, "PMI_SIZE=1").stdout.count("2 ranks") == 2
    with_mpich = ("-u", "MPI4PY_LIBMPI")
    assert "MXNetError: the launcher uses PMIx" in job(2, *with_mpich).stderr
    assert job(1, *with_mpich).stdout.startswith("1 ranks")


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


def test_launch_wants_a_rank_for_each_file():
    done = run(*MXLOOM, "launch", "-n", 1, *EXAMPLES[:2])
    assert done.returncode == 2
    assert "2 files need as many ranks" in done.stderr
