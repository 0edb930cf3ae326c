"""The interface of a store that a program writes itself."""

from __future__ import annotations

from typing import Any, ClassVar, NoReturn, TypeVar

from mxloom._support import registration
from mxloom._support.calls import call

__all__ = ["BuiltInStoreIdioms", "KVStoreBase", "TestStore", "adapted"]

Class = TypeVar("Class", bound=type)


class _Registering:
    OPTIMIZER = "optimizer"
    kv_registry: ClassVar[dict[str, type]] = registration.classes["kvstore"]

    @staticmethod
    def register(klass: Class) -> Class:
        """Decorates a class to offer it to `create`, and to trainers, under its own name."""
        _Registering.kv_registry[klass.__name__.lower()] = klass
        return klass


class _IncludingBuiltIn(type):
    def __instancecheck__(cls, instance: Any) -> bool:
        is_built_in = cls is KVStoreBase and isinstance(instance, BuiltInStoreIdioms)
        return is_built_in or super().__instancecheck__(instance)


class KVStoreBase(_Registering, metaclass=_IncludingBuiltIn):
    """A subclass has at least `broadcast`, `pushpull`, `type`, `rank` and `num_workers`."""

    def _lacks(self, name: str) -> NoReturn:
        raise NotImplementedError(f"{self.__class__.__name__} has no {name}")

    def broadcast(self, key: Any, value: Any, out: Any, priority: int = 0) -> None:
        """Copies the first worker's value into `out` on every worker."""
        self._lacks("broadcast")

    def pushpull(self, key: Any, value: Any, out: Any = None, priority: int = 0) -> None:
        """Sums the arrays of all workers into `out`, or into the arrays themselves."""
        self._lacks("pushpull")

    def is_capable(self, capability: str) -> bool:
        """Whether it offers this. The only capability is `optimizer`."""
        self._lacks("is_capable")

    def set_optimizer(self, optimizer: Any) -> None:
        self._lacks("set_optimizer")

    def save_optimizer_states(self, fname: str, dump_optimizer: bool = False) -> None:
        self._lacks("save_optimizer_states")

    def load_optimizer_states(self, fname: str) -> None:
        self._lacks("load_optimizer_states")

    @property
    def type(self) -> str:
        self._lacks("type")

    @property
    def rank(self) -> int:
        self._lacks("rank")

    @property
    def num_workers(self) -> int:
        self._lacks("num_workers")


def _require_known(capability: str) -> None:
    if capability.lower() != KVStoreBase.OPTIMIZER:
        raise ValueError(f"there is no capability '{capability}'; the only one is 'optimizer'")


class BuiltInStoreIdioms(_Registering):
    @staticmethod
    def is_capable(capability: str) -> bool:
        """Whether it offers this. The only capability is `optimizer`."""
        _require_known(capability)
        return True


def _listed(arrays: Any) -> list[Any]:
    return arrays if isinstance(arrays, list) else [arrays]


@KVStoreBase.register
class TestStore(KVStoreBase):
    """The smallest store: one worker, which keeps nothing."""

    __test__ = False
    type, rank, num_workers = "teststore", 0, 1

    def broadcast(self, key: Any, value: Any, out: Any, priority: int = 0) -> None:
        for target in _listed(out):
            value.copyto(target)

    def pushpull(self, key: Any, value: Any, out: Any = None, priority: int = 0) -> None:
        first, *rest = _listed(value)
        total = sum((each.as_in_context(first.context) for each in rest), first.copy())
        self.broadcast(key, total, value if out is None else out)

    @staticmethod
    def is_capable(capability: str) -> bool:
        _require_known(capability)
        return False


def adapted(wanted: Any) -> Any:
    if isinstance(wanted, str) and wanted.lower() in KVStoreBase.kv_registry:
        wanted = registration.create_store(wanted)
    if not isinstance(wanted, KVStoreBase):
        return wanted
    store = wanted

    def broadcast(key: Any, arrays: list[Any]) -> None:
        store.broadcast(key, arrays[0].copy(), arrays)

    identity = store.type, store.rank, store.num_workers
    return call("kvstore.external", *identity, broadcast, store.pushpull)
