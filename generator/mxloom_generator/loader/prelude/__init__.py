"""The built-in declarations that every library gets."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from mxloom_generator.loader.documents import Table, read_document
from mxloom_generator.model import LANGUAGES

FILE = Path(__file__).with_name("base.yaml")


def complete_header(header: Table) -> Table:
    name = header["name"]
    title = header.setdefault("title", name.title().replace("_", ""))
    header.setdefault("runtime", f"{name}_runtime")
    header.setdefault("shorthand", header.setdefault("c_prefix", name))
    for key in ("wraps", "requires"):
        written = header.get(key, ())
        header[key] = (written,) if isinstance(written, str) else tuple(written)
    # A binding must not take the name of the package that it wraps.
    usual = dict.fromkeys(LANGUAGES, title) | {"python": name + "_bindings" * bool(header["wraps"])}
    header["packages"] = {**usual, **header.get("packages", {})}
    return header


def lacking(header: Table, documents: Sequence[Table]) -> Table:
    """The prelude, minus the entries that the spec declares itself."""
    prelude = read_document(FILE, [])
    prelude["errors"]["error"]["name"] = f"{header['title']}Error"
    for document in documents:
        for section in ("namespaces", "errors", "enums", "callbacks", "functions"):
            for name, entry, _ in document.entries(section):
                namespace = entry.get("namespace", document.get("namespace"))
                if section != "functions" or namespace == prelude["namespace"]:
                    prelude[section].pop(name, None)
    return prelude


@cache
def error_kinds() -> frozenset[str]:
    return frozenset(read_document(FILE, [])["errors"])
