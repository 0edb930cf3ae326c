"""A report leads with what is wrong, and points at the element."""

import dataclasses
import io
import re

import numpy as np
import pytest
from rich.console import Console

from mxloom_conformance import runner
from mxloom_conformance.differences import first_difference
from mxloom_conformance.profiles import PROFILES
from mxloom_conformance.reports import files
from mxloom_conformance.reports.summary import Report
from mxloom_conformance.reports.terminal import print_report
from mxloom_conformance.results import Failure, Result
from mxloom_conformance.scenarios import Scenario

NAN, INF = np.nan, np.inf


@pytest.mark.parametrize(
    ("actual", "expected", "said"),
    [
        (
            np.array([[1, 2.05], [3, 9], [7, 6]]),
            np.array([[1.0, 2], [3, 4], [5, 6]]),
            "at [1, 1]: expected 4., actual 9. (2 of 6 differ)",
        ),
        (
            np.array([NAN, INF, INF]),
            np.array([NAN, INF, -INF]),
            "at [2]: expected -inf, actual inf (1 of 3 differ)",
        ),
        (np.zeros((2, 3)), np.zeros((3, 2)), "expected the shape [3, 2], actual [2, 3]"),
        (["a", ["b", "c"]], ["a", ["b", "d"]], 'at [1][1]: expected "d", actual "c"'),
        ([1], [1, 2], "expected 2 items, actual 1"),
        ({"a": 1}, {"a": 1, "b": 2}, 'the key "b" is missing'),
        ("a", "b", None),
    ],
)
def test_the_first_difference_is_named(actual, expected, said):
    assert first_difference(actual, expected, 0.1) == said


def test_digits_are_added_where_the_values_would_look_equal():
    said = first_difference(np.array([1e-9]), np.array([2e-9]))
    assert said == "at [0]: expected 2e-09, actual 1e-09 (1 of 1 differ)"


def printed(report):
    print_report(report, Console(file=(text := io.StringIO()), width=120))
    return text.getvalue()


def test_the_values_are_those_of_the_shortened_calls(spoiled, rules, monkeypatch):
    def pushing(check):
        api, call = check.api, check.session.call
        store, out = api.make("kvstore.create"), api.array([0, 0, 0])
        call("KVStore.init", store, key=3, value=out)
        call("KVStore.push", store, key=3, value=[api.array([0, n, 5]) for n in (1, 10, 100)])
        call("KVStore.pull", store, key=3, out=out)
        check.close("the stored value", out, [0, 111, 15])

    monkeypatch.setattr(runner, "SCENARIOS", [Scenario("pushing", ("KV-3",), pushing)])
    patient = dataclasses.replace(PROFILES["quick"], cut_seconds=600)
    result = runner.run_target(spoiled("push_loses_an_array"), patient, 0, parts=["scenarios"])
    (failure,) = result.failures
    assert failure.calls[-1].endswith(f" -> {failure.actual}  <-- wrong")
    found = re.match(r"at \[(\d)\]: expected (\S+), actual (\S+) ", failure.difference)
    at, wanted, got = int(found[1]), found[2], found[3]
    assert failure.expected.strip("[]").split(", ")[at] == wanted != got
    assert failure.actual.strip("[]").split(", ")[at] == got

    report = Report("quick", 0, rules, [result])
    assert printed(report).splitlines()[1:3] == [
        "the stored value",
        f"  first difference {failure.difference}",
    ]
    page = files.as_html(report)
    assert page.index("first difference") < page.index("<table>")


def test_many_failures_get_a_line_each_and_only_their_rules_are_listed(rules):
    failures = [
        Failure(f"check {n}", ("KV-3",), "a value", ("a call",), "1", "2") for n in range(9)
    ]
    text = printed(Report("quick", 0, rules, [Result("python", failures=failures)]))
    assert text.count("    a call") == 3
    assert "check 8: a value; expected 1, actual 2" in text
    assert "KV-4" not in text
    assert "KV-4" in printed(Report("quick", 0, rules, [Result("python")]))


def test_a_run_that_fails_for_its_coverage_says_so_first(rules):
    result = Result("python", failures=[Failure("coverage", (), "no check reached nd.sum")])
    result.reached, result.unreached = {"members": (9, 10)}, ["nd.sum"]
    lines = printed(Report("quick", 0, rules, [result])).splitlines()
    assert lines[1] == "no check reached nd.sum"
    assert "python: reached 9 of 10 members; 0 waived, 1 not reached" in lines
