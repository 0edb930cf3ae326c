"""Nodes that draw random numbers."""

from mxloom._extras.numpy import random
from mxloom._extras.numpy.random import multivariate_normal, shuffle
from mxloom._extras.numpy.operators import for_graphs

__all__ = [
    "beta", "chisquare", "choice", "exponential", "gamma", "gumbel", "logistic", "lognormal",
    "multinomial", "multivariate_normal", "normal", "pareto", "power", "rand", "randint", "randn",
    "rayleigh", "shuffle", "uniform", "weibull",
]  # fmt: skip

beta = for_graphs(random.beta)
chisquare = for_graphs(random.chisquare)
choice = for_graphs(random.choice)
exponential = for_graphs(random.exponential)
gamma = for_graphs(random.gamma)
gumbel = for_graphs(random.gumbel)
logistic = for_graphs(random.logistic)
lognormal = for_graphs(random.lognormal)
multinomial = for_graphs(random.multinomial)
normal = for_graphs(random.normal)
pareto = for_graphs(random.pareto)
power = for_graphs(random.power)
rand = for_graphs(random.rand)
randint = for_graphs(random.randint)
randn = for_graphs(random.randn)
rayleigh = for_graphs(random.rayleigh)
uniform = for_graphs(random.uniform)
weibull = for_graphs(random.weibull)
