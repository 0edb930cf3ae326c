"""Operators, indexing and loops, as each language writes them, against NumPy."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.forms import Form, load_forms
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import SCENARIOS, Scenario, scenario

_MATRIX = np.array([[0.5, 2, 3.25, 1.5], [2.5, 0.25, 1, 4], [3, 1.75, 2, 0.75]])
"""Positive, so that every power is real. It has elements equal to both numbers below."""
_NUMBERS: dict[str, Any] = {"int": 2, "float": 1.5}
_POSITIONS = {"i": 2, "j": 1, "start": 1, "stop": 3}

_BINARY: dict[str, Any] = {
    **{name: getattr(np, name) for name in ("add", "subtract", "multiply", "divide", "power")},
    **{name: getattr(np, name) for name in ("equal", "not_equal", "maximum", "minimum")},
    "modulo": np.mod,
    "equal_to": np.equal,
    "not_equal_to": np.not_equal,
    "greater": np.greater,
    "greater_equal": np.greater_equal,
    "lesser": np.less,
    "lesser_equal": np.less_equal,
}
_UNARY: dict[str, Any] = {
    name: getattr(np, name) for name in ("negative", "abs", "sqrt", "exp", "log", "sin", "cos")
}
_READING: dict[str, Callable[..., Any]] = {
    "transposed": lambda a: a.T,
    "column_sums": lambda a: a.sum(0, keepdims=True),
    "row_maxima": lambda a: a.max(1, keepdims=True),
    "total": lambda a: float(a.sum()),
    "product_with_transposed": lambda a, b: a @ b.T,
    "stacked": lambda a, b: np.concatenate([a, b]),
    "row": lambda a, i: a[i],
    "row_from_end": lambda a, i: a[-i],
    "rows": lambda a, start, stop: a[start:stop],
    "columns": lambda a, start, stop: a[:, start:stop],
    "every_nth_column": lambda a, i: a[:, ::i],
    "reversed_rows": lambda a: a[::-1],
    "listed_rows": lambda a, b: a[b],
    "with_last_axis": lambda a: a[..., None],
    "element": lambda a, i, j: float(a[i, j]),
    "length": len,
    "each_row": list,
    "through_buffer": lambda a: a,
}
_WRITING: dict[str, Callable[..., None]] = {
    "fill_row": lambda a, i, b: a[i].fill(b),
    "set_columns": lambda a, start, stop, b: np.copyto(a[:, start:stop], b),
    "add_to_columns": lambda a, start, stop, b: np.copyto(a[:, start:stop], a[:, start:stop] + b),
}
_SECOND_ARRAYS = {"listed_rows": np.array([2, 0, 2], np.int32), "set_columns": -_MATRIX[:, :2]}


def served(check: Checker, name: str) -> Iterator[Form]:
    """The signatures of a form that this driver's language has."""
    forms = (form for form in load_forms().values() if form.name == name)
    return (form for form in forms if form.key in check.session.process.forms)


def _values(form: Form) -> dict[str, Any]:
    """Arrays broadcast, and symbols do not. Two matrices have some elements in common."""
    values = {}
    for name, type_ in form.params.items():
        if name in _POSITIONS or type_ in _NUMBERS:
            values[name] = _POSITIONS.get(name, _NUMBERS[type_])
        elif name == "a":
            values[name] = -_MATRIX if form.name == "abs" else _MATRIX.copy()
        elif form.params["a"] in _NUMBERS:
            values[name] = _MATRIX
        else:
            other = _MATRIX[:1] if type_ == "NDArray" else _MATRIX[[0, 2, 1]]
            values[name] = _SECOND_ARRAYS.get(form.name, other)
    return values


def _operands(check: Checker, form: Form, values: Mapping[str, Any]) -> dict[str, Any]:
    makers: dict[str, Callable[[str, Any], Handle]] = {
        "NDArray": lambda _, x: check.api.array(x, dtype="int32" if x.dtype == "i" else "float32"),
        "Symbol": lambda name, _: check.api.variable(name),
    }
    return {
        name: makers[type_](name, values[name]) if type_ in makers else values[name]
        for name, type_ in form.params.items()
    }


