"""Generated calls on a store that spans several ranks. The model is one store for all."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_conformance.machines.base import step
from mxloom_conformance.machines.ranks import Call, RanksMachine
from mxloom_conformance.model.kvstore import KVStore
from mxloom_conformance.model.optimizer import Key, Optimizer, Recipe
from mxloom_conformance.model.tensor import Tensor, only_rows
from mxloom_conformance.model.trace import UnspecifiedError
from mxloom_conformance.protocol.values import Handle

_KEYS: Sequence[Sequence[Key]] = ((3, 0, 11, 1, 7), ("w", "b", "7", 'é "x"', "a_weight"))
_SHAPES = ((2,), (3, 2), (2, 1, 3))
_TABLE = (4, 2)
_UNLIKE_ANY_SHAPE = (5,)


class DistributedStoreMachine(RanksMachine):
    def set_up(self) -> None:
        self.stores, self.model = self.create_stores(), KVStore(self.trace)
        self.keys, self.has_tables = self.choose.one_of(*_KEYS), self.choose.one_in(2)
        self.recipe: Recipe | None = None
        self._init(self.choose.some_of(self.keys, 3))
        if not self.choose.one_in(3):
            self._set_optimizer()

    def compare(self) -> None:
        for key, expected in self.model.values.items():
            first = None
            for rank in self.ranks():
                out = self.api.make("nd.zeros", shape=expected.shape)
                self.session.call("KVStore.pull", self.stores[rank], key=key, out=out)
                if first is None:
                    self.check.close(
                        f"key {key!r} on rank 0", first := self.api.read(out), expected
                    )
                else:
                    self.check.identical(f"key {key!r} on rank {rank}, beside rank 0's", out, first)

    @step
    def advance(self) -> None:
        self._push(self.choose.some_of(list(self.model.values)))

    @step
    def init(self) -> None:
        self._init([self._new_key()])

    @step
    def pushpull(self) -> None:
        key = self.choose.one_of(*self.model.values)
        if key in self.model.sparse_keys:
            raise UnspecifiedError
        values = [self._gradient(key) for _ in range(self.size)]
        self.trace.applies("DIST-3", "KV-6")
        self.check.updates += 1
        self.model.push([(key, value) for value in values])
        arrays = [self.api.tensor(values[rank]) for rank in self.ranks()]
        self.together([self._call(r, "pushpull", key=key, value=a) for r, a in enumerate(arrays)])
        for rank in self.ranks():
            self.check.close("the pulled value", arrays[rank], self.model.pull(key))

    @step
    def pull_rows_alone(self) -> None:
        key, rank = self.choose.one_of(*self.model.values), self.choose.below(self.size)
        if key not in self.model.sparse_keys:
            raise UnspecifiedError
        self.trace.applies("DIST-4")
        self.move_to(rank)
        rows = self.choose.some_of(range(_TABLE[0]))
        out, ids = self.api.tensor(self.choose.tensor(_TABLE, sparse=True)), self.api.array(rows)
        self.session.call(
            "KVStore.row_sparse_pull", self.stores[rank], key=key, out=out, row_ids=ids
        )
        self.check.close("the pulled rows", out, self.model.row_sparse_pull(key, rows).values)

    @step
    def replace_optimizer(self) -> None:
        self._set_optimizer()

    @step
    def wait(self) -> None:
        self.trace.applies("DIST-1")
        self.together([self._call(rank, "barrier") for rank in range(self.size)])

    @step
    def disagree(self) -> None:
        """One rank makes a different call, which must leave every store unchanged."""
        odd, key = self.choose.below(self.size), self.choose.one_of(*self.model.values)
        sayings = ["ranks disagree"] * self.size
        way = self.choose.one_of("call", "keys", "dtype", "new shape", "wrong shape", "optimizer")
        others = [each for each in self.model.values if each != key]
        if (way == "keys" and not others) or (way == "optimizer" and not self.recipe):
            raise UnspecifiedError
        if way == "new shape":
            key = self._new_key()
        self.trace.applies("DIST-7")
        calls = []
        for rank in self.ranks():
            shape = (2, 3) if way == "new shape" else self.model.values[key].shape
            if rank == odd and way.endswith("shape"):
                shape = (3, 2) if way == "new shape" else _UNLIKE_ANY_SHAPE
            dtype = "float64" if (rank, way) == (odd, "dtype") else "float32"
            value = self.api.array(self.choose.values(shape), dtype=dtype)
            call = self._call(rank, "init" if way == "new shape" else "push", key=key, value=value)
            if (rank, way) == (odd, "call"):
                call = self._call(rank, "barrier")
            elif (rank, way) == (odd, "keys"):
                more = self.api.tensor(self._gradient(others[0]))
                call = self._call(rank, "push", key=[key, others[0]], value=[value, more])
            elif (rank, way) == (odd, "optimizer"):
                self._install(rank, Recipe("sgd", {"learning_rate": 3.0}))
            calls.append(call)
        if way == "wrong shape":
            sayings = ["shape" if rank == odd else f"rank {odd}" for rank in range(self.size)]
        self.all_refuse(calls, sayings)
        if way == "optimizer":
            self._set_optimizer()

    def _call(self, rank: int, method: str, **args: object) -> Call:
        return f"KVStore.{method}", self.stores[rank], args

    def _new_key(self) -> Key:
        if not (new := [key for key in self.keys if key not in self.model.values]):
            raise UnspecifiedError
        return self.choose.one_of(*new)

    def _shuffled(self, keys: Sequence[Key]) -> list[Key]:
        turn = self.choose.below(len(keys))
        return [*keys[turn:], *keys[:turn]]

    def _init(self, keys: Sequence[Key]) -> None:
        self.trace.applies("DIST-2")
        tables = {key for key in keys if self.has_tables and not self.choose.one_in(3)}
        shapes = {key: _TABLE if key in tables else self.choose.one_of(*_SHAPES) for key in keys}
        calls = []
        for rank in self.ranks():
            own = self._shuffled(keys)
            values = [
                Tensor(self.choose.values(shapes[key]), frozenset(range(_TABLE[0])))
                if key in tables
                else self.choose.tensor(shapes[key])
                for key in own
            ]
            if rank == 0:
                self.model.init(own, values)
            calls.append(
                self._call(rank, "init", key=own, value=list(map(self.api.tensor, values)))
            )
        self.together(calls)

    def _gradient(self, key: Key) -> Tensor:
        sparse = key in self.model.sparse_keys
        if sparse and self.choose.one_in(4):
            return only_rows(np.zeros(_TABLE), [])
        return self.choose.tensor(self.model.values[key].shape, sparse=sparse)

    def _push(self, keys: Sequence[Key]) -> None:
        pairs: list[tuple[Key, Tensor]] = []
        calls = []
        for rank in self.ranks():
            own, devices = self._shuffled(keys), self.choose.some_of(range(3), 2)
            arrays: list[list[Handle]] = []
            for key in own:
                values = [self._gradient(key) for _ in devices]
                pairs += [(key, value) for value in values]
                arrays.append(list(map(self.api.tensor, values, devices)))
            priority = self.choose.one_of(0, -2)
            calls.append(self._call(rank, "push", key=own, value=arrays, priority=priority))
        self.trace.applies("DIST-3", *["DIST-4"] * bool(self.model.sparse_keys.intersection(keys)))
        self.check.updates += 1
        self.model.push(pairs)
        self.together(calls)

    def _set_optimizer(self) -> None:
        self.recipe = self.choose.recipe(sparse=self.has_tables)
        self.model.updater = Optimizer(self.recipe, self.trace)
        for rank in self.ranks():
            self._install(rank, self.recipe)

    def _install(self, rank: int, recipe: Recipe) -> None:
        optimizer = self.api.optimizer(recipe)
        self.session.call("KVStore.set_optimizer", self.stores[rank], optimizer=optimizer)
