"""Which operator draws from a distribution whose parameters are numbers, arrays or symbols."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from mxloom_runtime.core.errors import BadTypeError, BadValueError
from mxloom_runtime.operators import table


def sampler(distribution: str, parameters: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """The operator's name, and these parameters under the names that it has for them."""
    numbers = [isinstance(value, int | float) for value in parameters.values()]
    if any(numbers) != all(numbers):
        raise BadTypeError(f"{' and '.join(parameters)} must both be numbers, or neither")
    values = list(parameters.values())
    if distribution == "exponential":
        (scale,) = values
        if all(numbers) and scale <= 0:
            raise BadValueError(f"scale must be above 0, but it is {scale}")
        values = [1 / scale if all(numbers) else scale.combine("divide", 1, True)]
    declared = table.definition(f"_{'random' if all(numbers) else 'sample'}_{distribution}")
    names = [each.name for each in declared.inputs] or [each.name for each in declared.params]
    return declared.name, dict(zip(names, values, strict=False))
