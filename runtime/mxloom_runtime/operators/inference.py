"""Steps of shape and dtype inference that many kernels share."""

from __future__ import annotations

from collections.abc import Iterable

from mxloom_runtime.abi.failure import Axis
from mxloom_runtime.core.arrays import DType, DTypes
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.limits import MAX_RANK
from mxloom_runtime.core.shapes import Shape, Shapes, unify
from mxloom_runtime.operators.kernel import Kernel


def resolve_axis(axis: int, rank: int) -> int:
    """The non-negative form of an axis."""
    if not -rank <= axis < rank:
        raise MXNetError(Axis(axis, rank), f" is out of range for {rank} dimensions")
    return axis % rank


def resolve_axes(axes: Iterable[int], rank: int) -> tuple[int, ...]:
    resolved = tuple(resolve_axis(axis, rank) for axis in axes)
    for position, axis in enumerate(resolved):
        if axis in resolved[:position]:
            raise MXNetError(Axis(axis, rank), " is listed twice")
    return resolved


def replaced(shape: Shape, axis: int, *sizes: int) -> Shape:
    """The shape with `sizes` in place of one axis, which is non-negative."""
    return (*shape[:axis], *sizes, *shape[axis + 1 :])


def inserted(shape: Shape, axis: int, size: int) -> Shape:
    return (*shape[:axis], size, *shape[axis:])


def expect(shapes: Shapes, position: int, shape: Shape | None, name: str) -> Shape | None:
    """Like `unify`, naming the input on a conflict."""
    try:
        return unify(shapes, position, shape)
    except MXNetError as error:
        raise error.within(f"{name}: ") from None


def common_shape(shapes: Iterable[Shape | None]) -> Shape | None:
    """Merges what is known about shapes that must be equal."""
    common: Shapes = [None]
    for shape in shapes:
        try:
            unify(common, 0, shape)
        except MXNetError:
            raise MXNetError(
                "the shapes ", common[0] or (), " and ", shape or (), " differ"
            ) from None
    return common[0]


def share_shape(inputs: Shapes, outputs: Shapes) -> Shape | None:
    """Make the first input's and the first output's shapes equal."""
    inputs[0] = outputs[0] = common_shape((inputs[0], outputs[0]))
    return inputs[0]


def share_dtype(inputs: DTypes, outputs: DTypes, positions: Iterable[int]) -> DType | None:
    """Make the dtypes of the inputs at these positions and of the first output equal."""
    positions = tuple(positions)
    dtypes = [*(inputs[position] for position in positions), outputs[0]]
    known = list(dict.fromkeys(dtype for dtype in dtypes if dtype is not None))
    if len(known) > 1:
        raise MXNetError(f"cannot mix the dtypes {known[0]} and {known[1]}")
    if known:
        outputs[0] = known[0]
        for position in positions:
            inputs[position] = known[0]
    return outputs[0]


def fix_dtype(dtypes: DTypes, position: int, dtype: DType) -> None:
    known = dtypes[position]
    if known is not None and known != dtype:
        raise MXNetError(f"expected the dtype {dtype}, but got {known}")
    dtypes[position] = dtype


def require_floats(dtypes: DTypes) -> None:
    for dtype in dtypes:
        if dtype is not None and dtype.kind != "f":
            raise MXNetError(f"needs a floating-point dtype, but got {dtype}")


def require_rank(shape: Shape, name: str, rank: int, *, or_more: bool = False) -> None:
    if len(shape) < rank or (len(shape) > rank and not or_more):
        amount = f"at least {rank}" if or_more else rank
        raise MXNetError(f"{name} needs {amount} dimensions, but has shape ", shape)


def require_sizes(shape: Shape, name: str, minimum: int) -> None:
    """Check a setting that lists one size for each axis."""
    if any(size < minimum for size in shape):
        raise MXNetError(f"every entry of {name} must be at least {minimum}, but it is ", shape)
    if len(shape) > MAX_RANK:
        raise MXNetError(f"{name} has {len(shape)} entries, but the limit is {MAX_RANK}")


class SameShape(Kernel):
    """All inputs and the output have one shape."""

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        shape = outputs[0] = common_shape(inputs + outputs)
        inputs[:] = [shape] * len(inputs)


class FloatsOnly(Kernel):
    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        super().infer_dtypes(inputs, outputs)
        require_floats(outputs)
