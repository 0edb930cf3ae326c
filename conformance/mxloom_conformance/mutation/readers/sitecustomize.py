"""Reads the switches in a mutated copy of the Python binding or the runtime."""

import builtins
import mmap
import os
from pathlib import Path

with Path(os.environ["MXLOOM_MUTANT_SWITCHES"]).open("r+b") as _file:
    _switches = mmap.mmap(_file.fileno(), 0)


def _is_on(number: int, switches: mmap.mmap = _switches) -> bool:
    switches[2 * number + 1] = 1
    return bool(switches[2 * number])


vars(builtins).update(mutant_is_on=_is_on, mutant_unset=object())
