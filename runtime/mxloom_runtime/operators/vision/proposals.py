"""The region proposals of two-stage detectors. A box includes the pixels at both corners."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import (
    Shapes,
    is_complete,
    unify,
)
from mxloom_runtime.operators.inference import (
    FloatsOnly,
    expect,
    replaced,
    require_rank,
)
from mxloom_runtime.operators.pullback import Differentiable, Result, no_gradient
from mxloom_runtime.operators.vision import boxes

_FAR_CORNER = np.array([0, 0, 1, 1], np.float32)
"""Turns such a box into one whose corners lie between pixels."""


class Proposal(FloatsOnly, Differentiable):
    has_gradient = False

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.hidden_outputs = int(not settings["output_score"])

    def output_names(self) -> Sequence[str]:
        return ("output",) if self.hidden_outputs else ("output", "score")

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if is_complete(scores := inputs[0]):
            require_rank(scores, "cls_prob", 4)
            count = len(self.settings["scales"]) * len(self.settings["ratios"])
            if not count:
                raise MXNetError("needs at least one scale and one ratio")
            expect(inputs, 0, replaced(scores, 1, 2 * count), "cls_prob")
            expect(inputs, 1, replaced(scores, 1, 4 * count), "bbox_pred")
            expect(inputs, 2, (scores[0], 3), "im_info")
            for position, width in enumerate((5, 1)[: len(outputs)]):
                unify(outputs, position, (scores[0] * self.settings["rpn_post_nms_top_n"], width))

    def anchors(self, height: int, width: int) -> Array:
        """Center boxes, as (row, column, anchor, 4)."""
        stride, ratios = self.settings["feature_stride"], np.array(self.settings["ratios"])
        wide = np.floor(np.sqrt(np.floor(stride * stride / ratios)) + 0.5)
        sizes = np.stack([wide, np.floor(wide * ratios + 0.5)], -1)
        sizes = (sizes[:, None] * np.array(self.settings["scales"])[:, None]).reshape(-1, 2)
        centers = (np.moveaxis(np.indices((height, width))[::-1], 0, -1) + 0.5) * stride
        return np.concatenate(np.broadcast_arrays(centers[:, :, None], sizes), -1)

    def _propose(self, scores: Array, offsets: Array, info: Array) -> tuple[Array, Array]:
        settings, anchors = self.settings, self.anchors(*scores.shape[1:]).astype(scores.dtype)
        scores = np.moveaxis(scores[len(scores) // 2 :], 0, -1).copy()
        offsets = np.moveaxis(offsets, 0, -1).reshape(anchors.shape)
        if settings["iou_loss"]:
            found = boxes.as_corners(anchors) + offsets
        else:
            found = boxes.decoded(offsets, anchors)
        found = (found - _FAR_CORNER).clip(0, np.tile(info[1::-1], 2) - 1).reshape(-1, 4)
        rows, columns = (int(size / settings["feature_stride"]) for size in info[:2])
        scores[rows:] = scores[:, columns:] = -1
        scores, least = scores.ravel(), settings["rpn_min_size"] * info[2]
        small = (found[:, 2:] - found[:, :2] + 1 < least).any(1)
        found[small] += (_FAR_CORNER - 0.5) * least
        scores[small] = -1
        most = settings["rpn_pre_nms_top_n"]
        order = np.argsort(-scores, kind="stable")[: most if most > 0 else None]
        best, count = found[order] + _FAR_CORNER, settings["rpn_post_nms_top_n"]
        kept = np.resize(
            order[boxes.survivors(best, None, settings["threshold"], most=count)], count
        )
        return found[kept], scores[kept]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        if not (np.isfinite(inputs[2]) & (inputs[2] > 0)).all():
            raise MXNetError("the sizes and scales in im_info must be finite and above 0")
        found, scores = zip(*map(self._propose, *inputs), strict=True)
        samples = np.arange(len(found)).repeat(len(found[0]))
        rois = np.column_stack([samples, np.vstack(found)])
        return [rois, np.concatenate(scores)[:, None]], no_gradient
