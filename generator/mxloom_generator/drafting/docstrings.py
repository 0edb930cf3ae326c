"""What a docstring says: a summary, types in NumPy's, Google's or Sphinx's style, and examples."""

from __future__ import annotations

import ast
import doctest
import inspect
import logging
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

import griffe
import numpy as np

from mxloom_generator.drafting import hints
from mxloom_generator.drafting.hints import ANY, NONE, SELF, Hint

_LONGEST_SUMMARY = 300
_WORDS = {
    r"int(eger)?s?|long|(non-?negative|positive) int(eger)?": Hint(int),
    r"floats?|double|real|number|numeric|scalar|(non-?negative|positive) float": Hint(float),
    r"bool(ean)?s?|true|false": Hint(bool),
    r"str(ing)?s?|text|unicode": Hint(str),
    r"bytes(-like)?( object)?": Hint(bytes),
    r"none": NONE,
    r"self": SELF,
    r"any|object": ANY,
    r"path(-like)?( object)?|pathlike": Hint(os.PathLike),
    r"(\(.*\) )?(\w+ )?((np|numpy)[. ])?(nd)?array([-_ ]?like)?"
    r"( of (shape|float|int|bool|size|str).*| ?\(.*|)": Hint(np.ndarray),
}
_CONTAINERS = {"list": list, "sequence": Sequence, "iterable": Sequence, "set": set, "dict": dict}
_IGNORED = re.compile(
    r"optional|default.*|dtype.*|shape.*|keyword-only|required|.*sparse.*|.*dataframe.*|csr.*"
)


@dataclass(frozen=True)
class Described:
    type: str
    text: str


@dataclass
class Docs:
    summary: str = ""
    params: dict[str, Described] = field(default_factory=dict)
    attributes: dict[str, Described] = field(default_factory=dict)
    returns: str = ""


@cache
def read(text: str) -> Docs:
    docs = Docs(summary(text))
    logging.getLogger("griffe").setLevel(logging.ERROR)
    is_numpy = re.search(r"^\s*-{3,}$", text, re.MULTILINE)
    is_sphinx = re.search(r"^\s*:(param|type|rtype|returns?)\b", text, re.MULTILINE)
    style: Any = "sphinx" if is_sphinx else "numpy" if is_numpy else "google"
    with suppress(Exception):
        for section in griffe.Docstring(text).parse(style, warnings=False):
            items = section.value
            if section.kind.value in ("parameters", "other parameters", "attributes"):
                table = docs.attributes if section.kind.value == "attributes" else docs.params
                for item in items:
                    written = _whole_type(text, item.name) if style == "numpy" else item.annotation
                    table[item.name.lstrip("*")] = Described(
                        str(written or ""), summary(item.description)
                    )
            elif section.kind.value == "returns" and len(items) == 1:
                name, written = items[0].name, str(items[0].annotation or "")
                docs.returns = "self" if name == "self" else written
    return docs


def _whole_type(text: str, name: str) -> str:
    """griffe shortens a list of choices, and drops what follows it."""
    found = re.search(rf"^\s*(?:\w+, *)*{re.escape(name)}(?:, *\w+)* ?: *(.*)", text, re.MULTILINE)
    return found[1] if found else ""


def summary(text: str) -> str:
    """The first paragraph that is no signature or heading, without markup."""
    for paragraph in re.split(
        r"\n\s*\n|\n(?=\s*(?::\w|>>>|\w[\w ]*:?\n\s*---|[A-Z]\w+:\n))", text.strip()
    ):
        if not re.match(r"[\w.]+\(|[:>=~-]|\.\.|\w[\w ]*:?\n\s*[-=]{3}", paragraph.strip()):
            plain = re.sub(r":\w+:(?=`)|(?<=`)[`~]", "", " ".join(paragraph.split()))
            plain = "".join(filter(str.isprintable, plain))
            return (
                plain
                if len(plain) <= _LONGEST_SUMMARY
                else plain.partition(". ")[0][:_LONGEST_SUMMARY] + "."
            )
    return ""


def description(text: str, name: str) -> str:
    return summary(inspect.cleandoc(text)) or f"`{name}`."


def hint(text: str, of_code: Callable[[str], Hint]) -> Hint | None:
    """Of a type in prose, such as `int or {'auto'}, default=None`. `of_code` reads real hints."""
    text = re.sub(r":\w+:(?=`)|`~?", "", " ".join(text.split()))
    text = re.sub(r",? *\(?(?<![\"'])\bdefault\b.*|\(optional\)", "", text)
    found = list(_choices(text, of_code))
    if all(isinstance(each.origin, str) or each == NONE for each in found):
        return None  # Words that name no class say nothing that can be relied on.
    return hints.union(found)


def _choices(text: str, of_code: Callable[[str], Hint]) -> Iterator[Hint]:
    for part in _split(text):
        lower = part.lower()
        if braced := re.fullmatch(r"\{(.*)\}( of shape.*| ?\(.*)?", part):
            yield from _choices(braced[1], of_code)
        elif quoted := re.fullmatch(r"""(['"])(.*)\1""", part):
            yield Hint(Literal, (quoted[2],))
        elif known := next((h for w, h in _WORDS.items() if re.fullmatch(w, lower)), None):
            is_text = known.origin is np.ndarray and re.search(r"\bstr", part)
            yield Hint(list, (Hint(str),)) if is_text else known
        elif (holder := re.fullmatch(r"(\w+)(?: of (.+))?", part)) and holder[
            1
        ].lower() in _CONTAINERS:
            origin = _CONTAINERS[holder[1].lower()]
            item = hint(holder[2], of_code) if holder[2] and origin is not dict else None
            yield Hint(origin, (item,) if item and not isinstance(item.origin, str) else ())
        elif part and not _IGNORED.fullmatch(lower) and not part.startswith("("):
            yield of_code(part.removesuffix(" instance").removesuffix(" object"))


def _split(text: str) -> list[str]:
    """At each comma, bar or `or` outside brackets and quotes."""
    parts, depth = [""], 0
    for token in re.findall(r"""'[^']*'|"[^"]*"|\bor\b|\w+|.""", text):
        depth += (token in "([{") - (token in ")]}")
        if depth <= 0 and token in (",", "|", "or"):
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip(" .") for part in parts]


@cache
def example_calls(text: str) -> list[ast.Call]:
    calls = []
    with suppress(ValueError):
        for example in doctest.DocTestParser().get_examples(text):
            with suppress(SyntaxError):
                nodes = ast.walk(ast.parse(example.source))
                calls += [node for node in nodes if isinstance(node, ast.Call)]
    return calls


def example_values(text: str, callee: str, position: int | None, name: str) -> Iterator[Any]:
    """The literals that the doctests give for one parameter."""
    for call in example_calls(text):
        if ast.unparse(call.func).rpartition(".")[2] == callee:
            given = [each.value for each in call.keywords if each.arg == name]
            for node in given or (
                call.args[position : position + 1] if position is not None else []
            ):
                with suppress(ValueError, TypeError):
                    yield ast.literal_eval(node)
