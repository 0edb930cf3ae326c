"""Which Perl package holds each declaration."""

from __future__ import annotations

from dataclasses import dataclass

from mxloom_generator.model import ErrorKind, Function, Library
from mxloom_generator.rendering import pascal_case
from mxloom_generator.targets.perl import idioms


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
        if name in idioms.current().importable:
            return f"{self.root}::{idioms.current().importable[name]}"
        return "::".join((self.root, "Namespace", *map(pascal_case, name.split("."))))

    def of_operators(self, namespace: str, topic: str) -> str:
        return f"{self.root}::Operators::{pascal_case(namespace)}::{pascal_case(topic)}"

    def of_class(self, name: str) -> str:
        namespace = self.library.objects[name].namespace
        home = namespace if namespace in idioms.current().importable else ""
        return f"{self.of_namespace(home)}::{name}"

    def of_record(self, name: str) -> str:
        return f"{self.records}::{name}"

    def of_error(self, error: ErrorKind) -> str:
        return f"{self.errors}::{error.name.removesuffix('Error')}" if error.parent else self.errors

    def aliases(self, function: Function) -> tuple[str, ...]:
        own = idioms.current().aliases.get(function.key, ())
        return (*function.aliases, *own)

    def is_idiom(self, owner: str | None, member: str) -> bool:
        return f"{owner}.{member}" in idioms.current().replaced

    def override_names(self, function: Function) -> tuple[str, ...]:
        own = idioms.current().overridden_as.get(function.key, ())
        return (function.name, *self.aliases(function), *own)

    def shorthand(self, namespace: str) -> str | None:
        """The function that a namespace's package exports, if it has one."""
        if not namespace:
            return self.library.shorthand
        return namespace.rpartition(".")[2] if namespace in idioms.current().importable else None

    def route(self, namespace: str) -> str:
        """How a program reaches a namespace, as in `mx->gluon->nn`."""
        return "->".join((self.library.shorthand, *filter(None, namespace.split("."))))
