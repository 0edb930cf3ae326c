"""The classes, caches and functions that the compiled fast path uses, by their names here."""

import sys

from mxloom_runtime.abi.sizes import size_of as size_of
from mxloom_runtime.abi.wire import OMITTED as OMITTED
from mxloom_runtime.array.autograd.tape import Step as Step
from mxloom_runtime.array.autograd.versions import Version as Version
from mxloom_runtime.array.fast_arithmetic import combine_as_operator as combine_as_operator
from mxloom_runtime.array.fast_arithmetic import spelled as spelled
from mxloom_runtime.array.ndarray import NDArray as NDArray
from mxloom_runtime.array.numpy_array import NumpyNDArray as NumpyNDArray
from mxloom_runtime.array.prepared_calls import cache as cache
from mxloom_runtime.array.prepared_calls import prepare as prepare
from mxloom_runtime.backends.cpu.program import native
from mxloom_runtime.core import profiling as profiling
from mxloom_runtime.core.call import Call as Call
from mxloom_runtime.operators.prepared import Prepared as Prepared

native.connect(sys.modules[__name__])
