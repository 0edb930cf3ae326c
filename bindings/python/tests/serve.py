"""Runs these tests and the runtime's quick ones, as pytest does.

With `--serve`, `mxloom conform` asks for them one at a time.
"""

import itertools
import json
import os
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import Phase, settings

FOLDER = Path(__file__).parent
ROOT = FOLDER.parents[2]
RUNTIME = ROOT / "runtime/tests"
# These are long, and about the runtime's numbers, which the suite's other parts check.
LEFT_OUT = [FOLDER / "test_accuracy.py", FOLDER / "test_arithmetic.py"]
PROJECT_FIXTURES = {
    *("oracle_python", "gpu_settings", "run_program", "fashion_mnist", "published_models")
}
HAS_COMPILER = bool(os.environ.get("CC") or shutil.which("cc"))
KNOWN_NAMES = json.loads(os.environ.pop("MXLOOM_TEST_NAMES", "[]"))
"""Given after a restart, so that only the files that are asked for need to be collected."""


def name_of(item):
    # A program is long enough to be a test by itself.
    name = item.name if item.originalname == "test_program" else item.originalname
    return f"{item.path.relative_to(ROOT)}::{name}"


class Server:
    def __init__(self):
        self.cases = {}
        # Shrinking a failure can take longer than a test is given.
        phases = (Phase.explicit, Phase.generate)
        settings.register_profile("served", phases=phases, report_multiple_bugs=False)
        settings.load_profile("served")

    def pytest_collection(self):
        return True if KNOWN_NAMES else None

    def pytest_collection_finish(self, session):
        assert not session.testsfailed, "the tests could not be collected"
        for item in session.items:
            self.cases.setdefault(name_of(item), []).append(item)

    def pytest_runtestloop(self, session):
        names = KNOWN_NAMES or list(self.cases)
        print(json.dumps(hello(names)), file=(answers := os.fdopen(4, "w")), flush=True)
        for line in os.fdopen(3):
            name = names[json.loads(line)["test"]]
            if name not in self.cases:
                session.perform_collect([str(ROOT / name.partition("::")[0])])
            self.passed, self.skipped = True, []
            for item, following in itertools.pairwise([*self.cases[name], None]):
                # After a failure one more case runs, as the last, to tear the fixtures down.
                following = following if self.passed else None
                item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
                if not following:
                    break
            answer = {"passed": self.passed, "skipped": self.skipped}
            print(json.dumps(answer), file=answers, flush=True)
        return True

    def pytest_collectreport(self, report):
        if report.failed:
            print(report.longreprtext, file=sys.stderr, flush=True)

    def pytest_runtest_logreport(self, report):
        if report.skipped and not hasattr(report, "wasxfail"):
            self.skipped.append(report.longrepr[2].removeprefix("Skipped: "))
        if report.failed:
            self.passed = False
            print(report.longreprtext, file=sys.stderr, flush=True)


class Outside:
    """Stands for the project's own `conftest.py`, which an installed package lacks."""

    @pytest.fixture
    def ran(self):
        return lambda where: None

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, items):
        for item in items:
            if PROJECT_FIXTURES.intersection(item.fixturenames):
                item.add_marker(pytest.mark.slow)
            if "survey" in item.fixturenames and not HAS_COMPILER:
                item.add_marker(pytest.mark.skip("emulating a GPU needs a C compiler"))


def runtime_arguments():
    for path, long_tests in tomllib.loads((RUNTIME / "quick.toml").read_text()).items():
        yield RUNTIME / path
        yield from (f"--deselect=runtime/tests/{path}::test_{name}" for name in long_tests)


def hello(names):
    fixed = {"type": "hello", "protocol": 1, "language": "python", "capabilities": []}
    return {**fixed, "functions": names}


if __name__ == "__main__":
    # An installed package has no project's settings, and may be read-only.
    alone = [f"--config-file={os.devnull}", f"--rootdir={ROOT}", f"--confcutdir={ROOT}/bindings"]
    alone += ["--disable-plugin-autoload", "-p", "no:cacheprovider", "--import-mode=importlib"]
    chosen = ["-m", "not slow and not exhaustive", "--tb=short", "-qq"]
    chosen += [FOLDER, *(f"--ignore={file}" for file in LEFT_OUT), *runtime_arguments()]
    # With no GPU in sight, the runtime's tests emulate two.
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    servers = [Server()] if "--serve" in sys.argv else []
    sys.exit(pytest.main([*alone, *map(str, chosen)], [Outside(), *servers]))
