"""Renders every target in memory, and only then brings the files on disk up to date."""

from __future__ import annotations

import importlib
import os
import pkgutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from mxloom_generator import targets
from mxloom_generator.loader import load_library
from mxloom_generator.model import Library
from mxloom_generator.problems import Location, Problem, SpecError
from mxloom_generator.rendering import MARKER


@dataclass(frozen=True)
class Changes:
    """Paths relative to the output folder."""

    written: list[str]
    removed: list[str]

    def __bool__(self) -> bool:
        return bool(self.written or self.removed)


def render_all(library: Library) -> dict[str, str]:
    files: dict[str, str] = {}
    problems: list[Problem] = []
    for found in pkgutil.iter_modules(targets.__path__):
        if found.ispkg:
            target = importlib.import_module(f"{targets.__name__}.{found.name}")
            try:
                files.update((file.path, file.text) for file in target.render(library))
            except SpecError as error:
                problems += error.problems
    if problems:
        raise SpecError(problems)
    return files


def pending_changes(spec_dir: Path, out_dir: Path) -> Changes:
    return _compare(render_all(load_library(spec_dir)), out_dir)


def generate(spec_dir: Path, out_dir: Path) -> Changes:
    files = render_all(load_library(spec_dir))
    changes = _compare(files, out_dir)
    for name in changes.written:
        path = out_dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.{os.getpid()}")
        partial.write_bytes(files[name].encode())
        partial.replace(path)
    for name in changes.removed:
        (out_dir / name).unlink()
    return changes


def _compare(files: Mapping[str, str], out_dir: Path) -> Changes:
    written = [
        name
        for name, text in sorted(files.items())
        if not (out_dir / name).is_file() or (out_dir / name).read_bytes() != text.encode()
    ]
    foreign = [
        Problem(Location(str(path), 1), "this file was not generated, so it is not overwritten")
        for path in (out_dir / name for name in written)
        if path.exists() and not _is_generated(path)
    ]
    if foreign:
        raise SpecError(foreign)
    # Two levels down is a target's own folder, such as bindings/perl.
    folders = {out_dir.joinpath(*Path(name).parent.parts[:2]) for name in files}
    present = {
        path.relative_to(out_dir).as_posix() for folder in folders for path in _files_in(folder)
    }
    removed = sorted(name for name in present - files.keys() if _is_generated(out_dir / name))
    return Changes(written, removed)


def _files_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__"))]
        yield from (Path(parent, name) for name in names)


def _is_generated(path: Path) -> bool:
    """Some formats need their own first line, so the marker may be on the second."""
    with path.open("rb") as file:
        return MARKER.encode() in file.readline(200) + file.readline(200)
