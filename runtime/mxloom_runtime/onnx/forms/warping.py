"""Operators that sample images at fractional positions."""

from __future__ import annotations

import math

import numpy as np

from mxloom_runtime.onnx.site import Site
from mxloom_runtime.onnx.values import Value
from mxloom_runtime.operators.nn.windows import Window


def bilinear_sampler(at: Site, data: Value, grid: Value) -> Value:
    return data.apply("GridSample", grid.transpose(0, 2, 3, 1), align_corners=1)


def grid_generator(at: Site, data: Value) -> Value:
    if at["transform_type"] == "warp":
        planes = []
        for plane, axis in enumerate((3, 2)):
            pixels = at.graph.range(data.size(axis), data.dtype).unsqueeze(*[1] * plane)
            half = at.graph.number(data.size(axis) - 1, data.dtype) / 2
            planes.append((data.slice(1, plane, plane + 1) + pixels) / half - 1)
        return at.graph.concat(planes, 1)
    height, width = at["target_shape"]
    x, y = np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height))
    points = np.stack([x, y, np.ones_like(x)]).reshape(3, -1)
    return (data.reshape([-1, 3]) @ points).reshape([-1, 2, height, width])


def spatial_transformer(at: Site, data: Value, loc: Value) -> Value:
    return bilinear_sampler(at, data, grid_generator(at, loc))


def deformable_convolution(at: Site, data: Value, offset: Value, *others: Value) -> Value:
    mask, (weight, *bias) = (
        others[0] if at.kernel.modulated else None,
        others[at.kernel.modulated :],
    )
    window, graph, dtype = Window.of(at.kernel.settings), at.graph, data.dtype
    taps, groups, steps = math.prod(window.kernel), at["num_group"], offset.sizes[2:]
    count, points = data.size(0) * at["num_deformable_group"], steps[0] * steps[1]
    moves, coordinates = offset.reshape([count, taps, 2, *steps]), []
    factor = mask.reshape([count, 1, taps, points]) if mask else graph.constant(1, dtype)
    for axis in (1, 0):
        size = graph.number(data.size(2 + axis), dtype)
        starts = np.indices(window.kernel)[axis] * window.dilate[axis] - window.pad[axis]
        strides = (graph.range(steps[axis], dtype) * window.stride[axis]).unsqueeze(
            *[1] * (1 - axis)
        )
        places = moves.take(axis, 2) + starts.reshape(-1, 1, 1) + strides
        places = places.reshape([count, taps, points])
        if not mask:
            # The first version gives 0 outside the image, and repeats the last row and column.
            factor = factor * ((places >= 0) & (places < size)).cast(dtype).unsqueeze(1)
            places = places.apply("Min", size - 1)
        coordinates.append(((places * 2 + 1) / size - 1).unsqueeze(3))
    images = data.reshape([count, -1, *data.sizes[2:]])
    columns = images.apply("GridSample", graph.concat(coordinates, 3)) * factor
    filters = weight.reshape([groups, at["num_filter"] // groups, -1])
    output = filters @ columns.reshape([data.size(0), groups, -1, points])
    output = output.reshape([0, at["num_filter"], *steps])
    return output + bias[0].reshape([-1, 1, 1]) if bias else output
