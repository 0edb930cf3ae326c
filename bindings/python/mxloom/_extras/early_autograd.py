"""`contrib.autograd`, in which one flag stands for both recording and training."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from mxloom import autograd
from mxloom.autograd import mark_variables
from mxloom.nd import NDArray

__all__ = [
    "NDArray",
    "TrainingStateScope",
    "backward",
    "compute_gradient",
    "grad",
    "grad_and_loss",
    "mark_variables",
    "set_is_training",
    "test_section",
    "train_section",
]


def set_is_training(is_train: bool) -> bool:
    """Returns whether it was training."""
    autograd.set_recording(is_train)
    return autograd.set_training(is_train)


def TrainingStateScope(enter_state: bool) -> Any:
    return autograd.record() if enter_state else autograd.pause()


def train_section() -> Any:
    return autograd.record()


def test_section() -> Any:
    return autograd.pause()


def backward(outputs: Any, out_grads: Any = None, retain_graph: bool = False) -> None:
    autograd.backward(outputs, out_grads, retain_graph)


def compute_gradient(outputs: Any) -> None:
    autograd.backward(outputs)


def grad_and_loss(
    func: Callable[..., Any], argnum: int | list[int] | None = None
) -> Callable[..., tuple[list[NDArray], Any]]:
    """A function that gives the gradients of the chosen arguments, and `func`'s result."""

    @functools.wraps(func)
    def differentiated(*args: Any) -> tuple[list[NDArray], Any]:
        positions = [argnum] if isinstance(argnum, int) else argnum
        variables = args if positions is None else [args[at] for at in positions]
        gradients = [each.zeros_like() for each in variables]
        mark_variables(variables, gradients)
        with autograd.record():
            result = func(*args)
        autograd.backward(result)
        return gradients, result

    return differentiated


def grad(
    func: Callable[..., Any], argnum: int | list[int] | None = None
) -> Callable[..., list[NDArray]]:
    """A function that gives the gradients of the chosen arguments."""
    both = grad_and_loss(func, argnum)
    return functools.wraps(func)(lambda *args: both(*args)[0])
