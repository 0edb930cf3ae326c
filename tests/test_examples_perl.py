"""The Perl examples, and the code in the Perl guide."""

import re
from pathlib import Path

import pytest

from mxloom_toolchain.languages import BINDINGS

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples" / "perl"
GUIDE = re.findall(r"```perl\n(.*?)```", (ROOT / "docs" / "perl.md").read_text(), re.DOTALL)


def output_of(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_quickstart(run_program):
    assert output_of(run_program(EXAMPLES / "quickstart.pl")) == "accuracy 1.00\n"


def test_trainer(run_program, skipping_if_unavailable):
    with skipping_if_unavailable():
        perl = BINDINGS["perl"].toolchain()
    for module in ("PDL", "Mouse", "Function::Parameters"):
        if perl.command(perl.program, f"-M{module}", "-e1").capture().returncode:
            pytest.skip(f"Perl's {module} is not installed")
    done = run_program(EXAMPLES / "trainer.pl")
    assert output_of(done).endswith("1..7\n")
    assert done.stderr == ""


def test_module(run_program):
    lines = output_of(run_program(EXAMPLES / "module.pl")).splitlines()
    for line, names in zip(lines, ("data", "state", "fixed_param"), strict=False):
        assert re.match(rf"wrong {names}_names: .*dada.*\bdata\b", line)
    assert lines[3] == "wrong label_names only warns"
    assert lines[4:] == [
        line
        for on_kvstore, states in ((1, 2), (0, 4))
        for line in (
            f"update_on_kvstore {on_kvstore}",
            "  rows per device: 2 6",
            f"  optimizer states: {states}",
            "  frozen_weight stayed",
            "  head_weight moved",
            "  resumed run differs by 0",
        )
    ]


@pytest.mark.exhaustive
@pytest.mark.parametrize(("epochs", "least"), [(1, 0.8), (5, 0.85)])
def test_fashion_mnist(run_program, fashion_mnist, tmp_path, epochs, least):
    program, prefix = (EXAMPLES / "fashion_mnist.pl", "--data", fashion_mnist), tmp_path / "mlp"
    trained = output_of(run_program(*program, "--epochs", epochs, "--save", prefix))
    assert float(trained.removeprefix("test accuracy ")) >= least
    assert output_of(run_program(*program, "--score", prefix)) == trained


def test_guide_prints_what_its_comments_say(run_program, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # Later programs load what earlier ones saved.
    assert GUIDE
    for code in GUIDE:
        (tmp_path / "guide.pl").write_text(code)
        expected = re.findall(r"^say .*# (.*)$", code, re.MULTILINE)
        assert expected
        assert output_of(run_program(tmp_path / "guide.pl")).splitlines() == expected
