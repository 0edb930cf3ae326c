"""A batch's outputs without the padding samples at its end."""

from __future__ import annotations

from collections.abc import Sequence

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.data.batch import DataDesc
from mxloom_runtime.training.metric.base import EvalMetric
from mxloom_runtime.training.module.replicas import Replicas, copy_of_part, joined


def _copy_of(array: NDArray, axis: int, rows: slice) -> NDArray:
    return copy_of_part(array, axis, rows, array.context)


def _first_samples(output: NDArray, axis: int, kept: int, samples: int) -> NDArray:
    """An output may have several rows for each sample, as that of a sequence does."""
    rows_each, remainder = divmod(output.shape[axis], samples)
    return _copy_of(output, axis, slice(None if remainder else kept * rows_each))


def outputs_without(replicas: Replicas, filler: int) -> list[NDArray]:
    size = replicas.batch_size
    return [
        _first_samples(joined(parts, axis), axis, max(size - filler, 0), size)
        for parts, axis in zip(replicas.outputs(), replicas.output_axes, strict=True)
    ]


def update_metric(
    replicas: Replicas,
    output_names: Sequence[str],
    metric: EvalMetric,
    descs: Sequence[DataDesc],
    labels: Sequence[NDArray],
    filler: int,
) -> None:
    """Updates the metric with each context's slice in turn."""
    if any(desc.batch_axis > 0 for desc in descs) and not any(replicas.output_axes):
        filler = 0  # Time-major labels with flattened outputs: the padding's rows are not the last.
    descs = [*descs, *(DataDesc(f"label{i}", ()) for i in range(len(descs), len(labels)))]
    for executor, rows in zip(replicas.executors, replicas.slices, strict=True):
        real = slice(rows.start, min(rows.stop, replicas.batch_size - filler))
        if real.stop <= real.start:
            break
        outputs = [
            _first_samples(output, axis, real.stop - real.start, rows.stop - rows.start)
            for output, axis in zip(executor.outputs, replicas.output_axes, strict=True)
        ]
        named = {
            d.name: _copy_of(a, d.batch_axis, real) for d, a in zip(descs, labels, strict=False)
        }
        metric.update_named(named, list(zip(output_names, outputs, strict=True)))
