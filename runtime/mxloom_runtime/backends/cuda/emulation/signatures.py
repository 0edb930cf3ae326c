"""Checks calls against the signatures of the installed CuPy."""

from __future__ import annotations

import inspect
import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from mxloom_runtime.backends.cuda.emulation import MisuseError

_UFUNC_OPTIONS = {"out", "dtype", "casting"}


@cache
def signature_of(function: Any) -> inspect.Signature:
    """A Cython function has its signature, with C types, at the top of its docstring."""
    if inspect.isfunction(function):
        return inspect.signature(function)
    lines = [line.strip() for line in (function.__doc__ or "").splitlines()]
    declared = [line for line in lines[:3] if re.match(r"[\w.]+\(.*\)", line)]
    if not declared:
        return inspect.signature(function)
    parameters = []
    kind: Any = inspect.Parameter.POSITIONAL_OR_KEYWORD
    listed = declared[-1].replace("\\", "").replace("()", "None").partition("(")[2]
    for text in filter(None, listed.partition(")")[0].split(", ")):
        head, has_default, _ = text.partition("=")
        name = head.partition(":")[0].split()[-1]
        if name.startswith("**"):
            parameters.append(inspect.Parameter(name[2:], inspect.Parameter.VAR_KEYWORD))
        elif name.startswith("*"):
            kind = inspect.Parameter.KEYWORD_ONLY
            if name != "*":
                parameters.append(inspect.Parameter(name[1:], inspect.Parameter.VAR_POSITIONAL))
        elif name not in ("self", "/"):
            default = None if has_default else inspect.Parameter.empty
            parameters.append(inspect.Parameter(name, kind, default=default))
    return inspect.Signature(parameters)


def bound(
    name: str, function: Any, arguments: Sequence[Any], named: Mapping[str, Any]
) -> Mapping[str, Any]:
    """The arguments under CuPy's names for them."""
    if is_ufunc(function):
        if len(arguments) != function.nin or named.keys() - _UFUNC_OPTIONS:
            raise MisuseError(f"CuPy's {name} takes {function.nin} operands and {_UFUNC_OPTIONS}")
        return {}
    try:
        return signature_of(function).bind(*arguments, **named).arguments
    except TypeError as error:
        raise MisuseError(f"CuPy's {name}{signature_of(function)}: {error}") from None


def is_ufunc(function: Any) -> bool:
    return hasattr(function, "types")


def require_loop(name: str, ufunc: Any, result: np.dtype[Any]) -> None:
    if result not in _results(ufunc):
        raise MisuseError(f"CuPy's {name} cannot give {result}")


@cache
def _results(ufunc: Any) -> set[np.dtype[Any]]:
    # With ml_dtypes installed, CuPy also has loops for bfloat16, whose code NumPy does not know.
    return {np.dtype(loop[-1]) for loop in ufunc.types if loop[-1] in np.typecodes["All"]}
