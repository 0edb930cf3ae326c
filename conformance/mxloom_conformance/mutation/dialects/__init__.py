"""For each programming language, where its source can be mutated and how a switch is written."""

from __future__ import annotations

from collections.abc import Mapping

from mxloom_conformance.mutation.dialects.base import Dialect
from mxloom_conformance.mutation.dialects.c import C
from mxloom_conformance.mutation.dialects.csharp import CSharp
from mxloom_conformance.mutation.dialects.haskell import Haskell
from mxloom_conformance.mutation.dialects.julia import Julia
from mxloom_conformance.mutation.dialects.perl import Perl
from mxloom_conformance.mutation.dialects.python import Python

BY_SUFFIX: Mapping[str, Dialect] = {
    ".py": Python(),
    ".pm": Perl(),
    ".h": C(),
    ".cs": CSharp(),
    ".hs": Haskell(),
    ".jl": Julia(),
}
