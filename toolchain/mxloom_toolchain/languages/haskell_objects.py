"""Lets a Haskell build start from the compiled modules of the most similar earlier one."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from mxloom_toolchain import cache

_RECORD = "modules.json"


def reuse(sources: Path, build: Path, settings: str, builds: Path) -> None:
    """Fill `build/objects` with the modules of `builds` whose source and `settings` match.

    GHC itself recompiles those that depend on something that did change. It must run in `build`
    with `-isrc -outputdir objects`, since to it another path is another flag.
    """
    if (build / _RECORD).exists():
        return
    (build / "src").symlink_to(sources.absolute())
    digests = {
        file.relative_to(sources).with_suffix("").as_posix(): cache.content_key(settings, file)
        for file in sources.rglob("*.hs")
    }
    (build / _RECORD).write_text(json.dumps(digests), encoding="utf-8")
    earlier, modules = max(
        _unchanged(builds, digests),
        key=lambda found: (len(found[1]), found[0].stat().st_mtime),
        default=(build, []),
    )
    for module in modules:
        (build / "objects" / module).parent.mkdir(parents=True, exist_ok=True)
        for name in (f"objects/{module}.hi", f"objects/{module}.o"):
            if (earlier / name).exists():
                # A copy is newer than its source, which is how GHC knows that it is current.
                shutil.copyfile(earlier / name, build / name)


def _unchanged(builds: Path, digests: dict[str, str]) -> Iterator[tuple[Path, list[str]]]:
    for record in builds.glob(f"*/{_RECORD}"):
        if cache.finished(str(record.parent)):
            known = json.loads(record.read_text(encoding="utf-8"))
            yield record.parent, [name for name in digests if known.get(name) == digests[name]]
