"""Chooses the range of a quantized array from a histogram of its real values."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.inference import FloatsOnly
from mxloom_runtime.operators.pullback import Differentiable, Result, no_gradient

_SMOOTHING = 1e-4


def _distribution(counts: Array) -> Array:
    """The empty bins get a little of the others' weight, since a logarithm follows."""
    empty = counts == 0
    smoothed = np.where(empty, _SMOOTHING, counts - _SMOOTHING * empty.sum() / (~empty).sum())
    return np.asarray(smoothed / smoothed.sum())


def _divergence(counts: Array, first: int, levels: int) -> float:
    """What is lost by clipping to the bins from `first` on, and merging them into `levels`."""
    kept = counts[first : len(counts) - first].copy()
    clipped = kept.copy()
    clipped[0], clipped[-1] = counts[: first + 1].sum(), counts[-first - 1 :].sum()
    kept[0] = 0
    level = np.minimum(np.arange(len(kept)) // (len(kept) // levels), levels - 1)
    used = np.bincount(level, kept != 0, levels)
    merged = (np.bincount(level, kept, levels) / np.maximum(used, 1))[level] * (clipped != 0)
    if not merged.any():
        return np.inf
    before, after = _distribution(clipped), _distribution(merged)
    return float((before * np.log(before / after)).sum())


class CalibrateEntropy(FloatsOnly, Differentiable):
    def output_names(self) -> Sequence[str]:
        return ("threshold", "divergence")

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (counts, edges), levels = shapes, self.settings["num_quantized_bins"]
        if len(counts) != 1 or edges != (counts[0] + 1,) or counts[0] < levels | 1:
            raise MXNetError(f"needs at least {levels | 1} counts, and one more edge than counts")
        return [(1,), (1,)]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        counts, levels = inputs[0].astype(np.float64), self.settings["num_quantized_bins"]
        firsts = range((len(counts) - levels) // 2, -1, -1)
        losses = [_divergence(counts, first, levels) for first in firsts]
        best = int(np.argmin(losses))
        return [inputs[1][[len(counts) - firsts[best]]], np.array([losses[best]])], no_gradient
