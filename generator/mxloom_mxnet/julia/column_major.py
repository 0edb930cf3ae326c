"""Rewrites the spec's row-major documentation for column-major Julia."""

from __future__ import annotations

import re
from functools import cache

_LAYOUT = "read from the last dimension to the first"
_PHRASES = {
    "last axis of lhs with the first of rhs": (
        "first dimension of lhs with the last of rhs, which for matrices is `rhs * lhs`"
    ),
    "One matrix product for": "One matrix product `rhs * lhs` for",
    "is multiplied by the transposed weight, and": "becomes `weight' * sample`, and",
    "dimensions of data in order": "dimensions of data from the last to the first",
    "splits one into the next two entries": "splits one into the two entries before it",
    "The part from begin up to end": "The part from `start` through `stop`",
    "The block from begin up to end": "The block from `start` through `stop`",
    "A negative position counts from the end": (
        "A `start` of -1 is the last position, and a `stop` of -1 leaves out the last"
    ),
    "first row-major axis": "last dimension",
    "in row-major order": _LAYOUT,
    "axes, row-major": f"axes, {_LAYOUT}",
    "channels before the spatial axes": "channels after the spatial dimensions",
    "channels after the batch": "channels just before the batch",
    "channels follow the batch": "channels come just before the batch",
    "last two axes": "first two dimensions",
    "last axis": "first dimension",
    "innermost axis": "first dimension",
    "but the innermost": "but the first",
    "leading axes": "trailing dimensions",
    "attributes and settings of this node": "attributes and settings of this node, as in its JSON",
    "sparse rows": "sparse columns",
    "rows or columns": "columns or rows",
    "row by row, the columns": "column by column, the zero-based rows",
    "The column of each": "The zero-based row of each",
    "their columns": "their zero-based rows",
    "row numbers": "zero-based column numbers",
    "rows": "columns",
    "row": "column",
    "an axis": "a dimension",
    "axis": "dimension",
    "axes": "dimensions",
    "or none": "or `nothing`",
    "None": "`nothing`",
}
_PATTERN = re.compile(
    r"`[^`]*`|\b(?:" + "|".join(map(re.escape, sorted(_PHRASES, key=len, reverse=True))) + r")\b"
)


@cache
def reworded(text: str) -> str:
    return _PATTERN.sub(lambda found: _PHRASES.get(found[0], found[0]), text)
