"""Samples the neighbourhoods of vertices in a graph."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.core.arrays import Array, Csr, DTypes, Value
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.inference import require_rank
from mxloom_runtime.operators.kernel import NumberedOutputs
from mxloom_runtime.operators.sparse.graphs import (
    FLOAT32,
    INT64,
    GraphOperator,
    from_edges,
    matrix,
    vertices,
)
from mxloom_runtime.operators.sparse.values import densified


class UniformSample(GraphOperator):
    """The outputs are grouped by kind, with one of each kind for each list of seeds."""

    is_weighted = False

    def _count(self) -> int:
        return int(self.settings["num_args"] - 1 - self.is_weighted)

    def output_names(self) -> Sequence[str]:
        return NumberedOutputs(self._count() * (3 + self.is_weighted))

    def matrices(self) -> Sequence[int]:
        return range(self._count(), 2 * self._count())

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        size, most = shapes[0][0], self.settings["max_num_vertices"]
        if len(shapes) != self.settings["num_args"]:
            raise MXNetError(
                f"has {len(shapes)} inputs, but num_args is {self.settings['num_args']}"
            )
        if shapes[0][1] != size or (self.is_weighted and shapes[1] != (size,)):
            raise MXNetError("needs a square matrix, and any probabilities for all its vertices")
        for seeds in shapes[-self._count() :]:
            require_rank(seeds, "a list of seeds", 1)
            if seeds[0] > most:
                raise MXNetError(f"{seeds[0]} seeds are more than max_num_vertices")
        kinds = [(most + 1,), (most, size), *[(most,)] * (1 + self.is_weighted)]
        return [shape for shape in kinds for _ in range(self._count())]

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        kinds: DTypes = [INT64, INT64, *[FLOAT32] * self.is_weighted, INT64]
        outputs[:] = [dtype for dtype in kinds for _ in range(self._count())]

    def compute(self, inputs: Sequence[Value], call: Call) -> Sequence[Value]:
        graph, weights = matrix(inputs[0]), densified(inputs[1]) if self.is_weighted else None
        if weights is not None and not (weights >= 0).all():
            raise MXNetError("a probability cannot be negative")
        samples = [
            self._sample(graph, weights, vertices(seeds, graph.shape[0]), call.random)
            for seeds in inputs[-self._count() :]
        ]
        return [value for kind in zip(*samples, strict=True) for value in kind]

    def _sample(
        self, graph: Csr, weights: Array | None, seeds: Array, random: np.random.Generator
    ) -> list[Value]:
        most, hops = self.settings["max_num_vertices"], dict.fromkeys(seeds.tolist(), 0)
        queue, edges = list(hops), []
        for vertex in queue:
            if hops[vertex] >= self.settings["num_hops"] or len(hops) >= most:
                break
            places = np.arange(*graph.indptr[vertex : vertex + 2])
            # The smallest exponential draws, each over its weight, are a sample without repeats.
            draws = random.exponential(size=len(places))
            draws /= 1 if weights is None else weights[graph.indices[places]]
            for place in places[draws.argsort()[: self.settings["num_neighbor"]]].tolist():
                neighbour = int(graph.indices[place])
                if neighbour not in hops and len(hops) < most:
                    hops[neighbour] = hops[vertex] + 1
                    queue.append(neighbour)
                if neighbour in hops:
                    edges.append((vertex, place))
        found = np.array(sorted(hops), INT64)
        starts, places = np.array(edges, INT64).reshape(-1, 2).T
        rows, ids = np.searchsorted(found, starts), graph.values[places].astype(INT64)
        padding = (0, most - len(found))
        return [
            np.append(np.pad(found, padding), len(found)),
            from_edges(rows, graph.indices[places], ids, (most, graph.shape[1])),
            *([] if weights is None else [np.pad(weights[found], padding).astype(FLOAT32)]),
            np.pad(np.array([hops[vertex] for vertex in found], INT64), padding),
        ]


class WeightedSample(UniformSample):
    is_weighted = True
