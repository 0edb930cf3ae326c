"""The file through which the suite switches mutants in a running driver.

Each mutant has two bytes: whether it is on, and whether the driver has reached it.
"""

from __future__ import annotations

import mmap
from collections.abc import Collection
from pathlib import Path

VARIABLE = "MXLOOM_MUTANT_SWITCHES"


class Switchboard:
    def __init__(self, path: Path, count: int) -> None:
        self._count = count
        path.write_bytes(bytes(2 * count))
        with path.open("r+b") as file:
            self._bytes = mmap.mmap(file.fileno(), 0)

    def switch_on(self, numbers: Collection[int]) -> None:
        """All the others are switched off."""
        self._bytes[0::2] = bytes(number in numbers for number in range(self._count))

    def take_reached(self) -> set[int]:
        """Those that the driver has reached since the last call, whether they were on or off."""
        reached = {number for number, mark in enumerate(self._bytes[1::2]) if mark}
        self._bytes[1::2] = bytes(self._count)
        return reached
