"""Which Perl package holds each declaration."""

from __future__ import annotations

from dataclasses import dataclass

from mxloom_generator.model import ErrorKind, Function, Library
from mxloom_generator.rendering import pascal_case

# Programs import these namespaces by name, and their classes live below them.
_IMPORTABLE = {
    "autograd": "AutoGrad",
    "gluon": "Gluon",
    "gluon.nn": "Gluon::NN",
    "gluon.utils": "Gluon::Utils",
    "gluon.loss": "Gluon::Loss",
    "gluon.rnn": "Gluon::RNN",
    "gluon.data": "Gluon::Data",
}

BRINGS = {"gluon": ("gluon.nn", "gluon.rnn")}
"""Importing the first also shows every package the shorthands of the others."""

FOR_MXNET = {
    *("Base", "BucketSentenceIter", "CachedOp", "Confidence", "Engine", "Function", "Gluon"),
    "DataParallelExecutorGroup",
    *("Idioms", "Logging", "RNN", "RunTime", "TestUtils", "Types", "Visualization"),
}
"""The parts of the support layer that no other library gets."""

IDIOMS = {
    "NDArray": "NDArray",
    "Symbol": "Symbol",
    "Block": "Block",
    "Sequential": "Layers",
    "HybridSequential": "Layers",
    "Lambda": "Lambda",
    "HybridLambda": "Lambda",
    "DataDesc": "DataDesc",
    "DataIter": "DataIter",
    "DataLoader": "Loader",
    "Sampler": "Sampler",
    "Context": "Context",
    "Module": "Module",
    "CSRNDArray": "Sparse",
    "RowSparseNDArray": "Sparse",
    "NDArrayIter": "ArrayIter",
    "Parameter": "Parameter",
    "SGD": "SGD",
    "ParameterDict": "ParameterDict",
}
"""The package of the support layer that each of these classes mixes in."""

IN_IDIOMS = (
    "Block.forward",
    "NDArray.slice",
    "Symbol.eval",
    "Symbol.slice",
    "Block._children",
    "NDArray.copy",
)
"""The class's idioms define these methods, around the spec's."""

CALLED_AS = {"Block.invoke": "call"}
"""The idiom that goes straight to the override, so that any Perl value passes through unchanged."""

OVERRIDDEN_AS = {"Block.invoke": ("call",)}
"""Idioms that a subclass may override too, for these methods."""

_ALSO_CALLED = {
    "DataLoader.length": ("len",),
    "Dataset.item": ("at",),
    "Dataset.length": ("len",),
    "Sampler.length": ("len",),
}
"""AI::MXNet's spellings, where Python's classes often have attributes of those names."""

VARIABLES = ("NameManager", "AttrScope", "Context")
"""The package variables that stand for a scope."""

NAMED_ONLY = ("NDArray.slice",)
"""Arguments by position mean something else to them."""

TAKES_LENGTHS = ("NDArray.reshape", "Symbol.reshape")
"""Their shape may be written out, since `reshape(-1, 1)` must not read as a length and a flag."""


@dataclass(frozen=True)
class Names:
    library: Library

    @property
    def root(self) -> str:
        return self.library.packages["perl"]

    @property
    def errors(self) -> str:
        return f"{self.root}::Error"

    @property
    def records(self) -> str:
        return f"{self.root}::Record"

    def of_namespace(self, name: str) -> str:
        if not name:
            return self.root
        if name in _IMPORTABLE:
            return f"{self.root}::{_IMPORTABLE[name]}"
        return "::".join((self.root, "Namespace", *map(pascal_case, name.split("."))))

    def of_operators(self, namespace: str, topic: str) -> str:
        return f"{self.root}::Operators::{pascal_case(namespace)}::{pascal_case(topic)}"

    def of_class(self, name: str) -> str:
        namespace = self.library.objects[name].namespace
        return f"{self.of_namespace(namespace if namespace in _IMPORTABLE else '')}::{name}"

    def of_record(self, name: str) -> str:
        return f"{self.records}::{name}"

    def of_error(self, error: ErrorKind) -> str:
        return f"{self.errors}::{error.name.removesuffix('Error')}" if error.parent else self.errors

    def aliases(self, function: Function) -> tuple[str, ...]:
        own = _ALSO_CALLED.get(function.key, ()) if self.library.idioms else ()
        return (*function.aliases, *own)

    def is_idiom(self, owner: str | None, member: str) -> bool:
        return bool(self.library.idioms) and f"{owner}.{member}" in IN_IDIOMS

    def override_names(self, function: Function) -> tuple[str, ...]:
        own = OVERRIDDEN_AS.get(function.key, ()) if self.library.idioms else ()
        return (function.name, *self.aliases(function), *own)

    def shorthand(self, namespace: str) -> str | None:
        """The function that a namespace's package exports, if it has one."""
        if not namespace:
            return self.library.shorthand
        return namespace.rpartition(".")[2] if namespace in _IMPORTABLE else None

    def route(self, namespace: str) -> str:
        """How a program reaches a namespace, as in `mx->gluon->nn`."""
        return "->".join((self.library.shorthand, *filter(None, namespace.split("."))))
