"""Fixed sequences of calls, for the rules that no machine reaches."""

import importlib
import pkgutil

from mxloom_conformance.scenarios.registry import SCENARIOS, Scenario

__all__ = ["SCENARIOS", "Scenario"]

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
