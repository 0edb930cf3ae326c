"""Installs a package in a new project, with its language's own tools and no mxloom command."""

import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

from mxloom_toolchain.conda import Packages

OWN_PROGRAMS = Path(sys.executable).parent

CSHARP_PROJECT = """\
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <ImplicitUsings>enable</ImplicitUsings>
    <Nullable>enable</Nullable>
    <UseAppHost>false</UseAppHost>
  </PropertyGroup>
  <ItemGroup><PackageReference Include="{identity}" Version="*" /></ItemGroup>
</Project>
"""
CABAL_FILE = """\
cabal-version: 2.4
name: app
version: 0

executable app
  main-is: main.hs
  build-depends: base, bytestring, {package}
  default-language: Haskell2010
"""


def mxloom(*arguments):
    command = [sys.executable, "-m", "mxloom_cli", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


class NewProject:
    """A folder with a program, and an environment that has neither mxloom nor any Python."""

    def __init__(self, language, folder, source):
        self.language, self.folder, self.tool = language, folder, language.toolchain().program
        self.program = f"main{language.suffix}"
        (folder / self.program).write_text(source, encoding="utf-8")
        settings = {**os.environ, **language.toolchain().env}
        path = [Path(each) for each in settings["PATH"].split(":") if Path(each) != OWN_PROGRAMS]
        path = [self._without_python(each, place) for place, each in enumerate(path)]
        kept = {k: v for k, v in settings.items() if not k.startswith(("MXLOOM", "JULIA", "PERL"))}
        self.env = {**kept, "PATH": ":".join(map(str, path)), "HOME": str(folder)}

    def _without_python(self, programs, place):
        if not any(programs.glob("python*")):
            return programs
        links = self.folder / ".programs" / str(place)
        links.mkdir(parents=True)
        for program in programs.iterdir():
            if not program.name.startswith("python"):
                (links / program.name).symlink_to(program)
        return links

    def run(self, *command, cwd=".", **settings):
        where = {"cwd": self.folder / cwd, "env": {**self.env, **settings}}
        return subprocess.run(command, **where, capture_output=True, text=True)

    def check(self, *command, cwd="."):
        done = self.run(*command, cwd=cwd)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


def install_for_perl(project, package):
    project.check("tar", "xf", package)
    source = package.name.removesuffix(".tar.gz").partition("-linux-")[0]
    listed = {line.split()[0] for line in (project.folder / source / "MANIFEST").open()}
    with tarfile.open(package) as archive:
        shipped = {each.name.partition("/")[2] for each in archive if each.isfile()}
    is_own = project.language.project.is_own
    assert {"META.json", *["LICENSE", "t/arrays.t"] * is_own} <= shipped == listed
    project.check(project.tool, "Makefile.PL", f"INSTALL_BASE={project.folder}/local", cwd=source)
    project.check("make", "pure_install", "MAN3PODS=", cwd=source)
    if is_own:
        project.check("make", "test", "TEST_FILES=t/arrays.t", cwd=source)
    shutil.rmtree(project.folder / source)
    return [project.tool, "-Ilocal/lib/perl5", project.program]


def install_for_csharp(project, package):
    library = project.language.project
    assert f"lib/net8.0/{library.packages['csharp']}.xml" in zipfile.ZipFile(package).namelist()
    identity = package.name.removesuffix(f".{library.version}.nupkg")
    (project.folder / "app.csproj").write_text(CSHARP_PROJECT.format(identity=identity))
    project.check(
        project.tool, "build", "--source", package.parent, "--disable-build-servers", "-o", "out"
    )
    return [project.tool, "out/app.dll"]


def install_for_haskell(project, package):
    cabal = Packages("cabal", ("cabal",)).install() / "bin" / "cabal"
    (project.folder / "app.cabal").write_text(CABAL_FILE.format(package=project.language.package))
    (project.folder / "cabal.project").write_text(f"packages: . {package}\n")
    # An empty configuration names no registry. conda-forge's GHC names an archiver that it lacks.
    (project.folder / "config").touch()
    where = ("--config-file=config", "v2-build", "--with-ar=ar", "--disable-shared")
    project.check(cabal, *where)
    return [*project.folder.glob("dist-newstyle/**/app/app")][-1:]


def install_for_julia(project, package):
    project.check("tar", "xf", package)
    # With a registry of its own, however empty, Pkg fetches none.
    registry = project.folder / ".julia" / "registries" / "Empty"
    registry.mkdir(parents=True)
    (registry / "Registry.toml").write_text(
        'name = "Empty"\nuuid = "5d1f0c6e-0c58-4b0e-9d3a-6a2f4f1f7a11"\n[packages]\n'
    )
    name = project.language.project.packages["julia"]
    steps = f'using Pkg; Pkg.offline(); Pkg.develop(path="{name}"); Pkg.add("Printf")'
    project.env["JULIA_PKG_SERVER"] = ""
    # Optimizing takes longer than the program runs. Loading precompiles only what it needs.
    project.env["JULIA_PKG_PRECOMPILE_AUTO"] = "0"
    julia = [project.tool, "-O0", "--project=."]
    project.check(*julia, "-e", steps)
    return [*julia, project.program]


INSTALLERS = {
    "perl": install_for_perl,
    "csharp": install_for_csharp,
    "haskell": install_for_haskell,
    "julia": install_for_julia,
}
