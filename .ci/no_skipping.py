"""A pytest plugin that fails every skip but those that a complete machine makes too."""

from __future__ import annotations

import re
from collections.abc import Generator
from typing import TypeVar

import pytest

EXPECTED = (
    "no published models in ",  # They are no part of the project.
    "this processor has no ",  # Each set of instructions is tested where it runs.
    "this machine has NVIDIA's driver",
    "with NVIDIA's driver, ",
    "no NVIDIA library ",  # They are too large for CI.
    "this GHC comes without Haddock",  # conda-forge's does.
    "no git history to compare with: ",  # A source archive or a shallow clone.
    "MXNet cannot run it, ",  # Some mixes of storage types abort it.
)

Report = TypeVar("Report", pytest.TestReport, pytest.CollectReport)


def _judged(report: Report) -> Report:
    if report.skipped and isinstance(report.longrepr, tuple):
        reason = re.sub("^Skipped: ", "", report.longrepr[2])
        if not reason.startswith(EXPECTED):
            report.outcome, report.longrepr = "failed", f"CI does not accept this skip: {reason}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport() -> Generator[None, pytest.TestReport, pytest.TestReport]:
    return _judged((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report() -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    return _judged((yield))
