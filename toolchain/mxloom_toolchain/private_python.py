"""A relocatable Python that holds the runtime, for a package that must not need one installed."""

from __future__ import annotations

import importlib.metadata
import json
import os
import re
import shutil
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from mxloom_toolchain import layout
from mxloom_toolchain.command import Command
from mxloom_toolchain.conda import Packages
from mxloom_toolchain.errors import ToolchainError

_DISTRIBUTIONS = (
    *("cffi", "numpy", "opencv-python-headless", "pyarrow", "scipy"),
    *("requests", "certifi", "charset-normalizer", "idna", "urllib3"),
)
_IMPORTS = "import _cffi_backend, cv2, pyarrow.csv, requests, scipy.sparse, scipy.special"
_UNUSED_FOLDERS = {"__pycache__", "include", "tests"}
_UNUSED_STANDARD_MODULES = (
    *("__pycache__", "site-packages", "config-3*", "ensurepip", "idlelib", "lib2to3", "pydoc_data"),
    *("test", "_test*", "tkinter", "_tkinter*", "turtle*", "curses", "_curses*", "readline.*"),
    *("sqlite3", "_sqlite3*", "_crypt.*", "nis.*", "_uuid.*"),
    # A second OpenSSL in the process could take the place of the one that the host's TLS uses.
    *("_hashlib.*", "_ssl.*"),
)


def assemble(prefix: Path) -> None:
    """Fills a new folder, in the layout in which the C library looks for its interpreter."""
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
    _copy_packages(packages)
    interpreter = source / "bin" / python
    # Copying changes the files' times, and a deployed folder may be read-only.
    unchecked = ("--invalidation-mode=unchecked-hash", "-s", str(prefix))
    _run(interpreter, "-I", "-m", "compileall", "-q", "-j0", *unchecked, prefix / standard)
    _run(interpreter, "-IB", "-c", f"import sys; sys.path[:0] = sys.argv[1:]; {_IMPORTS}", packages)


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


def _copy_packages(folder: Path) -> None:
    ignored = shutil.ignore_patterns(*_UNUSED_FOLDERS)
    shutil.copytree(layout.package("mxloom_runtime"), folder / "mxloom_runtime", ignore=ignored)
    shutil.copytree(layout.library().parent, folder / "mxloom_native", ignore=ignored)
    for name in _DISTRIBUTIONS:
        try:
            files = importlib.metadata.files(name)
        except importlib.metadata.PackageNotFoundError:
            files = None
        if not files:
            raise ToolchainError(f"a self-contained package needs {name}, installed by pip")
        for file in files:
            if not {"..", *_UNUSED_FOLDERS} & set(file.parts):
                (folder / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file.locate(), folder / file)


def _run(*argv: str | Path) -> str:
    return Command(tuple(map(str, argv)), dict(os.environ)).check()
