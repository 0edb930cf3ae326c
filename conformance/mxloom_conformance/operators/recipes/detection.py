"""Boxes, anchors and regions."""

# One call a line reads better than a wrapped one.
# ruff: noqa: E501

from typing import Any

import numpy as np

from mxloom_conformance.operators.recipes.recipe import CUBE, FLAGS, call, forward, refused, within


def _boxes(*shape: int, seed: int = 0) -> Any:
    """Corner boxes inside the unit square, most of which overlap."""
    halves = (within(0, 0.5, *shape, 2, seed=seed), within(0.5, 1, *shape, 2, seed=seed + 1))
    return np.concatenate(halves, -1)


_ROWS = np.dstack([np.arange(12).reshape(2, 6) % 3 + 0.25, within(-0.25, 1, 2, 6), _boxes(2, 6)])
_ANCHORS = _boxes(1, 8)
_LABELS = np.dstack([[[1, 0, -1], [0, -1, -1]], _boxes(2, 3, seed=5)])
_LABELS[_LABELS[..., 0] < 0] = -1
_ROIS = [[1, 0.75, 1.25, 6.5, 5.5], [0, -2, 2.25, 3.25, 11], [0, 3, 3, 3.25, 3.125]]
_MAPS = (2, 2, 4, 5)
_PROPOSALS: dict[str, Any] = {"scales": (1.0, 2.0), "ratios": (0.5, 2.0), "feature_stride": 8, "rpn_min_size": 6, "rpn_post_nms_top_n": 6, "threshold": 0.4}  # fmt: skip

# fmt: off
RECIPES = [
    *(forward("_contrib_box_iou", _boxes(2, 2), _boxes(3) + 0.25, format=form) for form in ("corner", "center")),
    refused("_contrib_box_iou", (2, 3), (2, 4)),
    call("_contrib_box_nms", _ROWS, overlap_thresh=0.3),
    *(call("_contrib_box_nms", _ROWS, overlap_thresh=0.2, id_index=0, force_suppress=flag) for flag in FLAGS),
    forward("_contrib_box_nms", _ROWS - [0.25, 0, 0, 0, 0, 0], id_index=0, background_id=0),
    call("_contrib_box_nms", _ROWS[0], topk=2, valid_thresh=0.25),
    call("_contrib_box_nms", _ROWS[1][:, [2, 3, 4, 5, 1]], coord_start=0, score_index=4, overlap_thresh=0.3),
    *(forward("_contrib_box_nms", _ROWS, in_format=a, out_format=b) for a, b in (("corner", "center"), ("center", "corner"))),
    *(forward("_contrib_box_decode", (2, 3, 4), _boxes(1, 3), std0=0.5, std1=0.25, std3=0.75, clip=clip, format=form) for clip, form in ((-1.0, "center"), (0.5, "corner"))),
    forward("_contrib_box_encode", [[1, -1, 1]], [[1, 0, 0]], _boxes(1, 3), _boxes(1, 2), (4,), [0.5, 0.5, 2, 4]),
    *(forward("_contrib_bipartite_matching", CUBE, threshold=0.5, is_ascend=flag, topk=topk) for flag in FLAGS for topk in (-1, 1)),
    forward("_contrib_MultiBoxPrior", (1, 1, 2, 3), sizes=(0.5, 0.25), ratios=(2.0, 0.5)),
    forward("_contrib_MultiBoxPrior", (2, 1, 3, 2), sizes=(0.75,), clip=True, steps=(0.25, 0.5), offsets=(0.25, 0.75)),
    forward("_contrib_MultiBoxTarget", _ANCHORS, _LABELS, (2, 3, 8)),
    forward("_contrib_MultiBoxTarget", _ANCHORS, _LABELS, (2, 3, 8), overlap_threshold=0.7, negative_mining_ratio=2.0, negative_mining_thresh=0.6, ignore_label=-2.0, variances=(1.0, 0.5, 0.25, 2.0)),
    forward("_contrib_MultiBoxTarget", _ANCHORS, -np.ones((1, 1, 5)), (1, 3, 8)),
    *(forward("_contrib_MultiBoxDetection", within(0, 1, 2, 3, 8), (2, 32), _ANCHORS, threshold=0.5, nms_threshold=0.3, force_suppress=flag) for flag in FLAGS),
    forward("_contrib_MultiBoxDetection", within(0, 1, 1, 3, 8), (1, 32), _ANCHORS, nms_topk=3, clip=False, variances=(0.5, 0.25, 0.25, 0.5)),
    forward("_contrib_MultiBoxDetection", within(0, 1, 1, 3, 8), (1, 32), _ANCHORS, nms_threshold=0.0, background_id=1),
    *(call("ROIPooling", _MAPS, _ROIS, pooled_size=(2, 3), spatial_scale=scale) for scale in (0.5, 1.0)),
    refused("ROIPooling", _MAPS, (2, 4), pooled_size=(2, 2), spatial_scale=1.0),
    *(call("_contrib_ROIAlign", _MAPS, _ROIS, pooled_size=(2, 3), spatial_scale=0.75, sample_ratio=ratio, aligned=flag) for ratio in (-1, 2) for flag in FLAGS),
    call("_contrib_ROIAlign", (2, 4, 3, 3), _ROIS, pooled_size=(2, 1), spatial_scale=0.5, position_sensitive=True),
    *(call("_contrib_PSROIPooling", (2, 4, 3, 3), _ROIS, spatial_scale=0.5, output_dim=depth, pooled_size=2, group_size=groups) for depth, groups in ((1, 2), (4, 1))),
    *(
        forward(name, within(0, 1, count, 8, 2, 3), within(-0.5, 0.5, count, 16, 2, 3), [[16, 20, 1]] * count, output_score=flag, iou_loss=not flag, **_PROPOSALS)
        for name, count in (("_contrib_Proposal", 1), ("_contrib_MultiProposal", 2)) for flag in FLAGS
    ),
]
# fmt: on
