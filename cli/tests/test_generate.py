import shutil

from typer.testing import CliRunner

from mxloom_cli.main import app
from mxloom_toolchain import layout


def generate(*arguments):
    return CliRunner().invoke(app, ["generate", *map(str, arguments)])


def test_check_reports_a_stale_file_and_generate_mends_it(tmp_path):
    assert generate("--out", tmp_path).exit_code == 0
    header = tmp_path / "bindings/c/include/mxloom.h"
    current = header.read_text()
    header.write_text(current + "edited\n")

    checked = generate("--check", "--out", tmp_path)
    assert (checked.exit_code, checked.stdout) == (1, "stale bindings/c/include/mxloom.h\n")
    assert header.read_text() != current
    assert generate("--out", tmp_path).stdout == "wrote bindings/c/include/mxloom.h\n"
    assert header.read_text() == current


def test_a_mistake_in_the_spec_is_placed_and_nothing_is_written(tmp_path):
    spec = shutil.copytree(layout.spec(), tmp_path / "spec")
    (spec / "wrong.yaml").write_text(
        "namespace: nd\nfunctions:\n  f: {doc: F., returns: Nonesuch, runtime: a.b}\n"
    )
    result = generate("--spec", spec, "--out", tmp_path / "out")
    assert result.exit_code == 1
    assert "wrong.yaml:3: unknown type 'Nonesuch'" in result.stderr
    assert not (tmp_path / "out").exists()


def test_another_spec_is_never_written_over_the_checkout(tmp_path):
    result = generate("--spec", tmp_path)
    assert result.exit_code == 2
    assert "--out" in result.stderr
