"""MXNet's description of nested inputs and outputs.

A format is 0 for one operand, -1 for None, a count for a symbol with several outputs, or a list
of formats.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.graph.symbol.symbol import Symbol


def format_of(nested: Any) -> Any:
    if isinstance(nested, list | tuple):
        return list(map(format_of, nested))
    if isinstance(nested, Symbol) and len(nested.heads) > 1:
        return len(nested.heads)
    return -1 if nested is None else 0


def regrouped(values: Iterator[Any], form: Any) -> Any:
    if isinstance(form, list | tuple):
        return [regrouped(values, each) for each in form]
    if not isinstance(form, int) or form < -1:
        raise BadValueError(f"{form!r:.40} is no format of outputs")
    if form == -1:
        return None
    taken = list(islice(values, form or 1))
    if len(taken) < (form or 1):
        raise BadValueError("the format of the outputs has more entries than the graph")
    return taken if form else taken[0]
