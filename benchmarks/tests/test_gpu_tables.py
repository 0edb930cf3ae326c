"""The GPU's workloads, arithmetic and refusals. Nothing here depends on a time."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from mxloom_benchmarks import gpu, measuring, streaming
from mxloom_benchmarks.measuring import Timing

# The emulator would take minutes over the real sizes.
SMALL_WORKER = """
import sys
from mxloom_benchmarks import workload
workload.BATCH = 2
from mxloom_benchmarks import networks
def narrow(make):
    unit = make.normalized_convolution
    body = make.chain(unit(4, 2, 1), make.relu(), unit(2, 2, 3, 2), make.relu(), unit(2, 8, 1))
    stem = [unit(3, 4, 7, 2), make.relu(), make.max_pooling()]
    block = make.residual(body, unit(4, 8, 1, 2))
    return make.chain(*stem, block, make.relu(), make.classifier(8, 10))
networks.RESNET50 = networks.RESNET50_ON_GPU = narrow, (2, 3, 16, 16)
from mxloom_benchmarks import streaming, worker
streaming.ELEMENTS = 4096
for device in ("cpu", "gpu"):
    worker.main("mxloom", sys.argv[1], device)
"""
IN_CI = ("mlp", "adam", "resnet50_training")


@pytest.mark.parametrize(
    "work",
    [
        pytest.param(work, marks=() if work in IN_CI else pytest.mark.exhaustive)
        for work in (*gpu.STEPS, *gpu.KERNELS)
    ],
)
def test_each_work_gives_the_cpus_result(work, gpu_settings):
    command, env = [sys.executable, "-c", SMALL_WORKER, work], {**os.environ, **gpu_settings}
    done = subprocess.run(command, input="", env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert ("emulated" in done.stderr) == (gpu_settings["MXLOOM_EMULATED_GPUS"] != "0")
    on_cpu, on_gpu = (np.array(json.loads(line)) for line in done.stdout.splitlines())
    assert on_cpu.any()
    measuring.require_agreement(work, {"the GPU": on_gpu, "the CPU": on_cpu})


@pytest.mark.cuda
def test_emulated_gpus_give_no_figure():
    env = {**os.environ, "CUDA_VISIBLE_DEVICES": "", "MXLOOM_EMULATED_GPUS": "2"}
    command = [sys.executable, "-m", "mxloom_benchmarks", "gpu"]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == 0 and "|" not in done.stdout
    assert "The GPU is skipped: gpu(0) is not available: " in done.stderr


def test_the_tables_count_bytes_and_judge_by_the_targets():
    def took(seconds):
        return Timing([seconds, seconds])

    array = streaming.ELEMENTS * 4 / 1e12  # Seconds at 1,000 GB/s.
    copy = took(2 * array)
    kernels = {"adam": took(8 * array), "addition": took(4 * array)}
    table = gpu.kernel_table({w: {"mxloom": t, "CuPy": copy} for w, t in kernels.items()})
    assert "| 875 | 1000 | 88% | met |" in table and "| 750 | 1000 | 75% | missed |" in table

    steps = {"mlp": {"mxloom": took(1), "PyTorch": took(1.4)}, "lenet": {"mxloom": took(1)}}
    slower, alone = gpu.step_table(steps).splitlines()[2:]
    assert slower.endswith("| 1.40 | 1.5 | missed |") and alone.endswith("| skipped |")
