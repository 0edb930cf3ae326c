"""Builds `libmxnet.so`, and puts it under a program in place of MXNet's own.

The wheel's build hook runs this, so it imports only cffi and the standard library.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from mxloom_toolchain import native
from mxloom_toolchain.errors import BuildError

# It has a folder of its own, so that a search path with it finds nothing else.
_IN_PACKAGE = Path("libmxnet", "libmxnet.so")


def build(bindings: Path, package: Path) -> None:
    """Adds the library to `package`, which holds libmxloom.so."""
    sources, library = bindings / "libmxnet", package / _IN_PACKAGE
    library.parent.mkdir(parents=True, exist_ok=True)
    flags = [*native.FLAGS, "-O1", "-D_GNU_SOURCE", f"-I{bindings / 'c' / 'include'}", "-shared"]
    # Each thread's last error has a destructor in the library, so it must stay loaded.
    flags += [f"-Wl,-soname,{library.name},-z,nodelete,--no-as-needed", "-ldl"]
    native.compile_c(flags, sorted(sources.glob("*.c")), library)
    shutil.copyfile(sources / "guest.py", library.with_name("guest.py"))


def path() -> Path:
    package = find_spec("mxloom_native")
    library = Path(package.origin).parent / _IN_PACKAGE if package and package.origin else None
    if not library or not library.exists():
        raise BuildError("this installation of mxloom has no libmxnet.so; install mxloom again")
    return library


def in_place_of_mxnet(environment: Mapping[str, str]) -> dict[str, str]:
    """The environment in which a program gets this library, however it looks for MXNet's."""
    library = path()

    def ahead(variable: str, entry: Path) -> str:
        return os.pathsep.join(filter(None, (str(entry), environment.get(variable))))

    settings = {
        "MXNET_LIBRARY_PATH": str(library),
        "LD_LIBRARY_PATH": ahead("LD_LIBRARY_PATH", library.parent),
    }
    # Only a preloaded library wins over a program's own RPATH. The list is split at spaces.
    if " " not in str(library):
        settings["LD_PRELOAD"] = ahead("LD_PRELOAD", library)
    return {**environment, **settings}
