"""The runtime takes, converts and refuses values as the types, defaults and bounds of the spec say.

Each binding checks or completes some arguments itself, so its calls show only a part of this.
"""

import functools
from pathlib import Path

import numpy as np
import pytest

import mxloom_runtime.generated.exports  # noqa: F401
from mxloom_generator.loader import load_library
from mxloom_generator.model import Role
from mxloom_generator.typesystem import Category, ListOf, MapOf, Named, OptionalOf, Primitive
from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.host import HostValue
from mxloom_runtime.abi.types import MismatchError
from mxloom_runtime.abi.wire import OMITTED
from mxloom_runtime.operators import table

REFUSED, STRANGER = object(), object()
PLAIN = {
    Primitive.BOOL: [(True, True), (0, False), (2, REFUSED), ("a", REFUSED)],
    Primitive.FLOAT: [(0.5, 0.5), (1, 1.0), ("a", REFUSED)],
    Primitive.STRING: [("a", "a"), (b"a", REFUSED), (1, REFUSED)],
    Primitive.PATH: [("a", "a"), (b"a", "a"), ("\0", REFUSED)],
    Primitive.BYTES: [(b"a", b"a"), ("a", REFUSED)],
    Primitive.ARRAY: [(array := np.ones(1), array), ([[1], []], REFUSED), (["a"], REFUSED)],
}
WHOLE = [(1, 1), (1.0, 1), (0.5, REFUSED), (2.0**63, REFUSED)]


@functools.cache
def library():
    return load_library(Path(__file__).parents[2] / "spec")


@functools.cache
def instance(name):
    cls = catalog.load(library().objects[name].runtime)
    return object.__new__(
        type(cls.__name__, (cls,), dict.fromkeys(getattr(cls, "__abstractmethods__", ())))
    )


@functools.cache
def examples(type_):
    """Pairs of a value and what it becomes. The first is accepted, except for a callback."""
    wrong = [(None, REFUSED), (STRANGER, REFUSED)]
    match type_:
        case Primitive.ANY | Primitive.SCOPE:
            return [(STRANGER, STRANGER), (None, None)]
        case Primitive():
            return PLAIN.get(type_, WHOLE) + wrong
        case OptionalOf(item):
            return [*(pair for pair in examples(item) if pair[0] is not None), (None, None)]
        case ListOf(item, takes_lone_item, per_axis):
            make = tuple if per_axis else list
            items = [([a], b if b is REFUSED else make([b])) for a, b in examples(item)]
            (one,), converted = items[0]
            lone = (
                []
                if type(one) in (list, tuple)
                else [(one, converted if takes_lone_item else REFUSED)]
            )
            return [pair for pair in items if not is_record(item) or pair[1] is not REFUSED] + lone
        case MapOf(key, value):
            name, _ = examples(key)[0]
            return [
                ({name: a}, b if b is REFUSED else {name: b}) for a, b in examples(value)
            ] + wrong
        case Named(name, Category.OBJECT):
            return [(instance(name), instance(name)), *wrong]
        case Named(name, Category.ENUM):
            return [(each, each) for each in library().enums[name].values] + [
                ("?", REFUSED),
                *wrong,
            ]
        case Named(name, Category.RECORD):
            given, converted = zip(
                *(examples(f.type)[0] for f in library().records[name].fields), strict=True
            )
            return [(given, converted), ([*given, 1], REFUSED), *wrong]
        case Named(_, Category.UNION):
            firsts = [examples(each)[0] for each in library().members_of(type_)]
            return [pair for pair in firsts if pair[1] is not REFUSED] + wrong
    return wrong


def is_record(type_):
    return isinstance(type_, Named) and type_.category in (Category.RECORD, Category.UNION)


def outcome(converter, value):
    try:
        return converter.convert(value)
    except MismatchError:
        return REFUSED


def is_same(actual, expected):
    return actual is expected or (type(actual) is type(expected) and actual == expected)


