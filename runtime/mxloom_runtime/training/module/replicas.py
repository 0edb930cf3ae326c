"""One executor on each context, each with its slice of a batch."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mxloom_runtime.abi.failure import Axis
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.sparse import wrap
from mxloom_runtime.core.arrays import Sparse, Value
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.errors import BadValueError, MXNetError, PreconditionError
from mxloom_runtime.core.memory import placed
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.data.batch import DataDesc
from mxloom_runtime.graph.executor import binding
from mxloom_runtime.graph.executor.executor import Executor
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.operators.sparse.selection import sliced, stacked
from mxloom_runtime.operators.sparse.values import copied, moved

Work = list[tuple[str, list[NDArray], list[NDArray]]]
"""Names, each with its gradient and its weight on every context."""


@dataclass(frozen=True)
class Device:
    context: Context
    work_load: float
    group2ctx: Mapping[str, Context] | None


def batch_slices(batch_size: int, loads: Sequence[float]) -> list[slice]:
    """Python's `round` rounds halves to even, as MOD-7 requires."""
    counts = [round(batch_size * load / sum(loads)) for load in loads]
    counts[-1] += max(batch_size - sum(counts), 0)
    slices, start = [], 0
    for count in counts:
        stop = min(start + count, batch_size)
        if stop <= start:
            raise BadValueError(
                f"a batch of {batch_size} leaves one of {len(loads)} contexts empty"
            )
        slices.append(slice(start, stop))
        start = stop
    return slices


def part_of(value: Value, axis: int, rows: slice) -> Value:
    if axis < 0:
        return value
    cuts = (slice(None),) * axis + (rows,)
    return sliced(value, cuts) if isinstance(value, Sparse) else value[cuts]


def copy_of_part(array: NDArray, axis: int, rows: slice, context: Context) -> NDArray:
    return wrap(copied(part_of(array.value(), axis, rows)), context)


def concatenated(parts: Sequence[NDArray], axis: int) -> NDArray:
    context = parts[0].context
    if axis == 0 and all(part.stype == "csr" for part in parts):
        return wrap(stacked([moved(part.value(), context) for part in parts]), context)
    return NDArray(np.concatenate([placed(part.dense(), context) for part in parts], axis), context)


def joined(parts: Sequence[NDArray], axis: int) -> NDArray:
    return parts[0] if len(parts) == 1 or axis < 0 else concatenated(parts, axis)


class Replicas:
    def __init__(
        self,
        symbol: Symbol,
        devices: Sequence[Device],
        data: Sequence[DataDesc],
        labels: Sequence[DataDesc],
        requests: Mapping[str, str],
        shared: Replicas | None,
        shared_names: Collection[str],
        spare: Mapping[str, NDArray],
    ) -> None:
        self.data, self.labels = data, labels
        self.batch_size = _batch_size([*data, *labels])
        self.slices = batch_slices(self.batch_size, [device.work_load for device in devices])
        self.output_axes = [
            head.node.attributes.get("__layout__", "N").find("N") for head in symbol.heads
        ]
        self._trained: tuple[Sequence[str], Work] = ([], [])
        self.executors: list[Executor] = []
        dtypes = {desc.name: desc.dtype for desc in [*data, *labels]}
        for position, (device, rows) in enumerate(zip(devices, self.slices, strict=True)):
            shapes = {desc.name: _sliced(desc, rows) for desc in [*data, *labels]}
            self.executors.append(
                binding.simple_bind(
                    symbol,
                    device.context,
                    requests,
                    shapes,
                    dtypes,
                    group2ctx=device.group2ctx,
                    shared_arg_names=shared_names,
                    shared_exec=shared.executors[position] if shared else None,
                    spare=None if position else spare,
                )
            )

    def copies(self, name: str) -> list[NDArray]:
        return [each.arg_dict.get(name) or each.aux_dict[name] for each in self.executors]

    def gradients(self, name: str) -> list[NDArray]:
        """Empty for an argument that has none."""
        return [gradient for each in self.executors if (gradient := each.grad_dict[name])]

    def trained(self, names: Sequence[str]) -> Work:
        """Those of these arguments that have gradients."""
        if names != self._trained[0]:
            work = [(n, self.gradients(n), self.copies(n)) for n in names if self.gradients(n)]
            self._trained = (list(names), work)
        return self._trained[1]

    def outputs(self) -> list[list[NDArray]]:
        return [list(parts) for parts in zip(*(e.outputs for e in self.executors), strict=True)]

    def load(self, descs: Sequence[DataDesc], arrays: Sequence[NDArray]) -> None:
        for desc, array in zip(descs, arrays, strict=False):
            first = self.executors[0].arg_dict.get(desc.name)
            if first and len(self.executors) == 1 and array.shape == first.shape:
                first.write(array.value())
            elif first:
                values = array.value()
                for target, rows in zip(self.copies(desc.name), self.slices, strict=True):
                    target.write(part_of(values, desc.batch_axis, rows))

    def backward(self, out_grads: Sequence[NDArray]) -> None:
        if not out_grads:
            for executor in self.executors:
                executor.backward(None)
            return
        if len(out_grads) > len(self.output_axes):
            raise MXNetError(
                f"{len(self.output_axes)} outputs have {len(out_grads)} head gradients"
            )
        heads = list(zip(out_grads, self.output_axes, strict=False))
        for (gradient, _), shape in zip(heads, self.output_shapes(), strict=False):
            if gradient.shape != shape:
                raise MXNetError("a head gradient has shape ", gradient.shape, ", not ", shape)
        starts = [0] * len(heads)
        for executor in self.executors:
            parts = []
            for position, (gradient, axis) in enumerate(heads):
                rows = slice(
                    starts[position], starts[position] + executor.outputs[position].shape[axis]
                )
                starts[position] = rows.stop
                parts.append(copy_of_part(gradient, axis, rows, executor.context))
            executor.backward(parts)

    def output_shapes(self) -> list[Shape]:
        return [
            tuple(
                sum(part.shape[i] for part in parts) if i == axis else length
                for i, length in enumerate(parts[0].shape)
            )
            for parts, axis in zip(self.outputs(), self.output_axes, strict=True)
        ]


def _batch_size(descs: Sequence[DataDesc]) -> int:
    batched = [desc for desc in descs if desc.batch_axis >= 0]
    if not batched:
        raise PreconditionError("no input has an axis of samples")
    for desc in batched:
        if desc.batch_axis >= len(desc.shape):
            raise BadValueError(
                f"'{desc.name}' of shape ", desc.shape, f" has no layout {desc.layout}"
            )
        first, count = batched[0], desc.shape[desc.batch_axis]
        if count != first.shape[first.batch_axis]:
            raise PreconditionError(
                f"'{first.name}' of shape ", first.shape, " has its samples along ",
                Axis(first.batch_axis, len(first.shape)), f", but '{desc.name}' has {count}",
            )  # fmt: skip
    return count


def _sliced(desc: DataDesc, rows: slice) -> Shape:
    count = rows.stop - rows.start
    return tuple(count if i == desc.batch_axis else n for i, n in enumerate(desc.shape))
