"""Checks that every argument of every function reaches the runtime as the spec says."""

from mxloom_conformance.arguments.dry_runs import argument_scenarios

__all__ = ["argument_scenarios"]
