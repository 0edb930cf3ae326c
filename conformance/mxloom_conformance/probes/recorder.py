"""Records the probes: `python -m mxloom_conformance.probes.recorder [PATTERN...]`.

It records those that have no recording, and those whose names match a pattern such as `Conv*`.
"""

from __future__ import annotations

import contextlib
import fnmatch
import itertools
import sys
import tempfile
from pathlib import Path
from typing import Any

from mxloom_conformance import targets
from mxloom_conformance.checker import Checker
from mxloom_conformance.packing import as_line
from mxloom_conformance.probes import PROBES
from mxloom_conformance.probes.notes import RECORD, Notes, load_recorded
from mxloom_conformance.probes.registry import Probe
from mxloom_conformance.protocol.process import DriverError
from mxloom_conformance.protocol.session import MismatchError, MissingCapabilityError, Session

_LONGEST_COMPLAINT = 400


def _take(session: Session, probe: Probe, recorded: list[Any] | None) -> list[Any]:
    session.reset()
    with tempfile.TemporaryDirectory(prefix="mxloom-") as folder:
        notes = Notes(Checker(session, Path(folder)), recorded)
        notes.take(probe.observe)
    return notes.seen


def record(probe: Probe, mxnet: Session, mxloom: Session) -> list[Any] | None:
    """None, with a complaint, unless the source repeats its results and mxloom gives them too."""
    source = "mxloom" if probe.own else "MXNet"
    stage = f"on {source}"
    try:
        seen = _take(mxloom if probe.own else mxnet, probe, None)
        as_line(seen)
        stage = f"when {source} repeats it"
        _take(mxloom if probe.own else mxnet, probe, seen)
        stage = "on mxloom"
        _take(mxloom, probe, seen)
    except (MismatchError, DriverError, MissingCapabilityError, LookupError, TypeError) as error:
        text = " ".join(repr(error).split())
        half = _LONGEST_COMPLAINT // 2
        short = text if len(text) < _LONGEST_COMPLAINT else f"{text[:half]} ... {text[-half:]}"
        print(f"'{probe.name}' fails {stage}: {short}", file=sys.stderr, flush=True)
        return None
    return seen


def main(patterns: list[str]) -> int:
    recorded: dict[str, Any] = dict(load_recorded())
    target = targets.mxnet()
    with (
        contextlib.closing(Session(target.command(), timeout=30)) as mxnet,
        contextlib.closing(Session(targets.binding("python").command(), timeout=30)) as mxloom,
    ):
        mxnet.absent = target.absent
        for name, probe in PROBES.items():
            if name not in recorded or any(fnmatch.fnmatch(name, each) for each in patterns):
                recorded[name] = record(probe, mxnet, mxloom)
    by_family = sorted(PROBES.values(), key=lambda probe: probe.family)
    for family, probes in itertools.groupby(by_family, lambda probe: probe.family):
        lines = (
            as_line([p.name, *recorded[p.name]]) for p in probes if recorded[p.name] is not None
        )
        (RECORD / f"{family}.jsonl").write_text("".join(lines), encoding="utf-8")
    return int(None in recorded.values())


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
