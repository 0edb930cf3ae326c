"""MXNet's own Python package, in its own environment, on mxloom's library."""

import dataclasses
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from mxloom_conformance import targets
from mxloom_conformance.parallel import run_targets
from mxloom_conformance.profiles import PROFILES
from mxloom_toolchain import libmxnet, old_packages


def test_it_exports_every_function_that_mxnet_does(mxnet_package, exported_by):
    theirs = {n for n in exported_by(mxnet_package / "libmxnet.so") if n.startswith(("MX", "NN"))}
    assert exported_by(libmxnet.path()) == theirs


def prototypes(source, *flags):
    """For each function, how its parameters are passed, as the compiler reads them."""
    text = subprocess.check_output(["cc", "-E", "-P", "-xc", *flags, "-"], input=source, text=True)
    widths = {"_Bool": "bool", "mx_uint": "uint32_t", "nn_uint": "uint32_t", "dim_t": "int64_t"}

    def passed(parameter):
        words = [w for w in re.findall(r"\w+", parameter) if w not in ("const", "struct")]
        kind, stars = widths.get(words[0], words[0]), parameter.count("*")
        if kind.endswith(("Handle", "Creator", "Callback", "Updater")):
            return "void", stars + 1
        return ("void" if kind == "any_function" else kind), stars

    found = re.findall(r"\bint\s+((?:MX|NN)\w+)\s*\(([^;{]*)\)\s*[;{]", text)
    return {
        name: [passed(each) for each in listed.split(",") if each.strip() not in ("", "void")]
        for name, listed in found
    }


def test_each_parameter_is_as_in_mxnets_headers(mxnet_package):
    headers = ("mxnet/c_api.h", "mxnet/c_predict_api.h", "mxnet/c_api_test.h", "nnvm/c_api.h")
    include = f"-I{mxnet_package}/include"
    theirs = prototypes("".join(f"#include <{name}>\n" for name in headers), include)
    sources = [f for f in Path(__file__).parents[1].glob("*.c") if f.stem != "not_offered"]
    flags = "-DUNUSED=", "-DLIBMXNET_CALL_H"
    ours = prototypes("".join(f'#include "{file}"\n' for file in sources), *flags)
    assert len(ours.keys() & theirs.keys()) > 190
    for name in ours.keys() & theirs.keys():
        for own, other in zip(ours[name], theirs[name], strict=True):
            # Bytes, tables and parameters that are ignored are untyped pointers here.
            assert own == other or (own[0] == "void" and other[1] >= own[1] > 0), name


def test_it_trains_as_mxnet_does(oracle_python, on_mxloom, skipping_if_unavailable, tmp_path):
    def command(name):
        (tmp_path / name).mkdir()
        client = Path(__file__).with_name("client.py")
        return oracle_python.command(client, tmp_path / name, tmp_path / f"{name}.npz")

    command("mxnet").check()
    with skipping_if_unavailable():
        scipy = old_packages.ensure("numpy", old_packages.OLDEST_NUMPY)
    ours = on_mxloom(command("mxloom"))
    ours = dataclasses.replace(ours, env={**ours.env, "PYTHONPATH": str(scipy)})
    assert str(libmxnet.path().resolve()) in ours.check()
    with np.load(tmp_path / "mxloom.npz") as found, np.load(tmp_path / "mxnet.npz") as expected:
        assert list(found) == list(expected)
        for key, values in expected.items():
            np.testing.assert_allclose(found[key], values, 1e-3, 1e-4, err_msg=key, strict=True)


GUEST = """
import importlib.util, mxnet as mx, numpy
array, values = mx.nd.ones(3), mx.nd.ones(2)
values.attach_grad()
with mx.autograd.record():
    array[[2, 0]] = values
    result = array * mx.nd.array([4, 5, 6])
result.backward()
print(numpy.__version__, importlib.util.find_spec("rich"), *values.grad.asnumpy())
"""


def test_the_host_keeps_its_packages_and_an_assignment_its_gradient(oracle_python, on_mxloom):
    printed = on_mxloom(oracle_python.command("-c", GUEST)).check()
    assert printed.split()[-4:] == ["1.23.5", "None", "6.0", "4.0"]


@pytest.mark.exhaustive
def test_it_passes_the_conformance_suite(oracle_python):
    (result,) = run_targets([targets.mxnet_on_libmxnet()], PROFILES["quick"], 0, timeout=120)
    assert result.passed, result.failures
