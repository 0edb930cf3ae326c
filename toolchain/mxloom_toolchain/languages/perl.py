"""Perl: an interpreter that can build XS modules."""

from __future__ import annotations

import shlex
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
# Translates the XS file to C, and prints the compiler and its flags.
_TRANSLATE = r"""
use Config; use ExtUtils::ParseXS;
my $parser = ExtUtils::ParseXS->new;
$parser->process_file(filename => 'Native.xs', output => $ARGV[0], prototypes => 0);
my @settings = grep /^-(D|f[\w-]+$)/, split ' ', $Config{ccflags};
print STDOUT "$_\n" for $Config{cc}, "$Config{archlibexp}/CORE", @settings;
exit $parser->report_error_count;
"""
_SOURCES = ("Native.xs", "native", "lib")


class Perl(Language):
    name = "perl"
    title = "Perl"
    suffix = ".pl"
    other_suffixes = (".t",)
    program = "perl"
    version_arguments = ("-e", _PROBE)
    oldest_version = (5, 26)
    requirement = "Perl 5.26 or later, with its headers and core modules"
    packages = Packages("perl", ("perl >=5.32", "c-compiler"))

    def run_command(self, file: Path, arguments: Sequence[str] = ()) -> Command:
        return self._perl("--", file, *arguments)

    def driver_command(self) -> Command:
        return self._perl(self.project.driver(self.name) / "driver.pl")

    def copy_driver_command(self, copy: Path, *, starts_often: bool = False) -> Command:
        self._make(copy, copy / "built")
        return self._perl(self.project.driver(self.name) / "driver.pl", copy=copy)

    def test_command(self, copy: Path | None = None) -> Command:
        return self._perl(self.project.binding(self.name) / "t" / "serve.pl", copy=copy)

    def _perl(self, *arguments: str | Path, copy: Path | None = None) -> Command:
        toolchain, built = self.toolchain(), copy / "built" if copy else self.build()
        includes = (f"-I{built / 'blib' / part}" for part in ("lib", "arch"))
        return toolchain.command(toolchain.program, *includes, *arguments)

    def build(self) -> Path:
        sources = self.project.binding(self.name)
        inputs = [sources / name for name in _SOURCES]
        return self._build("binding", inputs, lambda folder: self._make(sources, folder))

    def _make(self, sources: Path, folder: Path) -> None:
        """What MakeMaker would do. Its Makefile breaks if Perl's own path has a space or an é."""
        # Contents only: an installed wheel's folders may be read-only.
        for file in filter(Path.is_file, (sources / "lib").rglob("*")):
            copy = folder / "blib" / file.relative_to(sources)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        module = Path(*self.project.packages[self.name].split("::"), "Internal", "Native")
        shared = folder / "blib" / "arch" / "auto" / module / "Native.so"
        shared.parent.mkdir(parents=True, exist_ok=True)

        toolchain, glue = self.toolchain(), folder / "Native.c"
        translate = toolchain.command(toolchain.program, "-e", _TRANSLATE, glue, cwd=sources)
        compiler, headers, *settings = translate.check().splitlines()
        # Perl's own headers are exempt from the warnings.
        flags = [*settings, "-O2", "-Wall", "-Wextra", "-Werror", "-isystem", headers]
        linking = ("-shared", "-fPIC", "-o", shared, "-ldl")
        toolchain.command(*shlex.split(compiler), *flags, f"-I{sources}", glue, *linking).check()

    def _environment(self, program: Path, fetched: bool) -> dict[str, str]:
        if not fetched:
            return {}
        # conda-forge's Perl builds XS with the compiler and system headers of its own prefix.
        return {**path_with(program.parent), "CONDA_PREFIX": str(program.parents[1])}
