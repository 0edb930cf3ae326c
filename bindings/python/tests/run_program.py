"""run_program.py PACKAGE FILE: calls the file's `main`, and writes what it shows to shown.json."""

import importlib
import json
import runpy
import sys
from pathlib import Path

import numpy as np

mx = importlib.import_module(sys.argv[1])
shown = []


def plain(value):
    if isinstance(value, mx.nd.NDArray):
        return [value.stype, str(value.context), plain(value.asnumpy())]
    if isinstance(value, np.ndarray):
        values = value.astype("float64").ravel().tolist()
        return {"dtype": value.dtype.name, "shape": list(value.shape), "values": values}
    if isinstance(value, dict):
        return [[key, plain(value[key])] for key in sorted(value)]
    if isinstance(value, list | tuple | mx.io.DataDesc):
        return [plain(item) for item in value]
    if isinstance(value, type):
        return value.__name__
    return value.item() if isinstance(value, np.generic) else value


def show(*values):
    shown.append([sys._getframe(1).f_lineno, plain(values)])


def sample(*shape):
    """The same numbers for the same shape in both packages."""
    return np.random.RandomState(sum(shape)).uniform(-1, 1, shape).astype("float32")


runpy.run_path(sys.argv[2])["main"](mx, show, sample)
Path("shown.json").write_text(json.dumps(shown))
