"""Random draws."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import narrow
from mxloom_runtime.core.arrays import Array, DTypes
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import (
    UNKNOWN,
    Shape,
    Shapes,
    unify,
)
from mxloom_runtime.operators.inference import (
    SameShape,
    common_shape,
    fix_dtype,
    require_floats,
    require_sizes,
    share_dtype,
)
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.pullback import Differentiable, Result, summed_at

_Draw = Callable[..., Any]
"""Takes a generator, a shape and the distribution's parameters."""


def _require(holds: Any, what: str) -> None:
    if not np.all(holds):
        raise MXNetError(what)


def _uniform(random: np.random.Generator, shape: Shape, low: Any, high: Any) -> Any:
    return low + (high - low) * random.random(shape)


def _normal(random: np.random.Generator, shape: Shape, loc: Any, scale: Any) -> Any:
    _require(scale >= 0, "the standard deviation cannot be negative")
    return random.normal(loc, scale, shape)


def _gamma(random: np.random.Generator, shape: Shape, alpha: Any, beta: Any) -> Any:
    _require((alpha >= 0) & (beta > 0), "alpha cannot be negative, and beta must be above 0")
    return random.gamma(alpha, beta, shape)


def _exponential(random: np.random.Generator, shape: Shape, lam: Any) -> Any:
    _require(lam > 0, "the rate must be above 0")
    return random.exponential(1 / lam, shape)


def _poisson(random: np.random.Generator, shape: Shape, lam: Any) -> Any:
    _require((lam >= 0) & (lam < 1e18), "the rate must be from 0 to 1e18")
    return random.poisson(lam, shape)


def _negative_binomial(random: np.random.Generator, shape: Shape, k: Any, p: Any) -> Any:
    _require((k >= 0) & (p > 0) & (p <= 1), "k cannot be negative, and p must be in (0, 1]")
    return _poisson(random, shape, random.gamma(k, (1 - p) / p, shape))


def _dispersed(random: np.random.Generator, shape: Shape, mu: Any, alpha: Any) -> Any:
    _require((mu >= 0) & (alpha >= 0), "mu and alpha cannot be negative")
    spread = np.where(alpha == 0, 1, alpha)
    rates = np.where(alpha == 0, mu, random.gamma(1 / spread, spread * mu, shape))
    return _poisson(random, shape, rates)


def _integers(random: np.random.Generator, shape: Shape, low: int, high: int) -> Any:
    _require(low < high, f"there is no integer from {low} up to {high}")
    return random.integers(low, high, shape)


class _Sampler(Kernel):
    """The parameters are settings or inputs.

    With both, the input gives only a shape and a dtype.
    """

    draw: _Draw
    parameters: tuple[str, ...]
    default_dtype = "float32"

    def _shape(self, inputs: Sequence[Shape]) -> Shape:
        shape: Shape = self.settings.get("shape") or ()
        return (inputs[0] if inputs else ()) + shape

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if not inputs:
            unify(outputs, 0, self.settings["shape"])
            return
        require_sizes(self.settings.get("shape", ()), "shape", 1)
        shape = common_shape(inputs)
        inputs[:] = [shape] * len(inputs)
        if shape is not None:
            unify(outputs, 0, self._shape([shape]))

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        if "dtype" in self.settings:
            fix_dtype(outputs, 0, np.dtype(self.settings["dtype"] or self.default_dtype))
        else:
            share_dtype(inputs, outputs, (0,))
        if self.default_dtype == "float32":
            require_floats(outputs)

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        shape = self._shape([array.shape for array in inputs])
        if not inputs and self.settings["shape"] is None:
            shape = (1,)
        elif UNKNOWN in shape:
            raise MXNetError("the shape ", shape, " is not fully known")
        if self.parameters[0] in self.settings:
            values = [self.settings[name] for name in self.parameters]
        else:
            spare = (1,) * len(self.settings["shape"])
            values = [array.astype(np.float64).reshape(array.shape + spare) for array in inputs]
        _require([np.isfinite(value).all() for value in values], "the parameters must be finite")
        dtype = self.settings.get("dtype", inputs and inputs[0].dtype) or self.default_dtype
        return [narrow(type(self).draw(call.random, shape, *values), np.dtype(dtype))]


class Uniform(_Sampler):
    draw, parameters = _uniform, ("low", "high")


class Normal(_Sampler):
    draw, parameters = _normal, ("loc", "scale")


class Gamma(_Sampler):
    draw, parameters = _gamma, ("alpha", "beta")


class Exponential(_Sampler):
    draw, parameters = _exponential, ("lam",)


class Poisson(_Sampler):
    draw, parameters = _poisson, ("lam",)


class NegativeBinomial(_Sampler):
    draw, parameters = _negative_binomial, ("k", "p")


class GeneralizedNegativeBinomial(_Sampler):
    draw, parameters = _dispersed, ("mu", "alpha")


class Integers(_Sampler):
    draw, parameters, default_dtype = _integers, ("low", "high"), "int32"


class Shuffle(SameShape):
    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        return [call.random.permutation(inputs[0])]


class Multinomial(Differentiable):
    def output_names(self) -> Sequence[str]:
        return ("output0", "output1") if self.settings["get_prob"] else ("output",)

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        require_sizes(self.settings["shape"], "shape", 1)
        return [shapes[0][:-1] + self.settings["shape"] or (1,)] * 2

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        require_floats(inputs)
        fix_dtype(outputs, 0, np.dtype(self.settings["dtype"]))
        if outputs[1:] and inputs[0] is not None:
            fix_dtype(outputs, 1, inputs[0])

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (data,), classes = inputs, inputs[0].shape[-1]
        (shape, _), rows = self.output_shapes(data.shape), data.reshape(-1, classes)
        if narrow(classes - 1, np.dtype(self.settings["dtype"])).item() != classes - 1:
            raise MXNetError(f"{self.settings['dtype']} cannot number {classes} classes")
        draws = call.random.random(shape).reshape(len(rows), -1)
        bounds = rows.cumsum(1, np.float64)[:, :-1]
        chosen = np.array(
            [line.searchsorted(d, "right") for line, d in zip(bounds, draws, strict=True)]
        )
        places = (chosen + np.arange(0, data.size, classes)[:, None]).reshape(shape)
        chances = data.take(places)

        def pullback(_: Array, *log_grad: Array) -> list[Array]:
            return [summed_at(places, grad / chances, data.size) for grad in log_grad]

        return [chosen.reshape(shape), np.log(chances)], pullback
