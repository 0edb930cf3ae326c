"""Symbols. The C API changes them in place, so a handle is a box around the runtime's own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.graph.symbol import building, naming
from mxloom_runtime.graph.symbol.graph import Graph, Node, Output, names
from mxloom_runtime.graph.symbol.json_reader import operation_from_text
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.libmxnet.array_functions import ARRAY_FUNCTIONS
from mxloom_runtime.libmxnet.operators import WITH_SUBGRAPHS, Operator
from mxloom_runtime.operators.table import Operation

_IN_GRAPHS = {"_copyto": "_copy", "_zeros_without_dtype": "_zeros"}


@dataclass(frozen=True)
class Atom:
    """An operator with its settings, which composing gives a name and inputs."""

    operator: Operator
    settings: Mapping[str, str]
    attributes: Mapping[str, str]


@dataclass(eq=False)
class SymbolBox:
    content: Symbol | Atom

    @property
    def symbol(self) -> Symbol:
        if isinstance(self.content, Atom):
            return _applied(self.content, "", [], None)
        return self.content


def create_node(operator: Operator, keys: Sequence[str], values: Sequence[str]) -> SymbolBox:
    given = naming.stored_attributes(dict(zip(keys, values, strict=True)))
    attributes = {key: given.pop(key) for key in list(given) if naming.is_free_form(key)}
    if operator.name in ARRAY_FUNCTIONS and operator.name not in _IN_GRAPHS:
        raise MXNetError(f"{operator.name} works on arrays, and cannot be part of a graph")
    return SymbolBox(Atom(operator, given, attributes))


def create_variable(name: str) -> SymbolBox:
    return SymbolBox(Symbol(Node(name).outputs()))


def create_group(symbols: Sequence[SymbolBox]) -> SymbolBox:
    return SymbolBox(Symbol([head for box in symbols for head in box.symbol.heads]))


def compose(
    symbol: SymbolBox,
    name: str | None,
    keys: Sequence[str | None] | None,
    inputs: Sequence[SymbolBox],
) -> None:
    given = [box.symbol for box in inputs]
    by_name = {key or "": each for key, each in zip(keys or (), given, strict=False)}
    if isinstance(symbol.content, Atom):
        symbol.content = _applied(symbol.content, name or "", given, by_name or None)
    else:
        symbol.content = symbol.content.compose([] if by_name else given, name, by_name)


def _applied(
    atom: Atom, name: str, given: Sequence[Symbol], by_name: Mapping[str, Symbol] | None
) -> Symbol:
    operation, given = _operation(atom, given)
    inputs: list[Symbol | None] = list(given)
    if not operation.variadic:
        declared = [each.name for each in operation.inputs]
        if by_name:
            for unknown in sorted(by_name.keys() - set(declared)):
                cause = f"has no input '{unknown}'; it has {', '.join(declared)}"
                raise MXNetError(f"{atom.operator.name} {cause}")
            inputs = list(map(by_name.get, declared))
        inputs += [None] * (len(declared) - len(inputs))
    elif by_name and all(key.removeprefix("arg").isdecimal() for key in by_name):
        inputs = [by_name[key] for key in sorted(by_name, key=lambda key: (len(key), key))]
    operation.require_input_count(len(inputs))

    def variable(position: int) -> Output:
        own = operation.inputs[position].name
        return Output(Node(f"{name}_{own}" if name else own, attributes={**atom.attributes}), 0)

    sources = [each.sole_output() if each else variable(at) for at, each in enumerate(inputs)]
    node = Node(name, operation, sources, {**atom.attributes})
    node.initialize_inputs()
    return Symbol(node.outputs())


def _operation(atom: Atom, given: Sequence[Symbol]) -> tuple[Operation, Sequence[Symbol]]:
    """The operation, and those of the given symbols that are its inputs and not its subgraphs."""
    name, settings = atom.operator.name, dict(atom.settings)
    if atom.operator.count_setting:
        settings.setdefault(atom.operator.count_setting.decode(), str(len(given)))
    if name not in WITH_SUBGRAPHS:
        if name == "_zeros_without_dtype":
            settings.pop("dtype", None)
        return operation_from_text(_IN_GRAPHS.get(name, name), settings), given
    from mxloom_runtime.graph.subgraphs import table

    count = table.KERNELS[name].graph_count
    graphs = [each.graph for each in given[:count]]
    return table.operation(name, settings, graphs, len(given[count:])), given[count:]


def rebuilt(symbol: Symbol, moved: Mapping[Output, Output]) -> Symbol:
    """A copy with nodes of its own, in which `moved` stands for some outputs."""
    copies = dict(moved)
    for node in symbol.graph.nodes:
        sources = [copies[source] for source in node.inputs]
        own = replace(node, inputs=sources, attributes=dict(node.attributes))
        for old, new in zip(node.outputs(), own.outputs(), strict=True):
            copies.setdefault(old, new)
    return Symbol([copies[head] for head in symbol.heads])


def copy(symbol: SymbolBox) -> SymbolBox:
    content = symbol.content
    return SymbolBox(content if isinstance(content, Atom) else rebuilt(content, {}))


def share(symbol: SymbolBox) -> SymbolBox:
    return SymbolBox(symbol.content)


def load(path: str) -> SymbolBox:
    return SymbolBox(building.load(path))


def from_json(json: str) -> SymbolBox:
    return SymbolBox(building.load_json(json))


def save(symbol: SymbolBox, path: str) -> None:
    symbol.symbol.save(path)


def to_json(symbol: SymbolBox) -> str:
    return symbol.symbol.tojson()


def listing(symbol: SymbolBox) -> str:
    return symbol.symbol.listing()


def arguments(symbol: SymbolBox) -> list[str]:
    return symbol.symbol.list_arguments()


def auxiliary_states(symbol: SymbolBox) -> list[str]:
    return symbol.symbol.list_auxiliary_states()


def outputs(symbol: SymbolBox) -> list[str]:
    return symbol.symbol.list_outputs()


def _variables(graph: Graph, kind: int) -> Sequence[Node]:
    groups = dict(enumerate((graph.variables, graph.arguments, graph.auxiliary)))
    if kind not in groups:
        raise MXNetError(
            f"the kinds of input are 0 (all), 1 (arguments) and 2 (states), not {kind}"
        )
    return groups[kind]


def input_names(symbol: SymbolBox, kind: int) -> list[str]:
    return names(_variables(symbol.symbol.graph, kind))


def input_variables(symbol: SymbolBox, kind: int = 0) -> list[SymbolBox]:
    return [SymbolBox(Symbol(node.outputs())) for node in _variables(symbol.symbol.graph, kind)]


def output_count(symbol: SymbolBox) -> int:
    return symbol.symbol.num_outputs


def output(symbol: SymbolBox, index: int) -> SymbolBox:
    return SymbolBox(symbol.symbol.output(index))


def internals(symbol: SymbolBox) -> SymbolBox:
    return SymbolBox(symbol.symbol.get_internals())


def children(symbol: SymbolBox) -> SymbolBox:
    return SymbolBox(symbol.symbol.get_children() or Symbol([]))
