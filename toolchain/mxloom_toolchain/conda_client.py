"""Solves and installs packages: `python -m mxloom_toolchain.conda_client PREFIX DOWNLOADS SPEC...`.

This is a process of its own, because rattler's threads can abort a Python that is shutting down.
"""

from __future__ import annotations

import asyncio
import os
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

import rattler

from mxloom_toolchain.conda import CHANNEL


async def _install(prefix: Path, downloads: Path, specs: Sequence[str]) -> None:
    records = await rattler.solve(
        [CHANNEL],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records,
        prefix,
        cache_dir=downloads / "packages",
        execute_link_scripts=False,
        show_progress=False,
    )


def _end_with_parent() -> None:
    """The parent holds the cache's lock, and keeps standard input open while it lives."""
    os.read(0, 1)
    os._exit(1)


def _main(prefix: str, downloads: str, *specs: str) -> int:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        asyncio.run(_install(Path(prefix), Path(downloads), specs))
    except Exception as error:  # rattler's errors share no other base
        print(error, flush=True)
        return 1
    return 0


if __name__ == "__main__":
    os._exit(_main(*sys.argv[1:]))
