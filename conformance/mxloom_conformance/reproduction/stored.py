"""A failure as a JSON file, which any driver can replay."""

from __future__ import annotations

import dataclasses
import functools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jsonschema_rs import Draft202012Validator

from mxloom_conformance.protocol.values import decode
from mxloom_conformance.reproduction.sequence import Block, Call, Expectation, Sequence, nodes
from mxloom_conformance.results import Failure, Reproduction

_FORMAT = 1
_LONGEST_COMPLAINT = 200


class StoredFailureError(Exception):
    """The message names the file and the cause."""


@dataclass(frozen=True)
class StoredFailure:
    path: Path
    target: str
    check: str
    rules: tuple[str, ...]
    sequence: Sequence


def dumps(failure: Failure, reproduction: Reproduction) -> str:
    head = {
        "format": _FORMAT,
        "target": reproduction.target,
        "check": failure.check,
        "rules": failure.rules,
        "cause": failure.cause,
        "expected": failure.expected,
        "actual": failure.actual,
        "files": dict(reproduction.sequence.files),
    }
    lines = [f"  {json.dumps(name)}: {json.dumps(value)}," for name, value in head.items()]
    calls = (f"    {json.dumps(_without_defaults(call))}" for call in reproduction.sequence.calls)
    return "\n".join(["{", *lines, '  "calls": [', ",\n".join(calls), "  ]", "}", ""])


def load(path: Path) -> StoredFailure:
    try:
        document = json.loads(path.read_bytes())
        error = next(_validator().iter_errors(document), None)
    except OSError as cause:
        raise StoredFailureError(f"cannot read {path}: {cause.strerror}") from cause
    except (ValueError, RecursionError) as cause:
        raise StoredFailureError(f"{path} is not JSON: {cause}") from cause
    if error:
        complaint = error.message[:_LONGEST_COMPLAINT]
        steps = (
            f"[{step}]" if isinstance(step, int) else f".{step}" for step in error.instance_path
        )
        raise StoredFailureError(f"{path} is no stored failure: at ${''.join(steps)}, {complaint}")
    sequence = Sequence(list(map(_call, document["calls"])), document.get("files", {}))
    expectations = [node.expectation for node in nodes(sequence.calls) if node.expectation]
    if not expectations:
        raise StoredFailureError(f"{path} checks nothing: no call has an expectation")
    for expectation in expectations:
        try:
            decode(expectation.value, int)
        except ValueError as cause:
            raise StoredFailureError(f"{path}: in an expectation, {cause}") from cause
    rules = tuple(document.get("rules", ()))
    return StoredFailure(path, document["target"], document.get("check", ""), rules, sequence)


@functools.cache
def _validator() -> Draft202012Validator:
    schema = Path(__file__).with_name("stored.schema.json").read_text(encoding="utf-8")
    return Draft202012Validator(json.loads(schema))


def _without_defaults(node: Any) -> Any:
    if isinstance(node, list):
        return list(map(_without_defaults, node))
    if not isinstance(node, Call | Block | Expectation):
        return node
    blank = {Call: Call(""), Block: Block(), Expectation: Expectation("success")}[type(node)]
    values = ((field.name, getattr(node, field.name)) for field in dataclasses.fields(node))
    return {
        name: _without_defaults(value)
        for name, value in values
        if name == "kind" or (name != "observation" and value != getattr(blank, name))
    }


def _call(fields: dict[str, Any]) -> Call:
    blocks = list(map(_block, fields.get("blocks", ())))
    return dataclasses.replace(Call(**fields), blocks=blocks, expectation=_expectation(fields))


def _block(fields: dict[str, Any]) -> Block:
    calls = list(map(_call, fields.get("calls", ())))
    return dataclasses.replace(Block(**fields), calls=calls, expectation=_expectation(fields))


def _expectation(owner: dict[str, Any]) -> Expectation | None:
    fields = owner.get("expectation")
    return Expectation(**fields | {"path": tuple(fields.get("path", ()))}) if fields else None
