"""Syntax trees from tree-sitter."""

from __future__ import annotations

import functools
import importlib
import warnings
from collections.abc import Callable, Iterator
from typing import Protocol

from mxloom_toolchain.errors import UnavailableError


class Node(Protocol):
    """The part of `tree_sitter.Node` that is used. The package is optional."""

    type: str
    text: bytes
    start_byte: int
    end_byte: int
    parent: Node
    children: list[Node]
    named_children: list[Node]
    next_named_sibling: Node | None

    def child_by_field_name(self, name: str, /) -> Node | None: ...


def parse(grammar: str, source: bytes) -> Node:
    return _parser(grammar)(source)


def text(node: Node | None) -> str:
    return node.text.decode() if node else ""


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [each for each in node.named_children if "comment" not in each.type] if node else []


def descendants(root: Node, is_closed: Callable[[Node], bool] = lambda _: False) -> Iterator[Node]:
    """In the order of the source. A closed node is given, but nothing inside it."""
    pending = [root]
    while pending:
        yield (node := pending.pop())
        if not is_closed(node):
            pending += reversed(node.named_children)


def ancestors(node: Node) -> Iterator[Node]:
    while node := node.parent:
        yield node


@functools.cache
def _parser(grammar: str) -> Callable[[bytes], Node]:
    try:
        library = importlib.import_module("tree_sitter")
        language = importlib.import_module(f"tree_sitter_{grammar}").language()
    except ImportError as error:
        raise UnavailableError(
            f"mutation needs the package {error.name}: pip install 'mxloom[mutation]'"
        ) from error
    # Some grammars still give their address as an integer.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        parser = library.Parser(library.Language(language))
    return lambda source: parser.parse(source).root_node
