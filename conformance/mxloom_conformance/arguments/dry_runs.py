"""Every argument and default of every function must reach the runtime as the spec says.

The calls are dry runs, so this also holds for arguments whose effect no other check would see.
"""

from __future__ import annotations

import functools
import itertools
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from mxloom_conformance.arguments.samples import (
    Form,
    Sample,
    Samples,
    default_shown,
    has_edge,
    inner_type,
    out_of_range,
)
from mxloom_conformance.checker import Checker, require_error
from mxloom_conformance.coverage import library
from mxloom_conformance.coverage.goals import functions_by_operator
from mxloom_conformance.protocol.session import MissingCapabilityError, Outcome
from mxloom_conformance.protocol.values import Handle, Overrides
from mxloom_conformance.scenarios import Scenario
from mxloom_generator.model import Function, Param, Role
from mxloom_generator.typesystem import Category, Named, OptionalOf, Primitive, walk

_FUNCTIONS_IN_A_SCENARIO = 12
_ADAPTED = {
    **dict.fromkeys(("ArrayDataset.new", "HybridBlock.hybrid_forward"), ("python", "perl")),
    **dict.fromkeys(
        ("nd.reset_arrays", "Block.hybridize", "Symbol.infer_shape_partial"), ("python",)
    ),
}
"""These languages give them MXNet's own signatures, and pass on other arguments than they take."""
_REQUIRED_IN_PYTHON = (("BaseModule.update_metric", "labels"), ("Optimizer.update", "state"))


@dataclass(frozen=True)
class _Plan:
    """What one call gives, by the positions of the parameters."""

    given: Sequence[int]
    variants: Mapping[int, int] = field(default_factory=dict)
    """Which alternative of a union a parameter takes, if not the first."""
    form: Form = Form.PLAIN
    nulls: Sequence[int] = ()
    has_gaps: bool = False
    """It leaves out arguments before others, which a language may pass only by position."""


def _arguments_arrive(functions: Sequence[Function], check: Checker) -> None:
    session, samples = check.session, Samples(check)
    session.require("scopes")
    session.require("callbacks")
    session.require_function("base.dry_run")
    if "base.dry_run" in session.absent:
        raise MissingCapabilityError("base.dry_run")
    converts_text = session.supports("text_numbers")
    for function in functions:
        if function.typing and not session.supports(f"{function.typing}_members"):
            continue
        if session.process.language in _ADAPTED.get(function.key, ()):
            continue
        receiver = samples.object(str(function.owner), -1) if function.has_receiver else None
        plans = _plans(function, samples, converts_text)
        calls = [(plan, _arguments(function, plan, samples)) for plan in plans]
        with (
            session.transcript.aside(),
            session.scope("base.dry_run", keys=_keys(function), objects=samples.objects),
        ):
            for plan, given in calls:
                sent = {name: sample.sent for name, sample in given.items()}
                outcome = session.attempt(function.key, receiver and receiver.sent, **sent)
                if outcome.type != "unrepresentable" or not plan.has_gaps:
                    _compare(check, function, receiver, given, outcome)
            _compare_ranges(check, function, receiver, calls[0][1])
            if function.role is Role.CONSTRUCTOR and session.supports("subclasses"):
                _compare_subclass(check, function, calls[0][1])


def _keys(function: Function) -> list[str]:
    """A binding may serve an operator's method with the operator's function."""
    if not function.operator or not function.has_receiver:
        return [function.key]
    return [each.key for each in functions_by_operator()[function.operator.name]]


