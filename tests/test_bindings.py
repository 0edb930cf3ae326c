"""Each binding's own tests, in its own toolchain. pytest collects Python's and C's itself."""

import pytest

from mxloom_toolchain.languages import BINDINGS


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in BINDINGS if name != "python"])
def test_own_tests_pass(name, skipping_if_unavailable):
    with skipping_if_unavailable():
        command = BINDINGS[name].test_command()
    done = command.capture()
    assert done.returncode == 0, done.stdout + done.stderr
