import contextlib
import json
import re
from pathlib import Path

import pytest

from mxloom_conformance import targets
from mxloom_conformance.coverage import NEED_SEVERAL_RANKS
from mxloom_conformance.profiles import PROFILES
from mxloom_conformance.protocol.process import DEFAULT_TIMEOUT, DriverProcess
from mxloom_conformance.runner import run_target
from mxloom_toolchain.languages import BINDINGS

PROTOCOL = Path(__file__).parents[2] / "docs" / "driver-protocol.md"


@pytest.fixture
def driver_command(language, skipping_if_unavailable):
    with skipping_if_unavailable():
        return language.driver_command()


# The manual's example, in test_command.py, is this run for Python.
@pytest.mark.slow
@pytest.mark.parametrize("language", [name for name in BINDINGS if name != "python"], indirect=True)
def test_the_binding_conforms(language, driver_command, rules, explain):
    target = targets.Target(language.name, lambda: driver_command)
    result = run_target(target, PROFILES["quick"], seed=0)
    assert result.passed, explain(result)
    # Perl counts references, and so collects no cycles.
    unchecked = NEED_SEVERAL_RANKS | ({"HOST-10"} if language.name == "perl" else set())
    assert result.exercised.keys() == rules.keys() - unchecked
    assert result.unreached == []


def test_the_driver_follows_the_documented_example(language, driver_command):
    hello, *lines = (json.loads(x) for x in re.findall(r"(?m)^[<>] (.*)", PROTOCOL.read_text()))
    driver = DriverProcess(driver_command, DEFAULT_TIMEOUT)
    with contextlib.ExitStack() as stack:
        stack.callback(driver.kill)
        assert driver.capabilities >= set(hello["capabilities"])
        for message, expected in zip(lines[::2], lines[1::2], strict=True):
            answer = driver.exchange(message)
            assert {name: answer.get(name) for name in expected} == expected
        unknown = {"type": "call", "function": "no.such", "receiver": None, "args": {}}
        assert driver.exchange(unknown)["type"] == "fault"
        driver.finish()


def test_mxnet_does_what_the_model_predicts(oracle_python, rules, explain):
    result = run_target(targets.mxnet(), PROFILES["quick"], seed=0)
    assert result.passed, explain(result)
    assert all(result.exercised[f"OPT-{number}"] for number in range(1, 11))
    differing = {rule.id for rule in rules.values() if rule.difference}
    assert {rule for rule, _ in result.differences} == differing
