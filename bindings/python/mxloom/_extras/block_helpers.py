"""The helpers of `mxnet.gluon.block` and `mxnet.gluon.parameter` that libraries import."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

from mxloom._api.gluon_block import Block
from mxloom._api.nd_ndarray import NDArray
from mxloom._api.sym_symbol import Symbol
from mxloom._support.calls import call

if TYPE_CHECKING:
    from mxloom._api.types import ParameterDict

__all__ = ["_BlockScope", "_flatten", "_regroup", "tensor_types"]

tensor_types = (Symbol, NDArray)


class _BlockScope:
    """A block's name scope."""

    def __init__(self, block: Block) -> None:
        self._scope = block.name_scope()

    @staticmethod
    def create(
        prefix: str | None, params: ParameterDict | None, hint: str
    ) -> tuple[str, ParameterDict]:
        """The prefix and the parameters that a block made here would have."""
        block = Block(call("gluon.next_prefix", hint) if prefix is None else prefix, params)
        return block.prefix, block.params

    def __enter__(self) -> Self:
        self._scope.__enter__()
        return self

    def __exit__(self, *error: object) -> None:
        self._scope.__exit__(*error)


def _flatten(args: Any, inout_str: str) -> tuple[list[Any], Any]:
    """The operands in nested lists, and a format from which `_regroup` restores the nesting."""
    if isinstance(args, list | tuple):
        parts = [_flatten(each, inout_str) for each in args]
        return [leaf for leaves, _ in parts for leaf in leaves], [form for _, form in parts]
    if args is None:
        return [None], -1
    if not isinstance(args, tensor_types):
        raise ValueError(f"each {inout_str} must be an array, a symbol or None, not {args!r:.60}")
    count = len(args.list_outputs()) if isinstance(args, Symbol) else 1
    return [args], 0 if count == 1 else count


def _regroup(args: Any, fmt: Any) -> Any:
    return _take(iter(args), fmt)


def _take(operands: Iterator[Any], form: Any) -> Any:
    if not isinstance(form, int):
        return [_take(operands, each) for each in form]
    return [next(operands) for _ in range(form)] if form > 0 else next(operands)
