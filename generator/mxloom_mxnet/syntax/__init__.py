"""Each language's own syntax for MXNet's objects, as calls that its conformance driver serves."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import yaml

from mxloom_generator.model import Library
from mxloom_generator.rendering import MARKER, OutputFile, Templates

_DRIVERS = "conformance/drivers"
_FILES = {
    "python": "driver_syntax.py",
    "perl": "Driver/Syntax.pm",
    "csharp": "Syntax.cs",
    "haskell": "Driver/Syntax.hs",
    "julia": "src/syntax.jl",
}


@dataclass(frozen=True)
class Form:
    """One signature of a form."""

    name: str
    params: Mapping[str, str]
    returns: str | None
    expressions: Mapping[str, str]
    """By language. An operand stands between angle brackets."""

    @property
    def identifier(self) -> str:
        return "_".join([self.name, *self.params.values()])

    @property
    def key(self) -> str:
        return f"syntax.{self.identifier}"

    def written(self, language: str, operand: str = "{}") -> str:
        names = "|".join(self.params)
        expression = self.expressions[language]
        return re.sub(f"<({names})>", lambda found: operand.format(found[1]), expression)


def _forms(library: Library) -> Iterator[Form]:
    table = yaml.safe_load(Path(__file__).with_name("forms.yaml").read_text(encoding="utf-8"))
    for name, entry in table.items():
        for params in entry["takes"]:
            first = next((type_ for type_ in params.values() if type_ in library.objects), None)
            returns = entry.get("returns", first)
            yield Form(name, params, None if returns == "nothing" else returns, entry["in"])


def render(library: Library) -> Iterator[OutputFile]:
    forms, templates = list(_forms(library)), Templates(__file__, objects=library.objects)
    for language, file in _FILES.items():
        own = [form for form in forms if language in form.expressions]
        yield templates.file(f"{_DRIVERS}/{language}/{file}", f"{language}.jinja", forms=own)
    lines = (f"{json.dumps(form.key)}: {json.dumps(vars(form))}" for form in forms)
    text = f'{{"generated": "{MARKER}", "forms": {{\n' + ",\n".join(lines) + "\n}}\n"
    yield OutputFile(f"{_DRIVERS}/syntax/forms.json", text)
