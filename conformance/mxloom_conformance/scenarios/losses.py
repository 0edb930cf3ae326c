"""Gluon's losses, against NumPy."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.scenarios.registry import scenario

_PRED = np.array([[0.5, -1.0, 2.0], [1.5, 0.25, -0.5]])
_SIGNS = np.array([[1.0, 1.0, -1.0], [-1.0, 1.0, -1.0]])
_WEIGHTS = np.array([[2.0], [0.5]])


def _log_softmax(x: Any) -> Any:
    return x - np.log(np.exp(x).sum(-1, keepdims=True))


def _measured(check: Checker, name: str, inputs: list[Any], **settings: object) -> object:
    loss = check.api.make(f"{name}.new", **settings)
    arrays = [check.api.array(each) for each in inputs]
    if check.session.supports("static_members"):
        pred, label, *more = arrays
        return check.session.call("LossBlock.measure", loss, pred=pred, label=label, more=more)
    check.session.require("dynamic_members")
    return check.session.call("Block.invoke", loss, args=arrays)


@scenario("LIB-2")
def losses_are_weighted_means(check: Checker) -> None:
    distance, shortfall = np.abs(_PRED - _SIGNS), np.maximum(1 - _PRED * _SIGNS, 0)
    logistic, logs = np.log1p(np.exp(-_PRED * _SIGNS)), _log_softmax(_PRED)
    target = np.exp(_log_softmax(_SIGNS))
    cases: list[tuple[str, Any, Any]] = [
        ("L2Loss", _SIGNS, distance**2 / 2),
        ("L1Loss", _SIGNS, distance),
        ("HuberLoss", _SIGNS, np.where(distance > 1, distance - 0.5, distance**2 / 2)),
        ("HingeLoss", _SIGNS, shortfall),
        ("SquaredHingeLoss", _SIGNS, shortfall**2),
        ("LogisticLoss", _SIGNS, logistic),
        ("SigmoidBinaryCrossEntropyLoss", _SIGNS > 0, logistic),
        ("SoftmaxCrossEntropyLoss", [2, 0], -logs[[[0], [1]], [[2], [0]]]),
        ("KLDivLoss", target, (target * (np.log(target) - _PRED)).sum(1, keepdims=True)),
    ]
    for name, label, each in cases:
        found = _measured(check, name, [_PRED, label, _WEIGHTS], weight=3.0)
        check.close(name, found, (3 * _WEIGHTS * each).mean(1))
    across = _measured(check, "L1Loss", [_PRED, _SIGNS], batch_axis=1)
    check.close("L1Loss with the samples on another axis", across, distance.mean(0))
    base = check.api.make("LossBlock.new", weight=0.5, batch_axis=0)
    check.has(base, "LossBlock", weight=0.5)
    if check.session.supports("dynamic_members"):
        check.has(base, "LossBlock", batch_axis=0)


@scenario("LIB-2")
def losses_compare_whole_samples(check: Checker) -> None:
    near, far = ((_PRED - _SIGNS) ** 2).sum(1), (_PRED**2).sum(1)
    cosine = (_PRED * _SIGNS).sum(1) / np.sqrt(3 * far)
    logs = _log_softmax(-((_PRED[:, None] - _SIGNS) ** 2).sum(2))
    smoothed = np.array([[0.7, 0.3], [0.3, 0.7]])
    first, second = np.exp(_log_softmax(_PRED))
    spellings = first[0] * second[0] + first[0] * second[2] + first[2] * second[0]
    cases: list[tuple[str, list[Any], Any]] = [
        ("TripletLoss", [_PRED, _SIGNS, 0 * _PRED], np.maximum(near - far + 1, 0)),
        ("PoissonNLLLoss", [_PRED, _SIGNS + 1], [(np.exp(_PRED) - (_SIGNS + 1) * _PRED).mean()]),
        ("CosineEmbeddingLoss", [_PRED, _SIGNS, [1, -1]], [[1 - cosine[0]], [max(cosine[1], 0)]]),
        ("SDMLLoss", [_PRED, _SIGNS], (smoothed * (np.log(smoothed) - logs)).sum(1)),
        ("CTCLoss", [_PRED[None], [[0, -1]]], [-np.log(spellings)]),
    ]
    for name, inputs, expected in cases:
        check.close(name, _measured(check, name, inputs), expected)
