"""A loader's worker processes. They are forked for each epoch, so nothing needs to be pickled.

A worker writes each batch to a file in memory and passes its descriptor, so it never waits for the
parent to read, and nothing is left behind if either is killed.
"""

from __future__ import annotations

import itertools
import math
import os
import pickle
import random
import signal
import socket
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from typing import IO, Any, NoReturn

import numpy as np

from mxloom import base, nd

__all__ = ["in_processes"]

Read = Callable[[int], Any]

_POSITION_BYTES = 8
_MOST_PER_WORKER = 64
"""Batches ahead. With more, both sides could wait for room in their socket."""
_epochs = itertools.count()


class WorkerError(Exception):
    """The traceback of an exception in a worker, as the cause of that exception in the parent."""


class _BatchPickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if type(value) is nd.NDArray and value.ndim and value.size:
            return nd.array, (value.asnumpy(), value.context, value.dtype)
        return NotImplemented


def _write(file: IO[bytes], read: Read, position: int) -> None:
    try:
        _BatchPickler(file, pickle.HIGHEST_PROTOCOL).dump((read(position), None))
    except Exception as error:
        text = traceback.format_exc()
        try:
            data = pickle.dumps((error, text))
            pickle.loads(data)
        except Exception:
            data = pickle.dumps((base.MXNetError(f"{type(error).__name__}: {error}"), text))
        file.seek(0)
        file.write(data)
    file.flush()


def _serve(channel: socket.socket, read: Read, seeds: list[int]) -> NoReturn:
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent gets Ctrl-C too, and ends it.
        while message := channel.recv(_POSITION_BYTES):
            position = int.from_bytes(message)
            # Every worker begins with the parent's generators, and would repeat the same draws.
            np.random.seed([*seeds, position])
            random.seed(f"{seeds} {position}")
            with os.fdopen(os.memfd_create("batch"), "wb") as file:
                _write(file, read, position)
                _flush_output()
                socket.send_fds(channel, [message], [file.fileno()])
    finally:
        os._exit(0)


def _flush_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(AttributeError, OSError, ValueError):
            stream.flush()


def _epoch_seeds() -> list[int]:
    """They follow the program's own seeds, without advancing its generators."""
    of_numpy, of_python = np.random.RandomState(), random.Random()
    of_numpy.set_state(np.random.get_state())
    of_python.setstate(random.getstate())
    return [int(of_numpy.randint(2**32)), of_python.getrandbits(32), next(_epochs)]


class _Worker:
    def __init__(self, read: Read, seeds: list[int], timeout: float) -> None:
        self._channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._parent, self._timeout = os.getpid(), timeout
        _flush_output()
        with theirs, warnings.catch_warnings():
            # The runtime's own threads are paused at a safe point for the fork.
            warnings.filterwarnings("ignore", ".*multi-threaded.*fork", DeprecationWarning)
            if not (process := os.fork()):
                self._channel.close()
                _serve(theirs, read, seeds)
        self._process: int | None = process
        self._channel.settimeout(timeout if math.isfinite(timeout) else None)

    def order(self, position: int) -> None:
        with suppress(ConnectionError):  # Its death is reported in the batch's turn.
            self._channel.send(position.to_bytes(_POSITION_BYTES), socket.MSG_NOSIGNAL)

    def take(self) -> Any:
        try:
            descriptors = socket.recv_fds(self._channel, _POSITION_BYTES, 1)[1]
        except TimeoutError:
            raise base.MXNetError(
                f"the loader's workers gave no batch within {self._timeout:g} seconds; "
                "if the dataset is that slow, raise timeout"
            ) from None
        except ConnectionError:
            descriptors = []
        if not descriptors:
            raise base.MXNetError(f"a worker of the loader ended with the status {self.stop()}")
        with os.fdopen(descriptors[0], "rb") as file:
            file.seek(0)
            result, failure = pickle.load(file)
        if failure:
            raise result from WorkerError(failure)
        return result

    def stop(self) -> int | None:
        self._channel.close()
        process, self._process = self._process, None
        if process and os.getpid() == self._parent:
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(process, signal.SIGKILL)
                return os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])
        return None


def in_processes(
    read: Read, length: int, count: int, prefetch: int, timeout: float
) -> Iterator[Any]:
    """The batches in order. The workers end when the iterator does, or when it is dropped."""
    position, seeds, ahead = 0, _epoch_seeds(), min(prefetch, _MOST_PER_WORKER * count)
    # A child that the program forks in mid-epoch starts workers of its own.
    while position < length:
        with ExitStack() as running:
            owner, workers, ordered = os.getpid(), list[_Worker](), position
            for _ in range(min(count, length - position)):
                workers.append(_Worker(read, seeds, timeout))
                running.callback(workers[-1].stop)
            while position < length and os.getpid() == owner:
                while ordered < min(position + 1 + ahead, length):
                    workers[ordered % len(workers)].order(ordered)
                    ordered += 1
                yield workers[position % len(workers)].take()
                position += 1
