"""Python: the interpreter that mxloom is installed in."""

from __future__ import annotations

import dataclasses
import os
import platform
import sys
from collections.abc import Sequence
from pathlib import Path

from mxloom_toolchain import layout
from mxloom_toolchain.command import Command
from mxloom_toolchain.language import Language, Toolchain


class Python(Language):
    name = "python"
    title = "Python"
    suffix = ".py"
    program = "python3"
    requirement = "Python 3.11 or later"

    def find(self) -> Toolchain:
        return Toolchain(Path(sys.executable), platform.python_version())

    def run_command(self, file: Path, arguments: Sequence[str] = ()) -> Command:
        return self.toolchain().command(sys.executable, "--", file, *arguments)

    def driver_command(self) -> Command:
        return self.run_command(layout.driver(self.name) / "driver.py")

    def copy_driver_command(self, copy: Path, scratch: Path) -> Command:
        command = self.driver_command()
        path = os.pathsep.join(filter(None, [str(copy), command.env.get("PYTHONPATH")]))
        return dataclasses.replace(command, env={**command.env, "PYTHONPATH": path})

    def test_command(self) -> Command:
        tests = layout.binding(self.name) / "tests"
        return self.toolchain().command(sys.executable, "-m", "pytest", tests)
