"""Reads operators, and lowers each to functions and methods on every operator surface."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from mxloom_generator.loader.documents import Table
from mxloom_generator.loader.reader import Reader, constant
from mxloom_generator.model import Formula, Function, Operator, OperatorInput, Param, Role, Typing
from mxloom_generator.problems import Location
from mxloom_generator.typesystem import ListOf, OptionalOf, Type


def read_operator(
    reader: Reader, topic: str, name: str, entry: Table, location: Location
) -> Operator:
    def formulas(key: str) -> tuple[Formula, ...]:
        return tuple(
            Formula(target=target, expression=str(expression), location=at)
            for target, expression, at in entry.entries(key)
        )

    inputs = ({"name": item} if isinstance(item, str) else item for item in entry.get("inputs", ()))
    return Operator(
        name=name,
        doc=entry["doc"].strip(),
        location=location,
        topic=topic,
        aliases=tuple(entry.get("aliases", ())),
        inputs=tuple(
            OperatorInput(**{"doc": "", "location": entry.at("inputs"), **item}) for item in inputs
        ),
        params=reader.params(entry),
        outputs=tuple(entry.get("outputs", ("output",))),
        variable_outputs=entry.get("variable_outputs", False),
        count_param=entry.get("count_param"),
        methods=tuple(entry.get("methods", ())),
        kernel=entry.get("kernel"),
        broadcasts=entry.get("broadcasts", False),
        formulas=formulas("formulas"),
        gradients=formulas("gradients"),
        example={key: constant(value) for key, value, _ in entry.entries("example")},
    )


@dataclass(frozen=True)
class Surface:
    """A namespace in which every operator is a function over one class."""

    namespace: str
    operand: Type
    several: Type
    runtime: str
    optional_inputs: bool
    located: bool
    params: tuple[Param, ...]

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
        )

    def functions(self, operator: Operator) -> Iterator[Function]:
        """Where nodes are named after their function, another spelling is another function."""
        function = self._function(operator)
        apart = [a for a in function.aliases if self.located and a.lower() != operator.name.lower()]
        yield replace(function, aliases=tuple(a for a in function.aliases if a not in apart))
        for alias in apart:
            key = f"{self.namespace}.{alias}"
            yield replace(function, name=alias, key=key, aliases=(), typing=Typing.DYNAMIC)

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
            params=(*map(self._input, operator.inputs), *operator.params, *self.params),
            returns=self.several if several else self.operand,
            runtime=self.runtime,
            aliases=tuple(alias for alias in operator.aliases if not alias.startswith("_")),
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
                aliases=(),
            )

    def _input(self, operand: OperatorInput) -> Param:
        param = Param(
            name=operand.name, doc=operand.doc, location=operand.location, type=self.operand
        )
        if operand.variadic:
            return replace(
                param, type=ListOf(self.operand), required=False, default=(), variadic=True
            )
        if self.optional_inputs or operand.unless:
            return replace(param, type=OptionalOf(self.operand), required=False)
        return param
