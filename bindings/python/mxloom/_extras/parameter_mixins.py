"""The private parts of MXNet's parameters and trainers that libraries use."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from mxloom._support import views
from mxloom._support.calls import call
from mxloom._support.objects import Object

if TYPE_CHECKING:
    from mxloom._api.types import Context, NDArray, Parameter, ParameterDict


class Readable:
    """Like a read-only property, except that a subclass may keep its own value under the name."""

    def __init__(self, read: Callable[[Any], Any]) -> None:
        self._read = read

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        return self if instance is None else self._read(instance)


def _derived(read: Callable[[Any], Any]) -> Any:
    """A property that follows from the others, so it can be assigned only what it has."""

    def confirm(parameter: Object, value: Any) -> None:
        if parameter._handle and _identities(value) != _identities(read(parameter)):
            raise TypeError(f"cannot assign '{read.__name__}': that would have no effect")

    return property(read, confirm)


def _identities(value: Any) -> Any:
    return list(map(_identities, value)) if isinstance(value, list | tuple) else id(value)


class ParameterMixin(Object):
    def _state(self) -> str:
        return call("Parameter.initialization_state", self)

    @property
    def _data(self) -> list[NDArray] | None:
        return call("Parameter.copies", self) if self._state() == "done" else None

    @_data.setter
    def _data(self, copies: list[NDArray] | None) -> None:
        if copies is not None or self._data:
            call("Parameter.share_copies", self, copies)

    @_derived
    def _grad(self) -> list[NDArray] | None:
        has_gradients = self._state() == "done" and self._grad_req != "null"
        return call("Parameter.list_grad", self) if has_gradients else None

    @_derived
    def _ctx_list(self) -> list[Context] | None:
        return call("Parameter.list_ctx", self) if self._state() == "done" else None

    @_derived
    def _deferred_init(self) -> tuple[Any, ...]:
        """Empty unless initialization is deferred. Its second item is the contexts."""
        if self._state() != "deferred":
            return ()
        return call("Parameter.init", self), call("Parameter.list_ctx", self), None, None

    # MXNet's caches, which subclasses copy. Nothing here fills them.
    _var = _ctx_map = None

    @Readable
    def _grad_req(self) -> str:
        return call("Parameter.grad_req", self)

    @Readable
    def _dtype(self) -> str:
        return call("Parameter.dtype", self)

    @property
    def _shape(self) -> tuple[int, ...] | None:
        return call("Parameter.shape", self)

    @_shape.setter
    def _shape(self, shape: tuple[int, ...] | None) -> None:
        call("Parameter.replace_shape", self, shape)

    def _reduce(self) -> NDArray:
        return call("Parameter.mean", self)

    def _load_init(
        self, data: NDArray, ctx: Any, cast_dtype: bool = False, dtype_source: str = "current"
    ) -> None:
        call("Parameter.load_value", self, data, ctx, cast_dtype, dtype_source)

    def _check_and_get(self, arr_list: list[NDArray] | None, ctx: Any) -> Any:
        """The array on a context, or all of them if `ctx` is the class `list`."""
        copies = call("Parameter.copies", self)
        arrays = copies if arr_list is None else arr_list
        if ctx is list:
            return arrays
        wanted = call("Parameter.copy_on", self, ctx).context
        return next(each for each in arrays if each.context == wanted)


class ParameterDictMixin(Object):
    def __bool__(self) -> bool:
        """Even an empty one is true, since MXNet's have no length."""
        return True

    @property
    @views.live("ParameterDict.by_name")
    def _params(self) -> dict[str, Parameter]:
        return call("ParameterDict.by_name", self)

    @property
    def _shared(self) -> ParameterDict | None:
        return call("ParameterDict.shared", self)


class TrainerMixin(Object):
    @Readable
    def _contexts(self) -> list[Context]:
        return call("Trainer.contexts", self)

    @Readable
    def _param2idx(self) -> dict[str, int]:
        return {each.name: index for index, each in enumerate(call("Trainer.params", self))}

    @property
    def _scale(self) -> float:
        return call("Trainer.scale", self)

    @_scale.setter
    def _scale(self, scale: float) -> None:
        call("Trainer.scale=", self, scale)

    def _init_kvstore(self) -> None:
        call("Trainer.set_up_store", self)

    _init_params = _init_kvstore
