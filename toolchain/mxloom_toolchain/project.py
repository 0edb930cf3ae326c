"""A generated library: mxloom itself, or what `mxloom generate --out` made of another spec."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mxloom_toolchain import layout
from mxloom_toolchain.borrowing import site_packages
from mxloom_toolchain.errors import ToolchainError


@dataclass(frozen=True)
class Distribution:
    """What the spec says for a wheel."""

    summary: str = ""
    license: str | None = None
    authors: str | None = None
    wraps: Sequence[str] = ()
    requires: Sequence[str] = ()


@dataclass(frozen=True)
class Project:
    folder: Path
    name: str
    version: str
    runtime: str
    packages: Mapping[str, str]
    is_own: bool
    """Whether this is mxloom itself. Any other library is built into `environment`."""
    checksum: str = ""
    distribution: Distribution = Distribution()

    @staticmethod
    def at(folder: Path) -> Project:
        return _own() if folder.resolve() == layout.sources() else _read(folder, is_own=False)

    @staticmethod
    def own() -> Project:
        return _own()

    @property
    def variable(self) -> str:
        """The environment variable that names the C library."""
        return f"{self.name.upper()}_LIBRARY"

    @property
    def environment(self) -> Path:
        return self.folder / "build" / "env"

    @property
    def spec(self) -> Path:
        """A link to the spec that it was last built from."""
        return self.folder / "build" / "spec"

    @property
    def native_package(self) -> Path:
        return site_packages(self.environment) / f"{self.name}_native"

    def binding(self, language: str) -> Path:
        return self.folder / "bindings" / language

    def driver(self, language: str) -> Path:
        return self.folder / "conformance" / "drivers" / language

    def python(self) -> Path:
        return Path(sys.executable) if self.is_own else self.environment / "bin" / "python"

    def library(self) -> Path:
        if self.is_own:
            return layout.library()
        library = self.native_package / f"lib{self.name}.so"
        if not library.is_file():
            advice = f"run `mxloom build --spec DIR --out {self.folder}`"
            raise ToolchainError(f"{self.name} has not been built: {advice}")
        return library

    def headers(self) -> Path:
        return layout.headers() if self.is_own else self.library().with_name("include")


@cache
def _own() -> Project:
    return _read(layout.sources(), is_own=True)


def _read(folder: Path, is_own: bool) -> Project:
    file = folder / "bindings" / "library.json"
    try:
        fields = json.loads(file.read_text(encoding="utf-8"))
        described = {key: fields[key] for key in ("name", "version", "runtime", "packages")}
        described["checksum"] = fields.get("checksum", "")
        described["distribution"] = Distribution(**fields.get("distribution", {}))
    except (OSError, ValueError, LookupError, TypeError) as error:
        advice = f"run `mxloom generate --spec DIR --out {folder}`"
        raise ToolchainError(f"{file} is missing or damaged: {advice}") from error
    return Project(folder.resolve(), **described, is_own=is_own)
