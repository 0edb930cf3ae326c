import json
import shutil
import subprocess

import numpy as np
import pytest
from typer.testing import CliRunner

import mxloom as mx
from mxloom_cli.main import app

DATA = np.array([[1.0, -2.0, 3.0], [0.0, 1.0, -1.0]])


def mxloom(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hidden = mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=4, name='fc "1"')
    symbol = mx.sym.SoftmaxOutput(mx.sym.relu(hidden, name="relu"), name="softmax")
    for epoch in (2, 10):
        weights = {'fc "1"_weight': mx.nd.full((4, 3), epoch), 'fc "1"_bias': mx.nd.arange(4)}
        mx.model.save_checkpoint("net", epoch, symbol, weights, {})
    np.save("data.npy", DATA)


@pytest.mark.parametrize("prefix", ["net", "net-symbol.json", "."])
def test_inspect_shows_shapes_and_counts(prefix):
    done = mxloom("inspect", prefix, "--shape", "data=2,3")
    assert done.exit_code == 0, done.output
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    for line in (
        'fc "1" FullyConnected 2x4 16',
        "Weights: net-0010.params",
        "Input: data 2x3",
        "Input: softmax_label 2",
        "Output: softmax 2x4",
        "Parameters: 16",
        "Missing operators: none",
    ):
        assert line in lines


def test_inspect_says_how_to_get_unknown_shapes():
    assert "--shape" in mxloom("inspect", "net").stdout


def test_inspect_lists_every_missing_operator(tmp_path):
    graph = json.loads((tmp_path / "net-symbol.json").read_text())
    for node in graph["nodes"]:
        node["op"] = {"relu": "Unheard", "SoftmaxOutput": "_contrib_Odd"}.get(
            node["op"], node["op"]
        )
    (tmp_path / "net-symbol.json").write_text(json.dumps(graph))
    done = mxloom("inspect", "net")
    assert done.exit_code == 1
    assert "Parameters: 16" in done.stdout
    assert "'Unheard' (node 4, 'relu')" in done.stderr and "'_contrib_Odd'" in done.stderr


def test_graphviz_reads_the_graph():
    assert mxloom("inspect", "net", "--shape", "data=2x3", "--dot", "net.dot").exit_code == 0
    if not shutil.which("dot"):
        pytest.skip("Graphviz is not installed")
    drawn = json.loads(subprocess.check_output(["dot", "-Tjson", "net.dot"]))
    assert len(drawn["objects"]) == 5 and len(drawn["edges"]) == 4
    assert drawn["objects"][1]["label"] == 'fc "1"\\nFullyConnected\\n2x4'


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: json.dumps(json.loads(text), indent="\t").encode("utf-16"),
    ],
)
def test_predict_writes_the_outputs(resave, tmp_path):
    graph = tmp_path / "net-symbol.json"
    graph.write_bytes(resave(graph.read_text()))
    assert mxloom("predict", "net", "--input", "data=data.npy", "--epoch", 2).exit_code == 0
    powers = np.exp(np.maximum(2 * DATA.sum(1, keepdims=True) + np.arange(4), 0))
    expected = powers / powers.sum(1, keepdims=True)
    np.testing.assert_allclose(np.load("outputs.npz")["softmax_output"], expected, 1e-5)


def test_predict_picks_an_inner_layer():
    options = ("--output-layer", "relu", "--output", "inner")
    assert mxloom("predict", "net", "--input", "data=data.npy", *options).exit_code == 0
    assert np.load("inner")["relu_output"].tolist() == [[20, 21, 22, 23], [0, 1, 2, 3]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("predict other --input data=data.npy", "there is no other-symbol.json"),
        ("predict net --input image=data.npy", "no input 'image'; it has data"),
        ("predict net --input data=absent.npy", "absent.npy"),
        ("predict net --input data=net-symbol.json", "net-symbol.json is no .npy file"),
        ("predict net --input data=pickled.npy", "pickled.npy is no .npy file"),
        ("predict net --input data=wide.npy", 'Error in operator fc "1"'),
        ("predict net --input softmax_label=data.npy", "nothing gives data"),
        ("predict net --input data=data.npy --epoch 3", "net-0003.params"),
        ("predict net --input data=data.npy --output-layer rulu", "did you mean relu?"),
        ("predict net --input data=data.npy --output no/such.npz", "cannot write no/such.npz"),
        ("inspect net --params pointer", "Git LFS pointer"),
        ("inspect pointer", "Git LFS pointer"),
        ("inspect cut", "line 3"),
    ],
)
def test_mistakes_are_named(arguments, cause, tmp_path):
    np.save("wide.npy", np.ones((2, 5)))
    np.save("pickled.npy", np.array([{}]))
    (tmp_path / "pointer").write_text("version lfs/spec/v1\n")
    (tmp_path / "cut").write_text('{\n"nodes": [\n{')
    done = mxloom(*arguments.split())
    assert (done.exit_code, cause in done.stderr) == (1, True), done.output
    assert not (tmp_path / "outputs.npz").exists()


@pytest.mark.parametrize("operator", ["relu", "\x1b]0;title\x07\n"])
def test_names_are_shown_as_text(operator, tmp_path):
    graph = json.loads(mx.sym.relu(mx.sym.var("\x1b[2J\nx"), name="a&lt;\u202e").tojson())
    graph["nodes"][1]["op"] = operator
    (tmp_path / "odd.json").write_text(json.dumps(graph))
    done = mxloom("inspect", "odd.json", "--dot", "odd.dot")
    dot = (tmp_path / "odd.dot").read_text()
    assert r"Input: \x1b[2J\nx" in done.stdout and r"a&lt;\u202e" in done.stdout
    assert r'"a&amp;lt;\\u202e' in dot
    assert (done.output + dot).replace("\n", "").isprintable()
