"""The default context, the environment and the build that a test runs in."""

from __future__ import annotations

import functools
import os
import platform
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from mxloom import Context, current_context, num_gpus

__all__ = [
    "default_context",
    "default_dtype",
    "discard_stderr",
    "environment",
    "has_tvm_ops",
    "is_aarch64_run",
    "is_cd_run",
    "is_op_runnable",
    "list_gpus",
    "retry",
    "set_default_context",
]


def default_context() -> Context:
    return current_context()


def set_default_context(ctx: Context) -> None:
    """Makes this the default context until the enclosing scope ends."""
    ctx.as_default()._replace_current()


def default_dtype() -> Any:
    return np.float32


def list_gpus() -> range:
    return range(num_gpus())


def is_cd_run() -> bool:
    """Whether `CD_JOB` marks this as a release build's run."""
    return os.environ.get("CD_JOB") == "1"


def is_aarch64_run() -> bool:
    return platform.machine() == "aarch64"


def has_tvm_ops() -> bool:
    """No operator here comes from TVM."""
    return False


def is_op_runnable() -> bool:
    """Every operator runs on every context."""
    return True


def _set_variables(values: Mapping[str, str | None]) -> None:
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


@contextmanager
def environment(*args: Any) -> Iterator[None]:
    """Sets variables for a block of code, from a name and a value or a dict. None unsets one."""
    if len(args) == 2 and isinstance(args[0], str):
        wanted = {args[0]: args[1]}
    elif len(args) == 1 and isinstance(args[0], Mapping):
        wanted = dict(args[0])
    else:
        raise ValueError("environment takes a name and a value, or one dict")
    before = {name: os.environ.get(name) for name in wanted}
    try:
        _set_variables(wanted)
        yield
    finally:
        _set_variables(before)


@contextmanager
def discard_stderr() -> Iterator[None]:
    """Silences standard error, native code's too, for a block of code."""
    sys.stderr.flush()
    kept, sink = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(sink, 2)
        yield
    finally:
        sys.stderr.flush()
        os.dup2(kept, 2)
        os.close(kept)
        os.close(sink)


def retry(n: int) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Makes a randomized test fail only if it fails `n` times in a row."""
    if n < 1:
        raise AssertionError(f"a test must be tried at least once, not {n} times")

    def decorate(test: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(test)
        def tried(*args: Any, **kwargs: Any) -> Any:
            for _ in range(n - 1):
                try:
                    return test(*args, **kwargs)
                except AssertionError:
                    continue
            return test(*args, **kwargs)

        return tried

    return decorate
