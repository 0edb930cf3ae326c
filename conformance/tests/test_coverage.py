"""A run leaves nothing out, or fails."""

import contextlib
import dataclasses
from collections import Counter
from types import SimpleNamespace

import pytest

from mxloom_conformance import coverage, runner, targets
from mxloom_conformance.arguments.overrides import override_scenarios
from mxloom_conformance.coverage import goals, waivers
from mxloom_conformance.coverage.effects import Tampering, load_effects
from mxloom_conformance.operators import hard_value_scenarios, operator_sample, operator_scenarios
from mxloom_conformance.operators.cases import load_cases
from mxloom_conformance.probes import probe_scenarios
from mxloom_conformance.profiles import PROFILES
from mxloom_conformance.protocol.session import Session
from mxloom_conformance.results import Result
from mxloom_conformance.runner import run_target
from mxloom_conformance.scenarios import SCENARIOS, Scenario
from mxloom_toolchain import layout

EVERYTHING = {"callbacks", "scopes", "collect", "subclasses", "static_members"}


def gaps(rules, *, without_rule=None, without=(), more=(), capabilities=EVERYTHING, skipped=()):
    result = Result("x", Counter(rules.keys() - {without_rule}))
    driver = SimpleNamespace(capabilities=capabilities, forms={"syntax.subtract_int_NDArray"})
    reached = set().union(*goals.goals(capabilities, driver.forms).values())
    reached = reached - waivers.waived_among(reached, capabilities).keys() - set(without) | set(
        more
    )
    coverage.report_gaps(result, reached, driver, skipped)
    return result


def test_an_unchecked_rule_fails_the_run(rules):
    assert gaps(rules).passed
    assert gaps(rules, without_rule="CO-3").failed("CO-3")
    assert gaps(rules, without_rule="CO-3", skipped={"CO-3"}).passed


@pytest.mark.parametrize(
    ("goal", "complaint"),
    [
        ("Optimizer.wd=", "no check reached the members"),
        ("_plus_scalar", "no check reached the members"),
        ("Symbol.softmax(axis)", "no check depends on the parameters"),
        ("TakeMode.wrap", "no check reached the enum values"),
        ("Operand as float", "no check reached the overloads"),
        ("syntax.subtract_int_NDArray", "no check reached the overloads"),
    ],
)
def test_an_unreached_goal_fails_the_run(rules, goal, complaint):
    (failure,) = gaps(rules, without=[goal]).failures
    assert failure.cause == f"{complaint} {goal}"
    excused = gaps(rules, without=[goal], capabilities=EVERYTHING - {"subclasses"})
    assert (excused.passed, excused.unreached) == (True, [goal])


def test_a_waiver_has_a_reason_and_fails_once_it_is_stale(rules, monkeypatch):
    assert "no effect" in gaps(rules).waived["KVStore.push(priority)"]
    (failure,) = gaps(rules, more=["KVStore.push(priority)"]).failures
    assert failure.cause.endswith("is stale: a check reaches KVStore.push(priority)")
    kept = (*waivers.load_waivers(), waivers.Waiver("nd.sum(gone)", "It was there once."))
    monkeypatch.setattr(waivers, "load_waivers", lambda: kept)
    (failure,) = gaps(rules).failures
    assert failure.cause.endswith("is stale: the spec has no such thing")


def test_an_argument_counts_only_if_its_check_fails_without_it(monkeypatch):
    def summing(check):
        matrix = check.api.array([[1, 2], [3, 4]])
        total = check.api.make("nd.sum", data=matrix, axis=[1], keepdims=False)
        check.close("the sums", total, [3, 7])

    monkeypatch.setattr(runner, "PARTS", ("scenarios",))
    monkeypatch.setattr(runner, "SCENARIOS", [Scenario("new", (), summing)])
    result = run_target(targets.binding("python"), PROFILES["quick"], 0, parts=["scenarios"])
    assert "nd.sum(keepdims)" in result.unreached
    assert {"nd.sum", "nd.sum(axis)", "nd.array(source_array)"}.isdisjoint(result.unreached)


