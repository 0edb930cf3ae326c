"""Records MXNet's results.

    python -m mxloom_conformance.operators.recorder [--keep] [OPERATOR...]

With `--keep`, the cases that were drawn stay, and only those that build on them are made again.
"""

from __future__ import annotations

import contextlib
import dataclasses
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np

from mxloom_conformance import targets
from mxloom_conformance.checker import Checker
from mxloom_conformance.operators import running, verifying
from mxloom_conformance.operators.cases import Case, load_cases, operators, save_cases
from mxloom_conformance.operators.completing import Completion, case_of, with_answer
from mxloom_conformance.operators.drawing import Drawer
from mxloom_conformance.operators.recipes import RECIPES, Recipe
from mxloom_conformance.operators.undefined import corrupts_memory, is_undefined
from mxloom_conformance.protocol.process import DriverError
from mxloom_conformance.protocol.session import MismatchError, Session
from mxloom_generator.model import Operator

_MOST_DRAWS = 1500
_MOST_OUTPUT_ELEMENTS = 100
_LARGEST_VALUE = 1e4
_REFUSALS = 3
_ALSO_DRAWN = {"Convolution", "softmax"}


def record(session: Session, operator: Operator) -> list[Case]:
    recipes = [recipe for recipe in RECIPES if recipe.name == operator.name]
    cases = [] if recipes and operator.name not in _ALSO_DRAWN else _drawn(session, operator)
    followed = []
    for recipe in (recipe for recipe in recipes if recipe.in_mxnet):
        try:
            session.reset()
            followed.append(_follow(Checker(session, Path()), operator, recipe))
        except (DriverError, MismatchError) as error:
            print(f"{operator.name} {recipe.settings} is left out: {error}", file=sys.stderr)
    return [*cases, *followed]


def _follow(check: Checker, operator: Operator, recipe: Recipe) -> Case:
    case = case_of(operator, recipe)
    on_arrays, in_graphs = verifying.spellings(check, case)
    if not recipe.refused:
        node = running.attempt_node(check, case, in_graphs[0]).handle() if in_graphs else None
        seen = (
            running.in_graph(check, case, node)
            if node
            else running.on_arrays(check, case, on_arrays[0])
        )
        case = with_answer(check, case, node, seen)
    verifying.verify(check, case, every_spelling=True)
    return case


def _drawn(session: Session, operator: Operator) -> list[Case]:
    """More parameters get more cases."""
    wanted = min(16, 4 + 2 * len(operator.params))
    results: list[Case] = []
    refusals: list[Case] = []
    for attempt in range(_MOST_DRAWS):
        # A call that crashes MXNet, or on which its two front ends disagree, is left out.
        with contextlib.suppress(DriverError, MismatchError):
            session.reset()
            check = Checker(session, Path())
            case = _draw(check, operator, Random(f"{operator.name} {attempt}"))
            answered = None if is_undefined(case) else _answer(check, case)
            if answered and (answered.expected or len(refusals) < 2 * _REFUSALS):
                verifying.verify(check, answered, every_spelling=False)
                (results if answered.expected else refusals).append(answered)
        if len(results) >= 2 * wanted:
            break
    if not results:
        return []
    return [*_most_varied(results, wanted), *_most_varied(refusals, _REFUSALS)]


def _draw(check: Checker, operator: Operator, random: Random) -> Case:
    drawer = Drawer(operator, random)
    settings = drawer.settings()
    names = drawer.input_names(settings)
    shapes = {name: drawer.related_shape() for name in names}
    shapes |= dict.fromkeys(names[:1], drawer.first_shape)
    case = Case(operator.name, settings, dict.fromkeys(names))
    if names[1:] and not operator.broadcasts and random.random() < 0.8:
        node = running.attempt_node(check, case, verifying.spellings(check, case)[1][0]).handle()
        inferred = running.attempt_inference(check, node, {names[0]: np.empty(shapes[names[0]])})
        if inferred.type == "result" and inferred.value[0]:
            known = map(tuple, inferred.value[0] + inferred.value[2])
            shapes = dict(zip(case.arguments + case.states, known, strict=True))
    differentiable = bool(names) and operator.topic != "updates"
    case = dataclasses.replace(
        case,
        inputs={name: drawer.values(name, shapes[name]) for name in names},
        dtype=random.choice(["float32", "float32", "float64"]),
        training=differentiable and random.random() < 0.75,
    )
    return dataclasses.replace(case, training=bool(case.differentiated))


def _answer(check: Checker, case: Case) -> Case | None:
    built = running.attempt_node(check, case, verifying.spellings(check, case)[1][0])
    if built.type != "result":
        return case
    node = built.handle()
    inferred = running.attempt_inference(check, node, case.inputs)
    if inferred.type != "result":
        return case
    if not all(0 < np.prod(s) <= _MOST_OUTPUT_ELEMENTS for s in inferred.value[1] or [[0]]):
        return None
    if corrupts_memory(case, inferred.value[1]):
        return None
    seen = running.in_graph(check, case, node)
    arrays = [*seen.outputs, *seen.states.values(), *seen.gradients.values()]
    if not all((np.abs(array) < _LARGEST_VALUE).all() for array in arrays):
        return None
    return with_answer(check, case, node, seen)


def _most_varied(cases: list[Case], count: int) -> Iterator[Case]:
    """Greedily picks the case with the most features that earlier picks lack."""
    left, seen = list(cases), set[str]()
    for _ in range(min(count, len(left))):
        best = max(left, key=lambda case: len(_traits(case) - seen))
        left.remove(best)
        seen |= _traits(best)
        yield best


def _traits(case: Case) -> set[str]:
    traits = {f"{name}={value}" for name, value in case.settings.items()}
    traits |= {f"no {p.name}" for p in case.operator.params if p.name not in case.settings}
    traits |= {f"{name} of rank {np.ndim(value)}" for name, value in case.inputs.items()}
    smooth = case.expected and case.expected.smooth
    return traits | {case.dtype, f"training: {case.training}", f"smooth: {smooth}"}


def main(arguments: list[str]) -> None:
    names = [name for name in arguments if name != "--keep"]
    if unknown := [name for name in names if name not in operators()]:
        sys.exit(f"the spec has no operator {unknown[0]}")
    cases = dict(load_cases())
    target = targets.mxnet()
    with (
        contextlib.closing(Session(target.command(), timeout=20)) as mxnet,
        contextlib.closing(Session(targets.binding("python").command(), timeout=20)) as mxloom,
    ):
        mxnet.absent = target.absent
        for operator in (operators()[name] for name in names or operators()):
            name, topic = operator.name, operator.topic
            kept = [case for case in cases.get(name, ()) if not case.own]
            drawn = kept if "--keep" in arguments else record(mxnet, operator)
            cases[name] = Completion(mxnet, mxloom, operator).of(drawn)
            results = sum(case.expected is not None for case in cases[name])
            print(f"{name}: {results} results, {len(cases[name]) - results} refusals", flush=True)
            related = (each for each in operators() if operators()[each].topic == topic)
            save_cases(topic, (case for each in related for case in cases.get(each, ())))


if __name__ == "__main__":
    main(sys.argv[1:])
