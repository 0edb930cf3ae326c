"""The C example and the programs in the manual's page on C."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
LISTINGS = re.findall(
    r"```c\n(#include.*?)```\n\n```text\n(.*?)```", (ROOT / "docs/c.md").read_text("utf-8"), re.S
)


@pytest.fixture(autouse=True)
def warnings_are_errors(monkeypatch):
    monkeypatch.setenv("CFLAGS", "-Wall -Wextra -Werror")


def test_the_example_learns(run_program):
    done = run_program(ROOT / "examples/c/train_module.c")
    assert done.returncode == 0, done.stderr
    assert float(done.stdout.removeprefix("accuracy: ")) > 0.95


def test_every_listing_is_a_program_with_its_output():
    assert len(LISTINGS) == (ROOT / "docs/c.md").read_text("utf-8").count("```c\n") > 0


@pytest.mark.parametrize(("source", "output"), LISTINGS, ids=range(len(LISTINGS)))
def test_a_listing_prints_what_the_manual_says(source, output, run_program, tmp_path):
    (tmp_path / "listing.c").write_text(source)
    done = run_program(tmp_path / "listing.c")
    assert (done.returncode, done.stdout) == (0, output), done.stderr
