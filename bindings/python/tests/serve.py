"""Runs these tests as pytest does. With `--serve`, `mxloom conform` asks for them one at a time."""

import json
import os
import sys
from collections import defaultdict
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent


class Server:
    def pytest_runtestloop(self, session):
        assert not session.testsfailed, "the tests could not be collected"
        cases = defaultdict(list)
        for item in session.items:
            # A program is long enough to be a test by itself.
            name = item.name if item.originalname == "test_program" else item.originalname
            cases[f"{item.path.name}::{name}"].append(item)
        print(json.dumps(hello(list(cases))), file=(answers := os.fdopen(4, "w")), flush=True)
        for line in os.fdopen(3):
            self.passed, self.skipped = True, []
            for item in list(cases.values())[json.loads(line)["test"]]:
                if self.passed:
                    item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
            answer = {"passed": self.passed, "skipped": self.skipped}
            print(json.dumps(answer), file=answers, flush=True)
        return True

    def pytest_runtest_logreport(self, report):
        if report.skipped and not hasattr(report, "wasxfail"):
            self.skipped.append(report.longrepr[2].removeprefix("Skipped: "))
        if report.failed:
            self.passed = False
            print(report.longreprtext, file=sys.stderr, flush=True)


def hello(names):
    fixed = {"type": "hello", "protocol": 1, "language": "python", "capabilities": []}
    return {**fixed, "functions": names}


if __name__ == "__main__":
    # An installed package has no project's settings, and may be read-only.
    alone = [f"--config-file={os.devnull}", f"--rootdir={FOLDER}", f"--confcutdir={FOLDER}"]
    alone += ["--disable-plugin-autoload", "-p", "no:cacheprovider", "--import-mode=importlib"]
    chosen = ["-m", "not slow and not exhaustive and not cuda", "--tb=short", "-qq", FOLDER]
    # These are long, and about the runtime's numbers, which the suite's other parts check.
    chosen += [f"--ignore={FOLDER}/test_{name}.py" for name in ("accuracy", "arithmetic")]
    servers = [Server()] if "--serve" in sys.argv else []
    sys.exit(pytest.main([*alone, *map(str, chosen)], servers))
