"""Random draws. Each parameter of a distribution is a setting, or an input if that is none."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import narrow, special
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import BadValueError, MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.formula import sum_to_shape
from mxloom_runtime.operators.inference import require_rank, require_sizes
from mxloom_runtime.operators.numpy.base import FLOAT64, INT64, NumpyKernel
from mxloom_runtime.operators.numpy.linalg import require_finite
from mxloom_runtime.operators.pullback import Result, no_gradient

Generator = np.random.Generator
Drawn = tuple[Any, Sequence[Any]]
"""The samples, and their derivative by each parameter. Without those the gradient is zero."""


def _require(holds: Any, requirement: str) -> None:
    if not np.all(holds):
        raise BadValueError(requirement)


class _Sampler(NumpyKernel):
    parameters: tuple[str, ...] = ()
    prepends_size = False
    """`size` counts draws for each set of parameters, where otherwise it is the whole shape."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.always_stated = self.parameters
        require_sizes(settings["size"] or (), "size", 0)

    def draw(self, random: Generator, shape: Shape, *values: Any) -> Drawn:
        raise NotImplementedError

    def output_dtype(self, *dtypes: DType) -> DType:
        return np.dtype(self.settings.get("dtype") or "float32")

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        common, size = np.broadcast_shapes(*shapes), self.settings["size"]
        if size is None or self.prepends_size:
            return [(size or ()) + common]
        if np.broadcast_shapes(common, size) != size:
            raise MXNetError("parameters of shape ", common, " do not fit the size ", size)
        return [size]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (shape,), given = self.output_shapes(*(array.shape for array in inputs)), iter(inputs)
        stated = [self.settings[name] for name in self.parameters]
        values = [next(given) if value is None else value for value in stated]
        samples, slopes = self.draw(call.random, shape, *values)
        of_inputs = [slope for slope, value in zip(slopes, stated, strict=False) if value is None]

        def pullback(grad: Array) -> list[Array]:
            pairs = zip(of_inputs, inputs, strict=False)
            return [sum_to_shape(np.asarray(grad * slope), array.shape) for slope, array in pairs]

        return [samples], pullback


class Uniform(_Sampler):
    parameters = ("low", "high")

    def draw(self, random: Generator, shape: Shape, *values: Any) -> Drawn:
        low, high = values
        # Drawn in the output's precision, since rounding to it could give `high`.
        precision = np.promote_types(self.output_dtype(), np.float32)
        return low + (high - low) * random.random(shape, precision), ()


class UniformN(Uniform):
    prepends_size = True


class Normal(_Sampler):
    parameters, hidden_outputs = ("loc", "scale"), 1

    def noise(self, random: Generator, shape: Shape) -> Array:
        return random.standard_normal(shape)

    def draw(self, random: Generator, shape: Shape, *values: Any) -> Drawn:
        (loc, scale), noise = values, self.noise(random, shape)
        _require(scale >= 0, "scale cannot be negative")
        return loc + scale * noise, (1, noise)


class NormalN(Normal):
    prepends_size = True


class Logistic(Normal):
    def noise(self, random: Generator, shape: Shape) -> Array:
        return random.logistic(size=shape)


class Gumbel(Normal):
    def noise(self, random: Generator, shape: Shape) -> Array:
        return random.gumbel(size=shape)


class Exponential(_Sampler):
    parameters, hidden_outputs = ("scale",), 1

    def noise(self, random: Generator, shape: Shape) -> Array:
        return random.standard_exponential(shape)

    def draw(self, random: Generator, shape: Shape, *values: Any) -> Drawn:
        _require(values[0] >= 0, "scale cannot be negative")
        noise = self.noise(random, shape)
        return values[0] * noise, (noise,)


class Rayleigh(Exponential):
    def noise(self, random: Generator, shape: Shape) -> Array:
        return random.rayleigh(size=shape)


