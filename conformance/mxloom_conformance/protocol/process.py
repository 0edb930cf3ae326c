"""A driver's subprocess: sends and receives messages, and reports crashes and hangs."""

from __future__ import annotations

import contextlib
import json
import os
import re
import select
import signal
import subprocess
import tempfile
import time
from typing import Any

from mxloom_toolchain.command import Command

VERSION = 1
DEFAULT_TIMEOUT = 120.0
"""Seconds for one answer. Julia compiles during a function's first call."""
Message = dict[str, Any]

_STDERR_TAIL_BYTES = 4000
_EXIT_SECONDS = 10.0
_LONGEST_LINE_BYTES = 1 << 26
_DEEPEST = 256
_OFFLINE = {"MXNET_GLUON_REPO": "nowhere"}
"""This is no address, so a binding that loses a `root` argument downloads nothing."""
_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")


class DriverError(Exception):
    """The driver died, hung or broke the protocol. Its process is gone."""

    def __init__(self, cause: str, stderr: str = "", *, hung: bool = False) -> None:
        super().__init__(cause)
        self.stderr = stderr
        self.hung = hung


class DriverProcess:
    def __init__(self, command: Command, timeout: float) -> None:
        self._timeout = timeout
        self._unread = bytearray()
        self._stderr_taken = 0
        # A file, since a pipe that nobody reads would fill up and block the driver.
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                command.argv,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._stderr,
                env={**command.env, **_OFFLINE},
                cwd=command.cwd,
                bufsize=0,
                process_group=0,
            )
        except OSError as error:
            self._stderr.close()
            raise DriverError(f"the driver could not be started: {error}") from error
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        os.set_blocking(self._input.fileno(), False)
        self.language = ""
        self.functions: list[str] | None = None
        self.forms: frozenset[str] = frozenset()
        """The keys of the forms of its language's own syntax that it serves."""
        self.capabilities = self._greet()

    @property
    def serves_everything(self) -> bool:
        return self.functions is None

    def serves(self, key: str) -> bool:
        declared = self.functions
        if declared is None or key in self.forms:
            return True
        return key in declared or f"{key.rpartition('.')[0]}.*" in declared

    @property
    def id(self) -> int:
        return self._process.pid

    @property
    def running(self) -> bool:
        return not self._output.closed

    def exchange(self, message: Message) -> Message:
        deadline = time.monotonic() + self._timeout
        self._write(_ENCODER.encode(message).encode() + b"\n", deadline)
        return self._read(deadline)

    def finish(self) -> None:
        """Close the driver's input. It must then exit with status 0."""
        self._input.close()
        status = self._wait(self._timeout)
        if status is None:
            raise self.abandon("the driver did not exit at the end of its input", hung=True)
        if status:
            raise self.abandon(f"at the end of its input, the driver {_describe_exit(status)}")
        self.kill()

    def kill(self) -> None:
        if self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        for stream in (self._input, self._output, self._stderr):
            stream.close()

    def abandon(self, cause: str, *, hung: bool = False) -> DriverError:
        """Kill the driver, and return the error to raise."""
        stderr = self.take_stderr()
        self.kill()
        return DriverError(cause, stderr, hung=hung)

    def take_stderr(self) -> str:
        """The end of what the driver has written to its standard error since the last call."""
        descriptor = self._stderr.fileno()
        end = os.fstat(descriptor).st_size
        start, self._stderr_taken = max(self._stderr_taken, end - _STDERR_TAIL_BYTES), end
        return os.pread(descriptor, end - start, start).decode(errors="replace").strip()

    def _greet(self) -> frozenset[str]:
        match self._read(time.monotonic() + self._timeout):
            case {"type": "hello", "protocol": version} if version != VERSION:
                raise self.abandon(f"the driver speaks protocol {version!r}, not {VERSION}")
            case {"type": "hello", "functions": keys} if not _is_list_of_strings(keys):
                raise self.abandon(f"the driver's functions are not a list of keys: {keys!r}")
            case {"type": "hello", "forms": keys} if not _is_list_of_strings(keys):
                raise self.abandon(f"the driver's forms are not a list of keys: {keys!r}")
            case {
                "type": "hello",
                "protocol": _,
                "language": str(),
                "capabilities": list(names),
            } as hello:
                self.language, self.functions = hello["language"], hello.get("functions")
                self.forms = frozenset(hello.get("forms", ()))
                return frozenset(map(str, names))
            case other:
                raise self.abandon(f"the driver began with {other!r}, not with a valid hello")

    def _write(self, data: bytes, deadline: float) -> None:
        while data:
            try:
                data = data[os.write(self._input.fileno(), data) :]
            except BlockingIOError:
                if not select.select([], [self._input], [], _remaining(deadline))[1]:
                    raise self._hung() from None
            except BrokenPipeError:
                raise self._died() from None

    def _read(self, deadline: float) -> Message:
        searched = 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            if searched > _LONGEST_LINE_BYTES:
                raise self.abandon(f"the driver wrote {searched} bytes without ending a line")
            if not select.select([self._output], [], [], _remaining(deadline))[0]:
                raise self._hung()
            if not (chunk := os.read(self._output.fileno(), 1 << 16)):
                raise self._died()
            self._unread += chunk
        line = bytes(self._unread[:end])
        del self._unread[: end + 1]
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(message := json.loads(line.decode()), dict):
                if line.count(b"[") + line.count(b"{") > _DEEPEST < _nesting(message):
                    raise self.abandon(f"the driver's message has more than {_DEEPEST} levels")
                if _SURROGATE.search(line):  # A lone surrogate cannot be encoded, so this raises.
                    json.dumps(message, ensure_ascii=False).encode()
                return message
        raise self.abandon(f"the driver wrote a line that is no JSON object: {line[:200]!r}")

    def _hung(self) -> DriverError:
        return self.abandon(f"the driver gave no answer in {self._timeout:g} seconds", hung=True)

    def _died(self) -> DriverError:
        status = self._wait(_EXIT_SECONDS)
        ending = "closed its input or output" if status is None else _describe_exit(status)
        return self.abandon(f"the driver {ending}")

    def _wait(self, seconds: float) -> int | None:
        try:
            return self._process.wait(seconds)
        except subprocess.TimeoutExpired:
            return None


def _nesting(message: Message) -> int:
    level: list[Any] = [message]
    depth = 0
    while level:
        groups = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for group in groups for item in group if isinstance(item, list | dict)]
        depth += 1
    return depth


def _is_list_of_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _remaining(deadline: float) -> float:
    return max(0.0, deadline - time.monotonic())


def _describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"was killed by signal {-status} ({signal.strsignal(-status)})"
