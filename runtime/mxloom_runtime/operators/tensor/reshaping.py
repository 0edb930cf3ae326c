"""Operators that change the shape and keep the elements in order."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

from mxloom_runtime.abi.failure import Axis
from mxloom_runtime.core.arrays import Array, DTypes, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import (
    UNKNOWN,
    Shape,
    Shapes,
    conflict,
    is_complete,
    product,
    unify,
)
from mxloom_runtime.operators.inference import (
    expect,
    inserted,
    replaced,
    require_rank,
    require_sizes,
    resolve_axes,
    resolve_axis,
    share_dtype,
)
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.pullback import Differentiable, Result

_COPY, _INFER, _COPY_REST, _MERGE, _SPLIT = 0, -1, -2, -3, -4


def _fill_by_count(shape: Shape, count: int) -> Shape:
    """Infer a single unknown dimension from the number of elements."""
    rest = math.prod(size for size in shape if size != UNKNOWN)
    if shape.count(UNKNOWN) != 1 or count == UNKNOWN or not rest or count % rest:
        return shape
    return replaced(shape, shape.index(UNKNOWN), count // rest)


def _split_size(size: int, parts: Shape) -> Shape:
    if (
        len(parts) < 2
        or parts == (_INFER, _INFER)
        or any(part < 1 and part != _INFER for part in parts)
    ):
        raise MXNetError("-4 must be followed by two sizes, of which one may be -1")
    sizes = _fill_by_count(tuple(UNKNOWN if part == _INFER else part for part in parts), size)
    if size != UNKNOWN and product(sizes) != size:
        raise MXNetError(f"{size} cannot be split into {parts[0]} and {parts[1]}")
    return sizes


def _apply_codes(shape: Shape, codes: Shape) -> Shape:
    """Applies Reshape's special values (OP-3). Unknown dimensions propagate."""
    sizes: list[int] = []
    inferred = None
    rest, pending = shape, iter(codes)
    for code in pending:
        used = {_COPY_REST: len(rest), _MERGE: 2}.get(code, 1)
        taken, rest = rest[:used], rest[used:]
        if code in (_COPY, _MERGE, _SPLIT) and len(taken) < used:
            raise MXNetError(f"no dimension is left for the code {code}")
        if code > 0:
            sizes.append(code)
        elif code in (_COPY, _COPY_REST):
            sizes += taken
        elif code == _MERGE:
            sizes.append(product(taken))
        elif code == _SPLIT:
            sizes += _split_size(taken[0], tuple(itertools.islice(pending, 2)))
        elif code != _INFER:
            raise MXNetError(f"{code} is neither a size nor a code")
        elif inferred is not None:
            raise MXNetError("only one dimension can be -1")
        else:
            inferred = len(sizes)
            sizes.append(UNKNOWN)
    if UNKNOWN in shape:
        return tuple(sizes)
    result = _fill_by_count(tuple(sizes), math.prod(shape))
    if product(result) != math.prod(shape):
        raise MXNetError(f"{math.prod(shape)} elements do not fit")
    return result


def reshaped(shape: Shape, codes: Shape, reverse: bool = False) -> Shape:
    """The shape that Reshape gives."""
    order = -1 if reverse else 1
    try:
        result = _apply_codes(shape[::order], codes[::order])[::order]
        require_sizes(result, "the shape", UNKNOWN)
    except MXNetError as error:
        raise error.within("cannot reshape ", shape, " to ", codes, ": ") from None
    return result


class _Reshaping(Kernel):
    def new_shape(self, shape: Shape) -> Shape:
        raise NotImplementedError

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if (data := inputs[0]) is None:
            return
        output = unify(outputs, 0, self.new_shape(data))
        if is_complete(output) and not is_complete(data):
            data = inputs[0] = _fill_by_count(data, math.prod(output))
            unify(outputs, 0, self.new_shape(data))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        return [inputs[0].reshape(self.new_shape(inputs[0].shape))]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        return [gradients[0].reshape(inputs[0].shape)]


class Reshape(_Reshaping):
    def new_shape(self, shape: Shape) -> Shape:
        if self.settings["shape"]:
            return reshaped(shape, self.settings["shape"], self.settings["reverse"])
        codes = tuple(size or _INFER for size in self.settings["target_shape"])
        if not codes:
            raise MXNetError("needs a shape")
        return reshaped(shape, (_COPY, *codes[1:]) if self.settings["keep_highest"] else codes)


class Flatten(_Reshaping):
    def new_shape(self, shape: Shape) -> Shape:
        require_rank(shape, "data", 1, or_more=True)
        return (shape[0], product(shape[1:]))

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        data, output = inputs[0], outputs[0]
        if data and output:
            expect(inputs, 0, (output[0], *data[1:]), "data")
        super().infer_shapes(inputs, outputs)


class ExpandDims(_Reshaping):
    def new_shape(self, shape: Shape) -> Shape:
        return inserted(shape, resolve_axis(self.settings["axis"], len(shape) + 1), 1)

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        output = outputs[0]
        if output is not None and len(output) > 1:
            unify(inputs, 0, replaced(output, resolve_axis(self.settings["axis"], len(output))))
        super().infer_shapes(inputs, outputs)


class Squeeze(_Reshaping):
    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if self.settings["axis"] is not None or is_complete(inputs[0]):
            super().infer_shapes(inputs, outputs)

    def new_shape(self, shape: Shape) -> Shape:
        if self.settings["axis"] is None:
            return tuple(size for size in shape if size != 1) or (1,)
        axes = resolve_axes(self.settings["axis"], len(shape))
        for axis in axes:
            if conflict(shape[axis], 1):
                raise MXNetError(
                    "cannot squeeze ", Axis(axis, len(shape)), " of ", shape, ": its size is not 1"
                )
        return tuple(size for axis, size in enumerate(shape) if axis not in axes) or (1,)


class ReshapeLike(Differentiable):
    def _range(self, side: str, shape: Shape) -> tuple[int, int]:
        begin, end = self.settings[f"{side}_begin"] or 0, self.settings[f"{side}_end"]
        begin, end = (n + len(shape) * (n < 0) for n in (begin, len(shape) if end is None else end))
        if not (0 <= begin < end <= len(shape) or begin == end == len(shape) == 0):
            raise MXNetError(f"{side}_begin and {side}_end select no axes of ", shape)
        return begin, end

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        lhs, rhs = shapes
        (begin, end), sizes = self._range("lhs", lhs), rhs[slice(*self._range("rhs", rhs))]
        if math.prod(lhs[begin:end]) != math.prod(sizes):
            raise MXNetError("cannot reshape ", lhs[begin:end], " to ", sizes)
        return [lhs[:begin] + sizes + lhs[end:]]

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        share_dtype(inputs, outputs, (0,))

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (shape,) = self.output_shapes(inputs[0].shape, inputs[1].shape)
        return [inputs[0].reshape(shape)], lambda grad: [grad]
