"""What a user adds to the suite in `checks.py`: examples, rules, models and skipped members."""

from __future__ import annotations

import inspect
import runpy
import traceback
from collections import defaultdict
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, TypeVar

from mxloom_generator.model import Function, Library, Rule
from mxloom_generator.problems import suggestion

T = TypeVar("T", bound=Callable[..., Any])
FILE_NAME = "checks.py"


class ChecksError(Exception):
    """The message names the file, the line and the cause."""


class CallError(Exception):
    """In a rule, an error that the library raised."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


@dataclass(frozen=True)
class UserRule:
    function: Callable[..., Any]
    strategies: dict[str, Any]


@dataclass
class Checks:
    library: Library
    values: dict[tuple[str, str], list[Any]] = field(default_factory=lambda: defaultdict(list))
    """Values and strategies, by a member's key and a parameter's name."""
    calls: dict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))
    """By a member's key: arguments that belong together, or strategies for them."""
    rules: dict[str, UserRule] = field(default_factory=dict)
    models: dict[str, Callable[..., Any]] = field(default_factory=dict)
    """By a class's name or a function's key."""
    skipped: dict[str, str] = field(default_factory=dict)
    """The reasons, by key."""

    def titles(self) -> dict[str, Rule]:
        described: dict[str, object] = {name: r.function for name, r in self.rules.items()}
        described |= {model_rule(name): each for name, each in self.models.items()}
        titles = {name: inspect.cleandoc(each.__doc__ or "") for name, each in described.items()}
        return {n: Rule(n, "Your own", t.partition("\n")[0], t) for n, t in titles.items()}

    def matching(self, pattern: str) -> list[Function]:
        functions = [each for each in self.library.all_functions() if not each.support]
        if found := [each for each in functions if fnmatchcase(each.key, pattern)]:
            return found
        hint = suggestion(pattern, (each.key for each in functions))
        raise LookupError(f"the spec has no member '{pattern}'{hint}")


_loading: ContextVar[Checks] = ContextVar("checks")


def model_rule(name: str) -> str:
    return f"model of {name}"


def load_checks(spec: Path, library: Library) -> Checks:
    checks, file = Checks(library), spec / FILE_NAME
    token = _loading.set(checks)
    try:
        if file.exists():
            runpy.run_path(str(file))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(file)]
        line = lines[-1] if lines else getattr(error, "lineno", 1)
        name = "" if type(error) is LookupError else f"{type(error).__name__}: "
        raise ChecksError(f"{file}:{line}: {name}{error}") from None
    finally:
        _loading.reset(token)
    return checks


def examples(member: str, /, *calls: Any, **parameters: Any) -> None:
    """Values for the members whose keys match a pattern such as `Version.*`.

    Each keyword gives a list of values, or a Hypothesis strategy, for the parameter of its name.
    Each other argument is a dict of arguments that belong together, or a strategy for such dicts.
    """
    checks = _loading.get()
    members = checks.matching(member)
    known = {param.name for each in members for param in each.params}
    for name in (*parameters, *(name for each in calls if isinstance(each, dict) for name in each)):
        if name not in known:
            raise LookupError(f"'{member}' has no parameter '{name}'{suggestion(name, known)}")
    for each in members:
        checks.calls[each.key] += calls
        for name, given in parameters.items():
            checks.values[each.key, name] += given if isinstance(given, list) else [given]


def rule(function: Any = None, /, **strategies: Any) -> Any:
    """Marks a function that takes a binding, and a value of each strategy, and asserts."""

    def add(function: T) -> T:
        inspect.signature(function).bind(None, **strategies)
        _loading.get().rules[function.__name__] = UserRule(function, strategies)
        return function

    return add(function) if function else add


def model(name: str) -> Callable[[T], T]:
    """Marks a plain class or function whose results those of the spec's one must equal."""
    checks = _loading.get()
    known = [*checks.library.objects, *(f.key for f in checks.library.all_functions())]
    if name not in known:
        raise LookupError(f"the spec has no class or function '{name}'{suggestion(name, known)}")

    def add(reference: T) -> T:
        checks.models[name] = reference
        return reference

    return add


def skip(member: str, reason: str) -> None:
    """No call is generated for the members whose keys match the pattern."""
    checks = _loading.get()
    checks.skipped.update((each.key, reason) for each in checks.matching(member))
