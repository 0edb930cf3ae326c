"""`python -m mxloom_benchmarks`, which `make benchmark` runs."""

from __future__ import annotations

import os
import re
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from mxloom_benchmarks import (
    arithmetic,
    gpu,
    images,
    kernel_libraries,
    measuring,
    report,
    with_onnxruntime,
    with_torch,
)
from mxloom_benchmarks.contestants import (
    FOLDER,
    MODULES,
    interpreters,
    script,
    skip,
    thread_settings,
    worker,
)
from mxloom_benchmarks.measuring import Timing
from mxloom_toolchain.command import Command
from mxloom_toolchain.errors import UnavailableError
from mxloom_toolchain.languages import BINDINGS

NETWORKS = {
    "resnet50": "ResNet-50, batch 1, 224 x 224",
    "mobilenet_v2": "MobileNetV2, batch 1, 224 x 224",
    "encoder": "Transformer encoder, 6 layers, 768 wide, 128 tokens",
    "resnet18": "Training ResNet-18, 16 x 3 x 64 x 64",
    "small_encoder": "Training an encoder, 2 layers, 256 wide, 16 x 64 tokens",
    "lstm": "Training an LSTM, 200 wide, 35 steps x 32",
    "eager_mlp": "Training an MLP eagerly, 784-128-64-10, batch 128",
}
TITLES = {
    "add": "`a + a`, 10 floats",
    "mlp": "Module step, MLP",
    "lenet": "Module step, LeNet",
    "trainer": "`Trainer.step`, 100 parameters",
    "kvstore": "Push and pull, 4 contexts",
    "resnet": "ResNet-20 inference, batch 16",
    "mobilenet": "MobileNet inference, batch 1",
    "resnet50_batch": "Gluon inference, ResNet-50, batch 16",
    "gluon": "Hybridized Gluon step, MLP",
    "gluon_lenet": "Hybridized Gluon step, LeNet",
    "small_embedding": "Sparse embedding step, 10 thousand rows",
    "large_embedding": "Sparse embedding step, a million rows",
    "csv": "One pass over a CSV file, 100,000 x 50",
    "wide_csv": "One pass over a CSV file, 10,000 x 784",
    "records": f"One pass over a record file of {images.IMAGES} JPEGs",
    "import": "Start, import, first array",
}
_KNOWN = (*NETWORKS, "networks", *TITLES, "languages", "hybrid", "libraries", "gpu")
_PARTIAL = {"PyTorch": with_torch, "ONNX Runtime": with_onnxruntime}
"""The libraries that have only some of the cases."""
_HYBRID = {"MLP": ("mlp", "gluon"), "LeNet": ("lenet", "gluon_lenet")}


def _measure(case: str, pythons: dict[str, Command], rounds: int) -> dict[str, Timing]:
    if case == "import":
        first = {"PyTorch": "import torch; torch.zeros(1)"}
        programs = {n: first.get(n, f"import {MODULES[n]} as mx; mx.nd.zeros(1)") for n in pythons}
        commands = {n: script(p, programs[n]) for n, p in pythons.items()}
        return measuring.whole_runs(commands, rounds)
    able = {n: p for n, p in pythons.items() if n not in _PARTIAL or hasattr(_PARTIAL[n], case)}
    timings, results = measuring.in_turns({n: worker(n, p, case) for n, p in able.items()}, rounds)
    if case == "resnet" and "MXNet" in able:
        with measuring.started(worker("MXNet", able["MXNet"], case, fuses=False)) as exact:
            results["MXNet"] = exact.result
    measuring.require_agreement(case, results)
    return timings


def _from_each_language(case: str, peers: dict[str, Command], rounds: int) -> dict[str, Timing]:
    commands = {}
    for name, language in BINDINGS.items():
        try:
            commands[name] = language.run_command(
                FOLDER / "programs" / f"steps{language.suffix}", [case]
            )
        except UnavailableError as error:
            skip(language.title, error)
    timings, results = measuring.in_turns(commands | peers, rounds)
    measuring.require_agreement(case, {name: results[name] for name in commands})
    return timings


def _hybrid_beside_module(network: str, python: Command, rounds: int) -> dict[str, Timing]:
    cases = dict(zip(("Module", "Gluon"), _HYBRID[network], strict=True))
    workers = {name: worker("mxloom", python, case) for name, case in cases.items()}
    return measuring.in_turns(workers, rounds)[0]


def main(
    cases: Annotated[
        list[str] | None,
        typer.Argument(help=f"Some of: {', '.join(_KNOWN)}."),
    ] = None,
    threads: Annotated[int, typer.Option(min=1)] = len(os.sched_getaffinity(0)),
    rounds: Annotated[int, typer.Option(min=2, help="The turns that each library gets.")] = 9,
    torch_python: Annotated[Path | None, typer.Option(help="A Python that has PyTorch.")] = None,
    chart: Annotated[Path | None, typer.Option(help="Draw the ratios into this file.")] = None,
) -> None:
    """Time mxloom, MXNet and PyTorch in interleaved runs, and check that their results agree."""
    cases = cases or list(_KNOWN)
    for unknown in set(cases) - set(_KNOWN):
        raise typer.BadParameter(f"there is no case '{unknown}'")
    if "resnet" in cases and "MXLOOM_MODELS" not in os.environ:
        skip("ResNet-20", "MXLOOM_MODELS names no folder of models")
        cases.remove("resnet")
    scratch = tempfile.TemporaryDirectory()
    os.environ.update(thread_settings(threads), **{images.FOLDER_VARIABLE: scratch.name})
    pythons = interpreters(
        torch_python, threads, with_mxnet=bool(set(cases) - {"hybrid", "libraries", "gpu"})
    )
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{next(iter(processor), 'An unnamed processor')}, {threads} threads")
    timings: report.Results = {}
    if chosen := [case for case in NETWORKS if case in cases or "networks" in cases]:
        limit = arithmetic.limit(threads)
        timings = {NETWORKS[case]: _measure(case, pythons, rounds) for case in chosen}
        least = {NETWORKS[case]: arithmetic.MULTIPLY_ADDS[case] / limit for case in chosen}
        print(f"The limit is {2 * limit / 1e9:.0f} GFLOP/s.\n\n{report.networks(timings, least)}")
    pythons.pop("ONNX Runtime", None)
    with scratch:
        results = {TITLES[c]: _measure(c, pythons, rounds) for c in cases if c in TITLES}
    if results:
        print(f"\n{report.libraries(results)}")
    if chart:
        report.draw({**timings, **results}, chart)
    if "languages" in cases:
        peers = {n: worker(n, python, "add") for n, python in pythons.items() if n == "MXNet"}
        additions = _from_each_language("add", peers, rounds)
        print(f"\n{report.languages(additions, _from_each_language('mlp', {}, rounds))}")
    if "hybrid" in cases:
        steps = {name: _hybrid_beside_module(name, pythons["mxloom"], rounds) for name in _HYBRID}
        print(f"\n{report.hybrid(steps)}")
    if "libraries" in cases and (
        table := kernel_libraries.table(pythons["mxloom"], threads, rounds)
    ):
        print(f"\n{table}")
    if "gpu" in cases and (tables := gpu.tables(pythons, rounds)):
        print(f"\n{tables}")


if __name__ == "__main__":
    typer.run(main)
