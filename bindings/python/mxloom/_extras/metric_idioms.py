"""A metric's name, sum and count, in which a Python subclass may keep a list of each."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from mxloom._support.calls import call
from mxloom._support.objects import Object

__all__ = ["MetricIdioms"]


def _field(name: str, doc: str) -> Any:
    def read(metric: Object) -> Any:
        return vars(metric)[name] if name in vars(metric) else call(f"EvalMetric.{name}", metric)

    def write(metric: Object, value: Any) -> None:
        is_array = hasattr(value, "shape") and not isinstance(value, np.generic)
        is_number = is_array and value.size == 1
        is_own = value is None or isinstance(value, list | tuple | Mapping) or is_array
        if is_own and metric._overrides is not None:
            vars(metric)[name] = value
        else:
            vars(metric).pop(name, None)
        if is_number:
            call(f"EvalMetric.{name}=", metric, np.asarray(value).item())
        elif name not in vars(metric):
            call(f"EvalMetric.{name}=", metric, value)

    return property(read, write, doc=doc)


class MetricIdioms(Object):
    name = _field("name", "The name under which it is reported.")
    sum_metric = _field("sum_metric", "The sum of the scores so far.")
    num_inst = _field("num_inst", "The number of scores so far.")

    def _construct(self, key: str, *arguments: Any) -> None:
        if key == "EvalMetric.new" and isinstance(arguments[1], list | tuple):
            arguments = (arguments[0], str(arguments[1]), *arguments[2:])
        super()._construct(key, *arguments)

    def reset(self) -> None:
        """Clears the accumulated scores."""
        call("EvalMetric.reset", self)
        for name in ("sum_metric", "num_inst"):
            vars(self).pop(name, None)
