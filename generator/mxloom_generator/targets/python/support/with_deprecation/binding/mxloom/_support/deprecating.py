"""Warns at the place where a program uses what is deprecated."""

from __future__ import annotations

import warnings

from mxloom._support.calls import user_frame


def warn(message: str) -> None:
    warnings.warn(message, DeprecationWarning, stacklevel=user_frame()[1] + 1)
