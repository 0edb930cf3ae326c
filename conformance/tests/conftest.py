import dataclasses
import sys
from pathlib import Path

import pytest

from mxloom_conformance import targets
from mxloom_conformance.reports.summary import describe
from mxloom_conformance.rules import load_rules


@pytest.fixture(scope="session")
def rules():
    return load_rules()


@pytest.fixture(scope="session")
def explain(rules):
    return lambda result: result.not_run or "\n\n".join(describe(f, rules) for f in result.failures)


@pytest.fixture(scope="session")
def spoiled():
    """The Python driver behind a proxy with one fault."""

    def target(fault, **environment):
        real = targets.binding("python").command()
        argv = (sys.executable, str(Path(__file__).with_name("proxy_driver.py")), fault, *real.argv)
        command = dataclasses.replace(real, argv=argv, env={**real.env, **environment})
        return targets.Target(fault, lambda: command)

    return target
