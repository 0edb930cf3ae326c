"""What MXNet's blocks have in Python alone, with the private parts that libraries use."""

from __future__ import annotations

import functools
import inspect
import warnings
from collections.abc import Callable, MutableMapping
from typing import TYPE_CHECKING, Any, Self

from mxloom._support import attributes, objects
from mxloom._support.blocks import BlockIdioms
from mxloom._support.calls import call, user_frame
from mxloom._support.objects import Object

if TYPE_CHECKING:
    from mxloom._api.types import NDArray, ParameterDict, StrPath


class _Settings(dict[str, Any]):
    """A layer's `_kwargs`. A change to it reaches the layer."""

    def __init__(self, block: Object, name: str, contents: dict[str, Any]) -> None:
        super().__init__(contents)
        self._block, self._name = block, name

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def _change(self, method: str, /, *arguments: Any, **named: Any) -> Any:
        (contents,) = call("Block.field", self._block, self._name)
        getattr(contents, method)(*arguments, **named)
        call("Block.set_field", self._block, self._name, contents)
        return getattr(super(), method)(*arguments, **named)


for _method in "__setitem__ __delitem__ __ior__ clear pop popitem setdefault update".split():  # noqa: SIM905
    setattr(_Settings, _method, functools.partialmethod(_Settings._change, _method))


@functools.cache
def constructor_parameters(class_id: int) -> tuple[str, ...]:
    return tuple(inspect.signature(objects._classes[class_id].__init__).parameters)[1:]


def _holds_unregistered(value: Any, registered: set[int], depth: int = 0) -> bool:
    if isinstance(value, list | tuple | dict) and depth < 8:
        items = value.values() if isinstance(value, dict) else value
        return any(_holds_unregistered(each, registered, depth + 1) for each in items)
    return depth > 0 and isinstance(value, BlockIdioms) and id(value) not in registered


class BlockMixin(Object):
    # Hidden from type checkers, to which it would make every misspelled name valid.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            """A child, a parameter, or one of the private attributes of MXNet's layers."""
            if self._handle and not name.startswith("__"):
                for value in call("Block.field", self, name):
                    return _Settings(self, name, value) if type(value) is dict else value
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")

    def __setattr__(self, name: str, value: Any) -> None:
        is_plain = isinstance(value, int | float | str | list | tuple | dict)
        is_new = is_plain and self._handle and not hasattr(type(self), name)
        if (
            is_new
            and call("Block.field", self, name)
            and call("Block.set_field", self, name, value)
        ):
            return
        if name == "classes":  # Programs keep their class names on a model of the zoo.
            vars(self)[name] = value
            attributes.store(self)
        else:
            super().__setattr__(name, value)

    def _subclass(self) -> list[Any] | None:
        if self._overrides is not None:
            # Methods may have been added to the class since it was defined.
            type(self)._overrides = objects._find_overrides(type(self))
        return super()._subclass()

    def _construct(self, key: str, *arguments: Any) -> None:
        subclass, *values = arguments
        given = dict(zip(constructor_parameters(self._class_id), values, strict=True))
        super()._construct(key, subclass, *self._adapted(given).values())

    def _adapted(self, given: dict[str, Any]) -> dict[str, Any]:
        """The constructor's arguments, in the forms that the runtime takes."""
        if type(self)._alias is BlockMixin._alias:
            return given
        if given.get("prefix", "") is None:
            return given | {"prefix": call("gluon.next_prefix", self._alias())}
        return given | {"suffix": self._alias()} if "suffix" in given else given

    def _alias(self) -> str:
        """A subclass overrides this to choose what its default prefix begins with."""
        return type(self).__name__.lower()

    def collect_params(self, select: str | None = None) -> ParameterDict:
        """The parameters here and below whose names start with a match of `select`."""
        self._warn_of_unregistered_blocks()
        return call("Block.collect_params", self, select)

    def _warn_of_unregistered_blocks(self) -> None:
        containers = {k: v for k, v in vars(self).items() if isinstance(v, list | tuple | dict)}
        if self._overrides is None or not containers:
            return
        children = call("Block.registered_children", self)
        registered = set(map(id, children.values()))
        for name, container in containers.items():
            if _holds_unregistered(container, registered):
                warnings.warn(
                    f"{type(self).__name__}.{name} holds a block that is not registered, so its "
                    "parameters are left out; use register_child or a Sequential",
                    stacklevel=user_frame()[1] + 1,
                )

    def hybridize(self, active: Any = True, *_options: Any, **_named_options: Any) -> None:
        """Makes hybrid blocks trace their graph once, and run the cached graph from then on.

        MXNet's options, such as `static_alloc` and `backend`, change no result, and are ignored.
        """
        call("Block.hybridize", self, bool(active))

    def save_parameters(self, filename: StrPath, deduplicate: bool = False) -> None:
        """Writes all values under their paths; with `deduplicate`, a shared one under only one."""
        key = "Block.save_distinct_parameters" if deduplicate else "Block.save_parameters"
        call(key, self, filename)

    def register_op_hook(
        self, callback: Callable[[bytes, bytes, NDArray], object], monitor_all: bool = False
    ) -> None:
        """Shows a callback what each operator of a hybridized block computes.

        It gets the array's name and the operator's as bytes, and then the array. With
        `monitor_all` it gets the inputs too.
        """
        call("Block.register_op_hook", self, functools.partial(_with_bytes, callback), monitor_all)

    def summary(self, *inputs: Any) -> None:
        """Runs the block, and prints each descendant's output shape and parameter count."""
        print(call("Block.summarize_any", self, inputs))


def _with_bytes(callback: Callable[..., object], name: str, operator: str, array: NDArray) -> None:
    callback(name.encode(), operator.encode(), array)


class HybridBlockMixin(Object):
    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # As in MXNet, these come before those of a plain block that is a later base of a class.
        if HybridBlockMixin in cls.__bases__:
            for name in ("forward", "hybridize", "cast", "register_child", "register_op_hook"):
                setattr(cls, name, getattr(cls, name))

    def optimize_for(self, x: Any, *args: Any, **_options: Any) -> None:
        """Hybridizes the block and traces its graph. There is one back end, whichever is named."""
        block: Any = self
        block.hybridize()
        block(x, *args)

    def _clear_cached_op(self) -> None:
        call("Block.structure_changed", self)

    def _get_graph(self, *args: Any) -> tuple[Any, ...]:
        call("HybridBlock.build_graph", self, args)
        return call("Block.field", self, "_cached_graph")[0]


class HookHandleMixin(Object):
    _attached: tuple[MutableMapping[int, Any], int] | None = None

    def attach(self, hooks_dict: MutableMapping[int, Any], hook: Callable[..., Any]) -> None:
        """Puts a hook into a program's own dict of hooks, from which `detach` removes it."""
        if self._attached:
            raise AssertionError("this handle has a hook already")
        hooks_dict[id(hook)] = hook
        self._attached = hooks_dict, id(hook)

    def detach(self) -> None:
        """Removes the hook."""
        if self._attached:
            self._attached[0].pop(self._attached[1], None)
        call("HookHandle.detach", self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.detach()
