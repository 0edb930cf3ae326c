"""The mistakes that show only when the whole library has been read."""

from __future__ import annotations

import builtins
from collections.abc import Iterable, Iterator, Sequence

from packaging.requirements import InvalidRequirement, Requirement

from mxloom_generator.loader import prelude
from mxloom_generator.loader.type_checks import check_types
from mxloom_generator.model import (
    LANGUAGES,
    Constant,
    Function,
    Library,
    Operator,
    Param,
    Role,
    Typing,
)
from mxloom_generator.problems import Location, Problem, advice_for_type, suggestion
from mxloom_generator.typesystem import (
    Category,
    ListOf,
    MapOf,
    Named,
    OptionalOf,
    Primitive,
    TupleOf,
    Type,
    walk,
)

_PYTHON_TYPES: dict[Type, tuple[type, ...]] = {
    Primitive.BOOL: (bool,),
    Primitive.INT: (int,),
    Primitive.AXIS: (int,),
    Primitive.INDEX: (int,),
    Primitive.FLOAT: (int, float),
    Primitive.STRING: (str,),
    Primitive.PATH: (str,),
}
_JSON_TYPES = {bool: "boolean", int: "number", str: "string"}


def check(library: Library) -> Iterator[Problem]:
    yield from _namespaces(library)
    yield from _errors(library)
    yield from _wrapping(library)
    yield from _interfaces(library)
    type_problems = list(check_types(library))
    # A type that contains itself would be followed without end.
    yield from type_problems or _restricted_types(library)
    if library.operators and not library.idioms:
        cause = "operators need a plug-in that implements them; declare functions instead"
        yield Problem(library.operators[0].location, cause)
    for callback in library.callbacks.values():
        yield from _params(library, callback.params)
    for function in library.all_functions():
        yield from _params(library, function.params, function.overridable)
        yield from _file_access(function)
        if function.closes and (function.params or function.returns or not function.has_receiver):
            cause = "`closes` is for a method without parameters or a result; remove it"
            yield Problem(function.location, cause)
    for record in library.records.values():
        yield from _params(library, record.fields)
    for operator in library.operators:
        yield from _params(library, operator.params)
        yield from _operator(operator)
        if operator.positional and (fault := _positional_fault(operator)):
            yield Problem(operator.location, fault)
    yield from repeated(
        (name, op.location) for op in library.operators for name in (op.name, *op.aliases)
    )
    yield from repeated((f.key, f.location) for f in library.all_functions())
    for typing in Typing:
        yield from repeated(_public_names(library.offered_to(typing).all_functions()))
    for cls in library.objects.values():
        relatives = [
            *library.lineage(cls.name),
            *(library.objects[n] for n in library.family(cls.name)),
        ]
        if not any(relative.extensible for relative in relatives):
            for function in filter(lambda f: f.overridable, cls.functions()):
                cause = (
                    f"{cls.name} is not extensible; give it a constructor and `extensible: true`"
                )
                yield Problem(function.location, cause)
        elif cls.extensible and not library.overridable(cls.name):
            cause = f"{cls.name} has nothing to override; mark a method `overridable`"
            yield Problem(cls.location, cause)


def repeated(names: Iterable[tuple[str, Location]]) -> Iterator[Problem]:
    first: dict[str, Location] = {}
    for name, location in names:
        if name in first:
            yield Problem(location, f"'{name}' is already declared at {first[name]}; rename one")
        first.setdefault(name, location)


def _public_names(functions: Iterable[Function]) -> Iterator[tuple[str, Location]]:
    for function in functions:
        if not function.key.endswith("="):
            for name in (function.name, *function.aliases):
                yield function.key.removesuffix(function.member) + name, function.location


def _file_access(function: Function) -> Iterator[Problem]:
    if function.reads_file and function.writes_file:
        yield Problem(function.location, "`reads_file` and `writes_file` exclude each other")
    elif function.reads_file or function.writes_file:
        first = function.params[0] if function.params else None
        if not (first and first.required and first.type is Primitive.PATH):
            cause = "a function that reads or writes a file needs a required `path` first"
            yield Problem(function.location, cause)


def _namespaces(library: Library) -> Iterator[Problem]:
    users = [*library.functions, *library.objects.values(), *library.records.values()]
    used = [(user.namespace, user.location) for user in users]  # type: ignore[attr-defined]
    used += [(n.name.rpartition(".")[0], n.location) for n in library.namespaces.values()]
    for name, location in used:
        if name not in library.namespaces:
            hint = suggestion(name, library.namespaces)
            yield Problem(location, f"unknown namespace '{name}'{hint}")
    known = {function.key for function in library.functions} | library.objects.keys()
    known |= {error.name for error in library.errors.values()}
    for namespace in library.namespaces.values():
        for name in set(namespace.reexports) - known:
            yield Problem(namespace.location, f"unknown export '{name}'{suggestion(name, known)}")


