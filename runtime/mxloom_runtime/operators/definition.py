"""An operator as the spec declares it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from mxloom_runtime.abi.types import Param


@dataclass(frozen=True)
class Input:
    name: str
    auxiliary: bool = False
    unless: str | None = None
    variadic: bool = False


@dataclass(frozen=True)
class Definition:
    name: str
    inputs: Sequence[Input]
    params: Sequence[Param] = ()
    aliases: Sequence[str] = ()
    count_param: str | None = None

    @property
    def variadic(self) -> bool:
        return any(operand.variadic for operand in self.inputs)
