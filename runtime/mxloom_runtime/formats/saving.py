"""Atomic saves: an interrupted save leaves either all the old files or all the new ones.

Files are first written to a hidden temporary folder beside their targets. A single file is then
renamed into place. Several files are committed by renaming the folder, and moved out of it
afterwards. If that is interrupted, loads prefer the files still in it, and the next save moves
them. A save locks its temporary folder, so a later save can tell abandoned ones and delete them.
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


class _Transaction:
    """The new files for one folder, which are temporary until they are committed."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._temporary = folder, folder / f".mxloom-drafts-{os.geteuid()}"
        self.names: dict[str, None] = {}
        self._root = self._temporary / secrets.token_hex(8)
        if _is_untrusted(self._temporary):
            self._root = folder / f".mxloom-{self._root.name}"
        else:
            _clear_abandoned(self._temporary)
        self.path = self._root / "files"
        self._lock: BinaryIO | None = None

    def begin(self) -> None:
        # Until the lock is held, another save may delete this folder as abandoned.
        while not self._lock:
            with suppress(FileExistsError):
                self._root.parent.mkdir(0o700)
            with suppress(FileNotFoundError):
                self._root.mkdir(exist_ok=True)
                self._lock = _locked(self._root, waits=True)
        self.path.mkdir()
        _finish_interrupted(self.folder)

    def discard(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        if self._lock:
            self._lock.close()
        shutil.rmtree(self._root, ignore_errors=True)
        with suppress(OSError):
            self._temporary.rmdir()

    def remove(self, name: str) -> None:
        """Marks a file for deletion, with an empty folder of its name."""
        if name not in self.names:
            (self.path / name).mkdir()
            self.names[name] = None

    @contextmanager
    def file(self, target: Path) -> Iterator[BinaryIO]:
        path = self.path / target.name
        path.unlink(missing_ok=True)
        anonymous = _anonymous_file(self.path)
        with anonymous or path.open("xb") as file:
            with suppress(FileNotFoundError):
                os.fchmod(file.fileno(), stat.S_IMODE(target.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
            if anonymous:
                # Python passes AT_SYMLINK_FOLLOW only when it is given a descriptor.
                os.link(_OPEN_FILES / str(file.fileno()), path, src_dir_fd=file.fileno())
        self.names[target.name] = None

    def commit(self) -> None:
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
                if not is_taken or _is_untrusted(_complete_folder(folder)):
                    raise
                _finish_interrupted(folder)  # Another save came first.
            else:
                _sync(folder)
                return complete


_open_transactions: ContextVar[dict[Path, _Transaction] | None] = ContextVar(
    "transactions", default=None
)


@contextmanager
def together() -> Iterator[dict[Path, _Transaction]]:
    """A transaction: the files saved in the block all replace their targets, or none does."""
    if (transactions := _open_transactions.get()) is not None:
        yield transactions
        return
    token = _open_transactions.set(transactions := {})
    try:
        yield transactions
        for transaction in transactions.values():
            transaction.commit()
    finally:
        _open_transactions.reset(token)
        for transaction in transactions.values():
            transaction.discard()


def _transaction_for(folder: Path, transactions: dict[Path, _Transaction]) -> _Transaction:
    if folder not in transactions:
        transactions[folder] = _Transaction(folder)
        transactions[folder].begin()
    return transactions[folder]


def _locked(root: Path, waits: bool) -> BinaryIO | None:
    """Locks a folder until the process ends. It uses a file, since NFS locks only files."""
    with ExitStack() as stack:
        lock = stack.enter_context((root / "lock").open("ab"))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | (0 if waits else fcntl.LOCK_NB))
        except OSError:
            if not waits:  # In use, or on a file system without locks.
                return None
        if not os.path.samestat(os.fstat(lock.fileno()), (root / "lock").stat()):
            return None
        stack.pop_all()
        return lock


def _clear_abandoned(temporary: Path) -> None:
    with suppress(OSError):
        for root in list(temporary.iterdir()):
            with suppress(OSError):
                if lock := _locked(root, waits=False):
                    with lock:
                        shutil.rmtree(root / "files", ignore_errors=True)
                        (root / "lock").unlink()
                    root.rmdir()


def _resolved(path: str) -> Path:
    # A file name may include a bucket key, which has not been validated as a path.
    if "\0" in path:
        raise OSError(errno.EINVAL, "a file's name cannot hold a zero byte", repr(path))
    return Path(os.path.realpath(path))


@contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    target = _resolved(path)
    try:
        if Path(path).exists() and not Path(path).is_file():
            # Renaming would replace the pipe or device with a regular file.
            with Path(path).open("wb") as file:
                yield file
            return
        with (
            together() as transactions,
            _transaction_for(target.parent, transactions).file(target) as file,
        ):
            yield file
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None


def remove(path: str) -> None:
    """Removes a file, or a link to one, as part of a save."""
    with together() as transactions:
        _transaction_for(_resolved(str(Path(path).parent)), transactions).remove(Path(path).name)


def is_in_group() -> bool:
    return _open_transactions.get() is not None


def temporary_file(path: str) -> Path | None:
    """The temporary file that holds the current transaction's version of `path`, if any."""
    target = _resolved(path)
    transaction = (_open_transactions.get() or {}).get(target.parent)
    return (
        transaction.path / target.name if transaction and target.name in transaction.names else None
    )


def open_saved(path: str) -> BinaryIO:
    """Opens a file as the last complete save left it."""
    target = _resolved(path)
    if complete := _interrupted(target.parent):
        if (complete / target.name).is_dir():
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
        with suppress(FileNotFoundError):
            return (complete / target.name).open("rb")
    return Path(path).open("rb")


def _anonymous_file(folder: Path) -> BinaryIO | None:
    """An O_TMPFILE file, which a killed process leaves no trace of. None if unsupported."""
    with suppress(OSError, AttributeError):
        if _OPEN_FILES.is_dir():
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


def _complete_folder(folder: Path) -> Path:
    return folder / f".mxloom-saved-{os.geteuid()}"


def _is_untrusted(hidden: Path) -> bool:
    """In a folder like /tmp, other users must not decide what is loaded or replaced."""
    with suppress(OSError):
        status = hidden.lstat()
        foreign = status.st_uid != os.geteuid() and hidden.parent.stat().st_mode & stat.S_ISVTX
        return bool(foreign) or not stat.S_ISDIR(status.st_mode)
    return False


def _interrupted(folder: Path) -> Path | None:
    complete = _complete_folder(folder)
    return complete if os.path.lexists(complete) and not _is_untrusted(complete) else None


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
    """Makes renames survive a power loss, where the file system supports it."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
