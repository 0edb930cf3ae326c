"""What the toolchain needs to know to build and package a generated library."""

from __future__ import annotations

import json
from collections.abc import Iterator

from mxloom_generator.model import Library
from mxloom_generator.rendering import MARKER, OutputFile, first_sentence


def render(library: Library) -> Iterator[OutputFile]:
    manifest: dict[str, object] = {
        "comment": MARKER,
        "name": library.name,
        "version": library.version,
        "runtime": library.runtime,
        "packages": dict(library.packages),
    }
    if not library.idioms:
        manifest["checksum"] = library.checksum
        manifest["distribution"] = {
            "summary": first_sentence(library.doc),
            "license": library.license,
            "authors": library.authors,
            "wraps": library.wraps,
            "requires": library.requires,
        }
    yield OutputFile("bindings/library.json", json.dumps(manifest, indent=2) + "\n")
