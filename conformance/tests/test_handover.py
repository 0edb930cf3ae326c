"""Work that is saved in one language goes on in another."""

import dataclasses

import pytest

from mxloom_conformance import targets
from mxloom_conformance.handover import run_together
from mxloom_conformance.profiles import PROFILES
from mxloom_toolchain.languages import BINDINGS


@pytest.mark.slow
@pytest.mark.parametrize(
    "machines", [(), pytest.param(("trainer", "module", "bucketing"), marks=pytest.mark.exhaustive)]
)
def test_training_resumes_in_every_other_language(skipping_if_unavailable, explain, machines):
    with skipping_if_unavailable():
        for language in BINDINGS.values():
            language.driver_command()
    bindings = [targets.binding(name) for name in BINDINGS]
    result = run_together(bindings, PROFILES["quick"], seed=0, parts=["pairs", *machines])
    assert result.passed, explain(result)
    ordered_pairs = len(bindings) * (len(bindings) - 1)
    assert result.exercised["TR-11"] >= ordered_pairs + bool(machines)
    assert result.exercised["MOD-16"] >= ordered_pairs + bool(machines)


@pytest.mark.parametrize(
    ("fault", "subject"),
    [("trainer_states_are_not_loaded", "trainer"), ("module_states_are_not_loaded", "module")],
)
def test_the_language_that_loses_the_states_is_named(spoiled, fault, subject):
    pair = [targets.binding("python"), dataclasses.replace(spoiled(fault), name="lossy")]
    (failure,) = run_together(pair, PROFILES["quick"], seed=0, parts=["pairs"]).failures
    assert failure.check == f"a {subject} goes from python to lossy"
    assert "in lossy:" in failure.calls
