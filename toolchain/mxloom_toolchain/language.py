"""What mxloom needs from each language: a toolchain, and commands that use its binding."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from mxloom_toolchain import cache, layout
from mxloom_toolchain.command import Command
from mxloom_toolchain.conda import Packages
from mxloom_toolchain.errors import BuildError, UnavailableError
from mxloom_toolchain.project import Project

_PROBE_SECONDS = 60


def path_with(folder: Path) -> dict[str, str]:
    """The setting that puts a folder first on PATH."""
    return {"PATH": f"{folder}{os.pathsep}{os.environ.get('PATH', os.defpath)}"}


@dataclass(frozen=True)
class Toolchain:
    program: Path
    version: str
    fetched: bool = False
    env: Mapping[str, str] = field(default_factory=dict)
    """What the program needs on top of the user's environment."""
    project: Project = field(default_factory=Project.own)

    def command(
        self, *argv: str | Path, env: Mapping[str, str] | None = None, cwd: Path | None = None
    ) -> Command:
        """A command that runs in this toolchain's environment, with the library's path set."""
        library = {self.project.variable: str(self.project.library())}
        whole = {**os.environ, **self.env, **library, **(env or {})}
        return Command(tuple(map(str, argv)), whole, cwd)


class Language:
    """A subclass describes its toolchain, and overrides the three `_command` methods.

    Those methods fetch and build what their command needs, and raise `ToolchainError` if they
    cannot.
    """

    name: ClassVar[str]
    """As in `bindings/<name>` and `--language <name>`."""
    title: ClassVar[str]
    suffix: ClassVar[str]
    other_suffixes: ClassVar[tuple[str, ...]] = ()
    program: ClassVar[str]
    """The compiler or interpreter, as it is called on PATH."""
    version_arguments: ClassVar[tuple[str, ...]] = ("--version",)
    """Arguments that print the program's version, and fail if the program is unusable."""
    oldest_version: ClassVar[tuple[int, ...]] = ()
    requirement: ClassVar[str]
    """What to install by hand."""
    packages: ClassVar[Packages | None] = None
    fetched_folder: ClassVar[str] = "bin"
    """The program's folder within the fetched packages."""
    embeds_python: ClassVar[bool] = True

    def __init__(self, project: Project | None = None) -> None:
        self._project = project
        self._toolchain: Toolchain | None = None

    @property
    def project(self) -> Project:
        return self._project or Project.own()

    def build(self) -> Path:
        """Build the binding, and return the path that programs import or link against."""
        return self.project.library()

    def run_command(self, file: Path, arguments: Sequence[str] = ()) -> Command:
        """Runs a user's source file against the binding, in the user's current folder."""
        raise UnavailableError(f"mxloom cannot run {self.title} programs")

    def driver_command(self) -> Command:
        """Starts the conformance driver."""
        raise UnavailableError(f"there is no conformance driver for {self.title}")

    def copy_driver_command(self, copy: Path, *, starts_often: bool = False) -> Command:
        """Starts the driver on a modified copy of the binding.

        The copy is built in place, never in the cache. After a build has failed, the copy may
        be corrected and built again. With `starts_often`, a longer build may buy a faster start.
        """
        raise UnavailableError(f"mxloom cannot build a copy of the {self.title} binding")

    def test_command(self, copy: Path | None = None) -> Command:
        """Runs the binding's own tests, and exits with 0 if they pass.

        With the further argument `--serve`, the conformance suite asks for each in turn. `copy`
        is one that `copy_driver_command` has built with `starts_often`.
        """
        raise UnavailableError(f"there are no tests of the {self.title} binding")

    def find(self) -> Toolchain | None:
        """A usable toolchain on PATH or in the cache. Nothing is fetched."""
        if (on_path := shutil.which(self.program)) and (found := self._probe(Path(on_path))):
            return found
        prefix = self.packages.installed() if self.packages else None
        return self._probe_fetched(prefix) if prefix else None

    def toolchain(self) -> Toolchain:
        """A usable toolchain, which is fetched if there is none."""
        if not self._toolchain:
            if self.embeds_python:
                layout.require_libpython()
            self._toolchain = self.find() or self.fetch()
        return self._toolchain

    def fetch(self) -> Toolchain:
        """The toolchain from conda-forge, whatever is on PATH."""
        if not self.packages:
            raise UnavailableError(f"{self.title} needs {self.requirement}")
        try:
            prefix = self.packages.install(self._finish_fetch)
        except UnavailableError as error:
            raise UnavailableError(f"{self.title} needs {self.requirement}; {error}") from error
        if found := self._probe_fetched(prefix):
            return found
        raise UnavailableError(
            f"{self.title} needs {self.requirement}; the one in {prefix} does not run here"
        )

    def _build(
        self, what: str, inputs: Sequence[Path | str], make: Callable[[Path], object]
    ) -> Path:
        """A cached build folder, keyed by this toolchain and the contents of `inputs`."""
        toolchain = self.toolchain()
        key = cache.content_key(str(toolchain.program), toolchain.version, *inputs)
        entry = f"builds/{self.name}/{what}-{key}"
        return cache.ensure(entry, f"Building the {self.title} {what}", make)

    def _environment(self, program: Path, fetched: bool) -> dict[str, str]:
        """What the program needs on top of the user's environment."""
        return {}

    def _finish_fetch(self, prefix: Path) -> None:
        """Post-install steps for newly fetched packages."""

    def _probe_fetched(self, prefix: Path) -> Toolchain | None:
        return self._probe(prefix / self.fetched_folder / self.program, fetched=True)

    def _probe(self, program: Path, fetched: bool = False) -> Toolchain | None:
        env = self._environment(program, fetched)
        probe = Command((str(program), *self.version_arguments), {**os.environ, **env})
        try:
            version = re.search(r"\d+(\.\d+)+", probe.check(_PROBE_SECONDS))
        except BuildError:
            return None
        if not version or tuple(map(int, version[0].split("."))) < self.oldest_version:
            return None
        return Toolchain(program, version[0], fetched, env, self.project)
