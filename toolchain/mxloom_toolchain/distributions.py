"""The installed Python distributions that a library's implementation needs, and their files."""

from __future__ import annotations

import ast
import importlib.metadata
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mxloom_toolchain.errors import ToolchainError


def imported_by(package: Path) -> set[str]:
    """Those that its import statements name. One that is not installed counts as optional."""
    modules: set[str] = set()
    for file in package.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes(), file)):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                modules.add(node.module)
    providers = importlib.metadata.packages_distributions()
    tops = {module.partition(".")[0] for module in modules} - {package.name}
    return {name for top in tops for name in providers.get(top, ())}


def with_requirements(names: Iterable[str]) -> list[importlib.metadata.Distribution]:
    found: dict[str, importlib.metadata.Distribution] = {}
    seen: set[tuple[str, str]] = set()
    pending = [(name, "") for name in names]
    while pending:
        name, extra = pending.pop()
        if (key := canonicalize_name(name), extra) in seen:
            continue
        seen.add((key, extra))
        try:
            found[key] = importlib.metadata.distribution(name)
        except importlib.metadata.PackageNotFoundError:
            raise ToolchainError(f"a self-contained package needs {name}: install it") from None
        for needed in map(Requirement, found[key].requires or ()):
            if not needed.marker or needed.marker.evaluate({"extra": extra}):
                pending += [(needed.name, each) for each in ("", *needed.extras)]
    return list(found.values())


def files_of(
    distribution: importlib.metadata.Distribution, unused: Iterable[str]
) -> Iterator[importlib.metadata.PackagePath]:
    """Its files in site-packages, without those that match a pattern."""
    is_editable = '"editable"' in (distribution.read_text("direct_url.json") or "")
    if not distribution.files or is_editable:
        raise ToolchainError(
            f"a self-contained package needs {distribution.name}, installed by pip without -e"
        )
    patterns = ("../*", "*__pycache__/*", "*/direct_url.json", *unused)
    for file in distribution.files:
        if not any(fnmatch(str(file), pattern) for pattern in patterns):
            yield file
