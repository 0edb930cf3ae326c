"""Prints the public names of the MXNet that this Python has. It runs in MXNet's environment."""

from __future__ import annotations

import ctypes
import importlib
import inspect
import json
import pkgutil
from types import ModuleType
from typing import Any

_INTERNAL_MODULES = {
    "api",
    "cython",
    "numpy_op_fallback",
    "register",
    "setup",
    "space",
    "tools",
    "torch",
    "tvmop",
}


def _is_public(module: str) -> bool:
    parts = module.split(".")[1:]
    return not any(
        part.startswith(("_", "gen_")) or part.endswith("_doc") or part in _INTERNAL_MODULES
        for part in parts
    )


def _is_usable(name: str, value: Any) -> bool:
    """False for a C struct, an operator's backward pass, and a method that only raises."""
    if name.startswith("backward_") or (
        inspect.isclass(value) and issubclass(value, ctypes.Structure)
    ):
        return False
    return getattr(getattr(value, "__code__", None), "co_names", ())[:1] != (
        "NotImplementedForSymbol",
    )


def _is_own(module: ModuleType, name: str, value: Any) -> bool:
    """Whether the module offers the name, as against importing it for its own use."""
    if name in getattr(module, "__all__", ()):
        return not inspect.ismodule(value)
    if not (inspect.isclass(value) or inspect.isfunction(value)):
        return False
    home, here = str(value.__module__), module.__name__
    return f"{home}.".startswith(f"{here}.") or (home.startswith("mxnet") and here == "mxnet")


def _members(cls: type) -> dict[str, str]:
    """Each member, with the class that defines it."""
    own = [base for base in reversed(cls.__mro__) if base.__module__.startswith("mxnet")]
    return {
        name: _identity(base)
        for base in own
        for name in vars(base)
        if not name.startswith("_") and _is_usable("", getattr(cls, name, None))
    }


def _identity(value: Any) -> str:
    return str(id(value))


def main() -> None:
    """Prints a module, a name in it, and what that name stands for. Aliases stand for the same."""
    mxnet = importlib.import_module("mxnet")
    found = pkgutil.walk_packages(mxnet.__path__, "mxnet.", onerror=lambda _: None)
    listed = []
    for name in ["mxnet", *sorted(each.name for each in found if _is_public(each.name))]:
        try:
            module = importlib.import_module(name)
        except ImportError:
            continue  # It needs a package that MXNet does not install.
        listed.append((name, "", name))
        for key, value in sorted(vars(module).items()):
            if not key.startswith("_") and _is_own(module, key, value) and _is_usable(key, value):
                listed.append((name, key, f"{key} {_identity(value)}"))
                members = _members(value) if inspect.isclass(value) else {}
                listed += ((name, f"{key}.{m}", f"{m} of {members[m]}") for m in sorted(members))
    print(json.dumps(listed))


if __name__ == "__main__":
    main()
