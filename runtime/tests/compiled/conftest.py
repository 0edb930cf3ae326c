import importlib

import numpy as np
import pytest

from mxloom_runtime.backends.cpu import program

# Registers the types that settings are checked against.
importlib.import_module("mxloom_runtime.generated.exports")


@pytest.fixture(scope="module", params=program.INSTRUCTION_SETS)
def instructions(request):
    """Each instruction set, on three threads, so that work is cut unevenly."""
    if not program.native.use_instructions(request.param):
        pytest.skip(f"this processor has no {request.param}")
    program.native.use_threads(3)
    with np.errstate(all="ignore"):
        yield
    program.native.use_instructions(program.INSTRUCTIONS)
    program.native.use_threads(program.THREADS)
