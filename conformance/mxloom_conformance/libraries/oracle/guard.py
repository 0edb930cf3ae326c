"""Stops a generated call that would change a user's files, connect, or run a command.

Every call is tried here before a binding gets it. Python's audit events do not cover what
compiled code does, so the generated values also name no place outside the scratch folder.
"""

from __future__ import annotations

import faulthandler
import io
import os
import resource
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

_CPU_SECONDS, _SECONDS = 2.0, 10.0
_SPARE_BYTES = 2 << 30
_LARGEST_FILE_BYTES = 64 << 20
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_NEVER = {
    **dict.fromkeys(
        ("socket.connect", "socket.bind", "socket.sendto", "socket.sendmsg", "socket.getaddrinfo"),
        "uses the network",
    ),
    **dict.fromkeys(("socket.gethostbyname", "socket.gethostbyaddr"), "uses the network"),
    **dict.fromkeys(
        ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "webbrowser.open"),
        "runs a command",
    ),
    **dict.fromkeys(("os.fork", "os.forkpty"), "starts a process"),
    **dict.fromkeys(("os.kill", "os.killpg"), "sends a signal"),
    **dict.fromkeys(("builtins.input", "builtins.breakpoint"), "reads the terminal"),
    "os.chdir": "changes the working folder",
}
_CHANGED_PATHS = {
    **dict.fromkeys(("os.remove", "os.rmdir", "os.mkdir", "os.truncate", "shutil.rmtree"), 1),
    **dict.fromkeys(("os.chmod", "os.chown", "os.utime", "os.setxattr", "os.removexattr"), 1),
    **dict.fromkeys(("os.rename", "os.link", "os.symlink"), 2),
    "sqlite3.connect": 1,
}
"""How many of an event's first arguments are paths that it changes."""


class TooSlow(BaseException):
    """Not an `Exception`, so that the library does not handle it."""


class Guard:
    def __init__(self, scratch: Path) -> None:
        self.attempt: str | None = None
        """What the last call tried, even if it handled the refusal."""
        self._scratch = scratch.resolve()
        self._is_on = False
        sys.dont_write_bytecode = True
        sys.stdin = _NoInput(self)
        sys.addaudithook(self._audit)
        signal.signal(signal.SIGPROF, _stop)
        size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        _lower(resource.RLIMIT_AS, size + _SPARE_BYTES)
        _lower(resource.RLIMIT_FSIZE, _LARGEST_FILE_BYTES)
        _lower(resource.RLIMIT_CORE, 0)

    @contextmanager
    def watching(self) -> Iterator[None]:
        self.attempt, self._is_on = None, True
        signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS, 0.1)
        # Compiled code and sleeping do not yield to that timer. This one ends the process.
        faulthandler.dump_traceback_later(_SECONDS, exit=True)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()
            signal.setitimer(signal.ITIMER_PROF, 0)
            self._is_on = False

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For the messages and the calls inside a callback or a block."""
        remaining, attempt = signal.setitimer(signal.ITIMER_PROF, 0), self.attempt
        faulthandler.cancel_dump_traceback_later()
        try:
            yield
        finally:
            self.attempt, self._is_on = attempt, True
            faulthandler.dump_traceback_later(_SECONDS, exit=True)
            signal.setitimer(signal.ITIMER_PROF, *remaining)

    def forbid(self, attempt: str) -> NoReturn:
        self.attempt = self.attempt or attempt
        raise PermissionError(f"a generated call that {attempt} is not allowed")

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self._is_on:
            return
        if event in _NEVER:
            self.forbid(_NEVER[event])
        if event == "open":
            path, _, flags = arguments
            if isinstance(path, int) or flags & _WRITING:
                self._check(path)
        for path in arguments[: _CHANGED_PATHS.get(event, 0)]:
            self._check(path)

    def _check(self, path: Any) -> None:
        if isinstance(path, int):
            # The number may be a generated integer, and in a driver another file has it.
            if os.path.lexists(link := f"/proc/self/fd/{path}") and self._is_inside(link):
                return
            self.forbid("opens a file by its number")
        if not self._is_inside(name := os.fsdecode(path)) and name != os.devnull:
            self.forbid(f"changes {name}, which is outside the scratch folder")

    def _is_inside(self, name: str) -> bool:
        return Path(os.path.realpath(name)).is_relative_to(self._scratch)


class _NoInput(io.StringIO):
    """A driver's standard input holds the suite's messages."""

    def __init__(self, guard: Guard) -> None:
        super().__init__()
        self._guard = guard

    def read(self, *_: object) -> NoReturn:
        self._guard.forbid("reads the terminal")

    readline = readlines = __next__ = read


def _stop(*_: object) -> None:
    raise TooSlow


def _lower(limit: int, value: int) -> None:
    soft, hard = resource.getrlimit(limit)
    resource.setrlimit(limit, (value if soft == resource.RLIM_INFINITY else min(soft, value), hard))
