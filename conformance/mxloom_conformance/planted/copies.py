"""Makes a driver that runs on a copy of the product."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from mxloom_conformance.planted.catalog import RUNTIME, Fault, folder_of
from mxloom_toolchain.command import Command
from mxloom_toolchain.languages import BINDINGS


def driver_on_copy(language: str, fault: Fault | None, copy: Path, scratch: Path) -> Command:
    """Fills the folder `copy`. For Python the runtime is copied too, and the driver imports it."""
    folders = {language: copy}
    if language == "python":
        folders = {place: copy / folder_of(place).name for place in (RUNTIME, language)}
    for place, folder in folders.items():
        _copy_tree(folder_of(place), folder)
    if fault:
        changed = folders[fault.place] / fault.file
        changed.write_text(fault.changed_text(), encoding="utf-8")
        for bytecode in changed.parent.glob(f"__pycache__/{changed.stem}.*"):
            bytecode.unlink()
    return BINDINGS[language].copy_driver_command(copy, scratch)


def _copy_tree(source: Path, destination: Path) -> None:
    """Keeps modification times, so that compiled files stay valid, but not permissions."""
    for file in source.rglob("*"):
        if file.is_file():
            copy = destination / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
            times = file.stat()
            os.utime(copy, ns=(times.st_atime_ns, times.st_mtime_ns))
