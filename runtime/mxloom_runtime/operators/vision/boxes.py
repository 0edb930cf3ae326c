"""Bounding boxes, whose last axis holds two corners, or a center and the two sizes."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.inference import FloatsOnly, require_rank
from mxloom_runtime.operators.pullback import Differentiable, Result, no_gradient


def as_corners(boxes: Array, form: str = "center") -> Array:
    if form == "corner":
        return boxes
    center, half = boxes[..., :2], boxes[..., 2:] / 2
    return np.concatenate([center - half, center + half], -1)


def as_centers(boxes: Array, form: str = "corner") -> Array:
    if form == "center":
        return boxes
    low, high = boxes[..., :2], boxes[..., 2:]
    return np.concatenate([(low + high) / 2, high - low], -1)


def overlap(first: Array, second: Array) -> Array:
    """The intersection over the union, of corner boxes that broadcast against each other."""

    def area(low: Array, high: Array) -> Array:
        sizes = np.maximum(high - low, 0)
        return np.asarray(sizes[..., 0] * sizes[..., 1])

    a, b, c, d = first[..., :2], first[..., 2:], second[..., :2], second[..., 2:]
    shared = area(np.maximum(a, c), np.minimum(b, d))
    return np.where(shared > 0, shared / (area(a, b) + area(c, d) - shared), 0)


def survivors(
    boxes: Array,
    classes: Array | None,
    threshold: float,
    beats: np.ufunc = np.greater,
    most: int | None = None,
) -> Array:
    """Non-maximum suppression: the boxes that no earlier kept box of their class overlaps."""
    kept, waiting = list[int](), np.arange(len(boxes))
    while waiting.size and len(kept) != most:
        first, waiting = waiting[0], waiting[1:]
        kept.append(first)
        suppressed = beats(overlap(boxes[first], boxes[waiting]), threshold)
        if classes is not None:
            suppressed &= classes[waiting] == classes[first]
        waiting = waiting[~suppressed]
    return np.array(kept, np.int64)


def encoded(boxes: Array, anchors: Array) -> Array:
    """The offsets of corner boxes from corner anchors."""
    boxes, anchors = as_centers(boxes), as_centers(anchors)
    shift, sizes = boxes[..., :2] - anchors[..., :2], anchors[..., 2:]
    return np.concatenate([shift / sizes, np.log(boxes[..., 2:] / sizes)], -1)


def decoded(offsets: Array, anchors: Array) -> Array:
    """The corner boxes at these offsets from center anchors."""
    sizes = anchors[..., 2:]
    centers = offsets[..., :2] * sizes + anchors[..., :2]
    return as_corners(np.concatenate([centers, np.exp(offsets[..., 2:]) * sizes], -1))


def greedy_pairs(scores: Array, floor: float, most: int) -> tuple[list[int], list[int]]:
    """Rows and columns, matched from the best score down while it is above `floor`."""
    scores = scores.astype(np.float64)
    rows: list[int] = []
    columns: list[int] = []
    while len(rows) < most and scores.max() > floor:
        row, column = divmod(int(scores.argmax()), scores.shape[1])
        rows.append(row)
        columns.append(column)
        scores[row] = scores[:, column] = -np.inf
    return rows, columns


def require_boxes(shape: Shape, name: str) -> None:
    if shape[-1] != 4:
        raise MXNetError(f"{name} needs 4 numbers for each box, but has shape ", shape)


class BoxIou(FloatsOnly, Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        for name, shape in zip(("lhs", "rhs"), shapes, strict=True):
            require_rank(shape, name, 2, or_more=True)
            require_boxes(shape, name)
        return [shapes[0][:-1] + shapes[1][:-1]]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        lhs, rhs = (as_corners(boxes, self.settings["format"]) for boxes in inputs)
        table = overlap(lhs.reshape(-1, 1, 4), rhs.reshape(-1, 4))
        return [table.reshape(lhs.shape[:-1] + rhs.shape[:-1])], no_gradient


class BoxNms(FloatsOnly, Differentiable):
    hidden_outputs = 1

    def output_names(self) -> Sequence[str]:
        return ("output0",)

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (data,), start = shapes, self.settings["coord_start"]
        require_rank(data, "data", 2, or_more=True)
        columns = [self.settings["score_index"], *range(start, start + 4)]
        columns += [self.settings["id_index"]] * (self.settings["id_index"] >= 0)
        if len(set(columns)) < len(columns) or max(columns) >= data[-1]:
            raise MXNetError("the score, box and class need separate places in the rows of ", data)
        return shapes

    def _kept(self, rows: Array, place: slice) -> Array:
        settings = self.settings
        scores, classes = rows[:, settings["score_index"]], rows[:, max(settings["id_index"], 0)]
        valid = scores > settings["valid_thresh"]
        if settings["id_index"] >= 0:
            valid &= classes != settings["background_id"]
        order = np.flatnonzero(valid)[np.argsort(-scores[valid], kind="stable")]
        order = order[: settings["topk"] if settings["topk"] > 0 else None]
        by_class = settings["id_index"] >= 0 and not settings["force_suppress"]
        boxes = as_corners(rows[order, place], settings["in_format"])
        return np.asarray(
            order[
                survivors(
                    boxes,
                    np.trunc(classes[order]) if by_class else None,
                    settings["overlap_thresh"],
                )
            ]
        )

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (data,), start = inputs, self.settings["coord_start"]
        samples, place = data.reshape(-1, *data.shape[-2:]), slice(start, start + 4)
        convert = as_corners if self.settings["out_format"] == "corner" else as_centers
        kept = [self._kept(rows, place) for rows in samples]
        output = np.full_like(samples, -1)
        for rows, target, chosen in zip(samples, output, kept, strict=True):
            target[: len(chosen)] = rows[chosen]
            target[: len(chosen), place] = convert(rows[chosen, place], self.settings["in_format"])

        def pullback(grad: Array) -> list[Array]:
            result = np.zeros_like(samples)
            for rows, target, chosen in zip(grad.reshape(samples.shape), result, kept, strict=True):
                target[chosen] = rows[: len(chosen)]
            return [result]

        return [output.reshape(data.shape)], pullback


class BoxDecode(FloatsOnly, Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        data, anchors = shapes
        require_rank(data, "data", 3)
        require_boxes(data, "data")
        if anchors != (1, *data[1:]):
            raise MXNetError("anchors: expected shape ", (1, *data[1:]), ", but got ", anchors)
        return [data]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        data, anchors = inputs
        offsets = data * np.array([self.settings[f"std{n}"] for n in range(4)], data.dtype)
        if self.settings["clip"] > 0:
            offsets[..., 2:] = np.minimum(offsets[..., 2:], self.settings["clip"])
        return [decoded(offsets, as_centers(anchors, self.settings["format"]))], no_gradient


class BoxEncode(FloatsOnly, Differentiable):
    def output_names(self) -> Sequence[str]:
        return ("output0", "output1")

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        samples, _, _, refs, _, _ = shapes
        require_rank(samples, "samples", 2)
        require_rank(refs, "refs", 3)
        wanted = (samples, samples, (*samples, 4), (samples[0], refs[1], 4), (4,), (4,))
        for shape, expected in zip(shapes, wanted, strict=True):
            if shape != expected:
                raise MXNetError("expected shape ", expected, ", but got ", shape)
        return [wanted[2]] * 2

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        samples, matches, anchors, refs, means, stds = inputs
        chosen = matches.astype(np.int64).clip(0, refs.shape[1] - 1)[..., None]
        offsets = (encoded(np.take_along_axis(refs, chosen, 1), anchors) - means) / stds
        positive = np.broadcast_to(samples[..., None] > 0.5, offsets.shape)
        return [np.where(positive, offsets, 0), positive], no_gradient


class BipartiteMatching(FloatsOnly, Differentiable):
    def output_names(self) -> Sequence[str]:
        return ("output0", "output1")

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (data,) = shapes
        require_rank(data, "data", 2, or_more=True)
        return [data[:-1], data[:-2] + data[-1:]]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (data,), topk = inputs, self.settings["topk"]
        sign = -1 if self.settings["is_ascend"] else 1
        of_rows, of_columns = (np.full(shape, -1) for shape in self.output_shapes(data.shape))
        for sample in np.ndindex(data.shape[:-2]):
            # As in MXNet, a limit lets one more pair through.
            most = topk + 1 if topk > 0 else data.shape[-1]
            rows, columns = greedy_pairs(
                sign * data[sample], sign * self.settings["threshold"], most
            )
            of_rows[sample][rows], of_columns[sample][columns] = columns, rows
        return [of_rows, of_columns], no_gradient
