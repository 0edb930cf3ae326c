"""Each binding's own tests, as `mxloom conform` runs them. pytest collects Python's itself."""

import contextlib
import dataclasses

import pytest

from mxloom_conformance.own_tests import OwnTests
from mxloom_conformance.protocol.process import DEFAULT_TIMEOUT
from mxloom_toolchain.languages import BINDINGS


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in BINDINGS if name != "python"])
def test_own_tests_pass(name, skipping_if_unavailable, tmp_path):
    with skipping_if_unavailable():
        command = dataclasses.replace(BINDINGS[name].test_command(), cwd=tmp_path)
    with contextlib.closing(OwnTests(command, 5 * DEFAULT_TIMEOUT)) as tests:
        assert list(filter(None, map(tests.run, tests.names))) == []


def test_a_failure_is_that_of_one_test_and_shows_what_it_printed(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import mxloom; mxloom.misc.FactorScheduler = None")
    command = dataclasses.replace(BINDINGS["python"].test_command(tmp_path), cwd=tmp_path)
    with contextlib.closing(OwnTests(command, DEFAULT_TIMEOUT)) as tests:
        failure = tests.run("bindings/python/tests/test_tools.py::test_the_early_schedule")
        assert "'NoneType' object is not callable" in failure.stderr
        assert tests.run("bindings/python/tests/test_tools.py::test_c_values") is None


def test_a_test_that_lacks_a_package_is_reported_as_skipped(skipping_if_unavailable, tmp_path):
    (tmp_path / "PDL").mkdir()
    (tmp_path / "PDL" / "Lite.pm").write_text("die;")
    with skipping_if_unavailable():
        command = BINDINGS["perl"].test_command()
    hiding = (command.argv[0], f"-I{tmp_path}", *command.argv[1:])
    command = dataclasses.replace(command, argv=hiding, cwd=tmp_path)
    with contextlib.closing(OwnTests(command, DEFAULT_TIMEOUT)) as tests:
        assert tests.run("against_pdl.t") is None
        assert tests.skipped == {"own test against_pdl.t": ["PDL is not installed"]}
