"""The storage types of a custom operator."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mxloom._support.objects import Object

Types = Sequence[str]


class DenseOperands(Object):
    """A custom operator always gets dense arrays, so an override of these is not consulted."""

    def infer_storage_type(self: Any, in_stype: Types) -> tuple[list[str], ...]:
        """Those of the inputs, the outputs and the auxiliary states."""
        groups = (in_stype, self.list_outputs(), self.list_auxiliary_states())
        return tuple(["default"] * len(group) for group in groups)

    def infer_storage_type_backward(
        self,
        ograd_stype: Types,
        in_stype: Types,
        out_stype: Types,
        igrad_stype: Types,
        aux_stype: Types,
    ) -> tuple[list[str], ...]:
        groups = (ograd_stype, in_stype, out_stype, igrad_stype, aux_stype)
        return tuple(["default"] * len(group) for group in groups)
