"""Haskell: GHC with its boot libraries."""

from __future__ import annotations

import dataclasses
import functools
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from mxloom_toolchain import cache
from mxloom_toolchain.command import Command
from mxloom_toolchain.conda import Packages, respell_prefix
from mxloom_toolchain.language import Language, path_with
from mxloom_toolchain.languages import haskell_objects

# The work is done in the runtime, so optimizing the binding would only slow its build.
# Without the second flag, the few modules that ask to be optimized could inline nothing.
_OWN_CODE = ("-O0", "-fno-ignore-interface-pragmas", "-Wall", "-XHaskell2010", "-j2")
# Warnings are errors only on these versions, since each GHC release adds new warnings.
_FREE_OF_WARNINGS = ("8.10.", "9.0.")
_IMPORT = re.compile(r"^import\s+(?:qualified\s+)?([A-Z][\w.]*)", re.MULTILINE)


class Haskell(Language):
    name = "haskell"
    title = "Haskell"
    suffix = ".hs"
    program = "ghc"
    version_arguments = ("--numeric-version",)
    oldest_version = (8, 10)
    requirement = "GHC 8.10 or later"
    packages = Packages("ghc", ("ghc ==8.10.7",))

    @property
    def package(self) -> str:
        """Its name in Cabal, which allows no underscore."""
        return self.project.name.replace("_", "-")

    def run_command(self, file: Path, arguments: Sequence[str] = ()) -> Command:
        program = self._program("program", file, _local_modules(file), ("-O0",))
        return self.toolchain().command(program, *arguments)

    def driver_command(self) -> Command:
        folder = self.project.driver(self.name)
        program = self._program("driver", folder / "Main.hs", [folder], self._own_flags())
        return self.toolchain().command(program)

    def copy_driver_command(self, copy: Path, *, starts_often: bool = False) -> Command:
        # The cached builds lend their objects, so only what has changed is compiled.
        self.driver_command()
        (binding := copy / "built" / "binding").mkdir(parents=True, exist_ok=True)
        self._build_package(binding, copy)
        return self._on_copy("driver", self.project.driver(self.name) / "Main.hs", copy)

    def _on_copy(self, what: str, main: Path, copy: Path) -> Command:
        (folder := copy / "built" / what).mkdir(exist_ok=True)
        self._link(what, main, self._own_flags(), copy / "built" / "binding", folder)
        return self.toolchain().command(folder / main.stem)

    def test_command(self, copy: Path | None = None) -> Command:
        folder = self.project.binding(self.name) / "test"
        if copy:
            return self._on_copy("tests", folder / "Main.hs", copy)
        program = self._program("tests", folder / "Main.hs", [folder], self._own_flags())
        return self.toolchain().command(program)

    def ghc(self, *arguments: str | Path) -> Command:
        """The compiler, with the binding among its packages."""
        return self._ghc("-package-db", self.build() / "packages", *arguments)

    def _ghc(self, *arguments: str | Path) -> Command:
        toolchain = self.toolchain()
        isolated = ("-v0", "-package-env", "-", "+RTS", "-A64m", "-RTS")
        return toolchain.command(toolchain.program, *isolated, *arguments)

    def _own_flags(self) -> tuple[str, ...]:
        strict = self.project.is_own and self.toolchain().version.startswith(_FREE_OF_WARNINGS)
        return (*_OWN_CODE, "-Werror") if strict else _OWN_CODE

    def _program(
        self, what: str, main: Path, sources: Sequence[Path], flags: Sequence[str]
    ) -> Path:
        # The path is part of the cache key, since errors and graph nodes record it.
        place = str(main.absolute()) if what == "program" else ""
        inputs: list[Path | str] = [str(self.build()), place, *sources, *flags]
        make = functools.partial(self._link, what, main, flags, self.build())
        return self._build(what, inputs, make) / main.stem

    def _link(
        self, what: str, main: Path, flags: Sequence[str], binding: Path, folder: Path
    ) -> None:
        objects, source = f"{main.stem}.objects", main.absolute()
        if reusable := what != "program":
            self._reuse(main.parent, folder, what, *flags)
            objects, source = "objects", Path("src", main.name)
        # Without -rtsopts=ignoreAll, GHC would take arguments that are meant for the program.
        linking = ("-threaded", "-rtsopts=ignoreAll", "-optl-s", "-o", folder / main.stem)
        sought = ("-package-db", binding / "packages", "-i", f"-i{source.parent}")
        command = self._ghc("--make", *flags, *sought, "-outputdir", objects, *linking, source)
        dataclasses.replace(command, cwd=folder).check()
        if not reusable:
            shutil.rmtree(folder / objects)

    def _reuse(self, sources: Path, folder: Path, *settings: str) -> None:
        toolchain = self.toolchain()
        described = " ".join([str(toolchain.program), toolchain.version, *settings])
        haskell_objects.reuse(sources, folder, described, cache.root() / "builds" / self.name)

    def build(self) -> Path:
        folder = self.project.binding(self.name)
        inputs: list[Path | str] = [
            folder / "src",
            folder / f"{self.package}.cabal",
            *self._own_flags(),
        ]
        return self._build("binding", inputs, lambda built: self._build_package(built, folder))

    def _build_package(self, folder: Path, source: Path) -> None:
        """Builds the package as Cabal would, without the time spent compiling a Setup script."""
        cabal = (source / f"{self.package}.cabal").read_text(encoding="utf-8")
        exposed, hidden = _field(cabal, "exposed-modules"), _field(cabal, "other-modules")
        dependencies = re.findall(r"^ {4}([\w-]+) >=", cabal, re.MULTILINE)
        objects = folder / "objects"
        self._reuse(source / "src", folder, self.package, *self._own_flags())
        command = self._ghc(
            *("--make", *self._own_flags(), "-this-unit-id", self.package, "-hide-all-packages"),
            *(f"-package={name}" for name in dependencies),
            *("-fkeep-going", "-i", "-isrc", "-outputdir", "objects", *exposed, *hidden),
        )
        dataclasses.replace(command, cwd=folder).check()
        toolchain = self.toolchain()
        archive = objects / f"libHS{self.package}.a"
        archive.unlink(missing_ok=True)
        members = sorted(objects.rglob("*.o"))
        # The archiver that conda-forge's GHC names in its settings does not exist.
        toolchain.command("ar", "qcs", archive, *members).check()

        def ghc_pkg(*arguments: str | Path) -> str:
            return toolchain.command(toolchain.program.with_name("ghc-pkg"), *arguments).check()

        ids = [ghc_pkg("--global", "--simple-output", "field", n, "id") for n in dependencies]
        description = {
            "name": self.package,
            "version": _field(cabal, "version")[0],
            "id": self.package,
            "key": self.package,
            "exposed": "True",
            "exposed-modules": " ".join(exposed),
            "hidden-modules": " ".join(hidden),
            "import-dirs": "${pkgroot}/objects",
            "library-dirs": "${pkgroot}/objects",
            "hs-libraries": f"HS{self.package}",
            "depends": " ".join(found.split()[0] for found in ids),
        }
        database = folder / "packages"
        database.mkdir(exist_ok=True)
        lines = "".join(f"{key}: {value}\n" for key, value in description.items())
        (database / f"{self.package}.conf").write_text(lines, encoding="utf-8")
        ghc_pkg("recache", "--package-db", database)

    def _environment(self, program: Path, fetched: bool) -> dict[str, str]:
        # conda-forge's GHC calls the C compiler that came with it by name.
        return path_with(program.parent) if fetched else {}

    def _finish_fetch(self, prefix: Path) -> None:
        respell_prefix(prefix, "lib/ghc-*/package.conf.d/*.conf", "${pkgroot}/../..")
        Command((str(prefix / "bin" / "ghc-pkg"), "recache"), os.environ).check()


def _field(cabal: str, name: str) -> list[str]:
    """The words of a Cabal file's first field of this name."""
    found = re.search(rf"^ *{name}:(.*(?:\n +[\w.]+$)*)", cabal, re.MULTILINE)
    return found[1].split() if found else []


def _local_modules(main: Path) -> list[Path]:
    """A program's file, and those beside it that it imports, directly or not."""
    files = [main]
    for file in files:
        for module in _IMPORT.findall(file.read_text(encoding="utf-8", errors="replace")):
            imported = main.parent / f"{module.replace('.', '/')}.hs"
            if imported.is_file() and imported not in files:
                files.append(imported)
    return files
