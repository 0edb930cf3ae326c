"""The anchors and detections of single-shot detectors, and the proposals of two-stage ones."""

from __future__ import annotations

import math

import numpy as np

from mxloom_runtime.onnx.forms import boxes
from mxloom_runtime.onnx.site import Site
from mxloom_runtime.onnx.values import FLOAT32, INT64, Size, Value, smaller

_FAR_CORNER = np.array([0, 0, 1, 1])


def _grid(at: Site, height: Size, width: Size) -> Value:
    """Each cell's x, y, x and y, as (row, column, 1, 4)."""
    across = at.graph.range(width, at.dtype).reshape([1, -1, 1, 1]) * np.array([1, 0, 1, 0])
    return across + at.graph.range(height, at.dtype).reshape([-1, 1, 1, 1]) * np.array([0, 1, 0, 1])


def multibox_prior(at: Site, data: Value) -> Value:
    sizes, ratios, graph = at["sizes"], at["ratios"], at.graph
    size = np.array([*sizes, *sizes[:1] * (len(ratios) - 1)])
    stretch = np.sqrt([*ratios[:1] * len(sizes), *ratios[1:]])
    height, width = data.sizes[2:4]
    cells = graph.vector([width, height] * 2).cast(at.dtype)
    steps = np.tile(at["steps"][::-1], 2) if min(at["steps"]) > 0 else 1 / cells
    centers = (_grid(at, height, width) + np.tile(at["offsets"][::-1], 2)) * steps
    reach = np.tile(np.stack([size * stretch, size / stretch], 1), 2) * (_FAR_CORNER - 0.5)
    corners = (centers + graph.number(height, at.dtype) / cells * reach).reshape([1, -1, 4])
    return corners.clip(0, 1) if at["clip"] else corners


def multibox_detection(at: Site, scores: Value, offsets: Value, anchors: Value) -> Value:
    graph, count = at.graph, scores.size(2)
    offsets = offsets.reshape([0, -1, 4]) * np.array(at["variances"])
    found = boxes.decoded(offsets, boxes.as_centers(anchors))
    objects = scores.slice(1, 1, None)
    best = objects.reduce("Max", [1], keep=False)
    classes = objects.apply("ArgMax", dtype=INT64, axis=1, keepdims=0).cast(at.dtype)
    columns = [classes.unsqueeze(2), best.unsqueeze(2), found.clip(0, 1) if at["clip"] else found]
    table, passes = graph.concat(columns, 2), best >= at["threshold"]
    valid, order = boxes.to_front(passes)
    if not 0 < at["nms_threshold"] <= 1:
        return valid.unsqueeze(2).where(boxes.rows_at(table, order), -1)
    # Only the best rows are sorted. The others stay in their places, and lose their class.
    considered = graph.range(count) < (at["nms_topk"] if at["nms_topk"] > 0 else count)
    rows = boxes.rows_at(
        table, considered.where(passes.where(best, -math.inf).top(count, 1)[1], order)
    )
    classes = rows.take(0, 2)
    # An overlap that equals this threshold suppresses too.
    threshold = float(np.nextafter(np.float32(at["nms_threshold"]), np.float32(0)))
    kept = boxes.survivors(
        rows.slice(2, 2, None),
        valid & considered,
        None if at["force_suppress"] else classes,
        threshold,
    )
    rows = graph.concat([kept.where(classes, -1).unsqueeze(2), rows.slice(2, 1, None)], 2)
    return valid.unsqueeze(2).where(rows, -1)


def _candidates(at: Site, scores: Value, offsets: Value, info: Value) -> tuple[Value, Value]:
    """Each anchor's box, which includes the pixels at both corners, and its score."""
    stride, first_cell = at["feature_stride"], at.kernel.anchors(1, 1)[0, 0]
    grid, count = _grid(at, *scores.sizes[2:]), len(first_cell)
    anchors = grid * np.array([stride, stride, 0, 0]) + first_cell
    offsets = offsets.transpose(0, 2, 3, 1).reshape([0, 0, 0, count, 4])
    found = (
        boxes.as_corners(anchors) + offsets if at["iou_loss"] else boxes.decoded(offsets, anchors)
    )
    image = info.take([1, 0, 1, 0], 1).unsqueeze(1, 2, 3)
    found = (found - _FAR_CORNER).clip(0, image - 1)
    least = info.take([2], 1).unsqueeze(1, 2, 3) * at["rpn_min_size"]
    low, high = boxes.halves(found)

    def either(flags: Value) -> Value:
        return flags.cast(FLOAT32).reduce("Max", [4], keep=False) > 0

    small, outside = either(high - low + 1 < least), either(grid >= (image / stride).truncated())
    found = small.unsqueeze(4).where(found + least * (_FAR_CORNER - 0.5), found)
    scores = (small | outside).where(-1, scores.slice(1, count, None).transpose(0, 2, 3, 1))
    return found.reshape([0, -1, 4]), scores.reshape([0, -1])


def proposal(at: Site, scores: Value, offsets: Value, info: Value) -> list[Value]:
    graph, batch = at.graph, scores.size(0)
    found, scores = _candidates(at, scores, offsets, info)
    most, wanted = at["rpn_pre_nms_top_n"], at["rpn_post_nms_top_n"]
    scores, order = scores.top(smaller(scores.size(1), most) if most > 0 else scores.size(1), 1)
    found = boxes.rows_at(found, order)
    kept, order = boxes.to_front(
        boxes.survivors(found + _FAR_CORNER, order >= 0, None, at["threshold"], wanted)
    )
    # Too few survivors are repeated.
    repeated = graph.range(wanted) % kept.cast(INT64).reduce("Sum", [1])
    order = order.apply("GatherElements", repeated, axis=1)
    samples = graph.range(batch, at.dtype).reshape([-1, 1, 1]).expand([1, wanted, 1])
    rois = graph.concat([samples, boxes.rows_at(found, order)], 2).reshape([-1, 5])
    return [rois, scores.apply("GatherElements", order, axis=1).reshape([-1, 1])]
