"""Builds another library into a Python environment of its own, in which its C library lives."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
import venv
from pathlib import Path

from mxloom_toolchain import cache, kernels, native
from mxloom_toolchain.borrowing import lend_packages, site_packages
from mxloom_toolchain.errors import BuildError
from mxloom_toolchain.project import Project

_SKIPPED = shutil.ignore_patterns("__pycache__")


def build(project: Project, implementation: Path) -> None:
    """The new environment reuses the packages of the one that mxloom runs in."""
    sources = project.binding("c")
    library = cache.ensure(
        f"builds/c/{project.name}-{_key(sources)}",
        f"Building lib{project.name}.so",
        lambda folder: native.build(sources, folder, project.name),
    )
    built = [library, *_kernels(project, implementation)]
    venv.create(project.environment, symlinks=True)
    lend_packages(project.environment)

    packages, binding = site_packages(project.environment), project.packages["python"]
    generated = project.folder / "runtime" / project.runtime
    _install(project.native_package, *built)
    _install(packages / binding, project.binding("python") / binding)
    extras, own = packages / binding / "_extras", Project.own()
    if project.runtime == own.runtime and not extras.exists():
        # A modified copy of mxloom needs the part of its Python package that is not generated.
        _install(extras, own.binding("python") / own.packages["python"] / "_extras")
    _install(packages / project.runtime, implementation, generated)


def _key(*sources: Path) -> str:
    settings = (os.environ.get(name, "") for name in ("CC", "CFLAGS"))
    builders = (Path(str(module.__file__)) for module in (native, kernels))
    return cache.content_key(*sources, *builders, *settings, sys.version, sys.base_prefix)


def _kernels(project: Project, implementation: Path) -> list[Path]:
    """The folders of kernel sources. Only a modified copy of mxloom itself has any."""
    written, generated = implementation.with_name("native"), project.folder / "runtime" / "native"
    if not generated.is_dir() or project.runtime != Project.own().runtime:
        return []
    if not (written / "module.c").is_file():
        raise BuildError(f"the kernels' sources are not in {written}: build from a checkout")

    def make(folder: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            _install(Path(scratch, "native"), written, generated)
            kernels.build(Path(scratch, "native"), folder)

    entry = f"builds/c/kernels-{_key(written, generated)}"
    return [cache.ensure(entry, "Building the kernels", make)]


def _install(destination: Path, *sources: Path) -> None:
    """Deletes and then copies, so that a running program's open files are not overwritten."""
    shutil.rmtree(destination, ignore_errors=True)
    for source in sources:
        shutil.copytree(
            source, destination, ignore=_SKIPPED, copy_function=shutil.copyfile, dirs_exist_ok=True
        )
        for folder in (destination, *(each for each in destination.rglob("*") if each.is_dir())):
            folder.chmod(0o755)
