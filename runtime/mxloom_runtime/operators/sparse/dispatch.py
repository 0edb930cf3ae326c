"""Runs an operator on values of any storage type, and says which types it gives."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

from mxloom_runtime.core.arrays import Csr, Gradient, Rows, Value, stype_of
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.context import HOST
from mxloom_runtime.operators import eager
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.sparse import elementwise, products, reductions, selection, updates
from mxloom_runtime.operators.sparse.rule import OwnStorage, Rule, SparseAware
from mxloom_runtime.operators.sparse.values import densified, moved, stored_as

RULES: dict[str, type[Rule]] = {
    **elementwise.RULES,
    **products.RULES,
    **reductions.RULES,
    **selection.RULES,
    **updates.RULES,
}
_SPARSE_TYPES = frozenset((Rows, Csr))


class Applied(Protocol):
    """An operator with its settings: a `table.Operation`, or a step of the tape."""

    @property
    def name(self) -> str: ...

    @property
    def kernel(self) -> Kernel: ...


def _rule(operation: Applied, stypes: Sequence[str]) -> Rule:
    return RULES.get(operation.name, Rule)(operation.name, operation.kernel, stypes)


def storage_types(operation: Applied, input_stypes: Sequence[str]) -> list[str]:
    """The storage types of the outputs."""
    if isinstance(operation.kernel, OwnStorage):
        return operation.kernel.storage_types(input_stypes)
    return [_rule(operation, input_stypes).output_stype()] * len(operation.kernel.output_names())


def gradient_storage_types(
    operation: Applied, input_stypes: Sequence[str], head_stypes: Sequence[str] = ()
) -> list[str]:
    """MXNet's storage types for the inputs' gradients. `backward` may return sparser ones.

    By default the gradients of the outputs are stored as the outputs are.
    """
    rule = _rule(operation, input_stypes)
    return rule.gradient_stypes(head_stypes[0] if head_stypes else rule.output_stype())


def forward(operation: Applied, inputs: Sequence[Value], call: Call) -> Sequence[Value]:
    """The results may share memory with the inputs.

    A row_sparse auxiliary state must store every row, so that it can be updated in place.
    """
    if isinstance(kernel := operation.kernel, OwnStorage):
        computed = kernel.compute([moved(value, HOST) for value in inputs], call)
        pairs = zip(computed, kernel.storage_types(list(map(stype_of, inputs))), strict=True)
        return [moved(stored_as(value, stype), call.context) for value, stype in pairs]
    rule = _rule(operation, list(map(stype_of, inputs)))
    is_sparse = any(stype != "default" for stype in rule.stypes)
    results: Sequence[Value]
    has_elements = all(0 not in value.shape for value in inputs)
    if is_sparse and has_elements and (result := rule.forward(inputs, call)) is not None:
        results, call.saved = [result], None
    else:
        results = eager.forward(operation.kernel, list(map(densified, inputs)), call)
    stype = rule.output_stype()
    # Storage types are inferred without shapes, and only a matrix can be csr.
    return [
        stored_as(each, "default" if stype == "csr" and len(each.shape) != 2 else stype)
        for each in results
    ]


def backward(
    operation: Applied,
    gradients: Sequence[Value],
    inputs: Sequence[Value],
    outputs: Sequence[Value],
    needed: Sequence[bool],
    call: Call,
) -> Sequence[Gradient]:
    """A dense result may be a read-only view that repeats its elements."""
    kernel = operation.kernel
    operands: list[Any] = [gradients, inputs, outputs]
    if _SPARSE_TYPES.isdisjoint(map(type, (*gradients, *inputs, *outputs))):
        return eager.backward(kernel, operands[0], operands[1], operands[2], needed, call)
    operands[0] = [moved(each, call.context) for each in gradients]
    if isinstance(kernel, SparseAware):
        return kernel.backward(operands[0], operands[1], operands[2], needed, call)
    rule = _rule(operation, list(map(stype_of, inputs)))
    has_elements = all(0 not in value.shape for value in inputs)
    results = [
        rule.gradient(position, operands[0][0], inputs, outputs[0], call)
        if is_needed and has_elements
        else None
        for position, is_needed in enumerate(needed)
    ]
    left = [is_needed and each is None for is_needed, each in zip(needed, results, strict=True)]
    if not any(left):
        return results
    heads, before, after = (list(map(densified, group)) for group in operands)
    dense = eager.backward(kernel, heads, before, after, left, call)
    return [dense[at] if is_left else results[at] for at, is_left in enumerate(left)]
