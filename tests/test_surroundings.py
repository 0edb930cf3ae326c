"""The user's locale, paths, home and Python settings change nothing, in any language."""

import json
import os
import shutil
import site
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

from mxloom_toolchain import cache, layout
from mxloom_toolchain.borrowing import site_packages

PROGRAMS = Path(__file__).with_name("surroundings")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("surroundings") / "größe 日本"
    folder.mkdir()
    return folder


@pytest.fixture(scope="module")
def command(folder):
    """An editable install, where the environment and the checkout both have an awkward path."""
    venv.create(folder / "env", symlinks=True)
    packages = site_packages(folder / "env")
    shutil.copytree(layout.library().parent, packages / "mxloom_native")
    (folder / "checkout").symlink_to(layout.sources())
    parts = ("bindings/python", "cli", "conformance", "generator", "runtime", "toolchain")
    paths = [*(f"{folder}/checkout/{part}" for part in parts), *site.getsitepackages()]
    (packages / "checkout.pth").write_text("\n".join(paths), encoding="utf-8")
    return shutil.copy(Path(sysconfig.get_path("scripts"), "mxloom"), folder / "env" / "bin")


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    locales = tmp_path_factory.mktemp("locales")
    compile_it = ["localedef", "-i", "de_DE", "-f", "UTF-8", locales / "de_DE.UTF-8"]
    if not shutil.which("localedef") or subprocess.call(compile_it):
        pytest.skip("cannot compile a German locale: install Debian's locales")
    return {"LOCPATH": str(locales), "LC_ALL": "de_DE.UTF-8"}


def mxloom(command, *arguments, **settings):
    env = {name: value for name, value in os.environ.items() if name != "MXLOOM_LIBRARY"}
    env = {**env, "MXLOOM_CACHE": str(cache.root()), **settings}
    done = subprocess.run([command, *arguments], env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def check_program(language, command, folder, scratch, **settings):
    home, stray = scratch / "home", scratch / "stray"
    home.mkdir(0o555)
    stray.mkdir()
    for module in ("typer", "json") if language.name != "python" else ("typer",):
        (stray / f"{module}.py").write_text("raise SystemExit('imported from PYTHONPATH')")
    settings |= {"HOME": str(home), "PYTHONHOME": str(stray), "PYTHONPATH": str(stray)}
    program = shutil.copy(PROGRAMS / f"decimals{language.suffix}", folder)
    graph = folder / f"{language.name} é.json"

    # The program prints in its locale, which shows that it has adopted it.
    assert mxloom(command, "run", program, graph, **settings) == "-95,25\n"
    written = [node.get("attrs") for node in json.loads(graph.read_text())["nodes"]]
    assert written[1:] == [{"scalar": "127.5"}, {"slope": "0.75"}]
    # Root could have written there.
    assert list(home.iterdir()) == []


def test_a_program_gives_the_same_result(language, command, folder, german, tmp_path):
    check_program(language, command, folder, tmp_path, **german)


@pytest.mark.exhaustive
def test_so_it_does_with_an_empty_cache(language, command, folder, german, tmp_path):
    check_program(language, command, folder, tmp_path, **german, MXLOOM_CACHE=f"{folder}/caché 1")


def test_a_gpu_needs_no_home_either(command, gpu_settings, tmp_path):
    (tmp_path / "home").mkdir(0o555)
    (tmp_path / "sum.py").write_text(
        "import mxloom as mx; print((mx.nd.ones(1, mx.gpu(0)) + 1).asscalar())"
    )
    settings = {"HOME": str(tmp_path / "home"), "MXLOOM_CACHE": str(tmp_path / "caché 1")}
    assert mxloom(command, "run", tmp_path / "sum.py", **gpu_settings, **settings) == "2.0\n"
    assert not (tmp_path / "home" / ".cupy").exists()


def test_a_python_program_keeps_its_search_path(command, tmp_path):
    (tmp_path / "path.py").write_text("import os; print(os.environ['PYTHONPATH'])")
    (tmp_path / "link").symlink_to(command)
    assert mxloom(tmp_path / "link", "run", tmp_path / "path.py", PYTHONPATH="a:b") == "a:b\n"
