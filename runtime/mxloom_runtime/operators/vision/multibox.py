"""The anchors, training targets and detections of single-shot detectors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.inference import FloatsOnly, require_rank
from mxloom_runtime.operators.nn.softmax import softmax
from mxloom_runtime.operators.pullback import Differentiable, Result, no_gradient
from mxloom_runtime.operators.vision import boxes

_LEAST_OVERLAP = 1e-6


def _require_entries(settings: Mapping[str, Any], name: str, count: int) -> None:
    if len(settings[name]) != count:
        raise MXNetError(f"{name} needs {count} entries, but has {len(settings[name])}")


def _anchor_count(anchor: Shape, scores: Shape, settings: Mapping[str, Any]) -> int:
    _require_entries(settings, "variances", 4)
    require_rank(scores, "the class scores", 3)
    if anchor != (1, scores[2], 4):
        raise MXNetError("anchor: expected shape ", (1, scores[2], 4), ", but got ", anchor)
    return scores[2]


class MultiBoxPrior(FloatsOnly, Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (data,), sizes, ratios = shapes, self.settings["sizes"], self.settings["ratios"]
        require_rank(data, "data", 4, or_more=True)
        _require_entries(self.settings, "steps", 2)
        _require_entries(self.settings, "offsets", 2)
        if not (sizes and ratios):
            raise MXNetError("needs at least one size and one ratio")
        return [(1, data[2] * data[3] * (len(sizes) + len(ratios) - 1), 4)]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        settings, (height, width) = self.settings, inputs[0].shape[2:4]
        sizes, ratios = settings["sizes"], settings["ratios"]
        size = np.array([*sizes, *sizes[:1] * (len(ratios) - 1)])
        stretch = np.sqrt([*ratios[:1] * len(sizes), *ratios[1:]])
        steps = settings["steps"] if min(settings["steps"]) > 0 else (1 / height, 1 / width)
        anchors = np.empty((height, width, len(size), 4))
        anchors[..., 0] = (np.arange(width)[:, None] + settings["offsets"][1]) * steps[1]
        anchors[..., 1] = (np.arange(height)[:, None, None] + settings["offsets"][0]) * steps[0]
        anchors[..., 2], anchors[..., 3] = size * stretch * height / width, size / stretch
        corners = boxes.as_corners(anchors).reshape(1, -1, 4)
        return [corners.clip(0, 1) if settings["clip"] else corners], no_gradient


class MultiBoxTarget(FloatsOnly, Differentiable):
    def output_names(self) -> Sequence[str]:
        return ("loc_target", "loc_mask", "cls_target")

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        anchor, label, scores = shapes
        count = _anchor_count(anchor, scores, self.settings)
        if len(label) != 3 or label[0] != scores[0] or label[2] < 5:
            raise MXNetError("label needs a class and a box in each row, but has shape ", label)
        return [(label[0], 4 * count), (label[0], 4 * count), (label[0], count)]

    def _matches(self, overlaps: Array) -> Array:
        """The object of each anchor, or -1. Every object first gets its best anchor."""
        threshold = self.settings["overlap_threshold"]
        matches = np.where((threshold > 0) & (overlaps.max(1) > threshold), overlaps.argmax(1), -1)
        anchors, objects = boxes.greedy_pairs(overlaps, _LEAST_OVERLAP, overlaps.shape[1])
        matches[anchors] = objects
        return matches

    def _negatives(self, positive: Array, overlaps: Array, scores: Array) -> Array:
        """With hard negative mining, the anchors that look least like background."""
        ratio = self.settings["negative_mining_ratio"]
        if ratio <= 0:
            return np.flatnonzero(~positive)
        far = np.flatnonzero(
            ~positive & (overlaps.max(1) < self.settings["negative_mining_thresh"])
        )
        hardest = np.argsort(softmax(scores, 0)[0, far], kind="stable")
        return far[hardest[: int(positive.sum() * ratio)]]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (anchors,), labels, scores = inputs
        offsets, masks = np.zeros((2, len(labels), *anchors.shape))
        classes = np.full((len(labels), len(anchors)), self.settings["ignore_label"], float)
        for sample, label in enumerate(labels):
            objects = label[np.logical_and.accumulate(label[:, 0] != -1)]
            if not len(objects):
                continue
            overlaps = boxes.overlap(anchors[:, None], objects[:, 1:5])
            matches = self._matches(overlaps)
            positive = matches >= 0
            found = objects[matches[positive]]
            classes[sample, self._negatives(positive, overlaps, scores[sample])] = 0
            classes[sample, positive], masks[sample, positive] = found[:, 0] + 1, 1
            offsets[sample, positive] = boxes.encoded(found[:, 1:5], anchors[positive])
        offsets /= self.settings["variances"]
        flat = (len(labels), -1)
        return [offsets.reshape(flat), masks.reshape(flat), classes], no_gradient


class MultiBoxDetection(FloatsOnly, Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        scores, offsets, anchor = shapes
        count = _anchor_count(anchor, scores, self.settings)
        if scores[1] < 2:
            raise MXNetError("cls_prob needs a class besides the background, but is ", scores)
        if offsets != (wanted := (scores[0], 4 * count)):
            raise MXNetError("loc_pred: expected shape ", wanted, ", but got ", offsets)
        return [(scores[0], count, 6)]

    def _suppress(self, rows: Array) -> None:
        """Sorts the best rows to the front, and gives all but the survivors the class -1."""
        settings = self.settings
        order = np.argsort(-rows[:, 1], kind="stable")
        best = rows[order[: settings["nms_topk"] if settings["nms_topk"] > 0 else None]]
        classes = None if settings["force_suppress"] else best[:, 0]
        kept = boxes.survivors(best[:, 2:], classes, settings["nms_threshold"], np.greater_equal)
        rows[: len(best)] = best
        rows[:, 0] = -1
        rows[kept, 0] = best[kept, 0]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (scores, offsets, anchors), settings = inputs, self.settings
        offsets = offsets.reshape(len(scores), -1, 4) * np.array(
            settings["variances"], scores.dtype
        )
        found = boxes.decoded(offsets, boxes.as_centers(anchors))
        found = found.clip(0, 1) if settings["clip"] else found
        table = np.dstack([scores[:, 1:].argmax(1), scores[:, 1:].max(1), found])
        output = np.full(table.shape, -1, scores.dtype)
        for rows, target in zip(table.astype(scores.dtype), output, strict=True):
            rows = rows[rows[:, 1] >= settings["threshold"]]
            if 0 < settings["nms_threshold"] <= 1:
                self._suppress(rows)
            target[: len(rows)] = rows
        return [output], no_gradient
