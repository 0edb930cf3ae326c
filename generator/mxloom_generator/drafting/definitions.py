"""Reads stubs and source with griffe, which also sees names that exist only for type checkers."""

from __future__ import annotations

import ast
import builtins
import os
import re
import sys
import typing
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.util import decode_source
from pathlib import Path
from typing import Any, Literal

import griffe
import numpy as np

from mxloom_generator.drafting import hints
from mxloom_generator.drafting.hints import ANY, ELLIPSIS, NONE, Hint
from mxloom_generator.drafting.surface import load
from mxloom_generator.sources import DisagreementError

_PATH = hints.union([Hint(str), Hint(os.PathLike)])
_KNOWN = {
    **dict.fromkeys(("StrPath", "StrOrBytesPath", "FileDescriptorOrPath"), _PATH),
    **dict.fromkeys(("ReadableBuffer", "Buffer", "ByteString"), Hint(bytes)),
    **dict.fromkeys(("ArrayLike", "NDArray"), Hint(np.ndarray)),
    "Incomplete": ANY,
}
"""Names of typeshed, NumPy and the standard library."""
_KNOWN_IN = ("_typeshed", "numpy", "typing", "typing_extensions", "collections")
_DEEPEST = 12


class Definitions:
    def __init__(self) -> None:
        self._collection = griffe.ModulesCollection()
        self._found: dict[str, Any] = {}
        self.module = cache(self._module)

    def _module(self, name: str, stubs: bool = True) -> griffe.Module | None:
        for file in _files(name, stubs):
            with suppress(OSError, SyntaxError, ValueError, RecursionError):
                return self.visit(name, file, decode_source(file.read_bytes()))
        return None

    def visit(self, name: str, file: Path, code: str) -> griffe.Module:
        # Relative imports need the names of the enclosing packages, but not their source.
        parent = None
        for package in name.split(".")[:-1]:
            parent = griffe.Module(package, filepath=Path("__init__.py"), parent=parent)
        return griffe.visit(
            name.rpartition(".")[2],
            file,
            code,
            parent=parent,
            extensions=griffe.Extensions(),
            modules_collection=self._collection,
        )

    def find(self, path: str) -> Any:
        """A definition, or a list of overloads, following imports. None if there is none."""
        if path not in self._found:
            self._found[path] = None  # Imports may form a circle.
            self._found[path] = self._find(path)
        return self._found[path]

    def _find(self, path: str) -> Any:
        outer, _, name = path.rpartition(".")
        if not outer:
            return None
        holder = self.module(outer) or self.find(outer)
        if not isinstance(holder, griffe.Module | griffe.Class):
            return None
        found = member(holder, name)
        if isinstance(found, griffe.Alias):
            return self.find(found.target_path)
        if isinstance(found, griffe.Attribute) and isinstance(found.value, griffe.ExprName):
            other = self.find(found.value.canonical_path)
            return other if isinstance(other, griffe.Function | griffe.Class | list) else found
        stars = [each for key, each in holder.members.items() if key.endswith("/*")]
        for star in () if found else stars:
            if found := self.find(f"{star.target_path}.{name}"):  # type: ignore[union-attr]
                break
        return found

    def of(self, value: Any, public_path: str = "") -> Any:
        """The definition of a live function or class. A stub is often only for the public name."""
        own = f"{getattr(value, '__module__', '')}.{getattr(value, '__qualname__', '')}"
        wanted = griffe.Class if isinstance(value, type) else griffe.Function | list
        found = (self.find(path) for path in (public_path, own))
        return next((each for each in found if isinstance(each, wanted)), None)

    def lineage(self, cls: griffe.Class, depth: int = 0) -> list[griffe.Class]:
        """With the bases that exist only in a stub."""
        bases = (self.find(getattr(base, "canonical_path", "")) for base in cls.bases)
        own = [
            b
            for b in bases
            if isinstance(b, griffe.Class) and not _live(b.path) and depth < _DEEPEST
        ]
        return [cls, *(each for base in own for each in self.lineage(base, depth + 1))]

    def hint(self, written: Any, scope: Any, depth: int = 0) -> Hint:
        """Of an expression or a text, whose names are those of a module or a class."""
        try:
            return self._of_node(ast.parse(str(written).strip(), mode="eval").body, scope, depth)
        except (SyntaxError, ValueError):
            return Hint(str(written))

    def live_hint(self, annotation: Any, module: str) -> Hint:
        return hints.of_object(annotation, lambda text: self.hint(text, self.module(module)))

    def _of_node(self, node: ast.expr, scope: Any, depth: int) -> Hint:
        if depth > _DEEPEST:
            return ANY
        match node:
            case ast.Constant(None):
                return NONE
            case ast.Constant(str(text)):
                return self.hint(text, scope, depth + 1)
            case ast.Constant():
                return ELLIPSIS
            case ast.BinOp(left, ast.BitOr(), right):
                return hints.union(self._of_node(each, scope, depth) for each in (left, right))
            case ast.Name() | ast.Attribute():
                return self._of_name(ast.unparse(node), scope, depth)
            case ast.Subscript(base, inside):
                items = inside.elts if isinstance(inside, ast.Tuple) else [inside]
                if ast.unparse(base).endswith("Literal"):
                    return _literal(items)
                flat = [
                    e
                    for item in items
                    for e in (item.elts if isinstance(item, ast.List) else [item])
                ]
                args = (self._of_node(each, scope, depth + 1) for each in flat)
                return hints.subscripted(self._of_node(base, scope, depth), args)
            case ast.Call(function, [_, *limits], keywords) if ast.unparse(function).endswith(
                ("TypeVar", "NewType")
            ):
                limits += [each.value for each in keywords if each.arg == "bound"]
                return hints.union([self._of_node(e, scope, depth + 1) for e in limits] or [ANY])
        return Hint(ast.unparse(node))

    def _of_name(self, name: str, scope: Any, depth: int) -> Hint:
        path = _full_path(name, scope)
        top, last = path.partition(".")[0], path.rpartition(".")[2]
        if path == "builtins.any":
            return ANY
        if top in _KNOWN_IN and last in _KNOWN:
            return _KNOWN[last]
        found = None if _is_standard(path, scope) else self.find(path)
        if isinstance(found, griffe.Object) and _is_standard(found.path, scope):
            return self._of_name(found.path, None, depth + 1)
        live = _live(path) or (_live(found.path) if isinstance(found, griffe.Object) else ())
        is_class = bool(live) and isinstance(live[0], type)
        if isinstance(found, griffe.Attribute | griffe.TypeAlias) and found.value and not is_class:
            if re.search(rf"\b{last}\b", str(found.value)) and "(" not in str(found.value):
                return ANY  # It is recursive, as a type for JSON is.
            return replace(self.hint(found.value, found.parent, depth + 3), name=last)
        if live:
            return hints.of_object(live[0], lambda text: self.hint(text, scope, depth + 3))
        # A type parameter, as in `def first[T]`, is in no scope that griffe resolves.
        return ANY if "." not in path and len(name) <= 2 else Hint(name)


