"""The operator table, as programs can list it."""

from __future__ import annotations

from typing import NamedTuple

from mxloom._support.calls import call

__all__ = ["OperatorArguments", "get_all_registered_operators", "get_operator_arguments"]


class OperatorArguments(NamedTuple):
    narg: int
    names: list[str]
    types: list[str]


def get_all_registered_operators() -> list[str]:
    return call("operator.operator_names")


def get_operator_arguments(op_name: str) -> OperatorArguments:
    """The inputs and settings of an operator, with their types as text."""
    described = call("operator.operator_arguments", op_name)
    return OperatorArguments(len(described), list(described), list(described.values()))
