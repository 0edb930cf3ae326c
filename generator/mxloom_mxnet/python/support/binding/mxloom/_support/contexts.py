"""Python's protocols for contexts."""

from __future__ import annotations

from typing import Any, ClassVar, Self

from mxloom._support.calls import Scope, call, leave_scope
from mxloom._support.objects import Object

_TYPE_IDS = {"cpu": 1, "gpu": 2, "cpu_pinned": 3, "cpu_shared": 5}


class _ContextType(type):
    def __call__(cls, device_type: Any, *number: Any, **named: Any) -> Any:
        """In place of a kind of device, it takes a context to copy."""
        if isinstance(device_type, ContextIdioms):
            return super().__call__(*device_type.__reduce__()[1])
        return super().__call__(device_type, *number, **named)

    @property
    def default_ctx(cls) -> Any:
        """The default context. Assigning one lasts until the enclosing scope ends."""
        return call("current_context")

    @default_ctx.setter
    def default_ctx(cls, context: Any) -> None:
        Scope("Context.as_default", context)._replace_current()


class ContextIdioms(Object, metaclass=_ContextType):
    devstr2type: ClassVar[dict[str, int]] = _TYPE_IDS
    devtype2str: ClassVar[dict[int, str]] = {code: name for name, code in _TYPE_IDS.items()}

    @property
    def device_typeid(self) -> int:
        """MXNet's code for the kind of device."""
        return _TYPE_IDS[call("Context.device_type", self)]

    def empty_cache(self) -> None:
        """Returns a GPU's unused memory to its driver. A CPU keeps none."""
        call("Context.empty_cache", self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ContextIdioms) and self._handle == other._handle

    def __hash__(self) -> int:
        return hash(self._handle)

    def __enter__(self) -> Self:
        Scope("Context.as_default", self).__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        leave_scope()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (call("Context.device_type", self), call("Context.device_id", self))
