"""A spec whose entries point straight into an installed package."""

import os
import subprocess
import sys
import venv
import zipfile
import zlib
from pathlib import Path

import pytest

from mxloom_generator import pipeline
from mxloom_generator.problems import SpecError
from mxloom_toolchain.borrowing import lend_packages

FOLDER = Path(__file__).with_name("wrapped_library")
OUTCOMES = {
    "between(1)": str(list(range(1, 10))),
    "between(1, step=4)": "[1, 5, 9]",
    "join_words('a')": "'a'",
    "join_words('a', 'b', separator='')": "'ab'",
    "tally(b=2, a=1)": "'a=1 b=2'",
    "varieties(['pear', 'fig'])": "['crab', 'fig', 'pear']",
    "heaviest([Fruit('a'), Fruit('b', 200, 'RIPE')])": (
        "Fruit(name='b', grams=200.0, ripeness='RIPE', marks=[])"
    ),
    "heaviest([])": "None",
    "mean([1, 2])": "1.5",
    "weighed([1, 2])": "2.0",
    "encode(True) and encode(False)": "{'fig': 1}",
    "local_noon() and planted().year": "2024",
    "guard().name()": "'Sam'",
    "list(MONTHS)": "['March', 'April']",
    "sizes([[1, 2]])": "[1, 2]",
    "harvest_log('log', 'é')": "2",
    "checksum(b'a')": str(zlib.crc32(b"a")),
    "checksum(b'a', 3)": str(zlib.crc32(b"a", 3)),
    "Tree('a').plot": "Plot(row=1, column=2)",
    "Tree('a', Plot(3, 4)).plot": "Plot(row=3, column=4)",
    "(tree := Tree.wild()).grow(Fruit('a')) is tree": "True",
    "Tree('a').grow(Fruit('a')).ripen(Weather(True, 3))": "1",
    "Tree('a').grow(Fruit('b')).pick('GREEN').name": "'b'",
    "Tree('a').grow(Fruit('b')).count(lambda fruit: fruit.ripeness == 'GREEN')": "1",
    "Tree('a').pick()": "TooEarlyError: nothing is ripe",
    "plant('fig', grafted=True).label().shouted()": "'GRAFTED FIG'",
    "type(plant('fig', grafted=True)).__name__": "'Tree'",
    "Basket().put('a').put('a', 2).counts()": "{'a': 3}",
    "Basket().put('a').size()": "1",
}
EVALUATING = """\
import sys
import orchard_bindings

for code in sys.argv[1:]:
    try:
        print(repr(eval(code, vars(orchard_bindings).copy())))
    except Exception as error:
        print(f"{type(error).__name__}: {error}")
"""


@pytest.mark.slow
def test_the_wheel_calls_the_package_directly(tmp_path):
    command = [sys.executable, "-m", "mxloom_cli", "package", "--language", "python"]
    command += ["--spec", FOLDER / "spec", "--project", tmp_path / "built", "--out", tmp_path]
    subprocess.run(command, check=True, env={**os.environ, "PYTHONPATH": str(FOLDER / "site")})
    (wheel,) = tmp_path.glob("orchard_bindings-1.0.0-*.whl")
    metadata = zipfile.ZipFile(wheel).read("orchard_bindings-1.0.0.dist-info/METADATA")
    assert b"Requires-Dist: numpy" in metadata
    (tmp_path / "built").rename(tmp_path / "gone")

    venv.create(tmp_path / "env", symlinks=True)
    lend_packages(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    subprocess.run([python, "-m", "pip", "install", "-q", "--no-index", wheel], check=True)
    printed = subprocess.check_output([python, "-c", EVALUATING, *OUTCOMES], cwd=tmp_path)
    assert dict(zip(OUTCOMES, printed.decode().splitlines(), strict=True)) == OUTCOMES


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("orchard.plant,", "orchard.plan,", "orchard has no 'plan'; did you mean 'plant'"),
        ("orchard.plant,", "growing.plant,", "its `runtime` must begin with orchard or zlib"),
        ("orchard.plant,", "orchard.no.plant,", "orchard has no 'no'"),
        ("[orchard, zlib]", "[orchard, zlib, absent_one]", "'absent_one' is not installed"),
        ("grafted: bool", "grafed: bool", "has no parameter 'grafed'; did you mean 'grafted'"),
        ("variety: string, grafted", "grafted", "orchard.plant needs 'variety'"),
        ("[GREEN, RIPE]", "[GREEN, RIPE, RED]", "orchard.Ripeness has no member 'RED'"),
        ("orchard.UnripeError", "orchard.Tree", "orchard.Tree is not an exception"),
        ("orchard.UnripeError", "json.JSONDecodeError", "add json to `wraps`"),
        ("      ripen:", "      ripens:", "orchard.Tree has no 'ripens'"),
        ("plot: {type: Plot,", "plot: {type: Plot, settable: true,", "cannot be set"),
        ("Adds a fruit.,", "Adds a fruit., static: true,", "needs an instance"),
        ("1.0.0,", "1.0.0, requires: 'numpy >',", "is no requirement"),
        ("1.0.0,", "1.0.0, packages: {python: orchard},", "would replace the one that it wraps"),
    ],
)
def test_a_spec_that_disagrees_with_the_package_is_refused(
    tmp_path, monkeypatch, right, wrong, message
):
    monkeypatch.syspath_prepend(FOLDER / "site")
    text = (FOLDER / "spec/library.yaml").read_text()
    assert right in text
    (tmp_path / "library.yaml").write_text(text.replace(right, wrong, 1))
    with pytest.raises(SpecError, match=message):
        pipeline.render_spec(tmp_path)
