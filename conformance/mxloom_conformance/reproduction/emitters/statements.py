"""Writes one sequence as the body of a function."""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mxloom_conformance.forms import Form, load_forms
from mxloom_conformance.protocol.values import decode, encode
from mxloom_conformance.reproduction.emitters.syntax import (
    Closure,
    Invocation,
    Lines,
    Override,
    Signature,
    Syntax,
    UnwritableError,
    library,
)
from mxloom_conformance.reproduction.emitters.values import Values
from mxloom_conformance.reproduction.emitters.variables import Variable, Variables, stem_of
from mxloom_conformance.reproduction.sequence import (
    Block,
    Call,
    Expectation,
    Sequence,
    all_calls,
    children,
    nodes,
    parts,
    tagged,
)
from mxloom_generator.model import Function, Param, Role
from mxloom_generator.typesystem import Category, ListOf, MapOf, Named, OptionalOf, Primitive, Type

_NEED_A_TRAINER = (
    "Parameter.row_sparse_data",
    "Parameter.list_row_sparse_data",
    "Parameter.trainer",
)


@functools.cache
def _functions() -> dict[str, Function]:
    declared = {function.key: function for function in library().all_functions()}
    return declared | {key: _as_function(form) for key, form in load_forms().items()}


def _as_function(form: Form) -> Function:
    def parsed(text: str) -> Type:
        if text.startswith("list<"):
            return ListOf(parsed(text[5:-1]))
        return Named(text, Category.OBJECT) if text in library().objects else Primitive(text)

    like = next(iter(library().functions))
    params = tuple(
        Param(name=name, doc="", location=like.location, type=parsed(type_))
        for name, type_ in form.params.items()
    )
    returns = parsed(form.returns) if form.returns else None
    return dataclasses.replace(like, key=form.key, name=form.name, params=params, returns=returns)


def _overrides(call: Call) -> dict[str, int]:
    """The number of the callback for each member that a constructor's subclass overrides."""
    listed: dict[str, Any] = next(tagged("overrides", call.receiver), {})
    return {key: wire["callback"] for key, wire in listed.items()}


def _overriding(constructor: Function, member: Function) -> Signature:
    instance = Named(str(constructor.owner), Category.OBJECT)
    params = [("self", instance), *((param.name, param.type) for param in member.params)]
    return Signature(params, member.returns, member=member)


def _rounded(values: NDArray[Any], tolerance: float) -> NDArray[np.float64]:
    """Without the digits that are far below the tolerance."""
    if not 0 < tolerance < 1:
        return values.astype(np.float64)
    return values.astype(np.float64).round(3 - math.floor(math.log10(tolerance)))


