"""Checks that an operator's `kernel` names a class, by reading the runtime's source."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from mxloom_generator.model import Library
from mxloom_generator.problems import Problem, suggestion

_CLASS = re.compile(r"^class ([A-Za-z]\w*)", re.MULTILINE)


def _kernel_names(implementation: Path) -> set[str]:
    return {
        f"{path.parent.name}.{path.stem}.{name}"
        for path in implementation.glob("operators/*/*.py")
        for name in _CLASS.findall(path.read_text(encoding="utf-8"))
    }


def missing_kernels(library: Library) -> Iterator[Problem]:
    runtime = library.runtime
    known = _kernel_names(library.implementation) if library.implementation else set()
    for operator in library.operators:
        if operator.kernel and operator.kernel not in known:
            cause = f"{operator.name}: {runtime}.operators has no class '{operator.kernel}'"
            yield Problem(operator.location, cause + suggestion(operator.kernel, known))
