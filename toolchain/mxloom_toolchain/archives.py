"""Reproducible tarballs: the same files give the same bytes."""

from __future__ import annotations

import gzip
import tarfile
from collections.abc import Mapping
from pathlib import Path

_EPOCH = 1_700_000_000


def write_tarball(file: Path, folders: Mapping[str, Path]) -> Path:
    """Holds each folder under its key."""
    with (
        gzip.GzipFile(file, "wb", compresslevel=6, mtime=0) as packed,
        tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as archive,
    ):
        for name, folder in folders.items():
            archive.add(folder, name, filter=_anonymous)
    return file


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.mtime, member.mode = _EPOCH, 0o755 if member.isdir() else 0o644
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member
