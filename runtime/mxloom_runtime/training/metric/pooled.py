"""Metrics that are no mean over samples, and so keep statistics of all batches."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.core.settings import Setting
from mxloom_runtime.training.metric.builtin import Pairwise

Confusion = Counter[tuple[int, int]]
"""The number of samples with each label and predicted class."""
Moments = tuple[int, Array, Array]
"""The count, and the means and co-moments of labels and predictions."""


class _Pooled(Pairwise):
    """With the average `micro` it scores all samples together, and with `macro` each batch."""

    average = Setting()

    def __init__(self, **settings: Any) -> None:
        self.check_settings(settings)
        super().__init__(**settings)
        self._recent: Any = None
        self._all: Any = None

    def check_settings(self, settings: Mapping[str, Any]) -> None:
        if settings.get("average", "micro") not in ("macro", "micro"):
            raise BadValueError(f"average must be macro or micro, not '{settings['average']}'")

    def _statistics(self, label: Array, pred: Array) -> Any:
        raise NotImplementedError

    def _merged(self, first: Any, second: Any) -> Any:
        raise NotImplementedError

    def _value(self, statistics: Any) -> tuple[float, int]:
        """The score, and the number of samples."""
        raise NotImplementedError

    def _with(self, known: Any, more: Any) -> Any:
        return more if known is None else self._merged(known, more)

    def update(self, labels: Sequence[NDArray] | None, preds: Sequence[NDArray]) -> None:
        batch = None
        for label, pred in self._pairs(labels, preds):
            batch = self._with(batch, self._statistics(label, pred))
        if batch is None:
            return
        if self.settings.get("average") == "macro":
            self._add(self._value(batch)[0], 1)
            return
        self._recent = self._with(self._recent if self.num_inst else None, batch)
        self._all = self._with(self._all if self.global_num_inst else None, batch)
        (recent, self.num_inst), (whole, self.global_num_inst) = map(
            self._value, (self._recent, self._all)
        )
        self.sum_metric, self.global_sum_metric = (
            recent * self.num_inst,
            whole * self.global_num_inst,
        )


class _ByClass(_Pooled):
    def _statistics(self, label: Array, pred: Array) -> Confusion:
        labels, rows = self._by_sample(label, pred, 1)
        if len(np.unique(labels)) > 2:
            raise BadValueError(f"{type(self).__name__} is for two classes, but there are more")
        return _confusion(labels == 1, rows.argmax(axis=1) == 1)

    def _merged(self, first: Confusion, second: Confusion) -> Confusion:
        return first + second


def _confusion(labels: Array, classes: Array) -> Confusion:
    return Counter(
        zip(*(each.astype(np.int64).tolist() for each in (labels, classes)), strict=True)
    )


def _correlation(counts: Confusion) -> float:
    """Matthews's coefficient, for any number of classes. NaN if either side has only one."""
    actual, predicted, total = Counter[int](), Counter[int](), counts.total()
    for (label, chosen), count in counts.items():
        actual[label] += count
        predicted[chosen] += count
    hits = sum(counts[label, label] for label in actual)
    covariance = hits * total - sum(actual[label] * predicted[label] for label in actual)
    spread = math.prod(total**2 - sum(n * n for n in side.values()) for side in (actual, predicted))
    return covariance / math.sqrt(spread) if spread else math.nan


class F1(_ByClass):
    def _value(self, statistics: Confusion) -> tuple[float, int]:
        hits, misses = 2 * statistics[1, 1], statistics[0, 1] + statistics[1, 0]
        return hits / max(hits + misses, 1), statistics.total()


class MCC(_ByClass):
    def _value(self, statistics: Confusion) -> tuple[float, int]:
        score = _correlation(statistics)
        return 0.0 if math.isnan(score) else score, statistics.total()


class PCC(_ByClass):
    def _statistics(self, label: Array, pred: Array) -> Confusion:
        if pred.shape == label.shape:
            return _confusion(label.ravel(), pred.ravel())
        labels, rows = self._by_sample(label, pred, 1)
        return _confusion(labels, rows.argmax(axis=1))

    def _value(self, statistics: Confusion) -> tuple[float, int]:
        return _correlation(statistics), statistics.total()


class PearsonCorrelation(_Pooled):
    def update(self, labels: Sequence[NDArray] | None, preds: Sequence[NDArray]) -> None:
        if self.average == "micro":
            return super().update(labels, preds)
        return Pairwise.update(self, labels, preds)

    def _score(self, label: Array, pred: Array) -> tuple[Any, Any]:
        return self._value(self._statistics(label, pred))[0], 1

    def _statistics(self, label: Array, pred: Array) -> Moments:
        if label.shape != pred.shape:
            shapes = label.shape, " do not fit predictions of ", pred.shape
            raise BadValueError(f"{self.name}: labels of shape ", *shapes)
        both = np.array([label.ravel(), pred.ravel()], np.float64)
        means = both.sum(1) / max(label.size, 1)
        centred = both - means[:, None]
        return label.size, means, centred @ centred.T

    def _merged(self, first: Moments, second: Moments) -> Moments:
        count, shift = first[0] + second[0], second[1] - first[1]
        share = second[0] / max(count, 1)
        moments = first[2] + second[2] + np.outer(shift, shift) * first[0] * share
        return count, first[1] + shift * share, moments

    def _value(self, statistics: Moments) -> tuple[float, int]:
        count, _, moments = statistics
        return float(moments[0, 1] / np.sqrt(moments[0, 0] * moments[1, 1])), count
