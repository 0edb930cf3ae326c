"""The kernel class of an operator that is given by formulas."""

from __future__ import annotations

import textwrap
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from mxloom_generator.model import Operator
from mxloom_generator.rendering import pascal_case
from mxloom_mxnet.kernels import cuda, formulas, vectorized
from mxloom_mxnet.kernels.expressions import (
    is_traceable,
    local_name,
    numpy_source,
    traced_source,
)
from mxloom_mxnet.kernels.formulas import HEAD_GRADIENT, OUTPUT, Expression, Program

_BODY_WIDTH = 92
_INDENT = "    "


@dataclass(frozen=True)
class KernelClass:
    """Each method is the lines of its body; one without lines is inherited."""

    name: str
    base: str
    evaluate: Sequence[str]
    differentiate: Sequence[str]
    traced_backward: Sequence[str]
    settings: Sequence[str]
    """Those that the formulas mention, in the order in which compiled kernels take them."""
    gradients: Sequence[int]
    compiled: vectorized.Compiled | None
    cuda_functions: Sequence[cuda.Function]


def _statement(head: str, source: str, indent: str = "") -> list[str]:
    if len(indent + head + source) <= _BODY_WIDTH:
        return [indent + head + source]
    inner = indent + _INDENT
    lines = textwrap.wrap(
        source,
        _BODY_WIDTH,
        initial_indent=inner,
        subsequent_indent=inner,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [f"{indent}{head}(", *lines, f"{indent})  # fmt: skip"]


def _tuple(items: Sequence[str]) -> str:
    return f"({items[0]},)" if len(items) == 1 else ", ".join(items)


def _preamble(
    operator: Operator, expressions: Iterable[Expression], kept: Collection[str] = ()
) -> list[str]:
    """Name the inputs and settings that the expressions use."""
    used = set(kept).union(*map(formulas.variables, expressions))
    names = [local_name(each.name) if each.name in used else "_" for each in operator.inputs]
    lines = [f"{_tuple(names)} = inputs"] if set(names) != {"_"} else []
    return lines + [
        f'{local_name(param.name)} = self.settings["{param.name}"]'
        for param in operator.params
        if param.name in used
    ]


def _evaluate(operator: Operator, program: Program) -> list[str]:
    states = [each.name for each in operator.inputs if each.auxiliary]
    lines = _preamble(operator, (each.value for each in program.assignments), states)
    for assignment in program.assignments:
        lines += _statement(f"{local_name(assignment.target)} = ", numpy_source(assignment.value))
    return [*lines, f"return {_tuple([local_name(name) for name in (OUTPUT, *states)])}"]


def _differentiate(operator: Operator, program: Program) -> list[str]:
    if not program.gradients:
        return []
    lines = _preamble(operator, program.gradients.values())
    for position, each in enumerate(operator.inputs):
        gradient = program.gradients.get(each.name)
        source = "None" if gradient is None else numpy_source(gradient)
        if position == len(operator.inputs) - 1:
            lines += _statement("return ", source)
        else:
            lines += [f"if position == {position}:", *_statement("return ", source, _INDENT)]
    return lines


def _traced_backward(operator: Operator, program: Program, unary: Collection[str]) -> list[str]:
    gradients = program.gradients.values()
    # AG-4: a broadcast's gradient is a sum over axes, which is not traced.
    if operator.broadcasts or not all(is_traceable(each, unary) for each in gradients):
        return []
    lines = _preamble(operator, gradients)
    if any(HEAD_GRADIENT in formulas.variables(each) for each in gradients):
        lines.append(f"{HEAD_GRADIENT} = gradient")
    sources = [
        traced_source(program.gradients[each.name]) if each.name in program.gradients else "None"
        for each in operator.inputs
    ]
    return lines + _statement("return ", f"[{', '.join(sources)}]")


def kernel_class(operator: Operator, unary_operators: Collection[str]) -> KernelClass:
    program = formulas.parse(operator)
    expressions = [*(each.value for each in program.assignments), *program.gradients.values()]
    used = set().union(*map(formulas.variables, expressions))
    settings = [param.name for param in operator.params if param.name in used]
    return KernelClass(
        name=pascal_case(operator.name),
        base="Broadcasting" if operator.broadcasts else "Elementwise",
        evaluate=_evaluate(operator, program),
        differentiate=_differentiate(operator, program),
        traced_backward=_traced_backward(operator, program, unary_operators),
        settings=settings,
        gradients=[at for at, each in enumerate(operator.inputs) if each.name in program.gradients],
        compiled=vectorized.compiled(operator, settings),
        cuda_functions=cuda.functions(operator, settings),
    )
