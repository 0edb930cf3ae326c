"""A relocatable Python that holds the runtime, for a package that must not need one installed."""

from __future__ import annotations

import json
import os
import re
import shutil
import sysconfig
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mxloom_toolchain import distributions, layout
from mxloom_toolchain.archives import write_tarball
from mxloom_toolchain.command import Command
from mxloom_toolchain.conda import Packages
from mxloom_toolchain.progress import working
from mxloom_toolchain.project import Project

# mxloom's runtime imports most of these by name. CuPy, mpi4py and ONNX Runtime are left out.
_OWN_DISTRIBUTIONS = (
    "onnx",
    "opencv-python-headless",
    "pyarrow",
    "requests",
    "safetensors",
    "scipy",
)
_OWN_IMPORTS = (
    "cv2",
    "onnx",
    "pyarrow.csv",
    "requests",
    "safetensors.numpy",
    "scipy.sparse",
    "scipy.special",
)
_UNUSED_BY_ANY = ("numpy/*/tests/*", "numpy/tests/*", "numpy/*/include/*")
_UNUSED_OF_SCIPY = (
    *("cluster", "fft", "fftpack", "integrate", "interpolate", "io", "ndimage", "odr", "optimize"),
    *("signal", "spatial", "stats"),
)
_UNUSED_BY_OWN = (
    *("*/tests/*", "*/include/*", "*.pyi", "*.pyx", "*.pxd", "*.pxi", "*.a", "cv2/data/*.xml"),
    *("onnx/backend/*", "onnx/reference/*", "onnx/test/*", "onnx/*.cc", "onnx/*.h"),
    *("pyarrow/*flight*", "pyarrow/src/*", "pyarrow/libarrow_python*.so"),
    *(f"scipy/{name}/*" for name in _UNUSED_OF_SCIPY),
)
_UNUSED_STANDARD_MODULES = (
    *("__pycache__", "site-packages", "config-3*", "ensurepip", "idlelib", "lib2to3", "pydoc_data"),
    *("test", "_test*", "tkinter", "_tkinter*", "turtle*", "curses", "_curses*", "readline.*"),
    *("sqlite3", "_sqlite3*", "_crypt.*", "nis.*", "_uuid.*"),
    # A second OpenSSL in the process could take the place of the one that the host's TLS uses.
    *("_hashlib.*", "_ssl.*"),
)


@dataclass
class PrivatePython:
    """Each form of it is made on first use, and shared by the packages that are made together."""

    project: Project
    scratch: Path

    @property
    def library(self) -> str:
        """The C library's path under the prefix."""
        name = self.project.name
        return (
            f"lib/python{sysconfig.get_python_version()}/site-packages/{name}_native/lib{name}.so"
        )

    @cached_property
    def prefix(self) -> Path:
        prefix = self.scratch / f"{self.project.name}-runtime"
        with working("Assembling the runtime"):
            _assemble(self.project, prefix)
        return prefix

    @cached_property
    def tarball(self) -> Path:
        folders = {folder.name: folder for folder in sorted(self.prefix.iterdir())}
        return write_tarball(self.scratch / "runtime.tar.gz", folders)


def _assemble(project: Project, prefix: Path) -> None:
    """Fills a new folder, in the layout in which the C library looks for its interpreter."""
    native = project.library().parent
    version = sysconfig.get_python_version()
    source = _fetched_python(version)
    python = f"python{version}"
    standard = Path("lib", python)
    ignored = shutil.ignore_patterns(*_UNUSED_STANDARD_MODULES)
    shutil.copytree(source / standard, prefix / standard, ignore=ignored)
    libpython = Path("lib", f"lib{python}.so.1.0")
    extensions = [file.relative_to(prefix) for file in (prefix / standard).rglob("*.so")]
    libraries = {libpython, *_needed_libraries(source, [libpython, *extensions])}
    for library in libraries:
        shutil.copyfile(source / library, prefix / library)
    _copy_licences(source, libraries, prefix / "licenses")
    # Python finds its modules from this file's place, and never runs it.
    (prefix / "bin").mkdir()
    (prefix / "bin" / python).write_text("Marks the prefix of the embedded Python.\n")

    packages = prefix / standard / "site-packages"
    ignored = shutil.ignore_patterns("__pycache__", "include")
    shutil.copytree(native, packages / f"{project.name}_native", ignore=ignored)
    imports = _copy_implementation(project, packages)
    interpreter = source / "bin" / python
    # Copying changes the files' times, and a deployed folder may be read-only.
    unchecked = ("--invalidation-mode=unchecked-hash", "-s", str(prefix))
    _run(interpreter, "-I", "-m", "compileall", "-q", "-j0", *unchecked, prefix / standard)
    check = f"import sys; sys.path[:0] = sys.argv[1:]; import {', '.join(imports)}"
    _run(interpreter, "-ISB", "-c", check, packages)


def _fetched_python(version: str) -> Path:
    """conda-forge's build is relocatable, and runs on older systems than a local one may."""
    return Packages(f"python{version}", (f"python {version}.*",)).install()


def _needed_libraries(prefix: Path, files: Iterable[Path]) -> set[Path]:
    listing = _run("ldd", *(prefix / file for file in files))
    found = (Path(os.path.normpath(each)) for each in re.findall(r"=> (/.*) \(0x", listing))
    return {each.relative_to(prefix) for each in found if each.is_relative_to(prefix)}


def _copy_licences(prefix: Path, libraries: set[Path], folder: Path) -> None:
    for file in (prefix / "conda-meta").glob("*.json"):
        record = json.loads(file.read_bytes())
        texts = Path(record["extracted_package_dir"], "info", "licenses")
        if libraries & set(map(Path, record["files"])) and texts.is_dir():
            shutil.copytree(texts, folder / record["name"])


def _copy_implementation(project: Project, folder: Path) -> list[str]:
    """Copies it with what it depends on, and returns the modules that must now be importable."""
    if project.is_own:
        source = layout.package(project.runtime)
    else:
        source = project.native_package.with_name(project.runtime)
    shutil.copytree(source, folder / project.runtime, ignore=shutil.ignore_patterns("__pycache__"))
    is_mxloom = project.runtime == Project.own().runtime
    names = _OWN_DISTRIBUTIONS if is_mxloom else distributions.required_by(project)
    for path in distributions.carried_by(project):
        for name, original in distributions.files_under(path).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, folder / name)
    unused = _UNUSED_BY_ANY + _UNUSED_BY_OWN * is_mxloom
    for distribution in distributions.with_requirements(["cffi", "numpy", *names]):
        for file in distributions.files_of(distribution, unused):
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file.locate(), folder / file)
    imports = _OWN_IMPORTS if is_mxloom else project.distribution.wraps
    return ["_cffi_backend", f"{project.runtime}.generated.exports", *imports]


def _run(*argv: str | Path) -> str:
    return Command(tuple(map(str, argv)), dict(os.environ)).check()