@pytest.mark.parametrize("share", [40, pytest.param(1, marks=pytest.mark.exhaustive)])
def test_the_recorded_effects_still_hold(share, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    checks = [*SCENARIOS, *operator_scenarios(0, 0, ()), *probe_scenarios(), *override_scenarios()]
    checks += hard_value_scenarios(operator_sample(1, 0))
    by_name, effects = {each.name: each for each in checks}, load_effects()
    assert effects.keys() <= by_name.keys()
    claims = sorted((name, argument) for name in effects for argument in effects[name])
    target = targets.binding("python")
    with contextlib.closing(Session(target.command())) as session:
        run = runner.Run(session, target, tmp_path, Result("python"), 30)
        for name, argument in claims[::share]:
            tampering = Tampering(argument)
            # A sampler with another setting may still draw the expected value.
            fails = any(run._fails_with(by_name[name], tampering) for _ in range(30))
            # Python's binding lacks the static members, and so never passes their arguments.
            assert fails or argument not in tampering.passed, (name, argument)


def test_a_member_belongs_to_its_typing_family():
    assert "NDArray.T" in coverage.members({"dynamic_members"}) - coverage.members(EVERYTHING)
    assert "NDArray.get_at" not in coverage.members(EVERYTHING)


def test_the_record_has_every_operator_of_mxnet():
    cases = (case for cases in load_cases().values() for case in cases)
    recorded = {case.name for case in cases if case.expected and not case.own}
    declared = {operator.name for operator in coverage.library().operators}
    # A public operator that MXNet lacks is held to its example instead.
    (listed,) = layout.package("mxloom_generator").parent.rglob("mxnet_names.txt")
    declared = {n for n in declared if n.startswith("_") or n in listed.read_text().split()}
    assert declared - recorded == {
        "_adadelta_update",
        # MXNet has these for a GPU alone, or for sparse arrays alone.
        "_contrib_ModulatedDeformableConvolution",
        "_sparse_retain",
        "_square_sum",
        *(f"_contrib_{name}" for name in ("count_sketch", "fft", "ifft", "group_adagrad_update")),
        *(each.name for each in coverage.library().operators if each.topic == "graphs"),
        # Its results are random, or have free signs.
        *(each.name for each in coverage.library().operators if each.topic == "numpy_sampling"),
        *("_npi_eig", "_npi_eigh", "_npi_svd", "_npi_empty_like_fallback"),
        # Its results are wrong, or are rounded in another way.
        *("_contrib_quantized_conv", "_contrib_quantized_rnn"),
        # It cannot run these as a case is run: on arrays, and as a node with inferred shapes.
        *("_mp_adamw_update", "_multi_adamw_update", "_multi_mp_adamw_update"),
        *("_multi_lamb_update", "_multi_mp_lamb_update", "_histogram", "_scatter_set_nd"),
        *("_contrib_boolean_mask", "_contrib_quantized_elemwise_mul", "_npx_constraint_check"),
        *("_npi_boolean_mask_assign_scalar", "_npi_boolean_mask_assign_tensor", "_npx_nonzero"),
        *("_npi_bincount", "_npi_share_memory", "_npi_unique", "_npi_delete", "_npi_dstack"),
        *("_npi_hstack", "_npi_resize_fallback", "_npi_unravel_index_fallback"),
    }


def test_a_difference_that_no_longer_occurs_fails_the_run():
    # To the suite, mxloom is an MXNet in which every difference has been fixed.
    fixed = dataclasses.replace(targets.binding("python"), unfixed=targets.mxnet().unfixed)
    uncut = dataclasses.replace(PROFILES["quick"], cut_seconds=0)
    result = run_target(fixed, uncut, seed=0, parts=["scenarios"])
    examples = {scenario.name for scenario in SCENARIOS if scenario.shows_difference}
    assert {failure.check for failure in result.failures} >= examples
    assert result.differences == []


@pytest.mark.exhaustive
def test_every_recorded_case_passes(language, explain):
    parts = ["operators", "hard values"]
    result = run_target(targets.binding(language.name), PROFILES["deep"], 0, parts=parts)
    assert result.passed, explain(result)
