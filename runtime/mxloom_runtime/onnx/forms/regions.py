"""Pooling over regions of interest."""

from __future__ import annotations

import numpy as np

from mxloom_runtime.onnx.forms.images import averaging
from mxloom_runtime.onnx.site import Site
from mxloom_runtime.onnx.values import INT64, Value


def _unless_padding(rois: Value, output: Value) -> Value:
    """A region with a negative sample number is padding, and gives zeros."""
    return (rois.take(0, 1) > -1).unsqueeze(1, 2, 3).where(output, 0)


def _samples(rois: Value) -> Value:
    return rois.take(0, 1).apply("Max", 0)


def roi_pooling(at: Site, data: Value, rois: Value) -> Value:
    regions = at.graph.concat([_samples(rois).unsqueeze(1), rois.slice(1, 1, None)], 1)
    scale = float(at["spatial_scale"])
    output = data.apply("MaxRoiPool", regions, pooled_shape=at["pooled_size"], spatial_scale=scale)
    return _unless_padding(rois, output)


def roi_align(at: Site, data: Value, rois: Value) -> Value:
    height, width = at["pooled_size"]
    output = data.apply(
        "RoiAlign",
        rois.slice(1, 1, None),
        _samples(rois).cast(INT64),
        coordinate_transformation_mode="half_pixel" if at["aligned"] else "output_half_pixel",
        output_height=height,
        output_width=width,
        sampling_ratio=max(at["sample_ratio"], 0),
        spatial_scale=float(at["spatial_scale"]),
    )
    if at["position_sensitive"]:
        bins = height * width
        own_bins = output.reshape([0, -1, bins * bins]).take(np.arange(bins) * (bins + 1), 2)
        output = own_bins.reshape([0, 0, height, width])
    return _unless_padding(rois, output)


def position_sensitive_pooling(at: Site, data: Value, rois: Value) -> Value:
    """Two products with the bins' weights, so that no feature map is copied for each region."""
    bins, depth, scale = at["pooled_size"], at["output_dim"], at["spatial_scale"]
    corners = (rois + rois.apply("Sign") * 0.5).truncated()

    def weights(column: int, axis: int) -> Value:
        start = corners.slice(1, column, column + 1) * scale
        length = ((corners.slice(1, column + 2, column + 3) + 1) * scale - start).apply("Max", 0.1)
        edges = at.graph.range(bins + 1, data.dtype) * (length / bins) + start
        starts, stops = edges.slice(1, 0, -1).apply("Floor"), edges.slice(1, 1, None).apply("Ceil")
        return averaging(starts, stops, data.size(axis), data.dtype)

    batch, _, height, width = data.sizes
    channels = at.kernel.channels((depth, bins, bins))
    maps = data.take(channels, 1).transpose(2, 0, 4, 1, 3, 5).reshape([bins, batch * height, -1])
    owner = _samples(rois).cast(INT64).unsqueeze(1).equals(at.graph.range(batch)).cast(data.dtype)
    rows = weights(2, 2).transpose(1, 0, 2).unsqueeze(2) * owner.unsqueeze(2)
    lines = (rows.reshape([0, 0, -1]) @ maps).reshape([0, 0, depth, bins, width])
    output = (lines * weights(1, 3).unsqueeze(1)).reduce("Sum", [4], keep=False)
    return _unless_padding(rois, output.transpose(1, 2, 0, 3))
