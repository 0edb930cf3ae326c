"""`mxloom doctor PATH`."""

import json
import os
import pickle
import re
import textwrap
from pathlib import Path

import pytest
from typer.testing import CliRunner

import mxloom as mx
from mxloom_cli.checkup import findings
from mxloom_cli.main import app
from mxloom_conformance.upstream import names

ROOT = Path(__file__).parents[2]


@pytest.fixture
def doctor(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(files, path="project"):
        for name, content in files.items():
            (file := Path("project", name)).parent.mkdir(parents=True, exist_ok=True)
            is_text = isinstance(content, str)
            file.write_bytes(textwrap.dedent(content).encode() if is_text else content)
        return CliRunner().invoke(app, ["doctor", str(path)], catch_exceptions=False)

    return run


def found(result):
    return set(re.findall(r"(?m)^project/(.*?): (error|warning|unchecked): ", result.stdout))


def assert_finds_the_marked_lines(doctor, files):
    marked = {
        (f"{name}:{number}", match[1])
        for name, text in files.items()
        for number, line in enumerate(text.split("\n"), 1)
        if (match := re.search(r"# (error|warning)$", line))
    }
    result = doctor(files)
    assert found(result) == marked, result.stdout
    assert result.exit_code == any(severity == "error" for _, severity in marked)


SCRIPTS = {
    "imports": """
        import mxnet as mx, mxnet.gluon.nn
        import mxnet.rtc  # error
        from mxnet.ndarray import zeros, absent  # error
        from mxnet.gluon import nn as layers
        from mxloom.library import load  # error
        import importlib
        importlib.import_module("mxnet.absent")  # error
        layers.Dense(3), mx.nd._internal._plus_scalar, mx.contrib.quant, mx.__version__
        layers.Absent(3)  # error
        getattr(mx.sym, "absent")  # error
        getattr(mx.sym, "absent", None)
        (mx.nd
            .contrib.absent)  # error
    """,
    "aliases and shadows": """
        from mxnet import image, nd
        import mxnet as mx
        contrib = nd.contrib
        contrib.absent  # error
        for side in (mx.nd, mx.sym):
            side.array, side.Variable
            side.absent  # error
        def show(image):
            return image.shape, [nd.shape for nd in image]
        def later():
            return nd.absent  # error
        class Holder:
            nd = 1
            def method(self):
                return nd.absent  # error
        image = image.imread("a.png")
        image.shape
        mx.nd.mine = 1
        mx.nd.mine
    """,
    "guards": """
        try:
            import mxnet as mx
        except ImportError:
            mx = None
        mx.absent  # error
        try:
            from mxnet.metric import EvalMetric
        except ImportError:
            from mxnet.gluon.metric import EvalMetric  # warning
        if hasattr(mx, "rtc"):
            mx.rtc.CudaModule  # warning
        mx.contrib.amp.init()  # warning
    """,
    "blocks": """
        from mxnet import gluon
        class Base(gluon.HybridBlock):
            def hybrid_forward(self, ops, x):
                self.size = ops.relu(x), ops.np.sum(x), self.params, self.size
                return ops.contrib.absent(x)  # error
        class Net(Base):
            def helper(self, F):
                self.absent  # warning
                return F.absent  # error
    """,
    "objects and arguments": """
        import mxnet as mx, numpy
        module = mx.mod.Module(None, contexts=[])  # error
        module.bind([], None, True), module._exec_group
        module.bind([], absent=1)  # error
        module.absent()  # error
        mx.cpu(0, 1)  # error
        array = mx.nd.zeros(3, stype="csr")
        array.indptr, numpy.gradient
        array.handle  # error
        def pointer(anything):
            return anything.handle  # warning
    """,
    "stars": """
        from mxnet.test_utils import *
        assert_almost_equal(len([]), 0)
        get_im2rec_path()  # error
        undefined  # error
    """,
    "stars of other packages": """
        from mxnet.test_utils import *
        from scipy.special import *
        gammaln(1)
        get_im2rec_path()  # error
    """,
    "Python 2": """
        import mxnet as mx
        print "epoch"  # error
    """,
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_python_scripts(doctor, name):
    assert_finds_the_marked_lines(doctor, {"script.py": SCRIPTS[name]})


def test_names_are_followed_through_the_folders_modules(doctor):
    files = {
        "tools/__init__.py": "from .compat import *",
        "tools/compat.py": "import mxnet as mx\nfrom . import *\nfrom mxnet import nd",
        "one.py": "from tools import mx\nmx.absent  # error\nmx.cpu",
        "deep/two.py": "import tools.compat\ntools.compat.nd.absent  # error",
        "three.py": "from tools import *\nnd.absent  # error",
        "train": "#!/usr/bin/env python\nimport mxnet.absent  # error",
    }
    assert_finds_the_marked_lines(doctor, files)


def test_exactly_the_missing_ones_of_mxnets_names_are_reported(doctor, oracle_python):
    listed = list(names.compare())
    sample = [each for i, each in enumerate(listed) if not each.present or i % 5 == 0]
    lines = [
        f"from {'.'.join(filter(None, ('mxnet', each.module)))} import {first} as x; x{dot}{rest}"
        if each.name
        else f"import {'.'.join(filter(None, ('mxnet', each.module)))}"
        for each in sample
        for first, dot, rest in [each.name.partition(".")]
    ]
    reported = {place for place, _ in found(doctor({"all.py": "\n".join(lines)}))}
    assert reported == {f"all.py:{n}" for n, each in enumerate(sample, 1) if not each.present}
    assert reported


def test_a_notebooks_places_are_cells_and_lines(doctor):
    cells = [
        ("code", ["%matplotlib inline\n", "!pip install \\\n", " mxnet\n", "import mxnet as mx"]),
        ("markdown", "mx.absent"),
        ("code", "%%bash\nls -l *"),
        ("code", "mx.nd.zeros?\n%time mx.absent\n"),
        ("code", "mx.absent"),
    ]
    notebook = {"cells": [{"cell_type": kind, "source": text} for kind, text in cells]}
    result = doctor({"a.ipynb": json.dumps(notebook), "b.ipynb": "[]"})
    assert found(result) == {
        ("a.ipynb:cell 4:2", "error"),
        ("a.ipynb:cell 5:1", "error"),
        ("b.ipynb", "unchecked"),
    }


@pytest.mark.slow
@pytest.mark.parametrize("language", ["perl"], indirect=True)
def test_perl_scripts(doctor, language, skipping_if_unavailable):
    with skipping_if_unavailable():
        language.build()
    script = """
        use AI::MXNet qw(mx);
        use AI::MXNet::Gluon::NN 'nn';
        use AI::MXNet::CudaModule;  # error
        use AI::MXNet::TestUtils qw(almost_equal absent);  # error
        use parent -norequire, 'AI::MXNet::Absent';  # error
        BEGIN { mkdir 'ran' }
        mx->nd->zeros([2]); mx->sym->_plus_scalar($x); mx->mod->Module; AI::MXNet::NDArray->ones(1);
        my $last = $#items; mx->rtc->CudaModule('');  # error
        mx->nd->contrib->absent;  # error
        nn->Absent(3);  # error
        $F->absent($x);  # error
        print "mx->absent";  # mx->absent
        AI::MXNet::DataParallelExecutorGroup->new; $F->array([1]);
        AI::MXNet::Absent->new;  # error
        package AI::MXNet::Mine; AI::MXNet::Mine->new;

        =pod

        mx->absent
    """
    assert_finds_the_marked_lines(doctor, {"script.pl": script})
    assert not Path("ran").exists()


def graph_with(*nodes):
    graph = json.loads(mx.sym.relu(mx.sym.var("x")).tojson())
    graph["nodes"] += [{"name": "n", "inputs": [[0, 0, 0]], **node} for node in nodes]
    return graph


def test_each_missing_operator_is_given_with_its_line(doctor):
    loop = {"op": "_foreach", "subgraphs": [graph_with({"op": "Inner"})]}
    custom = {"op": "Custom", "attrs": {"op_type": "mine"}}
    text = json.dumps(graph_with({"op": "CaffeOp"}, {"op": "_Plus"}, loop, custom), indent=1)
    line = {name: text[: text.index(name)].count("\n") + 1 for name in ("Caffe", "Inner", "mine")}
    assert found(doctor({"net.json": text, "labels.json": '{"nodes": []}'})) == {
        (f"net.json:{line['Caffe']}", "error"),
        (f"net.json:{line['Inner']}", "error"),
        (f"net.json:{line['mine']}", "warning"),
    }


def test_a_custom_operator_does_not_hide_a_wrong_setting(doctor):
    custom = {"op": "Custom", "attrs": {"op_type": "mine"}}
    wrong = {"op": "Activation", "attrs": {"act_type": "absent"}}
    result = doctor({"net-symbol.json": json.dumps(graph_with(wrong, custom))})
    assert found(result) == {("net-symbol.json", "error"), ("net-symbol.json:1", "warning")}


def test_files_that_do_not_load_are_given_with_the_cause(doctor):
    result = doctor(
        {
            "a.params": "version https://git-lfs.github.com/spec/v1\n",
            "a.states": pickle.dumps({0: os.getcwd}),
            "a-symbol.json": "{",
        }
    )
    assert found(result) == {(name, "error") for name in ("a.params", "a.states", "a-symbol.json")}
    assert "Git LFS pointer" in result.stdout
    assert "posix.getcwd" in result.stdout


@pytest.mark.parametrize("folder", ["tests/stored", "examples/python"])
def test_what_is_known_to_work_has_no_findings(doctor, folder):
    result = doctor({}, ROOT / folder)
    assert re.fullmatch(r"([\w ]+: \d+ ok\n)+", result.stdout), result.stdout


def test_nothing_is_run_or_written(doctor):
    doctor({"mxnet.py": "open('ran', 'w')", "a.py": "import b, mxnet", "b.py": "open('ran', 'w')"})
    assert {path.name for path in Path().rglob("*")} == {"project", "mxnet.py", "a.py", "b.py"}


def test_awkward_files_are_reported_and_the_rest_is_checked(doctor):
    Path("project").mkdir()
    os.mkfifo("project/pipe.py")
    Path("project/gone.py").symlink_to("absent")
    Path("project/circle").symlink_to(".")
    files = {
        "huge.py": b"#" * (findings.MAX_SCRIPT_BYTES + 1),
        "deep.py": "x = " + "1 + " * 100_000 + "1",
        "chain.py": "import mxnet\nmxnet" + ".nd" * 600,
        "binary.py": bytes(range(256)),
        "windows.py": "\ufeffimport mxnet\r\n# é\r\nmxnet.absent\r\n".encode(),
        "\x1b[2J.py": "import mxnet.absent",
        "train.R": "library(mxnet)",
        "env/pyvenv.cfg": "",
        "env/old.py": "print 1",
        ".git/old.py": "print 1",
    }
    assert found(doctor(files)) == {
        *((f"{name}.py", "unchecked") for name in ("pipe", "gone", "huge", "deep", "chain")),
        ("train.R", "unchecked"),
        *((place, "error") for place in ("binary.py:1", "windows.py:3", r"\x1b[2J.py:1")),
    }


def test_the_manuals_example(doctor):
    page = (ROOT / "docs" / "command-line.md").read_text()
    shown = re.search(r"\$ mxloom doctor project\n(.*?)```", page, re.S)[1]
    graph = json.dumps(graph_with({"op": "CaffeOp"}))
    files = {"net-symbol.json": graph.replace("{", "{" + "\n" * 11, 1).encode(), "net.py": ""}
    assert doctor({**files, "train.py": "import mxnet as mx\n\n\nmx.rtc"}).stdout == shown
