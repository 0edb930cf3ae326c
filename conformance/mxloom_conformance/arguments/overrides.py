"""Every override must get its arguments, and hand back its result, as the spec says."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mxloom_conformance.arguments.samples import Form, Samples
from mxloom_conformance.arguments.specimens import subclassed
from mxloom_conformance.checker import Checker
from mxloom_conformance.coverage import library
from mxloom_conformance.protocol.values import Overrides
from mxloom_conformance.scenarios import Scenario
from mxloom_generator.model import Function, Param
from mxloom_generator.typesystem import Category, Named, Primitive, Type, walk

_CALL = "base.call_override"
_WITH_UNTYPED_BYTES = ("python", "csharp", "haskell")
"""Elsewhere, bytes in a value of any type pass for text or for a list."""


def _overrides_are_called(owner: str, members: Sequence[Function], check: Checker) -> None:
    session, samples = check.session, Samples(check)
    session.require("subclasses")
    session.require_function(_CALL)
    members = [f for f in members if not f.typing or session.supports(f"{f.typing}_members")]
    if session.process.language not in _WITH_UNTYPED_BYTES:
        members = [each for each in members if not _passes_bytes(each)]
    calls: list[tuple[str, list[Any]]] = []
    result: object = None

    def override(key: str, _: object, *arguments: Any) -> object:
        calls.append((key, _plain(arguments)))
        return result

    methods = {each.key: functools.partial(override, each.key) for each in members}
    instance = subclassed(check, owner, Overrides(methods))
    for member in members:
        given = [_plain(_data(samples, param, at)) for at, param in enumerate(member.params)]
        result = member.returns and _data(samples, _result_of(member), len(given))
        calls.clear()
        returned = session.call(_CALL, instance=instance, key=member.key, arguments=given)
        check.equal("the overrides that ran, with their arguments", calls, [(member.key, given)])
        check.equal(f"the result of {member.key}", _plain(returned), _plain(result))


def _result_of(member: Function) -> Param:
    assert member.returns
    return Param(name="result", doc="", location=member.location, type=member.returns)


def _data(samples: Samples, param: Param, position: int) -> Any:
    """A sample without a function in it, since no language can compare those."""
    variants = (samples.argument(param, position, variant, Form.PLAIN) for variant in range(2))
    return next((each.sent for each in variants if "function" not in str(each.shown)), None)


def _plain(value: Any) -> Any:
    """With lists for arrays and tuples."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value.tolist() if isinstance(value, np.ndarray) else value


def override_scenarios() -> Iterator[Scenario]:
    for cls in library().objects.values():
        if members := [f for f in cls.functions() if f.overridable and not _is_variadic(f)]:
            run = functools.partial(_overrides_are_called, cls.name, members)
            yield Scenario(f"the overrides of {cls.name} get their arguments", ("HOST-12",), run)


def _is_variadic(member: Function) -> bool:
    """A language gives such an override the signature of its own idiom."""
    return any(param.variadic or param.keywords for param in member.params)


def _passes_bytes(member: Function) -> bool:
    types = [*(param.type for param in member.params), member.returns]
    return any(map(_has_bytes, filter(None, types)))


def _has_bytes(type_: Type) -> bool:
    return any(
        any(map(_has_bytes, library().members_of(each)))
        if isinstance(each, Named) and each.category in (Category.RECORD, Category.UNION)
        else each is Primitive.BYTES
        for each in walk(type_)
    )
