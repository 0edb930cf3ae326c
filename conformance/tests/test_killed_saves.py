"""A program in any language may be killed while it saves, and its checkpoint still loads."""

import contextlib
import itertools
import os
import random
import signal
import threading

import pytest

import mxloom as mx
from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.process import DriverError
from mxloom_conformance.protocol.session import Session
from mxloom_conformance.scenarios.mishaps import stepped_module
from mxloom_toolchain.languages import BINDINGS

SIZES = (20_000, 30_000)


def save_until_killed(command, prefix, seconds):
    with contextlib.closing(Session(command)) as session:
        modules = [stepped_module(Checker(session, prefix.parent), size) for size in SIZES]
        where = {"prefix": prefix, "epoch": 0, "save_optimizer_states": True}
        session.call("Module.save_checkpoint", modules[1], **where)
        threading.Timer(seconds, os.killpg, (session.process._process.pid, signal.SIGKILL)).start()
        with pytest.raises(DriverError, match="signal 9"):
            for module in itertools.cycle(modules):
                session.call("Module.save_checkpoint", module, **where)


@pytest.mark.parametrize(
    ("name", "kills"),
    [("python", 2), *(pytest.param(name, 10, marks=pytest.mark.exhaustive) for name in BINDINGS)],
)
def test_the_three_files_belong_together(name, kills, skipping_if_unavailable, tmp_path):
    with skipping_if_unavailable():
        command = BINDINGS[name].driver_command()
    moments = random.Random(1)
    for _ in range(kills):
        save_until_killed(command, tmp_path / "m", moments.uniform(0, 0.2))
        # Files from the two modules differ in shape, so a mixture would be refused.
        module = mx.mod.Module.load(tmp_path / "m", 0, load_optimizer_states=True)
        module.bind([("data", (2, 3))], [("softmax_label", (2,))])
        module.init_optimizer(optimizer="adam")
        assert module.get_params()[0]["f_bias"].size in SIZES
