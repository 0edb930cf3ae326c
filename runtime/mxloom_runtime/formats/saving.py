"""Saves that happen whole or leave the old files alone, whenever they are stopped.

Files are first written into a hidden folder near their places. One file then needs one rename.
For several, the folder is renamed to say that all of them are complete, and emptied afterwards.
If that is cut short, loads prefer what is still in it, and the next save there finishes the job.
A save locks its folder, so the next one can tell what a killed save left, and deletes that.
"""

from __future__ import annotations

import errno
import fcntl
import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

_OPEN_FILES = Path("/proc/self/fd")


class _Draft:
    """The new files for one folder."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._drafts = folder, folder / f".mxloom-drafts-{os.geteuid()}"
        self.names: dict[str, None] = {}
        self._home = self._drafts / secrets.token_hex(8)
        if _is_squatted(self._drafts):
            self._home = folder / f".mxloom-{self._home.name}"
        else:
            _clear_abandoned(self._drafts)
        self.path = self._home / "files"
        self._lock: BinaryIO | None = None

    def begin(self) -> None:
        # Until the lock is held, another save may clear away what this one has made.
        while not self._lock:
            with suppress(FileExistsError):
                self._home.parent.mkdir(0o700)
            with suppress(FileNotFoundError):
                self._home.mkdir(exist_ok=True)
                self._lock = _locked(self._home, waits=True)
        self.path.mkdir()
        _finish_interrupted(self.folder)

    def discard(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        if self._lock:
            self._lock.close()
        shutil.rmtree(self._home, ignore_errors=True)
        with suppress(OSError):
            self._drafts.rmdir()

    def remove(self, name: str) -> None:
        """An empty folder stands for a file that is to go."""
        if name not in self.names:
            (self.path / name).mkdir()
            self.names[name] = None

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
        folder = self.folder
        _finish_interrupted(folder)
        if len(self.names) > 1:
            _move_out(self._declare_complete(), self.names)
            return
        for name in self.names:
            _move(self.path / name, folder)
        _sync(folder)

    def _declare_complete(self) -> Path:
        folder = self.folder
        _sync(self.path)
        while True:
            try:
                complete = self.path.rename(_complete_folder(folder))
            except OSError as error:
                is_taken = error.errno in (errno.ENOTEMPTY, errno.EEXIST)
                if not is_taken or _is_squatted(_complete_folder(folder)):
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
            draft.discard()


def _draft_for(folder: Path, drafts: dict[Path, _Draft]) -> _Draft:
    if folder not in drafts:
        drafts[folder] = _Draft(folder)
        drafts[folder].begin()
    return drafts[folder]


def _locked(home: Path, waits: bool) -> BinaryIO | None:
    """The draft's lock, which ends with its process. It is a file, since NFS shares only those."""
    with ExitStack() as stack:
        lock = stack.enter_context((home / "lock").open("ab"))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | (0 if waits else fcntl.LOCK_NB))
        except OSError:
            if not waits:  # In use, or on a file system without locks.
                return None
        if not os.path.samestat(os.fstat(lock.fileno()), (home / "lock").stat()):
            return None
        stack.pop_all()
        return lock


def _clear_abandoned(drafts: Path) -> None:
    with suppress(OSError):
        for home in list(drafts.iterdir()):
            with suppress(OSError):
                if lock := _locked(home, waits=False):
                    with lock:
                        shutil.rmtree(home / "files", ignore_errors=True)
                        (home / "lock").unlink()
                    home.rmdir()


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
        with together() as drafts, _draft_for(target.parent, drafts).file(target) as file:
            yield file
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None


def remove(path: str) -> None:
    """Removes a file, or a link to one, as part of a save."""
    with together() as drafts:
        _draft_for(_resolved(str(Path(path).parent)), drafts).remove(Path(path).name)


def is_in_group() -> bool:
    return _drafts.get() is not None


def drafted(path: str) -> Path | None:
    """Where the running save keeps its new version of a file."""
    target = _resolved(path)
    draft = (_drafts.get() or {}).get(target.parent)
    return draft.path / target.name if draft and target.name in draft.names else None


def open_saved(path: str) -> BinaryIO:
    """Opens a file as the last complete save left it."""
    target = _resolved(path)
    if complete := _interrupted(target.parent):
        if (complete / target.name).is_dir():
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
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


def _is_squatted(hidden: Path) -> bool:
    """In a folder like /tmp, other users must not decide what is loaded or replaced."""
    with suppress(OSError):
        status = hidden.lstat()
        foreign = status.st_uid != os.geteuid() and hidden.parent.stat().st_mode & stat.S_ISVTX
        return bool(foreign) or not stat.S_ISDIR(status.st_mode)
    return False


def _interrupted(folder: Path) -> Path | None:
    complete = _complete_folder(folder)
    return complete if os.path.lexists(complete) and not _is_squatted(complete) else None


def _finish_interrupted(folder: Path) -> None:
    if complete := _interrupted(folder):
        with suppress(FileNotFoundError):
            _move_out(complete, sorted(each.name for each in complete.iterdir()))


def _move(new: Path, folder: Path) -> None:
    if new.is_dir():
        (folder / new.name).unlink(missing_ok=True)
        new.rmdir()
    else:
        new.replace(folder / new.name)


def _move_out(source: Path, names: Iterable[str]) -> None:
    for name in names:
        # Another save may be finishing this one.
        with suppress(FileNotFoundError):
            _move(source / name, source.parent)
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
