"""Draws the classes of a sampled softmax, on arrays or in a graph."""

from __future__ import annotations

import math
from typing import Any


def log_uniform(operators: Any, true_classes: Any, count: int, range_max: int) -> tuple[Any, ...]:
    """Class `c` has the probability `log((c + 2) / (c + 1)) / log(range_max + 1)`."""
    total = math.log(range_max + 1)

    def expected_counts(classes: Any) -> Any:
        return operators.log1p(1 / (classes.astype("float64") + 1)) * (count / total)

    draws = operators.random.uniform(0, total, shape=(count,), dtype="float64")
    sampled = operators.expm1(draws).astype("int64") % range_max
    return sampled, expected_counts(true_classes), expected_counts(sampled)
