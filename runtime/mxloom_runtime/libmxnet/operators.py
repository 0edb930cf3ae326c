"""The operator table as MXNet's front ends list it, to make their functions."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.generated.libmxnet import OPERATOR_ALIASES
from mxloom_runtime.graph.symbol.upgrades import BUILT_IN_CUSTOM
from mxloom_runtime.libmxnet.array_functions import ARRAY_FUNCTIONS
from mxloom_runtime.libmxnet.results import Lasting
from mxloom_runtime.operators import describing, table

_INPUTS = "NDArray-or-Symbol[]"
WITH_SUBGRAPHS = ("_foreach", "_while_loop", "_cond")
_OUTSIDE_THE_TABLE = {
    "Custom": {"data": _INPUTS, "op_type": "string"},
    **{name: {"data": _INPUTS} for name in WITH_SUBGRAPHS},
    **{name: function.arguments for name, function in ARRAY_FUNCTIONS.items()},
}

Description = tuple[bytes, bytes, Lasting, Lasting, Lasting]
"""A name and a summary, and the names, types and summaries of the arguments."""


def description(name: str, arguments: Mapping[str, str]) -> Description:
    summary = f"See {name} in mxloom's reference."
    texts = (arguments, arguments.values(), [""] * len(arguments))
    names, types, summaries = map(Lasting, texts)
    return name.encode(), summary.encode(), names, types, summaries


@dataclass(frozen=True, eq=False)
class Operator:
    name: str

    @cached_property
    def description(self) -> Description:
        arguments = _OUTSIDE_THE_TABLE.get(self.name) or describing.operator_arguments(self.name)
        return description(self.name, arguments)

    @cached_property
    def count_setting(self) -> bytes:
        """The setting in which a front end states the number of inputs."""
        if self.name in _OUTSIDE_THE_TABLE:
            return b"num_args" * (self.name in WITH_SUBGRAPHS)
        declared = table.definition(self.name)
        is_counted = declared.variadic and any(p.name == "num_args" for p in declared.params)
        return (declared.count_param or "num_args" * is_counted).encode()


@cache
def _by_name() -> dict[str, Operator]:
    # MXNet's Python defines these itself, and refuses to start if the library has them.
    names = set(describing.operator_names()) - set(BUILT_IN_CUSTOM.values())
    own = {name: table.definition(name).name for name in names}
    own |= {name: name for name in _OUTSIDE_THE_TABLE}
    own |= {alias: own[name] for alias, name in OPERATOR_ALIASES.items()}
    operators = {name: Operator(name) for name in own.values()}
    return {name: operators[own[name]] for name in sorted(own)}


def find(name: str) -> Operator:
    if not (operator := _by_name().get(name)):
        raise MXNetError(f"mxloom has no operator '{name}'")
    return operator


@cache
def all_names() -> Lasting:
    return Lasting(_by_name())


def all_operators() -> list[Operator]:
    return list(dict.fromkeys(_by_name().values()))


def name_of(operator: Operator) -> bytes:
    return operator.description[0]


def describe(operator: Operator) -> tuple[Any, ...]:
    return *operator.description, b""


def describe_with_count(operator: Operator) -> tuple[Any, ...]:
    return *operator.description, operator.count_setting, b""


def legacy_functions() -> list[Any]:
    """Front ends ask for this table when they start, and work with an empty one."""
    return []
