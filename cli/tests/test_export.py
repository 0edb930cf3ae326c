import re
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import mxloom as mx
from mxloom_cli.main import app
from mxloom_conformance.operators.in_onnx import OnnxModel
from mxloom_runtime.onnx import comparison, table
from mxloom_runtime.onnx.forms import activation

WEIGHT = np.arange(12, dtype=np.float32).reshape(4, 3)


def mxloom(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def save(top):
    hidden = mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=4, no_bias=True, name="fc")
    mx.model.save_checkpoint("net", 3, top(hidden), {"fc_weight": mx.nd.array(WEIGHT)}, {})


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(lambda hidden: mx.sym.LinearRegressionOutput(hidden, name="loss"))


def test_onnx_needs_no_shape_and_prints_the_difference():
    done = mxloom("export", "net-symbol.json", "--onnx")
    assert done.exit_code == 0, done.output
    assert "Input: data (batch, 3) float32\nOutput: loss (batch, 4) float32" in done.stdout
    assert re.findall(r"Largest difference .* of loss, for (.*)", done.stdout) == [
        "data=1,3",
        "data=2,3",
    ]
    data = np.eye(3, dtype=np.float32)
    np.testing.assert_array_equal(OnnxModel("net.onnx")({"data": data})[0], WEIGHT.T)


def test_an_input_file_gives_the_shape():
    np.save("data.npy", np.ones((5, 3)))
    done = mxloom(
        "export", "net", "--onnx", "--input", "data=data.npy", "--static", "--output", "a"
    )
    assert done.exit_code == 0, done.output
    assert OnnxModel("a").inputs == {"data": [5, 3]}


@pytest.mark.parametrize("top", [mx.sym.identity, lambda x: mx.sym.argmax(x, axis=1)])
def test_a_wrong_form_is_caught_and_nothing_is_written(top, monkeypatch):
    save(lambda hidden: top(mx.sym.Activation(hidden, "softrelu")))
    monkeypatch.setitem(activation._NODES, "softrelu", "Neg")
    done = mxloom("export", "net", "--onnx")
    assert done.exit_code == 1 and "more than 0.0001, so nothing is written" in done.stderr
    assert not Path("net.onnx").exists()


def test_a_tie_that_rounding_decides_is_no_failure(monkeypatch):
    def rounding_up(at, data):
        return data.apply("Sign") + np.array([0, 1e-6, 0, 0])

    save(lambda hidden: mx.sym.argmax(mx.sym.sign(hidden), axis=1))
    monkeypatch.setattr(
        "mxloom_runtime.onnx.translation.form_of",
        lambda name: rounding_up if name == "sign" else table.form_of(name),
    )
    done = mxloom("export", "net", "--onnx")
    assert done.exit_code == 0 and "near tie" in done.stdout, done.output


def test_a_nan_or_another_shape_is_an_infinite_difference():
    ours = np.array([2, np.nan, np.inf])
    assert comparison.difference("x", ours, ours + 1).relative == 0.5
    for theirs in (np.array([2, 0, np.inf]), np.array([2, np.nan, 0]), ours[:2]):
        assert comparison.difference("x", ours, theirs).relative == np.inf


def test_operators_without_a_form_are_all_named():
    save(lambda hidden: mx.sym.erfinv(mx.sym.gammaln(hidden)))
    done = mxloom("export", "net", "--onnx")
    assert done.exit_code == 1 and "gammaln" in done.stderr and "erfinv" in done.stderr
    assert not Path("net.onnx").exists()


def test_weights_go_to_safetensors_and_back():
    assert mxloom("export", "net", "--safetensors").exit_code == 0
    done = mxloom("export", "net-0003.safetensors", "--mxnet")
    assert done.exit_code == 1 and "net-0003.params exists" in done.stderr
    assert mxloom("export", "net-0003.safetensors", "--mxnet", "--output", "back").exit_code == 0
    assert Path("back").read_bytes() == Path("net-0003.params").read_bytes()
    assert mxloom("export", "net", "--onnx", "--params", "net-0003.safetensors").exit_code == 0


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("net", 2, "give one of"),
        ("net --mxnet --static", 2, "--shape"),
        ("absent --onnx", 1, "there is no absent-symbol.json"),
        ("net --onnx --dtype data=real", 1, "no dtype 'real'"),
        ("net --onnx --shape data=1,4", 1, "Error in operator fc"),
        ("net --onnx --params net-symbol.json", 1, "net-symbol.json"),
        ("net --onnx --output net-0003.params", 1, "is what is being exported"),
        ("net --onnx --output absent/net.onnx", 1, "No such file"),
        ("net-0003.params --onnx", 1, "net-0003.params"),
    ],
)
def test_mistakes_are_explained(arguments, status, cause):
    done = mxloom("export", *arguments.split())
    assert done.exit_code == status and cause in done.stderr, done.output
    assert sorted(path.name for path in Path().iterdir()) == ["net-0003.params", "net-symbol.json"]
