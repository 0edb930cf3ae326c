import shutil
from pathlib import Path

import pytest

from mxloom_generator.loader import load_library
from mxloom_generator.pipeline import generate
from mxloom_generator.problems import SpecError

SPEC = Path(__file__).parents[2] / "spec"
HEADER = """\
library: {name: tiny, doc: Small., version: 1.0.0}
"""
FUNCTION = """\
functions:
  greet:
    doc: Greets.
    runtime: greeting.greet
    params:
      {}
"""


def load(folder, text):
    (folder / "library.yaml").write_text(HEADER)
    (folder / "topic.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_library(folder)


def problems(folder, text):
    with pytest.raises(SpecError) as caught:
        load(folder, text)
    assert {Path(each.location.file).name for each in caught.value.problems} == {"topic.yaml"}
    return [(each.location.line, each.cause) for each in caught.value.problems]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (FUNCTION.format("name: strng"), 6, "unknown type 'strng'; did you mean 'string'?"),
        (FUNCTION.format("count: int = many"), 6, "the default 'many' of 'count' is not of type"),
        (FUNCTION.format("count: int = [1"), 6, "cannot read the default"),
        (FUNCTION.format("count: {type: int, default: 0, min: 1}"), 6, "below its minimum"),
        (FUNCTION.format("a: {type: int, defualt: 0}"), 6, "did you mean 'default'?"),
        (FUNCTION.format("a: int\n      a: int"), 7, "'a' is already on line 6"),
        (FUNCTION.format("a-b: int"), 6, "'a-b' is not a valid name"),
        (FUNCTION.format("a: {type: int, variadic: true}"), 6, "must be a list"),
        (FUNCTION.format("a: {type: int, mismatch: loud}"), 6, "unknown error kind 'loud'"),
        (FUNCTION.format("a: int\n    namespace: nowhere"), 2, "unknown namespace 'nowhere'"),
        (FUNCTION.format("a: [int"), 7, "bad YAML"),
        ("functions:\n  greet:\n    runtime: a.b\n", 2, "has no 'doc'"),
        ("objects:\n  A: {doc: A., runtime: a.A, extends: A}\n", 2, "descends from itself"),
        ("objects:\n  A: {doc: A., runtime: a.A, extends: B}\n", 2, "unknown parent 'B'"),
        ("operators:\n  twice: {doc: Doubles., inputs: [data]}\n", 2, "a kernel or formulas"),
        (
            "enums:\n  A: {doc: A., values: [a]}\nunions:\n  A: {doc: A., of: [int, bool]}",
            4,
            "already",
        ),
        ("- a list\n", 1, "is no mapping"),
        (b"# one\n# caf\xe9\n", 2, "not UTF-8"),
    ],
)
def test_a_mistake_has_its_file_line_and_cause(tmp_path, text, line, cause):
    ((found_line, found_cause),) = problems(tmp_path, text)
    assert found_line == line and cause in found_cause


def test_all_mistakes_are_reported_together(tmp_path):
    text = FUNCTION.format("a: strng\n      b: int = x\n      c: list<Thing>")
    assert [line for line, _ in problems(tmp_path, text)] == [6, 7, 8]


def test_yamls_traps_give_the_intended_values(tmp_path):
    text = FUNCTION.format("no: string = no\n      rate: {type: float, default: 1e-3}")
    (function,) = load(tmp_path, "\ufeff" + text.replace("\n", "\r\n")).functions
    assert [(each.name, each.default) for each in function.params] == [("no", "no"), ("rate", 1e-3)]


def test_the_checksum_follows_signatures_and_not_docs(tmp_path):
    text = FUNCTION.format("a: int = 1")
    first = load(tmp_path, text).checksum
    assert load(tmp_path, text.replace("Greets", "Salutes")).checksum == first
    assert load(tmp_path, text.replace("= 1", "= 2")).checksum != first


def test_generation_writes_all_or_nothing_and_spares_foreign_files(tmp_path):
    spec, out = tmp_path / "spec", tmp_path / "out"
    shutil.copytree(SPEC, spec)
    (spec / "extra.yaml").write_text(FUNCTION.format("name: strng"))
    with pytest.raises(SpecError, match=r"extra\.yaml:6"):
        generate(spec, out)
    assert not out.exists()

    (spec / "extra.yaml").write_text(FUNCTION.format("name: string"))
    generate(spec, out)
    extra, own = (out / "bindings/python/mxloom" / name for name in ("_api/extra.py", "own.py"))
    assert "def greet(name: str) -> None:" in extra.read_text()
    own.write_text("# Mine.\n")
    (spec / "extra.yaml").unlink()
    changes = generate(spec, out)
    assert "bindings/python/mxloom/_api/extra.py" in changes.removed
    assert "bindings/python/mxloom/kvstore.py" not in changes.written
    assert own.exists() and not extra.exists()

    own.replace(out / "bindings/python/mxloom/kvstore.py")
    with pytest.raises(SpecError, match="not generated, so it is not overwritten"):
        generate(spec, out)
