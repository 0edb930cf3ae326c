"""The single-process key-value store."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import Any

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.sparse import RowSparseNDArray, row_numbers, wrap
from mxloom_runtime.core import scope
from mxloom_runtime.core.arrays import Array, Rows
from mxloom_runtime.core.context import HOST, Context
from mxloom_runtime.core.errors import MXNetError, PreconditionError
from mxloom_runtime.core.nesting import flattened
from mxloom_runtime.operators.sparse.patterns import gathered
from mxloom_runtime.operators.sparse.values import moved, total
from mxloom_runtime.training.kvstore.nccl import Collectives, Groups
from mxloom_runtime.training.optimizer import states_file
from mxloom_runtime.training.optimizer.base import Key, Optimizer
from mxloom_runtime.training.optimizer.repeater import Job
from mxloom_runtime.training.optimizer.updater import Updater

Keys = Key | Sequence[Key]
Arrays = NDArray | Sequence[NDArray] | Sequence[Sequence[NDArray]]
Pairs = list[tuple[Key, NDArray]]
Work = Sequence[tuple[Key, list[NDArray], list[NDArray]]]
"""Keys with their gradients and weights."""

_ALONE = nullcontext()


class KVStore:
    """Each call checks everything first, so that one that fails leaves the store as it was."""

    rank = 0
    num_workers = 1
    distributed = False
    asynchronous = False
    lock: AbstractContextManager[object] = _ALONE
    """Held during an exchange with other workers."""

    def __init__(self, name: str) -> None:
        self.type = name.lower()
        self.updater: Updater | None = None
        self._function: Callable[[Key, NDArray, NDArray], None] | None = None
        self._values: dict[Key, NDArray] = {}
        self._ordinals: dict[Key, int] = {}

    def __repr__(self) -> str:
        return f"<KVStore {self.type} with {len(self._values)} keys>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_nccl"}

    @cached_property
    def _nccl(self) -> Collectives | None:
        return Collectives() if self.type == "nccl" else None

    def checking(self) -> AbstractContextManager[None]:
        """Wraps the validation of a collective call, and reports an error to the other workers."""
        return _ALONE

    def init(self, key: Keys, value: Arrays) -> None:
        with self.checking():
            values = dict(self._new_pairs(key, value))
        self.put_all(values)

    def put_all(self, values: Mapping[Key, NDArray]) -> None:
        """Sets keys, whether or not they are initialized. Trainers and modules do this."""
        for key, value in values.items():
            self._ordinals.setdefault(key, len(self._ordinals))
            known = self._values.get(key)
            self._values[key] = value.duplicate(known.context if known else HOST)

    def require_unused(self, keys: Iterable[Key]) -> None:
        seen = set()
        for key in keys:
            self._require_same_kind(key)
            if key in self._values or key in seen:
                raise MXNetError(f"duplicate init of key {key}")
            seen.add(key)

    def push(self, key: Keys, value: Arrays, priority: int = 0) -> None:
        groups = self._groups(key, value)
        contexts = {name: self._context_for(name, group) for name, group in groups.items()}
        reduced = self._for_nccl(groups)
        sums = {
            name: self._values[name].duplicate() if name in reduced else _sum(group, contexts[name])
            for name, group in groups.items()
        }
        if self._nccl:
            self._nccl.reduce(sums, reduced)
        if self._function or self.updater:
            self._update(sums)
        else:
            self._values.update(sums)

    def pull(self, key: Keys, out: Arrays, priority: int = 0, ignore_sparse: bool = True) -> None:
        pairs = self._known_pairs(key, out, skip_sparse=ignore_sparse, pulling=True)
        self._refresh(name for name, _ in pairs)
        sent: Groups = {}
        if self._nccl:
            self._nccl.broadcast(self._values, sent := self._for_nccl(_grouped(pairs)))
        for name, array in pairs:
            if name not in sent:
                array.write(self._values[name].value())

    def _for_nccl(self, groups: Groups) -> Groups:
        nccl, values = self._nccl, self._values
        return {k: g for k, g in groups.items() if nccl and nccl.can_transfer(values[k], g)}

    def _refresh(self, keys: Iterable[Key]) -> None:
        """Fetches the values, if another process holds them."""

    def pushpull(self, key: Keys, value: Arrays, out: Arrays | None, priority: int = 0) -> None:
        out = value if out is None else out
        with self.checking():
            self._known_pairs(key, out, skip_sparse=True, pulling=True)
        self.push(key, value)
        self.pull(key, out)

    def broadcast(self, key: Keys, value: Arrays, out: Arrays, priority: int = 0) -> None:
        with self.checking():
            values = dict(self._new_pairs(key, value))
            for name, array in _pairs(key, out):
                if name in values and array.stype == "default":
                    _require_shape(name, array, values[name])
        self.init(key, value)
        self.pull(key, out)

    def row_sparse_pull(self, key: Keys, out: Arrays, row_ids: Arrays, priority: int = 0) -> None:
        pairs, ids = self._known_pairs(key, out, pulling=True), flattened(row_ids)
        if len(ids) not in (1, len(pairs)):
            raise PreconditionError(f"{len(pairs)} outputs were given {len(ids)} arrays of ids")
        fetched = []
        for (name, array), wanted in zip(pairs, ids * len(pairs), strict=False):
            stored = self._values[name]
            if not isinstance(stored, RowSparseNDArray) or array.stype != "row_sparse":
                raise MXNetError(f"row_sparse_pull needs key {name} and its output row_sparse")
            fetched.append(self._rows(name, row_numbers(wanted, stored.shape[0])))
        for (_, array), result in zip(pairs, fetched, strict=True):
            array.write(result)

    def _rows(self, key: Key, numbers: Array) -> Rows:
        stored = self._values[key]
        assert isinstance(stored, RowSparseNDArray)
        return Rows(numbers, gathered(stored.value(), numbers), stored.shape)

    def sum_gradients(self, work: Work) -> None:
        """Replaces each gradient with its key's sum."""
        for key, gradients, _ in work:
            self.push(key, gradients)
            self.pull(key, gradients, ignore_sparse=False)

    def update_weights(
        self, work: Work, ignore_sparse: bool, done: Callable[[Work], None] = lambda _: None
    ) -> None:
        """Pushes the gradients and pulls the weights.

        `done` is called with each finished part, since a user's optimizer may throw halfway.
        """
        if self._nccl and not self._calls_host and self._update_together(self._nccl, work):
            done(work)
            return
        for key, gradients, weights in work:
            self.push(key, gradients)
            self.pull(key, weights, ignore_sparse=ignore_sparse)
            done([(key, gradients, weights)])

    def _update_together(self, nccl: Collectives, work: Work) -> bool:
        """One group of calls sums all gradients, and one copies the weights, if NCCL takes all."""
        gradients = self._groups([each[0] for each in work], [each[1] for each in work])
        weights = {key: copies for key, _, copies in work}
        for key, group in gradients.items():
            self._context_for(key, group)
        if len(self._for_nccl(gradients)) + len(self._for_nccl(weights)) < 2 * len(work):
            return False
        sums = {key: nccl.total_like(key, self._values[key]) for key in gradients}
        nccl.reduce(sums, gradients)
        jobs = self._jobs((key, [total], []) for key, total in sums.items())
        if nccl.repeater.can_repeat(jobs):
            nccl.repeater.repeat()
        else:
            self._update(sums)
            nccl.repeater.remember(jobs)
        nccl.broadcast(self._values, weights)
        return True

    def total(self, subject: str, counts: Sequence[int]) -> list[int]:
        """Each count, summed over the workers."""
        return list(counts)

    def jobs(self, work: Iterable[tuple[Key, list[NDArray], list[NDArray]]]) -> list[Job]:
        """The optimizer updates that this push and pull would run, if they are known in advance."""
        return [] if self._nccl else self._jobs(work)

    def _jobs(self, work: Iterable[tuple[Key, list[NDArray], list[NDArray]]]) -> list[Job]:
        updater, values = self.updater, self._values
        return [(updater, key, values[key], g, w) for key, g, w in work] if updater else []

    def set_gradient_compression(self, compression_params: Mapping[str, object]) -> None:
        if (kind := compression_params.get("type")) != "2bit":
            raise MXNetError(f"there is no gradient compression of the type {kind!r}")

    def barrier(self) -> None:
        """There is no other worker to wait for."""

    def set_optimizer(self, optimizer: Optimizer) -> None:
        self.use_updater(Updater(optimizer))

    def use_updater(self, updater: Updater) -> None:
        self.updater, self._function, updater.counts_by_device = updater, None, False

    def set_updater(self, updater: Callable[[Key, NDArray, NDArray], None]) -> None:
        self.updater, self._function = None, updater

    def save_optimizer_states(self, fname: str, dump_optimizer: bool) -> None:
        states_file.save(fname, self._required_updater().snapshot(dump_optimizer))

    def load_optimizer_states(self, fname: str) -> None:
        updater = self._required_updater()
        snapshot = states_file.load(fname, updater.optimizer)
        snapshot.require_fit(fname, updater.optimizer, self._values)
        updater.restore(snapshot)

    def _required_updater(self) -> Updater:
        if not self.updater:
            raise PreconditionError("the store has no optimizer states before set_optimizer")
        return self.updater

    def _groups(self, key: Keys, value: Arrays) -> dict[Key, list[NDArray]]:
        """The arrays of each key, in the order of the updates."""
        groups = _grouped(self._known_pairs(key, value))
        for name, group in groups.items():
            if any(array.dtype != group[0].dtype for array in group):
                raise MXNetError(f"the arrays that are pushed to key {name} differ in dtype")
        order = sorted(
            groups, key=lambda name: self._ordinals[name] if isinstance(name, str) else name
        )
        return {name: groups[name] for name in order}

    def _context_for(self, key: Key, pushed: Sequence[NDArray]) -> Context:
        """The context of a key's value.

        A device store moves it to the first GPU that pushes to it.
        """
        stored = self._values[key]
        if self.type.endswith(("device", "nccl")) and not stored.context.is_gpu:
            for gpu in [array.context for array in pushed if array.context.is_gpu][:1]:
                stored = self._values[key] = stored.duplicate(gpu)
        return stored.context

    @property
    def _calls_host(self) -> bool:
        return not self.updater or self.updater.optimizer.calls_host

    def _update(self, sums: dict[Key, NDArray]) -> None:
        if self.updater:
            for name, pushed in sums.items():
                self.updater.validate(name, pushed, self._values[name])
        # From here on only a user's callback can fail, so a backup is needed only with one.
        backups = {name: self._values[name].duplicate() for name in sums if self._calls_host}
        try:
            self._apply(sums)
        except BaseException:
            for name, backup in backups.items():
                self._values[name].write(backup.value())
            raise

    def _apply(self, sums: dict[Key, NDArray]) -> None:
        update = self._function or self._required_updater().apply
        with scope.entered(scope.changed(recording=False)):
            for name, pushed in sums.items():
                update(name, pushed, self._values[name])

    def _require_same_kind(self, key: Key) -> None:
        first = next(iter(self._values), key)
        if isinstance(first, str) != isinstance(key, str):
            raise MXNetError(f"Mixed key types: {key!r} cannot be used beside {first!r}")

    def _new_pairs(self, key: Keys, value: Arrays) -> Pairs:
        pairs = _pairs(key, value)
        self.require_unused(name for name, _ in pairs)
        return pairs

    def _known_pairs(
        self, key: Keys, arrays: Arrays, skip_sparse: bool = False, pulling: bool = False
    ) -> Pairs:
        pairs = []
        for name, array in _pairs(key, arrays):
            self._require_same_kind(name)
            if name not in self._values:
                raise MXNetError(f"key {name} has not been initialized")
            if array.stype == "csr" and not pulling:
                raise MXNetError(f"a csr array cannot be pushed, as was tried for key {name}")
            if array.stype == "default" or not skip_sparse:
                _require_shape(name, array, self._values[name])
                pairs.append((name, array))
        return pairs


def _pairs(key: Keys, arrays: Arrays) -> Pairs:
    if isinstance(key, int | str):
        return [(key, array) for array in flattened(arrays)]
    if len({isinstance(name, str) for name in key}) > 1:
        raise PreconditionError("a list of keys must be all integers or all strings")
    if isinstance(arrays, NDArray) or len(arrays) != len(key):
        raise PreconditionError(f"a list of {len(key)} keys needs a list of as many values")
    return [(name, a) for name, part in zip(key, arrays, strict=True) for a in flattened(part)]


def _grouped(pairs: Pairs) -> dict[Key, list[NDArray]]:
    groups: dict[Key, list[NDArray]] = {}
    for name, array in pairs:
        groups.setdefault(name, []).append(array)
    return groups


def _require_shape(key: Key, array: NDArray, stored: NDArray) -> None:
    if array.shape != stored.shape:
        raise MXNetError(f"key {key} has shape ", stored.shape, ", but the array has ", array.shape)


def _sum(arrays: Sequence[NDArray], context: Context) -> NDArray:
    if len(arrays) == 1:
        return arrays[0].duplicate(context)
    terms = [moved(array.value(), context) for array in arrays]
    return wrap(total(terms), context)
