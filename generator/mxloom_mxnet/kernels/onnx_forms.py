"""The tables from which the runtime finds each operator's ONNX form."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from mxloom_generator.model import Library, Operator
from mxloom_generator.problems import Problem, suggestion
from mxloom_mxnet.kernels import formulas

_FUNCTION = re.compile(r"^def ([a-z]\w*)\(\s*at: Site", re.MULTILINE)
_NODE_TYPE = re.compile(r"[A-Z][A-Za-z]*")
_BORROWED = "as "


@dataclass
class Tables:
    """Each maps an operator's name to the source of a Python expression."""

    single_nodes: dict[str, str] = field(default_factory=dict)
    functions: dict[str, str] = field(default_factory=dict)
    formulas: dict[str, str] = field(default_factory=dict)


def _with_formulas(library: Library) -> dict[str, Operator]:
    """Those that update a state are left out, since an ONNX graph has none."""
    return {
        each.name: each
        for each in library.operators
        if each.formulas and not any(operand.auxiliary for operand in each.inputs)
    }


def mistakes(library: Library) -> Iterator[Problem]:
    files = library.implementation.glob("onnx/forms/*.py") if library.implementation else ()
    known = {
        f"{path.stem}.{name}"
        for path in files
        for name in _FUNCTION.findall(path.read_text(encoding="utf-8"))
    }
    known |= {_BORROWED + name for name in _with_formulas(library)}
    for operator in library.operators:
        form = operator.onnx
        if form and form not in known and not _NODE_TYPE.fullmatch(form):
            cause = f"{operator.name}: there is no ONNX form '{form}'{suggestion(form, known)}"
            yield Problem(operator.location, cause)


def _tree(expression: formulas.Expression) -> str:
    match expression:
        case formulas.Number(value):
            return repr(value)
        case formulas.Variable(name):
            return f'"{name}"'
    return f'("{expression.operation}", {", ".join(map(_tree, expression.arguments))})'


def tables(library: Library) -> Tables:
    found, sources = Tables(), _with_formulas(library)
    for operator in library.operators:
        form = operator.onnx or _BORROWED + operator.name
        if not form.startswith(_BORROWED):
            (found.functions if "." in form else found.single_nodes)[operator.name] = f'"{form}"'
        elif source := sources.get(form.removeprefix(_BORROWED)):
            names = json.dumps([operand.name for operand in source.inputs])
            steps = formulas.parse(source).assignments
            trees = ", ".join(f'"{step.target}": {_tree(step.value)}' for step in steps)
            found.formulas[operator.name] = f"({names}, {{{trees}}})"
    return found
