"""Installs programs from conda-forge into the cache, without root and without conda."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mxloom_toolchain import cache
from mxloom_toolchain.errors import UnavailableError

CHANNEL = "conda-forge"
_CLIENT = (sys.executable, "-m", "mxloom_toolchain.conda_client")


@dataclass(frozen=True)
class Packages:
    """Packages that are installed together, under one prefix."""

    name: str
    specs: tuple[str, ...]

    def installed(self) -> Path | None:
        return cache.finished(self._entry)

    def install(self, finish: Callable[[Path], object] | None = None) -> Path:
        """Return the prefix. `finish` completes a new one before any other process can use it."""

        def make(prefix: Path) -> None:
            _install(self.specs, prefix)
            escaped = re.sub(r"[\s%{};]", r"\\\g<0>", str(prefix))
            respell_prefix(prefix, "lib/gcc/*/*/*specs", escaped)
            if finish:
                finish(prefix)

        return cache.ensure(self._entry, f"Fetching {self.name} from {CHANNEL}", make)

    @property
    def _entry(self) -> str:
        return f"toolchains/{self.name}-{cache.content_key(*self.specs)[:8]}"


def respell_prefix(prefix: Path, pattern: str, spelling: str) -> None:
    """Rewrites the prefix in installed files. Conda inserts it unquoted, which breaks on spaces."""
    for file in prefix.glob(pattern):
        text = file.read_bytes().replace(os.fsencode(prefix), os.fsencode(spelling))
        file.unlink()  # It may be a hard link into the download cache.
        file.write_bytes(text)


def _install(specs: Sequence[str], prefix: Path) -> None:
    command = [*_CLIENT, str(prefix), str(cache.root() / "downloads"), *specs]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as client:
        assert client.stdout
        cause = client.stdout.read().decode(errors="replace").strip()
    if client.returncode:
        raise UnavailableError(f"could not fetch {', '.join(specs)} from {CHANNEL}: {cause}")
