"""The Julia examples, and the code in the Julia guide."""

import dataclasses
import re
from pathlib import Path

import pytest

from mxloom_toolchain.languages import BINDINGS

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples" / "julia"

pytestmark = pytest.mark.slow


@pytest.fixture
def run_unoptimized(skipping_if_unavailable):
    """For a program that takes far longer to optimize than to run."""

    def run(file):
        with skipping_if_unavailable():
            command = BINDINGS["julia"].run_command(file)
        julia, *rest = command.argv
        return dataclasses.replace(command, argv=(julia, "-O0", *rest)).capture("", 600)

    return run


def output_of(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def accuracy_of(done):
    return float(re.fullmatch(r"test accuracy (\S+)\n", output_of(done))[1])


def test_quickstart_learns(run_program):
    assert output_of(run_program(EXAMPLES / "quickstart.jl")) == "accuracy 1.00\n"


def test_a_model_becomes_a_graph(run_unoptimized):
    program = EXAMPLES / "model_to_graph.jl"
    *facts, accuracy, mistake = output_of(run_unoptimized(program)).splitlines()
    assert facts == [
        "the function and its graph agree: true",
        "parameters: param1_weight, param2_bias",
        "the chain and its graph agree: true",
        "the last node is called softmax",
    ]
    assert float(accuracy.split()[-1]) >= 0.95
    line = program.read_text().splitlines().index("    lower(x -> W * x; x=(5, 3))") + 1
    assert mistake.startswith("Error in operator dot")
    assert "dimension 1 of (5, 3) does not match dimension 2 of (4, 3)" in mistake
    assert f"{program}:{line}" in mistake


@pytest.mark.exhaustive
@pytest.mark.parametrize(("epochs", "least"), [(1, 0.8), (5, 0.85)])
def test_fashion_mnist_trains_and_scores(run_program, fashion_mnist, tmp_path, epochs, least):
    program, prefix = (EXAMPLES / "fashion_mnist.jl", "--data", fashion_mnist), tmp_path / "mlp"
    trained = accuracy_of(run_program(*program, "--epochs", epochs, "--save", prefix))
    assert trained >= least
    assert accuracy_of(run_program(*program, "--score", prefix)) == trained


def test_the_guide_runs(run_unoptimized, tmp_path):
    blocks = re.findall(r"```julia\n(.*?)```", (ROOT / "docs" / "julia.md").read_text(), re.DOTALL)
    assert blocks
    program = tmp_path / "guide.jl"
    modules = (f"module Block{number}\n{block}end\n" for number, block in enumerate(blocks))
    program.write_text("cd(@__DIR__)\n" + "".join(modules) + 'print("done")')
    assert output_of(run_unoptimized(program)) == "done"
