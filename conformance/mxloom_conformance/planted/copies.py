"""Makes a driver that runs on a copy of the product."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from mxloom_conformance.planted.catalog import RUNTIME, Fault, folder_of
from mxloom_toolchain.command import Command
from mxloom_toolchain.languages import BINDINGS


def driver_on_copy(language: str, fault: Fault | None, copy: Path) -> Command:
    folders = copy_sources(language, copy)
    if fault:
        overwrite(folders[fault.place] / fault.file, fault.changed_text().encode())
    return BINDINGS[language].copy_driver_command(copy)


def copy_sources(language: str, copy: Path) -> dict[str, Path]:
    """Fills the folder `copy`, and says where each place is. Python's includes the runtime."""
    folders = {language: copy}
    if language == "python":
        folders = {place: copy / folder_of(place).name for place in (RUNTIME, language)}
    for place, folder in folders.items():
        _copy_tree(folder_of(place), folder)
    return folders


def overwrite(file: Path, source: bytes) -> None:
    file.write_bytes(source)
    for bytecode in file.parent.glob(f"__pycache__/{file.stem}.*"):
        bytecode.unlink()


def _copy_tree(source: Path, destination: Path) -> None:
    """Keeps modification times, so that compiled files stay valid, but not permissions."""
    for file in source.rglob("*"):
        if file.is_file():
            copy = destination / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
            times = file.stat()
            os.utime(copy, ns=(times.st_atime_ns, times.st_mtime_ns))
