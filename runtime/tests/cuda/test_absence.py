"""What is said when CuPy, the driver or a device is missing, or fails."""

from types import SimpleNamespace
from unittest.mock import Mock

import pytest

import mxloom as mx
from mxloom_runtime.backends.cuda import discovery, gpu
from mxloom_runtime.core.devices import device_of

pytestmark = pytest.mark.cuda


@pytest.fixture
def machine(monkeypatch, ran):
    """`machine(driver, cupy)` stands in for what is installed."""
    ran("with a mock of the driver or of CuPy")
    monkeypatch.delenv(discovery.EMULATION, raising=False)
    monkeypatch.setattr(gpu, "_in_use", {})

    def install(driver, cupy):
        def load(_):
            if isinstance(cupy, Exception):
                raise cupy
            return cupy

        loader = SimpleNamespace(util=SimpleNamespace(find_spec=lambda _: cupy), import_module=load)
        monkeypatch.setattr(discovery, "importlib", loader)
        monkeypatch.setattr(discovery, "_has_driver", lambda: driver)
        discovery.survey.cache_clear()

    yield install
    discovery.survey.cache_clear()


def cupy_with(devices, version="14.0.0"):
    def count():
        if isinstance(devices, str):
            raise RuntimeError(devices)
        return devices

    runtime = SimpleNamespace(getDeviceCount=count)
    return SimpleNamespace(__version__=version, cuda=SimpleNamespace(runtime=runtime), _core=Mock())


@pytest.mark.parametrize(
    ("driver", "cupy", "said"),
    [
        (True, None, r"available: CuPy is not installed \(install mxloom\[cuda12\] or"),
        (False, cupy_with(1), "available: NVIDIA's driver is not installed$"),
        (False, None, "driver is not installed, and CuPy is not installed"),
        (True, ImportError("no\n libcudart"), "CuPy cannot be loaded .*: no libcudart"),
        (True, PermissionError(13, "denied", "/home/.cupy"), r"MXLOOM_CACHE moves it.*/\.cupy"),
        (True, cupy_with(1, "13.6.0"), "CuPy 13.6.0 is older than 14"),
        (True, cupy_with("cudaErrorInsufficientDriver: old"), "driver is too old for this CuPy"),
        (True, cupy_with("cudaErrorNoDevice: none"), "the driver finds no GPU"),
    ],
)
def test_the_error_says_what_is_missing(driver, cupy, said, machine):
    machine(driver, cupy)
    assert mx.num_gpus() == 0
    uses = [
        lambda: mx.nd.zeros(1, mx.gpu(0)),
        lambda: mx.nd.ones(1).as_in_context(mx.gpu(0)),
        lambda: mx.nd.ones(1).tostype("row_sparse").copyto(mx.gpu(0)),
        lambda: mx.nd.eye(2, ctx=mx.gpu(0)),
        lambda: mx.sym.var("x").simple_bind(mx.gpu(0), x=(1,)),
    ]
    for use in uses:
        with pytest.raises(mx.MXNetError, match=said):
            use()


def test_the_error_says_which_devices_there_are(machine):
    machine(True, cupy_with(2))
    assert mx.num_gpus() == 2
    with pytest.raises(mx.MXNetError, match=r"gpu\(2\) is not .* finds only gpu\(0\) to gpu\(1\)"):
        mx.nd.zeros(1, mx.gpu(2))


def test_a_bad_count_of_emulated_gpus_is_named(machine, monkeypatch):
    machine(True, cupy_with(1))
    monkeypatch.setenv(discovery.EMULATION, "yes")
    with pytest.raises(mx.MXNetError, match="MXLOOM_EMULATED_GPUS is 'yes'"):
        mx.nd.zeros(1, mx.gpu(0))


def test_the_installed_cupy_without_a_driver_is_understood(machine):
    if discovery._has_driver():
        pytest.skip("this machine has NVIDIA's driver")
    machine(True, pytest.importorskip("cupy"))
    assert mx.num_gpus() == 0
    assert "driver is too old" in discovery.survey().obstacle


def test_a_fault_of_cuda_names_the_gpu_and_leaves_the_device_selected(devices, second):
    def fail():
        raise RuntimeError("cudaErrorLaunchFailure")

    with pytest.raises(Exception, match=r"gpu\(1\) failed: cudaErrorLaunchFailure"):
        device_of(second).call(fail)
    assert devices.current == 0


def test_a_program_on_the_cpu_never_loads_cupy(tmp_path, run_program):
    program = tmp_path / "plain.py"
    program.write_text(
        "import sys, mxloom as mx\n"
        "(mx.nd.ones(2) * 2).wait_to_read(); mx.nd.waitall()\n"
        "print([name for name in sys.modules if 'cupy' in name or 'runtime.cuda' in name])\n"
    )
    assert run_program(program).stdout == "[]\n"
