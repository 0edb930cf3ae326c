"""What crosses between Perl and another library, and Perl's arrays against PDL's at length."""

import dataclasses
import subprocess
import sys

import pytest

from mxloom_toolchain.languages import BINDINGS

pytestmark = pytest.mark.slow

SPEC = """\
library: {name: probe, doc: Shows what it is given., version: 0.0.1}
unions:
  Data: {doc: Bytes or a count., of: [int, bytes]}
  Label: {doc: Text or bytes., of: [string, bytes]}
  Setting: {doc: A flag or a number., of: [bool, float]}
  Column: {doc: A count or a list., of: [int, list<bytes>]}
callbacks:
  Job: {doc: Some work., returns: int}
functions:
  data: {doc: Shows it., params: {value: Data}, returns: string, runtime: calls.show}
  label: {doc: Shows it., params: {value: Label}, returns: string, runtime: calls.show}
  setting: {doc: Shows it., params: {value: Setting}, returns: string, runtime: calls.show}
  column: {doc: Shows it., params: {value: Column}, returns: string, runtime: calls.show}
  anything: {doc: Shows it., params: {value: any}, returns: string, runtime: calls.show}
  echo: {doc: Returns it., params: {value: any}, returns: any, runtime: calls.echo}
  on_worker: {doc: Runs it on a thread., params: {job: Job}, returns: int, runtime: calls.on_worker}
"""
RUNTIME = """\
from concurrent.futures import ThreadPoolExecutor

def show(value):
    return ascii(value)

def echo(value):
    return value

def on_worker(job):
    with ThreadPoolExecutor() as pool:
        return pool.submit(job).result()
"""
ARRIVALS = {
    r'data("\xff\0")': r"b'\xff\x00'",
    "data('12')": "b'12'",
    "data(12)": "12",
    r'label("\xff")': r"b'\xff'",
    r'label("\N{U+263A}")': r"'\u263a'",
    "setting( !!0 )": "False",
    "setting(1)": "1.0",
    "column( ['1'] )": "[b'1']",
    "anything( [ !!1, !!0, 1, '', { a => 1 == 2 } ] )": "[True, False, 1, '', {'a': False}]",
    "anything( probe->echo( [ !!1, !!0, 0 ] ) )": "[True, False, 0]",
}


@pytest.fixture
def perl(skipping_if_unavailable):
    with skipping_if_unavailable():
        BINDINGS["perl"].toolchain()
    return BINDINGS["perl"]


def mxloom(*arguments):
    command = [sys.executable, "-m", "mxloom_cli", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_values_arrive_unchanged_and_a_worker_gets_a_clear_error(perl, tmp_path):
    calls = [*ARRIVALS, "on_worker( sub { 1 } )"]
    files = {
        "spec/library.yaml": SPEC,
        "runtime/probe_runtime/__init__.py": "",
        "runtime/probe_runtime/calls.py": RUNTIME,
        "program.pl": "use v5.26; use Probe qw(probe);\n"
        + "".join(f"say eval {{ probe->{call} }} // $@->message;\n" for call in calls),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    mxloom("build", "--spec", tmp_path / "spec", "--out", tmp_path, "--language", "perl")
    *shown, refusal = mxloom("run", "--project", tmp_path, tmp_path / "program.pl").splitlines()
    assert dict(zip(ARRIVALS, shown, strict=True)) == ARRIVALS
    assert refusal == "a Perl callback cannot run on one of the library's own threads"


@pytest.mark.exhaustive
def test_indexing_and_arithmetic_agree_with_pdl(perl):
    command = perl.run_command(perl.project.binding("perl") / "t" / "against_pdl.t")
    longer = dataclasses.replace(command, env={**command.env, "MXLOOM_TEST_EXAMPLES": "3000"})
    printed = longer.check()
    if "# SKIP" in printed:
        pytest.skip("PDL is not installed")
    assert "not ok" not in printed and printed.endswith("1..24\n")
