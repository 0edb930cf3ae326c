"""Sums gradients over contexts and applies an optimizer, locally or on a store."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any

from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.array import creation
from mxloom_runtime.array.autograd.tape import Leaf
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.context import HOST, Context
from mxloom_runtime.core.errors import (
    BadTypeError,
    BadValueError,
    MXNetError,
    PreconditionError,
    StateError,
    UnimplementedError,
    UsageWarningError,
)
from mxloom_runtime.training.gluon.parameter import Parameter
from mxloom_runtime.training.gluon.parameter_dict import ParameterGroup, by_name
from mxloom_runtime.training.kvstore.choice import (
    choose_store,
    create_store,
    require_possible,
    updates_on_store_by_default,
)
from mxloom_runtime.training.kvstore.store import KVStore, Work
from mxloom_runtime.training.optimizer import registry, states_file
from mxloom_runtime.training.optimizer.base import Key, Optimizer
from mxloom_runtime.training.optimizer.repeater import Job, Repeater
from mxloom_runtime.training.optimizer.updater import Updater


class Trainer:
    def __init__(
        self,
        params: ParameterGroup,
        optimizer: Optimizer | str,
        optimizer_params: Mapping[str, Any] | None,
        kvstore: KVStore | str | Failure | None,
        compression_params: Mapping[str, Any] | None,
        update_on_kvstore: bool | None,
    ) -> None:
        if compression_params:
            raise UnimplementedError("mxloom does not compress gradients")
        if not isinstance(params, Sequence):
            params = [parameter for _, parameter in sorted(by_name(params).items())]
        self.params = list(dict.fromkeys(params))
        self._indices = {parameter: index for index, parameter in enumerate(self.params)}
        self._contexts = self.params[0].list_ctx() if self.params else [HOST]
        for parameter in self.params:
            parameter.require_free_for(self)
            self._require_contexts(parameter)
        if isinstance(optimizer, str):
            optimizer = registry.create(optimizer, optimizer_params or {})
        elif optimizer_params:
            raise PreconditionError("optimizer_params are for an optimizer that is given by name")
        self._attach(optimizer)
        self._scale = optimizer.rescale_grad
        self.updaters = [Updater(optimizer) for _ in self._contexts]
        # It outlives each store, so that loading parameters does not lose the states (TR-13).
        self._store_updater = Updater(optimizer)
        self._wanted_store, self._wanted_on_store = kvstore, update_on_kvstore
        self._repeater = Repeater()
        self._own_keys: set[Key] = set()
        self._drop_store()
        for parameter in self.params:
            parameter.set_trainer(self)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_repeater": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _repeater=Repeater())
        for parameter in self.params:
            parameter.add_copied_trainer(self)

    def _require_contexts(self, parameter: Parameter) -> None:
        if parameter.list_ctx() != self._contexts:
            raise PreconditionError(
                f"all parameters need the same contexts, but '{parameter.name}' is on "
                f"{parameter.list_ctx()} and the trainer on {self._contexts}"
            )

    def _attach(self, optimizer: Optimizer) -> None:
        optimizer.param_dict = dict(enumerate(self.params))

    @property
    def _active_updaters(self) -> list[Updater]:
        return [self._store_updater] if self.update_on_kvstore else self.updaters

    @property
    def optimizer(self) -> Optimizer:
        return self._active_updaters[0].optimizer

    @property
    def learning_rate(self) -> float:
        return self.optimizer.learning_rate

    def set_learning_rate(self, lr: float) -> None:
        self.optimizer.set_learning_rate(lr)

    # The store

    def _drop_store(self) -> None:
        self.kv_initialized = False
        self.kvstore: KVStore | None = None
        self.update_on_kvstore: bool | None = None
        self._waiting = dict.fromkeys(self.params)

    @property
    def params_to_init(self) -> list[Parameter]:
        return list(self._waiting)

    def _choose_store(self) -> None:
        wanted, on_store = self._wanted_store, self._wanted_on_store
        if isinstance(wanted, Failure):
            raise BadTypeError(*wanted.parts)
        if any(parameter.stype != "default" for parameter in self.params):
            if wanted is None:
                raise BadTypeError("a row_sparse parameter needs a kvstore")
            if on_store is False:
                raise BadValueError("a row_sparse parameter needs update_on_kvstore")
            store: KVStore | None = create_store(wanted) if isinstance(wanted, str) else wanted
            on_store = True
        elif any(parameter.grad_stype != "default" for parameter in self.params):
            store = choose_store(wanted, len(self._contexts))
            on_store = bool(store and store.distributed) if on_store is None else on_store
        else:
            sizes = [parameter.copies()[0].size for parameter in self.params]
            store = choose_store(wanted, len(self._contexts))
            on_store = updates_on_store_by_default(wanted, sizes) if on_store is None else on_store
        require_possible(store, bool(on_store))
        if store:
            store.require_unused(set(self._indices.values()) - self._own_keys)
        if store and on_store:
            store.use_updater(self._store_updater)
        self.kvstore, self.kv_initialized = store, True
        self.update_on_kvstore = bool(on_store) if store else None

    def _prepare(self) -> None:
        if not self.kv_initialized:
            self._choose_store()
        ready = [each for each in self._waiting if each.has_value or not self.kvstore]
        if self.kvstore and ready:
            copies = {self._indices[parameter]: parameter.copies() for parameter in ready}
            self.kvstore.put_all({index: each[0] for index, each in copies.items()})
            self._own_keys.update(copies)
            self.kvstore.pull(list(copies), list(copies.values()))
        for parameter in ready:
            del self._waiting[parameter]

    def set_up_store(self) -> None:
        self._prepare()

    @property
    def contexts(self) -> list[Context]:
        return self._contexts

    @property
    def scale(self) -> float:
        return self._scale

    @scale.setter
    def scale(self, scale: float) -> None:
        self._scale = scale

    def stored_value(self, parameter: Parameter) -> NDArray | None:
        """A copy of the master weight, if the store has it."""
        if not (self.kvstore and self.update_on_kvstore) or parameter in self._waiting:
            return None
        if parameter not in self._indices:
            return None
        value = creation.allocate(
            parameter.known_shape or (), parameter.dtype, HOST, parameter.stype
        )
        self.kvstore.pull(self._indices[parameter], value, ignore_sparse=False)
        return value

    def release(self, parameter: Parameter) -> None:
        """Called before a parameter is overwritten, so that the store does not undo that."""
        if self.update_on_kvstore and parameter in self._indices and parameter not in self._waiting:
            for other in self.params:
                if other.stype != "default" and (value := self.stored_value(other)):
                    for copy in other.copies():
                        copy.write(value.value())
            self._drop_store()

    def fetch_rows(self, parameter: Parameter, copies: list[NDArray], row_id: NDArray) -> None:
        self._prepare()
        if parameter not in self._indices or not self.kvstore:
            raise StateError(f"the trainer of '{parameter.name}' was not made with it")
        self.kvstore.row_sparse_pull(self._indices[parameter], copies, row_id)

    # Steps

    def _trained(self) -> list[tuple[int, Parameter]]:
        return [(i, each) for i, each in enumerate(self.params) if each.grad_req != "null"]

    def _require_local(self, call: str) -> None:
        self._prepare()
        if self.update_on_kvstore:
            raise PreconditionError(f"{call} needs a trainer with update_on_kvstore off")

    def step(self, batch_size: float, ignore_stale_grad: bool) -> None:
        self._prepare()
        with self.kvstore.lock if self.kvstore else nullcontext():
            if ignore_stale_grad:
                self._share_freshness(summed=False)
            jobs, leaves = self._fresh_jobs()
            if batch_size and self._repeater.can_repeat(jobs):
                self._rescale(batch_size)
                if not self.update_on_kvstore:
                    self._allreduce()
                self._repeater.repeat()
                for leaf in leaves:
                    leaf.fresh = False
                return
            with self.kvstore.checking() if self.kvstore else nullcontext():
                self._begin_update(batch_size, ignore_stale_grad)
            if self.kvstore and self.update_on_kvstore:
                work = [each for each in self._work() if any(map(_is_fresh, each[2]))]
                self.kvstore.update_weights(work, ignore_sparse=True, done=_make_stale)
            else:
                self._allreduce()
                self._update_locally()
            self._repeater.remember(jobs)

    def _fresh_jobs(self) -> tuple[list[Job], list[Leaf]]:
        """A step's updates and their gradients' autograd leaves. Empty if any gradient is stale."""
        work, leaves = [], []
        for index, parameter in self._trained():
            copies, gradients = parameter.copies()[:] if parameter.has_value else [], []
            for copy in copies:
                if (leaf := copy.leaf) and leaf.fresh:
                    leaves.append(leaf)
                    gradients.append(leaf.gradient)
            if len(gradients) != len(self._contexts) or len(copies) != len(gradients):
                return [], []
            work.append((index, gradients, copies))
        if self.kvstore and self.update_on_kvstore:
            return self.kvstore.jobs(work), leaves
        return [
            (updater, index, copy, [gradient], [])
            for index, gradients, copies in work
            for updater, gradient, copy in zip(self.updaters, gradients, copies, strict=True)
        ], leaves

    def allreduce_grads(self) -> None:
        self._require_local("allreduce_grads")
        self._allreduce()

    def update(self, batch_size: float, ignore_stale_grad: bool) -> None:
        self._require_local("update")
        if ignore_stale_grad:
            self._share_freshness(summed=True)
        self._begin_update(batch_size, ignore_stale_grad)
        self._update_locally()

    def _share_freshness(self, summed: bool) -> None:
        """In a job, a gradient that is fresh on one rank must update the weight on all."""
        if not (self.kvstore and self.kvstore.distributed):
            return
        trained = [each.copies() if each.has_value else [] for _, each in self._trained()]
        counts = self.kvstore.total("fresh gradients", [sum(map(_is_fresh, c)) for c in trained])
        for copies, count in zip(trained, counts, strict=True):
            for leaf in (copy.leaf for copy in copies):
                if count and leaf and not leaf.fresh:
                    leaf.fresh = True
                    if not summed:
                        leaf.gradient.clear()

    def _work(self) -> Work:
        return [(index, each.list_grad(), each.copies()) for index, each in self._trained()]

    def _begin_update(self, batch_size: float, ignore_stale_grad: bool) -> None:
        """Raises any error that would reject the update, before anything changes."""
        if not batch_size:
            raise BadValueError("batch_size must not be 0")
        for index, parameter in self._trained():
            self._require_contexts(parameter)
            for copy in parameter.copies():
                if not _is_fresh(copy) and not ignore_stale_grad:
                    raise UsageWarningError(
                        f"the gradient of '{parameter.name}' on {copy.context} is stale: backward "
                        "has not written it since the last update. If only some parameters are "
                        "used on purpose, set ignore_stale_grad"
                    )
            if any(map(_is_fresh, parameter.copies())):
                gradient, weight = parameter.list_grad()[0], parameter.copies()[0]
                self._active_updaters[0].validate(index, gradient, weight)
        self._rescale(batch_size)

    def _rescale(self, batch_size: float) -> None:
        self.optimizer.rescale_grad = self._scale / batch_size

    def _allreduce(self) -> None:
        if self.kvstore:
            self.kvstore.sum_gradients(self._work())

    def _update_locally(self) -> None:
        trained = self._trained()
        # One context after another, as in MXNet: Nadam's steps depend on the order.
        for position, updater in enumerate(self.updaters):
            for index, parameter in trained:
                copy = parameter.copies()[position]
                if copy.leaf and copy.leaf.fresh:
                    updater.apply(index, copy.leaf.gradient, copy)
                    copy.leaf.fresh = False

    # States

    def save_states(self, fname: str) -> None:
        self._prepare()
        states_file.save(fname, self._active_updaters[0].snapshot(with_optimizer=True))

    def load_states(self, fname: str) -> None:
        self._prepare()
        snapshot = states_file.load(fname, self.optimizer)
        optimizer = snapshot.optimizer or self.optimizer
        for index in snapshot.entries:
            if not isinstance(index, int) or not 0 <= index < len(self.params):
                raise MXNetError(f"{fname} has a state for {index!r}, which is no parameter here")
        weights = {i: each.copies()[0] for i, each in enumerate(self.params) if each.has_value}
        snapshot.require_fit(fname, optimizer, weights)
        for updater in self._active_updaters:
            updater.restore(snapshot)
        for updater in [*self.updaters, self._store_updater]:
            updater.optimizer = optimizer
        self._attach(optimizer)


def _is_fresh(copy: NDArray) -> bool:
    return bool(copy.leaf and copy.leaf.fresh)


def _make_stale(work: Work) -> None:
    for leaf in filter(None, (copy.leaf for _, _, copies in work for copy in copies)):
        leaf.fresh = False
