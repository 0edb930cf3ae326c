"""`seeding` replaces a private method of Hypothesis. This notices a release that gets around it."""

import subprocess
import sys

DRAWS = """
import hypothesis
from hypothesis import strategies as st
from mxloom_conformance.seeding import without_ambient_constants

@hypothesis.seed(0)
@hypothesis.settings(database=None, max_examples=300, deadline=None)
@hypothesis.given(st.integers(0, 10**6))
def draw(number):
    print(number)

with without_ambient_constants():
    draw()
"""


def test_draws_do_not_depend_on_the_imported_modules(tmp_path):
    (tmp_path / "ambient.py").write_text(f"NUMBERS = {list(range(5000, 6000))}")

    def draws(script):
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).split()

    alone = draws(DRAWS)
    assert len(alone) > 100 and draws(f"import ambient\n{DRAWS}") == alone
