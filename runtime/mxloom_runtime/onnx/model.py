"""Makes an ONNX model from a graph and its weights."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

import onnx
from onnx import helper, numpy_helper

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.limits import MAX_ONNX_BYTES
from mxloom_runtime.core.shapes import UNKNOWN
from mxloom_runtime.graph.symbol.graph import Graph, Node, Output
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.onnx import sources
from mxloom_runtime.onnx.builder import IR_VERSION, OPSET, Builder, described
from mxloom_runtime.onnx.signature import Request, Signature
from mxloom_runtime.onnx.translation import Refusals, Translation
from mxloom_runtime.onnx.values import Value


def _require_size(size: int) -> None:
    if size > MAX_ONNX_BYTES:
        raise MXNetError(
            f"an ONNX file holds at most {MAX_ONNX_BYTES} bytes, but this needs {size}"
        )


class Export:
    """It is checked and translated when it is made, so a refusal comes before any write."""

    def __init__(self, symbol: Symbol | str, weights: sources.Weights, request: Request) -> None:
        whole = sources.read_graph(symbol)
        self.graph, self.labels = sources.for_inference(whole)
        refusals: Refusals = {}
        try:
            self._translate(whole, sources.read_weights(weights), request, refusals)
        except MXNetError:
            # No shapes or weights would help with these, so they come first.
            refusals = sources.without_forms(self.graph) | refusals
            if not refusals:
                raise
        if refusals:
            raise sources.refusal(refusals)

    def _translate(
        self, whole: Graph, weights: Mapping[str, NDArray], request: Request, refusals: Refusals
    ) -> None:
        used = {node.name: node for node in self.graph.variables if node not in self.labels}
        stored = {name: weights[name] for name in used if name in weights}
        _require_size(sum(array.size * array.dtype.itemsize for array in stored.values()))
        self.weights = {name: sources.as_numpy(array) for name, array in stored.items()}
        free = list(dict.fromkeys(n.name for n in whole.variables if n.name not in weights))
        names = [name for name in free if name in used]
        self.signature = Signature(self.graph, self.weights, names, free, request)
        self._builder = builder = Builder()
        self._inputs = {used[name]: self._input(used[name]) for name in names}
        values = {node.name: value for node, value in self._inputs.items()}
        values |= {name: builder.weight(name, array) for name, array in self.weights.items()}
        # As in MXNet's exporter, `fc_output` is `fc`, and `split_output1` is `split1`.
        self._output_names = [
            builder.unique(re.sub(r"_output(\d*)$", r"\1", head.name)) for head in self.graph.heads
        ]
        for label in self.labels:
            values[label.name] = self._input(label)
        variables = {node: values[node.name] for node in self.graph.variables}
        trials = [axis.shapes for axis in self.signature.axes]
        self.values = Translation(builder, self.graph, variables, trials, refusals).values
        self._outputs = []
        for head, name in zip(self.graph.heads, self._output_names, strict=True):
            self._outputs.append(Value(builder, name, self.values[head].dtype))
            builder.copy(self.values[head], self._outputs[-1])

    def _input(self, node: Node) -> Value:
        value, signature = Output(node, 0), self.signature
        shape = tuple(d if isinstance(d, int) else UNKNOWN for d in signature.dimensions(value))
        variable = self._builder.variable(node.name, signature.dtypes[node.name])
        return replace(variable, shape=shape, sample=signature.search.samples[value])

    def model(self, observed: Collection[Output] = ()) -> onnx.ModelProto:
        """The `observed` values are further outputs."""
        dimensions = self.signature.dimensions
        outputs = [
            *zip(self._outputs, self.graph.heads, strict=True),
            *((self.values[value], value) for value in observed),
        ]
        nodes, live = self._builder.needed_for(value for value, _ in outputs)
        constants = {name: each for name, each in self._builder.constants.items() if name in live}
        _require_size(sum(array.nbytes for array in constants.values()))
        graph = helper.make_graph(
            nodes,
            "model",
            [described(value, dimensions(Output(n, 0))) for n, value in self._inputs.items()],
            [described(value, dimensions(source)) for value, source in outputs],
        )
        model = helper.make_model(
            graph,
            producer_name="mxloom",
            ir_version=IR_VERSION,
            opset_imports=[helper.make_opsetid("", OPSET)],
        )
        for name, array in constants.items():
            model.graph.initializer.append(numpy_helper.from_array(array, name))
        return model

    def contents(self) -> bytes:
        """The file, which has passed ONNX's checker."""
        contents: bytes = self.model().SerializeToString()
        try:
            onnx.checker.check_model(contents, full_check=True)
        except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
            raise MXNetError(f"ONNX's checker refuses the exported model: {error}") from None
        return contents

    def summary(self) -> list[str]:
        """One line for each input and each output."""
        inputs = [("Input", value, Output(node, 0)) for node, value in self._inputs.items()]
        outputs = [("Output", *pair) for pair in zip(self._outputs, self.graph.heads, strict=True)]
        lines = []
        for kind, value, source in inputs + outputs:
            lengths = ("?" if d is None else str(d) for d in self.signature.dimensions(source))
            lines.append(f"{kind}: {value.name} ({', '.join(lengths)}) {value.dtype}")
        return lines
