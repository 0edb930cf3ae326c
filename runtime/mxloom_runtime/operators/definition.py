"""An operator as the spec declares it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mxloom_runtime.abi.types import Param


@dataclass(frozen=True)
class Input:
    name: str
    auxiliary: bool = False
    unless: str | None = None
    when: tuple[str, Any] | None = None
    variadic: bool = False

    def is_taken(self, settings: Mapping[str, Any]) -> bool:
        if self.when:
            return bool(settings[self.when[0]] == self.when[1])
        return not (self.unless and settings[self.unless])

    @property
    def absence(self) -> str:
        """Describes in words when the operator omits this input."""
        if self.when:
            return f"unless '{self.when[0]}' is {self.when[1]}"
        return f"when '{self.unless}' is set"


@dataclass(frozen=True)
class Definition:
    name: str
    inputs: Sequence[Input]
    params: Sequence[Param] = ()
    aliases: Sequence[str] = ()
    count_param: str | None = None
    through_host: bool = False

    @cached_property
    def setting_names(self) -> list[str]:
        return [param.name for param in self.params]

    @cached_property
    def makes_shape(self) -> bool:
        """Whether its `shape` setting is that of its output, in which lengths may be unknown."""
        return not self.inputs and any(param.name == "shape" for param in self.params)

    @cached_property
    def follows_convention(self) -> bool:
        """Whether its kernel depends on the shape convention under which it is made."""
        return self.makes_shape or self.name in ("_split_v2", "_linalg_det", "_linalg_slogdet")

    @cached_property
    def counts_inputs(self) -> bool:
        """Whether its kernel needs `num_args`, which callers may leave out."""
        return self.variadic and any(
            p.name == "num_args" and p.default is None for p in self.params
        )

    @cached_property
    def variadic(self) -> bool:
        return any(operand.variadic for operand in self.inputs)
