"""Metrics by name, and composite metrics."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from mxloom_runtime.abi.wrappers import overrides
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadIndexError, BadValueError
from mxloom_runtime.formats import json_text
from mxloom_runtime.training.metric.base import EvalMetric, Named, Outputs
from mxloom_runtime.training.metric.builtin import CustomMetric
from mxloom_runtime.training.registry import Registry

MetricLike = EvalMetric | str | Callable[..., float]

_NICKNAMES = {
    "acc": "accuracy",
    "ce": "crossentropy",
    "cross-entropy": "crossentropy",
    "nll_loss": "negativeloglikelihood",
    "top_k_accuracy": "topkaccuracy",
    "top_k_acc": "topkaccuracy",
    "pearsonr": "pearsoncorrelation",
    "torch": "torchloss",
    "caffe": "caffeloss",
    "composite": "compositeevalmetric",
}
_registry = Registry("metric", EvalMetric, _NICKNAMES)
register = _registry.register


def create(metric: Sequence[MetricLike], settings: Mapping[str, Any] | None = None) -> EvalMetric:
    if len(metric) != 1:
        members = [create([each], settings) for each in metric]
        return CompositeEvalMetric(members, name="composite", output_names=None, label_names=None)
    (only,) = metric
    if isinstance(only, str) and only.startswith("{"):
        return _from_config(json_text.parse(only.encode(), "a metric's configuration"))
    if isinstance(only, str):
        return _registry.create(only, settings or {})
    if isinstance(only, EvalMetric):
        return only
    defaults: dict[str, Any] = {"name": None, "output_names": None, "label_names": None}
    return CustomMetric(**{**defaults, **(settings or {}), "feval": only})


def _from_config(config: Any) -> EvalMetric:
    if not isinstance(config, dict) or not isinstance(config.get("metric"), str):
        raise BadValueError("a metric's configuration needs its class under the key 'metric'")
    settings = {key: value for key, value in config.items() if key != "metric"}
    if isinstance(settings.get("metrics"), list):
        settings["metrics"] = list(map(_from_config, settings["metrics"]))
    return _registry.create(config["metric"], settings)


class CompositeEvalMetric(EvalMetric):
    def __init__(self, metrics: Sequence[MetricLike] | None, **common: Any) -> None:
        super().__init__(**common)
        self._members = [create([metric]) for metric in metrics or ()]

    def _contains(self, other: EvalMetric) -> bool:
        nested = (member for member in self._members if isinstance(member, CompositeEvalMetric))
        return other is self or any(member._contains(other) for member in nested)

    @property
    def metrics(self) -> list[EvalMetric]:
        return self._members

    @metrics.setter
    def metrics(self, members: list[EvalMetric]) -> None:
        if any(isinstance(each, CompositeEvalMetric) and each._contains(self) for each in members):
            raise BadValueError("a composite metric cannot contain itself")
        self._members = members

    def add(self, metric: MetricLike) -> None:
        self.metrics = [*self._members, create([metric])]

    def get_metric(self, index: int) -> EvalMetric:
        if not -len(self._members) <= index < len(self._members):
            raise BadIndexError(f"there are only {len(self._members)} metrics")
        return self._members[index]

    def update(self, labels: Sequence[NDArray] | None, preds: Sequence[NDArray]) -> None:
        for member in self._members:
            member.update(labels, preds)

    def _update_chosen(self, labels: Mapping[str, NDArray], outputs: Outputs) -> None:
        labels = {k: v for k, v in labels.items() if k in (self.label_names or labels)}
        outputs = [pair for pair in outputs if pair[0] in (self.output_names or pair[:1])]
        for member in self._members:
            member.update_named(labels, outputs)

    def reset(self) -> None:
        for member in self._members:
            member.reset()

    def reset_local(self) -> None:
        for member in self._members:
            member.reset_local()

    def get(self) -> Any:
        return _unzipped([pair for each in self._members for pair in each.get_name_value()])

    def get_global(self) -> Any:
        if overrides(self, "get"):
            return self.get()
        return _unzipped([pair for each in self._members for pair in each.get_global_name_value()])

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "metrics": [each.get_config() for each in self._members]}


def _unzipped(pairs: Named) -> tuple[list[str], list[float]]:
    return [name for name, _ in pairs], [value for _, value in pairs]
