"""Nodes that make arrays."""

from mxloom._api.numpy import NumpySymbol as _Symbol
from mxloom._extras.numpy import creation
from mxloom._extras.numpy.creation import empty_like, full_like, ones_like, zeros_like
from mxloom._extras.numpy.operators import for_graphs

__all__ = [
    "_Symbol", "arange", "blackman", "broadcast_to", "empty_like", "eye", "full", "full_like",
    "hamming", "hanning", "identity", "indices", "linspace", "logspace", "ones", "ones_like",
    "zeros", "zeros_like",
]  # fmt: skip

arange = for_graphs(creation.arange)
blackman = for_graphs(creation.blackman)
broadcast_to = for_graphs(creation.broadcast_to)
eye = for_graphs(creation.eye)
full = for_graphs(creation.full)
hamming = for_graphs(creation.hamming)
hanning = for_graphs(creation.hanning)
identity = for_graphs(creation.identity)
indices = for_graphs(creation.indices)
linspace = for_graphs(creation.linspace)
logspace = for_graphs(creation.logspace)
ones = for_graphs(creation.ones)
zeros = for_graphs(creation.zeros)
