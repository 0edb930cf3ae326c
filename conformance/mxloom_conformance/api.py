"""Short forms of the calls that most checks need."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mxloom_conformance.model.optimizer import Recipe
from mxloom_conformance.model.tensor import Tensor
from mxloom_conformance.placement import ON_CPUS, Placement
from mxloom_conformance.protocol.session import Session
from mxloom_conformance.protocol.values import Handle


class Api:
    def __init__(self, session: Session, placement: Placement = ON_CPUS) -> None:
        self._session = session
        self._placement = placement
        self._contexts: dict[tuple[str, int], Handle] = {}
        self._shared: dict[object, Handle] = {}

    def make(self, function: str, receiver: Handle | None = None, /, **args: object) -> Handle:
        """A call whose result is an object."""
        outcome = self._session.attempt(function, receiver, **args)
        return outcome.handle()

    def cpu(self, device: int = 0) -> Handle:
        return self._context("cpu", device)

    def cpus(self, devices: Iterable[int]) -> list[Handle]:
        return [self.cpu(device) for device in devices]

    def context(self, device: int | None = None) -> Handle:
        """The context that the placement assigns to this device number."""
        return self._context(*self._placement.context(device))

    def contexts(self, devices: Iterable[int]) -> list[Handle]:
        return [self.context(device) for device in devices]

    def _context(self, kind: str, number: int) -> Handle:
        if (kind, number) not in self._contexts:
            self._contexts[kind, number] = self.make(kind, device_id=number)
        return self._contexts[kind, number]

    def array(self, values: ArrayLike, device: int | None = None, dtype: str = "float32") -> Handle:
        args: dict[str, object] = {"source_array": np.asarray(values, dtype)}
        if self._placement.context(device) != ("cpu", 0):
            args["ctx"] = self.context(device)
        if dtype != "float32":
            args["dtype"] = dtype
        return self.make("nd.array", **args)

    def shared_array(self, values: ArrayLike, dtype: str, role: str) -> Handle:
        """The array that was made for these values in this role before. Nothing may write to it."""
        array = np.asarray(values, dtype)
        # MXNet, the one target with absent members, writes to some inputs and head gradients.
        if self._session.absent:
            return self.array(array, dtype=dtype)
        if (key := (role, dtype, array.shape, array.tobytes())) not in self._shared:
            self._shared[key] = self.array(array, dtype=dtype)
        return self._shared[key]

    def shared_variable(self, name: str) -> Handle:
        if name not in self._shared:
            self._shared[name] = self.variable(name)
        return self._shared[name]

    def tensor(self, tensor: Tensor, device: int | None = None) -> Handle:
        """For a sparse tensor, the stored rows must be exactly the nonzero rows."""
        dense = self.array(tensor.values, device)
        return self.make("NDArray.tostype", dense, stype="row_sparse") if tensor.sparse else dense

    def read(self, array: Handle) -> Any:
        values = self._session.call("NDArray.to_array", array)
        is_ambiguous = isinstance(values, np.ndarray) and values.shape == (1,)
        if is_ambiguous and self._session.supports("no_rank_zero"):
            return values if self._session.call("NDArray.ndim", array) else values.reshape(())
        return values

    def write(self, array: Handle, values: ArrayLike) -> None:
        self._session.call("NDArray.assign", array, value=np.asarray(values, np.float32))

    def variable(self, name: str, **settings: object) -> Handle:
        return self.make("sym.var", name=name, **settings)

    def constant(self, value: float) -> Handle:
        return self.make("Constant.new", value=value)

    def batch(self, data: ArrayLike, label: ArrayLike | None = None, **fields: object) -> Handle:
        if label is not None:
            fields["label"] = [self.array(label)]
        return self.make("DataBatch.new", data=[self.array(data)], **fields)

    def run_block(self, block: Handle, array: Handle) -> Handle:
        if self._session.supports("static_members"):
            return self.make("Block.call", block, x=array)
        self._session.require("dynamic_members")
        return self.make("Block.invoke", block, args=[array])

    def shapes(self, name: str, shape: Sequence[int]) -> list[Any]:
        """A description of one input."""
        return [[name, list(shape)]]

    def optimizer_settings(self, recipe: Recipe) -> dict[str, object]:
        settings = dict(recipe.settings)
        if schedule := recipe.schedule:
            settings["lr_scheduler"] = self.make(f"{schedule.name}.new", **schedule.settings)
        return settings

    def optimizer(self, recipe: Recipe) -> Handle:
        return self.make(f"{_CLASSES[recipe.name]}.new", **self.optimizer_settings(recipe))


_CLASSES = {
    name.lower(): name
    for name in ("SGD", "Adam", "NAG", "RMSProp", "AdaGrad", "AdaDelta", "Ftrl", "Signum")
}
