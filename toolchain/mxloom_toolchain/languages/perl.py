"""Perl: an interpreter that can build XS modules."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from pathlib import Path

from mxloom_toolchain.command import Command
from mxloom_toolchain.conda import Packages
from mxloom_toolchain.language import Language, path_with

# Minimal installations have the interpreter, but neither its headers nor these core modules.
_PROBE = """
use Config; use ExtUtils::MakeMaker; use ExtUtils::ParseXS; use JSON::PP; use Test::More ();
-e "$Config{archlibexp}/CORE/perl.h" && $Config{usedl} && $Config{ivsize} == 8 or exit 1;
printf '%vd', $^V;
"""
_PROVE = "$p = App::Prove->new; $p->process_args(@ARGV); exit !$p->run"
_SOURCES = ("Makefile.PL", "Native.xs", "native", "lib")


def _includes_of(built: Path) -> list[str]:
    return [f"-I{built / 'blib' / part}" for part in ("lib", "arch")]


class Perl(Language):
    name = "perl"
    title = "Perl"
    suffix = ".pl"
    program = "perl"
    version_arguments = ("-e", _PROBE)
    oldest_version = (5, 26)
    requirement = "Perl 5.26 or later, with its headers and core modules"
    packages = Packages("perl", ("perl >=5.32", "c-compiler"))

    def run_command(self, file: Path, arguments: Sequence[str] = ()) -> Command:
        return self._perl("--", file, *arguments)

    def driver_command(self) -> Command:
        return self._perl(self.project.driver(self.name) / "driver.pl")

    def copy_driver_command(self, copy: Path, scratch: Path) -> Command:
        built = copy / "built"
        self._make([copy / name for name in _SOURCES], built)
        toolchain = self.toolchain()
        driver = self.project.driver(self.name) / "driver.pl"
        return toolchain.command(toolchain.program, *_includes_of(built), driver)

    def test_command(self) -> Command:
        tests = self.project.binding(self.name) / "t"
        return self._perl("-MApp::Prove", "-e", _PROVE, "--", "--norc", *self._includes(), tests)

    def _perl(self, *arguments: str | Path) -> Command:
        toolchain = self.toolchain()
        return toolchain.command(toolchain.program, *self._includes(), *arguments)

    def build(self) -> Path:
        sources = [self.project.binding(self.name) / name for name in _SOURCES]
        return self._build("binding", sources, lambda folder: self._make(sources, folder))

    def _includes(self) -> list[str]:
        return _includes_of(self.build())

    def _make(self, sources: Sequence[Path], folder: Path) -> None:
        for source in sources:
            for file in source.rglob("*") if source.is_dir() else [source]:
                if file.is_file():
                    # Contents only: an installed wheel's folders may be read-only.
                    copy = folder / file.relative_to(source.parent)
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, copy)
        toolchain = self.toolchain()
        # Perl's own headers are exempt from the warnings.
        flags = "OPTIMIZE=-O2 -Wall -Wextra -Werror -isystem $(PERL_INC)"
        toolchain.command(toolchain.program, "Makefile.PL", flags, cwd=folder).check()
        toolchain.command("make", "pure_all", cwd=folder).check()

    def _environment(self, program: Path, fetched: bool) -> dict[str, str]:
        if not fetched:
            return {}
        # conda-forge's Perl builds XS with the compiler and system headers of its own prefix.
        return {**path_with(program.parent), "CONDA_PREFIX": str(program.parents[1])}
