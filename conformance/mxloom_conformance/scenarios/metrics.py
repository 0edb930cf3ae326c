"""The built-in metrics."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import scenario

_LABELS = np.array([1.0, 0.0, 1.0, 1.0])
_SCORES = np.array([[0.25, 0.75], [0.125, 0.875], [0.625, 0.375], [0.25, 0.75]])


def _update(check: Checker, metric: Handle, labels: Any, predictions: Any) -> None:
    arrays = {"labels": [check.api.array(labels)], "preds": [check.api.array(predictions)]}
    check.session.call("EvalMetric.update", metric, **arrays)


def _values(check: Checker, metric: Handle) -> dict[str, Any]:
    """In float32, in which the metrics may have been computed."""
    pairs = check.session.call("EvalMetric.get_name_value", metric)
    return {name: np.array(value, np.float32) for name, value in pairs}


@scenario("MOD-18")
def every_metric_follows_its_formula(check: Checker) -> None:
    entropy = -np.log([0.75, 0.125, 0.375, 0.75]).mean()
    three = np.array([[0.5, 0.3, 0.2], [0.1, 0.3, 0.6], [0.2, 0.1, 0.7], [0.3, 0.6, 0.1]])
    errors = _SCORES - 1

    def corner(label: Any, prediction: Any) -> float:
        return float(label[0] + prediction[2, 0])

    cases: list[tuple[str, dict[str, Any], Any, Any, float]] = [
        ("TopKAccuracy", {"top_k": 2}, _LABELS, three, 0.5),
        ("F1", {}, _LABELS, _SCORES, 2 / 3),
        ("NegativeLogLikelihood", {}, _LABELS, _SCORES, entropy),
        ("Perplexity", {"ignore_label": None}, _LABELS, _SCORES, np.exp(entropy)),
        ("MAE", {}, _SCORES**0, _SCORES, np.abs(errors).mean()),
        ("MSE", {}, _SCORES**0, _SCORES, (errors**2).mean()),
        ("RMSE", {}, _SCORES**0, _SCORES, (errors**2).mean() ** 0.5),
        ("Loss", {}, _LABELS, _SCORES, 0.5),
        ("CustomMetric", {"feval": corner}, _LABELS, _SCORES, 1.625),
    ]
    for kind, settings, labels, predictions, expected in cases:
        metric = check.api.make(f"{kind}.new", **settings)
        _update(check, metric, labels, predictions)
        check.each_close(kind, list(_values(check, metric).values()), [expected])


@scenario("MOD-18")
def a_metric_keeps_a_sum_and_a_count(check: Checker) -> None:
    metric = check.api.make("Accuracy.new")
    check.sets(metric, "EvalMetric", name="hits", sum_metric=4.0, num_inst=4)
    _update(check, metric, _LABELS, _SCORES)
    check.has(metric, "EvalMetric", current_value=0.75, num_inst=8)
    if check.session.supports("dynamic_members"):
        check.has(metric, "EvalMetric", get=["hits", 0.75])
    both = check.api.make("CompositeEvalMetric.new", metrics=[metric])
    check.session.call("CompositeEvalMetric.add", both, metric="loss")
    check.session.call("EvalMetric.reset", both)
    _update(check, both, _LABELS, _SCORES)
    check.matches("the values", _values(check, both), {"hits": 0.5, "loss": 0.5})
    first = check.api.make("CompositeEvalMetric.get_metric", both, index=0)
    check.equal("the first metric", first, metric)


@scenario("MOD-18")
def correlations_pool_their_batches(check: Checker) -> None:
    classes = _SCORES.argmax(1)
    pooled = np.corrcoef([*_LABELS, *classes], [*classes, *classes])[0, 1]
    cases: list[tuple[str, dict[str, str], Any, float]] = [
        ("MCC", {"average": "macro"}, _SCORES, (np.corrcoef(_LABELS, classes)[0, 1] + 1) / 2),
        ("MCC", {"average": "micro"}, _SCORES, pooled),
        ("PCC", {}, _SCORES, pooled),
        ("PearsonCorrelation", {"average": "micro"}, classes, pooled),
        ("TorchLoss", {}, _SCORES, 0.5),
        ("CaffeLoss", {}, _SCORES, 0.5),
    ]
    for kind, settings, predictions, expected in cases:
        metric = check.api.make(f"{kind}.new", **settings)
        check.sets(metric, kind, **settings)
        for labels in (_LABELS, classes):
            _update(check, metric, labels, predictions)
        check.each_close(kind, list(_values(check, metric).values()), [expected])


@scenario("MOD-18")
def global_scores_outlast_a_local_reset(check: Checker) -> None:
    api, call = check.api, check.session.call
    metric = api.make("Accuracy.new", output_names=["scores"])
    check.sets(metric, "EvalMetric", global_sum_metric=4.0, global_num_inst=4)
    outputs = {"scores": api.array(_SCORES), "other": api.array(_LABELS)}
    call("EvalMetric.update_dict", metric, label={"y": api.array(_LABELS)}, pred=outputs)
    call("EvalMetric.reset_local", metric)
    check.has(metric, "EvalMetric", num_inst=0, get_global_name_value=[["accuracy", 0.75]])
    if check.session.supports("dynamic_members"):
        check.has(metric, "EvalMetric", get_global=["accuracy", 0.75])
        check.equal("its class", call("EvalMetric.get_config", metric)["metric"], "Accuracy")
