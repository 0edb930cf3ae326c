"""Times generation, a cold build and each start: `python -m mxloom_benchmarks.tooling [PART]`."""

from __future__ import annotations

import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from mxloom_toolchain import cache

SPEC = Path(__file__).parents[2] / "spec"
MXLOOM = (sys.executable, "-m", "mxloom_cli")
# Each program prints a line once it has an array, and then waits for the end of its input.
FIRST_ARRAYS = {
    "first.py": "import mxloom as mx, sys\nmx.nd.ones(3)\nprint(flush=True)\nsys.stdin.read()\n",
    "first.pl": "use AI::MXLoom qw(mx);\nmx->nd->ones( [3] );\n$| = 1;\nprint qq{\\n};\n<STDIN>;\n",
    "first.jl": "using MXLoom\nND.ones(3)\nprintln()\nflush(stdout)\nread(stdin)\n",
}


class Seconds(NamedTuple):
    cpu: float
    wall: float

    def __str__(self) -> str:
        return f"{self.wall:6.2f} s, {self.cpu:6.2f} s of CPU"


def timed(
    command: Sequence[str | Path], env: Mapping[str, str] | None = None, runs: int = 1
) -> Seconds:
    """The best time of several runs."""

    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    cpus, walls = [], []
    for _ in range(runs):
        used, started = cpu(), time.perf_counter()
        done = subprocess.run(command, env=env, input="", capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        cpus.append(cpu() - used)
        walls.append(time.perf_counter() - started)
    return Seconds(min(cpus), min(walls))


def renamed(document: dict[str, Any], suffix: str) -> dict[str, Any]:
    """A file's operators, functions and classes under other names, over the same implementation."""
    copy = {"namespace": document.get("namespace", "")}
    for section in {"operators", "functions", "objects"} & document.keys():
        copy[section] = {}
        for name, entry in document[section].items():
            entry = {
                key: value for key, value in entry.items() if key not in ("aliases", "spelled")
            }
            if section == "operators" and "methods" in entry:
                entry["methods"] = [method + suffix for method in entry["methods"]]
            if "extends" in entry:
                entry["extends"] += suffix
            copy[section][name + suffix] = entry
    return copy


def generation(scratch: Path) -> None:
    larger = Path(shutil.copytree(SPEC, scratch / "spec"))
    for file in [each for each in larger.rglob("*.yaml") if each.parent.name != "rules"]:
        document = yaml.safe_load(file.read_bytes())
        for letter in "abcdefghi":
            text = yaml.safe_dump(renamed(document, f"zz{letter}"), sort_keys=False)
            file.with_stem(f"{file.stem}_{letter}").write_text(text)
    command = (*MXLOOM, "generate", "--out")
    cold = timed([*command, scratch / "one"], {**os.environ, "TMPDIR": str(scratch)})
    one = timed([*command, scratch / "one"], runs=3)
    ten = timed([*command, scratch / "ten", "--spec", larger])
    print(f"generate, the first time  {cold}")
    print(f"generate                  {one}")
    print(f"generate, 10 x the spec   {ten} ({ten.cpu / one.cpu:.1f} x)")


def build(scratch: Path) -> None:
    """Times a build with the cached toolchains, but without any cached build output."""
    usual = cache.root()
    (usual / "toolchains").mkdir(parents=True, exist_ok=True)
    (scratch / "cache").mkdir()
    (scratch / "cache" / "toolchains").symlink_to(usual.absolute() / "toolchains")
    env = {**os.environ, "MXLOOM_CACHE": str(scratch / "cache")}
    command = (*MXLOOM, "build", "--spec", SPEC, "--out", scratch / "built")
    print(f"cold build of everything  {timed(command, env)}")


def start(scratch: Path) -> None:
    numpy = timed([sys.executable, "-c", "import numpy"], runs=7)
    print(f"import numpy              {numpy}")
    for name, text in FIRST_ARRAYS.items():
        (scratch / name).write_text(text)
        # `mxloom run` execs the program, so the process's command line starts it directly.
        with subprocess.Popen(
            [*MXLOOM, "run", scratch / name], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as program:
            assert program.stdout and program.stdout.readline()
            argv, settings = (
                re.findall("([^\0]*)\0", Path(f"/proc/{program.pid}/{part}").read_text())
                for part in ("cmdline", "environ")
            )
        seconds = timed(argv, dict(each.split("=", 1) for each in settings), runs=7)
        print(f"{name:<25} {seconds} ({seconds.cpu / numpy.cpu:.1f} x)")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (generation, build, start)}
    for chosen in sys.argv[1:] or parts:
        if chosen not in parts:
            sys.exit(f"there is no part '{chosen}'; the parts are {', '.join(parts)}")
        with tempfile.TemporaryDirectory() as folder:
            parts[chosen](Path(folder))
