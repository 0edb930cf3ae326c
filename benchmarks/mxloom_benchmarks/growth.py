"""How time and memory grow with ten times the nodes, the keys or the bytes.

Each size runs in a process of its own. Time is CPU time, and memory the rise of the resident peak.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import mxloom as mx

Case = Callable[[int, str], Iterator[None]]
"""Given a size and a prefix for files, it prepares, yields, and then does what is measured."""

_WIDTH = 512
_LAYER_MEGABYTES = 4 * _WIDTH**2 / 1e6


def _chain(nodes: int) -> Any:
    top = mx.sym.var("data")
    for _ in range(nodes // 2):
        top = mx.sym.tanh(top) + top
    return top


def _unrolled(nodes: int) -> Any:
    """One node has very many outputs, one very many inputs, and a weight very many uses."""
    steps = mx.sym.split(mx.sym.var("data"), num_outputs=nodes // 2, axis=0)
    weight = mx.sym.var("weight")
    return mx.sym.add_n(
        *(mx.sym.FullyConnected(step, weight, num_hidden=4, no_bias=True) for step in steps)
    )


def _train(symbol: Any, rows: int) -> None:
    executor = symbol.simple_bind(mx.cpu(), data=(rows, 4))
    executor.forward(is_train=True)
    executor.backward(executor.outputs)


def _layers(count: int, width: int) -> Any:
    top = mx.sym.var("data")
    for number in range(count):
        top = mx.sym.FullyConnected(top, num_hidden=width, no_bias=True, name=f"fc{number}")
    return top


def build_save_and_load_a_graph(nodes: int, prefix: str) -> Iterator[None]:
    yield
    _chain(nodes).save(prefix)
    _unrolled(nodes).save(prefix + "2")
    for file in (prefix, prefix + "2"):
        mx.sym.load(file).get_internals().list_outputs()


def bind_and_train_a_chain(nodes: int, prefix: str) -> Iterator[None]:
    symbol = _chain(nodes)
    yield
    _train(symbol, 1)


def bind_and_train_a_wide_graph(nodes: int, prefix: str) -> Iterator[None]:
    symbol = _unrolled(nodes)
    yield
    _train(symbol, nodes // 2)


def record_and_differentiate(nodes: int, prefix: str) -> Iterator[None]:
    top = mx.nd.ones(4)
    top.attach_grad()
    yield
    with mx.autograd.record():
        for _ in range(nodes):
            top = mx.nd.tanh(top)
    top.backward()


def init_push_and_pull(keys: int, prefix: str) -> Iterator[None]:
    names, store = [f"key{number}" for number in range(keys)], mx.kv.create("local")
    store.set_optimizer(mx.optimizer.Adam())
    yield
    values = [mx.nd.ones(4) for _ in names]
    store.init(names, values)
    store.push(names, values)
    for name, value in zip(names, values, strict=True):
        store.pull(name, value)
    store.save_optimizer_states(prefix)
    store.load_optimizer_states(prefix)


def train_and_resume_a_trainer(parameters: int, prefix: str) -> Iterator[None]:
    yield
    net = mx.gluon.nn.HybridSequential()
    for _ in range(parameters // 2):
        net.add(mx.gluon.nn.Dense(4))
    net.initialize(ctx=[mx.cpu(0), mx.cpu(1)])
    net.hybridize()
    trainer = mx.gluon.Trainer(net.collect_params(), "adam")
    with mx.autograd.record():
        losses = [net(mx.nd.ones((1, 4), mx.cpu(device))) for device in (0, 1)]
    mx.autograd.backward(losses)
    trainer.step(2)
    net.save_parameters(prefix)
    trainer.save_states(prefix + "2")
    net.load_parameters(prefix)
    trainer.load_states(prefix + "2")


def train_and_resume_a_module(parameters: int, prefix: str) -> Iterator[None]:
    symbol = mx.sym.MakeLoss(_layers(parameters, 4))
    yield
    batches = mx.io.NDArrayIter(mx.nd.ones((2, 4)), batch_size=2)
    options: dict[str, Any] = {"label_names": None, "context": [mx.cpu(0), mx.cpu(1)]}
    module = mx.mod.Module(symbol, **options)
    module.fit(batches, eval_metric="loss", optimizer="adam", num_epoch=1)
    module.save_checkpoint(prefix, 1, save_optimizer_states=True)
    module = mx.mod.Module.load(prefix, 1, load_optimizer_states=True, **options)
    module.bind(batches.provide_data, None)
    module.init_optimizer(optimizer="adam")


def _checkpoint(megabytes: int, prefix: str) -> Callable[[], None]:
    count, weight = round(megabytes / _LAYER_MEGABYTES), mx.nd.ones((_WIDTH, _WIDTH))
    symbol, values = _layers(count, _WIDTH), {f"fc{n}_weight": weight for n in range(count)}
    return lambda: mx.model.save_checkpoint(prefix, 1, symbol, values, {})


def save_a_checkpoint(megabytes: int, prefix: str) -> Iterator[None]:
    save = _checkpoint(megabytes, prefix)
    yield
    save()


def load_arrays(megabytes: int, prefix: str) -> Iterator[None]:
    _checkpoint(megabytes, prefix)()
    yield
    mx.nd.load(f"{prefix}-0001.params")


def load_and_bind_a_module(megabytes: int, prefix: str) -> Iterator[None]:
    _checkpoint(megabytes, prefix)()
    yield
    mx.mod.Module.load(prefix, 1, label_names=None).bind([("data", (1, _WIDTH))], None)


def load_a_block(megabytes: int, prefix: str) -> Iterator[None]:
    _checkpoint(megabytes, prefix)()
    yield
    mx.gluon.SymbolBlock.imports(f"{prefix}-symbol.json", ["data"], f"{prefix}-0001.params")


_GROUPS: dict[tuple[str, int], list[Case]] = {
    ("nodes", 5_000): [
        build_save_and_load_a_graph,
        bind_and_train_a_chain,
        bind_and_train_a_wide_graph,
        record_and_differentiate,
    ],
    ("keys", 1_000): [init_push_and_pull],
    ("parameters", 1_000): [train_and_resume_a_trainer, train_and_resume_a_module],
    ("MB", 100): [save_a_checkpoint, load_arrays, load_and_bind_a_module, load_a_block],
}


def _peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024e-6


def _measure(case: Case, size: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        list(case(4, f"{folder}/imports"))
        stages = case(size, f"{folder}/model")
        next(stages)
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak resident size.
        memory, start = _peak_megabytes(), time.process_time()
        list(stages)
        return time.process_time() - start, _peak_megabytes() - memory


def _best(case: Case, size: int, rounds: int) -> list[float]:
    command = [sys.executable, __file__, case.__name__, f"--size={size}"]
    results = [json.loads(subprocess.check_output(command)) for _ in range(rounds)]
    return [min(column) for column in zip(*results, strict=True)]


def main() -> None:
    cases = {case.__name__: (case, *key) for key, group in _GROUPS.items() for case in group}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", nargs="?", choices=cases)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--size", type=int, help="print the case's seconds and MB at this size")
    options = parser.parse_args()
    if options.case and options.size:
        print(json.dumps(_measure(cases[options.case][0], options.size)))
        return
    print("| Case | Sizes | Seconds | Growth | MB | Growth |\n|---|---|---|---|---|---|")
    for case, unit, size in [cases[options.case]] if options.case else cases.values():
        small, large = (_best(case, each, options.rounds) for each in (size, 10 * size))
        seconds = f"{small[0]:.2f}, {large[0]:.2f} | {large[0] / small[0]:.1f}"
        ratio = f"{large[1] / small[1]:.1f}" if small[1] >= 1 else ""
        name, sizes = case.__name__.replace("_", " "), f"{size:,}, {10 * size:,} {unit}"
        print(f"| {name} | {sizes} | {seconds} | {small[1]:.0f}, {large[1]:.0f} | {ratio} |")


if __name__ == "__main__":
    main()
