"""C#: the .NET SDK."""

from __future__ import annotations

from pathlib import Path

from mxloom_toolchain.conda import Packages
from mxloom_toolchain.language import Language


class CSharp(Language):
    name = "csharp"
    title = "C#"
    suffix = ".cs"
    program = "dotnet"
    oldest_version = (8,)
    requirement = "the .NET SDK, version 8 or later"
    packages = Packages("dotnet", ("dotnet-sdk >=8", "dotnet >=8"))
    fetched_folder = "lib/dotnet"

    def _environment(self, program: Path, fetched: bool) -> dict[str, str]:
        quiet = {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_NOLOGO": "1"}
        if not fetched:
            return quiet
        # conda-forge's build would otherwise look for a tracing library that it does not ship.
        return {**quiet, "DOTNET_ROOT": str(program.parent), "DOTNET_LTTNG": "0"}
