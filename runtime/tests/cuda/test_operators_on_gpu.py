"""Every operator on a GPU against its NumPy kernel, in the cases that are checked against MXNet."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mxloom_runtime.abi import log
from mxloom_runtime.backends.cuda import back_end
from mxloom_runtime.core.devices import device_of
from mxloom_runtime.generated.operators import DEFINITIONS
from mxloom_runtime.operators import table

pytestmark = pytest.mark.cuda

CASES = runpy.run_path(str(Path(__file__).parents[1] / "kernels/test_operators.py"))["EVERY_CASE"]
THROUGH_HOST = {each.name for each in DEFINITIONS if each.through_host}
ON_DEVICE = [each for each in CASES if each.name not in THROUGH_HOST]


def draws_on_device(each):
    is_random = each.settings.get("act_type") == "rrelu" or each.settings.get("p")
    return is_random or (each.name == "Dropout" and "p" not in each.settings)


def compared(comparison, each, device):
    kernel = table.operation(each.name, each.settings).kernel
    training = each.gradients and not draws_on_device(each)
    return comparison(kernel, each.arrays(), device, training, each.gradients)


def test_every_operator_has_a_case():
    assert {each.name for each in DEFINITIONS} == {each.name for each in CASES}


@pytest.mark.parametrize("each", CASES, ids=str)
def test_agrees_with_the_host(each, comparison, first):
    if each.settings.get("mode") == "always" and draws_on_device(each):
        each = replace(each, settings=each.settings | {"p": 1})
    is_narrow = "float16" in (each.dtype, *each.dtypes, each.settings.get("dtype"))
    compared(comparison, each, first).check(1e-2 if is_narrow else 2e-5)


def test_data_stays_on_the_device(comparison, first, devices, monkeypatch):
    # In a graph, checks of values are settled later.
    monkeypatch.setattr(device_of(first).checks, "settle", lambda: None)
    waiting = []
    for each in ON_DEVICE:
        devices.events.clear()
        compared(comparison, each, first).on_gpu()
        if devices.events["wait"]:
            waiting.append(each)
    # The rows of a sparse gradient decide its shape.
    sparse = [c for c in ON_DEVICE if table.operation(c.name, c.settings).kernel.sparse_gradients()]
    assert list(map(str, waiting)) == [str(each) for each in sparse if each.gradients]


@pytest.mark.parametrize("name", sorted(THROUGH_HOST))
def test_a_trip_through_the_host_is_announced_once(name, comparison, first, monkeypatch):
    heard = []
    monkeypatch.setattr(back_end, "_announced", set())
    monkeypatch.setattr(log, "_handler", lambda level, message: heard.append((level, message)))
    for _ in range(2):
        compared(comparison, next(each for each in CASES if each.name == name), first).on_gpu()
    assert heard == [
        ("warning", f"{name} has no GPU kernel, so it runs on the host and its data is copied")
    ]


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int32", "int64", "float16", "bool"])
def test_rows_of_every_dtype_are_added_up(dtype, comparison, first):
    inputs = [np.ones((3, 2), dtype), np.array([2, 0, 2, 2], "int32")]
    comparison(table.operation("take", {}).kernel, inputs, first).check(1e-2)
