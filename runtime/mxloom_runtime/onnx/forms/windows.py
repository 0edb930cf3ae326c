"""Convolution and pooling."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from mxloom_runtime.onnx.site import NoFormError, Site
from mxloom_runtime.onnx.values import Value
from mxloom_runtime.operators.nn.windows import Window


def _attributes(window: Window) -> dict[str, Any]:
    return {"kernel_shape": window.kernel, "strides": window.stride, "dilations": window.dilate}


def convolution(at: Site, data: Value, weight: Value, bias: Value | None = None) -> Value:
    window, rank = Window.of(at.kernel.settings), data.rank
    if at.kernel.channels_last:
        data, weight = data.moved(-1, 1, rank), weight.moved(-1, 1, rank)
    output = data.apply(
        "Conv", weight, bias, group=at["num_group"], pads=window.pad * 2, **_attributes(window)
    )
    return output.moved(1, -1, rank) if at.kernel.channels_last else output


def deconvolution(at: Site, data: Value, weight: Value, bias: Value | None = None) -> Value:
    window, spatial = Window.of(at.kernel.settings), data.rank - 2
    common = {"group": at["num_group"], **_attributes(window)}
    adj, target = at["adj"] or (0,) * spatial, at["target_shape"]
    if not any(target) and all(a < s for a, s in zip(adj, window.stride, strict=True)):
        return data.apply(
            "ConvTranspose", weight, bias, pads=window.pad * 2, output_padding=adj, **common
        )
    # ONNX cannot say these paddings, so the whole result is extended and cropped.
    output = data.apply("ConvTranspose", weight, **common).pad([0] * data.rank, [0, 0, *adj])
    for axis in range(spatial):
        reach = (data.size(2 + axis) - 1) * window.stride[axis] + window.span[axis]
        if any(target):
            start = (reach - target[axis] + 1) // 2
            output = output.slice(2 + axis, start, start + target[axis])
        else:
            output = output.slice(2 + axis, window.pad[axis], reach - window.pad[axis] + adj[axis])
    return output + bias.reshape([-1, *[1] * spatial]) if bias else output


def _padded(data: Value, before: Sequence[int], after: Sequence[int], value: float = 0) -> Value:
    return data.pad([0, 0, *before], [0, 0, *after], value)


def _overhang(at: Site, window: Window) -> list[int]:
    """The padding at the end that makes rounding down give this convention's output size.

    ONNX's `ceil_mode` differs: it drops a last window that starts in the padding.
    """
    match at["pooling_convention"]:
        case "full":
            return [stride - 1 for stride in window.stride]
        case "same":
            return [size - 1 for size in window.kernel]
    return [0] * len(window.kernel)


def _pool_windows(at: Site, data: Value, kind: str, pads_with_zeros: bool) -> Value:
    window = Window.of(at.kernel.settings)
    before, overhang = window.pad, _overhang(at, window)
    after = [pad + extra for pad, extra in zip(before, overhang, strict=True)]
    common = {"kernel_shape": window.kernel, "strides": window.stride}
    # ONNX Runtime takes only padding that is narrower than the window.
    fits = all(pad < size for pad, size in zip(after, window.kernel, strict=True))
    none, pads = [0] * len(before), [*before, *after]
    if kind == "max" and pads_with_zeros and any(before):
        # The zeros come from a maximum, since ONNX Runtime would merge Pad into MaxPool.
        border = _padded(data.apply("Min", -math.inf), before, before)
        zeros = _padded(data, before, before, -math.inf).apply("Max", border)
        return _padded(zeros, none, overhang, -math.inf).apply("MaxPool", **common)
    if kind == "max":
        if fits:
            return data.apply("MaxPool", pads=pads, **common)
        return _padded(data, before, after, -math.inf).apply("MaxPool", **common)

    def window_means(values: Value, start: Sequence[int], end: Sequence[int]) -> Value:
        if fits:
            return values.apply("AveragePool", pads=[*start, *end], count_include_pad=1, **common)
        # The maximum keeps ONNX Runtime from merging Pad into a node that cannot take it.
        padded = _padded(values, start, end).apply("Max", -math.inf)
        return padded.apply("AveragePool", **common)

    means, counts_padding = (
        window_means(data, before, after),
        at.get("count_include_pad") is not False,
    )
    if kind != "avg":
        return means * math.prod(window.kernel)
    if pads_with_zeros or (counts_padding and not any(overhang)):
        return means
    if fits and not (counts_padding and any(before)):
        return data.apply("AveragePool", pads=pads, count_include_pad=0, **common)
    ones = at.graph.full([1, 1, *(data.size(2 + n) for n in range(len(before)))], 1, data.dtype)
    if counts_padding:
        return means / window_means(_padded(ones, before, before, 1), none, overhang)
    return means / window_means(ones, before, after)


def pooling(at: Site, data: Value, pads_with_zeros: bool = False) -> Value:
    kernel, rank = at.kernel, data.rank
    if not kernel.is_global and rank > 5:
        raise NoFormError("more than 3 spatial axes")
    data = data.moved(-1, 1, rank) if kernel.channels_last else data
    data = data if kernel.power == 1 else data.apply("Pow", kernel.power)
    if not kernel.is_global:
        output = _pool_windows(at, data, kernel.kind, pads_with_zeros)
    elif kernel.kind in ("max", "avg"):
        output = data.apply("GlobalMaxPool" if kernel.kind == "max" else "GlobalAveragePool")
    else:
        output = data.reduce("Sum", range(2, rank))
    output = output if kernel.power == 1 else output.apply("Pow", 1 / kernel.power)
    return output.moved(1, -1, rank) if kernel.channels_last else output


def old_pooling(at: Site, data: Value) -> Value:
    return pooling(at, data, pads_with_zeros=True)


def im2col(at: Site, data: Value) -> Value:
    window = Window.of(at.kernel.settings)
    taps = [_padded(data, window.pad, window.pad)]
    for axis, (size, gap, stride) in enumerate(
        zip(window.kernel, window.dilate, window.stride, strict=True), 2
    ):
        taps = [
            each.slice(axis, tap * gap, (tap + 1 - size) * gap or None, stride)
            for each in taps
            for tap in range(size)
        ]
    columns = at.graph.concat([tap.reshape([0, 0, 1, -1]) for tap in taps], 2)
    return columns.reshape([0, data.size(1) * len(taps), -1])


def correlation(at: Site, first: Value, second: Value) -> Value:
    pads, margin = [at["pad_size"]] * 2, at["max_displacement"]

    def shifted(image: Value, y: int, x: int) -> Value:
        rows = image.slice(2, margin + y, y - margin or None)
        return rows.slice(3, margin + x, x - margin or None)

    still, moving = shifted(_padded(first, pads, pads), 0, 0), _padded(second, pads, pads)
    parts = (shifted(moving, y, x) for y, x in at.kernel.shifts())
    maps = (still * part if at["is_multiply"] else (still - part).apply("Abs") for part in parts)
    means = at.graph.concat([each.reduce("Mean", [1]) for each in maps], 1)
    window = {"kernel_shape": [at["kernel_size"]] * 2, "strides": [at["stride1"]] * 2}
    return means.apply("AveragePool", **window)
