"""C's names. They keep the spec's spelling, so `NDArray.sum` and `ndarray.sum` stay apart."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

from mxloom_generator.model import Function
from mxloom_generator.rendering import snake_case, without_accents

_C_AND_CPP_WORDS = """
    alignas alignof and asm auto bool break case catch char class complex concept const constexpr
    continue default delete do double else enum errno explicit export extern false float for friend
    goto if inline int linux long mutable namespace new noexcept not nullptr operator or private
    protected public register requires restrict return short signed sizeof static stderr stdin
    stdout struct switch template this throw true try typedef typeid typename typeof union unix
    unsigned using virtual void volatile while xor
"""
_TAKEN = frozenset([*_C_AND_CPP_WORDS.split(), "frame", "options", "self", "user_data"])


def variable(name: str) -> str:
    return f"{name}_" if name in _TAKEN else name


def function(prefix: str, declared: Function) -> str:
    """A setter ends in `_set`, since a class may also have a method `set_<property>`."""
    name = identifier(declared.key.replace("=", "_set"))
    return f"{prefix}_{name}{'_' * (name in _support_names())}"


@cache
def _support_names() -> frozenset[str]:
    """What follows the prefix in the support code, such as `encode` and `open`."""
    files = Path(__file__).with_name("support").rglob("*.[ch]*")
    text = "".join(file.read_text(encoding="utf-8") for file in files if file.suffix != ".pyc")
    code = re.sub(r"(?s:/\*.*?\*/)", "", text)
    return frozenset(re.findall(r"\bmxl_(?!base_)(\w+)", code))


def constant(prefix: str, group: str, value: str) -> str:
    # A single leading letter joins the next word: DType gives DTYPE.
    words = re.sub(r"^([a-z])_", r"\1", snake_case(group))
    return f"{prefix}_{words}_{identifier(value) or 'empty'}".upper()


def identifier(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]", "_", without_accents(text))
