"""The reference manual: a page for each topic, with every call in five languages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from mxloom_generator.model import Function, Library, Role
from mxloom_generator.rendering import OutputFile, Templates
from mxloom_generator.targets.reference import entries
from mxloom_generator.targets.reference.entries import Entry

_FOLDER = "docs/reference"


def render(library: Library) -> Iterator[OutputFile]:
    templates = Templates(__file__, library=library, prose=entries.prose, declared=entries.declared)
    sections = {"api": _members(library), "operators": _operators(library)}
    yield templates.file(f"{_FOLDER}/README.md", "index.md.jinja", sections=sections)
    yield templates.file(f"{_FOLDER}/types.md", "types.md.jinja")
    for section, topics in sections.items():
        for topic, own in topics.items():
            yield templates.file(
                f"{_FOLDER}/{section}/{topic}.md",
                "topic.md.jinja",
                title=f"{'Operators: ' * (section == 'operators')}{topic.replace('_', ' ')}",
                entries=own,
            )


def _members(library: Library) -> dict[str, list[Entry]]:
    topics: dict[str, list[Entry]] = defaultdict(list)
    for function in library.functions:
        if not function.support and not function.operator:
            topics[function.topic].append(entries.of_function(library, function))
    for cls in library.objects.values():
        topics[cls.topic].append(entries.of_class(library, cls))
        topics[cls.topic] += (
            entries.of_function(library, member)
            for member in cls.functions()
            if member.role not in (Role.CONSTRUCTOR, Role.SETTER)
            and not (member.support or member.operator)
        )
    return dict(sorted(topics.items()))


def _operators(library: Library) -> dict[str, list[Entry]]:
    functions: dict[str, list[Function]] = defaultdict(list)
    for function in library.all_functions():
        if function.operator:
            functions[function.operator.name].append(function)
    topics: dict[str, list[Entry]] = defaultdict(list)
    for operator in library.operators:
        topics[operator.topic].append(
            entries.of_operator(library, operator, functions[operator.name])
        )
    return dict(sorted(topics.items()))
