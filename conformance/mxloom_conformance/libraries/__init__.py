"""The conformance suite for a library of your own. A spec's `checks.py` imports these names."""

from mxloom_conformance.libraries.checks import CallError, examples, model, rule, skip

__all__ = ["CallError", "examples", "model", "rule", "skip"]
