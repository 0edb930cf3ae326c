"""The commands that start each library's worker."""

from __future__ import annotations

import os
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from mxloom_toolchain import oracle
from mxloom_toolchain.command import Command
from mxloom_toolchain.errors import UnavailableError

FOLDER = Path(__file__).parents[1]
MODULES = {"mxloom": "mxloom", "MXNet": "mxnet", "PyTorch": "torch", "CuPy": "cupy"}
MODULES["ONNX Runtime"] = "onnxruntime"
_THREAD_COUNTS = (
    "MXLOOM_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
)


def skip(what: str, reason: object) -> None:
    print(f"{what} is skipped: {reason}", file=sys.stderr)


def thread_settings(threads: int) -> dict[str, str]:
    return dict.fromkeys(_THREAD_COUNTS, str(threads))


def interpreters(torch_python: Path | None, threads: int, with_mxnet: bool) -> dict[str, Command]:
    found = {"mxloom": Command((sys.executable,), dict(os.environ))}
    try:
        if with_mxnet:
            found["MXNet"] = oracle.ensure().command()
    except UnavailableError as error:
        skip("MXNet", error)
    if torch_python or find_spec("torch"):
        private = {**os.environ, "ORT_DISABLE_TELEMETRY": "1"}
        found["PyTorch"] = Command((str(torch_python or sys.executable),), private)
        if script(found["PyTorch"], "import onnx, onnxruntime").capture().returncode == 0:
            found["ONNX Runtime"] = found["PyTorch"]
        else:
            skip("ONNX Runtime", "it or onnx is not installed beside PyTorch")
    else:
        skip("PyTorch", "it is not installed")
    # MXNet's environment defaults to one thread, which would make the comparison unfair.
    settings = {"PYTHONPATH": str(FOLDER), **thread_settings(threads)}
    return {name: replace(each, env={**each.env, **settings}) for name, each in found.items()}


def script(python: Command, text: str) -> Command:
    return replace(python, argv=(*python.argv, "-c", text))


def worker(
    name: str, python: Command, case: str, device: str = "cpu", fuses: bool = True
) -> Command:
    """MXNet is timed with its fusion, which is faster but miscomputes residual networks."""
    env = {k: v for k, v in python.env.items() if not (fuses and k == "MXNET_SUBGRAPH_BACKEND")}
    arguments = ("-m", "mxloom_benchmarks.worker", MODULES[name], case, device)
    return replace(python, argv=(*python.argv, *arguments), env=env)
