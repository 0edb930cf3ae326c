"""Adds to an operator's recorded cases: variants until every setting counts, and hard values."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mxloom_conformance import packing
from mxloom_conformance.checker import Checker
from mxloom_conformance.operators import hard_values, running, verifying
from mxloom_conformance.operators.cases import Case, Expected
from mxloom_conformance.operators.examples import example_case
from mxloom_conformance.operators.recipes import RECIPES, Recipe
from mxloom_conformance.operators.recipes.recipe import within
from mxloom_conformance.operators.recipes.settings import RECIPES as FOR_SETTINGS
from mxloom_conformance.operators.undefined import corrupts_memory, is_undefined, is_undefined_for
from mxloom_conformance.operators.varying import Variations
from mxloom_conformance.protocol.process import DriverError
from mxloom_conformance.protocol.session import MismatchError, Session
from mxloom_conformance.protocol.values import Handle
from mxloom_generator.model import Operator

_MOST_ELEMENTS = 150
_MOST_HARDENED = 6
_MARGIN = 2


class Completion:
    """Searches on mxloom, which survives any call, and lets MXNet judge what it finds."""

    def __init__(self, mxnet: Session, mxloom: Session, operator: Operator) -> None:
        self._mxnet, self._mxloom, self._operator = mxnet, mxloom, operator
        self._is_in_mxnet = True

    def of(self, recorded: Sequence[Case]) -> list[Case]:
        cases = [dataclasses.replace(case, core=False, hard={}) for case in recorded]
        bases = [case for case in cases if case.expected]
        self._is_in_mxnet = bool(bases)
        bases += filter(None, map(self._as_own, self._beyond_mxnet()))
        refusals = []
        for recipe in (each for each in FOR_SETTINGS if each.name == self._operator.name):
            case = case_of(self._operator, recipe)
            if recipe.refused:
                refusals.append(case)
            elif judged := self._judge(case) if recipe.in_mxnet else self._as_own(case):
                bases.append(judged)
            else:
                _report(case, "it cannot be recorded")
        variations = Variations(self._evaluate, self._refit)
        core = variations.core(bases, self._judge) if bases else []
        for attempts in ([refusals[:1]] if refusals else []) + list(variations.refusals(core)):
            core += itertools.islice(filter(None, map(self._as_refusal, attempts)), 1)
        completed = [dataclasses.replace(case, core=True) for case in core]
        completed += [case for case in cases if case not in core]
        for position, kinds in _to_harden(completed):
            hard = dict(self._hard_results(completed[position], kinds))
            completed[position] = dataclasses.replace(completed[position], hard=hard)
        return completed

    def _beyond_mxnet(self) -> Iterator[Case]:
        operator = self._operator
        alone = (r for r in RECIPES if r.name == operator.name and not (r.in_mxnet or r.refused))
        yield from (case_of(operator, recipe) for recipe in alone)
        if not self._is_in_mxnet and "result" in operator.example:
            yield example_case(operator)[0]

    def _evaluate(self, case: Case) -> running.Observed | None:
        with contextlib.suppress(MismatchError, DriverError):
            _, seen = _run(_checker(self._mxloom), dataclasses.replace(case, own=True))
            arrays = [array for _, array in seen.described()]
            if all(0 < a.size <= _MOST_ELEMENTS and np.isfinite(a).all() for a in arrays):
                return seen
        return None

    def _refit(self, case: Case) -> Case | None:
        """Keeps the first input, and lets the graph say which shapes the others need."""
        values = defaults(case.operator) | case.settings
        names = [each.name for each in case.operator.inputs if each.is_taken(values)]
        if case.variadic or len(names) < 2:
            return None
        inputs: dict[str, Any] = {name: case.inputs.get(name) for name in names}
        case, check = dataclasses.replace(case, inputs=inputs), _checker(self._mxloom)
        with contextlib.suppress(MismatchError, TypeError, ValueError):
            node = running.attempt_node(check, case, verifying.spellings(check, case)[1][0])
            first = {names[0]: inputs[names[0]]}
            shapes = running.attempt_inference(check, node.handle(), first).result()
            for name, shape in zip(
                case.arguments + case.states, shapes[0] + shapes[2], strict=True
            ):
                if list(np.shape(inputs[name])) != shape and np.prod(shape) <= _MOST_ELEMENTS:
                    inputs[name] = within(0, 2, *shape).tolist()
            return None if None in inputs.values() else case
        return None

    def _judge(self, case: Case) -> Case | None:
        case = dataclasses.replace(case, own=False)
        if not self._is_in_mxnet or self._is_random(case) or is_undefined(case):
            return self._as_own(case)
        seen = self._evaluate(case)
        if not seen or corrupts_memory(case, [output.shape for output in seen.outputs]):
            return None
        try:
            answered = _answered(_checker(self._mxnet), case)
        except (MismatchError, DriverError):
            return None
        try:
            verifying.verify(_checker(self._mxloom), answered, every_spelling=True)
        except MismatchError as error:
            _report(case, str(error))
            return None
        return answered

    def _is_random(self, case: Case) -> bool:
        draws = (_run(_checker(self._mxloom), case)[1].outputs for _ in range(4))
        return len({str(each) for each in draws}) > 1

    def _as_own(self, case: Case) -> Case | None:
        try:
            return _answered(_checker(self._mxloom), dataclasses.replace(case, own=True))
        except MismatchError as error:
            _report(case, f"mxloom's own forms disagree: {error}")
            return None

    def _as_refusal(self, case: Case) -> Case | None:
        refusal = dataclasses.replace(case, expected=None, own=True)
        with contextlib.suppress(MismatchError):
            verifying.verify(_checker(self._mxloom), refusal, every_spelling=True)
            return refusal
        return None

    def _hard_results(self, case: Case, kinds: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
        for kind in kinds:
            changed = hard_values.hardened(case, kind)
            if not changed or is_undefined_for(changed, kind):
                continue
            try:
                seen = hard_values.observe(_checker(self._mxnet), changed, kind)
            except (MismatchError, DriverError):
                continue
            packed = [packing.pack(array) for _, array in seen]
            try:
                recorded = dataclasses.replace(case, hard={kind: packed})
                hard_values.verify_hard_values(_checker(self._mxloom), recorded, kind, _MARGIN)
            except (MismatchError, DriverError) as error:
                _report(case, f"{kind}: {error}")
            else:
                yield kind, packed


def _to_harden(cases: Sequence[Case]) -> Iterator[tuple[int, Sequence[str]]]:
    """The smallest case gets every kind. The smallest of each other mode gets the values."""
    sizes = {
        position: sum(np.size(value) for value in case.inputs.values())
        for position, case in enumerate(cases)
        if case.expected and not case.own and hard_values.hardened(case, "ties")
    }
    modes: dict[str, int] = {}
    for position in sorted(
        sizes, key=lambda at: (sizes[at] < 6, not cases[at].training, sizes[at])
    ):
        chosen = (
            v for n, v in cases[position].settings.items() if n.endswith(("_type", "_typ", "mode"))
        )
        modes.setdefault(str([*chosen]), position)
    for rank, position in enumerate(list(modes.values())[:_MOST_HARDENED]):
        yield position, hard_values.OF_VALUES if rank else hard_values.KINDS


def _checker(session: Session) -> Checker:
    session.reset()
    return Checker(session, Path())


def _report(case: Case, text: str) -> None:
    print(f"DIFFERS {case.name} {case.settings}: {text}", file=sys.stderr, flush=True)


def _run(check: Checker, case: Case) -> tuple[Handle | None, running.Observed]:
    on_arrays, in_graphs = verifying.spellings(check, case)
    if not in_graphs:
        return None, running.on_arrays(check, case, on_arrays[0])
    node = running.attempt_node(check, case, in_graphs[0]).handle()
    return node, running.in_graph(check, case, node)


def _answered(check: Checker, case: Case) -> Case:
    """With the result that this driver gives in every spelling."""
    answered = with_answer(check, case, *_run(check, case))
    verifying.verify(check, answered, every_spelling=True)
    return answered


def defaults(operator: Operator) -> dict[str, Any]:
    return {param.name: param.default for param in operator.params}


def case_of(operator: Operator, recipe: Recipe) -> Case:
    settings = defaults(operator) | recipe.settings
    names = [each.name for each in operator.inputs if each.is_taken(settings)]
    if any(each.variadic for each in operator.inputs):
        names = [f"{names[0]}{number}" for number in range(len(recipe.inputs))]
    return Case(
        operator.name,
        json.loads(json.dumps(recipe.settings)),
        {name: array.tolist() for name, array in zip(names, recipe.inputs, strict=True)},
        recipe.dtype,
        training=len(recipe.constants) < len(names),
        constants=[names[position] for position in recipe.constants],
        dtypes=dict(zip(names, recipe.dtypes, strict=False)),
    )


def with_answer(check: Checker, case: Case, node: Handle | None, seen: running.Observed) -> Case:
    smooth = case.training and node is not None
    try:
        if node:
            verifying.compare_with_differences(check, case, node, seen.gradients)
    except MismatchError:
        smooth = False
    inferred = True
    if node and case.own:
        given = {name: case.inputs[name] for name in case.arguments}
        shapes = running.attempt_inference(check, node, given).value
        inferred = bool(shapes) and shapes[1] == [list(each.shape) for each in seen.outputs]
    expected = Expected(
        [_digits(output) for output in seen.outputs],
        [output.dtype.name for output in seen.outputs],
        {name: _digits(state) for name, state in seen.states.items()},
        {name: _digits(gradient) for name, gradient in seen.gradients.items()},
        smooth,
        inferred,
    )
    return dataclasses.replace(case, expected=expected)


def _digits(array: Any) -> Any:
    return [_digits(item) for item in array] if array.ndim else float(f"{array:.7g}")
