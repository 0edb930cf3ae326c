"""The implementation behind libmxloom. Programs reach it through a binding, never directly."""

# The first provides GPUs to the core, and the second tells the ABI which calls may overlap.
from mxloom_runtime import backends, sharing  # noqa: F401
