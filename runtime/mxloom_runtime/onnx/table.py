"""Looks up an operator's ONNX form."""

from __future__ import annotations

import functools
import importlib

from mxloom_runtime.generated.onnx_forms import FORMULAS, FUNCTIONS, SINGLE_NODES
from mxloom_runtime.generated.operators import DEFINITIONS
from mxloom_runtime.onnx import formulas
from mxloom_runtime.onnx.forms import control_flow
from mxloom_runtime.onnx.site import Form, Site
from mxloom_runtime.onnx.values import FLOAT64, Value
from mxloom_runtime.operators import table


def _single_node(kind: str, at: Site, first: Value, *others: Value) -> Value:
    if first.dtype.kind != "f" and kind != "Identity":
        first, others = first.cast(FLOAT64), tuple(value.cast(FLOAT64) for value in others)
    return first.apply(kind, *others)


@functools.cache
def form_of(operator: str) -> Form | None:
    name = table.definition(operator).name if table.exists(operator) else operator
    if name in SINGLE_NODES:
        return functools.partial(_single_node, SINGLE_NODES[name])
    if name in FUNCTIONS:
        module, _, function = FUNCTIONS[name].partition(".")
        form: Form = getattr(importlib.import_module(f"{__package__}.forms.{module}"), function)
        return form
    if name in FORMULAS and all(map(formulas.is_expressible, FORMULAS[name][1].values())):
        return functools.partial(formulas.evaluate, *FORMULAS[name])
    return control_flow.FORMS.get(name)


def exportable_names() -> list[str]:
    names = [name for each in DEFINITIONS for name in (each.name, *each.aliases)]
    return sorted([*filter(form_of, names), *control_flow.FORMS])
