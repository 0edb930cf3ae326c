"""Checks that an operator's `kernel` names a class, by reading the runtime's source."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

from mxloom_generator.model import Operator
from mxloom_generator.problems import Problem, suggestion


def _kernel_names(runtime: str) -> set[str]:
    # Finding a top-level package does not import it.
    package = find_spec(runtime)
    folders = package.submodule_search_locations if package else None
    return {
        f"{path.stem}.{node.name}"
        for folder in folders or ()
        for path in Path(folder, "kernels").glob("*.py")
        for node in ast.parse(path.read_bytes()).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    }


def missing_kernels(runtime: str, operators: Iterable[Operator]) -> Iterator[Problem]:
    known = _kernel_names(runtime)
    for operator in operators:
        if operator.kernel and operator.kernel not in known:
            cause = f"{operator.name}: {runtime}.kernels has no class '{operator.kernel}'"
            yield Problem(operator.location, cause + suggestion(operator.kernel, known))
