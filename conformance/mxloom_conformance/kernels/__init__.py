"""Checks of the runtime's second ways to compute an operator, and of its refusals.

They do not depend on the binding, so the run of one language makes them.
"""

from __future__ import annotations

from collections.abc import Iterator

from mxloom_conformance.kernels import exported, misshapen, precise, stored
from mxloom_conformance.scenarios import Scenario


def kernel_scenarios() -> Iterator[Scenario]:
    for family in (precise, stored, misshapen, exported):
        yield from family.scenarios()
