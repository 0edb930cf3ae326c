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
