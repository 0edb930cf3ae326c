"""Where the binding adds what it knows about MXNet to generated code."""

MODULE_NAMES = {"nd": "ND"}
"""Modules that are not spelled as their namespace in Pascal case."""

POSITIONAL = {"cpu", "gpu"}
"""Functions whose optional parameters are plain arguments."""

LENGTHY = {f"BaseModule.{name}" for name in ("fit", "score", "predict", "iter_predict")}
"""Functions that an asynchronous exception can stop, which costs a thread for each call."""

EXTRAS: dict[str, dict[str, tuple[str, ...]]] = {
    "NDArray": {
        "Indexing": ("getAt", "setAt", "at", "range", "whole"),
        "Lists": ("fromArray", "fromList", "toList"),
    },
    "DataIter": {"Batches": ("foldBatches", "forBatches_")},
}
"""Functions that a class's module gains, by the idiom module that has them."""

TOP_LEVEL = ("Arithmetic", "Copying", "Inheritance", "Printing", "Results")
"""Idiom modules that the package's own module offers."""

FOR_ANY_LIBRARY = ("Copying", "Inheritance", "Printing")
"""The other idiom modules are for MXNet's classes."""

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
