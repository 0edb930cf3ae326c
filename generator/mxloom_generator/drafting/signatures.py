"""A callable's parameters and result, from its stub, its source, its object and its docstring."""

from __future__ import annotations

import ast
import inspect
import re
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from inspect import Parameter
from pathlib import Path
from typing import Any

import griffe

from mxloom_generator.drafting import docstrings, hints
from mxloom_generator.drafting.definitions import Definitions
from mxloom_generator.drafting.hints import ANY, NONE, SELF, Hint

UNKNOWN: Any = object()
"""A default that is no literal."""
GATHERING: tuple[Any, ...] = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)

_KINDS: dict[Any, Any] = {
    griffe.ParameterKind.positional_only: Parameter.POSITIONAL_ONLY,
    griffe.ParameterKind.var_positional: Parameter.VAR_POSITIONAL,
    griffe.ParameterKind.keyword_only: Parameter.KEYWORD_ONLY,
    griffe.ParameterKind.var_keyword: Parameter.VAR_KEYWORD,
}


@dataclass(frozen=True)
class Argument:
    name: str
    kind: Any
    default: Any
    hint: Hint | None
    doc: str = ""
    by_position: bool = False
    """It must be passed so, and only a stub says that."""


@dataclass(frozen=True)
class Signature:
    arguments: tuple[Argument, ...]
    returns: Hint | None
    is_guessed: bool = False
    """The result's type is from prose, not from a hint."""


def signature(
    definitions: Definitions, value: Any, written: Any, has_receiver: bool, doc: str
) -> Signature | None:
    """`written` is griffe's definition. `has_receiver` is whether its first parameter is one."""
    module = str(getattr(value, "__module__", ""))
    live = _live(definitions, value, module)
    stated = _stated(definitions, written, has_receiver) if written else None
    if all(not each or _is_vague(each) for each in (live, stated)):
        stated = _in_docstring(definitions, value, module) or stated
    found = _joined(live, stated)
    if not found:
        return None
    docs, scope = docstrings.read(doc), definitions.module(module)

    def described(text: str) -> Hint | None:
        return docstrings.hint(text, lambda code: definitions.hint(code, scope))

    arguments = []
    for each in found.arguments:
        note = docs.params.get(each.name)
        hint = each.hint or (described(note.type) if note else None)
        if not each.hint and hint and each.kind in GATHERING and hint.origin in (dict, list, tuple):
            hint = None  # The prose describes the whole collection.
        arguments.append(replace(each, hint=hint, doc=note.text if note else ""))
    returns = found.returns or _plain_result(value)
    return Signature(tuple(arguments), returns or described(docs.returns), is_guessed=not returns)


def _is_vague(found: Signature) -> bool:
    return bool(found.arguments) and all(
        a.kind in GATHERING and not a.hint for a in found.arguments
    )


def _live(definitions: Definitions, value: Any, module: str) -> Signature | None:
    def hint(annotation: Any) -> Hint | None:
        return None if annotation is Parameter.empty else definitions.live_hint(annotation, module)

    try:
        with warnings.catch_warnings(action="ignore"):
            found = inspect.signature(value)
    except Exception:
        return None
    arguments = (
        Argument(p.name, p.kind, UNKNOWN if p.default is ... else p.default, hint(p.annotation))
        for p in found.parameters.values()
    )
    return Signature(tuple(arguments), hint(found.return_annotation))


def _stated(definitions: Definitions, written: Any, has_receiver: bool) -> Signature:
    if isinstance(written, list):
        return _merged([_stated(definitions, each, has_receiver) for each in written])

    def hint(annotation: Any) -> Hint | None:
        return None if annotation is None else definitions.hint(annotation, written.parent)

    params = list(written.parameters)
    arguments = [
        Argument(
            each.name,
            _KINDS.get(each.kind, Parameter.POSITIONAL_OR_KEYWORD),
            _default(each),
            hint(each.annotation),
        )
        for each in params[
            has_receiver and _KINDS.get(params[0].kind) not in GATHERING if params else 0 :
        ]
    ]
    # Before `Self`, a type variable on the receiver said the same.
    own = params[0].annotation if has_receiver and params else None
    is_self = own is not None and str(own) == str(written.returns)
    return Signature(tuple(arguments), SELF if is_self else hint(written.returns))


def _default(param: griffe.Parameter) -> Any:
    if param.default is None or _KINDS.get(param.kind) in GATHERING:
        return Parameter.empty
    with suppress(ValueError, SyntaxError, TypeError):
        if (value := ast.literal_eval(str(param.default))) is not ...:
            return value
    return UNKNOWN


