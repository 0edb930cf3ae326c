"""Saves that happen whole or leave the old files alone, whenever they are stopped.

Files are first written into a hidden folder beside their places. One file then needs one rename.
For several, the folder is renamed to say that all of them are complete, and emptied afterwards.
If that is cut short, loads prefer what is still in it, and the next save there finishes the job.
"""

from __future__ import annotations

import errno
import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

_OPEN_FILES = Path("/proc/self/fd")


class _Draft:
    """The new files for one folder."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / f".mxloom-{secrets.token_hex(8)}"
        self.names: dict[str, None] = {}
        self.path.mkdir()

    @contextmanager
    def file(self, target: Path) -> Iterator[BinaryIO]:
        path = self.path / target.name
        path.unlink(missing_ok=True)
        nameless = _nameless_file(self.path)
        with nameless or path.open("xb") as file:
            with suppress(FileNotFoundError):
                os.fchmod(file.fileno(), stat.S_IMODE(target.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
            if nameless:
                # Only with a descriptor does Python ask the system to follow the link.
                os.link(_OPEN_FILES / str(file.fileno()), path, src_dir_fd=file.fileno())
        self.names[target.name] = None

    def publish(self) -> None:
        folder = self.path.parent
        _finish_interrupted(folder)
        if len(self.names) > 1:
            _move_out(self._declare_complete(), self.names)
            return
        for name in self.names:
            (self.path / name).replace(folder / name)
        _sync(folder)

    def _declare_complete(self) -> Path:
        folder = self.path.parent
        _sync(self.path)
        while True:
            try:
                complete = self.path.rename(_complete_folder(folder))
            except OSError as error:
                if error.errno not in (errno.ENOTEMPTY, errno.EEXIST) or _is_squatted(folder):
                    raise
                _finish_interrupted(folder)  # Another save came first.
            else:
                _sync(folder)
                return complete


_drafts: ContextVar[dict[Path, _Draft] | None] = ContextVar("drafts", default=None)


@contextmanager
def together() -> Iterator[dict[Path, _Draft]]:
    """The files that are saved in the block all take their places at its end, or none does."""
    if (drafts := _drafts.get()) is not None:
        yield drafts
        return
    token = _drafts.set(drafts := {})
    try:
        yield drafts
        for draft in drafts.values():
            draft.publish()
    finally:
        _drafts.reset(token)
        for draft in drafts.values():
            shutil.rmtree(draft.path, ignore_errors=True)


def _resolved(path: str) -> Path:
    if "\0" in path:  # A bucket's key is part of a name, but is not checked as a path.
        raise OSError(errno.EINVAL, "a file's name cannot hold a zero byte", repr(path))
    return Path(os.path.realpath(path))


@contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    target = _resolved(path)
    try:
        if Path(path).exists() and not Path(path).is_file():
            # Renaming would put a file in the place of a pipe or a device.
            with Path(path).open("wb") as file:
                yield file
            return
        with together() as drafts:
            if target.parent not in drafts:
                drafts[target.parent] = _Draft(target.parent)
            with drafts[target.parent].file(target) as file:
                yield file
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None


def open_saved(path: str) -> BinaryIO:
    """Opens a file as the last complete save left it."""
    target = _resolved(path)
    if complete := _interrupted(target.parent):
        with suppress(FileNotFoundError):
            return (complete / target.name).open("rb")
    return Path(path).open("rb")


def _nameless_file(folder: Path) -> BinaryIO | None:
    """One that a kill leaves no trace of, if the file system has such."""
    with suppress(OSError, AttributeError):
        if _OPEN_FILES.is_dir():
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


def _complete_folder(folder: Path) -> Path:
    return folder / f".mxloom-saved-{os.geteuid()}"


def _is_squatted(folder: Path) -> bool:
    """In a folder like /tmp, other users must not decide what is loaded or replaced."""
    with suppress(OSError):
        status = _complete_folder(folder).lstat()
        foreign = status.st_uid != os.geteuid() and folder.stat().st_mode & stat.S_ISVTX
        return bool(foreign) or not stat.S_ISDIR(status.st_mode)
    return False


def _interrupted(folder: Path) -> Path | None:
    complete = _complete_folder(folder)
    return complete if os.path.lexists(complete) and not _is_squatted(folder) else None


def _finish_interrupted(folder: Path) -> None:
    if complete := _interrupted(folder):
        with suppress(FileNotFoundError):
            _move_out(complete, sorted(each.name for each in complete.iterdir()))


def _move_out(source: Path, names: Iterable[str]) -> None:
    for name in names:
        # Another save may be finishing this one.
        with suppress(FileNotFoundError):
            (source / name).replace(source.parent / name)
    _sync(source.parent)
    with suppress(OSError):
        source.rmdir()


def _sync(folder: Path) -> None:
    """Makes renames outlast a loss of power. Not every file system can."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
