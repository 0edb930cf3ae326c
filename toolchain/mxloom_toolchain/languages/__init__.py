"""The languages that mxloom can build and run programs in."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from mxloom_toolchain.language import Language
from mxloom_toolchain.languages.c import C
from mxloom_toolchain.languages.csharp import CSharp
from mxloom_toolchain.languages.haskell import Haskell
from mxloom_toolchain.languages.julia import Julia
from mxloom_toolchain.languages.perl import Perl
from mxloom_toolchain.languages.python import Python
from mxloom_toolchain.project import Project

BINDINGS: Mapping[str, Language] = {
    language.name: language for language in (Python(), Perl(), CSharp(), Haskell(), Julia())
}
"""The languages that have a binding and a conformance driver, by name."""

LANGUAGES: Mapping[str, Language] = {**BINDINGS, C.name: C()}
"""`BINDINGS` plus C, which uses the library's header directly."""


def languages_of(folder: Path | None) -> Mapping[str, Language]:
    """`LANGUAGES`, for the library that was generated in a folder, or else for mxloom."""
    if not folder:
        return LANGUAGES
    project = Project.at(folder)
    return {name: type(language)(project) for name, language in LANGUAGES.items()}
