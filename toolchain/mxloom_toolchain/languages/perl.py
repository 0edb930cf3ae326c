"""Perl: an interpreter that can build XS modules."""

from __future__ import annotations

from mxloom_toolchain.conda import Packages
from mxloom_toolchain.language import Language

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
    packages = Packages("perl", ("perl >=5.32",))
