"""`python -m mxloom_benchmarks`, which `make benchmark` runs."""

from __future__ import annotations

import os
import re
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from mxloom_benchmarks import measuring, report, with_torch
from mxloom_benchmarks.measuring import Timing
from mxloom_toolchain import oracle
from mxloom_toolchain.command import Command
from mxloom_toolchain.errors import UnavailableError
from mxloom_toolchain.languages import BINDINGS

_FOLDER = Path(__file__).parents[1]
TITLES = {
    "add": "`a + a`, 10 floats",
    "mlp": "Module step, MLP",
    "lenet": "Module step, LeNet",
    "trainer": "`Trainer.step`, 100 parameters",
    "kvstore": "Push and pull, 4 contexts",
    "resnet": "ResNet-20 inference, batch 16",
    "mobilenet": "MobileNet inference, batch 1",
    "gluon": "Hybridized Gluon step, MLP",
    "lstm": "Gluon step, LSTM",
    "small_embedding": "Sparse embedding step, 10 thousand rows",
    "large_embedding": "Sparse embedding step, a million rows",
    "import": "Start, import, first array",
}
_MODULES = {"mxloom": "mxloom", "MXNet": "mxnet", "PyTorch": "torch"}


def _interpreters(threads: int, torch_python: Path | None) -> dict[str, Command]:
    counts = ("MXLOOM_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
    os.environ.update(dict.fromkeys(counts, str(threads)))
    found = {"mxloom": Command((sys.executable,), dict(os.environ))}
    try:
        found["MXNet"] = oracle.ensure().command()
    except UnavailableError as error:
        print(f"MXNet is skipped: {error}", file=sys.stderr)
    if torch_python or find_spec("torch"):
        found["PyTorch"] = Command((str(torch_python or sys.executable),), dict(os.environ))
    else:
        print("PyTorch is skipped: it is not installed", file=sys.stderr)
    settings = {**dict.fromkeys(counts, str(threads)), "PYTHONPATH": str(_FOLDER)}
    return {name: replace(each, env={**each.env, **settings}) for name, each in found.items()}


def _worker(name: str, python: Command, work: str, fuses: bool = True) -> Command:
    """MXNet is timed with its fusion, which is faster but miscomputes residual networks."""
    env = {k: v for k, v in python.env.items() if not (fuses and k == "MXNET_SUBGRAPH_BACKEND")}
    arguments = ("-m", "mxloom_benchmarks.worker", _MODULES[name], work)
    return replace(python, argv=(*python.argv, *arguments), env=env)


def _measure(work: str, pythons: dict[str, Command], rounds: int) -> dict[str, Timing]:
    if work == "import":
        first = {"PyTorch": "import torch; torch.zeros(1)"}
        programs = {n: first.get(n, f"import {_MODULES[n]} as mx; mx.nd.zeros(1)") for n in pythons}
        commands = {n: replace(p, argv=(*p.argv, "-c", programs[n])) for n, p in pythons.items()}
        return measuring.whole_runs(commands, rounds)
    able = {n: p for n, p in pythons.items() if n != "PyTorch" or hasattr(with_torch, work)}
    timings, results = measuring.in_turns({n: _worker(n, p, work) for n, p in able.items()}, rounds)
    if work == "resnet" and "MXNet" in able:
        with measuring.started(_worker("MXNet", able["MXNet"], work, fuses=False)) as exact:
            results["MXNet"] = exact.result
    measuring.require_agreement(work, results)
    return timings


def _from_each_language(work: str, peers: dict[str, Command], rounds: int) -> dict[str, Timing]:
    commands = {}
    for name, language in BINDINGS.items():
        try:
            commands[name] = language.run_command(
                _FOLDER / "programs" / f"steps{language.suffix}", [work]
            )
        except UnavailableError as error:
            print(f"{language.title} is skipped: {error}", file=sys.stderr)
    timings, results = measuring.in_turns(commands | peers, rounds)
    measuring.require_agreement(work, {name: results[name] for name in commands})
    return timings


def main(
    works: Annotated[
        list[str] | None, typer.Argument(help=f"Some of: {', '.join(TITLES)}, languages.")
    ] = None,
    threads: Annotated[int, typer.Option(min=1)] = len(os.sched_getaffinity(0)),
    rounds: Annotated[int, typer.Option(min=2, help="The turns that each library gets.")] = 9,
    torch_python: Annotated[Path | None, typer.Option(help="A Python that has PyTorch.")] = None,
    chart: Annotated[Path | None, typer.Option(help="Draw the ratios into this file.")] = None,
) -> None:
    """Time mxloom, MXNet and PyTorch in turns, and check that their results agree."""
    works = works or [*TITLES, "languages"]
    for unknown in set(works) - {*TITLES, "languages"}:
        raise typer.BadParameter(f"there is no work '{unknown}'")
    if "resnet" in works and "MXLOOM_MODELS" not in os.environ:
        print("ResNet-20 is skipped: MXLOOM_MODELS names no folder of models", file=sys.stderr)
        works.remove("resnet")
    pythons = _interpreters(threads, torch_python)
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{next(iter(processor), 'An unnamed processor')}, {threads} threads\n")
    results = {TITLES[work]: _measure(work, pythons, rounds) for work in works if work in TITLES}
    print(report.libraries(results))
    if chart:
        report.draw(results, chart)
    if "languages" in works:
        peers = {n: _worker(n, python, "add") for n, python in pythons.items() if n == "MXNet"}
        additions = _from_each_language("add", peers, rounds)
        print(f"\n{report.languages(additions, _from_each_language('mlp', {}, rounds))}")


if __name__ == "__main__":
    typer.run(main)
