"""Lazy updates, which touch only the rows that a row_sparse gradient stores."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.core.arrays import Array, Rows, Value
from mxloom_runtime.core.call import Call
from mxloom_runtime.operators import eager
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.sparse.rule import Rule
from mxloom_runtime.operators.sparse.values import densified


def update_rows(kernel: Kernel, whole: Sequence[Array], gradient: Rows, call: Call) -> None:
    """Updates `whole`, which is the weight and then its states, in place."""
    rows, *states = (values[gradient.indices] for values in whole)
    (rows,) = eager.forward(kernel, [rows, gradient.values, *states], call)
    for values, part in zip(whole, [rows, *states], strict=True):
        values[gradient.indices] = part


class Update(Rule):
    """Its inputs are the weight, the gradient and the states."""

    def is_lazy(self) -> bool:
        weight, gradient, *states = self.stypes
        if gradient != "row_sparse" or weight == "csr" or set(states) - {weight}:
            return False
        if self.name == "_contrib_group_adagrad_update":
            return True
        if self.name == "ftrl_update":
            return weight == "row_sparse"
        return bool(self.kernel.settings.get("lazy_update", not self.kernel.settings["wd"]))

    def output_stype(self) -> str:
        keeps_rows = self.stypes[0] == self.stypes[1] == "row_sparse"
        return "row_sparse" if keeps_rows else "default"

    def forward(self, inputs: Sequence[Value], call: Call) -> Value | None:
        gradient = inputs[1]
        if not isinstance(gradient, Rows):
            return None
        weight, *states = map(densified, (inputs[0], *inputs[2:]))
        if self.is_lazy():
            weight = weight.copy()
            update_rows(self.kernel, [weight, *states], gradient, call)
        else:
            (weight,) = eager.forward(self.kernel, [weight, densified(gradient), *states], call)
        return Rows(np.arange(len(weight)), weight, weight.shape)


RULES: dict[str, type[Rule]] = dict.fromkeys(
    ("sgd_update", "sgd_mom_update", "adam_update", "ftrl_update", "_sparse_adagrad_update"), Update
) | {"_contrib_group_adagrad_update": Update}
