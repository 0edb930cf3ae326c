"""What the machines share: each step is followed by a comparison with the model."""

from __future__ import annotations

import abc
import functools
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TypeVar

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from mxloom_conformance.checker import Checker
from mxloom_conformance.machines.choices import Choices
from mxloom_conformance.model.optimizer import Recipe
from mxloom_conformance.model.trace import InconclusiveError, UnspecifiedError
from mxloom_conformance.protocol.session import MissingCapabilityError

M = TypeVar("M", bound="Machine")


class Machine(RuleBasedStateMachine):
    """A step asks the model before the driver, so that a call left open is never made."""

    choose: Choices

    def __init__(self, check: Checker, watch: Callable[[], AbstractContextManager[None]]) -> None:
        """`watch` surrounds every step, and sees its failure."""
        super().__init__()
        self.check = check
        self.api = check.api
        self.session = check.session
        self.trace = check.trace
        self._watch = watch
        self._over = False
        self._files = 0

    @abc.abstractmethod
    def set_up(self) -> None: ...

    @abc.abstractmethod
    def compare(self) -> None:
        """Read everything that can be read, and compare it with the model."""

    @initialize(data=st.data())
    def begin(self, data: st.DataObject) -> None:
        self.choose = Choices(data)
        self.run(self.set_up)

    def run(self, action: Callable[[], None]) -> None:
        if self._over:
            return
        with self._watch():
            try:
                action()
                self.checkpoint()
            except UnspecifiedError:
                self.trace.rules.clear()
            except (InconclusiveError, MissingCapabilityError):
                # The model may have taken a step that the driver could not.
                self._over = True
            self.session.drop_unused()

    def checkpoint(self) -> None:
        with self.session.transcript.aside():
            self.compare()
        self.check.settle()

    def choose_recipe(self, *, sparse: bool = False) -> Recipe:
        recipe = self.choose.recipe(sparse=sparse)
        # MXNet's AdaDelta scales the caller's gradient.
        writes_to_gradient = recipe.name == "adadelta" and self.trace.unfixed("OPT-16")
        return Recipe("sgd") if writes_to_gradient else recipe

    def new_file(self, stem: str) -> Path:
        self._files += 1
        return self.check.folder / f"{stem}{self._files}"


def step(action: Callable[[M], None]) -> Callable[[M], None]:
    """Make a method one of its machine's steps.

    Hypothesis favours the step whose name sorts first, so each machine's main one is `advance`.
    """

    @functools.wraps(action)
    def run(self: M) -> None:
        self.run(lambda: action(self))

    return rule()(run)
