"""One function of the spec: checks its arguments, runs its implementation, checks the result."""

from __future__ import annotations

import keyword
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property, partial
from typing import Any, Literal

from mxloom_runtime.abi import adapting, subclasses
from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.passing import Passing
from mxloom_runtime.abi.types import (
    BOOL,
    FLOAT,
    INT,
    Context,
    Lazy,
    MismatchError,
    Optional,
    Param,
    Type,
)
from mxloom_runtime.abi.wire import OMITTED
from mxloom_runtime.abi.wrappers import Extended, Inherited, Pending


@dataclass(frozen=True)
class Export:
    key: str
    role: Literal["function", "constructor", "method", "static", "getter", "setter"]
    target: str
    """The path of a function or an operator's dispatcher, or else an attribute of the owner."""
    params: Sequence[Param] = ()
    returns: Type | None = None
    owner: str | None = None
    """The path of the class."""
    interface: str | None = None
    """The name of the interface that stands in place of that class."""
    constant: bool = False
    operator: str | None = None
    receiver_input: str | None = None
    """For an operator called as a method, the input that receives `self`."""
    extensible: bool = False
    overridable: bool = False
    direct: bool = False
    """It points into a wrapped package, which has its own signatures, defaults and types."""
    _passings: dict[type, Passing] = field(default_factory=dict, compare=False)
    """By the receiver's class, since an override may have another signature."""

    @cached_property
    def _class(self) -> Any:
        if self.interface:
            return catalog.types[self.interface].natural
        return catalog.load(self.owner or "")

    @cached_property
    def _function(self) -> Any:
        function = catalog.load(self.target)
        make = catalog.shortcut_makers.get(function) if self.operator else None
        if make and (shortcut := make(self)):
            catalog.shortcuts[self.key] = shortcut
        return function

    @cached_property
    def names(self) -> list[str]:
        """An implementation spells a parameter that is a keyword with an underscore after it."""
        names = [param.name for param in self.params]
        return names if self.operator else [name + "_" * keyword.iskeyword(name) for name in names]

    @cached_property
    def _slots(self) -> list[tuple[int, str, Param, set[type]]]:
        return [(at, self.names[at], each, each.accepted) for at, each in enumerate(self.params)]

    @cached_property
    def takes_receiver(self) -> bool:
        return self.extensible or self.role in ("method", "getter", "setter")

    def call(self, values: list[Any]) -> Any:
        receiver = None
        if self.takes_receiver and values:
            receiver, *values = values
        if self.role == "constructor":
            return self._construct(receiver, self.bind(values))
        if self.takes_receiver and not isinstance(receiver, self._class):
            receiver = self._unwrapped(receiver)
        result = self._run(receiver, self.bind(values) if values or self.params else {})
        result = self._checked(self.returns, result)
        if isinstance(self.returns, Lazy):
            return Pending(result, partial(self._checked, self.returns.item), [receiver, *values])
        return result

    def _checked(self, type_: Type | None, result: Any) -> Any:
        try:
            if self.direct and type_:
                result = adapting.from_package(type_, result)
            return type_.convert(result) if type_ else None
        except MismatchError as error:
            raise Failure(f"{self.key}, its result: {error}", kind="library") from None

    def call_by_name(self, arguments: Mapping[str, Any]) -> Any:
        """For settings that came in a map, as those of an optimizer that is given by name."""
        names = [param.name for param in self.params]
        for unknown in sorted(arguments.keys() - set(names)):
            hint = "".join(f"; did you mean '{m}'?" for m in get_close_matches(unknown, names, 1))
            raise Failure(f"{self.key} has no argument '{unknown}'{hint}", kind="type")
        values = [_number_if_due(p, arguments.get(p.name, OMITTED)) for p in self.params]
        return self.call([None] * self.extensible + values)

    def _construct(self, subclass: Any, arguments: dict[str, Any]) -> Any:
        positional: list[Any] = []
        if self.direct:
            positional, arguments = self._arranged(self._class, None, arguments)
        if subclass is not None and subclass is not OMITTED:
            return subclasses.instantiate(self._class, subclass, positional, arguments)
        made = self._class(*positional, **arguments)
        return adapting.from_package(self.returns, made) if self.direct and self.returns else made

    def _arranged(
        self, function: Any, receiver: Any, arguments: dict[str, Any]
    ) -> tuple[list[Any], dict[str, Any]]:
        if not (passing := self._passings.get(type(receiver))):
            passing = self._passings[type(receiver)] = Passing(function, self.params)
        return passing.arrange(list(map(adapting.argument, self.params, arguments.values())))

    def _apply(self, function: Any, receiver: Any, arguments: dict[str, Any]) -> Any:
        if not self.direct:
            return function(**arguments)
        positional, named = self._arranged(function, receiver, arguments)
        return function(*positional, **named)

    def _unwrapped(self, receiver: Any) -> Any:
        if type(receiver) is Inherited and isinstance(receiver.instance, self._class):
            return receiver if self.overridable else receiver.instance
        mismatch = MismatchError(self.interface or self._class.__name__, receiver)
        raise Failure(f"{self.key}, its receiver: {mismatch}", kind="type")

    def _run(self, receiver: Any, arguments: dict[str, Any]) -> Any:
        if self.operator:
            if self.receiver_input:
                arguments[self.receiver_input] = receiver
            return self._function(self.operator, arguments)
        if self.role == "function":
            return self._function if self.constant else self._apply(self._function, None, arguments)
        if self.role == "setter":
            return setattr(receiver, self.target, self._assigned(receiver, arguments["value"]))
        if self.overridable:
            if type(receiver) is Inherited:
                receiver = super(receiver.cls, receiver.instance)
            elif isinstance(receiver, Extended) and receiver.anchor:
                # The host's own dispatch has run, so this is its call to the inherited method.
                receiver = super(type(receiver), receiver)
        if self.target == "__enter__" and type(self.returns) is Context:
            return receiver
        member = getattr(self._class if self.role == "static" else receiver, self.target)
        return member if self.role == "getter" else self._apply(member, receiver, arguments)

    def _assigned(self, receiver: Any, value: Any) -> Any:
        """A live map also has keys that end in `+=`, to add entries, and `-=`, to remove a key."""
        if self.direct and not self.key.endswith("-="):
            value = adapting.argument(self.params[0], value)
        if not self.key.endswith(("+=", "-=")):
            return value
        entries = dict(getattr(receiver, self.target) or {})
        if self.key.endswith("+="):
            return entries | value
        entries.pop(value, None)
        return entries

    def bind(self, values: list[Any]) -> dict[str, Any]:
        missing = len(self.params) - len(values)
        if missing < 0:
            cause = f"{self.key} takes {len(self.params)} arguments, but got {len(values)}"
            raise Failure(cause, kind="type")
        if missing:
            values = values + [OMITTED] * missing
        arguments = {}
        for at, name, param, accepted in self._slots:
            value = arguments[name] = values[at]
            if type(value) in accepted:
                continue
            try:
                arguments[name] = param.convert(value)
            except MismatchError as error:
                if self.operator and isinstance(value, str) and catalog.read_setting:
                    with suppress(MismatchError):
                        arguments[name] = param.convert(catalog.read_setting(value, param.type))
                        continue
                message = f"{self.key}, argument '{param.name}': {error}"
                if param.mismatch != "later":
                    raise Failure(message, kind=self._kind(param, error)) from None
                arguments[name] = Failure(message, kind="type")
        return arguments

    def _kind(self, param: Param, error: MismatchError) -> str:
        if param.mismatch == "type" and error.is_value:
            return "error" if self.operator else "value"
        return param.mismatch


def _number_if_due(param: Param, value: Any) -> Any:
    """Parses a number from text, since Perl cannot tell that an untyped value should be one."""
    type_ = param.type.item if isinstance(param.type, Optional) else param.type
    if isinstance(value, str) and type_ in (BOOL, INT, FLOAT):
        with suppress(ValueError):
            return float(value) if type_ is FLOAT else int(value)
    return value
