"""All the mutants of the runtime or of a binding, and a random draw from them."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from mxloom_conformance.coverage import library
from mxloom_conformance.mutation.dialects import BY_SUFFIX
from mxloom_conformance.mutation.mutants import Mutant, Mutation
from mxloom_conformance.planted.catalog import RUNTIME, folder_of

_QUOTED = re.compile(rb"""["']([\w.]+=?)["']""")
_PERL = "lib/AI/MXLoom"

STRATA: Mapping[str, Mapping[str, str]] = {
    RUNTIME: {
        "elsewhere": "backends/cuda/*.py libmxnet/* generated/libmxnet.py training/distributed/*",
        "generated": "generated/*.py",
        "operators": "operators/* backends/*.py",
        "support": "abi/*",
        "library": "*.py",
    },
    "python": {"support": "_support/*", "extras": "_extras/*", "generated": "*"},
    "perl": {
        "extras": " ".join(
            f"{_PERL}/{name}"
            for name in (
                *("RNN*", "BucketSentenceIter.pm", "TestUtils*", "Visualization*", "Function/*"),
                *("CachedOp.pm", "Confidence.pm", "DataParallelExecutorGroup.pm", "Engine.pm"),
                *("Gluon/Mouse.pm", "Logging.pm", "RunTime.pm", "Types.pm", "Base.pm"),
            )
        ),
        "idioms": f"{_PERL}/Idioms/*",
        "support": f"native/* {_PERL}/Internal/* {_PERL}/Object.pm {_PERL}/Error.pm "
        f"{_PERL}/OrderedHash.pm {_PERL}/PackedArray.pm "
        f"!{_PERL}/Internal/Signatures* !{_PERL}/Internal/Spec.pm",
        "generated": "lib/*",
    },
    "csharp": {
        "support": "MXLoom/Interop/* !MXLoom/Interop/Catalog.cs",
        "idioms": "MXLoom/Idioms/*",
        "generated": "MXLoom/* !MXLoom/obj/*",
    },
    "haskell": {
        "support": "src/MXLoom/Internal/* !*/Class* !*/Enums.hs !*/Types.hs",
        "idioms": "src/MXLoom/Idioms/*",
        "generated": "src/*",
    },
    "julia": {"support": "src/abi/*", "idioms": "src/support/* ext/*", "generated": "src/*"},
}
"""For each place, its parts. A file is in the first that has a pattern for it, and none against."""


@dataclass(frozen=True)
class Draw:
    place: str
    sizes: Mapping[str, int]
    """How many mutants each stratum has in all."""
    mutants: list[Mutant]
    """In the order of the source, so that one which contains another comes before it."""


def draw(place: str, count: int, seed: int) -> Draw:
    """Draws `count` mutants from each stratum, all of which are equally likely."""
    population: dict[str, list[tuple[str, Mutation]]] = {name: [] for name in STRATA[place]}
    for file, stratum in sources(place):
        source = (folder_of(place) / file).read_bytes()
        dialect = BY_SUFFIX[Path(file).suffix]
        population[stratum] += ((file, each) for each in dialect.mutations(source))
    mutants = []
    for stratum, found in population.items():
        chance = random.Random(f"{seed} {place} {stratum}")
        for at in sorted(chance.sample(range(len(found)), min(count, len(found)))):
            mutants.append(describe(place, stratum, *found[at]))
    return Draw(place, {name: len(found) for name, found in population.items()}, mutants)


def sources(place: str) -> Iterator[tuple[str, str]]:
    """Each file that can be mutated, and its stratum."""
    folder = folder_of(place)
    for path in sorted(path for path in folder.rglob("*") if path.suffix in BY_SUFFIX):
        file = path.relative_to(folder).as_posix()
        strata = (name for name, patterns in STRATA[place].items() if _matches(file, patterns))
        if stratum := next(strata, None):
            yield file, stratum


def describe(place: str, stratum: str, file: str, mutation: Mutation) -> Mutant:
    source = (folder_of(place) / file).read_bytes()
    head, original = source[: mutation.start], source[mutation.start : mutation.end].decode()
    names = {f.key for f in library().all_functions()} | {op.name for op in library().operators}
    quoted = (word.decode() for word in reversed(_QUOTED.findall(head)))
    member = next((word for word in quoted if word in names), None)
    return Mutant(place, stratum, file, head.count(b"\n") + 1, original, mutation, member)


def _matches(file: str, patterns: str) -> bool:
    fitting = [each for each in patterns.split() if fnmatchcase(file, each.removeprefix("!"))]
    return bool(fitting) and not any(each.startswith("!") for each in fitting)
