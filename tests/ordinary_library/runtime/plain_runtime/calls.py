import atexit
import fractions
import json
import warnings
from pathlib import Path

import numpy as np

left_open = []


def evaluate(code):
    return eval(code, {"np": np, "fractions": fractions, "json": json})


def shown(value):
    return str(value.tolist())


def work(folder):
    warnings.warn("did not converge", RuntimeWarning, stacklevel=1)
    atexit.register(Path(folder, "at exit").write_text, "ran")
    left_open.append(Path(folder, "log").open("w"))  # noqa: SIM115
    left_open[-1].write("flushed")
