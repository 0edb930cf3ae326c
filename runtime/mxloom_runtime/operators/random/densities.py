"""Probability densities. A parameter has one value for each innermost vector of samples."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import special
from mxloom_runtime.backends.numpy.summation import summed
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.formula import sum_to_shape
from mxloom_runtime.operators.inference import FloatsOnly, common_shape
from mxloom_runtime.operators.pullback import Differentiable, Result

_Slopes = Sequence[Any]
"""The log-density's derivatives by the sample, and then by each parameter."""


class _Density(FloatsOnly, Differentiable):
    def logarithm(self, x: Array, *parameters: Array) -> tuple[Any, _Slopes]:
        raise NotImplementedError

    def aligned(self, sample: Shape, parameter: Shape) -> Shape:
        """A shape in which the parameter broadcasts against the samples."""
        if parameter not in (sample, sample[:-1] or (1,)):
            raise MXNetError("parameters of shape ", parameter, " do not fit samples of ", sample)
        return parameter + (1,) * (len(sample) - len(parameter))

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        self.aligned(shapes[0], common_shape(shapes[1:]) or ())
        return shapes

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        sample, is_log = inputs[0], self.settings["is_log"]
        values = [sample, *(p.reshape(self.aligned(sample.shape, p.shape)) for p in inputs[1:])]
        logarithm, slopes = self.logarithm(*values)
        output = logarithm if is_log else np.exp(logarithm)

        def pullback(grad: Array) -> list[Array]:
            grad = grad.reshape(output.shape) * (1 if is_log else output)
            return [sum_to_shape(grad * s, v.shape) for s, v in zip(slopes, values, strict=True)]

        return [output.reshape(self.output_shapes(*(a.shape for a in inputs))[0])], pullback


class Uniform(_Density):
    def logarithm(self, x: Array, *parameters: Array) -> tuple[Any, _Slopes]:
        width = parameters[1] - parameters[0]
        return np.zeros_like(x) - np.log(width), (0, 1 / width, -1 / width)


class Normal(_Density):
    def logarithm(self, x: Array, *parameters: Array) -> tuple[Any, _Slopes]:
        mu, sigma = parameters
        z = (x - mu) / sigma
        value = -z * z / 2 - np.log(sigma * math.sqrt(2 * math.pi))
        return value, (-z / sigma, z / sigma, (z * z - 1) / sigma)


class Gamma(_Density):
    def logarithm(self, x: Array, *parameters: Array) -> tuple[Any, _Slopes]:
        alpha, beta = parameters
        value = alpha * np.log(beta) + (alpha - 1) * np.log(x) - beta * x - special().gammaln(alpha)
        by_alpha = np.log(beta * x) - special().digamma(alpha)
        return value, ((alpha - 1) / x - beta, by_alpha, alpha / beta - x)


class Exponential(_Density):
    def logarithm(self, x: Array, *parameters: Array) -> tuple[Any, _Slopes]:
        (lam,) = parameters
        return np.log(lam) - lam * x, (-lam, 1 / lam - x)


class Poisson(_Density):
    def logarithm(self, x: Array, *parameters: Array) -> tuple[Any, _Slopes]:
        (lam,) = parameters
        return special().xlogy(x, lam) - lam - special().gammaln(x + 1), (0, x / lam - 1)


class NegativeBinomial(_Density):
    def logarithm(self, x: Array, *parameters: Array) -> tuple[Any, _Slopes]:
        (k, p), gammaln, digamma = parameters, special().gammaln, special().digamma
        value = gammaln(x + k) - gammaln(x + 1) - gammaln(k) + k * np.log(p) + x * np.log1p(-p)
        return value, (0, digamma(x + k) - digamma(k) + np.log(p), k / p - x / (1 - p))


class GeneralizedNegativeBinomial(NegativeBinomial):
    def logarithm(self, x: Array, *parameters: Array) -> tuple[Any, _Slopes]:
        mu, alpha = parameters
        k, p = 1 / alpha, 1 / (mu * alpha + 1)
        value, (_, by_k, by_p) = super().logarithm(x, k, p)
        return value, (0, -by_p * p * p * alpha, -by_k * k * k - by_p * p * p * mu)


class Dirichlet(_Density):
    def aligned(self, sample: Shape, parameter: Shape) -> Shape:
        if parameter not in (sample, sample[:-2] + sample[-1:]):
            raise MXNetError("alpha of shape ", parameter, " does not fit samples of ", sample)
        return parameter if parameter == sample else (*parameter[:-1], 1, parameter[-1])

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        self.aligned(*shapes)
        return [shapes[0][:-1] or (1,)]

    def logarithm(self, x: Array, *parameters: Array) -> tuple[Any, _Slopes]:
        (alpha,), gammaln, digamma = parameters, special().gammaln, special().digamma
        total = summed(alpha, -1, keepdims=True)
        value = summed((alpha - 1) * np.log(x) - gammaln(alpha), -1, keepdims=True) + gammaln(total)
        return value, ((alpha - 1) / x, np.log(x) - digamma(alpha) + digamma(total))
