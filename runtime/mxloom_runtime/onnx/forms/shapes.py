"""Operators that change a shape, or move and repeat elements."""

from __future__ import annotations

from collections.abc import Sequence

from mxloom_runtime.onnx.site import Site
from mxloom_runtime.onnx.values import Size, Value, product

_CLASSIC_CODES = {0: "copy", -1: "infer", -2: "rest", -3: "merge", -4: "split"}
_NUMPY_CODES = {-1: "infer", -2: "copy", -3: "drop", -4: "rest", -5: "merge", -6: "split"}


def _reshaped(data: Value, sizes: Sequence[Size]) -> Value:
    """Prefers ONNX's own 0 and -1 to lengths that are computed at run time."""
    if any(size == 0 for size in sizes):
        return data.apply("Reshape", sizes, allowzero=1)
    own = data.sizes
    sizes = [
        0 if isinstance(size, Value) and own[axis : axis + 1] == [size] else size
        for axis, size in enumerate(sizes)
    ]
    if sum(isinstance(size, Value) or size == -1 for size in sizes) == 1:
        sizes = [-1 if isinstance(size, Value) else size for size in sizes]
    return data.reshape(sizes)


def _by_codes(data: Value, codes: Sequence[int], meanings: dict[int, str], reverse: bool) -> Value:
    order = -1 if reverse else 1
    rest, pending = data.sizes[::order], iter(codes[::order])
    sizes: list[Size] = []
    for code in pending:
        meaning = meanings.get(code, "size")
        used = {"rest": len(rest), "merge": 2}.get(meaning, 1)
        taken, rest = rest[:used], rest[used:]
        if meaning in ("copy", "rest"):
            sizes += taken
        elif meaning == "merge":
            sizes.append(product(taken))
        elif meaning == "split":
            left, right = next(pending), next(pending)
            sizes.append(taken[0] // right if left == -1 else left)
            sizes.append(taken[0] // left if right == -1 else right)
        elif meaning != "drop":
            sizes.append(code)
    return _reshaped(data, sizes[::order])


def reshape(at: Site, data: Value) -> Value:
    if at["shape"]:
        return _by_codes(data, at["shape"], _CLASSIC_CODES, at["reverse"])
    sizes = [size or -1 for size in at["target_shape"]]
    return data.reshape([0, *sizes[1:]] if at["keep_highest"] else sizes)


def numpy_reshape(at: Site, data: Value) -> Value:
    return _reshaped(data, at["newshape"])


def numpy_reshape_by_codes(at: Site, data: Value) -> Value:
    return _by_codes(data, at["newshape"], _NUMPY_CODES, at["reverse"])


def reshape_like(at: Site, lhs: Value, rhs: Value) -> Value:
    sizes = lhs.sizes
    sizes[at["lhs_begin"] : at["lhs_end"]] = rhs.sizes[at["rhs_begin"] : at["rhs_end"]]
    return _reshaped(lhs, sizes)


def flatten(at: Site, data: Value) -> Value:
    return data.apply("Flatten")


def expand_dims(at: Site, data: Value) -> Value:
    return data.unsqueeze(at["axis"])


def squeeze(at: Site, data: Value) -> Value:
    axes = at["axis"]
    if axes is None or not data.rank:
        axes = [axis for axis, size in enumerate(data.sample or ()) if size == 1]
    return at.without(data, axes, data.rank)


def transpose(at: Site, data: Value) -> Value:
    return data.transpose(*map(int, at.kernel.order(data.rank)))


def broadcast_to(at: Site, data: Value) -> Value:
    return data.expand([max(size, 1) for size in at["shape"]])


def broadcast_axis(at: Site, data: Value) -> Value:
    sizes = [1] * data.rank
    for axis, size in zip(at["axis"], at["size"], strict=True):
        sizes[axis] = size
    return data.expand(sizes)


def broadcast_like(at: Site, lhs: Value, rhs: Value) -> Value:
    sizes: list[Size] = [1] * lhs.rank
    every = range(lhs.rank)
    for axis, source in zip(at["lhs_axes"] or every, at["rhs_axes"] or every, strict=True):
        sizes[axis] = rhs.size(source)
    return lhs.expand(sizes)


def tile(at: Site, data: Value) -> Value:
    extra = len(at["reps"]) - data.rank
    return data.unsqueeze(*range(extra)).apply("Tile", [*[1] * -extra, *at["reps"]])


def repeat(at: Site, data: Value) -> Value:
    count = at["repeats"]
    if at["axis"] is None:
        return data.reshape([-1, 1]).expand([1, count]).reshape([-1])
    axis, sizes = at["axis"] % data.rank, data.sizes
    sizes[axis] = sizes[axis] * count
    copies = data.unsqueeze(axis + 1).expand([count, *[1] * (data.rank - axis - 1)])
    return copies.reshape(sizes)


def reverse(at: Site, data: Value) -> Value:
    for axis in range(data.rank) if at["axis"] is None else at["axis"]:
        data = data.slice(axis, None, None, -1)
    return data


def pad(at: Site, data: Value) -> Value:
    widths = at["pad_width"]
    return data.pad(widths[::2], widths[1::2], at["constant_value"], at["mode"])


def depth_to_space(at: Site, data: Value) -> Value:
    block, (_, _, height, width) = at["block_size"], data.sizes
    if data.dtype.kind == "f":
        return data.apply("DepthToSpace", blocksize=block)
    parts = data.reshape([0, block, block, -1, height, width]).transpose(0, 3, 4, 1, 5, 2)
    return parts.reshape([0, 0, height * block, width * block])


def space_to_depth(at: Site, data: Value) -> Value:
    block = at["block_size"]
    if data.dtype.kind == "f":
        return data.apply("SpaceToDepth", blocksize=block)
    height, width = (size // block for size in data.sizes[2:])
    parts = data.reshape([0, 0, height, block, width, block]).transpose(0, 3, 5, 1, 2, 4)
    return parts.reshape([0, -1, height, width])


def diagonal(data: Value, offset: int, rows: int, columns: int) -> Value:
    """A vector becomes the diagonal of a matrix instead."""
    graph, rank = data.graph, data.rank
    below, above = max(-offset, 0), max(offset, 0)
    if rank == 1:
        positions = graph.range(data.size(0))
        square = positions.unsqueeze(1).equals(positions).where(data, 0)
        return square.pad([below, above], [above, below])
    rows, columns = rows % rank, columns % rank
    others = [axis for axis in range(rank) if axis not in (rows, columns)]
    height, width = data.size(rows), data.size(columns)
    count = graph.vector([height - below]).apply("Min", [width - above]).apply("Max", 0)
    positions = graph.range(count) * (width + 1) + (below * width + above)
    flat = data.transpose(*others, rows, columns).reshape([*[0] * len(others), -1])
    return flat.take(positions, -1)


def diag(at: Site, data: Value) -> Value:
    return diagonal(data, at["k"], at["axis1"], at["axis2"])
