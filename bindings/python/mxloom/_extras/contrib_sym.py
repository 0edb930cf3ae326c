"""Everything in `sym.contrib`."""

from mxloom.sym import contrib as _contrib
from mxloom.sym.contrib import *  # noqa: F403

__all__ = _contrib.__all__
