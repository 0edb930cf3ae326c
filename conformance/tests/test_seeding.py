"""Hypothesis also draws constants from imported source files, which the suite's choices avoid."""

import subprocess
import sys

DRAWS = """
import hypothesis
from hypothesis import strategies as st
from mxloom_conformance.machines.choices import Choices
from mxloom_conformance.placement import ON_CPUS

@hypothesis.seed(0)
@hypothesis.settings(database=None, max_examples=200, deadline=None)
@hypothesis.given(st.data())
def draw(data):
    choose = Choices(data, ON_CPUS)
    print(choose.values((3,)), choose.devices(), choose.recipe())

draw()
"""


def test_choices_do_not_depend_on_the_imported_modules(tmp_path):
    (tmp_path / "ambient.py").write_text(f"NUMBERS = {list(range(1000))}")

    def draws(script):
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).splitlines()

    alone = draws(DRAWS)
    assert len(alone) > 100 and draws(f"import ambient\n{DRAWS}") == alone
