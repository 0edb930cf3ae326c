"""Builds one copy of the product that holds all the mutants of a language."""

from __future__ import annotations

import dataclasses
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from mxloom_conformance.mutation import switchboard
from mxloom_conformance.mutation.dialects import BY_SUFFIX
from mxloom_conformance.mutation.mutants import Mutant
from mxloom_conformance.mutation.weaving import Woven, weave
from mxloom_conformance.planted.catalog import folder_of
from mxloom_conformance.planted.copies import copy_sources, overwrite
from mxloom_conformance.protocol.process import DEFAULT_TIMEOUT, DriverError, DriverProcess
from mxloom_toolchain.command import Command
from mxloom_toolchain.errors import BuildError
from mxloom_toolchain.languages import BINDINGS

_READERS = Path(__file__).with_name("readers")
_POSITION = re.compile(
    r"(?P<file>[\w/.]+\.(?:cs|hs|h|jl|pm|py))"
    r'(?:[:(]|"?,? line )(?P<line>\d+)(?:[:,](?P<column>\d+))?(?P<rest>.*)'
)


def build(
    language: str, mutants: Sequence[Mutant], copy: Path, switches: Path
) -> tuple[Command, Callable[[], Command], set[int]]:
    """The driver, what builds the binding's own tests, and the numbers of the invalid mutants."""
    folders = copy_sources(language, copy)
    files: dict[Path, dict[int, Mutant]] = defaultdict(dict)
    for number, mutant in enumerate(mutants):
        files[folders[mutant.place] / mutant.file][number] = mutant
    invalid: set[int] = set()
    woven = {path: _write(language, path, held, invalid) for path, held in files.items()}
    # A mutant may lose a path, and must then neither download nor write among the user's files.
    (home := copy.with_name("home")).mkdir()
    settings = dict.fromkeys(("HOME", "MXNET_HOME", "TMPDIR"), str(home))
    settings |= {"MXNET_GLUON_REPO": "nowhere", switchboard.VARIABLE: str(switches)}
    # The driver starts often, so Python keeps its bytecode.
    settings |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(home / "bytecode")}
    settings |= _add_reader(language, copy)

    def confined(command: Command) -> Command:
        return dataclasses.replace(command, env={**command.env, **settings}, cwd=home)

    while True:
        try:
            command = confined(BINDINGS[language].copy_driver_command(copy, starts_often=True))
            # An interpreter finds its errors only now.
            DriverProcess(command, DEFAULT_TIMEOUT).finish()
        except (BuildError, DriverError) as error:
            message = f"{error}\n{error.stderr}" if isinstance(error, DriverError) else str(error)
            if not (blamed := set(_blamed(message, woven))):
                raise BuildError(f"the copy fails with every mutant off: {message}") from error
            invalid |= blamed
            for path, held in files.items():
                if blamed.intersection(held):
                    woven[path] = _write(language, path, held, invalid)
        else:
            return command, lambda: confined(BINDINGS[language].test_command(copy)), invalid


def _write(language: str, path: Path, held: Mapping[int, Mutant], invalid: set[int]) -> Woven:
    any_one = next(iter(held.values()))
    source = (folder_of(any_one.place) / any_one.file).read_bytes()
    mutations = {number: each.mutation for number, each in held.items() if number not in invalid}
    woven = weave(source, BY_SUFFIX[path.suffix], mutations) if mutations else Woven(source, [])
    overwrite(path, _with_reader(woven.source) if language == "julia" else woven.source)
    return woven


def _blamed(message: str, woven: Mapping[Path, Woven]) -> Iterator[int]:
    for found in _POSITION.finditer(message):
        # GHC and GCC also name the places of related definitions.
        if found["file"].endswith((".hs", ".h")) and "error" not in found["rest"]:
            continue
        for path, file in woven.items():
            if file.insertions and f"/{path}".endswith(_tail(found["file"])):
                yield file.blame(int(found["line"]), int(found["column"] or 1))
                if not found["column"]:
                    # The rest of an interpreter's message is a stack trace.
                    return


def _tail(file: str) -> str:
    """The end of a path, which a build may have reached through another folder."""
    return "/" + re.split(r"(?:^|/)(?:copy|src|lib|native)/", file)[-1].lstrip("/")


def _add_reader(language: str, copy: Path) -> dict[str, str]:
    """Adds the code that reads the switches, and gives the variables that load it."""
    match language:
        case "python":
            shutil.copyfile(_READERS / "sitecustomize.py", copy / "sitecustomize.py")
        case "perl":
            shutil.copyfile(_READERS / "switches.h", copy / "native" / "switches.h")
            shutil.copyfile(_READERS / "Switches.pm", copy / "lib" / "Switches.pm")
            return {"PERL5OPT": f"{os.environ.get('PERL5OPT', '')} -MSwitches"}
        case "csharp":
            shutil.copyfile(_READERS / "Switches.cs", copy / "MXLoom" / "Switches.cs")
        case "haskell":
            shutil.copyfile(_READERS / "Switches.hs", copy / "src" / "Switches.hs")
            (cabal,) = copy.glob("*.cabal")
            listed = cabal.read_bytes().replace(b"other-modules:", b"other-modules: Switches", 1)
            cabal.write_bytes(listed)
        case "julia":
            for file in copy.rglob("*.jl"):
                file.write_bytes(_with_reader(file.read_bytes()))
    return {}


def _with_reader(source: bytes) -> bytes:
    """Makes each Julia module include the reader, on a line that is there already."""
    reader = str(_READERS / "switches.jl").encode()
    source = re.sub(
        rb"(?m)^module \w+$", lambda m: b'%b; include(raw"%b")' % (m[0], reader), source
    )
    # The binding itself never omits an argument.
    omitting = b"; encode(::Encoder, ::Val{:omitted})::Value = tagged(DEFAULT_TAG)"
    return re.sub(rb'(?m)^include\("abi/values.jl"\)$', lambda m: m[0] + omitting, source)
