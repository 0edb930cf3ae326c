"""The implementation behind libmxloom. Programs reach it through a binding, never directly."""

# The first provides GPUs to the core, and the second tells the ABI which calls may overlap.
from mxloom_runtime import backends, sharing  # noqa: F401
from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.exports import Export
from mxloom_runtime.operators.text import from_text

catalog.read_setting = from_text
catalog.add_unlisted(Export("libmxnet:open", "function", "libmxnet.exports.register"))
