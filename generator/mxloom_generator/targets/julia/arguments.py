"""Which of a function's parameters are positional in Julia, and which are keywords."""

from __future__ import annotations

from dataclasses import dataclass

from mxloom_generator.model import Function, Param
from mxloom_generator.targets.julia import idioms
from mxloom_generator.typesystem import OptionalOf


@dataclass(frozen=True)
class Arguments:
    required: tuple[Param, ...]
    optional: tuple[Param, ...]
    """Positional ones with a default, then the variadic one."""
    keywords: tuple[Param, ...]


def arrange(function: Function) -> Arguments:
    params = function.params
    if function.operator:
        inputs = {operand.name for operand in function.operator.inputs}
        positional = [param for param in params if param.name in inputs]
    elif any(param.variadic for param in params):
        positional = list(params[: next(i for i, p in enumerate(params) if p.variadic) + 1])
    else:
        chosen = idioms.current().optional_positionals.get(function.key, ())
        positional = [
            param
            for index, param in enumerate(params)
            if not param.keywords
            and (
                param.required
                or param.name in chosen
                or (isinstance(param.type, OptionalOf) and _has_required(params[index:]))
            )
        ]
    count = sum(_has_required(positional[index:]) for index in range(len(positional)))
    return Arguments(
        tuple(positional[:count]),
        tuple(positional[count:]),
        tuple(sorted((p for p in params if p not in positional), key=lambda p: p.keywords)),
    )


def _has_required(params: tuple[Param, ...] | list[Param]) -> bool:
    return any(param.required and not (param.variadic or param.keywords) for param in params)
