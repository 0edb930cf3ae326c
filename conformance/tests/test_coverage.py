"""A run leaves nothing out, or fails."""

import dataclasses
from collections import Counter
from types import SimpleNamespace

import pytest

from mxloom_conformance import coverage, targets
from mxloom_conformance.operators.cases import load_cases
from mxloom_conformance.profiles import PROFILES
from mxloom_conformance.results import Result
from mxloom_conformance.runner import run_target
from mxloom_conformance.scenarios import SCENARIOS
from mxloom_toolchain import layout

EVERYTHING = {"callbacks", "scopes", "collect", "subclasses", "static_members"}


def gaps(rules, *, without_rule=None, without_member=None, capabilities=EVERYTHING, skipped=()):
    result = Result("x", Counter(rules.keys() - {without_rule}))
    session = SimpleNamespace(
        process=SimpleNamespace(capabilities=capabilities),
        supports=capabilities.__contains__,
        reached=coverage.members(capabilities) - {without_member},
    )
    coverage.report_gaps(result, session, skipped)
    return result


def test_an_unchecked_rule_fails_the_run(rules):
    assert gaps(rules).passed
    assert gaps(rules, without_rule="CO-3").failed("CO-3")
    assert gaps(rules, without_rule="CO-3", skipped={"CO-3"}).passed


@pytest.mark.parametrize("member", ["Optimizer.wd=", "Block.call_many", "Symbol.tile"])
def test_an_unreached_member_fails_the_run(rules, member):
    (failure,) = gaps(rules, without_member=member).failures
    assert failure.cause == f"no check reached {member}"
    excused = gaps(rules, without_member=member, capabilities=EVERYTHING - {"subclasses"})
    assert (excused.passed, excused.unreached) == (True, [member])


def test_a_member_belongs_to_its_typing_family():
    assert "NDArray.T" in coverage.members({"dynamic_members"}) - coverage.members(EVERYTHING)
    assert "NDArray.get_at" not in coverage.members(EVERYTHING)


def test_the_record_has_every_operator_of_mxnet():
    recorded = {name for name, cases in load_cases().items() if any(c.expected for c in cases)}
    declared = {operator.name for operator in coverage.library().operators}
    # A public operator that MXNet lacks is held to its example instead.
    (listed,) = layout.package("mxloom_generator").rglob("mxnet_names.txt")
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
    result = run_target(targets.binding(language.name), PROFILES["deep"], 0, parts=["operators"])
    assert result.passed, explain(result)
