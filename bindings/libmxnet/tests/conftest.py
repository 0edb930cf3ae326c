import dataclasses
import subprocess

import pytest

from mxloom_toolchain import libmxnet


@pytest.fixture(scope="session")
def mxnet_package(oracle_python):
    """The folder of MXNet's wheel, with its library and its headers."""
    (folder,) = oracle_python.python.parents[1].glob("lib/python*/site-packages/mxnet")
    return folder


@pytest.fixture(scope="session")
def on_mxloom():
    """Turns a command for MXNet's library into one for mxloom's."""
    return lambda command: dataclasses.replace(command, env=libmxnet.in_place_of_mxnet(command.env))


@pytest.fixture(scope="session")
def exported_by():
    def names(library):
        listing = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
        return {line.split()[2] for line in listing.splitlines() if line.split()[1] == "T"}

    return names
