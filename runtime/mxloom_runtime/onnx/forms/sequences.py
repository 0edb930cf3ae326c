"""Operators on padded batches of sequences."""

from __future__ import annotations

from mxloom_runtime.onnx.site import Site
from mxloom_runtime.onnx.values import INT64, Value


def mask(at: Site, data: Value, lengths: Value | None = None) -> Value:
    if not lengths:
        return data
    axis = at["axis"] % data.rank
    times = at.graph.range(data.size(axis)).unsqueeze(1 - axis)
    inside = times < lengths.cast(INT64).unsqueeze(axis)
    return inside.unsqueeze(*range(2, data.rank)).where(data, at["value"])


def last(at: Site, data: Value, lengths: Value | None = None) -> Value:
    axis = at["axis"] % data.rank
    if not lengths:
        return data.take(-1, axis)
    times = (lengths.cast(INT64) - 1).unsqueeze(1)
    return data.moved(1 - axis, 0, data.rank).apply("GatherND", times, batch_dims=1)


def reversed_in_time(data: Value, lengths: Value | None, axis: int = 0) -> Value:
    if not lengths:
        return data.slice(axis, None, None, -1)
    # ONNX Runtime gives zeros for a length of 0, and 1 reverses nothing either.
    least_one = lengths.cast(INT64).apply("Max", 1)
    return data.apply("ReverseSequence", least_one, time_axis=axis, batch_axis=1 - axis)


def reverse(at: Site, data: Value, lengths: Value | None = None) -> Value:
    return reversed_in_time(data, lengths, at["axis"] % data.rank)