def _restricted_types(library: Library) -> Iterator[Problem]:
    """A language cannot be offered what needs a type that it does not get."""
    if not any(namespace.targets for namespace in library.namespaces.values()):
        return
    declared = {each.name for each in library.declared_types()}
    for language in (*LANGUAGES, None):
        offered = library.for_language(language)
        lacking = declared - {each.name for each in offered.declared_types()}
        uses = [
            (n, c.location) for c in offered.objects.values() for n in (c.parent, *c.interfaces)
        ]
        fields = [field for record in offered.records.values() for field in record.fields]
        typed: list[tuple[Type | None, Location]] = [(f.type, f.location) for f in fields]
        for function in offered.all_functions() if lacking else ():
            types = (function.returns, *(param.type for param in function.params))
            typed += [(type_, function.location) for type_ in types]
        uses += [(str(each), at) for type_, at in typed if type_ for each in walk(type_)]
        if wrong := [(name, at) for name, at in uses if name in lacking]:
            title = LANGUAGES.get(language or "", "C")
            for name, at in wrong:
                yield Problem(at, f"{title} gets this, but not '{name}'; see `targets`")
            return


def _errors(library: Library) -> Iterator[Problem]:
    known = [name for name, value in vars(builtins).items() if _is_exception(value)]
    for error in library.errors.values():
        if error.python_base and error.python_base not in known:
            hint = suggestion(error.python_base, known)
            yield Problem(error.location, f"Python has no exception '{error.python_base}'{hint}")
        yield from repeated((field.name, field.location) for field in error.fields)
        if error.fields and error.kind in prelude.error_kinds():
            cause = f"bindings raise '{error.kind}' themselves; give the fields to a kind under it"
            yield Problem(error.location, cause)


def _interfaces(library: Library) -> Iterator[Problem]:
    for cls in library.objects.values():
        implemented = [each for each in library.supertypes(cls.name) if each.is_interface]
        for name in cls.interfaces:
            if [each.name for each in implemented].count(name) > 1:
                yield Problem(cls.location, f"an ancestor implements {name} already; remove it")
        inherited = {f.name: f for each in library.lineage(cls.name) for f in each.functions()}
        for interface in implemented:
            for member in interface.functions():
                if (other := inherited.get(member.name, member)).owner != interface.name:
                    cause = f"{cls.name} gets '{member.name}' from {interface.name}"
                    yield Problem(other.location, f"{cause}; remove it here, or rename it")
            inherited |= {member.name: member for member in interface.functions()}
        for member in cls.functions() if cls.is_interface else ():
            if member.role is Role.STATIC:
                yield Problem(member.location, "an interface has no static methods; move it")
        if cls.is_interface and not cls.runtime and library.family(cls.name) == [cls.name]:
            cause = f"nothing implements {cls.name}; add it to a class's `implements`"
            yield Problem(cls.location, cause)


def _wrapping(library: Library) -> Iterator[Problem]:
    for text in library.requires:
        try:
            Requirement(text)
        except InvalidRequirement:
            cause = f"'{text}' is no requirement; write it as for pip, as in numpy>=2"
            yield Problem(library.location, cause)
    for table in (library.errors, library.enums, library.records):
        for each in table.values():
            if each.runtime and not library.is_wrapped(each.runtime):
                package = each.runtime.partition(".")[0]
                cause = f"'{each.runtime}' is in no wrapped package; add {package} to `wraps`"
                yield Problem(each.location, cause)
    for function in library.all_functions():
        for param in () if library.is_direct(function) else function.params:
            if param.runtime or param.by_position or param.passed_as:
                cause = "`runtime`, `by_position` and `passed_as` are for a wrapped package"
                yield Problem(param.location, f"{cause}; remove the key")


def _is_exception(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Exception)


def _params(
    library: Library, params: Sequence[Param], overridable: bool = False
) -> Iterator[Problem]:
    yield from repeated((param.name, param.location) for param in params)
    for param in params:
        if cause := _fault(library, param, last=param is params[-1]):
            yield Problem(param.location, cause)
    for extra in [param for param in params if param.variadic][1:]:
        yield Problem(extra.location, "only one parameter can be variadic; make this a plain list")
    # An override is called by the runtime, which keeps the two apart.
    like_names = (Primitive.STRING, Primitive.PATH, *([] if overridable else [Primitive.ANY]))
    if any(param.keywords for param in params):
        for param in params:
            if param.variadic and getattr(param.type, "item", None) in like_names:
                cause = "Perl cannot tell keywords from the items of this variadic list"
                yield Problem(param.location, f"{cause}; make it a plain list")


