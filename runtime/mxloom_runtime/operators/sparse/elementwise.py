"""Elementwise operators, whose dense kernels run on the stored entries alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mxloom_runtime.backends.selection import back_end_of
from mxloom_runtime.core.arrays import Array, Csr, DType, Gradient, Sparse, Value
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.context import HOST
from mxloom_runtime.operators import eager
from mxloom_runtime.operators.sparse import patterns
from mxloom_runtime.operators.sparse.reductions import summed_to
from mxloom_runtime.operators.sparse.rule import Rule
from mxloom_runtime.operators.sparse.values import converted, entries_at, total, zeros_like


class _Elementwise(Rule):
    def pattern(self, inputs: Sequence[Value]) -> Sparse | None:
        """A value that stores every entry at which the output may be nonzero."""
        first = inputs[0]
        return first if isinstance(first, Sparse) and self.output_stype() != "default" else None

    def derivative_pattern(
        self, position: int, inputs: Sequence[Value], call: Call
    ) -> Value | None:
        """A value that is zero wherever the derivative by this input is."""
        return None

    def forward(self, inputs: Sequence[Value], call: Call) -> Value | None:
        pattern = self.pattern(inputs)
        if pattern is None:
            return None
        entries = [entries_at(value, pattern) for value in inputs]
        if not pattern.values.size:
            return pattern
        return replace(pattern, values=eager.forward(self.kernel, entries, call)[0])

    def gradient(
        self, position: int, head: Value, inputs: Sequence[Value], output: Value, call: Call
    ) -> Gradient:
        is_sparse = isinstance(head, Sparse)
        pattern = head if is_sparse else self.derivative_pattern(position, inputs, call)
        if not isinstance(pattern, Sparse) or pattern.shape != output.shape:
            return None
        grad, result, *entries = (entries_at(each, pattern) for each in (head, output, *inputs))
        values = self.differentiate(position, grad, entries, result, call)
        return summed_to(replace(pattern, values=values), inputs[position].shape)

    def differentiate(
        self, position: int, grad: Array, inputs: Sequence[Array], output: Array, call: Call
    ) -> Array:
        needed = [at == position for at in range(len(inputs))]
        back_end = back_end_of(call.context)
        result = back_end.backward(self.kernel, [grad], inputs, [output], needed, call)[position]
        assert not isinstance(result, Sparse)
        return np.zeros_like(grad) if result is None else result

    def at_zero(self, dtype: DType) -> Array:
        """The result of a unary operator for an entry that is not stored."""
        call = Call(False, np.random.default_rng(0))
        with np.errstate(all="ignore"):
            return self.kernel.forward([np.zeros(1, dtype)], call)[0]


class _KeepsZero(_Elementwise):
    """A unary operator that maps zero to zero."""

    def output_stype(self) -> str:
        return self.stypes[0]

    def derivative_pattern(
        self, position: int, inputs: Sequence[Value], call: Call
    ) -> Value | None:
        zero, one = np.zeros(1), np.ones(1)
        slope = self.differentiate(0, one, [zero], zero, replace(call, context=HOST))
        return None if slope.any() else inputs[0]


class _FlatAtZero(_KeepsZero):
    """Its derivative is zero there too."""

    def gradient_stypes(self, head: str) -> list[str]:
        return [head if head == self.stypes[0] else "default"]


class _Linear(_KeepsZero):
    """Its derivative does not depend on the input."""

    def gradient_stypes(self, head: str) -> list[str]:
        return [head]


class _MayKeepZero(_KeepsZero):
    """Its settings decide whether it maps zero to zero."""

    def output_stype(self) -> str:
        is_dense = self.stypes[0] == "default" or self.at_zero(np.dtype(np.float64)).any()
        return "default" if is_dense else self.stypes[0]

    def pattern(self, inputs: Sequence[Value]) -> Sparse | None:
        # For integers the settings are truncated, which can change the answer.
        return None if self.at_zero(inputs[0].dtype).any() else super().pattern(inputs)

    def derivative_pattern(
        self, position: int, inputs: Sequence[Value], call: Call
    ) -> Value | None:
        is_dense = self.output_stype() == "default"
        return None if is_dense else super().derivative_pattern(position, inputs, call)


class _Shift(_MayKeepZero, _Linear):
    pass


class _Quadratic(_MayKeepZero):
    def output_stype(self) -> str:
        return super().output_stype() if self.stypes[0] == "csr" else "default"


class _NoGradient(Rule):
    def gradient_stypes(self, head: str) -> list[str]:
        return list(self.stypes)

    def gradient(
        self, position: int, head: Value, inputs: Sequence[Value], output: Value, call: Call
    ) -> Gradient:
        return zeros_like(inputs[position])


class _Step(_NoGradient, _KeepsZero):
    pass


class _Comparison(_NoGradient, _MayKeepZero):
    pass


class _ZerosLike(_Step):
    def forward(self, inputs: Sequence[Value], call: Call) -> Value | None:
        return zeros_like(inputs[0])


class _Union(_Elementwise):
    """It maps zeros in all inputs to zero."""

    def output_stype(self) -> str:
        return self.stypes[0] if len(set(self.stypes)) == 1 else "default"

    def pattern(self, inputs: Sequence[Value]) -> Sparse | None:
        first, *others = (value for value in inputs if isinstance(value, Sparse))
        if self.output_stype() == "default":
            return None
        if not others:
            return first
        keys = patterns.union([first, *others])
        return patterns.with_entries(first, keys, patterns.gathered(first, keys))

    def forward(self, inputs: Sequence[Value], call: Call) -> Value | None:
        result = super().forward(inputs, call)
        if isinstance(result, Csr) and "default" not in self.stypes:
            return patterns.without_zeros(result)
        return result


class _Sum(_Union):
    def gradient_stypes(self, head: str) -> list[str]:
        return [head] * len(self.stypes)

    def gradient(
        self, position: int, head: Value, inputs: Sequence[Value], output: Value, call: Call
    ) -> Gradient:
        if self.name != "elemwise_sub" or position == 0:
            return head
        return replace(head, values=-head.values) if isinstance(head, Sparse) else -head


class _SumOfMany(_Sum):
    def output_stype(self) -> str:
        return "row_sparse" if set(self.stypes) == {"row_sparse"} else "default"

    def forward(self, inputs: Sequence[Value], call: Call) -> Value | None:
        return total(inputs)


class _Product(_Union):
    def output_stype(self) -> str:
        sparse = set(self.stypes) - {"default"}
        return sparse.pop() if len(sparse) == 1 else "default"

    def derivative_pattern(
        self, position: int, inputs: Sequence[Value], call: Call
    ) -> Value | None:
        return inputs[1 - position]


class _Scaling(_Product):
    """A csr matrix times, or divided by, a dense array that is broadcast."""

    def output_stype(self) -> str:
        return "csr" if list(self.stypes) == ["csr", "default"] else "default"

    def pattern(self, inputs: Sequence[Value]) -> Sparse | None:
        lhs, rhs = inputs
        keeps_shape = np.broadcast_shapes(lhs.shape, rhs.shape) == lhs.shape
        return super().pattern(inputs) if keeps_shape else None

    def derivative_pattern(
        self, position: int, inputs: Sequence[Value], call: Call
    ) -> Value | None:
        is_numerator = self.name == "broadcast_div" and position == 0
        return None if is_numerator else inputs[1 - position]


class _Conversion(Rule):
    """The first input, with another storage type or dtype."""

    def output_stype(self) -> str:
        stype: str = self.kernel.settings.get("stype", "default")
        return stype

    def gradient_stypes(self, head: str) -> list[str]:
        return [head if self.name == "cast_storage" else "default"]

    def forward(self, inputs: Sequence[Value], call: Call) -> Value | None:
        return converted(inputs[0], np.dtype(self.kernel.settings.get("dtype", inputs[0].dtype)))

    def gradient(
        self, position: int, head: Value, inputs: Sequence[Value], output: Value, call: Call
    ) -> Gradient:
        return converted(head, inputs[0].dtype) if position == 0 else zeros_like(inputs[position])


class _StoredLikeSecond(_Conversion):
    def output_stype(self) -> str:
        return self.stypes[1]

    def gradient_stypes(self, head: str) -> list[str]:
        return [head, self.stypes[1]]


_COMPARISONS = ("equal", "not_equal", "greater", "greater_equal", "lesser", "lesser_equal")
_NAMES: dict[type[Rule], Sequence[str]] = {
    _KeepsZero: (
        *("sqrt", "cbrt", "expm1", "log1p", "degrees", "radians"),
        *("sin", "tan", "arcsin", "arctan", "sinh", "tanh", "arcsinh", "arctanh"),
    ),
    _FlatAtZero: ("abs", "sign", "square", "relu"),
    _Linear: (
        *("_copy", "negative", "_mul_scalar", "_div_scalar"),
        *("_contrib_round_ste", "_contrib_sign_ste", "_contrib_gradientmultiplier"),
    ),
    _MayKeepZero: ("clip",),
    _Shift: ("_plus_scalar", "_minus_scalar"),
    _Quadratic: ("_contrib_quadratic",),
    _NoGradient: ("ones_like", *(f"{a}_{b}" for a in ("", "broadcast") for b in _COMPARISONS)),
    _Step: ("floor", "ceil", "round", "rint", "fix", "trunc", "BlockGrad"),
    _Comparison: [f"_{name}_scalar" for name in _COMPARISONS],
    _ZerosLike: ("zeros_like",),
    _Union: ("_maximum", "_minimum", "_hypot"),
    _Sum: ("elemwise_add", "elemwise_sub"),
    _SumOfMany: ("add_n",),
    _Product: ("elemwise_mul",),
    _Scaling: ("broadcast_mul", "broadcast_div"),
    _Conversion: ("cast_storage", "Cast", "amp_cast"),
    _StoredLikeSecond: ("_identity_with_attr_like_rhs",),
}
RULES = {name: rule for rule, names in _NAMES.items() for name in names}
