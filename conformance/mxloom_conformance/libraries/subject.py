"""The library under test, and the settings of a run."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from hypothesis.configuration import set_hypothesis_home_dir

from mxloom_conformance.libraries.checks import Checks, load_checks
from mxloom_conformance.libraries.samples import Samples
from mxloom_conformance.libraries.workplace import Workplace, oracle_command
from mxloom_generator.loader import load_library
from mxloom_generator.model import Function, Library
from mxloom_toolchain.project import Project


@dataclass(frozen=True)
class Effort:
    rounds: int
    """The sequences for each member."""
    length: int
    """The most calls that follow that member's in a sequence."""
    examples: int
    """For each of the user's rules."""
    shrink_seconds: float


EFFORTS = {
    "quick": Effort(rounds=2, length=4, examples=10, shrink_seconds=5),
    "ci": Effort(rounds=8, length=6, examples=40, shrink_seconds=10),
    "deep": Effort(rounds=40, length=12, examples=200, shrink_seconds=60),
}


@dataclass(frozen=True)
class Subject:
    folder: Path
    effort: Effort
    seed: int
    timeout: float

    def __getstate__(self) -> dict[str, object]:
        """A worker process loads the rest for itself."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def project(self) -> Project:
        return Project.at(self.folder)

    @cached_property
    def spec(self) -> Path:
        return self.project.spec.resolve()

    @cached_property
    def library(self) -> Library:
        return load_library(self.spec)

    @cached_property
    def checks(self) -> Checks:
        set_hypothesis_home_dir(self.project.folder / "build" / "hypothesis")
        return load_checks(self.spec, self.library)

    @cached_property
    def samples(self) -> Samples:
        return Samples(self.library, self.checks, self.spec, self.seed)

    @cached_property
    def members(self) -> list[Function]:
        """What the drivers serve, but for the functions that every library has."""
        functions = self.library.for_language(None).all_functions()
        own = (f for f in functions if f.owner or not f.runtime.startswith("abi."))
        return [function for function in own if not function.support]

    def oracle(self) -> Workplace:
        return Workplace(self.library, partial(oracle_command, self.project), self.timeout)
