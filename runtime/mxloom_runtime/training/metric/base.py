"""What all metrics share: a sum and a count."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime.abi.wrappers import overrides
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadKeyError, BadTypeError, UnimplementedError

Named = list[tuple[str, float]]
Outputs = Sequence[tuple[str, NDArray]]
"""Not a map, since two outputs may have one name."""


class EvalMetric:
    def __init__(
        self,
        name: str,
        output_names: Sequence[str] | None,
        label_names: Sequence[str] | None,
        settings: Mapping[str, Any] | None = None,
        **own: Any,
    ) -> None:
        self.name, self.settings = name, {**(settings or {}), **own}
        self.output_names, self.label_names = output_names, label_names
        EvalMetric.reset(self)

    def __repr__(self) -> str:
        return f"EvalMetric: {dict(self.get_name_value())}"

    def update(self, labels: Sequence[NDArray] | None, preds: Sequence[NDArray]) -> None:
        raise UnimplementedError(f"{type(self).__name__} has no update")

    def update_dict(self, label: Mapping[str, NDArray], pred: Mapping[str, NDArray]) -> None:
        self._update_chosen(label, list(pred.items()))

    def update_named(self, labels: Mapping[str, NDArray], outputs: Outputs) -> None:
        if overrides(self, "update_dict"):
            self.update_dict(labels, dict(outputs))
        else:
            self._update_chosen(labels, outputs)

    def _update_chosen(self, labels: Mapping[str, NDArray], outputs: Outputs) -> None:
        preds = [array for _, array in outputs]
        if self.output_names is not None:
            preds = self._pick(dict(outputs), self.output_names)
        self.update(self._pick(labels, self.label_names), preds)

    def _pick(self, arrays: Mapping[str, NDArray], names: Sequence[str] | None) -> list[NDArray]:
        if missing := [name for name in names or () if name not in arrays]:
            raise BadKeyError(
                f"{self.name} wants '{missing[0]}', but there are only {list(arrays)}"
            )
        return [arrays[name] for name in (arrays if names is None else names)]

    def reset(self) -> None:
        self.sum_metric, self.num_inst = 0.0, 0
        self.global_sum_metric, self.global_num_inst = 0.0, 0

    def reset_local(self) -> None:
        overall = self.global_sum_metric, self.global_num_inst
        self.reset()
        self.global_sum_metric, self.global_num_inst = overall

    def _add(self, total: float, count: int) -> None:
        self.sum_metric += total
        self.num_inst += count
        self.global_sum_metric += total
        self.global_num_inst += count

    def get_global(self) -> Any:
        is_own = overrides(self, "update") or overrides(self, "get")
        if not self.settings.get("has_global_stats", not is_own):
            return self.get()
        return self.name, self._mean(self.global_sum_metric, self.global_num_inst)

    def get_global_name_value(self) -> Named:
        if overrides(self, "get_name_value") and not overrides(self, "get_global"):
            return self.get_name_value()
        return self._named(self.get_global())

    def get_config(self) -> dict[str, Any]:
        names = {"output_names": self.output_names, "label_names": self.label_names}
        return {**self.settings, "metric": type(self).__name__, "name": self.name, **names}

    def _mean(self, total: float, count: int) -> float:
        return total / count if count else math.nan

    @property
    def current_value(self) -> float:
        return next(iter(self.get_name_value()), ("", math.nan))[1]

    def get(self) -> Any:
        return self.name, self._mean(self.sum_metric, self.num_inst)

    def get_name_value(self) -> Named:
        return self._named(self.get())

    def _named(self, result: Any) -> Named:
        match result:
            case [str(name), int(value) | float(value)]:
                return [(name, value)]
            case [[*names], [*values]] if len(names) == len(values):
                return list(zip(names, values, strict=True))
        owner = type(self).__name__ if overrides(self, "get") else self.name
        raise BadTypeError(f"get of {owner} must return a name and a number, or a list of each")
