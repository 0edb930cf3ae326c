"""Compiles the generated C sources into a package that holds the library and its headers.

The wheel's build hook runs this, so it imports only cffi and the standard library.
"""

from __future__ import annotations

import contextlib
import io
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cffi

from mxloom_toolchain.errors import BuildError

FLAGS = ("-std=gnu11", "-fPIC", "-pthread", "-fvisibility=hidden", "-Wall", "-Wextra")
_LIBRARY_FOLDERS = ("core", "support", "shims")
_OWN_START_LOCK = "mxl_start_lock"
"""The type object that cffi's start-up lock uses in place of `PyCapsule_Type`.

cffi locks a field of that type while it starts Python, and under 3.11 aborts if the host has ever
looked up an attribute of a capsule. The engine starts Python itself, so any type will do.
"""


def build(sources: Path, package: Path, name: str, flags: Sequence[str] = ()) -> None:
    """Fill the folder `package` from `sources`, the C target's output, for this Python."""
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        raise BuildError(
            f"{sys.executable} is a free-threaded Python, and {name} relies on the GIL. "
            "Use a standard build of Python."
        )
    python_headers = Path(sysconfig.get_path("include"))
    if not (python_headers / "Python.h").exists():
        raise BuildError(
            f"{python_headers}/Python.h is missing. Install this Python's headers "
            "(on Debian, python3-dev), or run `make install`, which fetches a complete Python."
        )
    package.mkdir(parents=True, exist_ok=True)
    common = [*FLAGS, *flags, f"-I{sources / 'include'}", f"-I{sources / 'core'}"]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        engine_source = Path(scratch, "engine.c")
        _write_engine(sources / "engine", name, engine_source)
        engine_flags = [*common, "-O2", "-shared", "-isystem", str(python_headers)]
        engine_flags.append(f"-I{sources / 'engine'}")
        # Starting Python in isolation is outside the limited API, which cffi would choose.
        engine_flags += ["-D_CFFI_NO_LIMITED_API", "-Wno-unused-parameter"]
        engine_flags.append(f"-DPyCapsule_Type={_OWN_START_LOCK}")
        engine = pool.submit(compile_c, engine_flags, [engine_source], package / "engine.so")

        def compile_object(source: Path) -> Path:
            output = Path(scratch, f"{source.parent.name}-{source.stem}.o")
            compile_c([*common, "-O1", "-c", *_python_macros()], [source], output)
            return output

        files = [file for part in _LIBRARY_FOLDERS for file in sorted(sources.glob(f"{part}/*.c"))]
        objects = list(pool.map(compile_object, files))
        # Python keeps pointers into the library, so it must stay loaded.
        link_flags = ["-shared", f"-Wl,-soname,lib{name}.so,-z,nodelete,--no-as-needed", "-ldl"]
        compile_c([*common, *link_flags], objects, package / f"lib{name}.so")
        engine.result()
    shutil.copytree(sources / "include", package / "include", dirs_exist_ok=True)
    shutil.copyfile(sources / "engine" / "package.py", package / "__init__.py")
    (package / "py.typed").touch()


def _python_macros() -> list[str]:
    macros = {
        "PYTHON_VERSION": sysconfig.get_python_version(),
        "PYTHON_ABI_VERSION": sysconfig.get_python_version() + sys.abiflags,
        "PYTHON_MULTIARCH": sysconfig.get_config_var("MULTIARCH") or "",
    }
    return ["-D_GNU_SOURCE", *(f'-D{macro}="{value}"' for macro, value in macros.items())]


def _write_engine(folder: Path, name: str, output: Path) -> None:
    ffi = cffi.FFI()
    ffi.cdef((folder / "declarations.h").read_text("utf-8"))
    ffi.embedding_init_code((folder / "attach.py").read_text("utf-8"))
    source = (folder / "engine.c").read_text("utf-8")
    ffi.set_source(f"_{name}_engine", f"{source}\nPyTypeObject {_OWN_START_LOCK};\n")
    with contextlib.redirect_stdout(io.StringIO()):
        ffi.emit_c_code(str(output))


def compile_c(flags: Sequence[str], inputs: Sequence[Path], output: Path) -> None:
    compiler = shlex.split(os.environ.get("CC") or "cc")
    command = [*compiler, *flags, *shlex.split(os.environ.get("CFLAGS", ""))]
    command += [*map(str, inputs), "-o", str(output)]
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise BuildError(f"cannot run the C compiler '{compiler[0]}': {error.strerror}") from error
    if done.returncode:
        raise BuildError(f"{shlex.join(command)} failed:\n{done.stderr}")
    sys.stderr.write(done.stderr)
