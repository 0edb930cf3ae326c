"""The GPU tables: networks compared with PyTorch, and kernels with a memory copy."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from mxloom_benchmarks import measuring, report
from mxloom_benchmarks.contestants import script, skip, worker
from mxloom_benchmarks.measuring import Timing
from mxloom_benchmarks.streaming import ARRAYS_MOVED, ELEMENTS
from mxloom_toolchain import health
from mxloom_toolchain.command import Command
from mxloom_toolchain.errors import UnavailableError

STEPS = {
    "mlp": ("Module step, MLP", 1.5),
    "lenet": ("Module step, LeNet", 1.5),
    "resnet50": ("ResNet-50, batch 1, 224 x 224", 1.0),
    "resnet50_inference": ("ResNet-50, batch 32, 224 x 224", 1.0),
    "resnet50_training": ("Training ResNet-50, batch 32, 224 x 224", 1.0),
}
"""Each case's title, and the target for PyTorch's time over mxloom's."""
KERNELS = {
    "relu": "`relu`",
    "addition": "`elemwise_add`",
    "momentum": "SGD with momentum, 64 weights",
    "adam": "Adam, 64 weights",
}
_KERNEL_TARGET = 0.8
_NAME_THE_GPU = "import cupy; print(cupy.cuda.runtime.getDeviceProperties(0)['name'].decode())"


def tables(pythons: Mapping[str, Command], rounds: int) -> str | None:
    try:
        health.count_gpus()
    except UnavailableError as error:
        skip("The GPU", error)
        return None
    ours = pythons["mxloom"]
    # The emulator's times would say nothing of a GPU.
    ours = replace(ours, env={**ours.env, "MXLOOM_EMULATED_GPUS": "0"})
    trainers = {"mxloom": ours}
    if torch := pythons.get("PyTorch"):
        if script(torch, "import torch; assert torch.cuda.is_available()").capture().returncode:
            skip("PyTorch on the GPU", "this build of it finds none")
        else:
            trainers["PyTorch"] = torch
    steps = {case: _time_step(case, trainers, rounds) for case in STEPS}
    kernels = {case: _time_kernel(case, ours, rounds) for case in KERNELS}
    return f"{script(ours, _NAME_THE_GPU).check()}\n{step_table(steps)}\n\n{kernel_table(kernels)}"


def _time_step(case: str, pythons: Mapping[str, Command], rounds: int) -> dict[str, Timing]:
    workers = {name: worker(name, python, case, "gpu") for name, python in pythons.items()}
    timings, results = measuring.in_turns(workers, rounds)
    measuring.require_agreement(case, {**results, "the CPU": _on_cpu(case, pythons["mxloom"])})
    return timings


def _time_kernel(case: str, python: Command, rounds: int) -> dict[str, Timing]:
    pairs = (("mxloom", case), ("CuPy", "copy"))
    workers = {name: worker(name, python, its_work, "gpu") for name, its_work in pairs}
    timings, results = measuring.in_turns(workers, rounds)
    measuring.require_agreement(
        case, {"mxloom": results["mxloom"], "the CPU": _on_cpu(case, python)}
    )
    return timings


def _on_cpu(case: str, python: Command) -> object:
    with measuring.started(worker("mxloom", python, case)) as reference:
        return reference.result


def step_table(results: report.Results) -> str:
    def row(case: str, timings: Mapping[str, Timing]) -> list[str]:
        ours, theirs = timings["mxloom"], timings.get("PyTorch")
        title, target = STEPS[case]
        cells = [title, report.duration(ours), report.duration(theirs)]
        if not theirs:
            return [*cells, "", str(target), "skipped"]
        ratio = theirs.median / ours.median
        return [*cells, f"{ratio:.2f}", str(target), _verdict(ratio, target)]

    head = ["Case", "mxloom", "PyTorch", "PyTorch ÷ mxloom", "Target", "Result"]
    return report.table(head, [row(*each) for each in results.items()])


def kernel_table(results: report.Results) -> str:
    def row(case: str, timings: Mapping[str, Timing]) -> list[str]:
        ours, copy = _bandwidth(case, timings["mxloom"]), _bandwidth("copy", timings["CuPy"])
        cells = [KERNELS[case], report.duration(timings["mxloom"]), f"{ours:.0f}", f"{copy:.0f}"]
        return [*cells, f"{ours / copy:.0%}", _verdict(ours / copy, _KERNEL_TARGET)]

    head = ["Kernel", "Time", "GB/s", "A copy's GB/s", "Share", f"Target of {_KERNEL_TARGET:.0%}"]
    return report.table(head, [row(*each) for each in results.items()])


def _bandwidth(case: str, timing: Timing) -> float:
    return ARRAYS_MOVED[case] * ELEMENTS * 4 / timing.median / 1e9


def _verdict(figure: float, target: float) -> str:
    return "met" if figure >= target else "missed"
