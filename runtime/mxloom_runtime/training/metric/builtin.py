"""The built-in metrics."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_runtime.abi import log
from mxloom_runtime.abi.callbacks import Callback, HostFunction
from mxloom_runtime.abi.failure import Axis
from mxloom_runtime.abi.host import PythonValue
from mxloom_runtime.abi.types import ARRAY, FLOAT, INT, Param, Record, Union
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import BadValueError, UnimplementedError
from mxloom_runtime.core.settings import Setting
from mxloom_runtime.training.metric.base import EvalMetric

_SUM_OR_PAIR = Callback(
    "MetricFunction",
    [Param("label", ARRAY), Param("pred", ARRAY)],
    Union(FLOAT, Record("pair", [Param("sum", FLOAT), Param("count", INT)])),
)


class Pairwise(EvalMetric):
    def update(self, labels: Sequence[NDArray] | None, preds: Sequence[NDArray]) -> None:
        scores = [self._score(label, pred) for label, pred in self._pairs(labels, preds)]
        self._add(sum(float(total) for total, _ in scores), sum(int(count) for _, count in scores))

    def _pairs(
        self, labels: Sequence[NDArray] | None, preds: Sequence[NDArray]
    ) -> list[tuple[Array, Array]]:
        labels = labels or ()
        if len(labels) != len(preds) and not self.settings.get("allow_extra_outputs"):
            raise BadValueError(
                f"{self.name} was given {len(labels)} labels for {len(preds)} outputs"
            )
        return [(a.to_array(), b.to_array()) for a, b in zip(labels, preds, strict=False)]

    def _score(self, label: Array, pred: Array) -> tuple[Any, Any]:
        """The sum of the scores, and their number."""
        raise NotImplementedError

    def _by_sample(self, label: Array, pred: Array, axis: int) -> tuple[Array, Array]:
        """The labels as a vector of integers, and a row of predictions for each."""
        if not -pred.ndim <= axis < pred.ndim or label.size * pred.shape[axis] != pred.size:
            raise BadValueError(
                f"{self.name}: labels of shape ", label.shape, " do not fit predictions of shape ",
                pred.shape, " with the classes on ", Axis(axis, pred.ndim),
            )  # fmt: skip
        rows = np.moveaxis(pred, axis, -1).reshape(label.size, pred.shape[axis])
        return label.reshape(-1).astype(np.int64), rows

    def _probabilities(self, labels: Array, rows: Array) -> Array:
        outside = labels[(labels < -rows.shape[1]) | (labels >= rows.shape[1])]
        if outside.size:
            raise BadValueError(
                f"{self.name}: label {outside[0]} is none of {rows.shape[1]} classes"
            )
        return rows[np.arange(len(labels)), labels].astype(np.result_type(rows, np.float32))


def _surprise(probabilities: Array) -> Any:
    """Summed in float64, and rounded to the precision of the predictions as MXNet's is."""
    return probabilities.dtype.type(-np.log(probabilities).sum(dtype=np.float64))


class Accuracy(Pairwise):
    axis = Setting()

    def _score(self, label: Array, pred: Array) -> tuple[Any, Any]:
        if pred.shape == label.shape:
            return np.sum(pred.astype(np.int64) == label.astype(np.int64)), label.size
        labels, rows = self._by_sample(label, pred, self.settings["axis"])
        return np.sum(rows.argmax(axis=1) == labels), label.size


class TopKAccuracy(Pairwise):
    top_k = Setting()

    def __init__(self, name: str, **settings: Any) -> None:
        super().__init__(f"{name}_{settings['top_k']}", **settings)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "name": self.name.removesuffix(f"_{self.top_k}")}

    def _score(self, label: Array, pred: Array) -> tuple[Any, Any]:
        labels, rows = self._by_sample(label, pred, -1)
        best = np.argsort(rows, axis=1, kind="stable")[:, -self.settings["top_k"] :]
        return np.sum(best == labels[:, None]), label.size


class CrossEntropy(Pairwise):
    eps = Setting()

    def _score(self, label: Array, pred: Array) -> tuple[Any, Any]:
        chosen = self._probabilities(*self._by_sample(label, pred, -1))
        return _surprise(chosen + self.settings["eps"]), label.size


class NegativeLogLikelihood(CrossEntropy):
    pass


class Perplexity(Pairwise):
    ignore_label = Setting()
    axis = Setting()

    def _score(self, label: Array, pred: Array) -> tuple[Any, Any]:
        labels, rows = self._by_sample(label, pred, self.settings["axis"])
        kept = labels != self.settings["ignore_label"]
        labels, rows = labels[kept], rows[kept]
        nearest = labels.clip(0, rows.shape[1] - 1)  # As `pick` and `Embedding` take them.
        if not self.num_inst and (outside := labels[nearest != labels]).size:
            cause = f"{self.name}: label {outside[0]} is none of {rows.shape[1]} classes"
            log.warn(f"{cause}, and counts as the nearest")
        chosen = self._probabilities(nearest, rows)
        return _surprise(np.maximum(chosen, 1e-10)), len(chosen)

    def _mean(self, total: float, count: int) -> float:
        return float(np.exp(super()._mean(total, count)))


class _Regression(Pairwise):
    def _errors(self, label: Array, pred: Array) -> Array:
        columns = [values[:, None] if values.ndim == 1 else values for values in (label, pred)]
        try:
            errors: Array = np.subtract(*columns, dtype=np.float64)
        except ValueError:
            cause = f"{self.name}: labels of shape "
            raise BadValueError(
                cause, label.shape, " do not fit predictions of ", pred.shape
            ) from None
        return errors


class MAE(_Regression):
    def _score(self, label: Array, pred: Array) -> tuple[Any, Any]:
        return np.abs(self._errors(label, pred)).mean(), 1


class MSE(_Regression):
    def _score(self, label: Array, pred: Array) -> tuple[Any, Any]:
        return np.square(self._errors(label, pred)).mean(), 1


class RMSE(_Regression):
    def _score(self, label: Array, pred: Array) -> tuple[Any, Any]:
        return math.sqrt(np.square(self._errors(label, pred)).mean()), 1


def _name_of(function: HostFunction) -> str:
    """Only Python's functions tell their names. A lambda's is `<lambda>`."""
    target = function.target
    name = getattr(target.value, "__name__", "") if isinstance(target, PythonValue) else ""
    return f"custom({name})" if "<" in name else name or "custom"


class CustomMetric(Pairwise):
    def __init__(self, feval: HostFunction, name: str | None, **settings: Any) -> None:
        super().__init__(_name_of(feval) if name is None else name, feval=feval, **settings)

    def _score(self, label: Array, pred: Array) -> tuple[Any, Any]:
        # Python's and Perl's functions may give a sum and a count, which the spec's type cannot.
        score = _SUM_OR_PAIR.call(self.settings["feval"].target, (), (label, pred))
        return (score[0], score[1]) if isinstance(score, tuple) else (score, 1)

    def get_config(self) -> dict[str, Any]:
        raise UnimplementedError("a metric's function cannot be described as settings")


class Loss(EvalMetric):
    def update(self, labels: Sequence[NDArray] | None, preds: Sequence[NDArray]) -> None:
        total = sum(float(pred.to_array().sum(dtype=np.float64)) for pred in preds)
        self._add(total, sum(pred.size for pred in preds))


class TorchLoss(Loss):
    pass


class CaffeLoss(Loss):
    pass
