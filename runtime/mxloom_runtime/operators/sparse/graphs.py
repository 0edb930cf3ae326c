"""Operators on a graph, whose csr matrix holds the id of the edge from each row to each column."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.core.arrays import Array, Csr, DTypes, Value
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape, Shapes, is_complete, unify
from mxloom_runtime.operators.inference import common_shape, fix_dtype, require_rank, resolve_axis
from mxloom_runtime.operators.kernel import NumberedOutputs
from mxloom_runtime.operators.sparse import patterns
from mxloom_runtime.operators.sparse.rule import OwnStorage
from mxloom_runtime.operators.sparse.values import densified

INT64, FLOAT32 = np.dtype(np.int64), np.dtype(np.float32)


def matrix(value: Value) -> Csr:
    return value if isinstance(value, Csr) else patterns.as_csr(value)


def vertices(value: Value, count: int) -> Array:
    numbers = densified(value)
    if not ((numbers >= 0) & (numbers < count)).all():
        raise MXNetError(f"every vertex must be from 0 to {count - 1}")
    return numbers.astype(INT64)


def from_edges(rows: Array, columns: Array, ids: Array, shape: Shape) -> Csr:
    order = np.lexsort((columns, rows))
    return Csr(
        columns[order], np.searchsorted(rows[order], np.arange(shape[0] + 1)), ids[order], shape
    )


def _edges(graph: Csr, rows: Array) -> tuple[Array, Array]:
    """For each edge that leaves these vertices, their position in `rows` and its own place."""
    starts, counts = graph.indptr[rows], graph.indptr[rows + 1] - graph.indptr[rows]
    owners = np.repeat(np.arange(len(rows)), counts)
    return owners, np.arange(len(owners)) + (starts - (counts.cumsum() - counts))[owners]


def _renumbered(graph: Csr, rows: Array, kept: Array, mapping: bool) -> list[Csr]:
    """The edges from `rows` to the vertices in `kept`, with new ids and perhaps with the old."""
    (owners, places), order = _edges(graph, rows), kept.argsort()
    columns = order[np.searchsorted(kept, graph.indices[places], sorter=order) % len(kept)]
    stays = kept[columns] == graph.indices[places]
    ids = [np.arange(stays.sum()), graph.values[places[stays]]][: 1 + mapping]
    return [from_edges(owners[stays], columns[stays], each, (len(kept),) * 2) for each in ids]


class GraphOperator(OwnStorage):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        raise NotImplementedError

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if len(known := [shape for shape in inputs if is_complete(shape)]) == len(inputs):
            require_rank(known[0], "the graph", 2)
            for position, shape in enumerate(self.output_shapes(*known)):
                unify(outputs, position, shape)


class CountStored(GraphOperator):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        axis = self.settings["axis"]
        return [(1,) if axis is None else (shapes[0][1 - resolve_axis(axis, 2)],)]

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        fix_dtype(outputs, 0, INT64)

    def compute(self, inputs: Sequence[Value], call: Call) -> Sequence[Value]:
        data, axis = matrix(inputs[0]), self.settings["axis"]
        if axis is None:
            return [np.array([len(data.indices)], INT64)]
        by_row = resolve_axis(axis, 2) == 1
        return [np.diff(data.indptr) if by_row else np.bincount(data.indices, None, data.shape[1])]


class EdgeId(GraphOperator):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        require_rank(shapes[1], "u", 1)
        common_shape(shapes[1:])
        return shapes[1:2]

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        if inputs[0] is not None:
            fix_dtype(outputs, 0, inputs[0])

    def compute(self, inputs: Sequence[Value], call: Call) -> Sequence[Value]:
        graph = matrix(inputs[0])
        starts, ends = map(vertices, inputs[1:], graph.shape)
        keys, wanted = np.append(patterns.keys_of(graph), -1), starts * graph.shape[1] + ends
        places = np.searchsorted(keys[:-1], wanted)
        ids = np.append(graph.values, np.array(-1).astype(graph.dtype))
        return [ids[np.where(keys[places] == wanted, places, -1)]]


class Adjacency(GraphOperator):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        return shapes

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        fix_dtype(outputs, 0, FLOAT32)

    def matrices(self) -> Sequence[int]:
        return (0,)

    def compute(self, inputs: Sequence[Value], call: Call) -> Sequence[Value]:
        graph = matrix(inputs[0])
        return [Csr(graph.indices, graph.indptr, np.ones(len(graph.indices), FLOAT32), graph.shape)]


class _Subgraphs(GraphOperator):
    """The outputs are the new graphs, and with `return_mapping` then the same with the old ids."""

    def sizes(self, shapes: Sequence[Shape]) -> Sequence[int]:
        raise NotImplementedError

    def count(self) -> int:
        raise NotImplementedError

    def matrices(self) -> Sequence[int]:
        return range(self.count() * (1 + self.settings["return_mapping"]))

    def output_names(self) -> Sequence[str]:
        return NumberedOutputs(len(self.matrices()))

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        if len(shapes) != self.settings["num_args"]:
            raise MXNetError(
                f"has {len(shapes)} inputs, but num_args is {self.settings['num_args']}"
            )
        for shape in shapes[-self.count() :]:
            require_rank(shape, "a list of vertices", 1)
        return [(size, size) for size in self.sizes(shapes)] * (
            2 if self.settings["return_mapping"] else 1
        )

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        outputs[:] = [INT64] * len(outputs)

    def _in_order(self, results: Sequence[Sequence[Csr]]) -> list[Value]:
        return [
            Csr(each.indices, each.indptr, each.values.astype(INT64), each.shape)
            for kind in zip(*results, strict=True)
            for each in kind
        ]


class InducedSubgraphs(_Subgraphs):
    def count(self) -> int:
        return int(self.settings["num_args"] - 1)

    def sizes(self, shapes: Sequence[Shape]) -> Sequence[int]:
        return [shape[0] for shape in shapes[1:]]

    def compute(self, inputs: Sequence[Value], call: Call) -> Sequence[Value]:
        graph, mapping = matrix(inputs[0]), self.settings["return_mapping"]
        chosen = (vertices(each, graph.shape[0]) for each in inputs[1:])
        return self._in_order([_renumbered(graph, kept, kept, mapping) for kept in chosen])


class CompactGraphs(_Subgraphs):
    def count(self) -> int:
        return int(self.settings["num_args"] // 2)

    def sizes(self, shapes: Sequence[Shape]) -> Sequence[int]:
        sizes: Sequence[int] = self.settings["graph_sizes"]
        if len(shapes) != 2 * len(sizes):
            raise MXNetError("needs a graph and a list of vertices for each of graph_sizes")
        for size, graph, listed in zip(sizes, shapes, shapes[len(sizes) :], strict=False):
            require_rank(graph, "a graph", 2)
            if not 0 < size <= min(graph[0], listed[0]):
                raise MXNetError(f"a graph of shape {graph} cannot have {size} vertices")
        return sizes

    def compute(self, inputs: Sequence[Value], call: Call) -> Sequence[Value]:
        results, sizes = [], self.settings["graph_sizes"]
        for size, graph, listed in zip(sizes, inputs, inputs[len(sizes) :], strict=False):
            kept = vertices(densified(listed)[:size], graph.shape[1])
            results.append(
                _renumbered(matrix(graph), np.arange(size), kept, self.settings["return_mapping"])
            )
        return self._in_order(results)