class Weibull(_Sampler):
    parameters, hidden_outputs = ("a",), 1

    def transform(self, noise: Array, a: Any) -> Drawn:
        """Makes samples of standard exponential ones."""
        samples = noise ** (1 / a)
        return samples, (-samples * np.log(noise) / a**2,)

    def draw(self, random: Generator, shape: Shape, *values: Any) -> Drawn:
        _require(values[0] > 0, "a must be positive")
        return self.transform(random.standard_exponential(shape), values[0])


class Pareto(Weibull):
    def transform(self, noise: Array, a: Any) -> Drawn:
        samples = np.expm1(noise / a)
        return samples, (-(samples + 1) * noise / a**2,)


class Power(Weibull):
    hidden_outputs = 0

    def transform(self, noise: Array, a: Any) -> Drawn:
        return np.exp(-noise / a), ()


class Gamma(_Sampler):
    parameters = ("shape", "scale")

    def draw(self, random: Generator, shape: Shape, *values: Any) -> Drawn:
        _require((values[0] > 0) & (values[1] > 0), "shape and scale must be positive")
        return random.gamma(values[0], values[1], shape), ()


class Bernoulli(_Sampler):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.parameters = ("logit" if settings["is_logit"] else "prob",)
        super().__init__(settings)
        self.always_stated = ("prob", "logit", "is_logit")
        self.takes_inputs = settings[self.parameters[0]] is None

    def draw(self, random: Generator, shape: Shape, *values: Any) -> Drawn:
        chance = special().expit(values[0]) if self.settings["is_logit"] else values[0]
        _require((chance >= 0) & (chance <= 1), "a probability must be between 0 and 1")
        return random.random(shape) < chance, ()


class Choice(_Sampler):
    """Gives positions: below `a`, or along the first axis of the first input."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.always_stated = ("a", "size")

    def output_dtype(self, *dtypes: DType) -> DType:
        return INT64

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        return [self.settings["size"] or ()]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        count, weights = self.settings["a"], None
        if count is None:
            require_rank(inputs[0].shape, "a", 1, or_more=True)
            count = len(inputs[0])
        if self.settings["weighted"]:
            require_rank(inputs[-1].shape, "p", 1)
            weights = narrow(inputs[-1], FLOAT64)
            weights = weights / weights.sum()
        size, replace = self.settings["size"] or (), self.settings["replace"]
        return [call.random.choice(count, size, replace, weights)], no_gradient


class Multinomial(_Sampler):
    def output_dtype(self, *dtypes: DType) -> DType:
        return INT64

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        outcomes = shapes[0] if shapes else (len(self.settings["pvals"]),)
        require_rank(outcomes, "pvals", 1)
        return [(self.settings["size"] or ()) + outcomes]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        chances = narrow(inputs[0] if inputs else self.settings["pvals"], FLOAT64)
        size = self.settings["size"] or ()
        if not chances.size:
            return [np.zeros((*size, 0))], no_gradient
        # The last outcome takes what the others leave. Their sum may exceed 1 by rounding.
        total = chances[:-1].sum()
        _require(total <= 1 + 1e-3, "the probabilities add up to more than 1")
        counts = call.random.multinomial(self.settings["n"], chances / max(total, 1), size)
        return [counts], no_gradient


class MultivariateNormal(NumpyKernel):
    always_stated = ("size",)

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        mean, covariance = shapes
        if not mean or covariance[-2:] != (mean[-1],) * 2:
            raise MXNetError("a covariance of shape ", covariance, " does not fit a mean ", mean)
        require_sizes(size := self.settings["size"] or (), "size", 0)
        return [size + np.broadcast_shapes(mean, covariance[:-1])]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        mean, covariance = inputs
        noise = call.random.standard_normal(self.output_shapes(mean.shape, covariance.shape)[0])
        factor = np.linalg.cholesky(require_finite(covariance))
        return [mean + (factor @ noise[..., None])[..., 0]], no_gradient
