"""Expected failures of a driver. An entry that no longer fails is itself a failure."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from mxloom_conformance.results import Failure, Result

_ENTRY = re.compile(r"(?P<check>.+?)(?:\s*:\s*(?P<rule>[A-Z]+-\d+))?")


class KnownFailuresError(Exception):
    """The file cannot be read, or has a mistake."""


@dataclass(frozen=True)
class KnownFailure:
    check: str
    rule: str | None
    origin: str

    def matches(self, failure: Failure) -> bool:
        return failure.check == self.check and (not self.rule or self.rule in failure.rules)


def read_known_failures(path: Path, rules: Collection[str]) -> list[KnownFailure]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        raise KnownFailuresError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise KnownFailuresError(f"{path} is not UTF-8, at byte {error.start}") from error
    entries = []
    for number, line in enumerate(lines, 1):
        if found := _ENTRY.fullmatch(line.partition("#")[0].strip()):
            entry = KnownFailure(found["check"], found["rule"], f"{path}:{number}")
            if entry.rule and entry.rule not in rules:
                raise KnownFailuresError(f"{entry.origin}: there is no rule {entry.rule}")
            entries.append(entry)
    return entries


def excuse(result: Result, entries: Sequence[KnownFailure]) -> None:
    """Move expected failures out of `failures`, and add one for each entry that matches none."""
    found, result.failures = result.failures, []
    for failure in found:
        # A failure to start or to exit belongs to no check, so it cannot be expected.
        known = failure.check in result.checks and any(each.matches(failure) for each in entries)
        (result.known_failures if known else result.failures).append(failure)
    if result.not_run or not result.checks:
        return
    for entry in entries:
        if not any(map(entry.matches, result.known_failures)):
            cause = f"{entry.origin}: {_why_unused(entry, result, found)}"
            result.failures.append(Failure("known failures", (), cause))


def _why_unused(entry: KnownFailure, result: Result, failures: Sequence[Failure]) -> str:
    if entry.check not in result.checks:
        return f"'{entry.check}' matches no check of this run"
    if any(failure.check == entry.check for failure in failures):
        return f"'{entry.check}' failed, but not in {entry.rule}"
    if entry.check in result.skipped:
        return f"'{entry.check}' did not fail in the part that was not skipped; remove the entry"
    return f"'{entry.check}' passed; remove the entry"
