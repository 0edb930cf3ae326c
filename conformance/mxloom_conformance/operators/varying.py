"""Finds the core cases of an operator: a few in which every setting changes the result."""

from __future__ import annotations

import dataclasses
import itertools
import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from mxloom_conformance.coverage import library
from mxloom_conformance.differences import differing
from mxloom_conformance.operators.cases import Case
from mxloom_conformance.operators.running import Observed
from mxloom_generator.model import Param
from mxloom_generator.typesystem import ListOf, Named, OptionalOf, Primitive, Type

Trait = tuple[str, ...]
Evaluate = Callable[[Case], Observed | None]

_VISIBLE = 2e-3
"""A change of this share of the largest magnitude is far above what a comparison tolerates."""
_BASES_TRIED = 12
_MOST_REJECTIONS = 6
_FLOATS = (0.75, 0.25, 0.5, 1.5, 0.125, 2.5, -0.5, 0.0, 1.0, 8.0)
_DTYPES = ("float64", "int32", "float32", "float16", "uint8", "int8")


class Variations:
    """A trait is something that a case shows about the settings:

    - `("effect", p)`: the result is another without `p`; for an enum, also `("effect", p, value)`;
    - `("default", p)`: `p` is left out, and a value for it would change the result;
    - `("apart", p, q)`: two settings of one type differ, so a binding cannot swap them;
    - `("given", p)`: `p` is accepted with another value than its default; likewise for an enum;
    - `("named", p)`: an enum's default is spelled out;
    - `("input", name)`: it has this input, which some settings remove;
    - `("gradient",)`: the case is differentiated.
    """

    def __init__(self, evaluate: Evaluate, refit: Callable[[Case], Case | None]) -> None:
        """`refit` gives a case inputs of the shapes that its settings call for."""
        self._evaluate, self._refit = evaluate, refit
        self._seen: dict[str, Observed | None] = {}

    def core(self, cases: Sequence[Case], judge: Callable[[Case], Case | None]) -> list[Case]:
        """`judge` gives a case its expected result, or None if it is not to be kept."""
        pool = [(case, self.traits(case)) for case in sorted(cases, key=_size)]
        known = {trait for _, traits in pool for trait in traits}
        rejected: list[Trait] = []
        # In the second pass, a setting can build on another that it needs, as on a flag.
        for _, param in itertools.product(range(2), _settings(cases[0])):
            for trait, value in self._wanted(param, known):
                for variant in self._variants([case for case, _ in pool], param, value):
                    if trait in known or rejected.count(trait) >= _MOST_REJECTIONS:
                        break
                    if trait in self.traits(variant, param):
                        if judged := judge(variant):
                            pool.append((judged, self.traits(judged)))
                            known |= pool[-1][1]
                        else:
                            rejected.append(trait)
        return _covering(pool)

    def refusals(self, core: Sequence[Case]) -> Iterator[list[Case]]:
        """For each setting that has no effect on a result, the calls with it that fail."""
        shown = {trait for case in core for trait in self.traits(case)}
        for param in _settings(core[0]) if core else ():
            if ("effect", param.name) not in shown:
                variants = (_with(core[0], param.name, v) for v in _alternatives(core[0], param))
                yield [variant for variant in variants if not self._result(variant)]

    def _wanted(self, param: Param, known: set[Trait]) -> Iterator[tuple[Trait, Any]]:
        """Each trait about a setting, with the enum's value that it needs, if any."""
        name = param.name
        others = [other for trait in known for other in trait[1:2] if other != name]
        for kind, value in itertools.product(("effect", "given"), _enum_values(param)):
            yield (kind, name, value), value
        if isinstance(param.default, str) and _enum_values(param):
            yield ("named", name), param.default
        yield from (((kind, name), ...) for kind in ("effect", "given"))
        if not param.required:
            yield ("default", name), None
        if _inner(param.type) is Primitive.BOOL:
            yield from ((("apart", *sorted((name, other))), ...) for other in sorted(set(others)))

    def _variants(self, bases: list[Case], param: Param, value: Any) -> Iterator[Case]:
        """With `...` every value is tried, and with None the setting is left out."""
        # The latest bases have the most settings, so building on them needs the fewest cases.
        for base in [*bases[::-1][: _BASES_TRIED // 2], *bases[: _BASES_TRIED // 2]]:
            if param.name == "is_int":
                changed = [
                    _with(dataclasses.replace(base, dtype="int32", training=False), "is_int", False)
                ]
            elif value is None:
                changed = [_without(base, param.name)]
            else:
                values = _alternatives(base, param) if value is ... else [value]
                changed = [_with(base, param.name, each) for each in values]
            for case in changed:
                if fitting := case if self._result(case) else self._refit(case):
                    yield fitting

    def traits(self, case: Case, only: Param | None = None) -> set[Trait]:
        if not self._result(case):
            return set()
        params, traits = _settings(case), set[Trait]([("gradient",)] if case.training else [])
        traits.update(("input", name) for name in case.inputs if not case.variadic)
        values = {p.name: case.settings.get(p.name, _listed(p.default)) for p in params}
        for param in [only] if only else params:
            name, value = param.name, values[param.name]
            if name not in case.settings:
                options = itertools.islice(_alternatives(case, param), 4)
                others = (_with(case, name, each) for each in options)
                if any(self._differ(case, each) for each in others if self._result(each)):
                    traits.add(("default", name))
                continue
            if not param.required and value == _listed(param.default):
                traits.update([("named", name)] if _enum_values(param) else [])
                continue
            traits.add(("given", name))
            traits.update(("given", name, v) for v in _enum_values(param) if v == value)
            if param.required or self._differ(case, _without(case, name)):
                traits.add(("effect", name))
                traits.update(("effect", name, v) for v in _enum_values(param) if v == value)
                alike = (p.name for p in params if _inner(p.type) == _inner(param.type))
                traits.update(("apart", *sorted((name, n))) for n in alike if values[n] != value)
        return traits

    def _differ(self, case: Case, other: Case) -> bool:
        first, second = self._result(case), self._result(other)
        if not (first and second):
            return True
        left, right = ([array for _, array in each.described()] for each in (first, second))
        if [(a.shape, a.dtype) for a in left] != [(a.shape, a.dtype) for a in right]:
            return True
        return any(
            differing(a, b, _VISIBLE * np.abs(a.astype(float)).max(initial=1)).any()
            for a, b in zip(left, right, strict=True)
        )

    def _result(self, case: Case) -> Observed | None:
        key = json.dumps([sorted(case.settings.items()), case.inputs, case.dtype, case.training])
        if key not in self._seen:
            self._seen[key] = self._evaluate(case)
        return self._seen[key]


def _covering(pool: list[tuple[Case, set[Trait]]]) -> list[Case]:
    """Greedy set cover. MXNet's cases show all that they can before mxloom's own are used."""
    chosen, shown = list[Case](), set[Trait]()
    for own in (False, True):
        while left := [(case, traits - shown) for case, traits in pool if case.own == own]:
            best, new = max(left, key=lambda pair: (len(pair[1]), pair[0].training))
            if chosen and not new:
                break
            chosen.append(best)
            shown |= new
    return sorted(chosen, key=lambda case: (case.own, not case.training))


def _settings(case: Case) -> list[Param]:
    """A context is an object, which `options` passes."""
    return [param for param in case.operator.params if param.name != "ctx"]


def _size(case: Case) -> tuple[bool, int]:
    """Smallest first, but with enough elements to tell operators apart."""
    size = sum(np.size(value) for value in case.inputs.values())
    return size < 6, size


def _with(case: Case, name: str, value: Any) -> Case:
    return dataclasses.replace(case, settings={**case.settings, name: value}, expected=None)


def _without(case: Case, name: str) -> Case:
    settings = {each: value for each, value in case.settings.items() if each != name}
    return dataclasses.replace(case, settings=settings, expected=None)


def _inner(type_: Type) -> Type:
    return type_.item if isinstance(type_, OptionalOf) else type_


def _listed(value: object) -> Any:
    return list(value) if isinstance(value, tuple) else value


def _enum_values(param: Param) -> list[str]:
    """The dtypes are left to the hard values."""
    match _inner(param.type):
        case Named(name) if name != "DType":
            return [value for value in library().enums[name].values if value != param.default]
    return []


def _alternatives(case: Case, param: Param) -> Iterator[Any]:
    current = case.settings.get(param.name, _listed(param.default))
    for value in _values(case, param, _inner(param.type)):
        numbers = [v for v in np.ravel(value).tolist() if isinstance(v, int | float)]
        too_low = param.minimum is not None and any(v < param.minimum for v in numbers)
        too_high = param.maximum is not None and any(v > param.maximum for v in numbers)
        if value != current and not (too_low or too_high):
            yield value


def _values(case: Case, param: Param, type_: Type) -> list[Any]:
    rank = max(map(np.ndim, case.inputs.values()), default=2)
    match type_:
        case Primitive.BOOL:
            return [True, False]
        case Primitive.FLOAT:
            taken = [value for value in case.settings.values() if isinstance(value, float)]
            return sorted(_FLOATS, key=taken.__contains__)
        case Primitive.AXIS:
            return [*range(-rank, 0), *range(rank)]
        case Primitive.INT | Primitive.INDEX:
            return [2, 1, 3, 0, 4, -1]
        case Named("DType"):
            return list(_DTYPES)
        case Named(name):
            return list(library().enums[name].values)
        case ListOf(item):
            items = _values(case, param, _inner(item))
            known = [
                v for v in (param.default, *case.settings.values()) if isinstance(v, list | tuple)
            ]
            lengths = dict.fromkeys([*filter(None, map(len, known)), 1, 2, rank])
            # Unequal items come first, since they show a reversed list.
            return [
                [items[(start + step * at) % len(items)] for at in range(length)]
                for step, length, start in itertools.product((1, 0), lengths, range(3))
                if items
            ]
        case Primitive.STRING if param.name.endswith("dtype"):
            return list(_DTYPES)
    return []
