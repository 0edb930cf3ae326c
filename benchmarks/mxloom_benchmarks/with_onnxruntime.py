"""The inference workloads in ONNX Runtime, on the graphs that PyTorch exports."""

from __future__ import annotations

import importlib
import multiprocessing
import os
import tempfile
import warnings
from functools import partial
from pathlib import Path
from typing import Any

from mxloom_benchmarks import networks, with_torch
from mxloom_benchmarks.workload import Workload, samples


def _export(architecture: networks.Architecture, shape: tuple[int, ...], file: Path) -> None:
    warnings.simplefilter("ignore")
    torch = importlib.import_module("torch")
    net, data = with_torch.published(architecture, torch).eval(), torch.tensor(samples(*shape))
    torch.onnx.export(net, (data,), file, input_names=["data"], dynamo=False)


def _prediction(
    architecture: networks.Architecture, shape: tuple[int, ...], runtime: Any
) -> Workload:
    options = runtime.SessionOptions()
    options.intra_op_num_threads = int(os.environ["OMP_NUM_THREADS"])
    with tempfile.TemporaryDirectory() as folder:
        # In a process of its own, so that PyTorch's memory does not count as ONNX Runtime's.
        file = Path(folder, "model.onnx")
        exporter = multiprocessing.Process(target=_export, args=(architecture, shape, file))
        exporter.start()
        exporter.join()
        session = runtime.InferenceSession(file, options, ["CPUExecutionProvider"])
    inputs = {"data": samples(*shape)}

    def step() -> Any:
        return session.run(None, inputs)[0]

    return Workload(step, step)


resnet50 = partial(_prediction, *networks.RESNET50)
mobilenet_v2 = partial(_prediction, *networks.MOBILENET_V2)
encoder = partial(_prediction, *networks.ENCODER)
