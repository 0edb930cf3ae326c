"""The rules of behaviour that the suite checks."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from mxloom_generator.loader.rules import read_rules
from mxloom_generator.model import Rule
from mxloom_generator.problems import SpecError
from mxloom_toolchain import layout

__all__ = ["Rule", "RuleFileError", "load_rules"]


class RuleFileError(Exception):
    """The message names the file and the cause."""


def load_rules(folder: Path | None = None) -> Mapping[str, Rule]:
    """By id, in the order of the manual."""
    try:
        return read_rules(folder or layout.spec() / "rules")
    except SpecError as error:
        raise RuleFileError(str(error)) from error
