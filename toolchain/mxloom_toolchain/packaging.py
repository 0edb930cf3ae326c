"""Makes each language's native package, which has the C library or records where it is."""

from __future__ import annotations

import os
import platform
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from mxloom_toolchain import bundling, nuget
from mxloom_toolchain.archives import write_tarball
from mxloom_toolchain.errors import BuildError, ToolchainError
from mxloom_toolchain.language import Language
from mxloom_toolchain.languages.csharp import CSharp
from mxloom_toolchain.languages.haskell import Haskell
from mxloom_toolchain.languages.julia import Julia
from mxloom_toolchain.languages.perl import Perl
from mxloom_toolchain.languages.python import Python
from mxloom_toolchain.private_python import PrivatePython
from mxloom_toolchain.progress import working
from mxloom_toolchain.python_wheel import write_wheel


def make_packages(
    languages: Iterable[Language], folder: Path, portable: bool, self_contained: bool
) -> Iterator[Path]:
    """Writes packages of one library into `folder`. Portable ones hold no path of this machine."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as shared:
        python = None
        for language in languages:
            if isinstance(language, Python):
                library = ""
            elif self_contained:
                python = python or PrivatePython(language.project, Path(shared))
                library = python.library
            else:
                library = "" if portable else str(language.project.library())
            with tempfile.TemporaryDirectory() as scratch:
                with working(f"Packaging for {language.title}"):
                    made = _package(language, Path(scratch), library, python)
                partial = folder / f".{made.name}.{os.getpid()}"
                shutil.copyfile(made, partial)
            yield partial.replace(folder / made.name)


def _package(language: Language, scratch: Path, library: str, python: PrivatePython | None) -> Path:
    match language:
        case Python():
            return write_wheel(language.project, scratch)
        case Perl():
            return _distribution(language, scratch, library, python)
        case CSharp():
            package = language.project.packages[language.name]
            stage = _stage(language, scratch / "source", package) / package
            if python:
                return nuget.pack_with_python(language.project, stage, python.prefix)
            return nuget.pack(language.project, stage, library)
        case Haskell():
            return _cabal_package(language, scratch, library, python)
        case Julia():
            return _julia_package(language, scratch, library, python)
    raise ToolchainError(f"mxloom makes no packages for {language.title}")


def _distribution(perl: Perl, scratch: Path, library: str, python: PrivatePython | None) -> Path:
    package = perl.project.packages[perl.name].replace("::", "/")
    stage = _stage(perl, scratch / "source", "Makefile.PL", "Native.xs", "native", "lib", "t")
    shutil.copyfile(perl.project.binding(perl.name) / "MANIFEST", stage / "MANIFEST")
    literal = re.sub(r"[\\']", r"\\\g<0>", library)
    _record(
        stage / "lib" / package / "Internal" / "Native.pm", "$PACKAGED_LIBRARY = ", f"'{literal}'"
    )
    toolchain = perl.toolchain()
    toolchain.command(toolchain.program, "Makefile.PL", cwd=stage).check()
    # The tests and the licence are not generated, so the MANIFEST has yet to list them.
    toolchain.command("make", "manifest", cwd=stage).check()
    toolchain.command("make", "distdir", "DISTVNAME=dist", cwd=stage).check()
    if python:
        bundling.add_to_distribution(stage / "dist", python)
    name = f"{package.replace('/', '-')}-v{perl.project.version}"
    return write_tarball(scratch / _file_name(name, python), {name: stage / "dist"})


def _cabal_package(
    haskell: Haskell, scratch: Path, library: str, python: PrivatePython | None
) -> Path:
    stage = _stage(haskell, scratch / "source", f"{haskell.package}.cabal", "src", "test")
    (stage / "Setup.hs").write_text("import Distribution.Simple\n\nmain = defaultMain\n")
    # GHC turns surrogate escapes back into the original bytes, in any locale.
    text = os.fsencode(library).decode("ascii", "surrogateescape")
    literal = re.sub(r"[^\w/.-]", lambda found: f"\\{ord(found[0])}\\&", text, flags=re.ASCII)
    module = stage / "src" / haskell.project.packages[haskell.name] / "Internal" / "Search.hs"
    _record(module, "packagedLibrary = ", f'"{literal}"')
    name = f"{haskell.package}-{haskell.project.version}"
    folders = {name: stage}
    if python:
        bundling.add_to_cabal_package(haskell, stage, python)
        folders[f"{name}/runtime"] = python.prefix
    return write_tarball(scratch / _file_name(name, python), folders)


def _julia_package(julia: Julia, scratch: Path, library: str, python: PrivatePython | None) -> Path:
    package = julia.project.packages[julia.name]
    stage = _stage(julia, scratch / "source", "Project.toml", "src", "ext", "test")
    literal = re.sub(r'[\\"$]', r"\\\g<0>", library)
    _record(stage / "src" / "abi" / "library.jl", "const PACKAGED_LIBRARY = ", f'"{literal}"')
    if python:
        bundling.add_to_julia_package(julia, stage, python)
    name = f"{package}.jl-{julia.project.version}"
    return write_tarball(scratch / _file_name(name, python), {package: stage})


def _file_name(name: str, python: PrivatePython | None) -> str:
    return f"{name}-linux-{platform.machine()}.tar.gz" if python else f"{name}.tar.gz"


def _stage(language: Language, stage: Path, *names: str) -> Path:
    """Copies the named files and folders of the binding, if they exist, and the licence."""
    binding = language.project.binding(language.name)
    for source in (*(binding / name for name in names), language.project.folder / "LICENSE"):
        for file in filter(Path.is_file, [source, *source.rglob("*")]):
            copy = stage / file.relative_to(source.parent)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    return stage


def _record(file: Path, assignment: str, literal: str) -> None:
    """Put a path in place of the empty string that the generated file has."""
    before, found, after = file.read_bytes().partition(assignment.encode())
    if not found:
        raise BuildError(f"{file.name} is from another version of mxloom: generate it again")
    file.write_bytes(before + found + os.fsencode(literal) + after[2:])
