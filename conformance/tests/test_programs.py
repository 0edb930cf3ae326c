"""Whatever the suite can say to a driver, it can write as a program that does the same."""

import contextlib
import dataclasses
import re

import pytest

from mxloom_conformance import targets
from mxloom_conformance.checker import Checker
from mxloom_conformance.operators import hard_value_scenarios
from mxloom_conformance.probes import probe_scenarios
from mxloom_conformance.profiles import PROFILES
from mxloom_conformance.protocol.session import MissingCapabilityError, Session
from mxloom_conformance.reproduction import expectations
from mxloom_conformance.reproduction.emitters import UnwritableError, write_program
from mxloom_conformance.reproduction.recording import Recording
from mxloom_conformance.reproduction.replay import Replayer
from mxloom_conformance.reproduction.reproducer import sequence_of
from mxloom_conformance.reproduction.sequence import Expectation, all_calls
from mxloom_conformance.runner import Run, run_target
from mxloom_conformance.scenarios import SCENARIOS
from mxloom_toolchain.languages import BINDINGS

SAMPLE = re.compile("written in|an override throws|multipliers apply after|keys have one kind")


def expecting_its_own_answers(sequence):
    sequence.calls[:] = [c for c in sequence.calls if c.outcome["type"] != "unrepresentable"]
    for call in all_calls(sequence.calls):
        match call.outcome:
            case {"type": "error", "kind": kind}:
                call.expectation = Expectation("error", kind)
            case {"type": "thrown", "token": token}:
                call.expectation = Expectation("thrown", token)
            case {"value": {"array": _} as array}:
                tolerance = expectations.rounding(array)
                call.expectation = Expectation("close", array, tolerance=tolerance)
    return sequence


def repeatable(language, transcripts):
    """Less what is random, or leaves something behind in its process."""
    with contextlib.closing(Replayer(language.driver_command(), 120)) as replayer:
        sequences = {
            name: expecting_its_own_answers(sequence_of(Recording(exchanges, folder), folder))
            for name, (exchanges, folder) in transcripts.items()
        }
        return {
            name: sequence
            for name, sequence in sequences.items()
            if replayer.replay(sequence).passed and replayer.replay(sequence).passed
        }


def scenario_transcripts(language, scenarios, tmp_path):
    transcripts = {}
    with contextlib.closing(Session(language.driver_command())) as session:
        for number, scenario in enumerate(scenarios):
            (folder := tmp_path / str(number)).mkdir()
            session.reset()
            with contextlib.suppress(MissingCapabilityError):
                scenario.run(Checker(session, folder))
                # A hidden end of a scope, if it came last, would be taken for unwinding a failure.
                session.call("nd.waitall")
                transcripts[scenario.name] = list(session.transcript.exchanges), folder
    return transcripts


def assert_they_run(language, sequences, tmp_path, run_program):
    unwritable = {}
    for name, sequence in sequences.items():
        try:
            write_program(language.name, [sequence], "")
        except UnwritableError as error:
            unwritable[name] = str(error)
    assert unwritable == {}
    file = tmp_path / f"program{language.suffix}"
    file.write_text(write_program(language.name, sequences.values(), "A test."))
    done = run_program(file)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"(?m)^([1-9]\d+) of \1 as expected$", done.stdout)


def test_subclasses_files_and_errors_are_written(tmp_path, run_program):
    language = BINDINGS["python"]
    sample = [scenario for scenario in SCENARIOS if SAMPLE.search(scenario.name)]
    sequences = repeatable(language, scenario_transcripts(language, sample, tmp_path))
    assert len(sequences) >= 6
    assert_they_run(language, sequences, tmp_path, run_program)


@pytest.mark.slow
def test_haskell_tells_namesakes_apart_and_finds_inherited_overrides(
    tmp_path, run_program, skipping_if_unavailable
):
    language = BINDINGS["haskell"]
    with skipping_if_unavailable():
        language.toolchain()
    wanted = re.compile("a cell is written|sparse operators work|stand for internal operators")
    sample = [scenario for scenario in SCENARIOS if wanted.search(scenario.name)]
    sequences = repeatable(language, scenario_transcripts(language, sample, tmp_path))
    assert len(sequences) == 3
    assert_they_run(language, sequences, tmp_path, run_program)


@pytest.mark.parametrize(
    "language",
    [pytest.param(name, marks=[pytest.mark.exhaustive] * (name != "python")) for name in BINDINGS],
    indirect=True,
)
def test_syntax_hard_values_and_probes_are_written(language, tmp_path, run_program):
    own = re.compile(
        "syntax for|containers are|crosses exactly|any layout|hard numbers|outside ascii"
    )
    sample = [scenario for scenario in SCENARIOS if own.search(scenario.name)]
    sample += [*hard_value_scenarios({"relu", "max"}), *list(probe_scenarios())[::60]]
    with_calls = {
        n: t for n, t in scenario_transcripts(language, sample, tmp_path).items() if t[0][1:]
    }
    sequences = repeatable(language, with_calls)
    assert len(sequences) > 0.8 * len(with_calls)
    assert_they_run(language, sequences, tmp_path, run_program)


@pytest.mark.exhaustive
def test_every_scenario_is_written(language, tmp_path, run_program):
    sequences = repeatable(language, scenario_transcripts(language, SCENARIOS, tmp_path))
    assert len(sequences) > 0.7 * len(SCENARIOS)
    assert_they_run(language, sequences, tmp_path, run_program)


@pytest.mark.exhaustive
def test_the_machines_sequences_are_written(language, tmp_path, run_program, monkeypatch):
    checks, new_sequence = [], Run._new_sequence

    def keeping(run):
        run._folder = tmp_path
        check = new_sequence(run)
        checks.append((check.session.transcript.exchanges, check.folder))
        return check

    monkeypatch.setattr(Run, "_new_sequence", keeping)
    short = dataclasses.replace(PROFILES["quick"], rounds=1, steps=3)
    parts = ["kvstore", "trainer", "module", "bucketing"]
    assert run_target(targets.binding(language.name), short, 0, parts=parts).passed
    sequences = repeatable(language, dict(enumerate(checks[1::3])))
    assert len(sequences) >= 10
    assert_they_run(language, sequences, tmp_path, run_program)
