"""The `d2l` package from PyPI, unedited, trains its models on mxloom."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from mxloom_toolchain import old_packages

# d2l imports its plotting and table libraries whether or not they are used.
PACKAGES = (
    "d2l==1.0.3", "matplotlib==3.7.2", "matplotlib-inline==0.1.6", "pandas==2.0.3",
    "ipython==8.12.3", "contourpy==1.3.2", "pyparsing==3.0.9", "cycler", "fonttools", "kiwisolver",
    "python-dateutil", "six", "pytz", "tzdata", "asttokens", "backcall", "decorator", "executing",
    "jedi", "parso", "pexpect", "pickleshare", "prompt_toolkit", "ptyprocess", "pure_eval",
    "pygments", "stack-data", "traitlets", "wcwidth", "pillow",
)  # fmt: skip


@pytest.mark.slow
def test_its_helpers_train_their_models(skipping_if_unavailable):
    with skipping_if_unavailable():
        python = old_packages.as_mxnet(old_packages.ensure("d2l", PACKAGES))
    program = str(Path(__file__).with_name("d2l_programs.py"))
    output = replace(python, argv=(*python.argv, "-P", program)).check(timeout=600)
    losses = json.loads(output.splitlines()[-1])
    assert len(losses) == 7
    assert {name: pair for name, pair in losses.items() if not pair[1] < pair[0] / 2} == {}
