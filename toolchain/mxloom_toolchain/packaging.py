"""Makes each language's native package, with the path of the C library recorded in it."""

from __future__ import annotations

import gzip
import os
import re
import shutil
import tarfile
import tempfile
from pathlib import Path

from mxloom_toolchain import nuget
from mxloom_toolchain.errors import BuildError, ToolchainError
from mxloom_toolchain.language import Language
from mxloom_toolchain.languages.csharp import CSharp
from mxloom_toolchain.languages.haskell import Haskell
from mxloom_toolchain.languages.julia import Julia
from mxloom_toolchain.languages.perl import Perl
from mxloom_toolchain.progress import working

_EPOCH = 1_700_000_000


def make_package(
    language: Language, folder: Path, portable: bool = False, self_contained: bool = False
) -> Path:
    """Write the package into `folder`. A portable one holds no path of this machine."""
    if self_contained and not (isinstance(language, CSharp) and language.project.is_own):
        raise ToolchainError("only mxloom's own C# package can be self-contained")
    library = "" if portable else str(language.project.library())
    with tempfile.TemporaryDirectory() as scratch, working(f"Packaging for {language.title}"):
        match language:
            case Perl():
                made = _distribution(language, Path(scratch), library)
            case CSharp():
                package = language.project.packages[language.name]
                stage = _stage(language, Path(scratch, "source"), package) / package
                if self_contained:
                    made = nuget.pack_with_python(language.project, stage)
                else:
                    made = nuget.pack(language.project, stage, library)
            case Haskell():
                made = _cabal_package(language, Path(scratch), library)
            case Julia():
                made = _julia_package(language, Path(scratch), library)
            case _:
                raise ToolchainError(f"mxloom makes no packages for {language.title}")
        folder.mkdir(parents=True, exist_ok=True)
        partial = folder / f".{made.name}.{os.getpid()}"
        shutil.copyfile(made, partial)
        return partial.replace(folder / made.name)


def _distribution(perl: Perl, scratch: Path, library: str) -> Path:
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
    name = f"{package.replace('/', '-')}-v{perl.project.version}"
    return _archive(stage / "dist", name, scratch / f"{name}.tar.gz")


def _cabal_package(haskell: Haskell, scratch: Path, library: str) -> Path:
    stage = _stage(haskell, scratch / "source", f"{haskell.package}.cabal", "src", "test")
    (stage / "Setup.hs").write_text("import Distribution.Simple\n\nmain = defaultMain\n")
    # GHC turns surrogate escapes back into the original bytes, in any locale.
    text = os.fsencode(library).decode("ascii", "surrogateescape")
    literal = re.sub(r"[^\w/.-]", lambda found: f"\\{ord(found[0])}\\&", text, flags=re.ASCII)
    module = stage / "src" / haskell.project.packages[haskell.name] / "Internal" / "Search.hs"
    _record(module, "packagedLibrary = ", f'"{literal}"')
    name = f"{haskell.package}-{haskell.project.version}"
    return _archive(stage, name, scratch / f"{name}.tar.gz")


def _julia_package(julia: Julia, scratch: Path, library: str) -> Path:
    package = julia.project.packages[julia.name]
    stage = _stage(julia, scratch / "source", "Project.toml", "src", "ext", "test")
    literal = re.sub(r'[\\"$]', r"\\\g<0>", library)
    _record(stage / "src" / "abi" / "library.jl", "const PACKAGED_LIBRARY = ", f'"{literal}"')
    return _archive(stage, package, scratch / f"{package}.jl-{julia.project.version}.tar.gz")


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


def _archive(folder: Path, name: str, file: Path) -> Path:
    """A reproducible archive: the same files give the same bytes."""

    def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.mtime, member.mode = _EPOCH, 0o755 if member.isdir() else 0o644
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    with (
        gzip.GzipFile(file, "wb", mtime=0) as packed,
        tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as archive,
    ):
        archive.add(folder, name, filter=anonymous)
    return file
