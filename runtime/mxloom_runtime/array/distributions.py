"""The functions of `nd.random`, whose parameters may be arrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mxloom_runtime.abi.wire import OMITTED
from mxloom_runtime.array import imperative
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.random.distributions import sampler


def _function(distribution: str) -> Callable[..., Any]:
    def draw(
        shape: Shape | None,
        dtype: str | None,
        ctx: Context | None,
        out: NDArray | None,
        **parameters: NDArray | float,
    ) -> Any:
        operator, arguments = sampler(distribution, parameters)
        arguments |= {
            "shape": OMITTED if shape is None and out is None else shape or (),
            "dtype": dtype,
            "out": out,
        }
        if operator.startswith("_random"):
            arguments["ctx"] = ctx
        return imperative.call_operator(operator, arguments)

    return draw


uniform = _function("uniform")
normal = _function("normal")
gamma = _function("gamma")
exponential = _function("exponential")
poisson = _function("poisson")
negative_binomial = _function("negative_binomial")
generalized_negative_binomial = _function("generalized_negative_binomial")


def randn(
    shape: list[int], loc: float, scale: float, dtype: str | None, ctx: Context | None
) -> Any:
    return normal(tuple(shape), dtype, ctx, None, loc=loc, scale=scale)
