"""`python -m mxloom_benchmarks.distributed`: two ranks compared with bare MPI and with one rank."""

from __future__ import annotations

import importlib
import math
import os
import re
import statistics
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from mxloom_benchmarks.workload import BATCH, MOMENTUM, RATE, classes, samples, seeded
from mxloom_toolchain import launcher
from mxloom_toolchain.command import Command
from mxloom_toolchain.errors import UnavailableError

mx: Any = importlib.import_module("mxloom")
Step = Callable[[], object]

_RANKS = 2
_TURN_SECONDS = 0.25
_APART = f"{BATCH} samples on each, with no exchange"
_LENET = [(20, 1, 5, 5), (20,), (50, 20, 5, 5), (50,), (500, 800), (500,), (10, 500), (10,)]
_GRADIENTS: Mapping[str, Sequence[tuple[int, ...]]] = {
    "LeNet": _LENET,
    "MLP": [(128, 784), (128,), (64, 128), (64,), (10, 64), (10,)],
    "100 small arrays": [(64, 64)] * 100,
    "20 convolutions": [(256, 128, 3, 3), (256,), (256,)] * 20,
}


def _in_turns(world: Any, steps: Mapping[str, Step], rounds: int) -> dict[str, list[float]]:
    """Seconds per step, in each round. Every rank runs as many steps as rank 0."""

    def timed(step: Step, count: int) -> float:
        world.Barrier()
        start = time.perf_counter()
        for _ in range(count):
            step()
        seconds = np.array([(time.perf_counter() - start) / count])
        # A rank that has nothing to do must leave its core idle.
        request = world.Ibcast(seconds)
        while not request.Test():
            time.sleep(0.002)
        return float(seconds[0])

    def turn(step: Step) -> float:
        """Starts with short runs, so that a busy machine cannot make the measurement take long."""
        done, spent, count = 0, 0.0, 1
        while spent < _TURN_SECONDS:
            done, spent = done + count, spent + count * timed(step, count)
            count = min(2 * count, math.ceil((_TURN_SECONDS - spent) * done / spent))
        return spent / done

    for step in steps.values():
        timed(step, 3)
    turns = [{name: turn(step) for name, step in steps.items()} for _ in range(rounds)]
    return {name: [each[name] for each in turns] for name in steps}


def _row(title: str, ours: list[float], peer: list[float], ratios: list[float]) -> str:
    times = " | ".join(f"{statistics.median(each) * 1e3:.3f} ms" for each in (ours, peer))
    spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
    return f"| {title} | {times} | {statistics.median(ratios):.2f} ({spread}) |"


def _exchange(mpi: Any, title: str, rounds: int) -> str:
    world, shapes = mpi.COMM_WORLD, _GRADIENTS[title]
    parameters = [mx.gluon.Parameter(f"p{n}", shape=shape) for n, shape in enumerate(shapes)]
    for parameter in parameters:
        parameter.initialize(mx.init.Zero())
        parameter.grad()[:] = world.rank + 1
    trainer = mx.gluon.Trainer(parameters, "sgd", kvstore="dist_sync", update_on_kvstore=False)
    trainer.allreduce_grads()
    for parameter in parameters:
        if (parameter.grad().asnumpy() != sum(range(1, world.size + 1))).any():
            raise RuntimeError(f"the sum of {parameter.name} is wrong")
        # Repeated sums of anything else would overflow.
        parameter.zero_grad()
    bare = np.full(sum(map(math.prod, shapes)), 0, np.float32)
    steps = {"ours": trainer.allreduce_grads, "bare": lambda: world.Allreduce(mpi.IN_PLACE, bare)}
    ours, peer = _in_turns(world, steps, rounds).values()
    ratios = [a / b for a, b in zip(ours, peer, strict=True)]
    return _row(f"{title}, {bare.nbytes / 1e6:.1f} MB", ours, peer, ratios)


def _lenet(kvstore: str, batch_size: int) -> Step:
    net = mx.sym.var("data")
    for filters in (20, 50):
        net = mx.sym.tanh(mx.sym.Convolution(net, kernel=(5, 5), num_filter=filters))
        net = mx.sym.Pooling(net, pool_type="max", kernel=(2, 2), stride=(2, 2))
    net = mx.sym.FullyConnected(
        mx.sym.tanh(mx.sym.FullyConnected(net, num_hidden=500)), num_hidden=10
    )
    module = mx.mod.Module(mx.sym.SoftmaxOutput(net, name="softmax"))
    shape = (batch_size, 1, 28, 28)
    module.bind([("data", shape)], [("softmax_label", shape[:1])])
    module.init_params()
    start = {name: mx.nd.array(seeded(each.shape)) for name, each in module.get_params()[0].items()}
    module.set_params(start, {})
    module.init_optimizer(kvstore, optimizer_params={"learning_rate": RATE, "momentum": MOMENTUM})
    batch = mx.io.DataBatch([mx.nd.array(samples(*shape))], [mx.nd.array(classes(batch_size, 10))])

    def step() -> None:
        module.forward_backward(batch)
        module.update()

    return step


def _training(world: Any, rounds: int) -> list[str]:
    shares = {f"{size} samples on each rank": size for size in (BATCH, BATCH // world.size)}
    steps = {title: _lenet("dist_sync", size) for title, size in shares.items()}
    # What two busy cores give on this machine, when neither waits for the other in a step.
    shares[_APART], steps[_APART] = BATCH, _lenet("local", BATCH)
    steps["alone"] = _lenet("local", BATCH) if world.rank == 0 else lambda: None
    seconds, rows = _in_turns(world, steps, rounds), []
    for title, size in shares.items():
        ours, peer = seconds[title], seconds["alone"]
        ratios = [size * world.size / BATCH * b / a for a, b in zip(ours, peer, strict=True)]
        rows.append(_row(title, ours, peer, ratios))
    return rows


def _be_a_rank(rounds: int) -> None:
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {cores[mx.kv.create("dist_sync").rank * len(cores) // _RANKS]})
    mpi: Any = importlib.import_module("mpi4py.MPI")
    lines = [
        "| Gradients | `allreduce_grads` | `Allreduce` | Ratio of times |",
        "|---|---|---|---|",
    ]
    lines += [_exchange(mpi, title, rounds) for title in _GRADIENTS]
    lines += ["", f"| LeNet step | Two ranks | One process, {BATCH} samples | Speed-up |"]
    lines += ["|---|---|---|---|", *_training(mpi.COMM_WORLD, rounds)]
    if mpi.COMM_WORLD.rank == 0:
        print("\n".join(lines))


def main(
    rounds: Annotated[int, typer.Option(min=2, help="The turns that each side gets.")] = 11,
    as_rank: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Compare a step's exchange with a bare Allreduce, and training on two ranks with one."""
    if as_rank:
        _be_a_rank(rounds)
        return
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    print(f"{next(iter(processor), 'An unnamed processor')}, {cores} cores\n", flush=True)
    argv = (
        sys.executable,
        "-m",
        "mxloom_benchmarks.distributed",
        "--as-rank",
        f"--rounds={rounds}",
    )
    env = {**os.environ, "MXLOOM_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    try:
        with launcher.started([Command(argv, env)] * _RANKS) as job:
            if failure := job.wait():
                sys.exit(f"rank {failure.rank} {failure.cause}")
    except UnavailableError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    typer.run(main)
