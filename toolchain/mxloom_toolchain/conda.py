"""Installs programs from conda-forge into the cache, without root and without conda."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mxloom_toolchain import cache
from mxloom_toolchain.errors import UnavailableError

_CHANNEL = "conda-forge"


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
            try:
                asyncio.run(_install(self.specs, prefix))
            except Exception as error:  # rattler's errors share no other base
                raise UnavailableError(
                    f"could not fetch {', '.join(self.specs)} from {_CHANNEL}: {error}"
                ) from error
            if finish:
                finish(prefix)

        return cache.ensure(self._entry, f"Fetching {self.name} from {_CHANNEL}", make)

    @property
    def _entry(self) -> str:
        return f"toolchains/{self.name}-{cache.content_key(*self.specs)[:8]}"


async def _install(specs: Sequence[str], prefix: Path) -> None:
    import rattler

    downloads = cache.root() / "downloads"
    records = await rattler.solve(
        [_CHANNEL],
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
