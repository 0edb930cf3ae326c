"""The implementation behind libmxloom. Programs reach it through a binding, never directly."""

from mxloom_runtime import sharing  # noqa: F401  It tells the ABI which calls may overlap.
