import pytest

from mxloom_toolchain import conda, layout
from mxloom_toolchain.errors import UnavailableError
from mxloom_toolchain.languages.haskell import Haskell
from mxloom_toolchain.languages.python import Python


@pytest.fixture
def fake_ghc(tmp_path, monkeypatch):
    """Leaves PATH with one program, and the cache with none."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("MXLOOM_CACHE", str(tmp_path / "cache"))

    def install(script):
        (tmp_path / "ghc").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "ghc").chmod(0o755)

    return install


def test_a_toolchain_on_path_is_preferred(fake_ghc, tmp_path):
    fake_ghc("echo 9.0.2")
    found = Haskell().toolchain()
    assert (found.program, found.version, found.fetched) == (tmp_path / "ghc", "9.0.2", False)


@pytest.mark.parametrize("script", ["echo 8.8.4", "echo 9.0.2; exit 1", "echo none"])
def test_an_unusable_toolchain_is_passed_over(fake_ghc, script):
    fake_ghc(script)
    assert Haskell().find() is None


def test_a_failed_fetch_names_the_need_and_the_cause(fake_ghc, monkeypatch):
    monkeypatch.setattr(conda, "_CLIENT", ("/bin/sh", "-c", "echo no network; exit 1"))
    with pytest.raises(UnavailableError, match=r"needs GHC 8\.10.*conda-forge: no network"):
        Haskell().toolchain()
    assert Haskell.packages.installed() is None


def test_programs_are_told_where_the_library_is(tmp_path):
    (tmp_path / "where.py").write_text("import os; print(os.environ['MXLOOM_LIBRARY'])")
    assert Python().run_command(tmp_path / "where.py").check() == f"{layout.library()}\n"
    assert layout.library().is_file()


def test_a_wrong_library_setting_is_an_error(monkeypatch, tmp_path):
    monkeypatch.setenv("MXLOOM_LIBRARY", str(tmp_path / "gone.so"))
    with pytest.raises(UnavailableError, match=r"gone\.so, which is not a file"):
        layout.library()


def test_the_oracle_is_mxnet_without_fused_subgraphs(oracle_python):
    script = "import os, mxnet; print(mxnet.__version__, os.environ['MXNET_SUBGRAPH_BACKEND'])"
    assert oracle_python.command("-c", script).check() == "1.9.1 NONE\n"


def test_the_oracle_has_one_thread_whatever_its_caller_has(oracle_python, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    script = "import mxnet; print(mxnet.base._LIB.omp_get_max_threads())"
    assert oracle_python.command("-c", script).check(timeout=120) == "1\n"
