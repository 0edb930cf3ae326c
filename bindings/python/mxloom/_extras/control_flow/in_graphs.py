"""Control flow in graphs. Each function is called once, and what it builds becomes a subgraph."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mxloom._api.errors import InvalidValueError
from mxloom._api.sym_symbol import Symbol, var
from mxloom._extras.control_flow import nesting
from mxloom._support.calls import call_located
from mxloom._support.scopes import AttrScope

__all__ = ["cond", "foreach", "while_loop"]


def _owner(name: str) -> str:
    """A name that no other subgraph has."""
    return f"{name}{AttrScope._count_subgraph(name)}"


def _stand_ins(owner: str, symbols: list[Symbol]) -> list[Symbol]:
    return [var(f"{owner}_in{number}") for number in range(len(symbols))]


def _arranged(results: list[Symbol], outputs: Any, states: Any) -> tuple[Any, Any]:
    remaining = iter(results)
    return nesting.arranged(outputs, remaining), nesting.arranged(states, remaining)


def _results(outputs: Any, new_states: Any, states: list[Symbol]) -> list[Symbol]:
    carried = nesting.require_as_many(nesting.leaves(new_states, Symbol, "the states"), states)
    return [*nesting.leaves(outputs, Symbol, "the outputs"), *carried]


def foreach(
    body: Callable[[Any, Any], Any], data: Any, init_states: Any, name: str = "foreach"
) -> tuple[Any, Any]:
    """A node that runs `body(step, states)` for each index of the first axis of `data`.

    The body returns its outputs and the new states. The result is the stacked outputs, and the
    last states. Each of these may be a symbol or a nested list of symbols.
    """
    sequences = nesting.leaves(data, Symbol, "data")
    states, owner = nesting.leaves(init_states, Symbol, "init_states"), _owner(name)
    with AttrScope(__subgraph_name__=owner):
        variables = _stand_ins(owner, sequences + states)
        outputs, new_states = body(*_arranged(variables, data, init_states))
    results = _results(outputs, new_states, states)
    node = call_located("sym.contrib.foreach_node", owner, sequences, states, variables, results)
    return _arranged(node, outputs, new_states)


def while_loop(
    cond: Callable[..., Any],
    func: Callable[..., Any],
    loop_vars: Any,
    max_iterations: int | None = None,
    name: str = "while_loop",
) -> tuple[Any, Any]:
    """A node that runs `func(*loop_vars)` while `cond(*loop_vars)` holds.

    `func` returns its outputs and the new variables. The result is the stacked outputs, padded
    with zeros to `max_iterations` rows, and the last variables.
    """
    states = nesting.leaves(loop_vars, Symbol, "loop_vars")
    most = nesting.require_limits(states, max_iterations)
    owners = [_owner(f"{name}_cond"), _owner(f"{name}_func")]
    variables = _stand_ins(owners[1], states)
    arguments = nesting.as_arguments(nesting.arranged(loop_vars, iter(variables)))
    with AttrScope(__subgraph_name__=owners[0]):
        condition = cond(*arguments)
    with AttrScope(__subgraph_name__=owners[1]):
        outputs, new_states = func(*arguments)
    results = _results(outputs, new_states, states)
    node = call_located(
        "sym.contrib.while_loop_node", owners, states, variables, condition, results, most
    )
    return _arranged(node, outputs, new_states)


def cond(
    pred: Symbol, then_func: Callable[[], Any], else_func: Callable[[], Any], name: str = "cond"
) -> Any:
    """A node that runs one of two functions, whose outputs must match in shape and dtype."""
    owners = [_owner(f"{name}_{part}") for part in ("pred", "then", "else")]
    with AttrScope(__subgraph_name__=owners[1]):
        if_true = then_func()
    with AttrScope(__subgraph_name__=owners[2]):
        if_false = else_func()
    branches = [nesting.leaves(each, Symbol, "the outputs") for each in (if_true, if_false)]
    if len(branches[0]) != len(branches[1]):
        raise InvalidValueError("the two branches of cond must have as many outputs")
    node = call_located("sym.contrib.cond_node", owners, pred, *branches)
    return nesting.arranged(if_true, iter(node))
