"""Finds the input axes whose lengths may vary, by shape inference with other lengths."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape, is_complete
from mxloom_runtime.graph.symbol import inference
from mxloom_runtime.graph.symbol.graph import Graph, Output

Place = tuple[str, int]
"""An input's name, and one of its axes."""
NamedShapes = Mapping[str, Shape]


def inferred(graph: Graph, shapes: NamedShapes) -> dict[Output, Shape]:
    return inference.infer_shapes(graph, {node: shapes.get(node.name) for node in graph.variables})


def resized(shapes: NamedShapes, places: Collection[Place], length: int) -> dict[str, Shape]:
    return {
        name: tuple(length if (name, axis) in places else size for axis, size in enumerate(shape))
        for name, shape in shapes.items()
    }


@dataclass(frozen=True)
class DynamicAxis:
    places: Sequence[Place]
    """These always have the same length."""
    other_length: int
    shapes: Mapping[Output, Shape]
    """The graph's shapes at that length."""


class Search:
    def __init__(self, graph: Graph, weights: NamedShapes, inputs: NamedShapes) -> None:
        self._graph, self._weights, self.inputs = graph, weights, inputs
        self.samples = inferred(graph, {**weights, **inputs})
        self._open = [
            Output(node, 0) for node, each in graph.steps if inference.leaves_size_open(each)
        ]
        # The forms of these have attributes that follow from their weights' shapes.
        self._fixed = [
            node.inputs[1]
            for node, each in graph.steps
            if each.name == "RNN" or each.kernel.settings.get("sample_type") == "bilinear"
        ]

    def attempt(self, inputs: NamedShapes) -> dict[Output, Shape] | None:
        """The graph's shapes, if it takes these inputs and every value keeps its rank."""
        try:
            shapes = inferred(self._graph, {**self._weights, **inputs})
        except (MXNetError, MemoryError):
            return None
        for value, sample in self.samples.items():
            shape = shapes.get(value)
            if is_complete(sample) and not (is_complete(shape) and len(shape) == len(sample)):
                return None
        is_same = all(shapes.get(value) == self.samples.get(value) for value in self._fixed)
        return shapes if is_same else None

    def dynamic_axes(self, wanted: Collection[Place], is_lenient: bool) -> list[DynamicAxis]:
        """An axis is dynamic if it can be about twice as long; leniently, if it can differ by 1."""
        found: list[DynamicAxis] = []
        for place in wanted:
            if not any(place in each.places for each in found):
                taken = {other for each in found for other in each.places}
                free = [other for other in wanted if other not in taken]
                found += filter(None, [self._varied(place, free, is_lenient)])
        return found

    def _varied(self, place: Place, free: Sequence[Place], is_lenient: bool) -> DynamicAxis | None:
        old = self.inputs[place[0]][place[1]]
        lengths = [2 * old, 2 * old - 1, *[old + 1, old - 1] * is_lenient]
        for places in self._groups(place, free):
            for new in dict.fromkeys(length for length in lengths if 0 < length != old):
                if found := self._at_length(places, old, new):
                    # Past the batch, an axis may be as long as the others by chance.
                    for other in places[1:] if place[1] else ():
                        fewer = [each for each in found.places if each != other]
                        found = self._at_length(fewer, old, new) or found
                    return found
        return None

    def _at_length(self, places: Sequence[Place], old: int, new: int) -> DynamicAxis | None:
        shapes = self.attempt(resized(self.inputs, places, new))
        is_valid = shapes is not None and self._constants_follow(shapes, old, new)
        return DynamicAxis(places, new, shapes) if shapes and is_valid else None

    def _groups(self, place: Place, free: Sequence[Place]) -> Iterator[list[Place]]:
        """The axis alone, and then with the equally long axes of other inputs."""
        name, axis = place
        equal = [
            (n, a) for n, a in free if n != name and self.inputs[n][a] == self.inputs[name][axis]
        ]
        aligned = [other for other in equal if other[1] == axis]
        # Broadcasting lets one batch of 1 grow alone, though the others are meant to follow.
        if axis == 0 and aligned and self._tied(place, aligned):
            yield [place, *aligned]
        yield [place]
        for others in (aligned, equal, *([other] for other in equal[:8])):
            if others:
                yield [place, *others]

    def _tied(self, place: Place, others: Sequence[Place]) -> bool:
        length = self.inputs[place[0]][place[1]]
        apart = resized(resized(self.inputs, others, 2 * length), [place], 3 * length)
        return self.attempt(apart) is None

    def _constants_follow(self, shapes: Mapping[Output, Shape], old: int, new: int) -> bool:
        """The exported graph can size a constant like an input's axis, but in no other way."""
        return all(
            before == after or (before, after) == (old, new)
            for value in self._open
            for before, after in zip(
                self.samples.get(value, ()), shapes.get(value, ()), strict=True
            )
        )

    def names(self, axes: Sequence[DynamicAxis]) -> list[str]:
        """`batch`, `height` and `width` where they apply, and otherwise as in `data_axis1`."""
        names = [f"{name}_axis{axis}" for name, axis in (each.places[0] for each in axes)]
        batch = self._batch(axes)
        if batch is not None:
            names[batch] = "batch"
        for name, shape in self.inputs.items():
            own = [n for n, each in enumerate(axes) if each.places[0][0] == name and n != batch]
            if len(shape) == 4 and len(own) == 2:
                names[own[0]], names[own[1]] = "height", "width"
                break
        return names

    def _batch(self, axes: Sequence[DynamicAxis]) -> int | None:
        """It comes first, except that a recurrent layer may be given time first."""
        for node, operation in self._graph.steps:
            if operation.name == "RNN":
                data = node.inputs[0]
                for number, each in enumerate(axes):
                    if each.shapes[data][1] != self.samples[data][1]:
                        return number
                return None
        return next((n for n, each in enumerate(axes) if each.places[0][1] == 0), None)
