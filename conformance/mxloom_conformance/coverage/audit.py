"""Rewrites `effects.txt`: `python -m mxloom_conformance.coverage.audit [--all]`.

It tries the arguments that the file lacks, or with `--all` every one, and lists the gaps.
With `python` or `csharp`, it uses that driver alone.
"""

from __future__ import annotations

import contextlib
import dataclasses
import sys
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from mxloom_conformance import targets
from mxloom_conformance.coverage import effects
from mxloom_conformance.coverage.effects import Argument
from mxloom_conformance.coverage.ledger import Ledger
from mxloom_conformance.profiles import PROFILES, Profile
from mxloom_conformance.reports.summary import headline
from mxloom_conformance.results import Result
from mxloom_conformance.runner import Run, run_target
from mxloom_conformance.scenarios import Scenario

_MOST_CHECKS_REPEATED = 200
_LEFT_OUT = ("kernels", "hard values")
"""Not every language runs all of these, so nothing may rest on them."""
_LANGUAGES = ("python", "csharp")
"""One of each family, since some members belong to a family alone."""


def audit(
    language: str, known: Mapping[str, Collection[Argument]]
) -> tuple[Result, dict[str, set[Argument]]]:
    """The run's result, and the arguments on which each of its checks depends."""
    found: dict[str, set[Argument]] = {}

    class Audit(Run):
        def run(self, profile: Profile, seed: int, parts: Collection[str]) -> None:
            self._ledger = Ledger(known)
            super().run(profile, seed, parts)

        def _scenarios(self, part: str, profile: Profile, seed: int) -> Iterable[Scenario]:
            return () if part in _LEFT_OUT else super()._scenarios(part, profile, seed)

        def _check_coverage(self) -> None:
            for argument in list(self._ledger.unproven()):
                self._ledger.prove(argument, self._fails_with, _MOST_CHECKS_REPEATED)
            found.update(self._ledger.effects)
            super()._check_coverage()

    # No case may depend on the seed, and a call without its path writes to the current folder.
    profile = dataclasses.replace(PROFILES["quick"], cases=0, cut_seconds=0, rounds=0)
    with tempfile.TemporaryDirectory(prefix="mxloom-") as folder, contextlib.chdir(folder):
        return run_target(targets.binding(language), profile, 0, timeout=30, kind=Audit), found


def main(arguments: list[str]) -> int:
    if set(arguments) - {"--all", *_LANGUAGES}:
        sys.exit(__doc__)
    languages = [each for each in _LANGUAGES if each in arguments] or _LANGUAGES
    before = {} if "--all" in arguments else effects.load_effects()
    shown: dict[str, set[Argument]] = defaultdict(set)
    passed = True
    for language in languages:
        known = {check: shown[check].union(before.get(check, ())) for check in {*before, *shown}}
        result, found = audit(language, known)
        for check, arguments_of_check in found.items():
            shown[check] |= arguments_of_check
        # The machines are left out, so some rules stay unchecked.
        failures = [each for each in result.failures if each.check != "coverage" or not each.rules]
        print(
            f"{language}:",
            result.not_run or "",
            *map(headline, failures),
            *result.unreached,
            sep="\n  ",
        )
        passed &= not (failures or result.not_run)
    # Only a whole audit that passes shows which entries nothing needs any more.
    kept = {} if passed and languages == _LANGUAGES else before
    effects.save_effects({c: shown[c].union(kept.get(c, ())) for c in {*kept, *shown}})
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
