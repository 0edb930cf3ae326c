"""A mutant: one small change to one source file."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    DROP_ARGUMENT = "drop an argument"
    SWAP_ARGUMENTS = "swap two arguments"
    CHANGE_DEFAULT = "change a default"
    SKIP_CONVERSION = "skip a conversion"
    SKIP_CHECK = "skip an error check"
    SKIP_FREE = "skip a free"
    SKIP_STATEMENT = "skip a statement"
    NEGATE_CONDITION = "negate a condition"
    CHANGE_OPERATOR = "change an operator"
    CHANGE_CONSTANT = "change a constant"


NUMBER = "\0"
"""In a `Wrap`, stands for the number of the mutant's switch."""


@dataclass(frozen=True, slots=True)
class Wrap:
    """Text around a span of bytes. Wraps nest, so that a file can hold many mutants."""

    start: int
    end: int
    before: str
    after: str = ""
    replaces: bool = False
    """The span itself is left out. No other wrap may lie inside it."""


@dataclass(frozen=True, slots=True)
class Mutation:
    kind: Kind
    start: int
    end: int
    replacement: str
    """What the span would be in a plain copy with this mutant alone."""
    wraps: tuple[Wrap, ...]
    """The same change, made to depend on a switch."""


@dataclass(frozen=True)
class Mutant:
    place: str
    """The runtime, or a language."""
    stratum: str
    file: str
    """Relative to the folder of the place."""
    line: int
    original: str
    mutation: Mutation
    member: str | None
    """The last key of the spec that the file names before the change."""

    def __str__(self) -> str:
        before, after = (" ".join(t.split()) for t in (self.original, self.mutation.replacement))
        return f"{self.file}:{self.line}: {self.mutation.kind}: {before} → {after or 'nothing'}"
