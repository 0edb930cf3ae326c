"""A program's own entries in a profile, and the reports, on a clock that the test sets."""

import json
import subprocess
import sys
import threading
import time

import pytest

import mxloom as mx

profiler = mx.profiler


@pytest.fixture
def trace(tmp_path):
    path = tmp_path / "trace.json"
    profiler.set_config(filename=str(path), profile_all=False)
    profiler.dump()
    profiler.dumps(reset=True)
    profiler.set_state("run")
    yield lambda: json.loads(path.read_text())["traceEvents"]
    profiler.set_config(continuous_dump=False, profile_symbolic=True, profile_imperative=True)
    profiler.dumps(reset=True)
    profiler.dump()
    profiler.dumps(reset=True)
    profiler.set_config(continuous_dump=False, profile_symbolic=True, profile_imperative=True)


@pytest.fixture
def last(monkeypatch):
    def run(span, start, milliseconds):
        with monkeypatch.context() as patch:
            patch.setattr(time, "monotonic_ns", lambda: start * 10**6)
            span.start()
            patch.setattr(time, "monotonic_ns", lambda: (start + milliseconds) * 10**6)
            span.stop()
            span.stop()

    return run


def test_spans_counters_and_markers_become_events(trace, last):
    domain = profiler.Domain("mine")
    for span in (domain.new_task("task"), domain.new_frame("frame"), profiler.Event("once")):
        last(span, 3, 2)
    counter = domain.new_counter("count", 5)
    counter.increment()
    counter.decrement()
    counter += 4
    counter -= 2
    domain.new_counter("zero").increment(3)
    marker = domain.new_marker("mark")
    marker.mark()
    for scope in ("global", "thread"):
        marker.mark(scope)
    profiler.pause()
    marker.mark(), counter.increment(), last(domain.new_task("unseen"), 0, 1)
    profiler.resume()
    counter.increment()
    profiler.dump()
    spans, others = trace()[:3], trace()[3:]
    assert [(e["ph"], e["cat"], e["name"], e["ts"], e["dur"]) for e in spans] == [
        ("X", category, name, 3000, 2000)
        for category, name in (("mine", "task"), ("mine", "frame"), ("event", "once"))
    ]
    counts = [{"count": number} for number in (5, 6, 5, 9, 7)]
    expected = [*counts, {"zero": 3}, "p", "g", "t", {"count": 9}]
    assert [e.get("args") or e["s"] for e in others] == expected
    assert {e["cat"] for e in others} == {str(domain)} and str(marker) == "mark"


def test_statistics_are_sorted_and_reset(trace, last):
    domain = profiler.Domain("mine")
    for name, milliseconds in (("often", 1), ("often", 5), ("long", 4)):
        last(domain.new_task(name), 0, milliseconds)
    domain.new_counter("count", 2)

    def report(**settings):
        return json.loads(profiler.dumps(format="json", **settings))

    assert report()["Time"]["mine"]["often"] == {
        "Count": 2,
        "Total": 6,
        "Min": 1,
        "Max": 5,
        "Avg": 3,
    }
    assert report()["Memory"]["mine"]["count"]["Max"] == 2
    orders = [{}, {"ascending": True}, {"sort_by": "avg"}]
    assert [next(iter(report(**each)["Time"]["mine"])) for each in orders] == [
        *("often", "long", "long")
    ]
    rows = [line.split() for line in profiler.dumps(reset=True).splitlines()[2:4]]
    assert rows == [
        ["mine", "Count", "Total", "Min", "Max", "Avg"],
        ["often", "2", "6.0000", "1.0000", "5.0000", "3.0000"],
    ]
    assert report()["Time"] == report()["Memory"] == {}


@pytest.mark.parametrize("kind", [None, "all", "symbolic", "imperative"])
def test_operators_are_timed_if_asked_for_and_until_it_stops(trace, kind):
    kinds = {f"profile_{each}": each == kind for each in ("all", "symbolic", "imperative")}
    profiler.set_config(continuous_dump=True, **kinds)
    mx.nd.ones(1).cbrt()
    profiler.set_state()
    mx.nd.ones(1).cbrt()
    assert [e["name"] for e in trace()].count("cbrt") == bool(kind)
    profiler.dump_profile()
    assert [e["name"] for e in trace()].count("cbrt") == bool(kind)
    profiler.dump()
    assert trace() == []


def test_wrong_settings_are_refused():
    with pytest.raises(TypeError, match="no option 'file'"):
        profiler.set_config(file="a")
    with pytest.raises(ValueError, match="'run' or 'stop'"):
        profiler.profiler_set_state("go")
    for settings in ({"format": "csv"}, {"sort_by": "name"}):
        with pytest.raises(ValueError, match="table or json"):
            profiler.dumps(**settings)


def test_operators_and_markers_are_on_the_clock_of_the_program(trace):
    start = time.monotonic() * 1e6
    (worker := threading.Thread(target=mx.nd.ones(1).cbrt)).start()
    worker.join()
    profiler.Domain("mine").new_marker("mark").mark()
    stop = time.monotonic() * 1e6
    assert "cbrt" in profiler.dumps()
    profiler.dump()
    operator, marker = (next(e for e in trace() if e["name"] == name) for name in ("cbrt", "mark"))
    assert start < operator["ts"] < operator["ts"] + operator["dur"] < marker["ts"] < stop
    assert operator["tid"] != marker["tid"]


def test_the_early_functions_and_when_a_file_is_written(trace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    profiler.set_config(profile_symbolic=False, profile_imperative=False)
    profiler.profiler_set_config()
    profiler.pause(), profiler.profiler_set_state("run")
    mx.nd.ones(1).cbrt()
    profiler.profiler_set_state()
    profiler.set_config(continuous_dump=True)
    profiler.set_state("stop"), profiler.set_state("run"), profiler.set_state("run")
    assert not (tmp_path / "profile.json").exists()
    profiler.set_state("stop")
    assert "cbrt" in (tmp_path / "profile.json").read_text()
    profiler.profiler_set_config("all", "all.json")
    profiler.set_config(profile_symbolic=False)
    profiler.set_state("run"), mx.nd.ones(1).sqrt(), profiler.set_state("stop")
    assert "sqrt" in (tmp_path / "all.json").read_text()
    profiler.set_config(filename=str(tmp_path / "trace.json"))


def test_a_running_profiler_writes_its_file_at_exit(tmp_path):
    program = "import mxloom as mx; mx.profiler.set_state('run'); mx.nd.ones(1).cbrt()"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert "cbrt" in (tmp_path / "profile.json").read_text()