def as_converted(value, type_):
    match type_:
        case OptionalOf(item):
            return None if value is None else as_converted(value, item)
        case ListOf(item, _, per_axis):
            items = value if isinstance(value, tuple) else [value]
            return (tuple if per_axis else list)(as_converted(each, item) for each in items)
        case MapOf():
            return dict(value)
    return float(value) if type_ is Primitive.FLOAT else value


@functools.cache
def parameter_examples(type_, required, default, minimum, maximum):
    omitted = (OMITTED, REFUSED if required else as_converted(default, type_))
    if minimum is None and maximum is None:
        return [*examples(type_), omitted]
    inner = type_.item if isinstance(type_, OptionalOf) else type_
    step = 1 / 64 if Primitive.FLOAT in (inner, getattr(inner, "item", None)) else 1
    pairs = []
    for bound, beyond in ((minimum, -step), (maximum, step)):
        if bound is not None:
            pairs += [(bound, as_converted(bound, type_)), (bound + beyond, REFUSED)]
    if isinstance(inner, ListOf):
        lone = [(pairs[0][0], pairs[0][1] if inner.takes_lone_item else REFUSED)]
        pairs = [([given], converted) for given, converted in pairs] + lone
    return [*pairs, (None, REFUSED if inner is type_ else None), omitted]


def examples_of(param):
    return parameter_examples(
        param.type, param.required, param.default, param.minimum, param.maximum
    )


def first_valid(param):
    given, converted = examples_of(param)[0]
    return HostValue(0, 0) if converted is REFUSED else given


def check_parameters(subject, declared, served):
    assert [each.name for each in served] == [each.name for each in declared], subject
    for param, converter in zip(declared, served, strict=True):
        for given, expected in examples_of(param):
            assert is_same(outcome(converter, given), expected), (subject, param.name, given)


def check_result(subject, declared, served):
    assert bool(served) == bool(declared), subject
    for given, expected in examples(declared) if declared else ():
        assert is_same(outcome(served, given), expected), (subject, "the result", given)


def check_kinds(function, export):
    """A wrong type is an error of the kind that its parameter declares, which names it."""
    if not any(param.mismatch != "type" for param in function.params):
        return
    valid = [first_valid(each) if each.required else OMITTED for each in function.params]
    for at, param in enumerate(function.params):
        values = [*valid[:at], STRANGER, *valid[at + 1 :]]
        if param.mismatch == "later":
            assert isinstance(export.bind(values)[export.names[at]], Failure), function.key
        elif param.mismatch != "type":
            with pytest.raises(Failure, match=f"argument '{param.name}'") as raised:
                export.bind(values)
            assert raised.value.kind == param.mismatch, function.key


def check_target(function, export):
    if function.has_receiver:
        with pytest.raises(
            Failure, match=f"its receiver: expected {type(instance(function.owner)).__name__},"
        ):
            export.call([STRANGER])
    elif function.role is Role.FUNCTION:
        assert callable(catalog.load(export.target)), function.key


@pytest.fixture(scope="module")
def spec():
    return library()


def test_every_function(spec):
    for function in spec.all_functions():
        export = catalog.export(function.key)
        try:
            check_parameters(function.key, function.params, export.params)
            check_result(function.key, function.returns, export.returns)
            check_kinds(function, export)
            check_target(function, export)
        except Exception as error:
            raise AssertionError(function.key) from error


def test_every_operator_in_a_graph(spec):
    for operator in spec.operators:
        definition = table.definition(operator.name)
        check_parameters(operator.name, operator.params, definition.params)
        assert all(table.definition(alias) is definition for alias in operator.aliases), (
            operator.name
        )


def test_every_declared_type(spec):
    for name, record in spec.records.items():
        check_parameters(name, record.fields, catalog.types[name].fields)
    for name, callback in spec.callbacks.items():
        check_parameters(name, callback.params, catalog.types[name].params)
        check_result(name, callback.returns, catalog.types[name].returns)
    for category, names in ((Category.UNION, spec.unions), (Category.OBJECT, spec.objects)):
        for name in names:
            check_result(name, Named(name, category), catalog.types[name])
    for name, cls in spec.objects.items():
        assert catalog.class_id(catalog.load(cls.runtime)) == cls.id, name
