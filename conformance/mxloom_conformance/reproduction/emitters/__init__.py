"""Writes sequences as programs that use a binding's public API."""

from __future__ import annotations

from collections.abc import Iterable

from mxloom_conformance.reproduction.emitters.csharp import CSharp
from mxloom_conformance.reproduction.emitters.haskell import Haskell
from mxloom_conformance.reproduction.emitters.julia import Julia
from mxloom_conformance.reproduction.emitters.perl import Perl
from mxloom_conformance.reproduction.emitters.program import write
from mxloom_conformance.reproduction.emitters.python import Python
from mxloom_conformance.reproduction.emitters.syntax import Syntax, UnwritableError
from mxloom_conformance.reproduction.sequence import Sequence

__all__ = ["SYNTAXES", "UnwritableError", "write_program"]

SYNTAXES: dict[str, type[Syntax]] = {
    syntax.language: syntax for syntax in (Python, Perl, CSharp, Haskell, Julia)
}


def write_program(language: str, sequences: Iterable[Sequence], comment: str) -> str:
    """A program that exits with status 0 only if it finds every expectation met."""
    return write(SYNTAXES[language](), sequences, comment)
