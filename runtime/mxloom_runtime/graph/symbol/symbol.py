"""`Symbol`: a list of a graph's outputs, with methods to inspect, compose and bind it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from mxloom_runtime.abi import log
from mxloom_runtime.core import scope
from mxloom_runtime.core.arrays import DType
from mxloom_runtime.core.context import Context, current_context
from mxloom_runtime.core.errors import BadIndexError, BadTypeError, BadValueError, MXNetError
from mxloom_runtime.core.shape_convention import from_caller, is_np_shape, to_caller
from mxloom_runtime.core.shapes import Shape, is_complete
from mxloom_runtime.formats import json_text
from mxloom_runtime.formats.saving import replacing
from mxloom_runtime.graph.symbol import inference, json_writer
from mxloom_runtime.graph.symbol.graph import Graph, Node, Output, names
from mxloom_runtime.graph.symbol.naming import RESERVED
from mxloom_runtime.operators.exact_scalars import COMPARISONS, working_dtype

if TYPE_CHECKING:
    from mxloom_runtime.array.ndarray import NDArray
    from mxloom_runtime.graph.executor.executor import Executor

T = TypeVar("T")
Inferred = tuple[list[T], list[T], list[T]] | tuple[None, None, None]


class Symbol:
    is_numpy = False
    """Whether it is a symbol of NumPy mode."""

    def __init__(self, heads: Sequence[Output]) -> None:
        self.heads = heads

    def __repr__(self) -> str:
        members = ", ".join(head.node.name for head in self.heads)
        value = self.value if len(self.heads) == 1 else None
        shown = "" if value is None else f" = {value!r}"
        return f"<Symbol {self.name or f'group [{members}]'}>{shown}"

    @property
    def value(self) -> NDArray | None:
        run = scope.current().eager_run
        return run.value(self.sole_output()) if run else None

    def __getstate__(self) -> dict[str, str]:
        return {"json": self.tojson()}

    def __setstate__(self, state: dict[str, str]) -> None:
        from mxloom_runtime.graph.symbol.building import load_json

        self.heads = load_json(state["json"]).heads

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.heads)

    @property
    def _node(self) -> Node | None:
        nodes = {head.node for head in self.heads}
        return nodes.pop() if len(nodes) == 1 else None

    def sole_output(self) -> Output:
        if len(self.heads) != 1:
            raise MXNetError(f"{self} has {len(self.heads)} outputs, but an input takes one")
        return self.heads[0]

    # Names and attributes

    @property
    def name(self) -> str | None:
        return self._node.name if self._node else None

    @property
    def origin(self) -> str | None:
        return self._node.origin if self._node else None

    @property
    def num_outputs(self) -> int:
        return len(self.heads)

    def list_arguments(self) -> list[str]:
        return names(self.graph.arguments)

    def list_auxiliary_states(self) -> list[str]:
        return names(self.graph.auxiliary)

    def list_inputs(self) -> list[str]:
        return names(self.graph.variables)

    def list_outputs(self) -> list[str]:
        return [head.name for head in self.heads]

    def attr(self, key: str) -> str | None:
        attributes = self.list_attr()
        return attributes.get(key, attributes.get(f"__{key}__"))

    def list_attr(self) -> dict[str, str]:
        return _reported_attributes(self._node) if self._node else {}

    def attr_dict(self) -> dict[str, dict[str, str]]:
        reported = ((node.name, _reported_attributes(node)) for node in self.graph.nodes)
        return {name: attributes for name, attributes in reported if attributes}

    def listing(self) -> str:
        lines = ["Symbol Outputs:", *(f"\toutput[{i}]={h.name}" for i, h in enumerate(self.heads))]
        for node in self.graph.nodes:
            if not node.operation:
                lines.append(f"Variable:{node.name}")
                continue
            lines += [f"Op:{node.operation.name}, Name={node.name}"]
            lines += (f"\targ[{at}]={source.name}" for at, source in enumerate(node.inputs))
            lines += (f"\t{key}={text}" for key, text in _reported_attributes(node).items())
        return "\n".join(lines) + "\n"

    # Other symbols

    def get_internals(self) -> Symbol:
        return Symbol([output for node in self.graph.nodes for output in node.outputs()])

    def get_children(self) -> Symbol | None:
        nodes = dict.fromkeys(head.node for head in self.heads)
        children = [source for node in nodes for source in node.inputs]
        return Symbol(children) if children else None

    def output(self, which: int | str) -> Symbol:
        if isinstance(which, int):
            if not -len(self.heads) <= which < len(self.heads):
                raise BadIndexError(f"{self} has only {len(self.heads)} outputs")
            return type(self)([self.heads[which]])
        found = [head for head in self.heads if head.name == which]
        if len(found) != 1:
            raise BadValueError(f"{len(found)} outputs are called '{which}'")
        return type(self)(found)

    def compose(
        self, inputs: Sequence[Symbol], name: str | None, by_name: Mapping[str, Symbol]
    ) -> Symbol:
        if inputs and by_name:
            raise BadTypeError("give the inputs by position or by name, not both")
        chosen = self.by_variable(inputs, by_name)
        moved = {Output(node, 0): symbol.sole_output() for node, symbol in chosen.items()}
        for node, _ in self.graph.steps:
            sources = [moved.get(source, source) for source in node.inputs]
            renamed = name if name and node is self._node else node.name
            copy = replace(node, inputs=sources, name=renamed)
            moved.update(zip(node.outputs(), copy.outputs(), strict=True))
        return Symbol([moved.get(head, head) for head in self.heads])

    def combine(self, operation: str, other: Symbol | float, reflected: bool) -> Symbol:
        from mxloom_runtime.graph.symbol.building import combine

        return combine(operation, *((other, self) if reflected else (self, other)))

    def combine_exactly(self, operation: str, other: Symbol | float, reflected: bool) -> Symbol:
        if isinstance(other, Symbol) or (own := self.known_dtype()) is None:
            return self.combine(operation, other, reflected)
        dtype = working_dtype(operation, own, other, reflected)
        if dtype == own:
            return self.combine(operation, other, reflected)
        result = self.astype(dtype.name).combine(operation, other, reflected)
        return result.astype(own.name) if operation in COMPARISONS else result

    def astype(self, dtype: str) -> Symbol:
        from mxloom_runtime.graph.symbol.building import apply

        return apply("Cast", self, dtype=dtype)

    # Inference

    def by_variable(self, in_order: Sequence[T | None], named: Mapping[str, T]) -> dict[Node, T]:
        graph = self.graph
        if in_order and named:
            raise BadValueError("give the arguments by position or by name, not both")
        if len(in_order) > len(graph.arguments):
            raise MXNetError(f"the graph has {len(graph.arguments)} arguments, not {len(in_order)}")
        for unknown in sorted(named.keys() - set(self.list_inputs())):
            known = ", ".join(self.list_arguments())
            raise MXNetError(f"the graph has no argument '{unknown}'; it has {known}")
        ordered = {n: v for n, v in zip(graph.arguments, in_order, strict=False) if v is not None}
        return ordered | {node: named[node.name] for node in graph.variables if node.name in named}

    def _given(
        self, in_order: Sequence[Shape | None], shapes: Mapping[str, Shape]
    ) -> dict[Node, Shape | None]:
        return {node: from_caller(s) for node, s in self.by_variable(in_order, shapes).items()}

    def infer_shape_partial(
        self, in_order: Sequence[Shape | None], shapes: Mapping[str, Shape]
    ) -> tuple[list[Shape], list[Shape], list[Shape]]:
        known = inference.infer_shapes(self.graph, self._given(in_order, shapes), as_reported=True)
        arguments, outputs, states = (
            [to_caller(known.get(v)) for v in group] for group in self._groups()
        )
        return arguments, outputs, states

    def partial_shapes(
        self, in_order: Sequence[Shape | None], shapes: Mapping[str, Shape]
    ) -> Sequence[Sequence[Shape | None]]:
        if not is_np_shape():
            return self.infer_shape_partial(in_order, shapes)
        known = inference.infer_shapes(self.graph, self._given(in_order, shapes), as_reported=True)
        return [list(map(known.get, group)) for group in self._groups()]

    def partial_types(
        self, in_order: Sequence[str | None], dtypes: Mapping[str, str]
    ) -> list[list[DType | None]]:
        given = {node: np.dtype(name) for node, name in self.by_variable(in_order, dtypes).items()}
        known = inference.infer_dtypes(self.graph, given, False)
        return [list(map(known.get, group)) for group in self._groups()]

    def infer_shape(
        self, in_order: Sequence[Shape | None], shapes: Mapping[str, Shape]
    ) -> Inferred[Shape]:
        known = inference.infer_shapes(self.graph, self._given(in_order, shapes))
        return self._all_or_none("shape", {v: s for v, s in known.items() if is_complete(s)})

    def known_dtype(self) -> DType | None:
        return inference.forward_dtype(self.heads[0]) if len(self.heads) == 1 else None

    def infer_type(
        self, in_order: Sequence[str | None], dtypes: Mapping[str, str]
    ) -> Inferred[Any]:
        given = {node: np.dtype(name) for node, name in self.by_variable(in_order, dtypes).items()}
        return self._all_or_none("dtype", inference.infer_dtypes(self.graph, given, False))

    def _groups(self) -> list[Sequence[Output]]:
        arguments, states = (
            [Output(node, 0) for node in nodes]
            for nodes in (self.graph.arguments, self.graph.auxiliary)
        )
        return [arguments, self.heads, states]

    def _all_or_none(self, noun: str, known: Mapping[Output, T]) -> Inferred[T]:
        groups = self._groups()
        if unknown := [value.name for group in groups for value in group if value not in known]:
            log.warn(f"cannot infer the {noun} of {', '.join(unknown[:10])}")
            return None, None, None
        arguments, outputs, states = ([known[value] for value in group] for group in groups)
        return arguments, outputs, states

    # Files and executors

    def tojson(self) -> str:
        return json_writer.write(self.graph)

    def save(self, fname: str) -> None:
        text = self.tojson().encode()
        json_text.require_size(len(text), fname)
        with replacing(fname) as file:
            file.write(text)

    def bind(self, **arguments: Any) -> Executor:
        from mxloom_runtime.graph.executor.binding import bind

        return bind(self, **arguments)

    def simple_bind(self, **arguments: Any) -> Executor:
        from mxloom_runtime.graph.executor.binding import simple_bind

        return simple_bind(self, **arguments)

    def eval(self, ctx: Context | None, inputs: dict[str, NDArray]) -> list[NDArray]:
        return self.bind(ctx=ctx or current_context(), args=inputs).forward(False, {})


def _reported_attributes(node: Node) -> dict[str, str]:
    short = {
        key: node.attributes[f"__{key}__"] for key in RESERVED if f"__{key}__" in node.attributes
    }
    return {**node.settings_as_text(), **node.attributes, **short}
