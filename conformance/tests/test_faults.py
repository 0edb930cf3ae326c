"""The suite fails when it should, and says why."""

import dataclasses
import sys

import pytest

from mxloom_conformance import runner, targets
from mxloom_conformance.profiles import PROFILES
from mxloom_conformance.runner import run_target
from mxloom_conformance.scenarios import Scenario

# A machine stops at its first failure, so spare rounds cost nothing and no test needs lucky draws.
HASTY = dataclasses.replace(PROFILES["ci"], rounds=40, shrink_seconds=0, cut_seconds=0)
HELLO = (
    """print('{"type": "hello", "protocol": 1, "language": "x", "capabilities": []}', flush=True)"""
)


@pytest.mark.parametrize(
    ("fault", "part", "rule"),
    [
        ("push_loses_an_array", "kvstore", "KV-3"),
        ("exceptions_are_wrapped", "kvstore", "HOST-3"),
        ("ignore_stale_grad_is_dropped", "trainer", "TR-8"),
        ("lr_mult_is_not_set", "trainer", "TR-10"),
        ("trainer_states_are_not_loaded", "trainer", "TR-11"),
        pytest.param("work_loads_are_dropped", "module", "MOD-6", marks=pytest.mark.exhaustive),
        ("module_states_are_not_loaded", "module", "MOD-16"),
        ("errors_lose_their_kind", "scenarios", "MOD-1"),
        ("warnings_are_lost", "module", "MOD-1"),
        ("objects_leak", "scenarios", "HOST-1"),
    ],
)
def test_a_fault_is_caught_and_blamed_on_its_rule(spoiled, explain, fault, part, rule):
    result = run_target(spoiled(fault), HASTY, seed=0, parts=[part])
    assert result.failed(rule), explain(result)
    assert not result.passed


def test_each_dropped_setting_fails_its_operator(spoiled, monkeypatch):
    wanted = {f"operator {name}" for name in "softmax sum dot topk take Convolution RNN".split()}  # noqa: SIM905
    every = runner.operator_scenarios
    monkeypatch.setattr(
        runner, "operator_scenarios", lambda *given: [s for s in every(*given) if s.name in wanted]
    )
    result = run_target(spoiled("settings_are_dropped"), HASTY, seed=0, parts=["operators"])
    assert {failure.check for failure in result.failures} == wanted


def test_a_failure_is_shrunk_to_a_few_readable_calls(spoiled):
    patient = dataclasses.replace(HASTY, shrink_seconds=5, cut_seconds=600)
    result = run_target(spoiled("push_loses_an_array"), patient, seed=0, parts=["kvstore"])
    (failure,) = result.failures
    assert "kvstore.create() -> kvstore1" in failure.calls
    assert sum(".push(" in call for call in failure.calls) == 1
    assert len(failure.calls) <= 8
    assert failure.expected != failure.actual


def test_a_crash_shows_the_signal_the_call_and_standard_error(spoiled):
    (failure,) = run_target(spoiled("crashes_in_push"), HASTY, seed=0, parts=["kvstore"]).failures
    assert "killed by signal 9" in failure.cause
    assert failure.calls[-1].startswith("kvstore1.push(")
    assert "about to crash" in failure.stderr


def test_a_hang_ends_the_run():
    hangs = targets.program([sys.executable, "-c", f"{HELLO}; import time; time.sleep(3600)"])
    result = run_target(hangs, HASTY, seed=0, timeout=5)
    (failure,) = result.failures
    assert failure.cause == "the driver gave no answer in 5 seconds"
    assert result.not_run


def test_checks_that_need_a_missing_capability_are_not_counted(spoiled, explain):
    parts = ["scenarios", "kvstore", "trainer"]
    result = run_target(spoiled("declares_nothing"), PROFILES["quick"], seed=0, parts=parts)
    assert result.passed, explain(result)
    assert result.exercised["KV-3"]
    assert not any(result.exercised[rule] for rule in ("HOST-1", "HOST-3", "AG-1", "TR-6"))


def answering(line):
    return f"{HELLO}; input(); print({line!r}, flush=True); input()"


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("import sys; sys.exit(3)", "exited with status 3"),
        ("print('Welcome!')", "no JSON object: b'Welcome!'"),
        ("print('{}')", "not with a valid hello"),
        ("""print('{"type": "hello", "protocol": 2}')""", "speaks protocol 2, not 1"),
        (answering("[" * 5000), "no JSON object"),
        (answering('{"value": ' + "[" * 700 + "]" * 700 + "}"), "more than 256 levels"),
        (answering('{"type": "result", "value": "\\ud800"}'), "no JSON object"),
        (answering('{"type": "result"}'), "answered kvstore.create with"),
        (answering('{"type": "result", "value": 1.5}'), "1.5 is not a value"),
        (answering('{"type": "result", "value": {"float": "3f"}}'), "malformed value"),
        (answering('{"type": "result", "value": 1, "warnings": 1}'), "warnings are not a list"),
        (answering('{"type": "invoke", "callback": 9, "args": []}'), "invalid invoke"),
    ],
    ids=lambda text: text[-24:],
)
def test_a_broken_driver_fails_with_its_cause(program, cause):
    target = targets.program([sys.executable, "-c", program])
    (failure,) = run_target(target, HASTY, seed=0, parts=["kvstore"]).failures
    assert cause in failure.cause


@pytest.mark.parametrize("value", ["null", "7", "[]", '"text"', '{"object": 1}', '{"map": []}'])
def test_results_of_the_wrong_type_are_failures(value):
    answer = f'{{"type": "result", "value": {value}}}'
    program = f"{HELLO}\nimport sys\nfor _ in sys.stdin: print({answer!r}, flush=True)"
    target = targets.program([sys.executable, "-c", program])
    result = run_target(target, HASTY, seed=0, parts=["scenarios", "kvstore", "trainer", "module"])
    assert {"kvstore machine", "trainer machine", "module machine"} <= {
        failure.check for failure in result.failures
    }


def test_a_check_that_divides_by_a_wrong_answer_is_a_failure(monkeypatch):
    dividing = Scenario("dividing", (), lambda check: 1 / check.session.call("num_gpus"))
    monkeypatch.setattr(runner, "SCENARIOS", [dividing])
    answer = '{"type": "result", "value": 0}'
    program = f"{HELLO}\nimport sys\nfor _ in sys.stdin: print({answer!r}, flush=True)"
    target = targets.program([sys.executable, "-c", program])
    (failure,) = run_target(target, HASTY, seed=0, parts=["scenarios"]).failures
    assert "ZeroDivisionError" in failure.actual
