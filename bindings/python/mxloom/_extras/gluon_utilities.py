"""The small helpers of `mxnet.gluon.utils`."""

from __future__ import annotations

from collections.abc import Sequence

from mxloom.util import is_np_shape

__all__ = ["_brief_print_list", "_indent", "shape_is_known"]


def shape_is_known(shape: Sequence[int] | None) -> bool:
    """Whether a shape has no unknown length, in the current shape convention."""
    if shape is None:
        return False
    return all(size >= 0 for size in shape) if is_np_shape() else min(shape, default=0) > 0


def _indent(s_: str, numSpaces: int) -> str:
    """Indents every line but the first."""
    return s_.replace("\n", "\n" + " " * numSpaces)


def _brief_print_list(lst: Sequence[object], limit: int = 7) -> str:
    names, kept = [f"'{each}'" for each in lst], limit // 2
    return ", ".join(
        names if len(names) <= limit else [*names[:kept], "...", *names[kept - limit :]]
    )
