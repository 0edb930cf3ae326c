"""Perl: an interpreter that can build XS modules."""

from __future__ import annotations

from pathlib import Path

from mxloom_toolchain.conda import Packages
from mxloom_toolchain.language import Language, path_with

# Minimal installations have the interpreter, but neither its headers nor these core modules.
_PROBE = """
use Config; use ExtUtils::MakeMaker; use ExtUtils::ParseXS; use JSON::PP; use Test::More ();
-e "$Config{archlibexp}/CORE/perl.h" && $Config{usedl} && $Config{ivsize} == 8 or exit 1;
printf '%vd', $^V;
"""


class Perl(Language):
    name = "perl"
    title = "Perl"
    suffix = ".pl"
    program = "perl"
    version_arguments = ("-e", _PROBE)
    oldest_version = (5, 26)
    requirement = "Perl 5.26 or later, with its headers and core modules"
    packages = Packages("perl", ("perl >=5.32", "c-compiler"))

    def _environment(self, program: Path, fetched: bool) -> dict[str, str]:
        if not fetched:
            return {}
        # conda-forge's Perl builds XS with the compiler and system headers of its own prefix.
        return {**path_with(program.parent), "CONDA_PREFIX": str(program.parents[1])}
