"""A module on one or more contexts (the MOD rules)."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mxloom_conformance.model.kvstore import STORE_DEVICE
from mxloom_conformance.model.network import HIDDEN, Network, Pass
from mxloom_conformance.model.optimizer import Optimizer, Recipe, SavedStates
from mxloom_conformance.model.tensor import Array, Tensor, mean
from mxloom_conformance.model.trace import InconclusiveError, Trace, UnspecifiedError


def slice_sizes(batch_size: int, loads: Sequence[int]) -> list[int]:
    """MOD-6 and MOD-7. A size may be 0, which a module refuses."""
    sizes = []
    left = batch_size
    for load in loads[:-1]:
        sizes.append(min(left, round(batch_size * load / sum(loads))))
        left -= sizes[-1]
    return [*sizes, left]


def padded_batches(samples: int, batch_size: int) -> Iterator[list[int]]:
    """The rows of each batch of an array iterator (MOD-12)."""
    for start in range(0, samples, batch_size):
        yield [row % samples for row in range(start, start + batch_size)]


@dataclass(frozen=True)
class Layout:
    devices: Sequence[int]
    loads: Sequence[int]
    fixed: Sequence[str] = ()
    grad_req: str = "write"
    inputs_need_grad: bool = False


class Module:
    def __init__(self, network: Network, layout: Layout, trace: Trace) -> None:
        self.network = network
        self.layout = layout
        self.batch_size = 0
        """0 until it is bound."""
        self.copies: list[dict[str, Array]] = []
        """The arguments and auxiliary states on each context. Empty until they are initialized."""
        self.optimizer: Optimizer | None = None
        self.updates_on_store = False
        self.passes: list[Pass] = []
        self._gradients: list[dict[str, Array]] = []
        self._left_in_store: dict[str, Array] = {}
        """MXNet's store keeps these values from before `set_params` (MOD-4)."""
        self._knows_names = False
        self._has_store = False
        self._trace = trace

    def bind(self, batch_size: int) -> None:
        self._slices(batch_size)
        self._trace.applies("MOD-1")
        self.batch_size = batch_size
        self._gradients = []
        if self.copies:
            self._spread(self.get_params())

    def init_params(self, weight: float) -> None:
        """With a constant initializer."""
        self._require(self.batch_size)
        self._trace.applies("MOD-3")
        by_ending = {"weight": weight, "gamma": 1.0, "var": 1.0}
        shapes = self.network.argument_shapes | dict.fromkeys(
            self.network.auxiliary_names, (HIDDEN,)
        )
        self._spread(
            {
                name: np.full(shape, by_ending.get(name.rpartition("_")[2], 0.0))
                for name, shape in shapes.items()
            }
        )

    def set_params(self, given: Mapping[str, Array], *, allow_missing: bool = False) -> None:
        self._trace.applies("MOD-3")
        names = [*self.network.argument_shapes, *self.network.auxiliary_names]
        if not allow_missing and any(name not in given for name in names):
            raise self._trace.refusal("MOD-3", "runtime")
        if self.updates_on_store and not self._trace.fixes("MOD-4"):
            self._left_in_store = {
                name: self.copies[0][name] for name in given
            } | self._left_in_store
        self.copies = [{**copy, **given} for copy in self.copies or [{}] * len(self.layout.devices)]

    def get_params(self) -> dict[str, Array]:
        self._require(self.batch_size and self.copies)
        return {name: mean([copy[name] for copy in self.copies]) for name in self.copies[0]}

    def absorb_rounding(self, name: str, observed: Array) -> None:
        """Adopt the driver's value once it matches, since training amplifies rounding errors."""
        difference = observed - mean([copy[name] for copy in self.copies])
        for copy in self.copies:
            copy[name] = copy[name] + difference

    def init_optimizer(
        self, recipe: Recipe, *, by_name: bool, kvstore: str | None, locally: bool = False
    ) -> None:
        """`kvstore` says how the store was given: as a "name", as an "object" or not at all."""
        self._require(self.batch_size and self.copies)
        self.optimizer = Optimizer(recipe, self._trace)
        self._knows_names = by_name
        self._left_in_store = {}
        if by_name and "rescale_grad" not in recipe.settings:
            self.optimizer.rescale = 1 / self.batch_size
        several = len(self.layout.devices) > 1
        self._has_store = kvstore == "object" or (kvstore == "name" and several)
        self.updates_on_store = self._has_store and not locally
        if self.updates_on_store:
            shared = self.get_params()
            for copy in self.copies:
                copy.update({name: shared[name] for name in self.network.argument_shapes})

    def forward(self, data: Array, label: Array | None) -> None:
        """With a label, a training pass and its backward pass."""
        self._require(self.batch_size and self.copies)
        if len(data) != self.batch_size:
            if self.layout.grad_req == "add" or 0 in slice_sizes(len(data), self.layout.loads):
                raise UnspecifiedError
            self._trace.applies("MOD-14")
            self.batch_size = len(data)
            self._gradients = []
        self.passes = [
            self.network.run(copy, data[rows], None if label is None else label[rows])
            for copy, rows in zip(self.copies, self._slices(len(data)), strict=True)
        ]
        self._trace.applies("OP-10", "OP-1" if self.network.classifies else "OP-2")
        if self.network.normalizes:
            self._trace.applies("OP-5")
        if label is not None:
            self._keep_results()

    def update(self) -> None:
        self._require(self.optimizer)
        if not self._gradients:
            raise UnspecifiedError
        self._trace.applies("MOD-8", "MOD-5")
        if self.layout.fixed:
            self._trace.applies("MOD-10")
        trained = [name for name in self.network.argument_shapes if name not in self.layout.fixed]
        assert self.optimizer
        try:
            # A parameter that was fixed before a checkpoint has had fewer updates than the others.
            self.optimizer.require_any_order(itertools.product(self._updating_devices(), trained))
        except UnspecifiedError:
            # The model has made this batch's passes, so the step cannot simply be skipped.
            raise InconclusiveError from None
        for name in trained:
            summed = np.sum([gradients[name] for gradients in self._gradients], axis=0)
            if self.updates_on_store:
                stored = self._left_in_store.pop(name, self.copies[0][name])
                weight = self._optimize(STORE_DEVICE, name, stored, summed)
                if len(self.copies) == 1:
                    self._gradients[0][name] = self._left_by_update(summed)
                for copy in self.copies:
                    copy[name] = weight
            else:
                contexts = zip(self.layout.devices, self.copies, self._gradients, strict=True)
                for device, copy, gradients in contexts:
                    if self._has_store:
                        gradients[name] = summed
                    copy[name] = self._optimize(device, name, copy[name], gradients[name])
                    gradients[name] = self._left_by_update(gradients[name])

    def predict(self, data: Array, batch_size: int) -> Array:
        outputs = []
        for rows in padded_batches(len(data), batch_size):
            self.forward(data[rows], None)
            outputs += [each.output for each in self.passes]
        self._trace.applies("MOD-12")
        return np.concatenate(outputs)[: len(data)]

    def fit(self, data: Array, label: Array, epochs: int) -> None:
        for _ in range(epochs):
            for rows in padded_batches(len(data), self.batch_size):
                self.forward(data[rows], label[rows])
                self.update()
            # The contexts begin each epoch from their mean.
            self._spread(self.get_params())
        self._trace.applies("MOD-17", "MOD-12")

    def save_optimizer_states(self) -> SavedStates:
        assert self.optimizer
        return self.optimizer.save(self._updating_devices()[0])

    def load_optimizer_states(self, saved: SavedStates) -> None:
        assert self.optimizer
        self.optimizer.load_states(saved, self._updating_devices())
        if not self._trace.fixes("TR-11"):
            self.optimizer.states = dict(saved.states_by_device)

    def _left_by_update(self, gradient: Array) -> Array:
        assert self.optimizer
        return self.optimizer.leaves(Tensor(gradient)).values

    def _updating_devices(self) -> Sequence[int]:
        return [STORE_DEVICE] if self.updates_on_store else self.layout.devices

    def _require(self, stage: object) -> None:
        if not stage:
            raise self._trace.refusal("MOD-1", "assertion")

    def _spread(self, values: Mapping[str, Array]) -> None:
        self.copies = [dict(values) for _ in self.layout.devices]

    def _slices(self, batch_size: int) -> list[slice]:
        loads = self.layout.loads
        if len(loads) > 1:
            self._trace.applies("MOD-6")
        if any(batch_size * load / sum(loads) % 1 == 0.5 for load in loads[:-1]):
            self._trace.applies("MOD-7")
        sizes = slice_sizes(batch_size, loads)
        if 0 in sizes:
            raise self._trace.refusal("MOD-6", "value")
        return [slice(sum(sizes[:at]), sum(sizes[: at + 1])) for at in range(len(sizes))]

    def _keep_results(self) -> None:
        for copy, each in zip(self.copies, self.passes, strict=True):
            copy.update(each.auxiliary)
        gradients = [dict(each.gradients) for each in self.passes]
        if "hidden_weight" in self.layout.fixed and not self._trace.fixes("OP-12"):
            for each_context in gradients:
                each_context["hidden_bias"] = np.zeros(HIDDEN)
        if self.layout.grad_req == "add" and self._gradients:
            self._trace.applies("MOD-10")
            gradients = [
                {name: old[name] + new[name] for name in new}
                for old, new in zip(self._gradients, gradients, strict=True)
            ]
        self._gradients = gradients

    def _optimize(self, device: int, name: str, weight: Array, gradient: Array) -> Array:
        assert self.optimizer
        lr_mult = wd_mult = 1.0
        if self._knows_names:
            lr_mult = self.network.top_lr_mult if name == "top_weight" else 1.0
            wd_mult = float(name.endswith(("_weight", "_gamma")))
        if self.optimizer.settings.get("wd"):
            self._trace.applies("MOD-9")
        return self.optimizer.update(
            (device, name),
            weight,
            Tensor(gradient),
            lr_mult=lr_mult,
            wd_mult=wd_mult,
            exact_gradient=False,
        )
