"""What the reference says of one function, class or operator."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from mxloom_generator.model import (
    LANGUAGES,
    Constant,
    Function,
    Library,
    ObjectClass,
    Operator,
    Param,
    Role,
)
from mxloom_generator.rendering import python_literal
from mxloom_generator.signatures import signature

_MARKUP = re.compile(r"(`[^`\n]+`)|[\\*<\[|&`]|(?<![^\W_])_|^[#=>+-]", re.MULTILINE)


@dataclass(frozen=True)
class Entry:
    title: str
    paragraphs: list[str]
    calls: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """On the parameters that need one."""
    is_member: bool = False


def prose(text: str) -> str:
    """The spec's text as Markdown, with everything escaped but code spans."""
    paragraphs = (" ".join(each.split()) for each in re.split(r"\n\s*\n", text))
    return _MARKUP.sub(lambda found: found[1] or f"\\{found[0]}", "\n\n".join(paragraphs))


def declared(params: Iterable[Param]) -> str:
    return ", ".join(
        f"{p.name}: {p.type}" + ("" if p.default is None else f" = {_shown(p.default)}")
        for p in params
    )


def of_function(library: Library, function: Function) -> Entry:
    facts = [prose(function.doc)]
    if function.role is Role.GETTER:
        properties = library.objects[str(function.owner)].properties
        settable = any(each.getter is function and each.setter for each in properties)
        facts.append(f"A {'settable ' * settable}property of type `{function.returns}`.")
    elif function.constant:
        facts.append(f"A constant of type `{function.returns}`.")
    elif function.returns:
        facts.append(f"Returns `{function.returns}`.")
    facts += ["A subclass may override it."] * function.overridable
    facts += [function.view_note.strip()] * function.returns_view
    facts += _also(function.aliases)
    return Entry(
        function.key,
        [" ".join(facts)],
        _calls(library, function),
        _notes(function.params),
        is_member=bool(function.owner),
    )


def of_class(library: Library, cls: ObjectClass) -> Entry:
    facts = [prose(cls.doc)]
    facts += ["It is an interface."] * cls.is_interface
    for name in filter(None, (cls.parent, *cls.interfaces)):
        verb, page = "extends" if name == cls.parent else "implements", library.objects[name].topic
        facts.append(f"It {verb} [`{name}`]({page}.md#{name.lower()}).")
    facts += ["It can be subclassed."] * cls.extensible
    facts += ["It can be copied and serialized."] * cls.copyable + _also(cls.aliases)
    if not (new := cls.constructor):
        return Entry(cls.name, [" ".join(facts)])
    facts += [prose(new.doc)] * (new.doc != cls.doc)
    return Entry(cls.name, [" ".join(facts)], _calls(library, new), _notes(new.params))


def of_operator(library: Library, operator: Operator, functions: Sequence[Function]) -> Entry:
    """Describes only the first surface, since they differ only in the class of the inputs."""
    facts = [prose(operator.doc)]
    shown = next((each for each in functions if not each.owner and not each.typing), None)
    if not shown:
        facts.append(f"It occurs in graphs. Settings: `{declared(operator.params) or 'none'}`.")
    facts += _also(operator.aliases)
    if operator.methods:
        facts.append(f"As a method: {_listed(operator.methods)}.")
    if "result" in operator.example:
        given = (f"{k}={_shown(v)}" for k, v in operator.example.items() if k != "result")
        facts.append(
            f"For example, `{', '.join(given)}` gives `{_shown(operator.example['result'])}`."
        )
    calls = _calls(library, shown) if shown else []
    return Entry(operator.name, [" ".join(facts)], calls, _notes(operator.params))


def _calls(library: Library, function: Function) -> list[str]:
    found = ((title, signature(name, library, function)) for name, title in LANGUAGES.items())
    return [f"{title:<8} {described.text}" for title, described in found if described]


def _notes(params: Iterable[Param]) -> list[str]:
    notes = []
    for param in params:
        facts = [" ".join(prose(param.doc).split())] if param.doc else []
        facts += [f"At least {param.minimum}."] * (param.minimum is not None)
        facts += [f"At most {param.maximum}."] * (param.maximum is not None)
        if facts:
            notes.append(f"`{param.name}`: {' '.join(facts)}")
    return notes


def _also(aliases: Sequence[str]) -> list[str]:
    return [f"Also called {_listed(aliases)}."] if aliases else []


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _shown(value: Constant) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_shown, value))}]"
    return python_literal(value).replace("`", "'")
