"""Nodes that make arrays."""

from mxloom._api.numpy import NumpySymbol as _Symbol
from mxloom._extras.numpy import creation
from mxloom._extras.numpy.operators import for_graphs

__all__ = [
    "_Symbol", "arange", "blackman", "broadcast_to", "empty_like", "eye", "full", "full_like",
    "hamming", "hanning", "identity", "indices", "linspace", "logspace", "ones", "ones_like",
    "zeros", "zeros_like",
]  # fmt: skip

arange = for_graphs(creation.arange)
blackman = for_graphs(creation.blackman)
broadcast_to = for_graphs(creation.broadcast_to)
empty_like = for_graphs(creation.empty_like)
eye = for_graphs(creation.eye)
full = for_graphs(creation.full)
full_like = for_graphs(creation.full_like)
hamming = for_graphs(creation.hamming)
hanning = for_graphs(creation.hanning)
identity = for_graphs(creation.identity)
indices = for_graphs(creation.indices)
linspace = for_graphs(creation.linspace)
logspace = for_graphs(creation.logspace)
ones = for_graphs(creation.ones)
ones_like = for_graphs(creation.ones_like)
zeros = for_graphs(creation.zeros)
zeros_like = for_graphs(creation.zeros_like)
