"""The manual's page of operators, beside the public and contrib names that MXNet registers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from mxloom_generator.model import Function, Library, Operator
from mxloom_generator.rendering import OutputFile, Templates, wrap

_WIDTH = 120
_CONTRIB = "_contrib_"


@dataclass(frozen=True)
class Row:
    functions: str
    graph_name: str
    summary: str
    through_host: bool


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _spellings(functions: Iterable[Function]) -> Iterator[str]:
    """The names within `nd`."""
    for function in functions:
        surface, _, inner = function.namespace.partition(".")
        if surface == "nd":
            for name in (function.name, *function.aliases):
                yield f"{inner}.{name}".lstrip(".")


def _row(library: Library, operator: Operator) -> Row:
    own = (function for function in library.functions if function.operator is operator)
    first_sentence = operator.doc.split(". ")[0].rstrip(".")
    return Row(_listed(_spellings(own)), operator.name, first_sentence, operator.through_host)


def render(library: Library) -> Iterator[OutputFile]:
    wanted = Path(__file__).with_name("mxnet_names.txt").read_text().split()
    offered = {name for each in library.operators for name in (each.name, *each.aliases)}
    offered.update(_spellings(library.functions))
    public = [name for name in wanted if not name.startswith(_CONTRIB)]
    contrib = [name for name in wanted if name.startswith(_CONTRIB)]

    def missing(names: list[str]) -> list[str]:
        return [name.removeprefix(_CONTRIB) for name in names if name not in offered]

    templates = Templates(__file__, names=lambda names: "\n".join(wrap(_listed(names), _WIDTH)))
    yield templates.file(
        "docs/operators.md",
        "operators.md.jinja",
        groups=[("`mx.nd`", public, missing(public)), ("`contrib`", contrib, missing(contrib))],
        topics=[
            (topic.replace("_", " ").capitalize(), [_row(library, each) for each in operators])
            for topic, operators in groupby(library.operators, lambda each: each.topic)
        ],
    )
