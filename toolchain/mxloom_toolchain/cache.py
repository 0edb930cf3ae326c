"""The user's cache of toolchains and builds, which several processes may share."""

from __future__ import annotations

import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs

from mxloom_toolchain.errors import UnavailableError
from mxloom_toolchain.locks import locked
from mxloom_toolchain.progress import working


def root() -> Path:
    chosen = os.environ.get("MXLOOM_CACHE")
    return Path(chosen).absolute() if chosen else platformdirs.user_cache_path("mxloom")


def finished(name: str) -> Path | None:
    """The cache entry's folder, or None if it is missing or incomplete."""
    folder = root() / name
    return folder if _beside(folder, "done").exists() and folder.is_dir() else None


def ensure(name: str, description: str, make: Callable[[Path], object]) -> Path:
    """The cache entry's folder, which `make` fills on a cache miss.

    Compilers record absolute paths, so an entry is built in place and not moved. A stamp file marks
    it complete, and the leftovers of an interrupted build are removed.
    """
    if folder := finished(name):
        return folder
    folder = root() / name
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        _beside(folder, "lock").touch()
    except OSError as error:
        raise UnavailableError(
            f"cannot write to the cache {root()}: {error.strerror}. Set MXLOOM_CACHE to a folder."
        ) from error
    with working(description), locked(_beside(folder, "lock")):
        if not finished(name):
            _beside(folder, "done").unlink(missing_ok=True)
            if folder.exists():
                shutil.rmtree(folder)
            folder.mkdir()
            make(folder)
            _beside(folder, "done").touch()
    return folder


def content_key(*inputs: Path | str) -> str:
    """A digest of strings, of files' contents, and of folders' relative names and contents."""
    digest = hashlib.sha256()

    def add(data: bytes) -> None:
        digest.update(b"%d:%b" % (len(data), data))

    for item in inputs:
        if isinstance(item, str):
            add(os.fsencode(item))
        elif item.is_dir():
            for file in sorted(item.rglob("*")):
                relative = file.relative_to(item)
                if file.is_file() and "__pycache__" not in relative.parts:
                    add(os.fsencode(relative))
                    add(file.read_bytes())
        else:
            add(item.read_bytes())
    return digest.hexdigest()[:16]


def _beside(folder: Path, suffix: str) -> Path:
    return folder.with_name(f"{folder.name}.{suffix}")
