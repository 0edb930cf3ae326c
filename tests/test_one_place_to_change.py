"""The additions of docs/extending.md are made in a copy, and reach all five languages."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from mxloom_generator.pipeline import generate
from mxloom_generator.problems import SpecError
from mxloom_toolchain.languages import BINDINGS

ROOT = Path(__file__).parents[1]
LISTING = re.compile(
    r"```(?:yaml|python|c)\n(?:#|//) (\S+?)(?:, (?:under|in|at the) (\S+))?\n(.*?)```", re.DOTALL
)

# The suite's own run of the operators, cut down to the new ones, and then a call of the method.
CONFORM = """
import contextlib, dataclasses, json, shutil, sys
from pathlib import Path
from mxloom_toolchain import layout

copy, name = Path(sys.argv[1]), sys.argv[2]
layout.spec = lambda: copy / "spec"
from mxloom_conformance import runner
from mxloom_conformance.profiles import PROFILES
from mxloom_conformance.protocol.session import Session
from mxloom_conformance.targets import Target
from mxloom_toolchain.languages import languages_of

every, wanted = runner.operator_scenarios, ("example of cube", "example of running_total")
runner.operator_scenarios = lambda *given: [s for s in every(*given) if s.name in wanted]
keys, attempt = set(), Session.attempt
Session.attempt = lambda self, key, /, *a, **k: keys.add(key) or attempt(self, key, *a, **k)
language = languages_of(copy)[name]
driver = language.driver_command
if name == "julia":  # For so few calls, interpreting the sources beats precompiling them.
    sources = shutil.copytree(language.project.binding(name), copy / "julia-sources")
    command = language.copy_driver_command(sources)
    argv = (command.argv[0], "--compile=min", *command.argv[1:])
    driver = lambda: dataclasses.replace(command, argv=argv)
result = runner.run_target(Target(name, driver), PROFILES["quick"], 0, parts=["operators"])
with contextlib.closing(Session(driver(), 120)) as session:
    label = session.call("Context.label", session.call("cpu", device_id=1))
failures = [str(failure) for failure in result.failures]
print(json.dumps([result.not_run, failures, sorted(keys), label]))
"""


def add(file, place, text):
    lines = file.read_text().splitlines(keepends=True) if place else []
    if place == "end":
        lines.append(text)
    elif place and file.suffix == ".py":
        (cls,) = [n for n in ast.parse("".join(lines)).body if getattr(n, "name", "") == place]
        lines.insert(cls.end_lineno, textwrap.indent(text, " " * 4))
    elif place:
        position = 0
        for depth, key in enumerate(place.split(".")):
            position = lines.index(f"{'  ' * depth}{key}:\n", position)
        lines.insert(position + 1, textwrap.indent(text, "  " * (depth + 1)))
    file.write_text("".join(lines) or text)


def extended(folder):
    for name in ("spec", "runtime/mxloom_runtime", "runtime/native"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    listings = LISTING.findall((ROOT / "docs" / "extending.md").read_text())
    assert len(listings) == 9
    for file, place, text in listings:
        add(folder / file, place, text)
    return folder


def python(*arguments):
    # Optimizing the copy's C code would take longer than all that it does.
    env = {**os.environ, "CFLAGS": "-O0"}
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = extended(tmp_path_factory.mktemp("copy"))
    python("-m", "mxloom_cli", "build", "--spec", folder / "spec", "--out", folder, "--language=c")
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("name", BINDINGS)
def test_they_are_in_the_conformance_run(name, copy, skipping_if_unavailable):
    with skipping_if_unavailable():
        BINDINGS[name].toolchain()
    not_run, failures, calls, label = json.loads(python("-c", CONFORM, copy, name))
    assert (not_run, failures, label) == (None, [], "on cpu(1)")
    assert {"nd.cube", "NDArray.cube", "sym.cube", "nd.running_total"} <= set(calls)


@pytest.mark.slow
def test_they_are_typed_documented_and_differentiated(copy):
    signatures = {
        "bindings/python": 'def label(self, prefix: str = "on") -> str:',
        "bindings/perl": "=item C<< prefix >>: C<< Str >>",
        "bindings/csharp": 'public string Label(string prefix = "on")',
        "bindings/haskell": 'Optional "scale" Double',
        "bindings/julia": 'label(context::Context; prefix::AbstractString="on")::String',
        "docs/reference": "ND.running_total(data; axis=1",
    }
    for folder, signature in signatures.items():
        files = (file for file in (copy / folder).rglob("*") if file.is_file())
        text = "".join(file.read_text("utf-8") for file in files)
        for expected in (signature, "to the third power", "those before it", "as a heading"):
            assert expected in text, folder

    (copy / "slopes.py").write_text(
        "import mxloom as mx\n"
        "x = mx.nd.array([1, 2])\n"
        "x.attach_grad()\n"
        "with mx.autograd.record():\n"
        "    y = mx.nd.running_total(x.cube(scale=10))\n"
        "y.backward()\n"
        "print(x.grad.asnumpy())\n"
    )
    assert (
        python("-m", "mxloom_cli", "run", "--project", copy, copy / "slopes.py") == "[ 60. 120.]\n"
    )


@pytest.mark.slow
def test_the_fast_operator_runs_its_own_kernel_on_each_back_end(copy, monkeypatch):
    """The reference sums in float32, and so would lose the ones."""
    monkeypatch.setenv("MXLOOM_EMULATED_GPUS", "1")
    (copy / "totals.py").write_text(
        "import mxloom as mx\n"
        "for ctx in (mx.cpu(), mx.gpu()):\n"
        "    x = mx.nd.array([[2**24, 1, 1]], ctx)\n"
        "    graph = mx.sym.running_total(mx.sym.var('x')).eval(ctx, x=x)[0]\n"
        "    for y in (mx.nd.running_total(x), graph, mx.nd.running_total(x.T, axis=0)):\n"
        "        print(int(y.asnumpy().max()) - 2**24, end=' ')\n"
    )
    printed = python("-m", "mxloom_cli", "run", "--project", copy, copy / "totals.py")
    assert printed == "2 2 0 2 2 0 "


def test_a_runtime_that_disagrees_is_caught_at_generation(tmp_path):
    extended(tmp_path)
    for file, old, new in (
        ("core/context.py", "def label(self, prefix)", "def label(self, heading)"),
        ("operators/math/running.py", "class Total", "class Totals"),
        ("onnx/forms/boxes.py", "def box_nms(", "def boxes_nms("),
    ):
        path = tmp_path / "runtime" / "mxloom_runtime" / file
        path.write_text(path.read_text().replace(old, new))
    with pytest.raises(SpecError) as caught:
        generate(tmp_path / "spec", tmp_path)
    method, *others = map(str, caught.value.problems)
    assert re.search(r"context\.py:\d+ has no parameter 'prefix'; it has heading instead", method)
    form, kernel = sorted(others, key=lambda text: "ONNX" not in text)
    assert "no class 'math.running.Total'; did you mean 'math.running.Totals'?" in kernel
    assert "no ONNX form 'boxes.box_nms'; did you mean 'boxes.boxes_nms'?" in form
    assert not (tmp_path / "bindings").exists()
