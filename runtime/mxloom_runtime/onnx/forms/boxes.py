"""Bounding boxes, and non-maximum suppression with MXNet's fixed output shape."""

from __future__ import annotations

import math

import numpy as np

from mxloom_runtime.onnx.site import NoFormError, Site
from mxloom_runtime.onnx.values import BOOL, FLOAT32, INT64, Size, Value, smaller


def halves(boxes: Value) -> tuple[Value, Value]:
    return boxes.slice(-1, 0, 2), boxes.slice(-1, 2, 4)


def as_corners(boxes: Value, form: str = "center") -> Value:
    center, sizes = halves(boxes)
    corners = boxes.graph.concat([center - sizes / 2, center + sizes / 2], -1)
    return boxes if form == "corner" else corners


def as_centers(boxes: Value, form: str = "corner") -> Value:
    low, high = halves(boxes)
    return boxes if form == "center" else boxes.graph.concat([(low + high) / 2, high - low], -1)


def decoded(offsets: Value, anchors: Value) -> Value:
    """The corner boxes at these offsets from center anchors."""
    (shift, growth), (center, sizes) = halves(offsets), halves(anchors)
    return as_corners(
        offsets.graph.concat([shift * sizes + center, growth.apply("Exp") * sizes], -1)
    )


def rows_at(rows: Value, order: Value) -> Value:
    """For each sample, its rows at these positions."""
    return rows.apply("GatherND", order.unsqueeze(2), batch_dims=1)


def to_front(chosen: Value) -> tuple[Value, Value]:
    """Sorts each sample's flags so that the true ones come first, and gives their positions."""
    flags, order = chosen.cast(FLOAT32).top(chosen.size(1), 1)
    return flags.cast(BOOL), order


def survivors(
    boxes: Value, valid: Value, classes: Value | None, threshold: float, most: Size | None = None
) -> Value:
    """Flags the valid corner boxes that no earlier survivor of their class overlaps too much."""
    if threshold < 0:
        raise NoFormError("a negative overlap threshold")
    graph, count = boxes.graph, valid.size(1)
    # ONNX would put swapped corners right, but to MXNet such a box is empty.
    low, high = halves(boxes.cast(FLOAT32))
    boxes = graph.concat([low, high.apply("Max", low)], -1)
    member = valid.unsqueeze(1)
    if classes:
        present = valid.where(classes, 0).cast(FLOAT32)
        member &= present.unsqueeze(1).equals(present.reshape([-1]).apply("Unique").unsqueeze(1))
    # Ranks in place of scores keep the order of ties.
    ranks = member.where((count - graph.range(count)).cast(FLOAT32), 0)
    selected = boxes.apply(
        "NonMaxSuppression",
        ranks,
        [most or count],
        np.array([min(threshold, 1)]),
        np.array([0.5]),
        dtype=INT64,
    )
    ones = graph.full([selected.size(0)], 1, INT64)
    zeros = graph.full([valid.size(0), count], 0, INT64)
    return zeros.apply("ScatterND", selected.take([0, 2], 1), ones).cast(BOOL)


def box_nms(at: Site, data: Value) -> Value:
    count, width = data.sizes[-2:]
    rows, start = data.reshape([-1, count, width]), at["coord_start"]
    scores, id_index = rows.take(at["score_index"], 2), at["id_index"]
    valid = scores > at["valid_thresh"]
    if id_index >= 0:
        valid &= ~rows.take(id_index, 2).equals(at["background_id"])
    considered = smaller(count, at["topk"]) if at["topk"] > 0 else count
    best, order = valid.where(scores, -math.inf).top(considered, 1)
    rows = rows_at(rows, order)
    boxes, by_class = rows.slice(2, start, start + 4), id_index >= 0 and not at["force_suppress"]
    classes = rows.take(id_index, 2).truncated() if by_class else None
    corners = as_corners(boxes, at["in_format"])
    kept, order = to_front(survivors(corners, best > -math.inf, classes, at["overlap_thresh"]))
    if at["in_format"] != at["out_format"]:
        boxes = corners if at["out_format"] == "corner" else as_centers(boxes)
        rows = at.graph.concat([rows.slice(2, 0, start), boxes, rows.slice(2, start + 4, None)], 2)
    output = kept.unsqueeze(2).where(rows_at(rows, order), -1)
    return output.pad([0, 0, 0], [0, count - considered, 0], -1).reshape(data.sizes)


def box_iou(at: Site, lhs: Value, rhs: Value) -> Value:
    def area(low: Value, high: Value) -> Value:
        sizes = (high - low).apply("Max", 0)
        return sizes.take(0, -1) * sizes.take(1, -1)

    a, b = halves(as_corners(lhs, at["format"]).reshape([-1, 1, 4]))
    c, d = halves(as_corners(rhs, at["format"]).reshape([-1, 4]))
    shared = area(a.apply("Max", c), b.apply("Min", d))
    table = (shared > 0).where(shared / (area(a, b) + area(c, d) - shared), 0)
    return table.reshape(lhs.sizes[:-1] + rhs.sizes[:-1])


def box_decode(at: Site, data: Value, anchors: Value) -> Value:
    offsets = data * np.array([at[f"std{n}"] for n in range(4)])
    if at["clip"] > 0:
        offsets = offsets.apply("Min", np.array([math.inf, math.inf, at["clip"], at["clip"]]))
    return decoded(offsets, as_centers(anchors, at["format"]))
