"""Registries of classes by name. The runtime has those of optimizers, metrics and initializers."""

from __future__ import annotations

import importlib
import json
from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

from mxloom._support import registration

__all__ = ["get_alias_func", "get_create_func", "get_register_func", "get_registry"]

Class = TypeVar("Class", bound=type)

_NAMESPACES = {"Optimizer": "optimizer", "EvalMetric": "metric", "Initializer": "initializer"}
_NICKNAMES = {
    "optimizer": {},
    "initializer": {"zeros": "zero", "ones": "one"},
    "metric": {
        "acc": "accuracy",
        "ce": "crossentropy",
        "nll_loss": "negativeloglikelihood",
        **dict.fromkeys(("top_k_accuracy", "top_k_acc"), "topkaccuracy"),
        "pearsonr": "pearsoncorrelation",
        "composite": "compositeevalmetric",
    },
}
_others: defaultdict[type, dict[str, type]] = defaultdict(dict)


def _namespace_of(base_class: type) -> str | None:
    return _NAMESPACES.get(base_class.__name__) if "_class_id" in vars(base_class) else None


def get_registry(base_class: type) -> dict[str, type]:
    """A copy of the table of a class's registered subclasses, by their names in lower case."""
    if not (namespace := _namespace_of(base_class)):
        return dict(_others[base_class])
    built_in = {
        name.lower(): value
        for name, value in vars(importlib.import_module(f"mxloom.{namespace}")).items()
        if isinstance(value, type) and issubclass(value, base_class) and value is not base_class
    }
    nicknames = {short: built_in[name] for short, name in _NICKNAMES[namespace].items()}
    return built_in | nicknames | registration.classes[namespace]


def get_register_func(base_class: type, nickname: str) -> Callable[..., Any]:
    """A decorator that registers a subclass, by default under its own name."""

    def register(klass: Class, name: str | None = None) -> Class:
        if not issubclass(klass, base_class):
            raise AssertionError(f"a {nickname} must derive from {base_class.__name__}")
        if namespace := _namespace_of(base_class):
            return registration.register(namespace, name or klass.__name__, klass)
        _others[base_class][(name or klass.__name__).lower()] = klass
        return klass

    return register


def get_alias_func(base_class: type, nickname: str) -> Callable[..., Any]:
    """A function of names that gives a decorator, which registers a subclass under them."""
    register = get_register_func(base_class, nickname)

    def alias(*names: str) -> Callable[[Class], Class]:
        def decorate(klass: Class) -> Class:
            for name in names:
                register(klass, name)
            return klass

        return decorate

    return alias


def get_create_func(base_class: type, nickname: str) -> Callable[..., Any]:
    """A factory that takes an instance, a name with settings, or those as a dict or as JSON."""

    def create(*args: Any, **settings: Any) -> Any:
        wanted, *rest = args or (settings.pop(nickname),)
        if isinstance(wanted, base_class):
            return wanted
        if isinstance(wanted, str) and wanted.startswith("["):
            name, settings = json.loads(wanted)
            return create(name, **settings)
        if isinstance(wanted, str) and wanted.startswith("{"):
            wanted = json.loads(wanted)
        if isinstance(wanted, dict):
            return create(**wanted)
        if (known := get_registry(base_class).get(str(wanted).lower())) is None:
            raise AssertionError(f"no {nickname} is registered as {wanted!r}")
        return known(*rest, **settings)

    return create
