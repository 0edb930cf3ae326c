"""The programs that the suite can test."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from mxloom_conformance.model.trace import FRONT_END
from mxloom_conformance.rules import load_rules
from mxloom_toolchain import layout, libmxnet, old_packages, oracle
from mxloom_toolchain.command import Command
from mxloom_toolchain.languages import BINDINGS

_NOT_IN_MXNET = frozenset(
    {
        *("base.live_handles", "base.dry_run", "base.call_override"),
        # MXNet needs OpenCV's own package for these, or the whole data set.
        *("recordio.pack_img", "MNIST.new"),
        *("MXRecordIO.uri", "BaseModule.new", "KVStore.set_gradient_compression"),
        "BaseModule.outputs",
        "BatchEndParam.new",
        "Block.summarize",
        "DataDesc.new",
        "DataDesc.shape",
        "EvalMetric.current_value",
        "Executor.shared_buffer",
        "sym.load_frombuffer",
        *("nd.load_safetensors", "nd.save_safetensors"),
        # MXNet needs an old ONNX package for these.
        *("onnx.export_model", "onnx.get_operator_support"),
        "KVStore.barrier",
        "NDArray.front_view",
        "Symbol.origin",
        "BucketingModule.load_optimizer_states",
        "BucketingModule.save_optimizer_states",
        "initializer.register",
        "metric.register",
        "optimizer.register",
    }
)
_OPERATORS_NOT_IN_MXNET = frozenset(
    {
        # MXNet cannot pass these operators their states, has no symbol for them, or needs a GPU.
        *("nd.BatchNorm_v1", "nd.IdentityAttachKLSparseReg", "sym.fill_element_0index"),
        *(f"{space}.contrib.ModulatedDeformableConvolution" for space in ("nd", "sym")),
        *(
            f"sym.{loading}multi_{precision}{step}_update"
            for loading in ("", "preloaded_")
            for precision in ("", "mp_")
            for step in ("sgd", "sgd_mom")
        ),
        "ModulatedDeformableConvolution.new",
        *("sym.sparse.adagrad_update", "sym.mp_lamb_update_phase2"),
        # In MXNet this is a different operator, which takes no settings.
        "sym.make_loss",
    }
)
_ARGUMENTS_NOT_IN_MXNET = frozenset(
    {
        # Its hand-written wrappers take no `out`, and its driver needs that of the updates itself.
        *(f"NDArray.{name}(out)" for name in ("flatten", "expand_dims", "squeeze")),
        *("nd.linspace(out)", "nd.sparse.adagrad_update(out)", "nd.contrib.arange_like(ctx)"),
        "sym.linspace(attr)",
        *(
            f"nd.{loading}multi_{precision}{step}_update(out)"
            for loading in ("", "preloaded_")
            for precision in ("", "mp_")
            for step in ("sgd", "sgd_mom")
        ),
        # Its `**=` makes a new array.
        *(f"syntax.power_in_place_NDArray_{other}" for other in ("NDArray", "int", "float")),
    }
)


_FIXED_IN_THE_LIBRARY = frozenset(
    {
        *("KV-9", "KV-10", "AG-5", "AG-6", "OP-1", "OP-6", "OP-11", "OP-12", "OP-19"),
        *("FMT-5", "FMT-13", "FMT-14", "LIB-6", "DIST-6", "DATA-3", "DATA-5", "OPT-17"),
    }
)
"""The other deliberate differences are in code that MXNet has in Python."""


@dataclass(frozen=True)
class Target:
    name: str
    command: Callable[[], Command]
    """Fetches and builds what the driver needs, or raises `ToolchainError`."""
    unfixed: frozenset[str] = frozenset()
    """The rules for which it keeps MXNet's behaviour, where mxloom deliberately differs."""
    absent: frozenset[str] = frozenset()
    """The members that mxloom added to MXNet's interface, if the target lacks them."""
    tests: Callable[[], Command] | None = None
    """Like `command`, for the program that serves a binding's own tests."""


def binding(language: str) -> Target:
    chosen = BINDINGS[language]
    return Target(language, chosen.driver_command, tests=chosen.test_command)


def mxnet() -> Target:
    differing = frozenset(rule.id for rule in load_rules().values() if rule.difference)
    absent = _NOT_IN_MXNET | _OPERATORS_NOT_IN_MXNET | _ARGUMENTS_NOT_IN_MXNET
    return Target("mxnet", _mxnet_command, differing, absent)


def mxnet_on_libmxnet() -> Target:
    """MXNet's own Python package, with mxloom's libmxnet.so in place of its library."""
    own = mxnet()
    unfixed = (own.unfixed - _FIXED_IN_THE_LIBRARY) | {FRONT_END}
    return Target("libmxnet", _libmxnet_command, unfixed, own.absent)


def program(arguments: Sequence[str]) -> Target:
    """A third-party driver, given by its command line."""
    return Target("driver", partial(Command, tuple(arguments), dict(os.environ)))


def _mxnet_command() -> Command:
    command = oracle.ensure().command("-B", layout.driver("mxnet") / "mxnet_driver.py")
    settings = {"PYTHONPATH": str(layout.driver("python"))}
    return dataclasses.replace(command, env={**command.env, **settings})


def _libmxnet_command() -> Command:
    command, scipy = _mxnet_command(), old_packages.ensure("numpy", old_packages.OLDEST_NUMPY)
    settings = {"PYTHONPATH": os.pathsep.join((command.env["PYTHONPATH"], str(scipy)))}
    return dataclasses.replace(command, env=libmxnet.in_place_of_mxnet({**command.env, **settings}))
