"""What holds for every module, and for every function of a namespace."""

import importlib
import pkgutil

import pytest

import mxloom as mx


def test_a_star_import_gives_the_conveniences_too():
    names = (each.name for each in pkgutil.walk_packages(mx.__path__, "mxloom."))
    modules = [importlib.import_module(name) for name in names if "._" not in name]
    included = [
        (module, name)
        for module in modules
        for name, value in vars(module).items()
        if name[0] != "_" and str(getattr(value, "__module__", "")).startswith("mxloom._extras")
    ]
    assert len(included) > 500
    assert [f"{m.__name__}.{name}" for m, name in included if name not in m.__all__] == []


def test_only_an_operator_without_settings_ignores_unknown_keywords():
    operators = set(mx.operator.get_all_registered_operators()) & set(mx.sym.__all__)
    plain = 0
    for name in sorted(operators):
        types = mx.operator.get_operator_arguments(name).types
        if types and all(each.startswith("NDArray") and "[]" not in each for each in types):
            plain += 1
            inputs = [mx.sym.var(f"x{at}") for at in range(len(types))]
            assert getattr(mx.sym, name)(*inputs, unknown=1, name="node").name == "node"
        elif name != "Custom":
            with pytest.raises(TypeError):
                getattr(mx.sym, name)(mx.sym.var("x"), unknown=1)
    assert plain > 50
