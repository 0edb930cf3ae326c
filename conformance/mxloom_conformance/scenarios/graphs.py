"""Building, taking apart and running graphs."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.scenarios.registry import scenario

_DATA = np.array([[1.0, 2.0, 3.0], [4.0, 5.0, 0.5]])


@scenario("EX-1")
def a_graph_is_taken_apart(check: Checker) -> None:
    api, call = check.api, check.session.call
    x = api.variable("x")
    norm = api.make("sym.BatchNorm", data=x, eps=0.5, name="n")
    names = ["x", "n_gamma", "n_beta", "n_moving_mean", "n_moving_var"]
    check.has(norm, "Symbol", list_inputs=names, num_outputs=1)
    check.equal("eps", call("Symbol.list_attr", norm).get("eps"), "0.5")
    check.has(api.make("Symbol.get_children", norm), "Symbol", list_outputs=names)
    check.has(x, "Symbol", get_children=None)
    internals = api.make("Symbol.get_internals", norm)
    for which in (1, "n_gamma"):
        check.has(api.make("Symbol.output", internals, which=which), "Symbol", name="n_gamma")
    composed = api.make("Symbol.compose", norm, by_name={"x": api.variable("y")})
    check.has(composed, "Symbol", list_inputs=["y", *names[1:]])
    call("Symbol.save", norm, fname=check.folder / "graph.json")
    check.has(api.make("sym.load", fname=check.folder / "graph.json"), "Symbol", list_inputs=names)
    with check.session.scope("name.restarted"), check.session.scope("name.prefixed", prefix="p_"):
        check.has(api.make("sym.relu", data=x), "Symbol", name="p_relu0")


@scenario()
def a_node_knows_its_origin(check: Checker) -> None:
    origin = check.session.call("Symbol.origin", check.api.variable("x"))
    check.equal(f"whether {origin} ends in a line", origin.rpartition(":")[2].isdigit(), True)


@scenario("EX-6")
def small_graphs_are_evaluated(check: Checker) -> None:
    api, call = check.api, check.session.call
    x = api.variable("x")
    cases: list[tuple[str, dict[str, Any], Any]] = [
        ("maximum", {"left": x, "right": 2.0}, np.maximum(_DATA, 2)),
        ("minimum", {"left": api.make("sym.ones", shape=[2, 3]), "right": x}, np.minimum(_DATA, 1)),
        ("power", {"base": x, "exp": api.make("sym.zeros", shape=[2, 3])}, _DATA**0),
    ]
    for name, args, expected in cases:
        graph = api.make(f"sym.{name}", **args)
        outputs = call("Symbol.eval", graph, ctx=api.cpu(), inputs={"x": api.array(_DATA)})
        check.matches(name, outputs, [expected])
    converted = api.make("Symbol.astype", x, dtype="int32")
    types = call("Symbol.infer_type", converted, dtypes={"x": "float64"})
    check.equal("the dtypes", types, [["float64"], ["int32"], []])


@scenario("EX-2", "EX-3", "EX-8")
def an_executor_shows_its_arrays(check: Checker) -> None:
    api, call = check.api, check.session.call
    norm = api.make("sym.BatchNorm", data=api.variable("x"), eps=1.0, name="n")
    executor = api.make("Symbol.simple_bind", norm, ctx=api.cpu(), shapes={"x": [2, 3]})
    ones, zeros = np.ones(3), np.zeros(3)
    arguments = {"x": _DATA, "n_gamma": ones, "n_beta": zeros}
    states = {"n_moving_mean": ones, "n_moving_var": 3 * ones}
    call(
        "Executor.copy_params_from",
        executor,
        arg_params={name: api.array(value) for name, value in arguments.items()},
        aux_params={name: api.array(value) for name, value in states.items()},
    )
    output, seen = (_DATA - 1) / 2, []
    call("Executor.forward", executor)
    check.has(executor, "Executor", arg_dict=arguments, aux_dict=states, outputs=[output])
    check.has(executor, "Executor", aux_arrays=[ones, 3 * ones], output_dict={"n_output": output})
    check.has(executor, "Executor", grad_dict={n: 0 * value for n, value in arguments.items()})
    call("Executor.set_monitor_callback", executor, callback=lambda name, _: seen.append(name))
    call("Executor.forward", executor)
    check.equal("the first output that was shown", seen[:1], ["n_output"])


@scenario("EX-9")
def an_executor_reports_its_buffers(check: Checker) -> None:
    graph = check.api.make("sym.relu", data=check.api.variable("x"))
    settings = {"ctx": check.api.cpu(), "grad_req": "null", "shapes": {"x": [2, 3]}}
    executor = check.api.make("Symbol.simple_bind", graph, shared_buffer={}, **settings)
    check.has(executor, "Executor", shared_buffer={"x": 0 * _DATA})
