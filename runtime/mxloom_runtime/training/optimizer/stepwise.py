"""The optimizers whose step is more than one elementwise operator with fixed settings."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.array import creation, imperative
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array, Rows
from mxloom_runtime.core.errors import PreconditionError
from mxloom_runtime.core.memory import beside, context_of
from mxloom_runtime.core.settings import Setting
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators import eager, table
from mxloom_runtime.operators.sparse.updates import update_rows
from mxloom_runtime.training.optimizer.base import Key, State
from mxloom_runtime.training.optimizer.builtin import BuiltIn


def _norm(values: Array) -> float:
    return math.sqrt(float(np.square(values, dtype=np.float64).sum()))


class _Stepwise(BuiltIn):
    def clipped(self, gradient: Array) -> Array:
        limit = self.clip_gradient
        return gradient.clip(-limit, limit) if limit else gradient

    def run(self, operator: str, weight: Array, *others: Array, **settings: Any) -> Array:
        kernel = table.operation(operator, self.shared_settings() | settings).kernel
        return eager.forward(kernel, [weight, *others], imperative.new_call(context_of(weight)))[0]

    def descend(self, arrays: Sequence[Array], grad: NDArray | Array, **settings: Any) -> None:
        """A step of SGD, with momentum if there is a state for it."""
        (weight, *momentum), gradient = arrays, grad.value() if isinstance(grad, NDArray) else grad
        operator = "sgd_mom_update" if momentum else "sgd_update"
        if isinstance(gradient, Rows) and self.settings.get("lazy_update"):
            kernel = table.operation(operator, self.shared_settings() | settings).kernel
            update_rows(kernel, arrays, gradient, imperative.new_call(context_of(weight)))
        else:
            dense = grad.dense() if isinstance(grad, NDArray) else grad
            weight[...] = self.run(operator, weight, dense, *momentum, **settings)


class FTML(_Stepwise):
    beta1, beta2, epsilon = Setting(), Setting(), Setting()
    state_counts = (3,)

    def step(self, index: Key, arrays: Sequence[Array], grad: NDArray) -> None:
        (lr, wd), (weight, *states) = self.advance(index), arrays
        settings = {"t": self.update_counts[index], "clip_grad": self.clip_gradient or -1}
        weight[...] = self.run(
            "ftml_update", weight, grad.dense(), *states, lr=lr, wd=wd, **settings
        )


class LAMB(_Stepwise):
    beta1, beta2, epsilon = Setting(), Setting(), Setting()
    lower_bound, upper_bound, bias_correction = Setting(), Setting(), Setting()
    state_counts = (2,)

    def step(self, index: Key, arrays: Sequence[Array], grad: NDArray) -> None:
        (lr, wd), (weight, *states) = self.advance(index), arrays
        count = self.update_counts[index]
        direction = self.run("lamb_update_phase1", weight, grad.dense(), *states, t=count, wd=wd)
        size = min(max(_norm(weight), self.lower_bound or 0), self.upper_bound or math.inf)
        length = _norm(direction)
        weight -= direction * (lr * size / length if size and length else lr)


class Adamax(_Stepwise):
    beta1, beta2 = Setting(), Setting()
    state_counts = (2,)

    def step(self, index: Key, arrays: Sequence[Array], grad: NDArray) -> None:
        (lr, wd), (weight, mean, peak) = self.advance(index), arrays
        gradient = self.clipped(grad.dense() * self.rescale_grad + wd * weight)
        mean[...] = self.beta1 * mean + (1 - self.beta1) * gradient
        peak[...] = np.maximum(self.beta2 * peak, np.abs(gradient))
        # An element whose gradients have all been 0 stays as it is.
        weight -= lr / (1 - self.beta1 ** self.update_counts[index]) * mean / (peak + (peak == 0))


class Nadam(_Stepwise):
    beta1, beta2, epsilon = Setting(), Setting(), Setting()
    schedule_decay, m_schedule = Setting(), Setting()
    state_counts = (2,)

    def step(self, index: Key, arrays: Sequence[Array], grad: NDArray) -> None:
        (lr, wd), (weight, mean, square) = self.advance(index), arrays
        count = self.update_counts[index]
        now, later = (
            self.beta1 * (1 - 0.5 * 0.96 ** (step * self.schedule_decay))
            for step in (count, count + 1)
        )
        # As in MXNet, all weights advance this one product.
        self.m_schedule *= now
        gradient = self.clipped(grad.dense() * self.rescale_grad + wd * weight)
        mean[...] = self.beta1 * mean + (1 - self.beta1) * gradient
        square[...] = self.beta2 * square + (1 - self.beta2) * gradient * gradient
        ahead = gradient * ((1 - now) / (1 - self.m_schedule))
        ahead += mean * (later / (1 - self.m_schedule * later))
        weight -= lr * ahead / (np.sqrt(square / (1 - self.beta2**count)) + self.epsilon)


class SGLD(_Stepwise):
    state_counts = (0,)

    def step(self, index: Key, arrays: Sequence[Array], grad: NDArray) -> None:
        (lr, wd), (weight,) = self.advance(index), arrays
        self.descend(arrays, grad, lr=lr / 2, wd=wd)
        settings = {
            "scale": math.sqrt(max(lr, 0)),
            "shape": weight.shape,
            "dtype": weight.dtype.name,
        }
        (noise,) = imperative.run(table.operation("_random_normal", settings), [], grad.context)
        weight += noise.dense().reshape(weight.shape)


class _WithLastState(_Stepwise):
    """Its state is the momentum, or none, and one more array."""

    momentum = Setting()
    state_counts = (1, 2)

    def last_state(self, weight: NDArray) -> NDArray:
        return creation.zeros_like(weight)

    def create_state(self, index: Key, weight: NDArray) -> State:
        return self.fitted_state(weight, [None, self.last_state(weight)])

    def fitted_state(self, weight: NDArray, state: State) -> State:
        if self.momentum and isinstance(state, list) and state[:1] == [None]:
            return [creation.zeros_like(weight), *state[1:]]
        return state


class DCASGD(_WithLastState):
    lamda = Setting()

    def last_state(self, weight: NDArray) -> NDArray:
        return NDArray(weight.dense().copy(), weight.context)

    def step(self, index: Key, arrays: Sequence[Array], grad: NDArray) -> None:
        (lr, wd), (weight, *momentum, previous) = self.advance(index), arrays
        gradient = self.clipped(grad.dense() * self.rescale_grad)
        compensated = gradient + self.lamda * gradient * gradient * (weight - previous)
        previous[...] = weight
        self.descend(
            [weight, *momentum], compensated, lr=lr, wd=wd, rescale_grad=1, clip_gradient=-1
        )


class LBSGD(_WithLastState):
    batch_scale = Setting()

    def fitted_state(self, weight: NDArray, state: State) -> State:
        # MXNet's files have no sum of gradients between two large batches.
        if isinstance(state, list) and state[1:] == [None]:
            state = [state[0], self.last_state(weight)]
        return super().fitted_state(weight, state)

    def validate_state(self, index: Key, weight: NDArray, state: State) -> None:
        if state != [None, None]:
            super().validate_state(index, weight, state)

    def _warmed(self, count: int) -> float:
        strategy = self.settings["warmup_strategy"]
        length = self.settings["warmup_epochs"] * self.settings["updates_per_epoch"]
        if count >= length:
            return float(self.batch_scale)
        power = {"linear": 1, "power2": 2, "sqrt": 0.5}.get(strategy)
        return 1 + (self.batch_scale - 1) * (count / length) ** power if power else 1.0

    def step(self, index: Key, arrays: Sequence[Array], grad: NDArray) -> None:
        lr, wd = self.get_lr(index), self.get_wd(index)
        self.count_update(index)
        weight, *momentum, total = arrays
        total += grad.dense()
        count = self.update_counts[index] - self.begin_num_update
        count += self.settings["begin_epoch"] * self.settings["updates_per_epoch"]
        if count % self.batch_scale:
            return
        mean = total / self.batch_scale
        total.fill(0)
        factor = self._warmed(count)
        if self.settings["warmup_strategy"] == "lars":
            size = _norm(weight) ** 2
            factor = min(
                max(math.sqrt(size / (_norm(mean) ** 2 + abs(wd) * size + 1e-18)), 0.01), 100
            )
        self.descend([weight, *momentum], mean, lr=lr * factor, wd=wd)


class LARS(_Stepwise):
    momentum, lazy_update, eta, eps = Setting(), Setting(), Setting(), Setting()
    state_counts = (0, 1)

    rate_before_loading: float | None = None
    """The rate of the last saved update, if the file gives it."""

    def restore_counts(self, counts: Mapping[Key, int], num_update: int) -> None:
        super().restore_counts(counts, num_update)
        # The first step after loading corrects the momentum for a change of rate, as any other.
        rate = self.rate_before_loading
        self._last_rates = {
            index: self.get_lr(index) if rate is None else rate * self.multiplier(index, "lr_mult")
            for index in counts
        }

    def state_count(self) -> int:
        return int(self.momentum != 0)

    def fitted_count(self, present: int) -> int:
        return max(present, self.state_count())

    def set_wd_mult(self, args_wd_mult: Mapping[Key, float]) -> None:
        gammas: dict[Key, float] = {n: 0.0 for n in self.idx2name.values() if n.endswith("_gamma")}
        super().set_wd_mult({**gammas, **self.graph_multipliers["wd_mult"], **args_wd_mult})

    def step(self, index: Key, arrays: Sequence[Array], grad: NDArray) -> None:
        (lr, wd), momentum = self.advance(index), self.momentum
        last, self._last_rates[index] = self._last_rates.get(index), lr
        if self.settings["momentum_correction"] and last:
            momentum *= lr / last
        if not self.idx2name.get(index, str(index)).endswith(("gamma", "beta", "bias")):
            size, length = _norm(arrays[0]), _norm(grad.dense()) * abs(self.rescale_grad)
            if size and (divisor := length + wd * size + self.eps) and length:
                lr *= self.eta * size / divisor
        self.descend(arrays, grad, lr=lr, wd=wd, momentum=momentum)


class GroupAdaGrad(_Stepwise):
    eps = Setting()
    state_counts = (1,)

    def state_shape(self, weight: NDArray) -> Shape:
        if weight.ndim != 2:
            raise PreconditionError("GroupAdaGrad needs a matrix, not the shape ", weight.shape)
        return weight.shape[0], 1

    def create_state(self, index: Key, weight: NDArray) -> State:
        return creation.allocate(self.state_shape(weight), weight.dtype, weight.context)

    def validate(self, index: Key, weight: NDArray, grad: NDArray) -> None:
        super().validate(index, weight, grad)
        self.state_shape(weight)
        if self.get_wd(index):
            raise PreconditionError(f"GroupAdaGrad cannot decay {index!r}")

    def step(self, index: Key, arrays: Sequence[Array], grad: NDArray) -> None:
        (lr, _), (weight, history), value = self.advance(index), arrays, grad.value()
        rows = beside(value.indices, weight) if isinstance(value, Rows) else slice(None)
        stored = value.values if isinstance(value, Rows) else grad.dense()
        gradient = self.clipped(stored * self.rescale_grad)
        history[rows] += np.square(gradient).mean(1, keepdims=True)
        weight[rows] -= lr * gradient / np.sqrt(history[rows] + self.eps)


class TestOptimizer(_Stepwise):
    state_counts = (1,)

    def step(self, index: Key, arrays: Sequence[Array], grad: NDArray) -> None:
        weight, copy = arrays
        weight += grad.dense() * self.rescale_grad
        copy[...] = weight
