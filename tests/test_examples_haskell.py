"""The Haskell examples, and the programs in the manual's page on Haskell."""

import re
from pathlib import Path

import pytest

from mxloom_toolchain.languages import BINDINGS

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples" / "haskell"
LENETS = [EXAMPLES / "lenet.hs", ROOT / "examples" / "python" / "lenet.py"]
GUIDE = (ROOT / "docs" / "haskell.md").read_text("utf-8")
LISTINGS = re.findall(r"```haskell\n(.*?)```\n\n```text\n(.*?)```", GUIDE, re.S)


def output(done):
    assert done.returncode == 0, done.stderr
    return done.stdout


def last_figure(text):
    return float(text.split()[-1])


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.hs")), ids=lambda path: path.stem)
def test_an_example_has_no_warnings(example, skipping_if_unavailable):
    with skipping_if_unavailable():
        command = BINDINGS["haskell"].ghc("-fno-code", "-Wall", "-Werror", example)
    output(command.capture())


def test_quickstart(run_program):
    assert output(run_program(EXAMPLES / "quickstart.hs")) == "accuracy 1.00\n"


@pytest.mark.parametrize(
    ("epochs", "least"), [(1, 0.8), pytest.param(5, 0.85, marks=pytest.mark.exhaustive)]
)
def test_the_perceptron_learns_and_its_checkpoint_scores_the_same(
    epochs, least, run_program, fashion_mnist, tmp_path
):
    program = (EXAMPLES / "fashion_mnist.hs", "--data", fashion_mnist)
    trained = output(run_program(*program, "--epochs", epochs, "--save", tmp_path / "mlp"))
    assert re.fullmatch(r"test accuracy 0\.\d{4}\n", trained)
    assert last_figure(trained) >= least
    assert output(run_program(*program, "--score", tmp_path / "mlp")) == trained


@pytest.mark.parametrize("example", LENETS, ids=lambda path: path.name)
@pytest.mark.parametrize(
    ("arguments", "least"),
    [
        (("--epochs", 1, "--batches", 30), 0.6),
        pytest.param(("--epochs", 3), 0.85, marks=pytest.mark.exhaustive),
    ],
)
def test_lenet_learns(example, arguments, least, run_program, fashion_mnist):
    done = run_program(example, "--data", fashion_mnist, *arguments)
    assert done.returncode == 0, done.stderr
    assert "Epoch[0] Train-cross-entropy=" in done.stderr
    assert float(re.findall(r"Validation-accuracy=([\d.]+)", done.stderr)[-1]) >= least


def test_lenet_is_no_longer_than_its_python_twin():
    haskell, python = (len(example.read_text().splitlines()) for example in LENETS)
    assert haskell <= python


@pytest.mark.parametrize("name", ["fashion_mnist.hs", "lenet.hs"])
def test_without_the_data_an_example_says_how_to_get_it(name, run_program, tmp_path):
    done = run_program(EXAMPLES / name, "--data", tmp_path)
    assert done.returncode == 1
    assert "dataset-fashion-mnist" in done.stderr


def test_every_listing_is_a_program_with_its_output():
    assert len(LISTINGS) == GUIDE.count("```haskell\n") > 0


@pytest.mark.parametrize(("source", "printed"), LISTINGS, ids=range(len(LISTINGS)))
def test_a_listing_prints_what_the_manual_says(source, printed, run_program, tmp_path):
    (tmp_path / "listing.hs").write_text(source)
    assert output(run_program(tmp_path / "listing.hs")) == printed
