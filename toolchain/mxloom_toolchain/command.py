"""A command line, with its environment and working folder."""

from __future__ import annotations

import shlex
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mxloom_toolchain import locks
from mxloom_toolchain.errors import BuildError


@dataclass(frozen=True)
class Command:
    argv: tuple[str, ...]
    env: Mapping[str, str] = field(repr=False)
    """The whole environment, not only additions."""
    cwd: Path | None = None

    def capture(
        self, stdin: str = "", timeout: float | None = None
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            self.argv,
            env=self.env,
            cwd=self.cwd,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
            pass_fds=locks.held(),
        )

    def check(self, timeout: float | None = None) -> str:
        """Run a build step with its output captured, and return its standard output."""
        try:
            done = self.capture(timeout=timeout)
        except (OSError, subprocess.TimeoutExpired) as error:
            raise BuildError(f"cannot run {shlex.join(self.argv)}: {error}") from error
        if done.returncode:
            raise BuildError(
                f"{shlex.join(self.argv)} failed with status {done.returncode}:\n"
                f"{done.stdout}{done.stderr}".rstrip()
            )
        return done.stdout
