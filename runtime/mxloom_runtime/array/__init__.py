"""Arrays, and eager operators on them."""

# The array's module and those that implement its methods import each other. This is the one
# order in which that works, whichever of them is asked for first.
from mxloom_runtime.array import ndarray as ndarray

# They register their functions with the ABI.
from mxloom_runtime.array import fast_arithmetic as fast_arithmetic  # isort: skip
from mxloom_runtime.array import native_link as native_link  # isort: skip
from mxloom_runtime.array import operator_shortcuts as operator_shortcuts  # isort: skip
from mxloom_runtime.array import view_shortcuts as view_shortcuts  # isort: skip
