"""The results as Markdown tables and as a chart."""

from __future__ import annotations

import importlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean

from mxloom_benchmarks.measuring import Timing

Results = Mapping[str, Mapping[str, Timing]]
"""By the case's title, and then by library."""
PEERS = ("MXNet", "PyTorch")
_NETWORK_PEERS = (*PEERS, "ONNX Runtime")


def duration(timing: Timing | None) -> str:
    if not timing:
        return ""
    factor, unit = next(
        u for u in ((1, "s"), (1e3, "ms"), (1e6, "µs"), (1e9, "ns")) if timing.median * u[0] >= 1
    )
    return f"{timing.median * factor:.3g} {unit} ±{timing.spread / 2:.0%}"


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))


def _peaks(timings: Mapping[str, Timing]) -> str:
    return " / ".join(f"{t.peak_bytes / 2**20:.0f}" for t in timings.values() if t.peak_bytes)


def networks(results: Results, least_seconds: Mapping[str, float]) -> str:
    """`least_seconds` is how long each case's arithmetic takes at the processor's limit."""
    names, rows, ratios = ("mxloom", *_NETWORK_PEERS), [], []
    for title, timings in results.items():
        ours, *peers = (timing.median for timing in timings.values())
        ratios += [min(peers) / ours] if peers else []
        times = [duration(timings.get(name)) for name in names]
        ratio, share = f"{ratios[-1]:.2f}" if peers else "", f"{least_seconds[title] / ours:.0%}"
        rows.append([title, *times, ratio, share, _peaks(timings)])
    if ratios:
        rows.append(["Geometric mean", *[""] * 4, f"{geometric_mean(ratios):.2f}", "", ""])
    return table(["Work", *names, "Fastest peer ÷ mxloom", "Of the limit", "Peak MiB"], rows)


def libraries(results: Results) -> str:
    def row(title: str, timings: Mapping[str, Timing]) -> list[str]:
        ours, names = timings["mxloom"], ("mxloom", *PEERS)
        ratios = [f"{timings[p].median / ours.median:.2f}" if p in timings else "" for p in PEERS]
        return [title, *(duration(timings.get(name)) for name in names), *ratios, _peaks(timings)]

    head = ["Case", "mxloom", *PEERS, *(f"{peer} ÷ mxloom" for peer in PEERS), "Peak MiB"]
    return table(head, [row(*each) for each in results.items()])


def languages(additions: Mapping[str, Timing], steps: Mapping[str, Timing]) -> str:
    def row(name: str) -> list[str]:
        ratio = f"{additions['MXNet'].median / additions[name].median:.2f}" * ("MXNet" in additions)
        relative = f"{steps[name].median / steps['python'].median:.2f}"
        return [name, duration(additions[name]), ratio, duration(steps[name]), relative]

    return table(["From", "`a + a`", "MXNet ÷ it", "MLP step", "÷ Python's"], map(row, steps))


def hybrid(steps: Results) -> str:
    def row(network: str, timings: Mapping[str, Timing]) -> list[str]:
        module, gluon = timings["Module"], timings["Gluon"]
        return [network, duration(module), duration(gluon), f"{gluon.median / module.median:.2f}"]

    head = ["Network", "Module step", "Hybridized step", "Hybridized ÷ Module"]
    return table(head, [row(*each) for each in steps.items()])


def draw(results: Results, file: Path) -> None:
    figures = importlib.import_module("matplotlib.figure")
    style = {"svg.fonttype": "none", "svg.hashsalt": "mxloom", "font.size": 9}
    with importlib.import_module("matplotlib").rc_context(style):
        figure = figures.Figure((9, 0.5 * len(results) + 0.8), layout="constrained")
        axes = figure.subplots()
        for shift, peer in zip((-0.28, 0, 0.28), _NETWORK_PEERS, strict=True):
            found = {n + shift: t for n, t in enumerate(results.values()) if peer in t}
            ratios = [timings[peer].median / timings["mxloom"].median for timings in found.values()]
            bars = axes.barh(list(found), [r - 1 for r in ratios], 0.27, left=1, label=peer)
            axes.bar_label(bars, [f"{ratio:.2f}" for ratio in ratios], padding=2)
        axes.set_yticks(range(len(results)), [title.replace("`", "") for title in results])
        axes.set(
            xscale="log", xlabel="The peer's time over mxloom's; to the right, mxloom is faster"
        )
        ticks = (0.125, 0.25, 0.5, 1, 2, 4, 8, 16, 32)
        axes.set_xticks(ticks, map(str, ticks))
        axes.minorticks_off()
        axes.axvline(1, color="black", linewidth=0.8)
        axes.invert_yaxis()
        axes.legend(loc="lower left")
        figure.savefig(
            file, metadata={"Date": None, "Creator": None} if file.suffix == ".svg" else None
        )
