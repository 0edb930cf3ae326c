"""Where the spec, the bindings and the library are, in a checkout or an installed wheel."""

from __future__ import annotations

import importlib.util
import os
import sys
import sysconfig
from pathlib import Path

from mxloom_toolchain.errors import UnavailableError

_PACKAGE = Path(__file__).resolve().parent
_SHIPPED = _PACKAGE / "share"


def checkout() -> Path | None:
    """The repository that this code runs from. An installed wheel has none."""
    return None if _SHIPPED.is_dir() else _PACKAGE.parents[1]


def spec() -> Path:
    return sources() / "spec"


def binding(language: str) -> Path:
    return sources() / "bindings" / language


def drop_in() -> Path:
    """The folder that makes `import mxnet` give mxloom, once it is on Python's path."""
    return sources() / "drop_in"


def package(name: str) -> Path:
    """The folder of one of mxloom's Python packages, which is not imported."""
    found = importlib.util.find_spec(name)
    if not found or not found.origin:
        raise UnavailableError(f"the package {name} is not installed")
    return Path(found.origin).parent


def driver(language: str) -> Path:
    return sources() / "conformance" / "drivers" / language


def library() -> Path:
    """The C library that MXLOOM_LIBRARY names, or else the installed one."""
    if chosen := os.environ.get("MXLOOM_LIBRARY"):
        if not Path(chosen).is_file():
            raise UnavailableError(f"MXLOOM_LIBRARY is {chosen}, which is not a file")
        return Path(chosen).resolve()
    return _installed() / "libmxloom.so"


def require_libpython() -> None:
    """Bindings other than Python's embed the interpreter, so they need its shared library."""
    name = f"libpython{sysconfig.get_config_var('LDVERSION')}.so"
    folders = ("lib", "lib64", f"lib/{sysconfig.get_config_var('MULTIARCH')}")
    found = any(any(Path(sys.base_prefix, folder).glob(f"{name}*")) for folder in folders)
    if not found and not os.environ.get("MXLOOM_LIBRARY"):
        raise UnavailableError(
            f"the Python in {sys.base_prefix} is linked statically and has no {name}, so it can "
            "run only Python programs. Install that library (conda's libpython, or Debian's "
            f"libpython{sysconfig.get_python_version()}), or install mxloom in a Python that has it"
        )


def headers() -> Path:
    """The folder of mxloom.h: the library's own, if it has one beside it."""
    beside = library().with_name("include")
    return beside if beside.is_dir() else _installed() / "include"


def _installed() -> Path:
    package = importlib.util.find_spec("mxloom_native")
    if not package or not package.origin:
        raise UnavailableError("the C library is not installed: run `pip install .` in a checkout")
    return Path(package.origin).parent


def sources() -> Path:
    """The folder that holds the spec and the bindings."""
    return checkout() or _SHIPPED
