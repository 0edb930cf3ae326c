"""How pure expressions spell operators."""

FLOATING = {
    "negative": "negate",
    "sign": "signum",
    **{name: name for name in ("abs", "exp", "expm1", "log", "log1p", "sqrt")},
    **{name: name for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
}
"""The methods of `Num` and `Floating`, by the operators that compute them."""

BROADCASTING = {
    "broadcast_add": "(+)",
    "broadcast_sub": "(-)",
    "broadcast_mul": "(*)",
    "broadcast_div": "(/)",
    "broadcast_power": "(**)",
    "broadcast_mod": "modulo",
    "broadcast_maximum": "maximum",
    "broadcast_minimum": "minimum",
    "broadcast_equal": "equal",
    "broadcast_not_equal": "notEqual",
    "broadcast_greater": "greater",
    "broadcast_greater_equal": "greaterEqual",
    "broadcast_lesser": "lesser",
    "broadcast_lesser_equal": "lesserEqual",
}
"""The functions of expressions that also take numbers, by the operators that compute them."""

EXPRESSION_NAMES = {"eval", "evalAll", "val", *BROADCASTING.values()}
