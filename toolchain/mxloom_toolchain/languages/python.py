"""Python: the interpreter that mxloom is installed in."""

from __future__ import annotations

import dataclasses
import os
import platform
from collections.abc import Sequence
from pathlib import Path

from mxloom_toolchain.command import Command
from mxloom_toolchain.language import Language, Toolchain


class Python(Language):
    name = "python"
    title = "Python"
    suffix = ".py"
    program = "python3"
    requirement = "Python 3.11 or later"
    embeds_python = False

    def find(self) -> Toolchain:
        return Toolchain(self.project.python(), platform.python_version(), project=self.project)

    def build(self) -> Path:
        return self.project.python()

    def run_command(self, file: Path, arguments: Sequence[str] = ()) -> Command:
        return self.toolchain().command(self.project.python(), "--", file, *arguments)

    def driver_command(self) -> Command:
        return self.run_command(self.project.driver(self.name) / "driver.py")

    def copy_driver_command(self, copy: Path, *, starts_often: bool = False) -> Command:
        return _importing(copy, self.driver_command())

    def test_command(self, copy: Path | None = None) -> Command:
        command = self.run_command(self.project.binding(self.name) / "tests" / "serve.py")
        return _importing(copy, command) if copy else command


def _importing(copy: Path, command: Command) -> Command:
    path = os.pathsep.join(filter(None, [str(copy), command.env.get("PYTHONPATH")]))
    return dataclasses.replace(command, env={**command.env, "PYTHONPATH": path})