def _plans(function: Function, samples: Samples, converts_text: bool) -> Iterator[_Plan]:
    params, everything = function.params, range(len(function.params))
    required = [at for at in everything if _is_needed(function, params[at])]
    # A method without settings has no default of its own, and may be fused into an expression.
    is_bare = function.has_receiver and function.operator and not function.operator.params
    if len(required) < len(params) and not is_bare:
        yield _Plan(required)
    yield _Plan(everything)
    for at in () if function.operator else everything:
        for variant in range(1, _alternatives(params[at])):
            yield _Plan(sorted({*required, at}), {at: variant}, has_gaps=at not in required)
    # Neighbours that avoid one default, as two flags do, are alike, so a swap would not show.
    shown = (each.shown for each in _arguments(function, _Plan(everything), samples).values())
    if any(first == second for first, second in itertools.pairwise(shown)):
        yield _Plan([at for at in everything if at % 2 or at in required], has_gaps=True)
    nulls = [at for at in everything if isinstance(params[at].type, OptionalOf)]
    if nulls := [at for at in nulls if params[at].default is not None]:
        yield _Plan(required, nulls=nulls, has_gaps=True)
    if edged := [at for at in everything if has_edge(params[at])]:
        yield _Plan(sorted({*required, *edged}), form=Form.EDGE, has_gaps=True)
    if converts_text and any(isinstance(inner_type(param), Primitive) for param in params):
        yield _Plan(everything, form=Form.TEXT)


def _is_needed(function: Function, param: Param) -> bool:
    is_required = param.required and not param.keywords
    return is_required or param.variadic or (function.key, param.name) in _REQUIRED_IN_PYTHON


def _alternatives(param: Param) -> int:
    unions = (t for t in walk(param.type) if isinstance(t, Named) and t.category is Category.UNION)
    return max((len(library().members_of(each)) for each in unions), default=1)


def _arguments(function: Function, plan: _Plan, samples: Samples) -> dict[str, Sample]:
    params = function.params
    given = {
        params[at].name: samples.argument(params[at], at, plan.variants.get(at, 0), plan.form)
        for at in plan.given
    }
    return given | {params[at].name: Sample(None, None) for at in plan.nulls}


def _compare(
    check: Checker,
    function: Function,
    receiver: Sample | None,
    given: Mapping[str, Sample],
    outcome: Outcome,
) -> None:
    arrived = _arrived(outcome)
    if receiver:
        operator = None if "self" in arrived else function.operator
        name = operator.inputs[0].name if operator else "self"
        check.equal(f"the receiver of {function.key}", arrived[name], receiver.shown)
    for param in function.params:
        expected = given[param.name].shown if param.name in given else default_shown(param)
        subject = f"{param.name}, as {function.key} passed it on"
        # A language may have an empty list stand for no list.
        if (expected, arrived[param.name]) != (None, []) or param.name not in given:
            check.equal(subject, arrived[param.name], expected)


def _compare_ranges(
    check: Checker, function: Function, receiver: Sample | None, given: Mapping[str, Sample]
) -> None:
    sent = {name: sample.sent for name, sample in given.items()}
    for param in function.params:
        for outside in out_of_range(param):
            args = sent | {param.name: outside}
            outcome = check.session.attempt(function.key, receiver and receiver.sent, **args)
            require_error(outcome, None, f"argument '{param.name}'")


def _compare_subclass(check: Checker, constructor: Function, given: Mapping[str, Sample]) -> None:
    name = str(constructor.owner)
    members = [f for f in library().overridable(name) if f.role is Role.METHOD and not f.typing]
    if library().objects[name].extensible and members:
        sent = {name: sample.sent for name, sample in given.items()}
        overrides = Overrides({members[0].key: lambda *_: None})
        outcome = check.session.attempt(constructor.key, cast(Handle, overrides), **sent)
        _compare(check, constructor, None, given, outcome)
        member = members[0].key.rpartition(".")[2]
        arrived = _arrived(outcome).get("overrides", [])
        check.equal(f"whether a subclass of {name} overrides {member}", member in arrived, True)


def _arrived(outcome: Outcome) -> dict[str, Any]:
    require_error(outcome, "runtime", "a dry run of ")
    return dict(json.JSONDecoder().raw_decode(outcome.message, outcome.message.index("{"))[0])


def dry_run_scenarios() -> Iterator[Scenario]:
    served = (f for f in library().all_functions() if not f.support)
    served = (each for each in served if each.params or each.role is Role.CONSTRUCTOR)
    functions = [each for each in served if each.role is not Role.SETTER]
    for at in range(0, len(functions), _FUNCTIONS_IN_A_SCENARIO):
        group = functions[at : at + _FUNCTIONS_IN_A_SCENARIO]
        name = f"arguments arrive, from {group[0].key} to {group[-1].key}"
        yield Scenario(name, ("HOST-12",), functools.partial(_arguments_arrive, group))
