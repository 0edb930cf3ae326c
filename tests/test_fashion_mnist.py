"""What one language trains and saves, every other language and MXNet score the same."""

import gzip
import re
from pathlib import Path

import pytest

from mxloom_toolchain.languages import BINDINGS

EXAMPLES = Path(__file__).parents[1] / "examples"
SCORE_IN_MXNET = """\
import sys
import mxnet as mx

test = mx.io.MNISTIter(image=sys.argv[2], label=sys.argv[3], batch_size=100, flat=True)
model = mx.mod.Module.load(sys.argv[1], 0)
model.bind(test.provide_data, test.provide_label, for_training=False)
print(f"test accuracy {model.score(test, 'acc')[0][1]:.4f}")
"""


def example(language):
    return EXAMPLES / language.name / f"fashion_mnist{language.suffix}"


def accuracy(done):
    assert done.returncode == 0, done.stderr
    return float(re.fullmatch(r"test accuracy (0\.\d{4})\n", done.stdout)[1])


@pytest.fixture(scope="session")
def trained(language, run_program, fashion_mnist, tmp_path_factory):
    prefix = tmp_path_factory.mktemp(language.name) / "mlp"
    done = run_program(example(language), "--data", fashion_mnist, "--save", prefix)
    return prefix, accuracy(done)


@pytest.mark.parametrize(
    "scorers", [1, pytest.param(len(BINDINGS), marks=pytest.mark.exhaustive)], ids=["next", "all"]
)
def test_it_reaches_85_percent_and_scores_the_same_elsewhere(
    scorers, trained, language, run_program, fashion_mnist, oracle_python, tmp_path
):
    prefix, reached = trained
    print(f"{language.name} reached {reached}")
    assert reached >= 0.85
    ring = list(BINDINGS.values())
    for distance in range(1, scorers + 1):
        other = ring[(ring.index(language) + distance) % len(ring)]
        done = run_program(example(other), "--data", fashion_mnist, "--score", prefix)
        assert accuracy(done) == reached, other.name
    files = [tmp_path / f"t10k-{part}-ubyte" for part in ("images-idx3", "labels-idx1")]
    for file in files:
        file.write_bytes(gzip.decompress((fashion_mnist / f"{file.name}.gz").read_bytes()))
    (tmp_path / "score.py").write_text(SCORE_IN_MXNET)
    assert (
        accuracy(oracle_python.command(tmp_path / "score.py", prefix, *files).capture()) == reached
    )


def test_without_the_data_it_says_how_to_get_it(language, run_program, tmp_path):
    done = run_program(example(language), "--data", tmp_path)
    assert done.returncode == 1
    assert "dataset-fashion-mnist" in done.stderr and "--data" in done.stderr
