"""Fixtures for the tests of every folder."""

import gc
import os
import signal
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest

from mxloom_toolchain import oracle
from mxloom_toolchain.errors import UnavailableError
from mxloom_toolchain.languages import BINDINGS, LANGUAGES


def pytest_configure():
    # For the manual's examples, which import ONNX Runtime themselves.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    # A shell's background job ignores these, and so would the programs that tests interrupt.
    usual = {signal.SIGINT: signal.default_int_handler, signal.SIGQUIT: signal.SIG_DFL}
    for number, handler in usual.items():
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"oracle_python", "fashion_mnist"} & set(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.slow)
        if "gpu_settings" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.cuda)


def pytest_collection_finish():
    # Otherwise each full collection walks through the thousands of tests.
    gc.freeze()


@contextmanager
def _skipping_if_unavailable():
    try:
        yield
    except UnavailableError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def skipping_if_unavailable():
    """`with skipping_if_unavailable():` skips, with the reason, if a toolchain cannot be had."""
    return _skipping_if_unavailable


@pytest.fixture(scope="session")
def oracle_python():
    """MXNet 1.9.1: `.command(script, ...)`, or the interpreter `.python` and its `.env`."""
    with _skipping_if_unavailable():
        return oracle.ensure()


@pytest.fixture(
    scope="session",
    params=[
        pytest.param(name, marks=() if name == "python" else pytest.mark.slow) for name in BINDINGS
    ],
)
def language(request):
    """Each language that has a binding, with its toolchain found or fetched."""
    with _skipping_if_unavailable():
        BINDINGS[request.param].toolchain()
    return BINDINGS[request.param]


@pytest.fixture(scope="session")
def run_program():
    """Builds and runs a source file in any language, and returns the finished process."""

    def run(file, *arguments, stdin="", timeout=600):
        (chosen,) = [each for each in LANGUAGES.values() if each.suffix == Path(file).suffix]
        with _skipping_if_unavailable():
            command = chosen.run_command(Path(file), [str(argument) for argument in arguments])
        return command.capture(stdin, timeout)

    return run


@pytest.fixture
def gpu_settings(_settings_for_gpus, ran):
    """What a new process needs in its environment to have GPUs: real ones, or else two emulated."""
    is_real = _settings_for_gpus["MXLOOM_EMULATED_GPUS"] == "0"
    ran("on a GPU" if is_real else "on emulated GPUs, on the host")
    return _settings_for_gpus


@pytest.fixture(scope="session")
def _settings_for_gpus():
    probe = [sys.executable, "-c", "import mxloom as mx; mx.nd.zeros(1, mx.gpu(0))"]
    for count in ("0", "2"):
        settings = {"MXLOOM_EMULATED_GPUS": count}
        done = subprocess.run(probe, env={**os.environ, **settings}, capture_output=True, text=True)
        if not done.returncode:
            return settings
    assert "gpu(0) is not available" in done.stderr, done.stderr
    pytest.skip(done.stderr.splitlines()[-1])


@pytest.fixture(scope="session")
def published_models():
    """A folder with one folder for each published model. The project holds none of them."""
    folder = Path(os.environ.get("MXLOOM_MODELS") or Path(__file__).parents[1] / "shared/models")
    if not folder.is_dir():
        pytest.skip(f"no published models in {folder}: set MXLOOM_MODELS")
    return folder


@pytest.fixture(scope="session")
def fashion_mnist():
    """The folder of Fashion-MNIST's four gzipped IDX files."""
    folder = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))
    if not (folder / "train-images-idx3-ubyte.gz").exists():
        pytest.skip(
            f"no Fashion-MNIST in {folder}: install Debian's dataset-fashion-mnist, "
            "or set FASHION_MNIST"
        )
    return folder


@pytest.fixture
def ran(request):
    """`ran(where)` says, for the summary, where a test of the CUDA path runs."""
    return lambda where: request.node.user_properties.append(("ran", where))


def pytest_terminal_summary(terminalreporter):
    passed = terminalreporter.stats.get("passed", ())
    places = Counter(
        where for each in passed for key, where in each.user_properties if key == "ran"
    )
    if places:
        terminalreporter.section("where the CUDA tests ran")
        for where, count in sorted(places.items()):
            terminalreporter.line(f"{count:5} passed {where}")
        if "on a GPU" not in places:
            terminalreporter.line("Nothing ran on a GPU.")
