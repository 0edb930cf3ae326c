"""Puts many mutants into one source file, each behind its own switch (mutant schemata)."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from mxloom_conformance.mutation.dialects.base import Dialect
from mxloom_conformance.mutation.mutants import NUMBER, Mutation, Wrap


@dataclass(frozen=True)
class Woven:
    source: bytes
    insertions: list[tuple[int, int, int]]
    """The start and end of each text that was added for a mutant, and the mutant's number."""

    def blame(self, line: int, column: int) -> int:
        """The mutant whose text is nearest to a compiler's error."""
        lines = self.source.splitlines(keepends=True)
        at = sum(map(len, lines[: line - 1])) + column - 1
        return min(self.insertions, key=lambda each: max(each[0] - at, at + 1 - each[1], 0))[2]


def weave(source: bytes, dialect: Dialect, mutations: Mapping[int, Mutation]) -> Woven:
    """Of two wraps around the same span, the earlier mutation's is the outer one."""
    wraps: list[tuple[int | None, Wrap]] = [
        (number, wrap) for number, mutation in mutations.items() for wrap in mutation.wraps
    ]
    added = "".join(wrap.before + wrap.after for _, wrap in wraps)
    wraps[:0] = ((None, wrap) for wrap in dialect.preamble(source, added))
    edits = []
    for order, (number, wrap) in enumerate(wraps):
        # At one position, wraps close from the inside and then open from the outside.
        resume = wrap.end if wrap.replaces else wrap.start
        edits.append(((wrap.start, 1, -wrap.end, order), resume, number, wrap.before))
        edits.append(((wrap.end, 0, -wrap.start, -order), wrap.end, number, wrap.after))
    woven, insertions, copied = bytearray(), [], 0
    for (position, *_), resume, number, text in sorted(edits):
        woven += source[copied:position]
        start, copied = len(woven), resume
        woven += text.replace(NUMBER, str(number)).encode()
        if text and number is not None:
            insertions.append((start, len(woven), number))
    return Woven(bytes(woven + source[copied:]), insertions)
