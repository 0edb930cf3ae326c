"""A host's functions as typed Python callables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mxloom_runtime.abi import locks
from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.host import HostValue
from mxloom_runtime.abi.invocation import invoke
from mxloom_runtime.abi.types import MismatchError, Param, Type


class Callback(Type):
    name, natural = "a function", (HostValue,)

    def __init__(self, title: str, params: Sequence[Param], returns: Type | None) -> None:
        self.title, self.params, self.returns = title, params, returns

    def convert(self, value: Any) -> Any:
        if not isinstance(value, HostValue):
            raise MismatchError(self.name, value)
        return HostFunction(self, value)

    def call(self, target: HostValue, leading: Sequence[Any], arguments: Sequence[Any]) -> Any:
        typed = [param.convert(value) for param, value in zip(self.params, arguments, strict=True)]
        with locks.InCallback(typed):
            result = invoke(target, [*leading, *typed])
        try:
            return self.returns.convert(result) if self.returns else None
        except MismatchError as error:
            raise Failure(f"the result of the {self.title}: {error}", kind="type") from None


class HostFunction:
    __slots__ = ("signature", "target")

    def __init__(self, signature: Callback, target: HostValue) -> None:
        self.signature, self.target = signature, target

    def __call__(self, *arguments: Any) -> Any:
        return self.signature.call(self.target, (), arguments)
