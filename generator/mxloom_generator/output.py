"""Brings a folder up to date with rendered files, and touches nothing that was not generated."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mxloom_generator.problems import Location, Problem, SpecError
from mxloom_generator.rendering import MARKER

_OWN_FOLDERS = ("bindings", "conformance/drivers", "docs", "runtime")
# Building a binding in place copies generated files into these.
_BUILD_FOLDERS = {"bin", "blib", "dist", "dist-newstyle", "obj"}


@dataclass(frozen=True)
class Changes:
    """Paths relative to the output folder."""

    written: list[str]
    removed: list[str]

    def __bool__(self) -> bool:
        return bool(self.written or self.removed)


def compare(files: Mapping[str, str], out_dir: Path) -> Changes:
    written = [name for name, text in sorted(files.items()) if not _holds(out_dir / name, text)]
    cause = "this was not generated, so it is not overwritten; move it, or choose another --out"
    if foreign := {found for name in written if (found := _in_the_way(out_dir / name))}:
        raise SpecError(Problem(Location(str(path), 1), cause) for path in foreign)
    present = {name for folder in _OWN_FOLDERS for name in _files_in(out_dir, folder)}
    removed = sorted(name for name in present - files.keys() if _is_generated(out_dir / name))
    return Changes(written, removed)


def update(files: Mapping[str, str], out_dir: Path) -> Changes:
    changes = compare(files, out_dir)
    for name in changes.written:
        path = out_dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.{os.getpid()}")
        partial.write_bytes(files[name].encode())
        partial.replace(path)
    for name in changes.removed:
        (out_dir / name).unlink()
        with suppress(OSError):
            for folder in Path(name).parents[:-1]:
                (out_dir / folder).rmdir()
    return changes


def _holds(path: Path, text: str) -> bool:
    try:
        return path.read_bytes() == text.encode()
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
        return False


def _in_the_way(path: Path) -> Path | None:
    if os.path.lexists(path):
        return None if _is_generated(path) else path
    nearest = next(folder for folder in path.absolute().parents if folder.exists())
    return None if nearest.is_dir() else nearest


def _files_in(out_dir: Path, folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(out_dir / folder):
        folders[:] = [
            f for f in folders if not f.startswith((".", "__")) and f not in _BUILD_FOLDERS
        ]
        prefix = Path(parent).relative_to(out_dir).as_posix()
        yield from (f"{prefix}/{name}" for name in names)


def _is_generated(path: Path) -> bool:
    """Some formats need their own first line, so the marker may be on the second."""
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return MARKER.encode() in file.readline(200) + file.readline(200)
