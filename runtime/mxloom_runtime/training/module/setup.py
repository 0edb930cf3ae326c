"""A module's contexts, and the role of each of its graph's arguments."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime.abi import log
from mxloom_runtime.core.context import HOST, Context
from mxloom_runtime.core.errors import BadValueError, PreconditionError
from mxloom_runtime.data.batch import DataDesc, Inputs, described
from mxloom_runtime.graph.symbol.graph import Graph, Node
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.training.module.replicas import Device

Names = Sequence[str] | None
_PARAMETER_ENDINGS = ("_weight", "_bias", "_gamma", "_beta")


class Setup:
    def __init__(
        self,
        symbol: Symbol,
        data_names: Names,
        label_names: Names,
        context: Sequence[Context] | None,
        work_load_list: Sequence[float] | None,
        fixed_param_names: Names,
        state_names: Names,
        group2ctxs: Any,
    ) -> None:
        contexts = [HOST] if context is None else context
        loads = [1.0] * len(contexts) if work_load_list is None else work_load_list
        if not contexts or len(loads) != len(contexts):
            raise PreconditionError(f"{len(contexts)} contexts were given {len(loads)} work loads")
        if min(loads) < 0 or not 0 < sum(loads) < math.inf:
            raise BadValueError("work loads must be positive")
        self.devices = list(map(Device, contexts, loads, _groups(group2ctxs, len(contexts))))
        self.data_names, self.label_names = list(data_names or ()), list(label_names or ())
        self.state_names, self.fixed_names = list(state_names or ()), list(fixed_param_names or ())

        arguments = symbol.list_arguments()
        inputs = [name for name in arguments if not name.endswith(_PARAMETER_ENDINGS)]
        for role, given, candidates in (
            ("data_names", self.data_names, inputs),
            ("label_names", self.label_names, inputs),
            ("state_names", self.state_names, inputs),
            ("fixed_param_names", self.fixed_names, arguments),
        ):
            for name in (name for name in given if name not in arguments):
                cause = (
                    f"{role} has '{name}', which the graph lacks; it has {', '.join(candidates)}"
                )
                if role != "label_names":
                    raise BadValueError(cause)
                log.warn(cause)
        not_trained = {*self.data_names, *self.label_names, *self.state_names}
        self.parameters = [node for node in symbol.graph.arguments if node.name not in not_trained]
        labels = _read_as_labels(symbol.graph)
        self.undeclared_labels = [node.name for node in self.parameters if node in labels]
        """They count as parameters, as in MXNet, but their shapes follow the batch's."""

    def checked_inputs(
        self, data_shapes: Inputs, label_shapes: Inputs | None
    ) -> tuple[list[DataDesc], list[DataDesc]]:
        data, labels = described(data_shapes), described(label_shapes)
        data_names, label_names = ([desc.name for desc in descs] for descs in (data, labels))
        if sorted(data_names) != sorted(self.data_names):
            raise BadValueError(
                f"the data is called {data_names}, but data_names is {self.data_names}"
            )
        if sorted(label_names) != sorted(self.label_names):
            log.warn(f"the labels are called {label_names}, but label_names is {self.label_names}")
        return data, labels


def _read_as_labels(graph: Graph) -> set[Node]:
    """The nodes that are used only as the labels of losses."""
    otherwise = {head.node for head in graph.heads}
    for node, operation in reversed(graph.steps):
        labels = [at for at, declared in enumerate(operation.inputs) if declared.name == "label"]
        if node in otherwise:
            otherwise.update(each.node for at, each in enumerate(node.inputs) if at not in labels)
    return set(graph.nodes) - otherwise


def _groups(group2ctxs: Any, count: int) -> Sequence[Mapping[str, Context] | None]:
    if group2ctxs is None:
        return [None] * count
    if isinstance(group2ctxs, Mapping):
        if all(len(contexts) in (1, count) for contexts in group2ctxs.values()):
            return [
                {g: each[i % len(each)] for g, each in group2ctxs.items()} for i in range(count)
            ]
    elif len(group2ctxs) == count:
        return list(group2ctxs)
    raise PreconditionError(f"group2ctxs needs one context for each group, or {count}")
