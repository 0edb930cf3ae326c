"""Reads operators, and lowers each to functions and methods on every operator surface."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from mxloom_generator.loader.documents import Table
from mxloom_generator.loader.reader import Reader, constant
from mxloom_generator.model import Formula, Function, Operator, OperatorInput, Param, Role, Typing
from mxloom_generator.problems import Location
from mxloom_generator.typesystem import ListOf, OptionalOf, Primitive, Type


def read_operator(
    reader: Reader, topic: str, name: str, entry: Table, location: Location
) -> Operator:
    def formulas(key: str) -> tuple[Formula, ...]:
        return tuple(
            Formula(target=target, expression=str(expression), location=at)
            for target, expression, at in entry.entries(key)
        )

    def operand(item: str | Table) -> OperatorInput:
        fields: dict[str, Any] = {"name": item} if isinstance(item, str) else {**item}
        if "when" in fields:
            (fields["when"],) = ((key, constant(value)) for key, value in fields["when"].items())
        return OperatorInput(**{"doc": "", "location": entry.at("inputs"), **fields})

    return Operator(
        name=name,
        doc=entry["doc"].strip(),
        location=location,
        topic=topic,
        aliases=tuple(entry.get("aliases", ())),
        inputs=tuple(map(operand, entry.get("inputs", ()))),
        params=reader.params(entry),
        outputs=tuple(entry.get("outputs", ("output",))),
        variable_outputs=entry.get("variable_outputs", False),
        count_param=entry.get("count_param"),
        methods=tuple(entry.get("methods", ())),
        positional=tuple(entry.get("positional", ())),
        random=entry.get("random", False),
        kernel=entry.get("kernel"),
        through_host=entry.get("through_host", False),
        onnx=entry.get("onnx"),
        broadcasts=entry.get("broadcasts", False),
        formulas=formulas("formulas"),
        gradients=formulas("gradients"),
        example={key: constant(value) for key, value, _ in entry.entries("example")},
    )


def _count(operator: Operator) -> Iterator[Param]:
    if operator.count_param:
        yield Param(
            name=operator.count_param,
            doc="The number of inputs, which need not be given.",
            location=operator.location,
            type=OptionalOf(Primitive.INT),
            required=False,
        )


@dataclass(frozen=True)
class Surface:
    """A namespace, such as `nd` or `sym`, that offers every operator as a function on one class."""

    namespace: str
    operand: Type
    several: Type
    runtime: str
    optional_inputs: bool
    located: bool
    params: tuple[Param, ...]
    context: Type | None
    """The type of an operator's `ctx` parameter here, if it differs from that in saved graphs."""

    @classmethod
    def read(cls, reader: Reader, namespace: str, entry: Table) -> Surface:
        return cls(
            namespace=namespace,
            operand=reader.type(entry["class"], entry.at("class")),
            several=reader.type(entry["several"], entry.at("several")),
            runtime=entry["runtime"],
            optional_inputs=entry.get("optional_inputs", False),
            located=entry.get("located", False),
            params=reader.params(entry),
            context=reader.type(entry["ctx"], entry.at("ctx")) if "ctx" in entry else None,
        )

    def functions(self, operator: Operator, namespaces: Collection[str]) -> Iterator[Function]:
        """A name like `_linalg_det` is `det` in the inner namespace `linalg`, if there is one."""
        homes: dict[str, list[str]] = {}
        for name in (operator.name, *operator.aliases):
            inner, _, rest = name[1:].partition("_")
            if not name.startswith("_"):
                homes.setdefault(self.namespace, []).append(name)
            elif f"{self.namespace}.{inner}" in namespaces:
                homes.setdefault(f"{self.namespace}.{inner}", []).append(rest)
        for position, (namespace, names) in enumerate(homes.items()):
            # Outside the namespace of its own name, an operator is a legacy spelling.
            typing = Typing.DYNAMIC if position else None
            yield from self._spellings(operator, namespace, names, typing)

    def _spellings(
        self, operator: Operator, namespace: str, names: list[str], typing: Typing | None
    ) -> Iterator[Function]:
        """Graph nodes are named after their function, so there each alias is its own function."""
        first, *others = names
        function = replace(self._function(operator), namespace=namespace)
        apart = [name for name in others if self.located and name.lower() != first.lower()]
        aliases = tuple(name for name in others if name not in apart)
        key = f"{namespace}.{first}"
        yield replace(function, name=first, key=key, aliases=aliases, typing=typing)
        for name in apart:
            yield replace(function, name=name, key=f"{namespace}.{name}", typing=Typing.DYNAMIC)

    def _function(self, operator: Operator) -> Function:
        several = operator.variable_outputs or len(operator.outputs) > 1
        return Function(
            name=operator.name,
            doc=operator.doc,
            location=operator.location,
            key=f"{self.namespace}.{operator.name}",
            role=Role.FUNCTION,
            namespace=self.namespace,
            topic=operator.topic,
            owner=None,
            params=(
                *map(self._input, operator.inputs),
                *map(self._setting, operator.params),
                *self.params,
                *_count(operator),
            ),
            returns=self.several if several else self.operand,
            runtime=self.runtime,
            located=self.located,
            operator=operator,
        )

    def methods(self, operator: Operator) -> Iterator[Function]:
        function = self._function(operator)
        for name in operator.methods:
            yield replace(
                function,
                name=name,
                key=f"{self.operand}.{name}",
                role=Role.METHOD,
                owner=str(self.operand),
                params=function.params[1:],
            )

    def _setting(self, param: Param) -> Param:
        if param.name == "ctx" and self.context:
            return replace(param, type=self.context, default=None, doc="Where the result is made.")
        return param

    def _input(self, operand: OperatorInput) -> Param:
        param = Param(
            name=operand.name, doc=operand.doc, location=operand.location, type=self.operand
        )
        if operand.variadic:
            return replace(
                param, type=ListOf(self.operand), required=False, default=(), variadic=True
            )
        if self.optional_inputs or operand.conditional:
            return replace(param, type=OptionalOf(self.operand), required=False)
        return param
