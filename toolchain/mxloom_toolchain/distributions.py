"""The installed Python distributions that a library's implementation needs, and their files."""

from __future__ import annotations

import ast
import importlib.metadata
import sys
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from mxloom_toolchain.errors import ToolchainError
from mxloom_toolchain.project import Project


def required_by(project: Project) -> list[str]:
    """The spec's `requires`, or else what it wraps or imports, from the installed versions on."""
    if project.distribution.requires:
        return list(project.distribution.requires)
    providers = importlib.metadata.packages_distributions()
    names = imported_by(project.native_package.with_name(project.runtime)) - {"cffi", "numpy"}
    for package in set(project.distribution.wraps) - sys.stdlib_module_names:
        names.update(providers.get(package) or _editable_provider(package))
    return [f"{name}>={Version(importlib.metadata.version(name)).public}" for name in sorted(names)]


def _editable_provider(package: str) -> list[str]:
    """An editable installation does not list its packages."""
    try:
        return [importlib.metadata.distribution(package).name]
    except importlib.metadata.PackageNotFoundError:
        cause = f"no installed distribution provides {package}, so a package cannot depend on it"
        raise ToolchainError(
            f"{cause}: install it with pip, or add `requires` to the spec"
        ) from None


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


def with_requirements(requirements: Iterable[str]) -> list[importlib.metadata.Distribution]:
    found: dict[str, importlib.metadata.Distribution] = {}
    seen: set[tuple[str, str]] = set()
    pending = [(r.name, each) for r in map(Requirement, requirements) for each in ("", *r.extras)]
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
