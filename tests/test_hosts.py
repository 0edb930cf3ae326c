"""The library inside other people's processes: lifetimes, threads, interrupts and exits.

`hosts/` has the same scenarios in each language. With `-s`, the long forms print their figures.
"""

import dataclasses
import random
import re
import resource
import signal
import subprocess
import threading
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

import pytest

from mxloom_toolchain.languages import BINDINGS

PROGRAMS = Path(__file__).with_name("hosts")
WORKERS = 8
# Pools of threads are among the things that must not disturb a host.
THREADED = {"JULIA_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "2", "MXLOOM_NUM_THREADS": "2"}


def quick_and_long(quick, long):
    return pytest.mark.parametrize(
        "count", [quick, pytest.param(long, marks=pytest.mark.exhaustive)]
    )


@pytest.fixture(scope="module")
def host(language):
    return scenarios_of(language)


def scenarios_of(language):
    """Gives the command that runs a scenario."""
    program = language.run_command(PROGRAMS / f"host{language.suffix}")
    if language.name == "julia":  # Most of its time would go into compiling the scenarios.
        program = dataclasses.replace(program, argv=(program.argv[0], "-O0", *program.argv[1:]))

    def command(scenario, count, **env):
        argv = (*program.argv, scenario, str(count))
        return dataclasses.replace(program, argv=argv, env={**program.env, **env})

    return command


def reported(command, status=0, timeout=300):
    """What the program printed after each first word. It must print nothing to standard error."""
    done = command.capture(timeout=timeout)
    # GHC writes this for a callback that is running when another thread ends the program.
    noise = re.sub(r".*wrapInvoke: interrupted\n", "", done.stderr)
    assert (done.returncode, noise) == (status, ""), done.stdout + done.stderr
    found = defaultdict(list)
    for name, *words in map(str.split, done.stdout.splitlines()):
        found[name] += words
    if "skipped" in found:
        pytest.skip(" ".join(found["skipped"]))
    return found


@contextmanager
def running(command):
    with subprocess.Popen(
        command.argv,
        env=command.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell has its background jobs ignore Ctrl-C, and their children would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


@quick_and_long(500, 100_000)
def test_training_without_disposal_leaves_nothing(host, count):
    """Every 20th step also drops a store and a trainer whose callbacks hold arrays."""
    found = reported(host("steps", count), timeout=1100)
    before, after = found["handles"]
    megabytes = [int(pages) * resource.getpagesize() >> 20 for pages in found["pages"]]
    print(f"handles {before} and {after}; MB after each tenth: {megabytes}")
    assert after == before
    # A collector takes a while to reach its level, and 200 bytes for each step are 10 MB.
    if count >= 100_000:
        assert max(megabytes[5:]) - max(megabytes[:5]) < 10


@quick_and_long(20, 1000)
def test_eight_threads_get_the_serial_results_and_lose_no_push(host, language, count):
    """They go first, so that they also race to start the library and to load its parts."""
    found = reported(host("threads", count, **THREADED))
    assert found["together"] == found["alone"] and len(set(found["alone"])) == WORKERS
    stores = 0 if language.name == "perl" else 2
    assert list(map(float, found["pushed"])) == [WORKERS * count] * stores


@quick_and_long(2, 100)
def test_a_caught_interrupt_stops_fit_and_score_and_the_model_lives_on(host, count):
    """One epoch would take minutes, and has no callback except in C#."""
    pauses, delays = random.Random(0), []
    with running(host("interrupt", count, **THREADED)) as process:
        for _ in range(count):
            assert process.stdout.readline() == "ready\n", process.stderr.read()
            time.sleep(pauses.uniform(0.2, 0.3))
            start = time.monotonic()
            process.send_signal(signal.SIGINT)
            assert process.stdout.readline() == "interrupted\n", process.stderr.read()
            delays.append(time.monotonic() - start)
        name, accuracy = process.stdout.read().split()
        assert (name, float(accuracy), process.wait()) == ("accuracy", 1, 0)
    print(f"seconds to stop: median {sorted(delays)[count // 2]:.3f}, most {max(delays):.3f}")


def test_an_uncaught_interrupt_ends_the_program(host):
    with running(host("interrupt", 1, **THREADED)) as process:
        assert process.stdout.readline() == "ready\n", process.stderr.read()
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        assert process.wait() in (-signal.SIGINT, 128 + signal.SIGINT)


@quick_and_long(1, 20)
def test_exit_with_live_objects_while_threads_compute(host, count):
    for _ in range(count):
        assert not reported(host("leave", 3, **THREADED))


@quick_and_long(5, 200)
@pytest.mark.parametrize("name", ["python", pytest.param("perl", marks=pytest.mark.slow)])
def test_a_child_trains_on_although_threads_computed_at_the_fork(
    name, count, skipping_if_unavailable
):
    with skipping_if_unavailable():
        found = reported(scenarios_of(BINDINGS[name])("forks", count, **THREADED))
    assert found["status"] == ["0"] * count
    assert found["child"] == found["parent"] and len(set(found["child"])) > 1


def test_exit_does_not_wait_for_a_long_product():
    command = scenarios_of(BINDINGS["python"])("leave_amid_product", 8000, **THREADED)
    assert reported(command, status=3, timeout=60) == {"written": ["last"]}


@quick_and_long(2500, 9000)
def test_a_fork_waits_for_a_product_however_long(count):
    command = scenarios_of(BINDINGS["python"])("fork_amid_product", count, **THREADED)
    assert reported(command) == {"status": ["0"]}


def test_exit_from_a_nested_callback(host):
    assert not reported(host("leave_from_callback", 7, **THREADED), status=7)


def test_a_callback_that_recurses_without_end_is_refused(host):
    found = reported(host("recurse", 0))
    assert "too deeply" in " ".join(found["refused"]) and float(*found["sum"]) == 3
