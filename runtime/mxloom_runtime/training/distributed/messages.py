"""Requests to rank 0, which a thread of its own answers while the program goes on."""

from __future__ import annotations

import importlib
import threading
import time
from collections.abc import Callable
from typing import Any

from mxloom_runtime.core.errors import MXNetError

Handler = Callable[[Any], Any]
Wait = Callable[[Callable[[], object]], None]

_REQUEST, _ANSWER = 1, 2
_LONGEST_NAP = 0.002


class Messages:
    def __init__(self, mpi: Any, world: Any, wait: Wait) -> None:
        if mpi.Query_thread() < mpi.THREAD_MULTIPLE:
            raise MXNetError("dist_async needs an MPI that was started with MPI_THREAD_MULTIPLE")
        # pkl5 sends arrays without copying them into the pickle, and at any size.
        self._world = importlib.import_module("mpi4py.util.pkl5").Intracomm(world)
        self._mpi, self._wait = mpi, wait
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None

    def ask(self, request: object) -> Any:
        sending = self._world.isend(request, 0, _REQUEST)
        self._wait(lambda: sending.test()[0])
        self._wait(lambda: self._world.iprobe(0, _ANSWER))
        answer, failure = self._world.recv(None, 0, _ANSWER)
        if failure is not None:
            raise MXNetError(f"the server on rank 0 refused the call: {failure}")
        return answer

    def serve(self, handler: Handler) -> None:
        self._thread = threading.Thread(target=self._serve, args=(handler,), daemon=True)
        self._thread.start()

    def _serve(self, handler: Handler) -> None:
        """Polls, since a blocking receive would spin on a core that training needs."""
        status, last_busy = self._mpi.Status(), time.monotonic()
        answers: list[Any] = []
        answer: tuple[Any, str | None]
        while not self._stopping.is_set():
            answers = [sending for sending in answers if not sending.test()[0]]
            if message := self._world.improbe(self._mpi.ANY_SOURCE, _REQUEST, status):
                try:
                    answer = handler(message.recv()), None
                except Exception as error:
                    answer = None, str(error) or type(error).__name__
                answers.append(self._world.isend(answer, status.Get_source(), _ANSWER))
                last_busy = time.monotonic()
            else:
                time.sleep(min((time.monotonic() - last_busy) / 50, _LONGEST_NAP))

    def stop(self) -> None:
        self._stopping.set()
        if self._thread:
            self._thread.join()
