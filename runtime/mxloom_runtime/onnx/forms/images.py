"""Resizing, and the operators that prepare images."""

from __future__ import annotations

import numpy as np

from mxloom_runtime.onnx.site import NoFormError, Site
from mxloom_runtime.onnx.values import FLOAT32, INT64, Size, Value


def _resized(data: Value, height: Size, width: Size, mode: str, coordinates: str) -> Value:
    sizes = [data.size(0), data.size(1), height, width]
    rounding = "floor" if mode == "nearest" else None
    return data.apply(
        "Resize",
        None,
        None,
        sizes,
        mode=mode,
        nearest_mode=rounding,
        coordinate_transformation_mode=coordinates,
    )


def up_sampling(at: Site, data: Value, *others: Value) -> Value:
    scale = at["scale"]
    if at["sample_type"] == "bilinear":
        assert data.sample
        pads, strides = [scale // 2] * 4, [scale] * 2
        return data.apply(
            "ConvTranspose", others[0], group=data.sample[1], pads=pads, strides=strides
        )
    scales = at.graph.constant([1, 1, scale, scale], FLOAT32)
    nearest = {"nearest_mode": "floor", "coordinate_transformation_mode": "asymmetric"}
    first = data.apply("Resize", None, scales, **nearest)
    height, width = (size * scale for size in data.sizes[2:])
    rest = [_resized(each, height, width, "nearest", "asymmetric") for each in others]
    if at["multi_input_mode"] == "sum":
        return sum(rest, start=first)
    return at.graph.concat([first, *rest], 1)


def _new_size(at: Site, old: Size, name: str) -> Size:
    mode, scale = at["mode"], at[f"scale_{name}"]
    if mode.startswith("to_"):
        change = (old + int("odd" in mode)) % 2
        return old + change if mode.endswith("up") else old - change
    if scale is None:
        return int(at[name])
    kept = old % 2 if mode == "odd_scale" else 0
    if isinstance(even := old - kept, int):
        return int(np.float32(even) * np.float32(scale)) + kept
    return (even.cast(FLOAT32) * scale).cast(INT64) + kept


def bilinear_resize(at: Site, data: Value, like: Value | None = None) -> Value:
    height, width = (
        like.sizes[2:] if like else map(_new_size, [at] * 2, data.sizes[2:], ("height", "width"))
    )
    coordinates = "align_corners" if at["align_corners"] else "pytorch_half_pixel"
    return _resized(data, height, width, "linear", coordinates)


def averaging(starts: Value, stops: Value, size: Size, dtype: np.dtype[np.generic]) -> Value:
    """The weights of the mean over each range, on a new last axis; zeros for an empty range."""
    pixels = starts.graph.range(size, starts.dtype)
    inside = ((starts.unsqueeze(-1) <= pixels) & (pixels < stops.unsqueeze(-1))).cast(dtype)
    return inside / inside.reduce("Sum", [-1]).apply("Max", 1)


def adaptive_average(at: Site, data: Value) -> Value:
    sizes = at.kernel.sizes()
    if sizes == (1, 1):
        return data.apply("GlobalAveragePool")

    def weights(old: Size, new: int) -> Value:
        starts = at.graph.range(new) * old
        return averaging(starts // new, (starts + old + (new - 1)) // new, old, data.dtype)

    rows, columns = map(weights, data.sizes[2:], sizes)
    return rows @ data @ columns.transpose(1, 0)


def to_tensor(at: Site, data: Value) -> Value:
    return data.cast(FLOAT32).moved(-1, -3, data.rank) / 255


def normalize(at: Site, data: Value) -> Value:
    mean, deviation = (np.reshape(at[name], (-1, 1, 1)) for name in ("mean", "std"))
    return ((data if data.dtype.kind == "f" else data.cast(FLOAT32)) - mean) / deviation


def crop(at: Site, data: Value) -> Value:
    rows = data.slice(-3, at["y"], at["y"] + at["height"])
    return rows.slice(-2, at["x"], at["x"] + at["width"])


def flip(at: Site, data: Value) -> Value:
    return data.slice(at.kernel.axis, None, None, -1)


def resize(at: Site, data: Value) -> Value:
    size = at["size"]
    if at["interp"] != 1 or data.dtype.kind != "f" or (at["keep_ratio"] and len(size) == 1):
        raise NoFormError("only bilinear resizing of floats to a given size has a form")
    batch = data.unsqueeze(0) if data.rank == 3 else data
    output = _resized(batch.transpose(0, 3, 1, 2), size[-1], size[0], "linear", "half_pixel")
    return output.transpose(0, 2, 3, 1).squeeze(*[0] * (data.rank == 3))
