"""Packs a built library as a wheel: the Python binding, the C library and the implementation."""

from __future__ import annotations

import base64
import csv
import hashlib
import io
import re
import sys
import sysconfig
import zipfile
from pathlib import Path

from mxloom_toolchain import distributions
from mxloom_toolchain.errors import ToolchainError
from mxloom_toolchain.project import Project

_ALWAYS_REQUIRED = ("cffi>=1.17", "numpy>=1.23.5,<3")
_FILE_MODE = 0o100644 << 16


def write_wheel(project: Project, folder: Path) -> Path:
    if project.is_own:
        raise ToolchainError("mxloom's own wheel is made by `pip wheel .` in a checkout")
    package, installed = project.packages["python"], project.library().parents[1]
    own = (installed / name for name in (package, project.runtime, project.native_package.name))
    files = {
        name: file.read_bytes()
        for path in (*own, *distributions.carried_by(project))
        for name, file in distributions.files_under(path).items()
    }
    python = f"cp{sys.version_info.major}{sys.version_info.minor}"
    tag = f"{python}-{python}{sys.abiflags}-{re.sub(r'[-.]', '_', sysconfig.get_platform())}"
    info = f"{package}-{project.version}.dist-info"
    files[f"{info}/METADATA"] = _metadata(project).encode()
    files[f"{info}/WHEEL"] = (
        f"Wheel-Version: 1.0\nGenerator: mxloom\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    )
    if (licence := project.folder / "LICENSE").is_file():
        files[f"{info}/licenses/LICENSE"] = licence.read_bytes()
    files[f"{info}/RECORD"] = _record(files, f"{info}/RECORD")
    wheel = folder / f"{package}-{project.version}-{tag}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)  # Its date is fixed, so the wheel is reproducible.
            entry.external_attr = _FILE_MODE
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel


def _metadata(project: Project) -> str:
    described = project.distribution
    required = (*_ALWAYS_REQUIRED, *distributions.required_by(project))
    fields = [
        ("Metadata-Version", "2.4"),
        ("Name", project.packages["python"]),
        ("Version", project.version),
        ("Summary", described.summary),
        ("Author", described.authors),
        ("License-Expression", described.license),
        *(("Requires-Dist", requirement) for requirement in required),
    ]
    return "".join(f"{name}: {value}\n" for name, value in fields if value)


def _record(files: dict[str, bytes], own_name: str) -> bytes:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        rows.writerow((name, f"sha256={digest}", len(data)))
    rows.writerow((own_name, "", ""))
    return text.getvalue().encode()
