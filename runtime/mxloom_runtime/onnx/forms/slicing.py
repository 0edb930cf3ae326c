"""Operators that cut blocks out of an array, or join arrays."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from mxloom_runtime.onnx.site import Site
from mxloom_runtime.onnx.values import Size, Value, product, smaller


def by_settings(at: Site, data: Value) -> Value:
    for axis, cut in enumerate(at.kernel.slices(data.sample)):
        data = data.slice(axis, cut.start, cut.stop, cut.step or 1)
    return data


def slice_like(at: Site, data: Value, like: Value) -> Value:
    rank = data.rank
    for axis in at["axes"] or range(rank):
        data = data.slice(axis % rank, 0, like.size(axis % rank))
    return data


def crop(at: Site, data: Value, like: Value | None = None) -> Value:
    output = data
    for axis, size, offset in zip(
        (2, 3), like.sizes[2:] if like else at["h_w"], at["offset"], strict=True
    ):
        start = (data.size(axis) - size) // 2 if at["center_crop"] else offset
        output = output.slice(axis, start, start + size)
    return output


def slice_assign(at: Site, data: Value, part: Value | None = None) -> Value:
    places = at.graph.range(product(data.sizes))
    places = places.reshape(data.sizes)
    for axis, cut in enumerate(itertools.zip_longest(at["begin"], at["end"], at["step"])):
        places = places.slice(axis, cut[0], cut[1], cut[2] or 1)
    places = places.reshape([-1])
    values = (
        part.reshape([-1]) if part else at.graph.full([places.size(0)], at["scalar"], data.dtype)
    )
    return data.reshape([-1]).apply("ScatterElements", places, values).reshape(data.sizes)


def concat(at: Site, *inputs: Value) -> Value:
    return at.graph.concat(inputs, at["dim"])


def numpy_concatenate(at: Site, *inputs: Value) -> Value:
    parts = [each.cast(at.dtype) for each in inputs]
    if at["axis"] is None:
        return at.graph.concat([part.reshape([-1]) for part in parts], 0)
    return at.graph.concat(parts, at["axis"])


def stack(at: Site, *inputs: Value) -> Value:
    return at.graph.concat([each.unsqueeze(at["axis"]) for each in inputs], at["axis"])


def _squeezed(at: Site, parts: Sequence[Value], axis: int, rank: int) -> Sequence[Value]:
    return [at.without(part, [axis], rank) for part in parts] if at["squeeze_axis"] else parts


def split_evenly(at: Site, data: Value) -> Sequence[Value]:
    parts = at.graph.apply_many("Split", [data], [None] * at["num_outputs"], axis=at["axis"])
    return _squeezed(at, parts, at["axis"], data.rank)


def split(at: Site, data: Value) -> Sequence[Value]:
    axis, sections = at.kernel.axis(data.sample), at["sections"]
    starts: Sequence[Size] = at["indices"]
    if sections:
        size = data.size(axis)
        starts = [size // sections * n + smaller(size % sections, n) for n in range(sections)]
    edges: list[Size | None] = [*starts, None]
    parts = [data.slice(axis, start, stop) for start, stop in itertools.pairwise(edges)]
    return _squeezed(at, parts, axis, data.rank)
