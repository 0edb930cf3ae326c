"""Checks the parameters that every operator's functions have besides the operator's own."""

from __future__ import annotations

import contextlib
from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.coverage import goals
from mxloom_conformance.operators import running
from mxloom_conformance.operators.cases import Case
from mxloom_conformance.protocol.values import Handle
from mxloom_generator.typesystem import Primitive, walk

_PRECISION = 5e-5
"""A sampler's recorded parameters make its draws only nearly certain."""
_NOTE = {"__note__": "größe 大きさ 🙂"}


def verify_on_arrays(check: Checker, case: Case, key: str, outputs: list[Any]) -> None:
    """`out` receives the `outputs` that the call gave without it, and `ctx` places a result."""
    api, absent = check.api, check.session.absent
    declared = {
        name for name in goals.parameters_of(key) if goals.parameter(key, name) not in absent
    }
    if "ctx" in declared and not check.placement.gpus:
        arrays = running.make_inputs(check, case)
        placed = running.attempt(check, case, key, arrays, ctx=api.cpu(1)).handle()
        check.has(api.make("NDArray.context", placed), "Context", device_id=1)
    if "out" not in declared:
        return
    outs = [_stale(check, each) for each in outputs]
    more: dict[str, object] = {"out": outs if outs[1:] else outs[0], "name": running.NODE}
    if "num_args" in declared and "num_args" not in case.settings:
        more["num_args"] = len(case.inputs)
    arrays = running.make_inputs(check, case)
    running.reseed(check, case)
    with check.session.scope("autograd.train_mode") if case.training else contextlib.nullcontext():
        running.attempt(check, case, key, arrays, **more, **running.place(check, case)).result()
    for position, (out, output) in enumerate(zip(outs, outputs, strict=True)):
        check.close(f"out [{position}]", out, output, _PRECISION)


def _stale(check: Checker, like: Any) -> Handle:
    if like.ndim:
        return check.api.array(np.full(like.shape, 9), dtype=like.dtype.name)
    # Some languages have no host array without axes.
    with check.session.scope("np_shape"):
        return check.api.make("nd.full", shape=[], val=9, dtype=like.dtype.name)


def verify_node(check: Checker, case: Case, key: str) -> None:
    """A node keeps its name, its attributes and its settings, even those without an effect."""
    if goals.parameter(key, "attr") in check.session.absent:
        return
    declared, more = goals.parameters_of(key), dict[str, object](attr=_NOTE)
    kept = {
        name: str(value)
        for name, value in case.settings.items()
        if type(value) in (int, str)
        and value != declared[name].default
        and Primitive.FLOAT not in walk(declared[name].type)
    }
    if "ctx" in declared:
        kept["ctx"] = "cpu(1)"
        more["ctx"] = kept["ctx"] if declared["ctx"].type is Primitive.STRING else check.api.cpu(1)
    if "num_args" in declared and "num_args" not in case.settings:
        more["num_args"] = len(case.inputs)
    node = running.attempt_node(check, case, key, **more).handle()
    found = _attributes(check, node)
    flags = [n for n, v in case.settings.items() if type(v) is bool and v != declared[n].default]
    check.equal("the node's attributes", {n: found.get(n) for n in kept | _NOTE}, kept | _NOTE)
    check.equal("the node's flags", [name for name in flags if name in found], flags)


def _attributes(check: Checker, node: Handle) -> Any:
    return check.session.call("Symbol.attr_dict", node).get(running.NODE, {})
