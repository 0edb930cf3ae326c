"""What `viz` prints, and what it asks Graphviz to draw."""

import sys
from types import SimpleNamespace

import pytest

import mxloom as mx

X = mx.sym.var("x")
DENSE = mx.sym.FullyConnected(X, num_hidden=3, name="fc")


class Digraph:
    def __init__(self, name, **settings):
        self.name, self.settings, self.nodes, self.edges = name, settings, {}, []

    def node(self, name, label, **style):
        self.nodes[name] = label, style

    def edge(self, tail, head, label):
        self.edges.append((tail, head, label))


@pytest.fixture(autouse=True)
def graphviz(monkeypatch):
    stand_in = SimpleNamespace(Digraph=Digraph, nohtml=lambda label: f"plain {label}")
    monkeypatch.setitem(sys.modules, "graphviz", stand_in)


@pytest.mark.filterwarnings("error")
def test_a_drawing_leaves_out_the_weights():
    drawing = mx.viz.plot_network(mx.sym.exp(DENSE, name="a&\\\t"))
    assert (drawing.name, drawing.settings["format"]) == ("plot", "pdf")
    assert drawing.settings["graph_attr"] == {"rankdir": "BT"}
    assert {name: (label, *style.values()) for name, (label, style) in drawing.nodes.items()} == {
        "0": ("plain x", "oval", "filled", "#8dd3c7"),
        "3": (r"plain fc\nFullyConnected\nnum_hidden 3", "box", "filled", "#fb8072"),
        "4": (r"plain a&amp;\\\\t\nexp", "box", "filled", "#fccde5"),
    }
    assert drawing.edges == [("0", "3", ""), ("3", "4", "")]


def test_an_edge_has_the_shape_and_dtype_of_its_output():
    values, indices = mx.sym.topk(DENSE, k=2, ret_typ="both", dtype="int32")
    graph = mx.sym.Group([-values, -indices])
    settings = {"x": (1, 2, 5)}, {"x": "float64"}, {"shape": "star"}, False
    drawing = mx.viz.plot_network(graph, "own", "png", *settings)
    assert [label for *_, label in drawing.edges] == [
        *("2x5(float64)", "10(float64)", "(float64)", "3(float64)", "2(float64)", "2(int32)")
    ]
    assert {style["shape"] for _, style in drawing.nodes.values()} == {"star"}
    assert drawing.settings["format"] == "png"


def test_a_repeated_name_is_reported():
    with pytest.warns(RuntimeWarning, match="same name in your graph: x$") as caught:
        mx.viz.plot_network(X + mx.sym.var("x"))
    assert caught[0].filename == __file__


def test_a_summary_without_shapes_counts_nothing(capsys):
    mx.viz.print_summary(DENSE, line_length=8, positions=(0.25, 0.5, 0.75, 1))
    rule = "_" * 8
    assert capsys.readouterr().out.splitlines()[3:] == [
        *("x   0", rule, "f   0 x", rule, "Total params: 0", rule)
    ]
    mx.viz.print_summary(DENSE, line_length=8, positions=(1, 2, 2, 2))
    assert capsys.readouterr().out.splitlines()[1] == ""
