"""Haskell: GHC with its boot libraries."""

from __future__ import annotations

import os
from pathlib import Path

from mxloom_toolchain.command import Command
from mxloom_toolchain.conda import Packages
from mxloom_toolchain.language import Language, path_with


class Haskell(Language):
    name = "haskell"
    title = "Haskell"
    suffix = ".hs"
    program = "ghc"
    version_arguments = ("--numeric-version",)
    oldest_version = (8, 10)
    requirement = "GHC 8.10 or later"
    packages = Packages("ghc", ("ghc ==8.10.7",))

    def _environment(self, program: Path, fetched: bool) -> dict[str, str]:
        # conda-forge's GHC calls the C compiler that came with it by name.
        return path_with(program.parent) if fetched else {}

    def _finish_fetch(self, prefix: Path) -> None:
        Command((str(prefix / "bin" / "ghc-pkg"), "recache"), os.environ).check()
