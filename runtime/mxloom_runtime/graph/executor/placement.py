"""Decides the context of each node."""

from __future__ import annotations

from collections.abc import Mapping

from mxloom_runtime.core.context import Context
from mxloom_runtime.core.devices import require_present
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.graph.symbol.graph import Graph, Node


def place(
    graph: Graph, default: Context, group2ctx: Mapping[str, Context] | None
) -> dict[Node, Context]:
    """A node without a group follows its first input that has one."""
    require_present(default)
    placed: dict[Node, Context] = {}
    for node in graph.nodes if group2ctx else ():
        group = node.attributes.get("__ctx_group__")
        inherited = [placed[source.node] for source in node.inputs if source.node in placed]
        if group2ctx and group is not None:
            if group not in group2ctx:
                raise MXNetError(
                    f"group2ctx has no context for '{group}', the group of {node.name}"
                )
            require_present(group2ctx[group])
            placed[node] = group2ctx[group]
        elif inherited:
            placed[node] = inherited[0]
    return {node: placed.get(node, default) for node in graph.nodes}
