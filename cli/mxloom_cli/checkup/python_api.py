"""What mxloom's Python package has, asked of the package itself."""

from __future__ import annotations

import importlib
import inspect
import re
import sys
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache
from types import ModuleType

import mxloom
from mxloom_conformance.upstream.names import all_reasons

PACKAGES = ("mxnet", "mxloom")


@dataclass(frozen=True)
class Member:
    path: str
    """As the script reaches it, such as `mxnet.nd.zeros`."""
    value: object = field(compare=False)

    @property
    def is_namespace(self) -> bool:
        """Whether it is a module or a class of mxloom, and not one that mxloom only imports."""
        if isinstance(self.value, ModuleType):
            return self.value.__name__.partition(".")[0] == "mxloom"
        return isinstance(self.value, type) and self.value.__module__.startswith("mxloom.")


def root(name: str) -> Member:
    return Member(name, mxloom)


def child(parent: Member, name: str) -> Member | None:
    try:
        return Member(f"{parent.path}.{name}", getattr(parent.value, name))
    except (AttributeError, ImportError):
        return submodule(parent, name)


def submodule(parent: Member, name: str) -> Member | None:
    if not (isinstance(parent.value, ModuleType) and name.isidentifier()):
        return None
    try:
        module = importlib.import_module(f"{parent.value.__name__}.{name}")
    except ImportError:
        return None
    return Member(f"{parent.path}.{name}", module)


def exports(module: Member, name: str) -> bool:
    """Whether `from module import *` gives the name."""
    public = getattr(module.value, "__all__", None)
    return hasattr(module.value, name) if public is None else name in public


@cache
def _reasons() -> dict[str, list[tuple[object, str]]]:
    """For the last part of each name that is missing on purpose: its owner, and the reason."""
    reasons: dict[str, list[tuple[object, str]]] = {}
    for path, reason in all_reasons().items():
        *parts, name = path.split(".")
        owner: Member | None = root("mxloom")
        for part in parts:
            owner = owner and child(owner, part)
        if owner:
            reasons.setdefault(name, []).append((owner.value, reason))
    return reasons


def reason_for(owner: Member, name: str) -> str | None:
    owners = owner.value.__mro__ if isinstance(owner.value, type) else (owner.value,)
    return next((why for each, why in _reasons().get(name, ()) if each in owners), None)


def classes_that_lack(name: str) -> list[str]:
    """The classes that have this member in MXNet, but not here."""
    owners = (owner for owner, _ in _reasons().get(name, ()))
    return [owner.__name__ for owner in owners if isinstance(owner, type)]


def result_class(function: Member) -> Member | None:
    """The class of what a call gives, if that is known."""
    if isinstance(function.value, type):
        return function if function.is_namespace else None
    returned = str(getattr(function.value, "__annotations__", {}).get("return"))
    namespace = {"NDArray": "nd", "Symbol": "sym", "KVStore": "kv"}.get(returned)
    owner = namespace and child(root(function.path.partition(".")[0]), namespace)
    return child(owner, returned) if owner else None


def is_method(cls: Member, name: str) -> bool:
    return inspect.isfunction(inspect.getattr_static(cls.value, name, None))


def objects_may_have(cls: Member, name: str) -> bool:
    """Attributes that are set at run time are recognized by their mention in the class's source."""
    assert isinstance(cls.value, type)
    sparse = mxloom.nd.sparse
    is_array = cls.value is mxloom.nd.NDArray
    classes = (sparse.CSRNDArray, sparse.RowSparseNDArray) if is_array else (cls.value,)
    if any(hasattr(each, name) for each in classes):
        return True
    if reason_for(cls, name):
        return False
    # A built-in layer's children and settings are looked up in the runtime.
    is_layer = issubclass(cls.value, mxloom.gluon.Block) and "Block" not in cls.value.__name__
    return is_layer or any(name in _words(base.__module__) for base in cls.value.__mro__)


@cache
def _words(module: str) -> frozenset[str]:
    source = inspect.getsource(sys.modules[module]) if module.startswith("mxloom.") else ""
    return frozenset(re.findall(r"(?:\bself\.|\")(\w+)", source))


@cache
def _signature(function: Member) -> inspect.Signature | None:
    value = function.value
    if not (callable(value) and str(getattr(value, "__module__", "")).startswith("mxloom.")):
        return None
    try:
        return inspect.signature(value, follow_wrapped=False)
    except ValueError:
        return None


def refused_arguments(function: Member, positional: int, keywords: Collection[str]) -> str | None:
    """Why the signature does not accept these arguments, if it does not."""
    if (signature := _signature(function)) is None:
        return None
    try:
        signature.bind_partial(*[None] * positional, **dict.fromkeys(keywords))
    except TypeError as error:
        return str(error).removeprefix("got ")
    return None
