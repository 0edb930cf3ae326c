"""Gluon's parameters and trainer (the TR rules)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from mxloom_conformance.model.kvstore import STORE_DEVICE
from mxloom_conformance.model.optimizer import Optimizer, Recipe, SavedStates
from mxloom_conformance.model.tensor import Array, Tensor, only_rows, total
from mxloom_conformance.model.trace import Trace, UnspecifiedError


@dataclass(eq=False)
class Parameter:
    name: str
    copies: list[Array]
    grad_req: str = "write"
    sparse: bool = False
    sparse_gradient: bool = False
    lr_mult: float = 1.0
    wd_mult: float = 1.0
    gradients: list[Tensor] = field(init=False)
    fresh: list[bool] = field(init=False)

    def __post_init__(self) -> None:
        self.fresh = [False] * len(self.copies)
        self.zero_grad()

    @property
    def trained(self) -> bool:
        return self.grad_req != "null"

    def zero_grad(self) -> None:
        zero = Tensor(np.zeros_like(self.copies[0]), frozenset() if self.sparse_gradient else None)
        self.gradients = [zero] * len(self.copies)

    def backward(self, position: int, gradient: Tensor) -> None:
        if self.grad_req == "add":
            gradient = total([self.gradients[position], gradient])
        self.gradients[position] = gradient
        self.fresh[position] = True

    def fill(self, value: Array) -> None:
        self.copies = [value] * len(self.copies)

    def holds(self, value: Array) -> bool:
        return all(np.array_equal(copy, value) for copy in self.copies)


class Trainer:
    def __init__(
        self,
        parameters: Sequence[Parameter],
        devices: Sequence[int],
        recipe: Recipe,
        trace: Trace,
        *,
        kvstore: str | None = "name",
        update_on_kvstore: bool | None = None,
    ) -> None:
        """`kvstore` says how the store was given: as a "name", as an "object" or not at all."""
        self.parameters = parameters
        self.optimizer = Optimizer(recipe, trace)
        self._devices = devices
        self._trace = trace
        self._scale = self.optimizer.rescale
        self._store_is_object = kvstore == "object"
        self._masters: list[Array] | None = None
        """The weights in the kvstore, once it is initialized."""
        self._store_is_spent = False
        """MXNet cannot set up a store object twice (TR-13)."""

        sparse_weights = any(parameter.sparse for parameter in parameters)
        sparse_gradients = any(parameter.sparse_gradient for parameter in parameters)
        self._mode_rule = "TR-14" if sparse_weights else "TR-5" if sparse_gradients else "TR-4"
        self.has_store = (
            sparse_weights or self._store_is_object or (kvstore is not None and len(devices) > 1)
        )
        if update_on_kvstore and not self.has_store:
            self._mode_rule = "TR-5"
        if update_on_kvstore is None:
            update_on_kvstore = sparse_weights or not sparse_gradients
        self.updates_on_store = self.has_store and update_on_kvstore

    def step(self, batch_size: float, *, ignore_stale_grad: bool = False) -> None:
        self._require_working_store()
        if self._trace.unfixed("TR-9"):
            self._step_as_mxnet(batch_size, ignore_stale_grad, summing=True)
            return
        self._check_staleness(ignore_stale_grad)
        if any(any(parameter.fresh) for parameter in self.parameters):
            self._trace.applies("TR-6")
        self._set_up()
        if self.updates_on_store:
            self._update_on_store(batch_size)
        else:
            self._sum_gradients()
            self._update_locally(batch_size)

    def allreduce_grads(self) -> None:
        self._require_local_updates()
        self._set_up()
        self._sum_gradients()

    def update(self, batch_size: float, *, ignore_stale_grad: bool = False) -> None:
        self._require_local_updates()
        if self._trace.unfixed("TR-9"):
            self._step_as_mxnet(batch_size, ignore_stale_grad, summing=False)
            return
        self._check_staleness(ignore_stale_grad)
        self._set_up()
        self._update_locally(batch_size)

    def set_data(self, parameter: Parameter, value: Array) -> None:
        if self.updates_on_store and self._masters is not None:
            # MXNet would refill its store from only the rows that were last fetched.
            loses_rows = any(other.sparse and other is not parameter for other in self.parameters)
            sparse = any(each.sparse for each in self.parameters)
            if loses_rows or (self._store_is_object and sparse):
                self._trace.relies_on_fix("TR-13")
            self._trace.applies("TR-12")
            self._masters = None
            if not self._trace.fixes("TR-13"):
                self.optimizer.states.clear()
                self._store_is_spent = self._store_is_object
        parameter.fill(value)

    def fetch_rows(self, parameter: Parameter, rows: Sequence[int]) -> Tensor:
        self._trace.applies("TR-14")
        self._set_up()
        return only_rows(parameter.copies[0], rows)

    def save_states(self) -> SavedStates:
        saved = self.optimizer.save(self._updating_devices()[0])
        self._trace.applies("TR-11")
        self._set_up()
        return saved

    def load_states(self, saved: SavedStates) -> None:
        sparse = any(parameter.sparse_gradient for parameter in self.parameters)
        if sparse and saved.recipe.name not in ("sgd", "adam"):
            raise UnspecifiedError
        self._trace.applies("TR-11")
        self._set_up()
        self.optimizer = Optimizer.restore(saved, self._updating_devices(), self._trace)

    def _updating_devices(self) -> Sequence[int]:
        return [STORE_DEVICE] if self.updates_on_store else self._devices

    def _require_working_store(self) -> None:
        if self._store_is_spent:
            raise self._trace.refusal("TR-13", "error", "duplicate init of key")

    def _set_up(self) -> None:
        if self._store_is_spent:
            raise UnspecifiedError
        self._trace.applies(self._mode_rule)
        if self.has_store and self._masters is None:
            if not self._copies_agree():
                self._trace.applies("TR-3")
            for parameter in self.parameters:
                parameter.fill(parameter.copies[0])
            self._masters = [parameter.copies[0] for parameter in self.parameters]

    def _copies_agree(self) -> bool:
        return all(parameter.holds(parameter.copies[0]) for parameter in self.parameters)

    def _before_refusing(self) -> None:
        """Skip the call if it may initialize the kvstore, which the rules leave unspecified."""
        if self.has_store and self._masters is None:
            raise UnspecifiedError

    def _require_local_updates(self) -> None:
        self._trace.applies("TR-7", self._mode_rule)
        if self.updates_on_store:
            self._before_refusing()
            raise self._trace.refusal("TR-7", "assertion")

    def _trained(self) -> list[tuple[int, Parameter]]:
        return [(index, p) for index, p in enumerate(self.parameters) if p.trained]

    def _check_staleness(self, ignore_stale_grad: bool) -> None:
        stale = [(index, p) for index, p in self._trained() if not all(p.fresh)]
        if stale:
            self._trace.applies("TR-8")
        if stale and not ignore_stale_grad:
            if self.has_store or any(any(p.fresh) for _, p in self._trained()):
                self._trace.applies("TR-9")
            self._before_refusing()
            raise self._trace.refusal("TR-8", "user_warning", stale[0][1].name)
        if stale and self.updates_on_store:
            self._trace.applies("TR-9")
            for index, parameter in stale:
                overwritten = self._masters and not parameter.holds(self._masters[index])
                if any(parameter.fresh) or (overwritten and not parameter.sparse):
                    raise UnspecifiedError
        self._require_any_order()

    def _step_as_mxnet(self, batch_size: float, ignore_stale_grad: bool, *, summing: bool) -> None:
        """MXNet updates before it checks, and never sees stale gradients on the kvstore (TR-9)."""
        if not self.updates_on_store:
            self._require_any_order()
        self._trace.applies("TR-6", "TR-9")
        self._set_up()
        if self.updates_on_store:
            for index, parameter in self._trained():
                self._push(index, parameter, batch_size)
        elif summing:
            self._sum_gradients()
        stale = next((p for _, p in self._trained() if not all(p.fresh)), None)
        if stale and not ignore_stale_grad:
            if not self.updates_on_store:
                for parameter in self.parameters[: self.parameters.index(stale)]:
                    parameter.fresh = [False] * len(self._devices)
            raise self._trace.refusal("TR-8", "user_warning", stale.name)
        if not self.updates_on_store:
            self._update_locally(batch_size)

    def _require_any_order(self) -> None:
        self.optimizer.require_any_order(
            (device, index)
            for index, parameter in self._trained()
            for device, fresh in zip(self._updating_devices(), parameter.fresh, strict=False)
            if fresh
        )

    def _sum_gradients(self) -> None:
        if self.has_store:
            for _, parameter in self._trained():
                parameter.gradients = [total(parameter.gradients)] * len(self._devices)

    def _update_on_store(self, batch_size: float) -> None:
        for index, parameter in self._trained():
            if all(parameter.fresh):
                self._push(index, parameter, batch_size)
                parameter.fresh = [False] * len(self._devices)

    def _push(self, index: int, parameter: Parameter, batch_size: float) -> None:
        assert self._masters is not None
        if not parameter.holds(master := self._masters[index]):
            self._trace.applies("TR-12")
        gradient = total(parameter.gradients)
        self._masters[index] = self._optimize(STORE_DEVICE, index, master, gradient, batch_size)
        parameter.fill(self._masters[index])
        if len(self._devices) == 1:
            parameter.gradients = [self.optimizer.leaves(gradient)]

    def _update_locally(self, batch_size: float) -> None:
        for index, parameter in self._trained():
            for position, device in enumerate(self._devices):
                if parameter.fresh[position]:
                    weight, gradient = parameter.copies[position], parameter.gradients[position]
                    weight = self._optimize(device, index, weight, gradient, batch_size)
                    parameter.copies[position] = weight
                    parameter.gradients[position] = self.optimizer.leaves(gradient)
                    parameter.fresh[position] = False

    def _optimize(
        self, device: int, index: int, weight: Array, gradient: Tensor, batch_size: float
    ) -> Array:
        parameter = self.parameters[index]
        if (parameter.lr_mult, parameter.wd_mult) != (1, 1):
            self._trace.applies("TR-10")
        if any(other.grad_req != "write" for other in self.parameters):
            self._trace.applies("TR-16")
        self.optimizer.rescale = self._scale / batch_size
        return self.optimizer.update(
            (device, index), weight, gradient, lr_mult=parameter.lr_mult, wd_mult=parameter.wd_mult
        )
