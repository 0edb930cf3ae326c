"""The predict API: a graph with its parameters, bound for inference."""

from __future__ import annotations

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from mxloom_runtime.array import files
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.devices import require_present
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.core.traversal import sources_first
from mxloom_runtime.graph.executor import binding
from mxloom_runtime.graph.executor.executor import Executor
from mxloom_runtime.graph.symbol import building
from mxloom_runtime.graph.symbol.graph import Graph, Node
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.libmxnet import array_files, arrays, codes, executors
from mxloom_runtime.libmxnet.results import Lasting

T = TypeVar("T")
_MOST_PREDICTORS = 1 << 16


@dataclass(frozen=True)
class _Model:
    """What predictors share. Nothing writes to it."""

    symbol: Symbol
    context: Context
    parameters: Mapping[str, NDArray]
    dtypes: Mapping[str, str]


class Predictor:
    def __init__(self, model: _Model, shapes: Mapping[str, Shape]) -> None:
        self.model, self.shapes, graph = model, shapes, model.symbol.graph
        slots = binding.plan(graph, model.context, None, shapes, model.dtypes)
        self.arrays: dict[str, NDArray] = {}
        for node, slot in slots.items():
            loaded = model.parameters.get(node.name)
            if loaded and loaded.shape != slot.shape and node.name not in shapes:
                cause = f"the parameter '{node.name}' has shape "
                raise MXNetError(cause, loaded.shape, ", but these inputs need ", slot.shape)
            fits = loaded and loaded.shape == slot.shape
            self.arrays[node.name] = loaded if loaded and fits else slot.allocate("default")
        self.unset = _read_variables(graph) - model.parameters.keys() - shapes.keys()
        self.monitor: tuple[Callable[[str, NDArray], None], bool] | None = None
        self.output_shapes: dict[Shape, Lasting] = {}
        self.bind()

    def bind(self) -> None:
        model = self.model
        self.executor: Executor = binding.bind(
            model.symbol, model.context, self.arrays, None, "null", self.arrays
        )
        if self.monitor:
            self.executor.set_monitor_callback(*self.monitor)


def _read_variables(graph: Graph) -> set[str]:
    """Those on which the outputs depend: a loss does not read its label in a forward pass."""

    def sources(node: Node) -> list[Node]:
        operation = node.operation
        if not operation or operation.kernel.needs_head_gradient:
            return [source.node for source in node.inputs]
        pairs = zip(node.inputs, operation.inputs, strict=False)
        return [source.node for source, declared in pairs if declared.name != "label"]

    nodes = sources_first([head.node for head in graph.heads], sources)
    return {node.name for node in nodes if not node.operation}


def _load(
    json: str,
    params: bytes,
    device_type: int,
    device_id: int,
    dtype_names: Sequence[str] = (),
    dtypes: Sequence[int] = (),
    output_names: Sequence[str] = (),
) -> _Model:
    context, symbol = codes.context(device_type, device_id), building.load_json(json)
    require_present(context)
    if output_names:
        internals = symbol.get_internals()
        symbol = building.group([internals.output(f"{name}_output") for name in output_names])
    label = "the parameters"
    stored = files.require_names(files.read(io.BytesIO(params), len(params), label), label)
    names = set(symbol.list_inputs())
    parameters = {
        name: array.as_in_context(context)
        for key, array in stored.items()
        if (name := key[4:] if key.startswith(("arg:", "aux:")) else key) in names
    }
    types = dict.fromkeys(names, "float32")
    types |= {name: codes.dtype(code).name for name, code in zip(dtype_names, dtypes, strict=True)}
    types |= {name: array.dtype.name for name, array in parameters.items()}
    return _Model(symbol, context, parameters, types)


def create(**arguments: Any) -> Predictor:
    return create_several(count=1, **arguments)[0]


def create_several(
    names: Sequence[str], offsets: Sequence[int], dims: Sequence[int], count: int, **model: Any
) -> list[Predictor]:
    if not 1 <= count <= _MOST_PREDICTORS:
        raise MXNetError(f"one call makes 1 to {_MOST_PREDICTORS} predictors, not {count}")
    shapes, loaded = codes.named_shapes(names, offsets, dims), _load(**model)
    return [Predictor(loaded, shapes) for _ in range(count)]


def reshape(
    names: Sequence[str], offsets: Sequence[int], dims: Sequence[int], predictor: Predictor
) -> Predictor:
    """The new predictor starts with a copy of each input whose shape is the same."""
    reshaped = Predictor(predictor.model, codes.named_shapes(names, offsets, dims))
    for name, array in predictor.arrays.items():
        is_own = array is not predictor.model.parameters.get(name)
        if is_own and name not in predictor.unset and array.shape == reshaped.arrays[name].shape:
            _writable(reshaped, name).write(array.value())
            reshaped.unset.discard(name)
    return reshaped


def _writable(predictor: Predictor, name: str) -> NDArray:
    if not (array := predictor.arrays.get(name)):
        raise MXNetError(f"the graph has no input '{name}'")
    if array is predictor.model.parameters.get(name):
        array = predictor.arrays[name] = array.duplicate()
        predictor.bind()
    return array


def set_input(predictor: Predictor, name: str, data: int, size: int) -> None:
    try:
        arrays.copy_in(_writable(predictor, name), data, size)
    except MXNetError as error:
        raise error.within(f"'{name}': ") from None
    predictor.unset.discard(name)


def forward(predictor: Predictor) -> None:
    if unset := sorted(predictor.unset):
        listed = ", ".join(unset[:10])
        raise MXNetError(f"neither the parameters nor the inputs give a value for {listed}")
    predictor.executor.forward(False, {})


def partial_forward(predictor: Predictor) -> int:
    """The whole pass is one step."""
    forward(predictor)
    return 0


def _at(items: Sequence[T], index: int, noun: str) -> T:
    if index >= len(items):
        raise MXNetError(f"there is no {noun} {index}: there are {len(items)}")
    return items[index]


def _output(predictor: Predictor, index: int) -> NDArray:
    if not predictor.executor.outputs:
        raise MXNetError("this graph's shapes depend on its inputs; run a forward pass first")
    return _at(predictor.executor.outputs, index, "output")


def output_shape(predictor: Predictor, index: int) -> Lasting:
    shape = _output(predictor, index).shape
    return predictor.output_shapes.setdefault(shape, Lasting(shape))


def output_dtype(predictor: Predictor, index: int) -> int:
    return codes.dtype_code(_output(predictor, index).dtype)


def get_output(predictor: Predictor, index: int, data: int, size: int) -> None:
    arrays.copy_out(_output(predictor, index), data, size)


def set_monitor(predictor: Predictor, monitor: int, state: int, monitor_all: bool) -> None:
    predictor.monitor = executors.observer(monitor, state), monitor_all
    predictor.executor.set_monitor_callback(*predictor.monitor)


@dataclass(frozen=True, eq=False)
class ArrayList:
    items: Sequence[tuple[bytes, Array, Lasting]]


def load_list(data: bytes) -> tuple[ArrayList, int]:
    loaded, names = array_files.load_bytes(data)
    items = [
        (name.encode(), np.asarray(array.to_array(), np.float32), Lasting(array.shape))
        for name, array in zip(names or [""] * len(loaded), loaded, strict=True)
    ]
    return ArrayList(items), len(items)


def list_item(arrays: ArrayList, index: int) -> tuple[bytes, Array, Lasting]:
    return _at(arrays.items, index, "array")
