"""The steps of AdamW, and of LAMB for several weights."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import narrow, promote
from mxloom_runtime.core.arrays import Array, DTypes
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import as_array
from mxloom_runtime.core.shapes import Shapes, unify
from mxloom_runtime.operators.inference import (
    FloatsOnly,
    common_shape,
    fix_dtype,
    require_floats,
    require_rank,
)
from mxloom_runtime.operators.kernel import Kernel, NumberedOutputs


def _gradient(grad: Array, scale: Any, settings: Mapping[str, Any]) -> Array:
    scaled, limit = promote(grad) * scale, settings["clip_gradient"]
    return as_array(np.clip(scaled, -limit, limit) if limit >= 0 else scaled)


class _Moments(Kernel):
    """Each weight has a gradient, a mean, a variance and perhaps a float32 master copy."""

    is_mixed = False
    trailing = 0
    """The number of inputs after those of the weights, each with one element."""
    lists: Sequence[str] = ()
    """The settings with an entry for each weight."""

    def _count(self) -> int:
        return int(self.settings.get("num_weights") or self.settings.get("num_tensors", 1))

    def output_names(self) -> Sequence[str]:
        return NumberedOutputs(self._count()) if self._count() > 1 else ["output"]

    def _groups(self, input_count: int) -> list[slice]:
        size, count = 4 + self.is_mixed, self._count()
        if input_count != (wanted := size * count + self.trailing):
            raise MXNetError(f"{count} weights need {wanted} inputs, not {input_count}")
        for name in self.lists:
            if len(self.settings[name]) != count:
                raise MXNetError(f"{name} needs one entry for each of the {count} weights")
        return [slice(size * number, size * (number + 1)) for number in range(count)]

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        for number, group in enumerate(self._groups(len(inputs))):
            shape = outputs[number] = common_shape([*inputs[group], outputs[number]])
            inputs[group] = [shape] * len(inputs[group])
        if self.trailing and inputs[-1] != ():
            unify(inputs, len(inputs) - 1, (1,))

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        for number, group in enumerate(self._groups(len(inputs))):
            alike = slice(group.start, group.start + 2) if self.is_mixed else group
            operands, result = inputs[alike], [outputs[number]]
            super().infer_dtypes(operands, result)
            require_floats(result)
            inputs[alike], outputs[number] = operands, result[0]
            for position in range(alike.stop, group.stop):
                fix_dtype(inputs, position, np.dtype(np.float32))

    def change(self, number: int, weight: Array, mean: Array, var: Array) -> Array:
        """What is subtracted from a weight, given its updated moments."""
        raise NotImplementedError

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        settings, groups = self.settings, self._groups(len(inputs))
        scale = inputs[-1].reshape(()) if self.trailing else settings["rescale_grad"]

        def chosen(new: Array, old: Array) -> Array:
            # Decided on the device, so that a GPU need not synchronize.
            return np.where(np.isfinite(scale) & (scale != 0), new, old) if self.trailing else new

        results = []
        for number, group in enumerate(groups):
            weight, grad, mean, var, *master = inputs[group]
            exact, grad = promote((*master, weight)[0]), _gradient(grad, scale, settings)
            first = settings["beta1"] * promote(mean) + (1 - settings["beta1"]) * grad
            second = settings["beta2"] * promote(var) + (1 - settings["beta2"]) * grad * grad
            exact = exact - self.change(number, exact, first, second)
            for state, value in zip((mean, var, *master), (first, second, exact), strict=False):
                state[...] = chosen(value, state)
            results.append(narrow(chosen(exact, weight), weight.dtype))
        return results


class AdamW(_Moments):
    trailing = 1

    def change(self, number: int, weight: Array, mean: Array, var: Array) -> Array:
        given = self.settings
        lr, wd, eta = [given[name][number] for name in self.lists] or map(
            given.get, ("lr", "wd", "eta")
        )
        return as_array(eta * (lr * mean / (np.sqrt(var) + given["epsilon"]) + wd * weight))


class MixedAdamW(AdamW):
    is_mixed = True


class SeveralAdamW(AdamW):
    has_variadic_states, lists = True, ("lrs", "wds", "etas")


class SeveralMixedAdamW(SeveralAdamW):
    is_mixed = True


class SeveralLamb(_Moments):
    has_variadic_states, lists = True, ("learning_rates", "wds", "step_count")

    def change(self, number: int, weight: Array, mean: Array, var: Array) -> Array:
        given = self.settings
        lr, wd, step = (given[name][number] for name in self.lists)
        if given["bias_correction"]:
            mean, var = mean / (1 - given["beta1"] ** step), var / (1 - given["beta2"] ** step)
        direction = mean / (np.sqrt(var) + given["epsilon"]) + wd * weight
        size, length = (np.sqrt(np.square(each).sum()) for each in (weight, direction))
        if given["lower_bound"] >= 0:
            size = np.maximum(size, given["lower_bound"])
        if given["upper_bound"] >= 0:
            size = np.minimum(size, given["upper_bound"])
        return as_array(lr * np.where((size != 0) & (length != 0), size / length, 1) * direction)


class SeveralMixedLamb(SeveralLamb):
    is_mixed = True


class GroupAdagrad(FloatsOnly):
    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        shape = outputs[0] = inputs[0] = inputs[1] = common_shape([*inputs[:2], *outputs])
        if shape is not None:
            require_rank(shape, "weight", 2)
            unify(inputs, 2, (shape[0], 1)[: len(inputs[2] or shape)])

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        weight, grad, history = inputs
        grad = _gradient(grad, self.settings["rescale_grad"], self.settings)
        total = promote(history).reshape(-1, 1) + np.square(grad).mean(1, keepdims=True)
        history[...] = total.reshape(history.shape)
        change = self.settings["lr"] * grad / np.sqrt(total + self.settings["epsilon"])
        return [narrow(promote(weight) - change, weight.dtype)]
