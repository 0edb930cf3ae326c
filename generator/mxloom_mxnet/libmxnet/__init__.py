"""libmxnet.so: MXNet's C API, as functions that pass their arguments to the runtime."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from mxloom_generator import support
from mxloom_generator.model import Library
from mxloom_generator.rendering import OutputFile, Templates, wrap
from mxloom_mxnet.libmxnet import c_text
from mxloom_mxnet.libmxnet.signatures import read_functions, read_table

_FOLDER = "bindings/libmxnet"
_WIDTH = 100


def render(library: Library) -> Iterator[OutputFile]:
    folder = Path(library.location.file).with_name("libmxnet")
    if not folder.is_dir():
        return
    common = read_table(folder / "library.toml")
    topics = {
        path.stem: list(read_functions(path, common["handles"]))
        for path in sorted(folder.glob("functions/*.toml"))
    }
    templates = Templates(
        __file__,
        declarations=c_text.declarations,
        arguments=c_text.arguments,
        filled=_filled,
        wrap=wrap,
        topics=topics,
        handles=common["handles"],
        frees=common["frees"]["names"],
        frees_at_once=common["frees"]["at_once"],
        not_offered=common["not_offered"],
    )
    for topic, functions in topics.items():
        yield templates.file(f"{_FOLDER}/{topic}.c", "topic.c.jinja", functions=functions)
    yield from support.files(library, templates)
    for name in ("frees.c", "not_offered.c"):
        yield templates.file(f"{_FOLDER}/{name}", f"{name}.jinja")
    yield templates.file(
        f"runtime/{library.runtime}/generated/libmxnet.py",
        "table.py.jinja",
        aliases=read_table(folder / "operator_aliases.toml"),
    )
    yield templates.file("docs/libmxnet-functions.md", "functions.md.jinja")


def _filled(opening: str, items: Sequence[str], indent: int) -> str:
    """The items, separated by commas, in lines that fit."""
    lines = [opening + items[0]]
    for item in items[1:]:
        if len(lines[-1]) + len(item) + 3 > _WIDTH:
            lines[-1:] = [lines[-1] + ",", " " * indent + item]
        else:
            lines[-1] += f", {item}"
    return "\n".join(lines)
