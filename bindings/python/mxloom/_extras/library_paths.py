"""Where mxloom's own C library and headers are."""

from __future__ import annotations

from pathlib import Path

from mxloom._support import library

__all__ = ["find_include_path", "find_lib_path"]


def find_lib_path() -> list[str]:
    """The file of the library that is loaded."""
    return [library._library._name]


def find_include_path() -> str:
    return str(Path(find_lib_path()[0]).with_name("include"))
