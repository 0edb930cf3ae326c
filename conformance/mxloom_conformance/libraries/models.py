"""Follows a sequence on the user's models, and compares their results with a driver's."""

from __future__ import annotations

import copy
import inspect
import keyword
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mxloom_conformance.libraries.checks import Checks, model_rule
from mxloom_conformance.libraries.comparing import Mismatch, shown
from mxloom_conformance.libraries.sequences import (
    Object,
    Observation,
    Ref,
    Run,
    Step,
    leaves,
    mapped,
)
from mxloom_generator.model import Function, Role

_TOLERANCE = 1e-6


def first_departure(
    checks: Checks, steps: Sequence[Step], run: Run, tally: Counter[str] | None = None
) -> Mismatch | None:
    if not checks.models:
        return None
    follower = _Follower(checks)
    for at, (step, seen) in enumerate(zip(steps, run.observations, strict=False)):
        try:
            name, expected = follower.follow(step, seen)
        except Exception as error:
            cause = f"the call succeeded, but the model raises {type(error).__name__}: {error}"
            return Mismatch(model_rule(follower.last_name), step.key, at, cause)
        if expected is NotImplemented or seen.objects():
            continue
        if not _close(expected, seen.value):
            values = (shown(each) for each in (expected, seen.value))
            return Mismatch(model_rule(name), step.key, at, "the model has another result", *values)
        if tally is not None:
            tally[model_rule(name)] += 1
    return None


class _Follower:
    def __init__(self, checks: Checks) -> None:
        self._checks = checks
        self._functions = {function.key: function for function in checks.library.all_functions()}
        self._objects: dict[Ref, Object] = {}
        self._models: dict[Object, tuple[str, Any]] = {}
        self.last_name = ""

    def follow(self, step: Step, seen: Observation) -> tuple[str, Any]:
        """The model's name and its result, which is `NotImplemented` if it has none."""
        self._objects.update((Ref(step.id, at), each) for at, each in enumerate(seen.objects()))
        if seen.type != "result" or step.ending:
            return "", NotImplemented
        function, result = self._functions[step.key], NotImplemented
        used = [self._objects[ref] for ref in step.refs()]
        has_callbacks = step.overrides or seen.callbacks
        if not has_callbacks and all(each in self._models for each in used):
            result = self._result(function, step, seen)
        if result is NotImplemented and function.role is not Role.GETTER:
            # The library may have changed these objects.
            for each in used:
                self._models.pop(each, None)
        return self.last_name, result if function.returns else NotImplemented

    def _result(self, function: Function, step: Step, seen: Observation) -> Any:
        def modelled(value: Any) -> Any:
            is_object = isinstance(value, Ref)
            return self._models[self._objects[value]][1] if is_object else copy.copy(value)

        given: dict[str, Any] = {p.name: {} if p.keywords else p.default for p in function.params}
        given |= mapped(dict(step.args), modelled)
        if not step.receiver:
            self.last_name = str(function.owner) if function.role is Role.CONSTRUCTOR else step.key
            result = _called(self._checks.models.get(self.last_name), given)
            if function.role is Role.CONSTRUCTOR and result is not NotImplemented:
                self._models[seen.objects()[0]] = (self.last_name, result)
            return result
        self.last_name, instance = self._models[self._objects[step.receiver]]
        name = function.name + "_" * keyword.iskeyword(function.name)
        if function.role is Role.SETTER:
            return (
                setattr(instance, name, given["value"])
                if hasattr(instance, name)
                else NotImplemented
            )
        if function.role is Role.GETTER:
            return getattr(instance, name, NotImplemented)
        return _called(getattr(instance, name, None), given)


def _called(reference: Callable[..., Any] | None, given: dict[str, Any]) -> Any:
    """A model takes the parameters that it names, or all with `**`."""
    if not reference:
        return NotImplemented
    own = inspect.signature(reference).parameters
    takes_all = any(each.kind is each.VAR_KEYWORD for each in own.values())
    named = {name + "_" * keyword.iskeyword(name): value for name, value in given.items()}
    return reference(**{name: value for name, value in named.items() if takes_all or name in own})


def _close(expected: Any, actual: Any) -> bool:
    if isinstance(expected, dict) and isinstance(actual, dict):
        return expected.keys() == actual.keys() and all(
            _close(expected[k], actual[k]) for k in actual
        )
    if isinstance(expected, list | tuple) and isinstance(actual, list):
        return len(expected) == len(actual) and all(map(_close, expected, actual))
    numeric = (int, float, np.number, np.ndarray)
    if not all(isinstance(each, numeric) for each in leaves([expected, actual])):
        return not isinstance(actual, np.ndarray) and bool(np.all(expected == actual))
    wanted, got = np.asarray(expected), np.asarray(actual)
    if wanted.shape != got.shape or "f" not in (wanted.dtype.kind, got.dtype.kind):
        return bool(np.array_equal(wanted, got))
    return bool(np.allclose(got, wanted, _TOLERANCE, _TOLERANCE, equal_nan=True))
