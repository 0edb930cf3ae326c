"""A driver that runs in a scratch folder of its own."""

from __future__ import annotations

import dataclasses
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Self

from mxloom_conformance.libraries.blocks import BlockSession
from mxloom_generator.model import Library
from mxloom_toolchain.command import Command
from mxloom_toolchain.project import Project

Starter = Callable[[Path], Command]
"""Gives the driver's command for a scratch folder."""

# Sums that are split among threads round differently from one run to the next.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def oracle_command(project: Project, scratch: Path) -> Command:
    module = "mxloom_conformance.libraries.oracle"
    words = (project.python(), "-I", "-m", module, project.spec.resolve(), scratch)
    return Command(tuple(map(str, words)), dict(os.environ))


def fixed_command(command: Command, _: Path) -> Command:
    return command


class Workplace:
    def __init__(self, library: Library, start: Starter, timeout: float) -> None:
        self.library = library
        self.functions = {function.key: function for function in library.all_functions()}
        self._scratch = tempfile.TemporaryDirectory(prefix="mxloom-", ignore_cleanup_errors=True)
        root = Path(self._scratch.name)
        # A call that goes to a parent of its working folder is still inside.
        self.folder, temporary = root / "a" / "b" / "work", root / "tmp"
        self.folder.mkdir(parents=True)
        temporary.mkdir()
        command = start(root)
        settings = {**command.env, **_ONE_THREAD, "TMPDIR": str(temporary)}
        self.session = BlockSession(
            dataclasses.replace(command, env=settings, cwd=self.folder), timeout
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.session.close()
        self._scratch.cleanup()

    def reset(self) -> None:
        if not self.folder.is_dir():
            self.session.close()  # Its working folder has been removed.
            self.folder.mkdir(parents=True)
        self.session.reset()
        for entry in self.folder.iterdir():
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry, ignore_errors=True)
            else:
                entry.unlink()

    def provide(self, source: Path) -> str:
        """Copies a user's file or folder, so that no call gets the original."""
        if not (copy := self.folder / source.name).exists():
            if source.is_dir():
                shutil.copytree(source, copy, copy_function=shutil.copyfile)
            elif source.is_file():
                shutil.copyfile(source, copy)
        return source.name

    def files(self) -> dict[str, str]:
        """A digest of each file in the working folder."""
        return {
            str(file.relative_to(self.folder)): hashlib.sha256(file.read_bytes()).hexdigest()[:16]
            for file in sorted(self.folder.rglob("*"))
            if file.is_file() and os.access(file, os.R_OK)
        }
