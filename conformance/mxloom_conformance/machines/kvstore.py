"""Generated calls on one key-value store."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mxloom_conformance.machines.base import Machine, step
from mxloom_conformance.model.kvstore import KVStore
from mxloom_conformance.model.optimizer import Key, Optimizer, SavedStates
from mxloom_conformance.model.tensor import Array, Tensor
from mxloom_conformance.model.trace import UnspecifiedError
from mxloom_conformance.protocol.session import HostError, MismatchError
from mxloom_conformance.protocol.values import Handle

_NUMBERS: Sequence[Key] = (3, 0, 2**31 - 1, 11, 1)
_NAMES: Sequence[Key] = ("w", "b", "7", 'é "x"', "a_weight")
_SHAPES = ((2,), (3, 2), (2, 1, 3))
_TABLE_SHAPE = (4, 2)
_EVERY_ROW = frozenset(range(_TABLE_SHAPE[0]))
"""MXNet's optimizers accept a sparse weight only if it stores every row."""
_UNLIKE_ANY_SHAPE = (5,)


@dataclass(frozen=True)
class _File:
    path: Path
    states: SavedStates
    with_optimizer: bool


class KVStoreMachine(Machine):
    def set_up(self) -> None:
        name = self.choose.one_of("local", "device", "LOCAL")
        self.trace.applies("KV-1")
        self.store = self.api.make("kvstore.create", name=name)
        self.check.equal("its type", self.session.call("KVStore.type", self.store), name.lower())
        self.model = KVStore(self.trace)
        self.keys, self.other_keys = self.choose.one_of((_NUMBERS, _NAMES), (_NAMES, _NUMBERS))
        self.has_tables = self.choose.one_in(3)
        self.files: list[_File] = []
        self.predicted_calls: list[tuple[Key, Array, Array]] = []
        self.throw_at: Key | None = None
        self._init(self.choose.some_of(self.keys, 3))
        self.choose.one_of(lambda: None, self._set_updater, *[self._set_optimizer] * 3)()

    def compare(self) -> None:
        for key, expected in self.model.values.items():
            out = self.api.make("nd.zeros", shape=expected.shape)
            self.session.call("KVStore.pull", self.store, key=key, out=out)
            self.check.close(f"the value of key {key!r}", out, expected)

    @step
    def init(self) -> None:
        self._init([self._mostly_new_key()])

    @step
    def broadcast(self) -> None:
        key, value = self._mostly_new_key(), self.choose.tensor((3, 2))
        outs = [self.api.array(np.zeros((3, 2)), device) for device in self.choose.devices()]
        self.trace.applies("KV-6")
        if self.check.follows(
            lambda: self.model.init([key], [value]),
            "KVStore.broadcast",
            self.store,
            key=key,
            value=self.api.tensor(value),
            out=outs,
        ):
            self.check.each_close("the broadcast value", outs, [value.values] * len(outs))

    @step
    def advance(self) -> None:
        key, devices = self._known_key(), self.choose.devices()
        values, arrays = self._gradients(key, devices)
        self._push([(key, value) for value in values], key, arrays if arrays[1:] else arrays[0])
        updater, alone = self.model.updater, len(arrays) == 1
        if alone and isinstance(updater, Optimizer):
            values = [updater.leaves(values[0])]
        with self.session.transcript.aside():
            self.check.each_close("a pushed array", arrays, [value.values for value in values])
            self.check.placed("a pushed array", arrays, devices)
        if not values[0].sparse:
            if updater is None and alone and not self.trace.fixes("KV-10"):
                self.model.values[key] = values[0].values + 1
            self.api.write(arrays[0], values[0].values + 1)

    @step
    def push_key_list(self) -> None:
        keys = [self._known_key() for _ in range(2 + self.choose.below(2))]
        sparse = self.has_tables and self.choose.one_in(2)
        pairs = [(key, self._gradient(key, sparse)) for key in keys]
        self._push(pairs, keys, [self.api.tensor(value) for _, value in pairs])

    @step
    def push_nested_lists(self) -> None:
        keys, devices = self.choose.some_of(list(self.model.values)), self.choose.devices()
        drawn = {key: self._gradients(key, devices) for key in keys}
        pairs = [(key, value) for key in keys for value in drawn[key][0]]
        self._push(pairs, keys, [drawn[key][1] for key in keys])

    @step
    def pushpull(self) -> None:
        key = self._known_key()
        if key in self.model.sparse_keys:
            raise UnspecifiedError
        values, arrays = self._gradients(key, self.choose.devices(), dense=True)
        out = {"out": [self.api.tensor(values[0])]} if self.choose.one_in(2) else {}
        self.trace.applies("KV-6")
        self._push([(key, value) for value in values], key, arrays, "KVStore.pushpull", **out)
        outs = out.get("out", arrays)
        self.check.each_close("the pulled value", outs, [self.model.pull(key)] * len(outs))

    @step
    def pull(self) -> None:
        keys, devices = self.choose.some_of(list(self.model.values), 2), self.choose.devices()
        dtype = self.choose.one_of("float32", "float64")
        if dtype != "float32" and self.model.sparse_keys.intersection(keys):
            raise UnspecifiedError
        expected = [self.model.pull(key) for key in keys]
        outs = [[self.api.array(value + 1, at, dtype) for at in devices] for value in expected]
        self.session.call("KVStore.pull", self.store, key=keys, out=outs, **self._priority())
        for key, value, arrays in zip(keys, expected, outs, strict=True):
            self.check.placed("a pulled array", arrays, devices)
            for array in arrays:
                pulled = self.api.read(array)
                self.check.equal("the dtype of a pulled array", pulled.dtype.name, dtype)
                self.check.close(f"key {key!r} as pulled", pulled.astype(np.float32), value)

    @step
    def pull_into_sparse(self) -> None:
        key = self._known_key()
        if key not in self.model.sparse_keys:
            raise UnspecifiedError
        before = self.choose.tensor(_TABLE_SHAPE, sparse=True)
        out, copies = self.api.tensor(before), self.choose.one_in(2)
        self.trace.applies("KV-12")
        option = {"ignore_sparse": False} if copies else {}
        self.session.call("KVStore.pull", self.store, key=key, out=out, **option)
        self.check.close(
            "the sparse output", out, self.model.pull(key) if copies else before.values
        )

    @step
    def row_sparse_pull(self) -> None:
        key = self._known_key()
        if not self.has_tables or self.model.values[key].shape != _TABLE_SHAPE:
            raise UnspecifiedError
        rows = [self.choose.below(_TABLE_SHAPE[0]) for _ in range(1 + self.choose.below(3))]
        out = self.api.tensor(self.choose.tensor(_TABLE_SHAPE, sparse=True))
        if self.check.follows(
            lambda: self.model.row_sparse_pull(key, rows),
            "KVStore.row_sparse_pull",
            self.store,
            key=key,
            out=out,
            row_ids=self.api.array(rows, dtype=self.choose.one_of("int64", "float32")),
        ):
            self.check.close("the pulled rows", out, self.model.row_sparse_pull(key, rows).values)

    @step
    def replace_updater(self) -> None:
        # In MXNet, the stored value may now alias the buffer that sums the next push.
        if self.model.updater is None and self.trace.unfixed("KV-10"):
            raise UnspecifiedError
        self.choose.one_of(self._set_optimizer, self._set_updater)()

    @step
    def save_or_load_states(self) -> None:
        if self.files and self.choose.one_in(2):
            file = self.choose.one_of(*self.files)
            self.check.follows(
                lambda: self.model.load_optimizer_states(
                    file.states, with_optimizer=file.with_optimizer
                ),
                "KVStore.load_optimizer_states",
                self.store,
                fname=file.path,
            )
            # Optimizer states are observable only through the next update.
            self._push_every_key()
            return
        path, dump = self.new_file("states"), self.choose.one_in(2)
        if self.check.follows(
            self.model.save_optimizer_states,
            "KVStore.save_optimizer_states",
            self.store,
            fname=path,
            **({"dump_optimizer": True} if dump else {}),
        ):
            self.files.append(_File(path, self.model.save_optimizer_states(), dump))

    @step
    def throw_in_updater(self) -> None:
        if not callable(self.model.updater):
            raise UnspecifiedError
        self.trace.applies("HOST-3")
        keys = self.choose.some_of(list(self.model.values), 2)
        if self.model.sparse_keys.intersection(keys):
            raise UnspecifiedError
        pairs = [(key, self._gradient(key, sparse=False)) for key in keys]
        before = dict(self.model.values)
        self.model.push(pairs)
        self.throw_at = keys[0]
        arrays = [self.api.tensor(value) for _, value in pairs]
        if self.trace.fixes("KV-9", in_front_end=True):
            self.model.values = before
            self.check.throws(1, "KVStore.push", self.store, key=keys, value=arrays)
        else:
            self.model.values[keys[0]] = before[keys[0]]
            self.session.call("KVStore.push", self.store, key=keys, value=arrays)
        self.throw_at = None
        self.predicted_calls.clear()

    @step
    def wrong_call(self) -> None:
        known, value = self._known_key(), self.choose.tensor(_UNLIKE_ANY_SHAPE)
        unknown = 99 if isinstance(known, int) else "absent"
        key = self.choose.one_of(unknown, self.other_keys[0], known)
        array, model, follows = self.api.tensor(value), self.model, self.check.follows
        match self.choose.below(4):
            case 0:
                self._push([(key, value)], key, array)
            case 1 if key not in model.sparse_keys:
                shape = _UNLIKE_ANY_SHAPE
                follows(
                    lambda: model.pull(key, shape), "KVStore.pull", self.store, key=key, out=array
                )
            case 2:
                keys = [unknown, known]
                follows(
                    lambda: model.init(keys, [value]),
                    "KVStore.init",
                    self.store,
                    key=keys,
                    value=[array],
                )
            case _:
                self._init([self.other_keys[0]])

    def _known_key(self) -> Key:
        return self.choose.one_of(*self.model.values)

    def _mostly_new_key(self) -> Key:
        new = [key for key in self.keys if key not in self.model.values]
        return self.choose.one_of(*new, self._known_key())

    def _priority(self) -> dict[str, int]:
        if not self.choose.one_in(4):
            return {}
        self.trace.applies("KV-13")
        return {"priority": self.choose.one_of(-2, 5)}

    def _gradient(self, key: Key, sparse: bool) -> Tensor:
        shape = self.model.values[key].shape
        if key in self.model.sparse_keys:
            sparse = True
        elif not isinstance(self.model.updater, Optimizer) or shape != _TABLE_SHAPE:
            sparse = False
        return self.choose.tensor(shape, sparse=sparse)

    def _gradients(
        self, key: Key, devices: Sequence[int], *, dense: bool = False
    ) -> tuple[list[Tensor], list[Handle]]:
        sparse = self.has_tables and not dense and self.choose.one_in(2)
        values = [self._gradient(key, sparse) for _ in devices]
        return values, [self.api.tensor(*pair) for pair in zip(values, devices, strict=True)]

    def _init(self, keys: Sequence[Key]) -> None:
        values = [
            Tensor(self.choose.values(_TABLE_SHAPE), self.choose.one_of(_EVERY_ROW, None))
            if self.has_tables
            else self.choose.tensor(self.choose.one_of(*_SHAPES))
            for _ in keys
        ]
        arrays = [self.api.tensor(value) for value in values]
        lone = len(keys) == 1
        self.check.follows(
            lambda: self.model.init(keys, values),
            "KVStore.init",
            self.store,
            key=keys[0] if lone else keys,
            value=arrays[0] if lone else arrays,
        )
        if not values[0].sparse:
            self.api.write(arrays[0], values[0].values + 1)

    def _push(
        self,
        pairs: Sequence[tuple[Key, Tensor]],
        key: object,
        value: object,
        function: str = "KVStore.push",
        **args: object,
    ) -> None:
        args |= self._priority()
        self.check.updates += 1
        self.check.follows(
            lambda: self.model.push(pairs), function, self.store, key=key, value=value, **args
        )
        missed = [key for key, _, _ in self.predicted_calls]
        self.check.equal("the keys that the updater was not called for", missed, [])

    def _push_every_key(self) -> None:
        pairs = [(key, self._gradient(key, sparse=False)) for key in self.model.values]
        self._push(pairs, list(self.model.values), [self.api.tensor(value) for _, value in pairs])

    def _set_optimizer(self) -> None:
        recipe = self.choose.recipe(sparse=self.has_tables and not self.choose.one_in(4))
        self.model.updater = Optimizer(recipe, self.trace)
        self.session.call("KVStore.set_optimizer", self.store, optimizer=self.api.optimizer(recipe))

    def _set_updater(self) -> None:
        self.session.call("KVStore.set_updater", self.store, updater=self._host_updater)
        self.model.updater = self._predict_host_updater

    def _predict_host_updater(self, key: Key, pushed: Array, stored: Array) -> Array:
        self.predicted_calls.append((key, pushed, stored))
        return stored - pushed

    def _host_updater(self, key: Key, pushed: Handle, stored: Handle) -> None:
        if not self.predicted_calls:
            raise MismatchError("the updater", "no further call", f"a call for key {key!r}")
        expected_key, expected_sum, expected_value = self.predicted_calls.pop(0)
        self.check.equal("the updater's key", key, expected_key)
        if key == self.throw_at:
            raise HostError(1)
        with self.session.transcript.aside():
            self.check.close("the updater's sum", pushed, expected_sum)
            self.check.close("the updater's stored value", stored, expected_value)
        # Compute this before the pull, which overwrites the sum in MXNet's `device` store.
        difference = self.api.make("nd.elemwise_sub", lhs=stored, rhs=pushed)
        with self.session.transcript.aside():
            seen_from_inside = self.api.make("nd.zeros", shape=expected_value.shape)
            self.session.call("KVStore.pull", self.store, key=key, out=seen_from_inside)
            self.check.close("a pull inside the updater", seen_from_inside, expected_value)
        self.session.call("NDArray.copyto", difference, other=stored)
