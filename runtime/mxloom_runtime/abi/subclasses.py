"""Builds the runtime's side of a subclass that is written in a host language."""

from __future__ import annotations

from functools import cache
from typing import Any

from mxloom_runtime.abi.callbacks import Callback
from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.host import HostValue
from mxloom_runtime.abi.twins import Anchor, Extended


def instantiate(base: type, description: Any, arguments: dict[str, Any]) -> object:
    """Returns what the host's handle is to refer to."""
    match description:
        case [str(name), list() | tuple() as members, HostValue() as host_value, int(host_owns)]:
            cls = _subclass(base, name, frozenset(map(str, members)))
        case _:
            raise Failure("a subclass needs a name, overrides, a function and a flag", kind="type")
    anchor = Anchor(cls) if host_owns else None
    instance: Any = anchor.twin(host_value) if anchor else object.__new__(cls)
    instance.anchor, instance.host_value = anchor, host_value
    instance.__init__(**arguments)
    return anchor or instance


@cache
def _subclass(base: type, name: str, members: frozenset[str]) -> type[Extended]:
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
    for member in members:
        export = offered[member]
        method = _forwarder(member, Callback(f"{name}.{member}", export.params, export.returns))
        inherited = getattr(base, export.target)
        is_property = isinstance(inherited, property)
        body[export.target] = inherited.getter(method) if is_property else method
    return type(name, (base, Extended), body)


def _forwarder(member: str, signature: Callback) -> Any:
    def method(self: Extended, *arguments: Any, **named: Any) -> Any:
        # Exports pass arguments by name, in the spec's order.
        return signature.call(self.host_value, (member, self), (*arguments, *named.values()))

    return method
