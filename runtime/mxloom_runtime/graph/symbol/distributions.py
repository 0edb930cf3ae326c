"""The functions of `sym.random`, whose parameters may be symbols."""

from __future__ import annotations

from collections.abc import Callable

from mxloom_runtime.abi.wire import OMITTED
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.graph.symbol import building
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.operators.random.distributions import sampler


def _function(distribution: str) -> Callable[..., Symbol]:
    def node(
        shape: Shape | None,
        dtype: str | None,
        name: str | None,
        ctx: Context | None,
        **parameters: Symbol | float,
    ) -> Symbol:
        operator, arguments = sampler(distribution, parameters)
        arguments |= {
            "shape": OMITTED if shape is None else shape,
            "dtype": dtype,
            "name": name,
            "attr": None,
        }
        return building.call_operator(operator, arguments)

    return node


uniform = _function("uniform")
normal = _function("normal")
gamma = _function("gamma")
exponential = _function("exponential")
poisson = _function("poisson")
negative_binomial = _function("negative_binomial")
generalized_negative_binomial = _function("generalized_negative_binomial")
