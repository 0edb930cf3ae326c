"""Libraries that were built on MXNet run from PyPI, unedited, and give MXNet's results."""

import os
from pathlib import Path

import numpy as np

from mxloom_toolchain import old_packages
from mxloom_toolchain.command import Command

PROGRAMS = Path(__file__).with_name("libraries")
GLUONCV = ("gluoncv==0.10.5.post0", "pillow==10.4.0", "portalocker==2.10.1", "tqdm==4.66.5")
"""With what it imports of its requirements."""


def test_gluoncv(oracle_python, tmp_path):
    ours = old_packages.as_mxnet(old_packages.ensure("gluoncv", GLUONCV))
    # The same packages, without the one that gives mxloom MXNet's name.
    path = ours.env["PYTHONPATH"].partition(os.pathsep)[2]
    theirs = Command((str(oracle_python.python),), {**oracle_python.env, "PYTHONPATH": path})
    pythons = {"mxnet": theirs, "mxloom": ours}
    for name, python in pythons.items():
        arguments = (PROGRAMS / "run_gluoncv.py", tmp_path, tmp_path / name)
        # A mistake must not make GluonCV fetch weights.
        env = {**python.env, "MXNET_GLUON_REPO": tmp_path.as_uri(), "MXNET_HOME": str(tmp_path)}
        Command((*python.argv, *map(str, arguments)), env).check(timeout=300)
    theirs, ours = (np.load(tmp_path / f"{name}.npz") for name in pythons)
    assert list(ours) == list(theirs) != []
    assert all(np.isfinite(each).all() for each in theirs.values())
    assert sum(np.ptp(each) > 0 for each in theirs.values()) > len(theirs) // 2
    for key, expected in theirs.items():
        # In training, BatchNorm's statistics of a few pixels magnify rounding errors.
        tolerance = 5e-3 * np.abs(expected).max()
        np.testing.assert_allclose(ours[key], expected, 0, tolerance, err_msg=key)
