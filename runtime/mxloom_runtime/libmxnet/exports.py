"""Registers the C functions with the ABI, which resolves their handles and locks their objects."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from mxloom_runtime import sharing
from mxloom_runtime.abi import types
from mxloom_runtime.abi.access_sets import CONSTANT, Rule, attributes
from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.exports import Export
from mxloom_runtime.core import scope
from mxloom_runtime.core.errors import BadTypeError, BadValueError
from mxloom_runtime.generated.libmxnet import FUNCTIONS, HANDLES
from mxloom_runtime.libmxnet import results, threads
from mxloom_runtime.libmxnet.signature import Function, Input

_RULES = {
    # Predictors share only parameters, which they never write, so they run at the same time.
    "libmxnet.predictors.Predictor": Rule(parts=attributes()),
    "libmxnet.predictors.ArrayList": CONSTANT,
    "libmxnet.cached_graphs.CachedOp": CONSTANT,
    "libmxnet.iterators.Iterator": Rule(parts=attributes("source")),
    "libmxnet.iterators.IteratorKind": CONSTANT,
    "libmxnet.operators.Operator": CONSTANT,
    "libmxnet.packed.PackedFunction": CONSTANT,
    "libmxnet.symbols.SymbolBox": Rule(parts=attributes()),
}
_GETTERS = {f"arrays.{name}_of" for name in ("shape", "dtype", "stype", "context")}
"""Front ends call these several times for each operator. They only read, and call nothing back."""


@dataclass(frozen=True)
class _CFunction(Export):
    function: Function = field(kw_only=True)

    @cached_property
    def _checks(self) -> list[tuple[str, Callable[[Any], Any]]]:
        return [(each.name, _check_of(each)) for each in self.function.inputs]

    def call(self, values: list[Any]) -> None:
        """The values are the inputs, and then the addresses of the results."""
        arguments = {
            name: check(value) for (name, check), value in zip(self._checks, values, strict=False)
        }
        places = results.places(self.function, values[len(arguments) :])
        with scope.entered(threads.current_scope()):
            answer = self._function(**arguments)
        if places:
            results.deliver(self.function, places, answer)

    def shortcut(self, _scope: object, *values: Any) -> None:
        self.call(list(values))


def _check_of(declared: Input) -> Callable[[Any], Any]:
    wanted = catalog.load(HANDLES[declared.type]) if declared.type in HANDLES else object

    def check_item(value: Any) -> Any:
        if value is None:
            if not declared.is_optional:
                cause = "is a null pointer, holds one, or has a negative length"
                raise BadValueError(f"'{declared.name}' {cause}")
        elif not isinstance(value, wanted):
            raise BadTypeError(f"'{declared.name}' is no handle of the kind {declared.type}")
        return value

    def check_list(items: Any) -> Any:
        return check_item(None) if items is None else list(map(check_item, items))

    return check_list if declared.depth else check_item


def register() -> None:
    sharing.RULES.update(_RULES)
    for function in FUNCTIONS:
        key, names = f"libmxnet:{function.name}", [each.name for each in function.inputs]
        params = [types.Param(name, types.ANY) for name in names]
        target = f"libmxnet.{function.target}"
        catalog.add_unlisted(
            export := _CFunction(key, "function", target, params, function=function)
        )
        if function.target in _GETTERS:
            catalog.shortcuts[key] = export.shortcut
        # A signature does not say which arrays a call writes, so it locks them all.
        sharing.WRITTEN[key] = names
        if "heads" in names:
            sharing.DIFFERENTIATED[key] = "heads"