def _merged(overloads: list[Signature]) -> Signature:
    """Those that have the longest one's parameters, or fewer, become one with unions."""
    longest = max(overloads, key=lambda each: len(each.arguments))
    names = {each.name for each in longest.arguments}
    alike = [each for each in overloads if {a.name for a in each.arguments} <= names]
    arguments = []
    for argument in longest.arguments:
        forms = [a for each in alike for a in each.arguments if a.name == argument.name]
        defaults = [a.default for a in forms if a.default is not Parameter.empty]
        defaults += [UNKNOWN if len(forms) < len(alike) else Parameter.empty]
        hint = hints.union(a.hint or ANY for a in forms)
        arguments.append(replace(argument, hint=hint, default=defaults[0]))
    return Signature(tuple(arguments), hints.union(each.returns or ANY for each in alike))


def _in_docstring(definitions: Definitions, value: Any, module: str) -> Signature | None:
    """pybind11, Cython and many C modules begin a docstring with the signature."""
    own = vars(value).get("__init__") if isinstance(value, type) else value
    for text in (getattr(each, "__doc__", None) for each in (value, own)):
        line = re.match(r"\s*(?:.*\nOverloaded function.\s*1\. )?[\w.]+(\(.*\).*)", str(text))
        header = _as_python(line[1]) if line else "(("
        for each in (header, header.rpartition("->")[0]):
            with suppress(SyntaxError, ValueError):
                found: Any = definitions.visit(module or "_", Path("_.pyi"), f"def f{each}: ...")[
                    "f"
                ]
                names = [param.name for param in found.parameters]
                return _stated(definitions, found, has_receiver=names[:1] == ["self"])
    return None


def _as_python(header: str) -> str:
    """Such a line may have `[, optional]`, `<object>` for a default, and prose for its result."""
    header = re.sub(r"(?:\[,|(?<=[(,]) *\[) *(\w+)(?:=[^\[\]]*)?(?=[\[\]])", r", \1=...", header)
    header = re.sub(r"(?<==\.\.\.)\]+", "", re.sub(r"(?<=[(,]) *, ", " ", header))
    return re.sub(r"-> boolean\b", "-> bool", re.sub(r"<[^<>]*>", "...", header))


def _joined(live: Signature | None, stated: Signature | None) -> Signature | None:
    """The live object knows how it is called, and the definition knows the types."""
    if not stated:
        return live
    if not live or (_is_vague(live) and not _is_vague(stated)):
        return replace(stated, arguments=tuple(_by_position(stated.arguments, not live)))
    by_name = {each.name: each for each in stated.arguments}
    joined = []
    for at, each in enumerate(live.arguments):
        same_place = stated.arguments[at : at + 1] if each.kind is Parameter.POSITIONAL_ONLY else ()
        other = by_name.get(each.name) or next(iter(same_place), each)
        joined.append(replace(each, hint=other.hint or each.hint))
    return Signature(tuple(joined), stated.returns or live.returns)


def _by_position(arguments: tuple[Argument, ...], is_compiled: bool) -> Iterator[Argument]:
    """A compiled function may refuse the names in its stub. After a gap, only names will do."""
    for each in arguments:
        is_only = each.kind is Parameter.POSITIONAL_ONLY
        is_optional = each.default is not Parameter.empty
        may_be = is_compiled and is_optional and each.kind is Parameter.POSITIONAL_OR_KEYWORD
        yield replace(each, by_position=is_only or may_be)
        is_compiled &= not is_optional or type(each.default) in (bool, int, float, str)


def _plain_result(value: Any) -> Hint | None:
    """For a function without a hint whose source returns nothing, only `self`, or yields."""
    try:
        node = ast.parse(textwrap.dedent(inspect.getsource(value))).body[0]
    except (OSError, TypeError, SyntaxError, IndexError):
        return None
    if not isinstance(node, ast.FunctionDef):
        return None
    inner = list(_own_nodes(node))
    if any(isinstance(each, ast.Yield | ast.YieldFrom) for each in inner):
        return None if node.decorator_list else Hint(Iterator, (ANY,))
    results = {
        ast.unparse(each.value) if each.value else "None"
        for each in inner
        if isinstance(each, ast.Return)
    }
    # A body that only raises or is empty leaves the result to subclasses or to a decorator.
    is_placeholder = isinstance(node.body[-1], ast.Raise | ast.Pass) or not any(
        isinstance(each, ast.Call | ast.Assign | ast.AugAssign | ast.Delete) for each in inner
    )
    if results <= {"None"} and not is_placeholder:
        return NONE
    return SELF if results == {"self"} else None


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(
            child, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef
        ):
            yield child
            yield from _own_nodes(child)
