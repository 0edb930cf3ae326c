"""Starts and stops the profiler, and reports what it collected."""

from __future__ import annotations

import atexit
import json
import os
import tempfile
from pathlib import Path
from typing import Any

from mxloom._extras.profiling.log import Statistics, log

__all__ = [
    "dump",
    "dump_profile",
    "dumps",
    "pause",
    "profiler_set_config",
    "profiler_set_state",
    "resume",
    "set_config",
    "set_state",
]

_settings: dict[str, Any] = {
    "filename": "profile.json",
    **dict.fromkeys(("profile_all", "continuous_dump", "aggregate_stats"), False),
    **dict.fromkeys(("profile_symbolic", "profile_imperative"), True),
    **dict.fromkeys(("profile_memory", "profile_api"), False),
    "dump_period": 1.0,
    "profile_process": "worker",
}
_COLUMNS = ("Count", "Total", "Min", "Max", "Avg")


def set_config(**kwargs: Any) -> None:
    """Sets `filename` and MXNet's other options.

    Operators are timed unless `profile_symbolic`, `profile_imperative` and `profile_all` are all
    off. With `continuous_dump`, stopping the profiler writes the file too. Statistics are always
    kept; memory and API calls are not traced.
    """
    for unknown in sorted(kwargs.keys() - _settings.keys()):
        raise TypeError(f"the profiler has no option '{unknown}'; it has {', '.join(_settings)}")
    _settings.update(kwargs)
    kinds = ("profile_all", "profile_symbolic", "profile_imperative")
    log.times_operators = any(_settings[kind] for kind in kinds)
    log.switch()


def profiler_set_config(mode: str = "symbolic", filename: str = "profile.json") -> None:
    set_config(profile_symbolic=True, profile_imperative=mode == "all", filename=filename)


def set_state(state: str = "stop", profile_process: str = "worker") -> None:
    """Starts the profiler with `run`, and stops it with `stop`."""
    if state not in ("run", "stop"):
        raise ValueError(f"the state is 'run' or 'stop', not {state!r}")
    was_running = log.is_running
    log.switch(running=state == "run", paused=False)
    if was_running and state == "stop" and _settings["continuous_dump"]:
        dump(finished=False)


def profiler_set_state(state: str = "stop") -> None:
    set_state(state)


def pause(profile_process: str = "worker") -> None:
    log.switch(paused=True)


def resume(profile_process: str = "worker") -> None:
    log.switch(paused=False)


def dump(finished: bool = True, profile_process: str = "worker") -> None:
    """Writes all events so far. With `finished` it stops the profiler, and forgets them."""
    if finished:
        log.switch(running=False)
    path = Path(_settings["filename"])
    with log.lock, tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        log.gather_operators()
        partial = Path(scratch, path.name)
        events = ",\n".join(log.events)
        partial.write_text(f'{{"displayTimeUnit": "ms", "traceEvents": [\n{events}\n]}}\n')
        partial.replace(path)
        if finished:
            log.events.clear()


def dump_profile() -> None:
    dump()


def _sorted(statistics: Statistics, column: str, ascending: bool) -> dict[str, Any]:
    def rows(table: dict[str, list[float]]) -> dict[str, Any]:
        found = {n: dict(zip(_COLUMNS, (*v, v[1] / v[0]), strict=True)) for n, v in table.items()}
        return dict(sorted(found.items(), key=lambda row: row[1][column], reverse=not ascending))

    return {category: rows(table) for category, table in statistics.items()}


def dumps(
    reset: bool = False, format: str = "table", sort_by: str = "total", ascending: bool = False
) -> str:
    """The count and the times in milliseconds of each operator and task, as `table` or `json`."""
    if format not in ("table", "json") or sort_by.capitalize() not in _COLUMNS:
        raise ValueError(f"the format is table or json, sorted by {', '.join(_COLUMNS).lower()}")
    with log.lock:
        log.gather_operators()
        times, counters = (
            _sorted(each, sort_by.capitalize(), ascending) for each in (log.times, log.counters)
        )
        if reset:
            log.times.clear()
            log.counters.clear()
    if format == "json":
        return json.dumps({"Time": times, "Memory": counters, "Unit": {"Time": "ms"}}, indent=2)
    lines = ["Profile Statistics. Times are in milliseconds."]
    for category, rows in (*times.items(), *counters.items()):
        lines += ["", f"{category:<40}" + "".join(f"{column:>14}" for column in _COLUMNS)]
        for name, row in rows.items():
            figures = "".join(f"{row[column]:>14.4f}" for column in _COLUMNS[1:])
            lines.append(f"{name:<40}{row['Count']:>14}{figures}")
    return "\n".join(lines) + "\n"


@atexit.register
def _dump_if_running(process: int = os.getpid()) -> None:
    if log.is_running and os.getpid() == process:
        dump()
