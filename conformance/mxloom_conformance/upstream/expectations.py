"""Which of a file's tests MXNet passes, and which of those mxloom is expected to fail."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from mxloom_conformance.upstream.running import Outcome

FOLDER = Path(__file__).parent


class ExpectationsError(Exception):
    """A list of expected failures has a mistake."""


def read_reasons(path: Path) -> dict[str, str]:
    """Each line has one or more names, a colon and their reason."""
    reasons: dict[str, str] = {}
    lines = path.read_text("utf-8-sig").splitlines() if path.exists() else []
    for number, line in enumerate(lines, 1):
        if line.strip() and not line.startswith("#"):
            names, _, reason = line.partition(":")
            if not reason.strip():
                raise ExpectationsError(f"{path}:{number}: write `NAME: REASON`")
            reasons |= dict.fromkeys(names.replace(",", " ").split(), reason.strip())
    return reasons


@dataclass(frozen=True)
class Expectations:
    file: str
    mxnet_passes: list[str] | None
    """None until MXNet's run has been recorded."""
    too_slow: list[str]
    """The tests that MXNet did not finish within the time limit."""
    failures: dict[str, str]

    @classmethod
    def of(cls, file: str, folder: Path = FOLDER) -> Expectations:
        path = folder / "recorded" / f"{file}.json"
        recorded = json.loads(path.read_text("utf-8")) if path.exists() else {}
        failures = read_reasons(folder / "expected_failures" / f"{file}.txt")
        return cls(file, recorded.get("passed"), recorded.get("timed out", []), failures)

    def surprises(self, outcomes: Mapping[str, Outcome]) -> Iterator[tuple[str, str]]:
        """Each test whose outcome is not the expected one, with what happened."""
        for test, found in outcomes.items():
            if found.passed and test in self.failures:
                yield test, "passed; remove it from the expected failures"
            elif not found.passed and test not in self.failures:
                yield test, f"{found.outcome}\n{found.detail}".strip()
        for test in sorted(self.failures.keys() - {*(self.mxnet_passes or self.failures)}):
            yield test, "is an expected failure, but no test that MXNet passes has this name"


def record(file: str, outcomes: Mapping[str, Outcome], folder: Path = FOLDER) -> None:
    recorded = {
        kind: sorted(test for test, found in outcomes.items() if found.outcome == kind)
        for kind in ("passed", "timed out")
    }
    (folder / "recorded").mkdir(exist_ok=True)
    (folder / "recorded" / f"{file}.json").write_text(json.dumps(recorded, indent=0) + "\n")
