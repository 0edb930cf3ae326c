"""Builds another library into a Python environment of its own, in which its C library lives."""

from __future__ import annotations

import shutil
import site
import sys
import venv
from pathlib import Path

from mxloom_toolchain import cache, native
from mxloom_toolchain.project import Project

_SKIPPED = shutil.ignore_patterns("__pycache__")


def build(project: Project, implementation: Path) -> None:
    """The environment borrows the packages of the one that mxloom runs in."""
    sources = project.binding("c")
    key = cache.content_key(sources, sys.version, sys.base_prefix, Path(native.__file__))
    built = cache.ensure(
        f"builds/c/{project.name}-{key}",
        f"Building lib{project.name}.so",
        lambda folder: native.build(sources, folder, project.name),
    )
    venv.create(project.environment, symlinks=True)
    packages = project.site_packages
    lenders = [*site.getsitepackages(), *[site.getusersitepackages()] * bool(site.ENABLE_USER_SITE)]
    lines = (f"import site; site.addsitedir({folder!a})\n" for folder in lenders)
    (packages / "borrowed.pth").write_text("".join(lines), encoding="ascii")

    binding = project.packages["python"]
    generated = project.folder / "runtime" / project.runtime
    _install(project.native_package, built)
    _install(packages / binding, project.binding("python") / binding)
    _install(packages / project.runtime, implementation, generated)


def _install(destination: Path, *sources: Path) -> None:
    """A program that is running keeps the files that it has open, since none is overwritten."""
    shutil.rmtree(destination, ignore_errors=True)
    for source in sources:
        shutil.copytree(
            source, destination, ignore=_SKIPPED, copy_function=shutil.copyfile, dirs_exist_ok=True
        )
        for folder in (destination, *(each for each in destination.rglob("*") if each.is_dir())):
            folder.chmod(0o755)
