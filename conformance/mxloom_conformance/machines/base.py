"""The base of the state machines. Each step is followed by a comparison with the model."""

from __future__ import annotations

import abc
import functools
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TypeVar

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from mxloom_conformance.api import Api
from mxloom_conformance.checker import Checker
from mxloom_conformance.machines.choices import Choices
from mxloom_conformance.model.trace import InconclusiveError, UnspecifiedError
from mxloom_conformance.protocol.session import MissingCapabilityError, Session

M = TypeVar("M", bound="Machine")


class Machine(RuleBasedStateMachine):
    """A step consults the model first, so that a call with unspecified behaviour is skipped."""

    choose: Choices
    share_of_rounds = 1
    """The machine runs the profile's rounds divided by this number."""

    def __init__(self, check: Checker, watch: Callable[[], AbstractContextManager[None]]) -> None:
        """`watch` is a context manager that wraps every step and records its failure."""
        super().__init__()
        self.check = check
        self.trace = check.trace
        self._watch = watch
        self._over = False
        self._files = 0

    @property
    def api(self) -> Api:
        return self.check.api

    @property
    def session(self) -> Session:
        return self.check.session

    @abc.abstractmethod
    def set_up(self) -> None: ...

    @abc.abstractmethod
    def compare(self) -> None:
        """Read everything that can be read, and compare it with the model."""

    @initialize(data=st.data())
    def begin(self, data: st.DataObject) -> None:
        self.choose = Choices(data, self.check.placement)
        self.change_language()
        self.run(self.set_up)

    def change_language(self) -> bool:
        """Switch to another driver, if there are several. Every object must then be recreated."""
        others = [name for name, each in self.check.languages.items() if each is not self.session]
        if others:
            self.check.hand_over(self.choose.one_of(*others))
        return bool(others)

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
