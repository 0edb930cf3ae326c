"""Parses an elementwise expression, such as `multiply 0 1;tanh 2` for `tanh(a * b)`."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from mxloom_runtime.abi.wire import ELEMENT_TYPES
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.operators.signs import ARITHMETIC

UNARY = """abs cbrt ceil cos cosh exp expm1 floor log log10 log1p log2 logical_not negative
    reciprocal relu sigmoid sign sin sinh sqrt square tan tanh trunc zeros_like""".split()  # noqa: SIM905
CASTS = [dtype.name for dtype in ELEMENT_TYPES]
_ARITIES = {
    **dict.fromkeys([*UNARY, *CASTS], 1),
    **dict.fromkeys([*ARITHMETIC, "stretch"], 2),
    **dict.fromkeys(["clip", *(f"where_{name}" for name in CASTS)], 3),
}


class Step(NamedTuple):
    name: str
    inputs: tuple[int, ...]
    """Positions among the operands, which the results of earlier steps follow."""
    last_reads: tuple[int, ...]
    """The inputs that no later step reads."""


@lru_cache(1024)
def parse(expression: str, operand_count: int) -> tuple[Step, ...]:
    steps: list[Step] = []
    read_later: set[int] = set()
    for position, text in reversed([*enumerate(expression.split(";"), operand_count)]):
        name, *words = text.split(" ")
        inputs = tuple(int(word) if word.isdecimal() else position for word in words)
        if _ARITIES.get(name) != len(inputs) or max(inputs) >= position:
            raise BadValueError(f"'{text}' is no step of an expression of {operand_count} operands")
        steps.append(Step(name, inputs, tuple({*inputs} - read_later)))
        read_later.update(inputs)
    return tuple(reversed(steps))
