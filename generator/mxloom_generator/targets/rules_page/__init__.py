"""The manual's page of rules."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from mxloom_generator.model import Library
from mxloom_generator.rendering import OutputFile, Templates, wrap

_WIDTH = 120


def render(library: Library) -> Iterator[OutputFile]:
    rules = library.rules.values()
    if rules:
        templates = Templates(__file__, paragraph=lambda text: "\n".join(wrap(text, _WIDTH)))
        yield templates.file(
            "docs/rules.md",
            "rules.md.jinja",
            families=[(name, list(group)) for name, group in groupby(rules, lambda r: r.family)],
            differences=[rule for rule in rules if rule.difference],
        )
