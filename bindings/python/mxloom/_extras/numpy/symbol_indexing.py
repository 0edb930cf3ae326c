"""Basic indexing of a symbol, as nodes that MXNet can load."""

from __future__ import annotations

import operator
from typing import Any

from mxloom._extras.numpy.operators import Tensor, apply

_COPY, _DROP, _COPY_REST = -2, -3, -4


def indexed(symbol: Tensor, key: Any) -> Tensor:
    parts = list(key) if isinstance(key, tuple) else [key]
    if parts and parts[-1] is Ellipsis:
        parts.pop()
    taken = [part for part in parts if part is not None]
    if taken:
        cuts = list(map(_as_slice, taken))
        begin, end, step = zip(*((cut.start, cut.stop, cut.step) for cut in cuts), strict=True)
        symbol = apply("slice", symbol, begin=begin, end=end, step=step)
    codes = [_COPY if isinstance(part, slice) else _DROP for part in taken]
    if _DROP in codes:
        symbol = apply("_npx_reshape", symbol, newshape=(*codes, _COPY_REST))
    for axis, part in enumerate(p for p in parts if p is None or isinstance(p, slice)):
        if part is None:
            symbol = apply("expand_dims", symbol, axis=axis)
    return symbol


def _as_slice(part: Any) -> slice:
    if isinstance(part, slice):
        return part
    try:
        position = operator.index(part)
    except TypeError:
        cause = f"a symbol's index is made of integers, slices and None, not of {part!r:.60}"
        raise IndexError(cause) from None
    return slice(position, position + 1 or None)
