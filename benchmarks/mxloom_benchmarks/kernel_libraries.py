"""Times convolutions beside oneDNN and XNNPACK, which the C compiler must be able to find."""

from __future__ import annotations

import tempfile
from itertools import chain
from pathlib import Path

from mxloom_benchmarks import measuring, report
from mxloom_benchmarks.contestants import FOLDER, skip, worker
from mxloom_benchmarks.convolutions import CASES
from mxloom_toolchain.command import Command
from mxloom_toolchain.errors import BuildError
from mxloom_toolchain.native import compile_c

_PROGRAMS = {
    "oneDNN": ("onednn", "-DCONVERTS=0", "-ldnnl"),
    "oneDNN, converting": ("onednn", "-DCONVERTS=1", "-ldnnl"),
    "XNNPACK": ("xnnpack", "-lXNNPACK", "-lpthreadpool"),
}


def _built(folder: Path) -> dict[str, Path]:
    programs = {}
    for number, (name, (source, *options)) in enumerate(_PROGRAMS.items()):
        flags = ("-O2", "-Wall", "-Werror", "-Wl,--no-as-needed", *options)
        file, program = FOLDER / "programs" / f"convolutions_{source}.c", folder / str(number)
        try:
            compile_c(flags, [file], program)
            programs[name] = program
        except BuildError as error:
            skip(name, error)
    return programs


def table(python: Command, threads: int, rounds: int) -> str:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        programs, values = _built(Path(folder)), Path(folder, "values")
        for title, case in CASES.items() if programs else ():
            values.write_bytes(b"".join(array.tobytes() for array in case.arrays()))
            words = list(
                map(str, (values, threads, case.channels, case.side, *chain(*case.layers)))
            )
            commands = {name: Command((str(p), *words), python.env) for name, p in programs.items()}
            commands = {"mxloom": worker("mxloom", python, title), **commands}
            timings, results = measuring.in_turns(commands, rounds)
            measuring.require_agreement(title, results)
            ours, *others = timings.values()
            ratios = [f"{each.median / ours.median:.2f}" for each in others]
            rows.append([title, report.duration(ours), *ratios])
    head = ["Layers", "mxloom", *(f"{name} ÷ mxloom" for name in programs)]
    return report.table(head, rows) if rows else ""
