"""Builds another library into a Python environment of its own, in which its C library lives."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
import venv
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from mxloom_toolchain import cache, kernels, native
from mxloom_toolchain.borrowing import lend_packages, search_path, site_packages
from mxloom_toolchain.errors import BuildError
from mxloom_toolchain.project import Project

_SKIPPED = shutil.ignore_patterns("__pycache__")


def build(project: Project, spec: Path, implementation: Path | None) -> None:
    """The new environment reuses the packages of the one that mxloom runs in."""
    venv.create(project.environment, symlinks=True)
    lend_packages(project.environment, _other_folders(project))
    project.spec.unlink(missing_ok=True)
    project.spec.symlink_to(os.path.relpath(spec.resolve(), project.spec.parent.resolve()))
    install(project, implementation)


def install(project: Project, implementation: Path | None) -> None:
    """Fills the environment from the generated files as they now are."""
    sources = project.binding("c")
    library = cache.ensure(
        f"builds/c/{project.name}-{_key(sources)}",
        f"Building lib{project.name}.so",
        lambda folder: native.build(sources, folder, project.name),
    )
    built = [library, *(_kernels(project, implementation) if implementation else ())]
    packages, binding = site_packages(project.environment), project.packages["python"]
    generated = project.folder / "runtime" / project.runtime
    _install(project.native_package, *built)
    _install(packages / binding, project.binding("python") / binding)
    extras, own = packages / binding / "_extras", Project.own()
    if project.runtime == own.runtime and not extras.exists():
        # A modified copy of mxloom needs the part of its Python package that is not generated.
        _install(extras, own.binding("python") / own.packages["python"] / "_extras")
    _install(packages / project.runtime, *filter(None, [implementation]), generated)
    (packages / project.runtime / "__init__.py").touch()


def _other_folders(project: Project) -> list[Path]:
    """Where the wrapped packages are, since an embedded Python ignores PYTHONPATH."""
    found = (find_spec(name) for name in project.distribution.wraps)
    files = [Path(each.origin) for each in found if each and each.origin and each.has_location]
    folders = [file.parents[file.stem == "__init__"] for file in files]
    return [*map(Path, search_path() if folders else ()), *folders]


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

    entry = f"builds/c/kernels-{_key(written, generated)}-{metadata.version('numpy')}"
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
