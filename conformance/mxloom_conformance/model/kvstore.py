"""A single-process key-value store (the KV rules)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from mxloom_conformance.model.optimizer import Key, Optimizer, SavedStates
from mxloom_conformance.model.tensor import Array, Tensor, only_rows, total
from mxloom_conformance.model.trace import Trace, UnspecifiedError

HostUpdater = Callable[[Key, Array, Array], Array]
"""Maps a key, the pushed sum and the stored value to the new stored value."""

STORE_DEVICE = 0


class KVStore:
    def __init__(self, trace: Trace) -> None:
        self.values: dict[Key, Array] = {}
        self.sparse_keys: set[Key] = set()
        self.updater: Optimizer | HostUpdater | None = None
        self._trace = trace
        self._pulled_in_vain: set[Key] = set()
        """Integer keys pulled before `init`, which MXNet then treats as initialized (KV-9)."""
        self._reshaped: set[Key] = set()
        self._first_buffers: dict[Key, tuple[int, bool]] = {}

    def init(self, keys: Sequence[Key], values: Sequence[Tensor]) -> None:
        self._trace.applies("KV-2")
        if len(keys) != len(values):
            raise self._trace.refusal("KV-2", "assertion")
        self._check_kind(keys)
        if any(key in self.values or key in self._pulled_in_vain for key in keys):
            raise self._trace.refusal("KV-2", "error", "duplicate init of key")
        for key, value in zip(keys, values, strict=True):
            self.values[key] = value.values
            if value.sparse:
                self.sparse_keys.add(key)

    def push(self, pairs: Sequence[tuple[Key, Tensor]]) -> None:
        self._check_known([key for key, _ in pairs])
        if any(value.values.shape != self.values[key].shape for key, value in pairs):
            if self._trace.fixes("KV-9"):
                raise self._trace.refusal("KV-9", None)
            # Any other such push fails in MXNet's engine, and leaves the key unusable.
            if self.updater or len(pairs) > 1 or pairs[0][0] in self.sparse_keys:
                raise UnspecifiedError
            self._reshaped.add(pairs[0][0])
        if any(sum(given == key for given, _ in pairs) > 1 for key in self._reshaped):
            raise UnspecifiedError
        sums = {
            key: total([value for given, value in pairs if given == key])
            for key in self._update_order()
            if any(given == key for given, _ in pairs)
        }
        if not all(self._is_defined(key, pushed) for key, pushed in sums.items()):
            raise UnspecifiedError
        if self._trace.unfixed("KV-9"):
            self._fit_first_buffers(Counter(key for key, _ in pairs), sums)
        self._trace.applies("KV-3")
        # Update atomically, since an updater that throws must leave the store unchanged.
        self.values |= {key: self._updated(key, pushed) for key, pushed in sums.items()}

    def pull(self, key: Key, shape: tuple[int, ...] | None = None) -> Array:
        self._check_known([key])
        self._trace.applies("KV-4")
        if shape not in (None, self.values[key].shape):
            raise self._trace.refusal("KV-4", "error")
        return self.values[key]

    def row_sparse_pull(self, key: Key, rows: Sequence[int]) -> Tensor:
        self._trace.applies("KV-11")
        if key not in self.sparse_keys:
            raise self._trace.refusal("KV-11", "error")
        return only_rows(self.values[key], rows)

    def save_optimizer_states(self) -> SavedStates:
        return self._optimizer().save(STORE_DEVICE)

    def load_optimizer_states(self, saved: SavedStates, *, with_optimizer: bool) -> None:
        optimizer = self._optimizer()
        if with_optimizer:
            if saved.recipe.name != optimizer.recipe.name:
                self._trace.relies_on_fix("FMT-9")
            self.updater = Optimizer.restore(saved, [STORE_DEVICE], self._trace)
        elif saved.recipe == optimizer.recipe:
            optimizer.load_states(saved, [STORE_DEVICE])
        else:
            raise UnspecifiedError

    def _optimizer(self) -> Optimizer:
        self._trace.applies("KV-14")
        if self.updater is None:
            raise self._trace.refusal("KV-14", "assertion")
        if not isinstance(self.updater, Optimizer):
            raise UnspecifiedError
        return self.updater

    def _fit_first_buffers(self, widths: Mapping[Key, int], sums: Mapping[Key, Tensor]) -> None:
        """MXNet reuses the buffers of a key's first push, and fails if they no longer fit."""
        needs = {key: (widths[key], pushed.sparse) for key, pushed in sums.items()}
        for key, (width, sparse) in needs.items():
            first_width, first_sparse = self._first_buffers.get(key, (width, sparse))
            if width > first_width or sparse != first_sparse:
                raise UnspecifiedError
        self._first_buffers = needs | self._first_buffers

    def _update_order(self) -> list[Key]:
        keys = list(self.values)
        return sorted(keys) if isinstance(keys[0], int) else keys

    def _is_defined(self, key: Key, pushed: Tensor) -> bool:
        if self.updater is None:
            return pushed.sparse == (key in self.sparse_keys)
        if not pushed.sparse:
            return key not in self.sparse_keys
        if not (isinstance(self.updater, Optimizer) and self.updater.recipe.takes_sparse_gradients):
            return False
        return self.updater.recipe.name != "adagrad" or key in self.sparse_keys

    def _updated(self, key: Key, pushed: Tensor) -> Array:
        if pushed.sparse:
            self._trace.applies("KV-11")
        if self.updater is None:
            return pushed.values
        self._trace.applies("KV-5")
        if isinstance(self.updater, Optimizer):
            return self.updater.update((STORE_DEVICE, key), self.values[key], pushed)
        return self.updater(key, pushed.values, self.values[key])

    def _check_kind(self, keys: Sequence[Key]) -> None:
        if len({type(key) for key in keys}) > 1:
            raise self._trace.refusal("KV-7", "assertion")
        if self.values and type(keys[0]) is not type(next(iter(self.values))):
            raise self._trace.refusal("KV-7", "error", "Mixed key types")

    def _check_known(self, keys: Sequence[Key]) -> None:
        self._check_kind(keys)
        if any(key not in self.values for key in keys):
            if isinstance(keys[0], int) and not self._trace.fixes("KV-9"):
                self._pulled_in_vain.update(key for key in keys if key not in self.values)
            raise self._trace.refusal("KV-8", "error")
