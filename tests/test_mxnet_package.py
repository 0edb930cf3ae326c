"""The distribution that gives mxloom the name `mxnet`, and the names that it has."""

import os
import subprocess
import sys

import pytest

from mxloom_conformance.upstream import names
from mxloom_toolchain import layout, old_packages

ROOT = layout.drop_in().parent


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", folder, layout.drop_in()], check=True, capture_output=True)
    return folder


def run(program, site, *more):
    start = (
        f"import site, sys; sys.path[:0] = {list(map(str, more))}; site.addsitedir({str(site)!r})"
    )
    return subprocess.run(
        [sys.executable, "-c", f"{start}\n{program}"], capture_output=True, text=True
    )


def test_every_path_gives_mxlooms_own_module(installed):
    program = (
        "from mxnet.gluon.data.vision import transforms\n"
        "from mxnet.gluon.block import HybridBlock\n"
        "import mxnet.ndarray.sparse, mxloom\n"
        "print(mxnet.__version__, transforms is mxloom.gluon.data.vision.transforms,\n"
        "      HybridBlock is mxloom.gluon.HybridBlock, mxnet.nd.sparse is mxloom.nd.sparse)"
    )
    assert run(program, installed).stdout == "1.9.1 True True True\n"


def test_it_refuses_to_sit_beside_apache_mxnet(installed, tmp_path):
    (tmp_path / "mxnet").mkdir()
    for name in ("__init__.py", "libinfo.py"):
        (tmp_path / "mxnet" / name).touch()
    assert "Uninstall one of them" in run("import mxnet", installed, tmp_path).stderr
    assert run("import mxloom", installed, tmp_path).returncode == 0


def test_the_manual_lists_each_missing_name(oracle_python):
    found, reasons = list(names.compare()), names.all_reasons()
    assert names.mistakes(found, reasons) == []
    present, total = names.counts(found)
    assert present >= 0.97 * total
    assert (ROOT / "docs/names.md").read_text() == names.page(found, reasons)


@pytest.mark.slow
def test_the_operators_work_on_the_oldest_numpy(skipping_if_unavailable):
    with skipping_if_unavailable():
        folder = old_packages.ensure("numpy", old_packages.OLDEST_NUMPY)
    tests = [
        "tests/test_spec_examples.py::test_every_example_gives_its_result[python]",
        "bindings/python/tests/test_control_flow.py",
    ]
    program = (
        "import numpy, pytest, sys; assert numpy.__version__ == '1.23.5'; sys.exit(pytest.main())"
    )
    command = [sys.executable, "-c", program, "-q", "-p", "no:cacheprovider", *tests]
    environment = {**os.environ, "PYTHONPATH": str(folder)}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr
