"""Nodes for the random draws that NumPy lacks."""

from mxloom._extras.numpy import extension_random
from mxloom._extras.numpy.operators import for_graphs

__all__ = ["bernoulli", "normal_n", "uniform_n"]

bernoulli = for_graphs(extension_random.bernoulli)
normal_n = for_graphs(extension_random.normal_n)
uniform_n = for_graphs(extension_random.uniform_n)
