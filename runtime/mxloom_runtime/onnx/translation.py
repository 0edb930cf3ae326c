"""Translates a graph node by node."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import promoted_dtype
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import UNKNOWN, Shape, Shapes, is_complete
from mxloom_runtime.graph.symbol import inference
from mxloom_runtime.graph.symbol.graph import Graph, Node, Output
from mxloom_runtime.onnx.builder import SMALL_CONSTANT, Builder
from mxloom_runtime.onnx.site import NoFormError, Site
from mxloom_runtime.onnx.table import form_of
from mxloom_runtime.onnx.values import Size, Value
from mxloom_runtime.operators import eager
from mxloom_runtime.operators.table import Operation

Inferred = Mapping[Output, Shape]
Refusals = dict[str, list[str]]
"""The names of the nodes that cannot be exported, by operator and cause."""


class Translation:
    """`trials` has the graph's shapes with one of the dynamic axes changed, for each of those."""

    def __init__(
        self,
        builder: Builder,
        graph: Graph,
        variables: Mapping[Node, Value],
        trials: Sequence[Inferred],
        refusals: Refusals,
    ) -> None:
        self._builder, self._trials, self._refusals = builder, trials, refusals
        self.values = {Output(node, 0): value for node, value in variables.items()}
        self._variables = variables
        self._samples = inference.infer_shapes(graph, {n: v.sample for n, v in variables.items()})
        self._dtypes = inference.infer_dtypes(
            graph, {node: value.dtype for node, value in variables.items()}, True
        )
        for node, operation in inference.sized_steps(graph, self._samples):
            with node.blamed():
                self._add(node, operation)

    def _add(self, node: Node, operation: Operation) -> None:
        self._builder.prefix, outputs = node.name, node.outputs()
        inputs = [self.values[source] for source in node.inputs]
        if not all(is_complete(self._samples.get(output)) for output in outputs):
            raise MXNetError("its shape does not follow from the shapes of the inputs")
        shapes = self._fixed_shapes(node, operation, inputs)
        try:
            results = self._results(node, operation, inputs, shapes)
        except NoFormError as error:
            cause = f"{operation.name} ({error})" if error.args else operation.name
            self._refusals.setdefault(cause, []).append(node.name)
            # Stand-ins let the search for more such nodes go on.
            results = [self._builder.variable(node.name, self._dtypes[each]) for each in outputs]
        for output, result, shape in zip(outputs, results, shapes, strict=False):
            self.values[output] = replace(
                result.cast(self._dtypes[output]), shape=shape, sample=self._samples[output]
            )

    def _results(
        self, node: Node, operation: Operation, inputs: Sequence[Value], shapes: Sequence[Shape]
    ) -> Sequence[Value]:
        if not (form := form_of(operation.name)):
            raise NoFormError
        first, kernel = Output(node, 0), operation.kernel
        at = Site(
            self._builder,
            kernel,
            self._dtypes[first],
            self._samples[first],
            partial(self._inferred_sizes, first),
            self._subgraph,
        )
        # ONNX defines few operators for integers of one byte, or for booleans.
        wide = [v if v.dtype.kind == "f" else v.cast(promoted_dtype(v.dtype)) for v in inputs]
        results = form(at, *wide)
        arrays = [value.known for value in inputs if value.known is not None]
        if len(arrays) == len(inputs) and not kernel.subgraphs and all(map(is_complete, shapes)):
            growth = sum(np.prod(shape) for shape in shapes) - sum(each.size for each in arrays)
            if growth <= SMALL_CONSTANT:
                with np.errstate(all="ignore"):
                    folded = eager.forward(kernel, arrays, Call(False, np.random.default_rng(0)))
                return [self._builder.weight(node.name, np.asarray(array)) for array in folded]
        return [results] if isinstance(results, Value) else results

    def _fixed_shapes(
        self, node: Node, operation: Operation, inputs: Sequence[Value]
    ) -> list[Shape]:
        """A length is fixed if the operator's rule gives it without the dynamic ones."""
        samples = [self._samples[output] for output in node.outputs()]
        ruled: Shapes = [None] * len(samples)
        if all(is_complete(value.shape) for value in inputs):
            ruled = list(samples)
        elif self._trials:
            try:
                operation.kernel.infer_shapes([value.shape for value in inputs], ruled)
            except MXNetError:
                ruled = [None] * len(samples)
        shapes = []
        for output, sample, rule in zip(node.outputs(), samples, ruled, strict=True):
            rule = rule if rule and len(rule) == len(sample) else (UNKNOWN,) * len(sample)
            seen = zip(sample, rule, *(trial[output] for trial in self._trials), strict=True)
            shapes.append(tuple(each[0] if len(set(each)) == 1 else UNKNOWN for each in seen))
        return shapes

    def _history(self, value: Output, axis: int) -> list[int]:
        return [shapes[value][axis] for shapes in (self._samples, *self._trials)]

    def _inferred_sizes(self, output: Output) -> list[Size]:
        """A length that varies, like the batch of an RNN's zero state, is that of some input."""
        sizes: list[Size] = []
        for axis in range(len(self._samples[output])):
            history = self._history(output, axis)
            if len(set(history)) == 1:
                sizes.append(history[0])
                continue
            node, source = next(
                (node, source)
                for node, value in self._variables.items()
                for source in range(value.rank)
                if self._history(Output(node, 0), source) == history
            )
            sizes.append(self._variables[node].size(source))
        return sizes

    def _subgraph(self, graph: Graph, inputs: Sequence[Value]) -> list[Value]:
        is_open = any(inference.leaves_size_open(operation) for _, operation in graph.steps)
        if is_open and not all(is_complete(value.shape) for value in inputs):
            raise NoFormError("its subgraph infers a constant's shape from a dynamic axis")
        variables, prefix = dict(zip(graph.variables, inputs, strict=True)), self._builder.prefix
        inner = Translation(self._builder, graph, variables, (), self._refusals)
        self._builder.prefix = prefix
        return [inner.values[head] for head in graph.heads]
