"""Losses. Most give one value for each sample: the mean over its other axes."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, ClassVar

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadTypeError, BadValueError
from mxloom_runtime.training.gluon.hybrid import HybridBlock
from mxloom_runtime.training.gluon.terms import Term

_TINY = 1e-12


class Loss(HybridBlock):
    _formula: Callable[..., Term]
    """Its signature says which inputs the loss takes."""

    def __init__(self, weight: float | None, batch_axis: int, **common: Any) -> None:
        super().__init__(**common)
        self.weight, self.batch_axis = weight, batch_axis

    def _summary(self) -> str:
        return f"batch_axis={self.batch_axis}, w={self.weight}"

    def measure(self, pred: NDArray, label: NDArray, more: Sequence[NDArray]) -> Any:
        return self.single(self.invoke([pred, label, *more]))

    def hybrid_forward(self, F: str, args: Sequence[Any], params: Mapping[str, Any]) -> Any:  # noqa: N803
        """An override may pass the inputs on by name."""
        if params and hasattr(self, "_formula"):
            rest = _inputs_of(type(self)._formula)[len(args) :]
            for unknown in params.keys() - {*(e.name for e in rest), *self.registered_parameters}:
                raise BadTypeError(f"'{self.name}' has no further input '{unknown}'")
            defaults = {each.name: each.default for each in rest if each.default is not each.empty}
            args = [*args, *(params.get(each.name, defaults.get(each.name)) for each in rest)]
        return self.compute(args, params)

    def compute(self, args: Sequence[Any], params: Mapping[str, Any]) -> Any:
        if not hasattr(self, "_formula"):
            return super().compute(args, params)
        inputs = _inputs_of(type(self)._formula)
        if not sum(each.default is each.empty for each in inputs) <= len(args) <= len(inputs):
            names = ", ".join(each.name for each in inputs)
            raise BadTypeError(f"'{self.name}' takes {names}, but was given {len(args)} inputs")
        return self._formula(*map(_operand, inputs, args)).value

    def _weighted(self, loss: Term, sample_weight: Term | None) -> Term:
        if sample_weight:
            loss = loss.apply("broadcast_mul", sample_weight)
        return loss if self.weight is None else loss * self.weight

    def _per_sample(self, loss: Term, sample_weight: Term | None) -> Term:
        weighted = self._weighted(loss, sample_weight)
        return weighted.apply("mean", axis=self.batch_axis, exclude=True)


@cache
def _inputs_of(formula: Callable[..., Term]) -> list[inspect.Parameter]:
    return list(inspect.signature(formula).parameters.values())[1:]


def _operand(declared: inspect.Parameter, value: Any) -> Any:
    if value is None and declared.default is None:
        return None
    if isinstance(declared.default, float) and isinstance(value, int | float):
        return value
    return Term(value)


def _softplus_of_negated(x: Term) -> Term:
    """log(1 + exp(-x)), in a form that cannot overflow."""
    return (-x).apply("relu") + (-x.apply("abs")).apply("Activation", act_type="softrelu")


def _entropy_of_logits(logits: Term, label: Term) -> Term:
    tail = (-logits.apply("abs")).apply("Activation", act_type="softrelu")
    return logits.apply("relu") - logits * label + tail


class _Elementwise(Loss):
    """Compares each prediction with its label, which may have another shape of the same size."""

    def _formula(self, pred: Term, label: Term, sample_weight: Term | None = None) -> Term:
        return self._per_sample(self._of(pred, label.apply("reshape_like", pred)), sample_weight)

    def _of(self, pred: Term, label: Term) -> Term:
        raise NotImplementedError


class L2Loss(_Elementwise):
    def _of(self, pred: Term, label: Term) -> Term:
        return (label - pred).apply("square") * 0.5


class L1Loss(_Elementwise):
    def _of(self, pred: Term, label: Term) -> Term:
        return (label - pred).apply("abs")


class HuberLoss(_Elementwise):
    _fields = ("_rho",)

    def __init__(self, rho: float, **common: Any) -> None:
        super().__init__(**common)
        if rho <= 0:
            raise BadValueError(f"rho must be above 0, not {rho}")
        self._rho = rho

    def _of(self, pred: Term, label: Term) -> Term:
        distance = (label - pred).apply("abs")
        linear, quadratic = distance - self._rho / 2, distance.apply("square") / (2 * self._rho)
        return distance.combine("greater", self._rho).apply("where", linear, quadratic)


class HingeLoss(_Elementwise):
    _fields = ("_margin",)

    def __init__(self, margin: float, **common: Any) -> None:
        super().__init__(**common)
        self._margin = margin

    def _of(self, pred: Term, label: Term) -> Term:
        return (self._margin - pred * label).apply("relu")


class SquaredHingeLoss(HingeLoss):
    def _of(self, pred: Term, label: Term) -> Term:
        return super()._of(pred, label).apply("square")


class LogisticLoss(_Elementwise):
    _fields = ("_label_format",)

    def __init__(self, label_format: str, **common: Any) -> None:
        super().__init__(**common)
        self._label_format = label_format

    def _of(self, pred: Term, label: Term) -> Term:
        is_signed = self._label_format == "signed"
        return _entropy_of_logits(pred, (label + 1) / 2 if is_signed else label)


class SigmoidBinaryCrossEntropyLoss(Loss):
    _fields = ("_from_sigmoid",)

    def __init__(self, from_sigmoid: bool, **common: Any) -> None:
        super().__init__(**common)
        self._from_sigmoid = from_sigmoid

    def _formula(
        self,
        pred: Term,
        label: Term,
        sample_weight: Term | None = None,
        pos_weight: Term | None = None,
    ) -> Term:
        label = label.apply("reshape_like", pred)
        positive = label.apply("broadcast_mul", pos_weight) if pos_weight else label
        if self._from_sigmoid:
            hit, miss = ((p + _TINY).apply("log") for p in (pred, 1 - pred))
            loss = -(hit * positive + miss * (1 - label))
        elif pos_weight:
            loss = pred * (1 - label) + _softplus_of_negated(pred) * (positive + 1 - label)
        else:
            loss = _entropy_of_logits(pred, label)
        return self._per_sample(loss, sample_weight)


class _OverClasses(Loss):
    _fields: ClassVar[tuple[str, ...]] = ("_axis", "_from_logits")

    def __init__(self, axis: int, from_logits: bool, **common: Any) -> None:
        super().__init__(**common)
        self._axis, self._from_logits = axis, from_logits

    def _logarithms(self, pred: Term) -> Term:
        # To MXNet, `from_logits` means that these are log-probabilities already.
        return pred if self._from_logits else pred.apply("log_softmax", axis=self._axis)


class SoftmaxCrossEntropyLoss(_OverClasses):
    _fields = ("_sparse_label",)

    def __init__(self, sparse_label: bool, **rest: Any) -> None:
        super().__init__(**rest)
        self._sparse_label = sparse_label

    def _formula(self, pred: Term, label: Term, sample_weight: Term | None = None) -> Term:
        logs = self._logarithms(pred)
        if self._sparse_label:
            chosen = logs.apply("pick", label, axis=self._axis, keepdims=True)
        else:
            chosen = (logs * label.apply("reshape_like", logs)).apply(
                "sum", axis=self._axis, keepdims=True
            )
        return self._per_sample(-chosen, sample_weight)


def _divergence(logs: Term, label: Term) -> Term:
    return label * ((label + _TINY).apply("log") - logs)


class KLDivLoss(_OverClasses):
    def _formula(self, pred: Term, label: Term, sample_weight: Term | None = None) -> Term:
        loss = self._weighted(_divergence(self._logarithms(pred), label), sample_weight)
        return loss.apply("sum", axis=self.batch_axis, exclude=True)


class CTCLoss(Loss):
    _fields = ("_layout", "_label_layout")

    def __init__(self, layout: str, label_layout: str, **common: Any) -> None:
        super().__init__(batch_axis=label_layout.index("N"), **common)
        self._layout, self._label_layout = layout, label_layout

    def _formula(
        self,
        pred: Term,
        label: Term,
        pred_lengths: Term | None = None,
        label_lengths: Term | None = None,
        sample_weight: Term | None = None,
    ) -> Term:
        loss = (pred.apply("SwapAxis", dim1=0, dim2=1) if self._layout == "NTC" else pred).apply(
            "CTCLoss",
            label.apply("SwapAxis", dim1=0, dim2=1) if self.batch_axis else label,
            *filter(None, (pred_lengths, label_lengths)),
            use_data_lengths=bool(pred_lengths),
            use_label_lengths=bool(label_lengths),
            blank_label="last",
        )
        return self._weighted(loss, sample_weight)


class TripletLoss(Loss):
    _fields = ("_margin",)

    def __init__(self, margin: float, **common: Any) -> None:
        super().__init__(**common)
        self._margin = margin

    def _formula(self, pred: Term, positive: Term, negative: Term) -> Term:
        near, far = (
            (other.apply("reshape_like", pred) - pred).apply("square")
            for other in (positive, negative)
        )
        excess = (near - far).apply("sum", axis=self.batch_axis, exclude=True)
        return self._weighted((excess + self._margin).apply("relu"), None)


class PoissonNLLLoss(Loss):
    _fields = ("_from_logits", "_compute_full")

    def __init__(self, from_logits: bool, compute_full: bool, **common: Any) -> None:
        super().__init__(**common)
        self._from_logits, self._compute_full = from_logits, compute_full

    def _formula(
        self, pred: Term, target: Term, sample_weight: Term | None = None, epsilon: float = 1e-8
    ) -> Term:
        target = target.apply("reshape_like", pred)
        if self._from_logits:
            loss = pred.apply("exp") - target * pred
        else:
            loss = pred - target * (pred + epsilon).apply("log")
        if self._compute_full:
            # Stirling's log(n!), for counts above 1. Clamping to 1 avoids log(0) for the others.
            n = target.combine("maximum", 1)
            stirling = n * n.apply("log") - n + 0.5 * (2 * math.pi * n).apply("log")
            loss = loss + stirling * target.combine("greater", 1)
        return self._weighted(loss, sample_weight).apply("mean")


class CosineEmbeddingLoss(Loss):
    _fields = ("_margin",)

    def __init__(self, margin: float, **common: Any) -> None:
        super().__init__(**common)
        self._margin = margin

    def _formula(
        self, input1: Term, input2: Term, label: Term, sample_weight: Term | None = None
    ) -> Term:
        def column(term: Term) -> Term:
            return term.apply("Reshape", shape=(-1, 1))

        input1 = input1.apply("reshape_like", input2)
        lengths = input1.apply("norm", axis=-1) * input2.apply("norm", axis=-1)
        cosine = column((input1 * input2).apply("sum", axis=-1) / lengths.combine("maximum", _TINY))
        alike, unlike = (column(label).combine("equal", sign) for sign in (1, -1))
        loss = alike * (1 - cosine) + (unlike * (cosine - self._margin)).combine("maximum", 0)
        return self._weighted(loss, sample_weight)


class SDMLLoss(Loss):
    def __init__(self, smoothing_parameter: float, **common: Any) -> None:
        super().__init__(**common)
        self._smoothing = smoothing_parameter

    def _formula(self, x1: Term, x2: Term) -> Term:
        pairs = x1.apply("expand_dims", axis=1).apply(
            "broadcast_sub", x2.apply("expand_dims", axis=0)
        )
        logs = (-pairs.apply("square").apply("sum", axis=2)).apply("log_softmax", axis=1)
        # Derived from the inputs, so that the graph needs no batch size.
        ones = logs.apply("BlockGrad").apply("ones_like")
        matching = ones.apply("sum", axis=1).apply("ones_like").apply("diag")
        others = (1 - matching).apply("broadcast_div", ones.apply("sum", axis=1, keepdims=True) - 1)
        label = matching * (1 - self._smoothing) + others * self._smoothing
        return _divergence(logs, label).apply("sum", axis=1)
