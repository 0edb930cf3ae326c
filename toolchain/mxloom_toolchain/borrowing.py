"""Lets a virtual environment use the packages of the Python that is running."""

from __future__ import annotations

import site
import sysconfig
from pathlib import Path


def site_packages(environment: Path) -> Path:
    base = str(environment)
    return Path(sysconfig.get_path("purelib", "venv", {"base": base, "platbase": base}))


def lend_packages(environment: Path) -> None:
    """Like venv's `--system-site-packages`, but also works from inside another environment."""
    lenders = [*site.getsitepackages(), *[site.getusersitepackages()] * bool(site.ENABLE_USER_SITE)]
    lines = (f"import site; site.addsitedir({folder!a})\n" for folder in lenders)
    (site_packages(environment) / "borrowed.pth").write_text("".join(lines), encoding="ascii")
