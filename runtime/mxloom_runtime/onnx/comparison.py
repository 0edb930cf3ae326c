"""Runs an exported model in ONNX Runtime and in mxloom, and measures how far they differ."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.context import HOST
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.graph.stepwise import run_steps
from mxloom_runtime.graph.symbol import inference
from mxloom_runtime.graph.symbol.graph import Output
from mxloom_runtime.onnx import axes, sources
from mxloom_runtime.onnx.model import Export
from mxloom_runtime.onnx.sessions import open_session

_RANKING = frozenset(
    {
        *("argmax", "argmin", "argmax_channel", "_npi_argmax", "_npi_argmin", "argsort", "topk"),
        *("_contrib_box_nms", "_contrib_MultiBoxDetection"),
        *("_contrib_Proposal", "_contrib_MultiProposal"),
        *("_equal", "broadcast_equal", "_greater_scalar", "_lesser_scalar", "floor", "round"),
    }
)
"""Operators that can turn a rounding error in an input into a different result."""
_LARGEST_TRIAL = 1 << 21
"""Dynamic axes grow until the inputs have this many elements, or twice the example's."""


@dataclass(frozen=True, order=True)
class Difference:
    relative: float
    """As a share of the largest magnitude in that output."""
    absolute: float
    output: str


def difference(name: str, ours: Array, theirs: Array) -> Difference:
    if ours.shape != theirs.shape or ours.dtype != theirs.dtype:
        return Difference(math.inf, math.inf, name)
    ours, theirs = ours.astype(np.float64), theirs.astype(np.float64)
    differs = (ours != theirs) & ~(np.isnan(ours) & np.isnan(theirs))
    gaps = np.abs(ours[differs] - theirs[differs])
    gap = float(np.where(np.isnan(gaps), np.inf, gaps).max(initial=0))
    scale = float(np.abs(ours[np.isfinite(ours)]).max(initial=0))
    return Difference(gap / scale if scale else math.inf if gap else 0, gap, name)


class _Session:
    def __init__(self, contents: bytes) -> None:
        self._session = _guarded(open_session, contents)
        self.names = [each.name for each in self._session.get_outputs()]

    def __call__(self, inputs: Mapping[str, Array]) -> list[Array]:
        return list(_guarded(self._session.run, None, dict(inputs)))


def _guarded(function: Any, *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except Exception as error:  # Its errors have no common base class.
        raise MXNetError(f"ONNX Runtime cannot run the exported model: {error}") from None


class Comparison:
    def __init__(self, export: Export, contents: bytes, tolerance: float) -> None:
        self._export, self._tolerance = export, tolerance
        self._session = _Session(contents)

    def trial_shapes(self) -> Iterator[Mapping[str, Shape]]:
        """The example's shapes, and then those with other lengths on the dynamic axes."""
        signature = self._export.signature
        yield (shapes := signature.shapes)
        most = max(_LARGEST_TRIAL, 2 * sum(map(math.prod, shapes.values())))
        for axis in signature.axes:
            longer = axes.resized(shapes, axis.places, axis.other_length)
            is_small = sum(map(math.prod, longer.values())) <= most
            shapes = longer if is_small and signature.search.attempt(longer) else shapes
        if shapes != signature.shapes:
            yield shapes

    def random_inputs(self, shapes: Mapping[str, Shape]) -> dict[str, Array]:
        """Seeded, and valid as indices, lengths or regions where an operator reads them as such."""
        random, inputs = np.random.default_rng(0), {}
        roles = self._roles()
        for name, shape in shapes.items():
            dtype, (role, count) = self._export.signature.dtypes[name], roles.get(name, ("", 0))
            values = random.random(shape)
            if role == "im_info":
                image = max(shapes.values(), key=len)
                values[...] = [*image[-2:], 1]
            elif role == "rois":
                values = np.sort(values * 16, -1) * (np.arange(shape[-1]) > 0)
            elif role in ("sequence_length", "length"):
                values = np.ones(shape)
            elif count or dtype.kind != "f":
                values = np.floor(values * (count or 2))
            inputs[name] = values.astype(dtype)
        return inputs

    def _roles(self) -> dict[str, tuple[str, int]]:
        """The operand that each input becomes, and the rows of any table that it indexes."""
        roles = {}
        for node, operation in self._export.graph.steps:
            for source, operand in zip(node.inputs, operation.inputs, strict=False):
                rows = operation.kernel.settings.get("input_dim", 0) * (operand.name == "data")
                if rows or operand.name in ("im_info", "rois", "sequence_length", "length"):
                    while len(source.node.inputs) == 1:
                        source = source.node.inputs[0]
                    if not source.node.operation:
                        roles[source.node.name] = (operand.name, rows)
        return roles

    def largest_difference(self, inputs: Mapping[str, Array]) -> tuple[Difference, bool]:
        """Also returns whether near ties had to be settled."""
        heads = self._export.graph.heads
        ranked = list(self._ranked_values())
        ours = self._our_values(inputs, [*heads, *ranked])
        largest = max(map(difference, self._session.names, ours, self._session(inputs)))
        if largest.relative <= self._tolerance or not ranked:
            return largest, False
        session, names = self._cut_at(ranked)
        fed = {**inputs, **dict(zip(names, ours[len(heads) :], strict=True))}
        return max(map(difference, session.names, ours, session(fed))), True

    def _ranked_values(self) -> Iterator[Output]:
        values, seen = self._export.values, set(self._export.signature.names)
        for node, operation in self._export.graph.steps:
            for source in node.inputs if operation.name in _RANKING else ():
                if values[source].known is None and values[source].name not in seen:
                    seen.add(values[source].name)
                    yield source

    def _cut_at(self, ranked: Sequence[Output]) -> tuple[_Session, list[str]]:
        """A model that outputs these values, and goes on from mxloom's, so both rank the same."""
        model = self._export.model(ranked)
        fed = {}
        for output in model.graph.output[-len(ranked) :]:
            fed[output.name] = f"{output.name}/from_mxloom"
            kind = output.type.tensor_type.elem_type
            model.graph.input.append(
                onnx.helper.make_tensor_value_info(fed[output.name], kind, None)
            )
        for node in model.graph.node:
            node.input[:] = [fed.get(name, name) for name in node.input]
        return _Session(model.SerializeToString()), list(fed.values())

    def _our_values(self, inputs: Mapping[str, Array], wanted: Sequence[Output]) -> list[Array]:
        export = self._export
        arrays = {**export.weights, **inputs}
        shapes = axes.inferred(export.graph, {name: each.shape for name, each in arrays.items()})
        for label in export.labels:
            arrays[label.name] = np.zeros(
                shapes[Output(label, 0)], export.signature.dtypes[label.name]
            )
        variables = {node: NDArray(arrays[node.name], HOST) for node in export.graph.variables}
        with np.errstate(all="ignore"):
            results = run_steps(inference.sized_steps(export.graph, shapes), variables, wanted)
        return list(map(sources.as_numpy, results))
