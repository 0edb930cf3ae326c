"""Blocks that are exported in NumPy mode load and give the same results, in both directions."""

import json
import runpy
from pathlib import Path

import pytest

import mxloom as mx

pytestmark = pytest.mark.slow

SCRIPT = Path(__file__).with_name("numpy_graphs.py")
GRAPHS = runpy.run_path(str(SCRIPT))


def in_mxnet(oracle_python, step, folder):
    output = oracle_python.command(SCRIPT, "mxnet", step, folder).check(timeout=300)
    return json.loads(output.splitlines()[-1])


@pytest.fixture(scope="module")
def exported_by_mxnet(oracle_python, tmp_path_factory):
    folder = tmp_path_factory.mktemp("graphs")
    assert in_mxnet(oracle_python, "export", folder) == {}
    return folder


# The other four languages have only the classic mode.
@pytest.mark.parametrize("is_numpy", [True, False])
def test_mxnets_graphs_run_here(exported_by_mxnet, is_numpy):
    with mx.np_shape(is_numpy), mx.np_array(is_numpy):
        assert GRAPHS["failures"](mx, GRAPHS["check"], exported_by_mxnet) == {}


def test_our_graphs_run_in_mxnet(oracle_python, tmp_path):
    assert mx.use_np(GRAPHS["failures"])(mx, GRAPHS["export"], tmp_path) == {}
    assert in_mxnet(oracle_python, "check", tmp_path) == {}
