import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from mxloom_generator.pipeline import generate
from mxloom_generator.problems import SpecError

ROOT = Path(__file__).parents[2]
EXTRA = """\
namespace: extra
namespaces: {extra: {doc: More.}}
functions:
  yell: {doc: Yells., params: {text: string}, runtime: counter.shout}
"""


@pytest.fixture
def spec(tmp_path):
    return shutil.copytree(ROOT / "examples" / "pantry", tmp_path / "pantry") / "spec"


def stamps(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {
        f.relative_to(folder).as_posix(): (f.stat().st_ino, f.stat().st_mtime_ns) for f in files
    }


def test_the_output_depends_on_no_hash_seed_locale_or_folder(tmp_path):
    """`make lint` checks the committed files under yet another seed."""
    spec = shutil.copytree(ROOT / "spec", tmp_path / "elsewhere")
    command = [
        sys.executable,
        "-m",
        "mxloom_cli",
        "generate",
        "--check",
        "--spec",
        spec,
        "--out",
        ROOT,
    ]
    env = {**os.environ, "PYTHONHASHSEED": "1", "LC_ALL": "C", "PYTHONUTF8": "0"}
    done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_only_changed_files_are_rewritten(spec, tmp_path):
    out = tmp_path / "out"
    generate(spec, out)
    before = stamps(out)
    assert not generate(spec, out) and stamps(out) == before

    file = spec / "baking.yaml"
    file.write_text(file.read_text().replace("one piece of a cake", "a slice"))
    changes = generate(spec, out)
    assert (
        sorted(name for name, stamp in stamps(out).items() if stamp != before[name])
        == changes.written
    )
    assert len(changes.written) == 7 and all("baking" in name.lower() for name in changes.written)


def test_files_that_are_no_longer_made_go_and_others_stay(spec, tmp_path):
    out = tmp_path / "out"
    generate(spec, out)
    (out / "bindings/python/pantry/own.py").write_text("# Mine.\n")
    shutil.copytree(out / "bindings/perl/lib", out / "bindings/perl/blib")
    before = set(out.rglob("*"))
    (spec / "extra.yaml").write_text(EXTRA)
    generate(spec, out)
    assert set(out.rglob("*")) > before
    (spec / "extra.yaml").unlink()
    assert "bindings/python/pantry/extra.py" in generate(spec, out).removed
    assert set(out.rglob("*")) == before


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("bindings/perl/Makefile.PL", lambda path: path.write_text("# Mine.\n")),
        ("bindings/perl/Makefile.PL", Path.mkdir),
        ("bindings/perl/Makefile.PL", lambda path: path.symlink_to("nowhere")),
        ("bindings/julia", Path.touch),
    ],
)
def test_nothing_is_written_if_something_else_is_in_the_way(name, make, spec, tmp_path):
    path = tmp_path / "out" / name
    path.parent.mkdir(parents=True)
    make(path)
    before = stamps(tmp_path / "out")
    with pytest.raises(SpecError, match="not generated, so it is not overwritten") as caught:
        generate(spec, tmp_path / "out")
    assert [problem.location.file for problem in caught.value.problems] == [str(path)]
    assert stamps(tmp_path / "out") == before