class Body:
    def __init__(self, syntax: Syntax, sequence: Sequence) -> None:
        self._syntax, self._sequence = syntax, sequence
        self._values = Values(syntax, self._object, lambda number, _: self._callback(number))
        self._results: dict[Call, Variable] = {}
        self._arguments: dict[Block, list[Variable]] = {}
        self._origins: dict[int, tuple[Variable, tuple[int | str, ...]]] = {}
        self._callback_types: dict[int, Signature] = {}
        self._variables = Variables()
        self._before: Lines = []
        """Lines that must come before the current statement."""
        self._stored: list[str] = []

    def write(self) -> Lines:
        self._survey(self._sequence.calls)
        # The first pass finds out which variables are used, and where.
        earlier_classes = len(self._syntax.classes)
        self._whole()
        del self._syntax.classes[earlier_classes:]
        self._variables = Variables()
        syntax, lines = self._syntax, self._whole()
        head: Lines = []
        for name, content in self._sequence.files.items():
            data = syntax.binary(bytes.fromhex(content))
            path = syntax.apply("scratch", syntax.string(name))
            head += syntax.perform(syntax.apply("write_bytes", path, data))
        arguments = [each for variables in self._arguments.values() for each in variables]
        for variable in (*self._results.values(), *arguments):
            if variable.shared:
                head += syntax.declare(self._name(variable), variable.type)
        return head + lines

    def _whole(self) -> Lines:
        """Keeps trainers alive to the end, as the driver did.

        A parameter does not keep its trainer.
        """
        calls = self._sequence.calls
        lines = self._calls(calls)
        if any(call.function in _NEED_A_TRAINER for call in all_calls(calls)):
            for call in calls:
                if call.function == "Trainer.new" and call in self._results:
                    lines += self._syntax.keep_alive(self._use(self._results[call]))
        return lines

    def _survey(self, calls: list[Call]) -> None:
        """Find where each object first appears, and the type of each callback."""

        def note(number: int, type_: Named) -> str:
            declared = library().callbacks[type_.name]
            params = [(param.name, param.type) for param in declared.params]
            self._callback_types[number] = Signature(params, declared.returns, callback=type_)
            return ""

        for call in calls:
            function = self._function(call)
            for key, number in _overrides(call).items():
                self._callback_types[number] = _overriding(function, _functions()[key])
            typing = Values(self._syntax, str, note)
            typing.classes = self._values.classes
            for param in function.params:
                if any(tagged("callback", call.args.get(param.name))):
                    typing.write(param.type, call.args[param.name])
            for block in call.blocks:
                if block.callback is not None:
                    params = self._callback_type(block.callback).params
                    self._arguments[block] = [
                        self._receive(stem_of(Primitive.ANY, name), type_, wire)
                        for (name, type_), wire in zip(params, block.args, strict=False)
                    ]
                self._survey(block.calls)
            if call.returned and function.returns not in (None, Primitive.SCOPE):
                stem = stem_of(function.returns, function.name)
                self._results[call] = self._receive(stem, function.returns, call.result)

    def _function(self, call: Call) -> Function:
        if (form := load_forms().get(call.function)) and self._syntax.language in form.expressions:
            if call.args.keys() != form.params.keys():
                raise UnwritableError(f"{call.function} lacks an operand")
            return _functions()[call.function]
        if call.function not in self._syntax.table["functions"]:
            raise UnwritableError(f"the binding has no {call.function}")
        function = _functions()[call.function]
        if function.typing not in (None, self._syntax.members):
            raise UnwritableError(f"the binding has no {call.function}")
        if unknown := call.args.keys() - {param.name for param in function.params}:
            raise UnwritableError(f"{call.function} has no parameter {min(unknown)}")
        return function

    def _callback_type(self, number: int) -> Signature:
        if number not in self._callback_types:
            raise UnwritableError("a callback is called that was never passed")
        return self._callback_types[number]

    def _receive(self, stem: str, type_: Type, wire: Any) -> Variable:
        variable = Variable(stem, type_, wire)
        for path, part in parts(wire):
            if isinstance(part, dict) and "object" in part and part["object"] not in self._origins:
                self._origins[part["object"]] = variable, path
                _, found = self._values.opened(*self._values.reach("", type_, wire, path))
                is_class = isinstance(found, Named) and found.name in library().objects
                self._values.classes[part["object"]] = str(found) if is_class else None
        return variable

    def _name(self, variable: Variable) -> str:
        return self._syntax.variable(self._variables.name(variable))

    def _use(self, variable: Variable) -> str:
        if not self._variables.use(variable):
            self._before += self._syntax.fetch(self._name(variable))
        return self._name(variable)

    def _object(self, number: int) -> str:
        if number not in self._origins:
            raise UnwritableError("it uses an object that no call gave")
        variable, path = self._origins[number]
        found = self._values.reach(self._use(variable), variable.type, variable.wire, path)
        return self._values.opened(*found)[0]

    def _prepared(self, write: Callable[[], Lines]) -> Lines:
        outer, self._before = self._before, []
        lines = write()
        lines, self._before = self._before + lines, outer
        return lines

    def _calls(self, calls: list[Call]) -> Lines:
        return [line for c in calls for line in self._prepared(functools.partial(self._call, c))]

    def _call(self, call: Call) -> Lines:
        syntax, expectation = self._syntax, call.expectation
        invocation = self._invocation(call)
        if expectation and not (expectation.of_value and call.returned):
            helper, args = self._guard(expectation)
        elif not call.returned:
            helper, args = "ignore_errors", []
        else:
            lines = self._statement(call, invocation)
            if expectation and call not in self._results:
                raise UnwritableError(f"{call.function} has no result to compare")
            return lines + (self._check(self._results[call], expectation) if expectation else [])
        with self._variables.block(hides=syntax.blocks_hide_variables):
            return syntax.guarded(helper, args, self._statement(call, invocation))

    def _statement(self, call: Call, invocation: Invocation) -> Lines:
        syntax = self._syntax
        if invocation.function.returns is Primitive.SCOPE:
            hides = syntax.blocks_hide_variables and not syntax.scopes_return_variables
            with self._variables.block(hides=hides) as defined:
                body = [line for block in call.blocks[:1] for line in self._block(block, None)]
            returned = [self._name(each) for each in defined if each.outlives_scope]
            return syntax.scope(invocation, body, returned)
        form, variable = load_forms().get(call.function), self._results.get(call)
        expression = syntax.form(form, dict(invocation.named)) if form else syntax.call(invocation)
        if variable is None:
            return syntax.perform(expression)
        self._variables.define(variable)
        if variable.shared:
            self._stored.append(self._name(variable))
            return syntax.store(self._name(variable), variable.type, expression, is_call=True)
        if variable.used:
            return syntax.bind(self._name(variable), variable.type, expression)
        return syntax.discard(expression, invocation.function)

    def _invocation(self, call: Call) -> Invocation:
        function, syntax, write = self._function(call), self._syntax, self._values.write
        if call.function in load_forms():
            operands = [(p.name, write(p.type, call.args[p.name], True)) for p in function.params]
            return Invocation(function, function.name, None, [], operands)
        entry, params = (
            syntax.table["functions"][call.function],
            {p.name: p for p in function.params},
        )
        receiver = None
        if function.has_receiver:
            receiver = write(Named(str(function.owner), Category.OBJECT), call.receiver)
        positional: Lines = []
        named: list[tuple[str, str]] = []
        # Perl would read a string of the wrong type as a keyword, so check the types first.
        misfit = not all(self._values.fits(params[n].type, wire) for n, wire in call.args.items())
        last_required = max((at for at, p in enumerate(function.params) if p.required), default=0)
        skipped = 0
        for name, spelled, place in entry["params"]:
            param, wire = params[name], call.args.get(name)
            if name not in call.args:
                if syntax.static and param.required:
                    raise UnwritableError(f"{call.function} needs its argument {name}")
                default = encode(param.default, id) if syntax.static else None
                default = [] if param.variadic else default
                if place == "slot":
                    positional.append(write(param.type, default))
                elif syntax.defaults_come_last and param in function.params[:last_required]:
                    named.append((spelled, write(param.type, default)))
                skipped += place == "positional"
            elif place == "keywords" and isinstance(param.type, MapOf):
                named += [(k, write(param.type.value, v)) for k, v in children(wire).items()]
            elif place == "named" or ((skipped or misfit) and syntax.names_any_argument):
                named.append((spelled, write(param.type, wire)))
            else:
                positional += [syntax.null] * skipped
                skipped = 0
                if place == "variadic":
                    item = getattr(param.type, "item", Primitive.ANY)
                    positional += [write(item, each) for each in children(wire).values()]
                else:
                    exact = syntax.static and function.role is Role.SETTER
                    positional.append(write(param.type, wire, exact))
        invocation = Invocation(function, entry["name"], receiver, positional, named)
        return self._subclass(call, invocation) if _overrides(call) else invocation

    def _subclass(self, call: Call, constructor: Invocation) -> Invocation:
        overrides = [
            Override(self._callback(number), _functions()[key], self._callback_type(number))
            for key, number in _overrides(call).items()
        ]
        name = self._variables.fresh(f"Own{constructor.function.owner}")
        definition, constructor = self._syntax.subclass(name, constructor, overrides)
        self._before += definition
        return constructor

    def _callback(self, number: int) -> str:
        syntax, declared = self._syntax, self._callback_type(number)
        stem = declared.member.name if declared.member else "callback"
        name = self._variables.fresh(syntax.local(stem))
        params = [self._variables.fresh(stem_of(Primitive.ANY, p)) for p, _ in declared.params]
        outer, self._stored = self._stored, []
        turns = []
        for block in nodes(self._sequence.calls):
            if isinstance(block, Block) and block.callback == number:
                with self._variables.block():
                    lines = self._take_arguments(block, params)
                    turns.append(lines + self._block(block, declared.returns))
        otherwise = syntax.throw(0) if declared.returns else syntax.give(None)
        params = list(map(syntax.variable, params))
        self._before += syntax.closure(
            Closure(name, declared, params, turns, otherwise, self._stored)
        )
        self._stored = outer
        return syntax.variable(name)

    def _take_arguments(self, block: Block, params: Lines) -> Lines:
        syntax, lines = self._syntax, []
        for variable, param in zip(self._arguments[block], params, strict=False):
            self._variables.define(variable, param)
            if variable.shared:
                name, value = self._name(variable), syntax.variable(param)
                self._stored.append(name)
                lines += syntax.store(name, variable.type, value, is_call=False)
        if expectation := block.expectation:
            if not expectation.path:
                raise UnwritableError("a callback was given the wrong number of arguments")
            position, *path = expectation.path
            lines += self._check(self._arguments[block][int(position)], expectation, path)
        return lines

    def _block(self, block: Block, returns: Type | None) -> Lines:
        def ending() -> Lines:
            match block.ending:
                case {"type": "return"} if block.callback is None:
                    return []
                case {"type": "return", "value": value}:
                    written = self._values.write(returns, value, True) if returns else None
                    return self._syntax.give(written)
            return self._syntax.throw(block.ending["token"] if block.ending else 0)

        return self._calls(block.calls) + self._prepared(ending)

    def _guard(self, expectation: Expectation) -> tuple[str, Lines]:
        """The helper that checks an outcome, with the prefix and the substring to match."""
        match expectation.kind:
            case "warning":
                return "expect_warning", []
            case "error" if expectation.value:
                start = f"an error, {self._syntax.table['errors'][expectation.value]}:"
            case "error":
                start = "an error"
            case "thrown":
                start = f"the host's exception {expectation.value}."
            case kind:
                start = "" if kind == "survival" else "no error"
        return "expect_outcome", list(map(self._syntax.string, (start, expectation.containing)))

    def _check(
        self, variable: Variable, expectation: Expectation, path: list[int | str] | None = None
    ) -> Lines:
        syntax, values, wanted = self._syntax, self._values, expectation.value
        steps = expectation.path if path is None else path
        value, type_, wire = values.reach(self._use(variable), variable.type, variable.wire, steps)
        if expectation.kind == "absent":
            if syntax.static and not isinstance(type_, OptionalOf):
                raise UnwritableError(f"a {type_} cannot be absent")
            value, type_ = syntax.is_absent(value), Primitive.BOOL
        elif expectation.kind == "length":
            value, type_ = syntax.length(values.opened(value, type_, wire)[0]), Primitive.INT
        elif expectation.kind == "close":
            value, numbers = values.opened(value, type_, wire)[0], decode(wanted, str)
            tolerance = syntax.number(float(f"{expectation.tolerance:.3g}"))
            if isinstance(numbers, np.ndarray):
                written = syntax.array(_rounded(numbers, expectation.tolerance))
                return syntax.perform(syntax.apply("expect_close", value, written, tolerance))
            written = syntax.number(float(numbers))
            return syntax.perform(syntax.apply("expect_near", value, written, tolerance))
        written = values.write(type_, wanted, syntax.static)
        return syntax.perform(syntax.compare(value, written, type_))
