"""The installed Python distributions that a library's implementation needs, and their files."""

from __future__ import annotations

import ast
import importlib.metadata
import sys
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from importlib.util import find_spec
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
    sources = [project.native_package.with_name(project.runtime), *carried_by(project)]
    names = {name for source in sources for name in imported_by(source)} - {"cffi", "numpy"}
    names.update(name for package in project.distribution.wraps for name in _providers(package))
    return [f"{name}>={Version(importlib.metadata.version(name)).public}" for name in sorted(names)]


def carried_by(project: Project) -> list[Path]:
    """The wrapped packages that no distribution provides, so that a package must hold a copy."""
    paths = []
    for package in () if project.distribution.requires else project.distribution.wraps:
        if package in sys.stdlib_module_names or _providers(package):
            continue
        if not (found := find_spec(package)) or not found.origin:
            raise ToolchainError(f"{package} is not installed: install it, or put it on PYTHONPATH")
        paths.append(
            Path(found.origin).parent if found.submodule_search_locations else Path(found.origin)
        )
    return paths


def files_under(path: Path) -> dict[str, Path]:
    """Those of a package or a module, by their names in site-packages."""
    names = (file.relative_to(path.parent) for file in sorted([path, *path.rglob("*")]))
    visible = (
        n for n in names if not any(p.startswith(".") or p == "__pycache__" for p in n.parts)
    )
    return {n.as_posix(): path.parent / n for n in visible if (path.parent / n).is_file()}


def _providers(package: str) -> list[str]:
    if package in sys.stdlib_module_names:
        return []
    try:
        # An editable installation does not list its packages.
        listed = importlib.metadata.packages_distributions().get(package)
        return listed or [importlib.metadata.distribution(package).name]
    except importlib.metadata.PackageNotFoundError:
        return []


def imported_by(package: Path) -> set[str]:
    """Those that its import statements name. One that is not installed counts as optional."""
    modules: set[str] = set()
    for file in (each for each in files_under(package).values() if each.suffix == ".py"):
        for node in ast.walk(ast.parse(file.read_bytes(), file)):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                modules.add(node.module)
    providers = importlib.metadata.packages_distributions()
    tops = {module.partition(".")[0] for module in modules} - {package.stem}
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
