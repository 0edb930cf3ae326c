"""The lists and dicts that properties return: a change is written through, or raises."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from mxloom._api.errors import BY_KIND
from mxloom._support.calls import call

Getter = TypeVar("Getter", bound=Callable[..., Any])


class _View:
    """Holds the contents as they were when it was read, or when it was last changed."""

    __slots__ = ()
    _plain: Any
    _source: tuple[Any, str, Callable[[Any], Any] | None]
    """The owner, the property's key and, if the property is live, its getter."""

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return self._plain, (self._plain(self),)

    def __setitem__(self, key: Any, value: Any) -> None:
        owner, name, getter = self._source
        if getter and self._plain is dict:
            call(f"{name}+=", owner, {key: value})
            super().__setitem__(key, value)  # type: ignore[misc]
        # `view[key] += x` changes an array in place, and then stores that same array.
        elif getter or not self._holds(key, value):
            self._change("__setitem__", key, value)

    def _holds(self, key: Any, value: Any) -> bool:
        try:
            return self._plain.__getitem__(self, key) is value
        except LookupError:
            return False

    def _change(self, method: str, /, *arguments: Any, **named: Any) -> Any:
        owner, name, getter = self._source
        if not getter:
            cause = f"{name} is read-only; {self._plain.__name__}(...) gives a copy to change"
            raise BY_KIND["type"](cause)
        contents = self._plain(getter(owner) or ())
        result = getattr(contents, method)(*arguments, **named)
        call(f"{name}=", owner, contents)
        self._plain.clear(self)
        self._plain.__init__(self, contents)
        return self if result is contents else result


class ListView(_View, list[Any]):
    __slots__ = ("_source",)
    _plain = list


class DictView(_View, dict[Any, Any]):
    __slots__ = ("_source",)
    _plain = dict


for _cls, _methods in (
    (ListView, "append clear extend insert pop remove reverse sort __delitem__ __iadd__ __imul__"),
    (DictView, "clear pop popitem setdefault update __delitem__ __ior__"),
):
    for _method in _methods.split():
        setattr(_cls, _method, functools.partialmethod(_View._change, _method))


def _viewing(name: str, is_live: bool, getter: Any) -> Any:
    reader = getter if is_live else None

    @functools.wraps(getter)
    def get(owner: Any) -> Any:
        if (contents := getter(owner)) is None:
            return None
        view = ListView(contents) if type(contents) is list else DictView(contents)
        view._source = owner if is_live else None, name, reader
        return view

    return get


def live(name: str) -> Callable[[Getter], Getter]:
    return functools.partial(_viewing, name, True)


def read_only(name: str) -> Callable[[Getter], Getter]:
    return functools.partial(_viewing, name, False)