def _fault(library: Library, param: Param, last: bool) -> str | None:
    if param.mismatch not in (*library.errors, "type", "later"):
        return f"unknown error kind '{param.mismatch}'{suggestion(param.mismatch, library.errors)}"
    if param.variadic:
        is_list = isinstance(param.type, ListOf)
        return None if is_list else f"a variadic parameter must be a list; write list<{param.type}>"
    if param.keywords:
        is_map = isinstance(param.type, MapOf) and param.type.key is Primitive.STRING
        cause = "keywords must be the last parameter, and a map; write map<string, T>"
        return None if is_map and last else cause
    if not param.required and not _fits(library, param.default, param.type):
        cause = f"the default {param.default!r} of '{param.name}' is not of type {param.type}"
        return cause + _advice(library, param.default, param.type)
    if None not in (param.minimum, param.maximum) and param.minimum > param.maximum:  # type: ignore[operator]
        return f"the minimum of '{param.name}' is above its maximum; swap them"
    if isinstance(param.default, int | float):
        if param.minimum is not None and param.default < param.minimum:
            return f"the default of '{param.name}' is below its minimum, {param.minimum}; raise it"
        if param.maximum is not None and param.default > param.maximum:
            return f"the default of '{param.name}' is above its maximum, {param.maximum}; lower it"
    return None


def _advice(library: Library, value: Constant, type_: Type) -> str:
    match type_:
        case OptionalOf(item):
            return _advice(library, value, item)
        case Named(name, Category.ENUM) if value is not None:
            return suggestion(str(value), library.enums[name].values, list_all=True)
        case ListOf() if not isinstance(value, tuple | None):
            return advice_for_type(value, "array")
    if value is None:
        return f"; write the type as {type_}?"
    if type(value) is int and not _fits(library, value, Primitive.INT):
        return "; keep it within 64 bits"
    if type_ in _PYTHON_TYPES:
        return advice_for_type(value, _JSON_TYPES[_PYTHON_TYPES[type_][0]])
    return "; change it, or make the parameter optional instead"


def _fits(library: Library, value: Constant, type_: Type) -> bool:
    if type(value) is int and not -(2**63) <= value < 2**63:
        return False
    # A union may contain itself, which is reported elsewhere.
    choices, tried = [type_], set()
    while choices:
        if (choice := choices.pop()) in tried:
            continue
        tried.add(choice)
        match choice:
            case OptionalOf() if value is None:
                return True
            case OptionalOf(item):
                choices.append(item)
            case Named(name, Category.UNION):
                choices += library.unions[name].alternatives
            case _ if _is_one(library, value, choice):
                return True
    return False


def _is_one(library: Library, value: Constant, type_: Type) -> bool:
    match type_:
        case ListOf(item):
            return isinstance(value, tuple) and all(_fits(library, v, item) for v in value)
        case TupleOf(items) if isinstance(value, tuple) and len(value) == len(items):
            return all(_fits(library, v, t) for v, t in zip(value, items, strict=True))
        case Named(name, Category.ENUM):
            return value in library.enums[name].values
    return type_ is Primitive.ANY or type(value) in _PYTHON_TYPES.get(type_, ())


def _operator(operator: Operator) -> Iterator[Problem]:
    if bool(operator.kernel) == bool(operator.formulas):
        cause = f"'{operator.name}' needs either a kernel or formulas; give it one of the two"
        yield Problem(operator.location, cause)
    switches = [param.name for param in operator.params if param.type is Primitive.BOOL]
    for operand in operator.inputs:
        if operand.unless and operand.unless not in switches:
            hint = suggestion(operand.unless, switches)
            yield Problem(operand.location, f"'{operand.unless}' is no boolean parameter{hint}")
        if operand.when and operand.when[0] not in (names := [p.name for p in operator.params]):
            hint = suggestion(operand.when[0], names)
            yield Problem(operand.location, f"'{operand.when[0]}' is no parameter{hint}")
        if operand.variadic and len(operator.inputs) > 1:
            yield Problem(
                operand.location, "a variadic input must be the only one; remove the others"
            )
    if operator.methods and (not operator.inputs or operator.inputs[0].variadic):
        yield Problem(
            operator.location, "a method needs a first input to be called on; remove `methods`"
        )


def _positional_fault(operator: Operator) -> str | None:
    inputs = [each.name for each in operator.inputs]
    known = [*inputs, *(param.name for param in operator.params)]
    for name in operator.positional:
        if name not in known:
            return f"'{name}' is no input or parameter{suggestion(name, known)}"
    for param in operator.params:
        if param.required and param.name not in operator.positional:
            return f"`positional` lacks the required parameter '{param.name}'; add it"
    are_inputs = [name in inputs for name in operator.positional]
    if not are_inputs[-1] or are_inputs != sorted(are_inputs):
        return "`positional` lists parameters and then at least one input; reorder it"
    absent = [each for each in operator.inputs if each.name not in operator.positional]
    has_several = operator.variable_outputs or len(operator.outputs) > 1
    if has_several and all(each.conditional for each in absent):
        return "a positional form on arrays has one result; remove `positional`"
    return None
