"""Runs a binding's own tests, which reach the parts of it that the driver protocol cannot call.

One process serves them all. Its `hello` lists their names as `functions`; it answers
`{"test": POSITION}` with `{"passed": BOOLEAN}`, and prints what went wrong. The answer may also
have `skipped`, a list of the reasons why parts of the test did not run. After a restart,
`MXLOOM_TEST_NAMES` holds the list of names as JSON, for a process that is slow to find them.
"""

from __future__ import annotations

import json
from dataclasses import replace

from mxloom_conformance.protocol.process import DriverError, DriverProcess
from mxloom_conformance.results import Failure
from mxloom_toolchain.command import Command

OWN_TESTS = "own tests"

# The messages move to descriptors 3 and 4, so that a test may print.
_REDIRECTED = ("/bin/sh", "-c", 'exec "$@" --serve 3<&0 4>&1 </dev/null >&2', "sh")


class OwnTests:
    def __init__(self, command: Command, timeout: float) -> None:
        self._command = replace(command, argv=(*_REDIRECTED, *command.argv))
        self._timeout = timeout
        self.skipped: dict[str, list[str]] = {}
        """The reasons, by check."""
        self.process = DriverProcess(self._command, timeout)
        self.names = self.process.functions or []
        if not self.names:
            raise self.process.abandon("the binding lists no tests of its own")

    def restart(self) -> Failure | None:
        self.process.kill()
        settings = {**self._command.env, "MXLOOM_TEST_NAMES": json.dumps(self.names)}
        try:
            self.process = DriverProcess(replace(self._command, env=settings), self._timeout)
        except DriverError as error:
            return Failure(OWN_TESTS, (), str(error), stderr=error.stderr)
        return None

    def run(self, name: str) -> Failure | None:
        check = f"own test {name}"
        if not self.process.running and (failure := self.restart()):
            return failure
        try:
            answer = self.process.exchange({"test": self.names.index(name)})
        except DriverError as error:
            return Failure(check, (), str(error), stderr=error.stderr)
        if reasons := answer.get("skipped"):
            self.skipped[check] = reasons
        passed, printed = answer.get("passed"), self.process.take_stderr()
        return None if passed is True else Failure(check, (), "the test failed", stderr=printed)

    def close(self) -> None:
        self.process.kill()
