"""The rules that hold for every library."""

from __future__ import annotations

from mxloom_generator.model import Rule

FITS = "SPEC-1"
REACHED = "SPEC-2"
RESULTS = "CALL-1"
OBJECTS = "CALL-2"
ERRORS = "CALL-3"
CALLBACKS = "CALL-4"
REFUSALS = "CALL-5"
FILES = "CALL-6"
SURVIVES = "CALL-7"
RELEASES = "CALL-8"

_TITLES = {
    FITS: "The library's results have the spec's types",
    REACHED: "Generated calls reach the library",
    RESULTS: "A result equals the library's",
    OBJECTS: "The same object comes back as the same",
    ERRORS: "An error has the library's kind and message",
    CALLBACKS: "Callbacks get the library's arguments",
    REFUSALS: "A call that breaks the spec is refused",
    FILES: "Calls write the library's files",
    SURVIVES: "No call crashes or hangs the host",
    RELEASES: "Dropped objects are released",
}
BUILT_IN = {id_: Rule(id_, "Every library", title, title) for id_, title in _TITLES.items()}
