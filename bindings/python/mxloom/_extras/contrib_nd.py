"""Everything in `nd.contrib`."""

from mxloom.nd import contrib as _contrib
from mxloom.nd.contrib import *  # noqa: F403

__all__ = _contrib.__all__
