"""C: the system's compiler, against the installed header and library."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from mxloom_toolchain.command import Command
from mxloom_toolchain.language import Language


class C(Language):
    name = "c"
    title = "C"
    suffix = ".c"
    program = "cc"
    requirement = "a C compiler called cc (on Debian, gcc)"

    def run_command(self, file: Path, arguments: Sequence[str] = ()) -> Command:
        toolchain = self.toolchain()
        compiler = self._compiler(file)
        # The preprocessor's output covers every header that the file includes.
        source = toolchain.command(*compiler, "-E").check()
        folder = self._build(
            "program", [source, *compiler], lambda folder: self.link(file, folder / file.stem)
        )
        return toolchain.command(folder / file.stem, *arguments)

    def link(self, file: Path, program: Path, flags: Sequence[str] = ()) -> None:
        """Build one source file into a program that uses the library."""
        library = self.project.library()
        linker = [str(library), "-Xlinker", "-rpath", "-Xlinker", str(library.parent), "-lm"]
        self.toolchain().command(*self._compiler(file), *flags, *linker, "-o", program).check()

    def _compiler(self, file: Path) -> list[str]:
        return [
            str(self.toolchain().program),
            *("-O2", "-pthread", f"-I{self.project.headers()}"),
            *shlex.split(os.environ.get("CFLAGS", "")),
            str(file.absolute()),
        ]
