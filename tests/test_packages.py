"""Each package is used from a new project, with its language's own tools and no mxloom command."""

import dataclasses
import os
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from mxloom_toolchain import layout
from mxloom_toolchain.conda import Packages
from mxloom_toolchain.languages import BINDINGS

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[1] / "examples"
PACKAGED = [name for name in BINDINGS if name != "python"]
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
  <ItemGroup><PackageReference Include="MXLoom" Version="*" /></ItemGroup>
</Project>
"""
CABAL_FILE = """\
cabal-version: 2.4
name: app
version: 0

executable app
  main-is: quickstart.hs
  build-depends: base, mxloom
  default-language: Haskell2010
"""


def mxloom(*arguments):
    command = [sys.executable, "-m", "mxloom_cli", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


class NewProject:
    """A folder with the quickstart, and an environment that says nothing of mxloom."""

    def __init__(self, language, folder):
        self.folder, self.tool = folder, language.toolchain().program
        self.program = f"quickstart{language.suffix}"
        (folder / self.program).write_text((EXAMPLES / language.name / self.program).read_text())
        settings = {**os.environ, **language.toolchain().env}
        path = [each for each in settings["PATH"].split(":") if Path(each) != OWN_PROGRAMS]
        kept = {k: v for k, v in settings.items() if not k.startswith(("MXLOOM", "JULIA", "PERL"))}
        self.env = {**kept, "PATH": ":".join(path), "HOME": str(folder)}

    def run(self, *command, cwd=".", **settings):
        where = {"cwd": self.folder / cwd, "env": {**self.env, **settings}}
        return subprocess.run(command, **where, capture_output=True, text=True)

    def check(self, *command, cwd="."):
        done = self.run(*command, cwd=cwd)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


def install_for_perl(project, package):
    project.check("tar", "xf", package)
    source = package.name.removesuffix(".tar.gz")
    listed = {line.split()[0] for line in (project.folder / source / "MANIFEST").open()}
    with tarfile.open(package) as archive:
        shipped = {each.name.partition("/")[2] for each in archive if each.isfile()}
    assert {"META.json", "LICENSE", "t/arrays.t"} <= shipped == listed
    project.check(project.tool, "Makefile.PL", f"INSTALL_BASE={project.folder}/local", cwd=source)
    project.check("make", "pure_install", "MAN3PODS=", cwd=source)
    project.check("make", "test", "TEST_FILES=t/arrays.t", cwd=source)
    return [project.tool, "-Ilocal/lib/perl5", project.program]


def install_for_csharp(project, package):
    assert "lib/net8.0/MXLoom.xml" in zipfile.ZipFile(package).namelist()
    (project.folder / "app.csproj").write_text(CSHARP_PROJECT)
    project.check(
        project.tool, "build", "--source", package.parent, "--disable-build-servers", "-o", "out"
    )
    return [project.tool, "out/app.dll"]


def install_for_haskell(project, package):
    cabal = Packages("cabal", ("cabal",)).install() / "bin" / "cabal"
    (project.folder / "app.cabal").write_text(CABAL_FILE)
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
    steps = 'using Pkg; Pkg.offline(); Pkg.develop(path="MXLoom"); Pkg.add("Printf")'
    # Optimizing takes longer than the program runs. Loading precompiles only what it needs.
    project.env["JULIA_PKG_PRECOMPILE_AUTO"] = "0"
    julia = [project.tool, "-O0", "--project=."]
    project.check(*julia, "-e", steps)
    return [*julia, project.program]


@pytest.mark.parametrize("name", PACKAGED)
def test_a_new_project_uses_the_package(name, tmp_path_factory, skipping_if_unavailable):
    with skipping_if_unavailable():
        project = NewProject(BINDINGS[name], tmp_path_factory.mktemp("project"))
        package = mxloom("package", "--language", name, "--out", tmp_path_factory.mktemp("dist"))
        command = globals()[f"install_for_{name}"](project, Path(package))
    assert project.check(*command) == "accuracy 1.00\n"

    link = project.folder / "elsewhere.so"
    refused = project.run(*command, MXLOOM_LIBRARY=str(link))
    assert refused.returncode and str(link) in refused.stderr
    link.symlink_to(layout.library())
    assert project.run(*command, MXLOOM_LIBRARY=str(link)).stdout == "accuracy 1.00\n"


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=() if n == "perl" else pytest.mark.exhaustive) for n in PACKAGED]
)
def test_the_library_of_a_python_on_path_is_found(name, skipping_if_unavailable):
    """The builds that `mxloom run` uses record no path, like a portable package."""
    language = BINDINGS[name]
    with skipping_if_unavailable():
        command = language.run_command(EXAMPLES / name / f"quickstart{language.suffix}")

    def run(path):
        env = {**command.env, "MXLOOM_LIBRARY": "", "PATH": path}
        return dataclasses.replace(command, env=env).capture()

    assert run(f"/nowhere:{OWN_PROGRAMS}").stdout == "accuracy 1.00\n"
    assert "MXLOOM_LIBRARY" in run("/nowhere").stderr


def test_a_portable_package_is_reproducible_and_holds_no_path(tmp_path):
    def made(folder, *options):
        return Path(mxloom("package", "--language=julia", "--out", tmp_path / folder, *options))

    def holds_path(package):
        with tarfile.open(package) as archive:
            contents = [archive.extractfile(each).read() for each in archive if each.isfile()]
        return any(os.fsencode(layout.library()) in content for content in contents)

    first, second = made("first", "--portable"), made("second", "--portable")
    assert first.read_bytes() == second.read_bytes()
    assert holds_path(made("local")) and not holds_path(first)
