"""Looks up operators, and binds them to their settings."""

from __future__ import annotations

import functools
import importlib
import sys
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from mxloom_runtime.abi.types import MismatchError
from mxloom_runtime.abi.wire import OMITTED
from mxloom_runtime.backends.cpu.program import native
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.limits import MAX_OUTPUTS
from mxloom_runtime.core.shape_convention import from_caller, is_np_shape
from mxloom_runtime.core.shapes import (
    UNKNOWN,
)
from mxloom_runtime.generated.kernels import KERNELS
from mxloom_runtime.generated.operators import DEFINITIONS
from mxloom_runtime.operators.definition import Definition, Input
from mxloom_runtime.operators.inference import require_sizes
from mxloom_runtime.operators.kernel import Kernel

_BY_NAME = {name: each for each in DEFINITIONS for name in (each.name, *each.aliases)}


@dataclass(frozen=True)
class Operation:
    name: str
    kernel: Kernel
    inputs: Sequence[Input]
    """Those that the settings call for. A variadic one stands for any number."""
    stated: Mapping[str, Any]
    """The settings that a saved graph has to record."""
    count_param: str | None = None
    valid_inputs: set[object] = field(default_factory=set, compare=False)
    """A cache of the input shapes and dtypes that have passed validation."""

    @functools.cached_property
    def absent_inputs(self) -> list[Input]:
        return [each for each in definition(self.name).inputs if each not in self.inputs]

    @functools.cached_property
    def keeps_dense(self) -> bool:
        """Whether dense inputs give dense outputs."""
        return self.name != "cast_storage" and "forward_stype" not in self.stated

    @functools.cached_property
    def first_state(self) -> int:
        """The inputs from this position on may be written to."""
        if self.kernel.has_variadic_states:
            return 0
        return next((at for at, each in enumerate(self.inputs) if each.auxiliary), sys.maxsize)

    @property
    def variadic(self) -> bool:
        return bool(self.inputs) and self.inputs[0].variadic

    def require_input_count(self, count: int) -> None:
        if count != len(self.inputs) and not (self.variadic and count):
            wanted = "at least 1" if self.variadic else len(self.inputs)
            raise MXNetError(f"{self.name} takes {wanted} inputs, not {count}")


_MOST_RECENT = 1024
_recent: dict[Hashable, Operation] = {}
"""By the settings that count, and also by those that a caller gave, which is quicker."""


def exists(name: str) -> bool:
    return name in _BY_NAME


def definition(name: str) -> Definition:
    if name not in _BY_NAME:
        raise MXNetError(f"mxloom has no operator '{name}'")
    return _BY_NAME[name]


@functools.cache
def kernel_class(name: str) -> type[Kernel]:
    """Imported on first use, so that a program pays only for the operators that it applies."""
    package, path = KERNELS[name]
    module, _, class_name = path.rpartition(".")
    found: type[Kernel] = getattr(importlib.import_module(f"{package}.{module}"), class_name)
    return found


def operation(name: str, settings: Mapping[str, Any]) -> Operation:
    """Missing settings take their defaults, and unknown ones are ignored."""
    if found := _recent.get(spelling := (name, native.settings_key(settings))):
        return found
    declared = definition(name)
    if declared.counts_inputs and settings.get("num_args") is None:
        settings = {**settings, "num_args": len(settings.get(declared.inputs[0].name) or ())}
    given = [settings.get(name, OMITTED) for name in declared.setting_names]
    is_numpy = declared.follows_convention and is_np_shape()
    # Not keyed by the values, since 1, 1.0 and True compare equal, as do 0.0 and -0.0.
    key = (declared.name, native.settings_key(given) or repr(given), is_numpy)
    if not (found := _recent.get(key)):
        if len(_recent) >= _MOST_RECENT:
            _recent.clear()
        found = _recent[key] = _joined(declared, given)
    if spelling[1] and not declared.follows_convention and len(_recent) < _MOST_RECENT:
        _recent[spelling] = found
    return found


def _joined(declared: Definition, given: Sequence[Any]) -> Operation:
    complete, stated = {}, {}
    for param, setting in zip(declared.params, given, strict=True):
        try:
            value = param.convert(setting)
        except MismatchError as error:
            raise MXNetError(f"{declared.name}, setting '{param.name}': {error}") from None
        value = complete[param.name] = tuple(value) if isinstance(value, list) else value
        if value != param.default:
            stated[param.name] = value
        if param.name == "shape" and declared.makes_shape:
            require_sizes(value or (), "shape", UNKNOWN)
            complete["shape"] = None if setting is OMITTED else from_caller(value)
            if complete["shape"] == ():
                stated["shape"] = ()
    inputs = [each for each in declared.inputs if each.is_taken(complete)]
    kernel = kernel_class(declared.name)(complete)
    if (count := len(kernel.output_names())) > MAX_OUTPUTS:
        raise MXNetError(f"{declared.name} may have at most {MAX_OUTPUTS} outputs, not {count}")
    kernel.through_host_as = declared.name if declared.through_host else ""
    stated |= {name: complete[name] for name in kernel.always_stated}
    inputs = [Input(name) for name in kernel.named_inputs] or inputs
    inputs = inputs if kernel.takes_inputs else []
    return Operation(declared.name, kernel, inputs, stated, declared.count_param)


def operands(name: str, applied: Operation, arguments: Mapping[str, Any]) -> list[Any]:
    """The inputs among the arguments of an operator's function, with None for a missing one."""
    declared = definition(name)
    if declared.variadic:
        given, named = list(arguments[declared.inputs[0].name]), applied.kernel.named_inputs
        if not given:
            raise MXNetError(f"{name} needs at least one input")
        count = arguments.get(declared.count_param or "")
        if count not in (None, len(given)) and not named:
            raise MXNetError(
                f"{name} has {len(given)} inputs, but {declared.count_param} is {count}"
            )
        if named and len(given) > len(named):
            raise MXNetError(f"{name} takes {len(named)} inputs here, not {len(given)}")
        return given + [None] * (len(named) - len(given))
    for unused in applied.absent_inputs:
        if arguments[unused.name] is not None:
            raise MXNetError(f"{name} takes no '{unused.name}' {unused.absence}")
    return [arguments[each.name] for each in applied.inputs]
