"""Lets a virtual environment use the packages of the Python that is running."""

from __future__ import annotations

import os
import site
import sysconfig
from collections.abc import Iterable
from pathlib import Path


def site_packages(environment: Path) -> Path:
    base = str(environment)
    return Path(sysconfig.get_path("purelib", "venv", {"base": base, "platbase": base}))


def search_path() -> list[str]:
    """The folders of the user's PYTHONPATH, which the `mxloom` command starts without."""
    setting = os.environ.get("_MXLOOM_PYTHONPATH") or os.environ.get("PYTHONPATH", "")
    return [str(Path(each).absolute()) for each in setting.split(os.pathsep) if each]


def lend_packages(environment: Path, others: Iterable[Path] = ()) -> None:
    """Like venv's `--system-site-packages`, but also works from inside another environment."""
    own = [*site.getsitepackages(), *[site.getusersitepackages()] * bool(site.ENABLE_USER_SITE)]
    lenders = [*(folder for folder in dict.fromkeys(map(str, others)) if folder not in own), *own]
    lines = (f"import site; site.addsitedir({folder!a})\n" for folder in lenders)
    (site_packages(environment) / "borrowed.pth").write_text("".join(lines), encoding="ascii")
