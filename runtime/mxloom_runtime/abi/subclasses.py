"""Builds the runtime's side of a subclass that is written in a host language."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any

from mxloom_runtime.abi import adapting
from mxloom_runtime.abi.callbacks import Callback
from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.host import HostValue
from mxloom_runtime.abi.wire import OMITTED
from mxloom_runtime.abi.wrappers import Anchor, Extended, Inherited

if TYPE_CHECKING:
    from mxloom_runtime.abi.exports import Export


def allocate(base: type, description: Any) -> Any:
    """An instance of the subclass that a host describes, without any state."""
    match description:
        case [str(name), list() | tuple() as members, HostValue() as host_value, int(host_owns)]:
            cls = subclass(base, name, frozenset(map(str, members)))
        case _:
            raise Failure("a subclass needs a name, overrides, a function and a flag", kind="type")
    if host_owns:
        return Anchor(cls).wrapper(host_value)
    instance: Any = object.__new__(cls)
    instance.anchor, instance.host_value, instance.is_constructed = None, host_value, True
    return instance


def instantiate(
    base: type, description: Any, positional: list[Any], named: dict[str, Any]
) -> object:
    """Returns what the host's handle is to refer to."""
    instance = allocate(base, description)
    instance.is_constructed = False
    instance.__init__(*positional, **named)
    instance.is_constructed = True
    return instance.anchor or instance


def inherited(value: object) -> object:
    return Inherited(value) if isinstance(value, Extended) else value


@cache
def subclass(base: type, name: str, members: frozenset[str]) -> type[Extended]:
    ancestors = set(map(catalog.path_of, base.__mro__))
    offered = {
        export.key.rpartition(".")[2]: export
        for export in catalog.exports.values()
        if export.overridable and export.owner in ancestors
    }
    if unknown := members - offered.keys():
        cause = f"{base.__name__} has no method '{min(unknown)}' that can be overridden"
        raise Failure(cause, kind="value")
    body: dict[str, Any] = {"__slots__": Extended.SLOTS, "__module__": "host"}
    body["overridden"] = members
    for member in members:
        export = offered[member]
        original = getattr(base, export.target)
        is_property = isinstance(original, property)
        method = _forwarder(name, member, export, original.fget if is_property else original)
        body[export.target] = original.getter(method) if is_property else method
    return type(name, (base, Extended), body)


def _forwarder(owner: str, member: str, export: Export, original: Any) -> Any:
    signature = Callback(f"override {owner}.{member}", export.params, export.returns)

    def method(self: Extended, *arguments: Any, **named: Any) -> Any:
        if not self.is_constructed:
            return original(self, *arguments, **named)
        if export.direct:
            adapted = adapting.function_for(
                signature, lambda *values: signature.call(self.host_value, (member, self), values)
            )
            return adapted(*arguments, **named)
        rest = [named.get(name, OMITTED) for name in export.names[len(arguments) :]]
        return signature.call(self.host_value, (member, self), (*arguments, *rest))

    return method
