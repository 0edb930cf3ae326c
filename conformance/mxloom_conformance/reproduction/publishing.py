"""Writes each failure of a run into a folder: its sequence, and its program."""

from __future__ import annotations

import dataclasses
import itertools
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from mxloom_conformance.reproduction import stored
from mxloom_conformance.reproduction.emitters import SYNTAXES, UnwritableError, write_program
from mxloom_conformance.results import Failure, Result
from mxloom_conformance.rules import Rule
from mxloom_toolchain.languages import BINDINGS

_LONGEST_VALUE = 400


def with_program(failure: Failure, rules: Mapping[str, Rule]) -> Failure:
    if not (reproduction := failure.reproduction):
        return failure
    if reproduction.target not in SYNTAXES:
        return dataclasses.replace(failure, unreproduced="the target is not one of the bindings")
    try:
        comment = _comment(failure, rules)
        program = write_program(reproduction.target, [reproduction.sequence], comment)
    except UnwritableError as error:
        return dataclasses.replace(failure, unreproduced=str(error))
    return dataclasses.replace(
        failure, reproduction=dataclasses.replace(reproduction, program=program)
    )


def publish(results: Iterable[Result], rules: Mapping[str, Rule], folder: Path) -> None:
    """Writes the files and records their paths. The folder is created only if needed."""
    results = list(results)
    for result in results:
        result.failures[:] = [with_program(failure, rules) for failure in result.failures]
    for result in results:
        for position, failure in enumerate(result.failures):
            result.failures[position] = _store(failure, result.target, folder)


def _store(failure: Failure, target: str, folder: Path) -> Failure:
    if not (reproduction := failure.reproduction):
        return failure
    texts = {".json": stored.dumps(failure, reproduction)}
    if reproduction.program:
        texts[BINDINGS[reproduction.target].suffix] = reproduction.program
    folder.mkdir(parents=True, exist_ok=True)
    stem = re.sub(r"[^A-Za-z0-9]+", "_", f"{target} {failure.check}").strip("_")
    # Never overwrite an earlier run's files, which may be edited or the only copy.
    for number in itertools.count(1):
        name = stem if number == 1 else f"{stem}_{number}"
        files = {folder / f"{name}{suffix}": text.encode() for suffix, text in texts.items()}
        if all(not path.exists() or path.read_bytes() == data for path, data in files.items()):
            break
    for path, data in files.items():
        path.write_bytes(data)
    return dataclasses.replace(
        failure, reproduction=dataclasses.replace(reproduction, files=tuple(files))
    )


def _comment(failure: Failure, rules: Mapping[str, Rule]) -> str:
    lines = [f"Check:    {failure.check}"]
    lines += [f"Rule:     {rule}, {rules[rule].title}" for rule in failure.rules]
    facts = {"Subject: ": failure.cause, "Expected:": failure.expected, "Actual:  ": failure.actual}
    for label, text in {**facts, "Differs: ": failure.difference}.items():
        if text is not None:
            ending = "..." * (len(text) > _LONGEST_VALUE)
            lines.append(f"{label} {' '.join(text[:_LONGEST_VALUE].split())}{ending}")
    return "\n".join(
        [*lines, "", "`mxloom run` on this file fails for as long as the fault lasts."]
    )
