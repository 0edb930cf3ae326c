"""Julia, with its standard library."""

from __future__ import annotations

from mxloom_toolchain.conda import Packages
from mxloom_toolchain.language import Language


class Julia(Language):
    name = "julia"
    title = "Julia"
    suffix = ".jl"
    program = "julia"
    oldest_version = (1, 10)
    requirement = "Julia 1.10 or later"
    packages = Packages("julia", ("julia >=1.10,<2",))
