"""Probes call a member with one group of arguments, and compare what they see with a recording."""

from __future__ import annotations

import functools
import importlib
import pkgutil
from collections.abc import Iterator

from mxloom_conformance.checker import Checker
from mxloom_conformance.model.trace import UnspecifiedError
from mxloom_conformance.probes import families
from mxloom_conformance.probes.notes import Notes, load_recorded
from mxloom_conformance.probes.registry import PROBES, Probe
from mxloom_conformance.scenarios import Scenario

__all__ = ["PROBES", "probe_scenarios"]

for _module in pkgutil.iter_modules(families.__path__):
    importlib.import_module(f"{families.__name__}.{_module.name}")


def probe_scenarios() -> Iterator[Scenario]:
    for probe in PROBES.values():
        yield Scenario(probe.name, (probe.rule,), functools.partial(_run, probe))


def _run(probe: Probe, check: Checker) -> None:
    # MXNet is the one target with absent members.
    if probe.own and check.session.absent:
        raise UnspecifiedError
    Notes(check, load_recorded()[probe.name]).take(probe.observe)