def _computes(name: str, model: Callable[..., Any], check: Checker) -> None:
    for form in served(check, name):
        values = _values(form)
        with check.session.transcript.aside():
            result = check.session.call(form.key, **_operands(check, form, values))
            if form.returns == "Symbol":
                symbols = (each for each in values if form.params[each] == "Symbol")
                inputs = {each: check.api.array(values[each]) for each in symbols}
                (result,) = check.session.call("Symbol.eval", result, inputs=inputs)
            check.matches(form.key, result, model(*values.values()))


def _changes(name: str, model: Callable[..., Any], check: Checker) -> None:
    """A view from before must show the change too, or else the array was only replaced."""
    for form in served(check, name):
        values = _values(form)
        with check.session.transcript.aside():
            operands = _operands(check, form, values)
            view = check.api.make("NDArray.reshape", operands["a"], shape=[-1])
            check.session.call(form.key, **operands)
            model(*values.values())
            check.close(f"a view of the array after {form.key}", view, values["a"].ravel())


def _register() -> None:
    in_place = {
        f"{name}_in_place": lambda a, b, ufunc=ufunc: ufunc(a, b, out=a)
        for name, ufunc in _BINARY.items()
    }
    names = {form.name for form in load_forms().values()}
    for run, models in ((_computes, _BINARY | _UNARY | _READING), (_changes, in_place | _WRITING)):
        for name in (each for each in models if each in names):
            script = functools.partial(run, name, models[name])
            SCENARIOS.append(Scenario(f"the syntax for {name.replace('_', ' ')}", (), script))


_register()


@scenario()
def a_fraction_meets_an_array_of_integers(check: Checker) -> None:
    """As in MXNet it is truncated, except in the languages that promote their own numbers."""
    promotes = check.session.supports("static_members")
    for form in served(check, "multiply"):
        if list(form.params.values()) == ["NDArray", "float"]:
            product = check.session.call(form.key, a=check.api.array([3, -5], dtype="int32"), b=2.5)
            check.close("the product", product, [7.5, -12.5] if promotes else [6, -10])


@scenario()
def containers_are_indexed_and_looped_over(check: Checker) -> None:
    api, call = check.api, check.session.call
    group = api.make("sym.group", symbols=[api.variable(name) for name in "xyz"])
    for form in served(check, "output"):
        check.has(api.make(form.key, a=group, i=1), "Symbol", list_outputs=["y"])
    for form in served(check, "each_output"):
        for output, name in zip(
            check.items("outputs", call(form.key, a=group), 3), "xyz", strict=True
        ):
            check.has(output, "Symbol", list_outputs=[name])
    for form in served(check, "each_batch"):
        samples = api.make("NDArrayIter.new", data=api.array(_MATRIX), batch_size=1)
        for at, batch in enumerate(check.items("the batches", call(form.key, a=samples), 3)):
            check.has(batch, "DataBatch", data=[_MATRIX[at : at + 1]])
    for form in (*served(check, "layer"), *served(check, "each_layer")):
        net = api.make(f"{form.params['a']}.new")
        layers = [api.make("Flatten.new") for _ in range(3)]
        call(f"{form.params['a']}.add", net, blocks=layers)
        if "i" in form.params:
            check.equal("the layer", call(form.key, a=net, i=1), layers[1])
        else:
            check.equal("the layers", call(form.key, a=net), layers)
    for form in served(check, "parameter"):
        params = api.make("ParameterDict.new", prefix="größe_")
        made = [api.make("ParameterDict.get", params, name=name) for name in "ab"]
        check.equal("the parameter", call(form.key, a=params, name="größe_b"), made[1])
    for form in served(check, "applied"):
        halving = api.make("LeakyReLU.new", alpha=0.5)
        check.close("the output", call(form.key, a=halving, b=api.array([-2, 2])), [-1, 2])
