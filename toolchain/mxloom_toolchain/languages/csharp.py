"""C#: the .NET SDK."""

from __future__ import annotations

import functools
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from mxloom_toolchain.command import Command
from mxloom_toolchain.conda import Packages
from mxloom_toolchain.language import Language, Toolchain

_PROGRAM_PROJECT = """\
<Project Sdk="{sdk}">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <Nullable>enable</Nullable>
    <ImplicitUsings>enable</ImplicitUsings>
    <AllowUnsafeBlocks>true</AllowUnsafeBlocks>
    <UseAppHost>false</UseAppHost>
    <TreatWarningsAsErrors>{strict}</TreatWarningsAsErrors>
  </PropertyGroup>
  <ItemGroup>
    <Reference Include="{binding}" />
    <Compile Include="{sources}" />
  </ItemGroup>
</Project>
"""
_NO_PACKAGE_SOURCES = "<configuration><packageSources><clear /></packageSources></configuration>"
_BUILD_FLAGS = (
    *("--configuration=Release", "--disable-build-servers", "--verbosity=quiet"),
    # Settings in a folder above the cache are for the user's own projects.
    *("-p:ImportDirectoryBuildProps=false", "-p:ImportDirectoryBuildTargets=false"),
    "-p:EnableSourceControlManagerQueries=false",
    # Analyzers take as long as the compiler, and do not change the output.
    "-p:RunAnalyzers=false",
)


def escaped(path: Path) -> str:
    """Escapes punctuation, most of which is special to MSBuild or to XML."""
    return re.sub(r"""[%$@;?*'"<>&]""", lambda match: f"%{ord(match[0]):02X}", str(path.absolute()))


def _uses_aspnet(file: Path) -> bool:
    return bool(re.search(rb"\busing Microsoft\.AspNetCore\b", file.read_bytes()))


def _project(binding: Path, files: Sequence[Path], strict: bool = False) -> str:
    return _PROGRAM_PROJECT.format(
        sdk="Microsoft.NET.Sdk.Web" if any(map(_uses_aspnet, files)) else "Microsoft.NET.Sdk",
        strict=str(strict).lower(),
        binding=escaped(binding),
        sources=";".join(map(escaped, files)),
    )


class CSharp(Language):
    name = "csharp"
    title = "C#"
    suffix = ".cs"
    program = "dotnet"
    oldest_version = (8,)
    requirement = "the .NET SDK, version 8 or later"
    packages = Packages("dotnet", ("dotnet-sdk >=8", "dotnet >=8"))
    fetched_folder = "lib/dotnet"

    def run_command(self, file: Path, arguments: Sequence[str] = ()) -> Command:
        return self._program("program", [file], arguments, strict=False)

    def driver_command(self) -> Command:
        return self._program("driver", sorted(self.project.driver(self.name).glob("*.cs")))

    def copy_driver_command(self, copy: Path, *, starts_often: bool = False) -> Command:
        self._compile(copy / self.project.packages[self.name])
        return self._on_copy("driver", sorted(self.project.driver(self.name).glob("*.cs")), copy)

    def test_command(self, copy: Path | None = None) -> Command:
        files = sorted((self.project.binding(self.name) / "tests").glob("*.cs"))
        return self._on_copy("tests", files, copy) if copy else self._program("tests", files)

    def _on_copy(self, what: str, files: Sequence[Path], copy: Path) -> Command:
        package, folder = self.project.packages[self.name], copy / "built" / what
        folder.mkdir(parents=True, exist_ok=True)
        self._compile_program(folder, _project(copy / package / "out" / f"{package}.dll", files))
        return self.toolchain().command(self.toolchain().program, folder / "out" / "Program.dll")

    def build(self) -> Path:
        package = self.project.packages[self.name]
        sources = self.project.binding(self.name) / package

        def make(folder: Path) -> None:
            for source in sources.rglob("*.cs*"):
                copy = folder / source.relative_to(sources)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, copy)
            self._compile(folder)

        return self._build("binding", [sources], make) / "out" / f"{package}.dll"

    def _program(
        self, what: str, files: Sequence[Path], arguments: Sequence[str] = (), strict: bool = True
    ) -> Command:
        project = _project(self.build(), files, strict)
        make = functools.partial(self._compile_program, project=project)
        built = self._build(what, [project, *files], make) / "out" / "Program.dll"
        return self.toolchain().command(self.toolchain().program, built, *arguments)

    def _compile_program(self, folder: Path, project: str) -> None:
        (folder / "Program.csproj").write_text(project, encoding="utf-8")
        self._compile(folder)

    def _compile(self, folder: Path) -> None:
        self.run_sdk(folder, "build", "--output=out")

    def run_sdk(self, folder: Path, command: str, *options: str) -> None:
        """Build or pack the project in a folder, with nothing from a registry."""
        (folder / "nuget.config").write_text(_NO_PACKAGE_SOURCES)
        # The SDK keeps its first-run files with the build, so the home folder may be read-only.
        env = dict.fromkeys(("DOTNET_CLI_HOME", "XDG_DATA_HOME"), str(folder / ".home"))
        env["DOTNET_GENERATE_ASPNET_CERTIFICATE"] = "0"
        toolchain = self.toolchain()
        toolchain.command(
            toolchain.program, command, *_BUILD_FLAGS, *options, env=env, cwd=folder
        ).check()

    def _environment(self, program: Path, fetched: bool) -> dict[str, str]:
        quiet = {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_NOLOGO": "1"}
        if not fetched:
            return quiet
        # conda-forge's build would otherwise look for a tracing library that it does not ship.
        return {**quiet, "DOTNET_ROOT": str(program.parent), "DOTNET_LTTNG": "0"}


class OldestCSharp(CSharp):
    """The SDK of the oldest supported .NET. What it builds also runs on every later one."""

    requirement = "the .NET 8 SDK, to make a package that runs on .NET 8 and later"
    packages = Packages("dotnet-8", ("dotnet-sdk 8.*", "dotnet 8.*"))

    def toolchain(self) -> Toolchain:
        if not self._toolchain:
            found = self.find()
            self._toolchain = found if found and found.version.startswith("8.") else self.fetch()
        return self._toolchain