def member(holder: griffe.Module | griffe.Class, name: str) -> Any:
    """Overloads say more than an implementation that has no annotations."""
    found = holder.members.get(name)
    if isinstance(found, griffe.Function):
        return found.overloads if found.overloads and found.returns is None else found
    return holder.overloads.get(name) or found


def _is_standard(path: str, scope: Any) -> bool:
    """The live object of such a name says more than its source."""
    top = path.partition(".")[0]
    is_own = scope is not None and scope.path.partition(".")[0] == top
    return (top in sys.stdlib_module_names or top in _KNOWN_IN) and not is_own


def _full_path(name: str, scope: Any) -> str:
    """In a class, a member does not hide a module's name of the same spelling, as `list` may."""
    first, dot, rest = name.partition(".")
    while scope is not None:
        found = scope.members.get(first)
        if isinstance(found, griffe.Alias):
            return found.target_path + dot + rest
        if found and not found.is_function and (scope.is_module or found.is_class):
            return f"{found.path}{dot}{rest}"
        if scope.is_module:
            if _live(path := f"{scope.path}.{name}") and not hasattr(builtins, first):
                return path
            break
        scope = scope.parent
    return next((f"{m.__name__}.{name}" for m in (builtins, typing) if hasattr(m, first)), name)


@cache
def _live(path: str) -> tuple[Any, ...]:
    """The object, in a tuple that is empty if there is none."""
    paths = [path, path.replace("typing_extensions.", "typing.")] if "." in path else []
    for each in paths:
        with suppress(DisagreementError, ImportError, ValueError):
            return (load(each),)
    return ()


def _literal(items: list[ast.expr]) -> Hint:
    try:
        return Hint(Literal, tuple(map(ast.literal_eval, items)))
    except ValueError:
        return Hint(f"Literal[{', '.join(map(ast.unparse, items))}]")


def _files(module: str, stubs: bool) -> list[Path]:
    top, *inner = module.split(".")
    found = []
    for folder, suffix in [(f"{top}-stubs", ".pyi"), (top, ".pyi")] * stubs + [(top, ".py")]:
        for root in sys.path:
            base = Path(root, folder, *inner)
            found += [base / f"__init__{suffix}", base.with_name(base.name + suffix)]
    if file := getattr(sys.modules.get(module), "__file__", None):
        # An editable installation is not on the path.
        own = [Path(file).with_name(Path(file).name.partition(".")[0] + s) for s in (".pyi", ".py")]
        found = [*(f for f in found if "-stubs" in str(f)), *own[not stubs :], *found]
    return [file for file in found if os.path.isfile(file)]  # noqa: PTH113
