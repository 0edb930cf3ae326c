"""Each package is used from a new project, with its language's own tools and no mxloom command."""

import dataclasses
import os
import tarfile
from pathlib import Path

import pytest
from new_projects import INSTALLERS, OWN_PROGRAMS, NewProject, mxloom

from mxloom_toolchain import layout
from mxloom_toolchain.languages import BINDINGS

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[1] / "examples"
PACKAGED = [name for name in BINDINGS if name != "python"]


@pytest.mark.parametrize("name", PACKAGED)
def test_a_new_project_uses_the_package(name, tmp_path_factory, skipping_if_unavailable):
    language = BINDINGS[name]
    quickstart = EXAMPLES / name / f"quickstart{language.suffix}"
    with skipping_if_unavailable():
        project = NewProject(language, tmp_path_factory.mktemp("project"), quickstart.read_text())
        package = mxloom("package", "--language", name, "--out", tmp_path_factory.mktemp("dist"))
        command = INSTALLERS[name](project, Path(package))
    assert project.check(*command) == "accuracy 1.00\n"

    link = project.folder / "elsewhere.so"
    refused = project.run(*command, MXLOOM_LIBRARY=str(link))
    assert refused.returncode and str(link) in refused.stderr
    link.symlink_to(layout.library())
    assert project.run(*command, MXLOOM_LIBRARY=str(link)).stdout == "accuracy 1.00\n"


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=() if n == "perl" else pytest.mark.exhaustive) for n in PACKAGED]
)
def test_the_library_of_a_python_on_path_is_found(name, skipping_if_unavailable):
    """The builds that `mxloom run` uses record no path, like a portable package."""
    language = BINDINGS[name]
    with skipping_if_unavailable():
        command = language.run_command(EXAMPLES / name / f"quickstart{language.suffix}")

    def run(path):
        env = {**command.env, "MXLOOM_LIBRARY": "", "PATH": path}
        return dataclasses.replace(command, env=env).capture()

    assert run(f"/nowhere:{OWN_PROGRAMS}").stdout == "accuracy 1.00\n"
    assert "MXLOOM_LIBRARY" in run("/nowhere").stderr


def test_a_portable_package_is_reproducible_and_holds_no_path(tmp_path):
    def made(folder, *options):
        return Path(mxloom("package", "--language=julia", "--out", tmp_path / folder, *options))

    def holds_path(package):
        with tarfile.open(package) as archive:
            contents = [archive.extractfile(each).read() for each in archive if each.isfile()]
        return any(os.fsencode(layout.library()) in content for content in contents)

    first, second = made("first", "--portable"), made("second", "--portable")
    assert first.read_bytes() == second.read_bytes()
    assert holds_path(made("local")) and not holds_path(first)
