"""Lets a Python from another environment import the runtime, and what only the runtime needs.

The host's own packages come first, and the rest of mxloom's environment stays out of its sight.
"""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path

SITE = Path(__file__).parents[2]
LENT = {"mxloom_runtime", "mxloom_native", "_cffi_backend", "cffi", "pycparser", "cv2", "pyarrow"}
# SciPy works with few versions of NumPy, so it is lent only together with its own.
if not find_spec("numpy"):
    LENT |= {"numpy", "scipy"}

# An editable install lists its source folders in a .pth file.
FOLDERS = [
    str(SITE),
    *(line for file in SITE.glob("*mxloom*.pth") for line in file.read_text("utf-8").splitlines()),
]


class Lender:
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, FOLDERS) if name in LENT else None


sys.meta_path.append(Lender())
