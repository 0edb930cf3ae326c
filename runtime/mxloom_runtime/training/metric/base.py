"""What all metrics share: a sum and a count."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime.abi.wrappers import Extended, overrides
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadKeyError, BadTypeError, UnimplementedError

Named = list[tuple[str, float]]


class EvalMetric:
    def __init__(
        self,
        name: str,
        output_names: Sequence[str] | None,
        label_names: Sequence[str] | None,
        **settings: Any,
    ) -> None:
        self.name, self.settings = name, settings
        self.output_names, self.label_names = output_names, label_names
        EvalMetric.reset(self)

    def __repr__(self) -> str:
        return f"EvalMetric: {dict(self.get_name_value())}"

    def update(self, labels: Sequence[NDArray] | None, preds: Sequence[NDArray]) -> None:
        raise UnimplementedError(f"{type(self).__name__} has no update")

    def update_named(
        self, labels: Mapping[str, NDArray], outputs: Sequence[tuple[str, NDArray]]
    ) -> None:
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
        self._earlier = (0.0, 0)

    def restart_window(self) -> None:
        """Like `reset`, but `overall` still counts the batches so far."""
        earlier = (self._earlier[0] + self.sum_metric, self._earlier[1] + self.num_inst)
        self.reset()
        self._earlier = earlier

    def overall(self) -> Named:
        if isinstance(self, Extended):
            return self.get_name_value()
        return [
            (
                self.name,
                self._mean(self._earlier[0] + self.sum_metric, self._earlier[1] + self.num_inst),
            )
        ]

    def _mean(self, total: float, count: int) -> float:
        return total / count if count else math.nan

    @property
    def current_value(self) -> float:
        return next(iter(self.get_name_value()), ("", math.nan))[1]

    def get(self) -> Any:
        return self.name, self._mean(self.sum_metric, self.num_inst)

    def get_name_value(self) -> Named:
        match self.get():
            case [str(name), int(value) | float(value)]:
                return [(name, value)]
            case [[*names], [*values]] if len(names) == len(values):
                return list(zip(names, values, strict=True))
        owner = type(self).__name__ if overrides(self, "get") else self.name
        raise BadTypeError(f"get of {owner} must return a name and a number, or a list of each")
