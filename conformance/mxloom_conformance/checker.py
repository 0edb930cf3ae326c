"""Compares a driver's answers with what the rules say, and counts the rules that were used."""

from __future__ import annotations

import contextlib
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mxloom_conformance.api import Api
from mxloom_conformance.claims import OutcomeClaim, ValueClaim
from mxloom_conformance.differences import differing
from mxloom_conformance.model.trace import RefusedError, Trace
from mxloom_conformance.placement import ON_CPUS, Placement
from mxloom_conformance.protocol.session import MismatchError, Outcome, Session
from mxloom_conformance.protocol.transcript import show
from mxloom_conformance.protocol.values import Handle

_ROUNDINGS_PER_UPDATE = 400


class Checker:
    """Checks one sequence of calls, and has a temporary folder for its files."""

    def __init__(
        self,
        session: Session,
        folder: Path,
        unfixed: Collection[str] = (),
        placement: Placement = ON_CPUS,
    ) -> None:
        self.session = session
        self.placement = placement
        self.api = Api(session, placement)
        self.folder = folder
        self.trace = Trace(unfixed)
        self.exercised: Counter[str] = Counter()
        self.contexts: set[frozenset[str]] = set()
        """In a run on GPUs, each set of contexts on which arrays were found."""
        self.updates = 0
        """How many optimizer steps have added to the rounding error."""
        self.languages: Mapping[str, Session] = {}
        """The drivers between which the sequence may move, if there are several."""

    def hand_over(self, language: str) -> None:
        """Continue in another language's driver. Only the files carry over."""
        transcript = self.session.transcript
        self.session = self.languages[language]
        self.session.transcript = transcript
        self.api = Api(self.session, self.placement)
        transcript.hand_over(language)

    def settle(self) -> None:
        """Count the applied rules as covered, now that their results have been compared."""
        self.exercised.update(self.trace.rules.keys())
        self.trace.rules.clear()

    @contextlib.contextmanager
    def rule(self, *rules: str) -> Iterator[None]:
        """The comparisons in the block check these rules."""
        self.trace.applies(*rules)
        yield
        self.settle()

    def follows(
        self,
        predict: Callable[[], object],
        function: str,
        receiver: Handle | None = None,
        /,
        **args: object,
    ) -> Outcome | None:
        """Apply a call to the model and then to the driver. Returns None if both refused it."""
        try:
            predict()
        except RefusedError as refusal:
            self.refuses(
                refusal.kind, function, receiver, containing=refusal.containing or None, **args
            )
            return None
        outcome = self.session.attempt(function, receiver, **args)
        outcome.result()
        return outcome

    def refuses(
        self,
        kind: str | None,
        function: str,
        receiver: Handle | None = None,
        /,
        *,
        containing: str | None = None,
        **args: Any,
    ) -> None:
        """The call must fail with this kind of error; with any, if `kind` is None."""
        require_error(self.session.attempt(function, receiver, **args), kind, containing)

    def refuses_type(
        self, kind: str, function: str, receiver: Handle | None = None, /, **args: object
    ) -> None:
        """Like `refuses`, but a statically typed language may be unable to express the call."""
        outcome = self.session.attempt(function, receiver, **args)
        if outcome.type != "unrepresentable":
            require_error(outcome, kind, None)

    def throws(
        self, token: int, function: str, receiver: Handle | None = None, /, **args: object
    ) -> None:
        """The call must rethrow the same exception object that its callback throws."""
        outcome = self.session.attempt(function, receiver, **args)
        if outcome.token != token:
            claim = OutcomeClaim("thrown", token)
            raise MismatchError(function, f"the host's exception {token}", str(outcome), claim)

    @contextlib.contextmanager
    def warns(self) -> Iterator[None]:
        before = len(self.session.warnings)
        yield
        if not self.session.supports("warnings"):
            self.session.lacked.add("warnings")
        elif len(self.session.warnings) == before:
            raise MismatchError("the last call", "a warning", "none", OutcomeClaim("warning"))

    def equal(self, subject: str, actual: object, expected: object) -> None:
        if actual != expected:
            raise MismatchError(subject, show(expected), show(actual), ValueClaim(actual, expected))

    def has(self, receiver: Handle, owner: str, /, **expected: object) -> None:
        """Compare properties, or methods without arguments, that the class `owner` declares."""
        for name, value in expected.items():
            if (key := f"{owner}.{name}") not in self.session.absent:
                self.matches(key, self.session.call(key, receiver), value)

    def sets(self, receiver: Handle, owner: str, /, **values: object) -> None:
        """Set properties, and read them back."""
        for name, value in values.items():
            self.session.call(f"{owner}.{name}=", receiver, value=value)
        self.has(receiver, owner, **values)

    def matches(self, subject: str, actual: object, expected: object) -> None:
        """Compare nested values: floats and NumPy arrays within rounding, and the rest exactly."""
        match expected:
            case float() | np.ndarray():
                self.close(subject, actual, expected)
            case list():
                for at, item in enumerate(self.items(subject, actual, len(expected))):
                    self.matches(f"{subject} [{at}]", item, expected[at])
            case dict() if isinstance(actual, dict) and actual.keys() == expected.keys():
                for key, item in actual.items():
                    self.matches(f"{subject} [{key!r}]", item, expected[key])
            case _:
                self.equal(subject, actual, expected)

    def items(self, subject: str, actual: object, count: int) -> list[Any]:
        if not isinstance(actual, list) or len(actual) != count:
            claim = ValueClaim(actual, [Handle(0)] * count)
            raise MismatchError(subject, f"a list of {count}", show(actual), claim)
        return actual

    def close(
        self, subject: str, actual: object, expected: ArrayLike, precision: float | None = None
    ) -> None:
        """Compare a number, a host array or an NDArray within the rounding of its dtype.

        `precision` replaces that rounding. Both are relative to the largest expected magnitude.
        """
        if isinstance(actual, Handle):
            actual = self.api.read(actual)
        wanted = np.asarray(expected, np.float64)
        if not isinstance(actual, np.ndarray | float | int) or np.shape(actual) != wanted.shape:
            raise MismatchError(subject, show(wanted), show(actual), ValueClaim(actual, wanted))
        found = np.asarray(actual)
        precise = not isinstance(actual, np.ndarray) or found.dtype.kind != "f"
        epsilon = float(np.finfo(np.float64 if precise else found.dtype).eps)
        if precision is None:
            precision = max(1e-9, _ROUNDINGS_PER_UPDATE * math.sqrt(1 + self.updates) * epsilon)
        finite = np.abs(wanted[np.isfinite(wanted)])
        tolerance = precision * float(finite.max(initial=1.0))
        if finite.size == wanted.size and np.abs(found - wanted).max(initial=0) <= tolerance:
            return
        if differing(found, wanted, tolerance).any():
            claim = ValueClaim(actual, wanted, tolerance)
            raise MismatchError(subject, show(wanted), show(actual), claim)

    def identical(self, subject: str, array: Handle, expected: Any) -> None:
        """Compare exactly, with no tolerance."""
        if not np.array_equal(actual := self.api.read(array), expected, equal_nan=True):
            shown = (str(np.asarray(each).tolist()) for each in (expected, actual))
            raise MismatchError(subject, next(shown), next(shown), ValueClaim(actual, expected))

    def sampled(
        self, subject: str, draws: Any, shape: tuple[int, ...], mean: float, deviation: float
    ) -> None:
        """Random draws must have this mean and standard deviation, within six standard errors."""
        self.equal(f"the shape from {subject}", draws.shape, shape)
        found, expected = np.array([draws.mean(), draws.std()]), np.array([mean, deviation])
        if not (
            np.abs(found - expected) < 6 * deviation / np.sqrt([draws.size, 2 * draws.size])
        ).all():
            raise MismatchError(f"the mean and deviation of {subject}", show(expected), show(found))

    def placed(self, subject: str, arrays: Sequence[Handle], devices: Sequence[int | None]) -> None:
        """Check the arrays' contexts, since a GPU run proves nothing if they moved to the CPU."""
        if not self.placement.gpus:
            return
        for array, device in zip(arrays, devices, strict=True):
            context = self.api.make("NDArray.context", array)
            for name, expected in zip(("type", "id"), self.placement.context(device), strict=True):
                found = self.session.call(f"Context.device_{name}", context)
                self.equal(f"the device {name} of {subject}", found, expected)
        self.contexts.add(frozenset(map(self.placement.name, devices)))

    def each_close(self, subject: str, actual: object, expected: Collection[ArrayLike]) -> None:
        pairs = zip(self.items(subject, actual, len(expected)), expected, strict=True)
        for position, (found, wanted) in enumerate(pairs):
            self.close(f"{subject} [{position}]", found, wanted)


def require_error(outcome: Outcome, kind: str | None, containing: str | None) -> None:
    right_kind = outcome.type == "error" and kind in (None, outcome.kind)
    if not right_kind or (containing or "") not in outcome.message:
        expected = f"an error of kind {kind}" if kind else "an error"
        expected += f" that says {show(containing)}" if containing else ""
        claim = OutcomeClaim("error", kind, containing or "")
        raise MismatchError(outcome.function, expected, str(outcome), claim)
