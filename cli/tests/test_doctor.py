import re
import shutil
from importlib import metadata

from typer.testing import CliRunner

from mxloom_cli.main import app
from mxloom_toolchain import layout


def test_missing_toolchains_are_explained_and_not_fetched(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("MXLOOM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setenv("MXLOOM_EMULATED_GPUS", "2")
    result = CliRunner().invoke(app, ["doctor"])
    assert result.exit_code == 0, result.stdout
    assert re.search(r"^GPUs +missing +gpu\(0\) is not available: ", result.stdout, re.M)
    assert re.search(r"^Library +found +/.*libmxloom\.so$", result.stdout, re.M)
    assert re.search(r"^Haskell +missing +needs GHC 8\.10.*conda-forge$", result.stdout, re.M)
    assert not (tmp_path / "cache").exists()


def test_a_library_that_cannot_start_fails_the_check(tmp_path, monkeypatch):
    shutil.copy(layout.library(), tmp_path)
    monkeypatch.setenv("MXLOOM_LIBRARY", str(tmp_path / "libmxloom.so"))
    result = CliRunner().invoke(app, ["doctor"])
    assert result.exit_code == 1
    assert re.search(r"^Library +broken +mxloom could not start", result.stdout, re.M)


def test_the_version_is_the_packages():
    result = CliRunner().invoke(app, ["--version"])
    assert (result.exit_code, result.stdout) == (0, f"mxloom {metadata.version('mxloom')}\n")
