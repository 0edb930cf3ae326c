"""Saves that fail, files that are refused, and sizes beyond the limits."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import difference, scenario
from mxloom_conformance.scenarios.resuming import descend

_ONES, _HUGE = np.ones((2, 3)), 1 << 61


def stepped_module(check: Checker, hidden: int) -> Handle:
    """A module after one update, whose parameter and state shapes depend on `hidden`."""
    api, call = check.api, check.session.call
    product = api.make("sym.FullyConnected", data=api.variable("data"), num_hidden=hidden, name="f")
    module = api.make(
        "Module.new", symbol=api.make("sym.SoftmaxOutput", data=product, name="softmax")
    )
    labels = api.shapes("softmax_label", (2,))
    call("BaseModule.bind", module, data_shapes=api.shapes("data", (2, 3)), label_shapes=labels)
    call("BaseModule.init_params", module)
    call("BaseModule.init_optimizer", module, optimizer="adam")
    call("BaseModule.forward_backward", module, data_batch=api.batch(_ONES, [0, 0]))
    call("BaseModule.update", module)
    return module


def _checkpoint(check: Checker, prefix: str) -> dict[str, Any]:
    return {"prefix": check.folder / prefix, "epoch": 1, "save_optimizer_states": True}


def _contents(folder: Path, pattern: str) -> list[str]:
    return [file.read_bytes().hex() for file in sorted(folder.glob(pattern)) if file.is_file()]


@difference("FMT-11", mxloom=0, mxnet=1)
def the_graphs_that_a_failed_checkpoint_leaves(check: Checker) -> object:
    (check.folder / "m-0001.params").mkdir()
    module = stepped_module(check, 2)
    check.refuses(None, "Module.save_checkpoint", module, **_checkpoint(check, "m"))
    return len(_contents(check.folder, "m-symbol.json"))


@difference("FMT-15", mxloom=0, mxnet=1)
def the_states_that_outlast_their_parameters(check: Checker) -> object:
    saved = _checkpoint(check, "m")
    check.session.call("Module.save_checkpoint", stepped_module(check, 2), **saved)
    saved["save_optimizer_states"] = False
    check.session.call("Module.save_checkpoint", stepped_module(check, 4), **saved)
    return len(_contents(check.folder, "*.states"))


@scenario("FMT-11")
def a_full_disk_leaves_the_old_checkpoint(check: Checker) -> None:
    check.trace.relies_on_fix("FMT-11")
    old, new, saved = stepped_module(check, 2), stepped_module(check, 4), _checkpoint(check, "m")
    for name in ("m-symbol.json", "m-0001.params", "m-0001.states"):
        check.session.call("Module.save_checkpoint", old, **saved)
        (check.folder / name).unlink()
        (check.folder / name).symlink_to("/dev/full")
        before = _contents(check.folder, "*")
        check.refuses("io", "Module.save_checkpoint", new, containing=name, **saved)
        check.equal("the other files", _contents(check.folder, "*"), before)
        (check.folder / name).unlink()
    check.equal("what is left over", [each.name for each in check.folder.glob(".*")], [])


def _weights(check: Checker, shapes: dict[str, tuple[int, ...]], value: float) -> Handle:
    parameters = check.api.make("ParameterDict.new")
    for name, shape in shapes.items():
        check.api.make("ParameterDict.get", parameters, name=name, shape=shape)
    check.session.call("ParameterDict.initialize", parameters, init=check.api.constant(value))
    return parameters


@difference("FMT-12", mxloom=np.ones(1), mxnet=np.full(1, 2))
def the_first_parameter_of_a_refused_file(check: Checker) -> object:
    file, call = check.folder / "weights", check.session.call
    call("ParameterDict.save", _weights(check, {"a": (1,), "b": (2,)}, 2.0), filename=file)
    parameters = _weights(check, {"a": (1,), "b": (3,)}, 1.0)
    check.refuses(None, "ParameterDict.load", parameters, filename=file)
    return call("Parameter.data", call("ParameterDict.get", parameters, name="a"))


@scenario("FMT-12")
def one_refusal_keeps_all_parameters(check: Checker) -> None:
    check.trace.relies_on_fix("FMT-12")
    parameters, call = _weights(check, {"a": (1,)}, 1.0), check.session.call
    call("ParameterDict.get", parameters, name="shapeless")
    two = check.api.constant(2.0)
    check.refuses("value", "ParameterDict.initialize", parameters, init=two, force_reinit=True)
    check.refuses("value", "ParameterDict.reset_ctx", parameters, ctx=check.api.cpus([1]))
    first = call("ParameterDict.get", parameters, name="a")
    check.close("the first", call("Parameter.data", first, ctx=check.api.cpu()), [1])


def _bad_files(check: Checker, own: Path, alien: Path) -> dict[Path, str]:
    """Invalid files, each with the kind of error that it must raise."""
    short = check.folder / "short"
    short.write_bytes(own.read_bytes()[:-9])
    return {short: "error", alien: "error", check.folder / "absent": "io"}


@scenario("FMT-12")
def a_module_outlives_refused_files(check: Checker) -> None:
    check.trace.relies_on_fix("FMT-12")
    module, call, folder = stepped_module(check, 2), check.session.call, check.folder
    call("Module.save_checkpoint", module, **_checkpoint(check, "before"))
    call("Module.save_checkpoint", stepped_module(check, 2), **_checkpoint(check, "like"))
    call("Module.save_checkpoint", stepped_module(check, 4), **_checkpoint(check, "unlike"))
    loads = {"params": "BaseModule.load_params", "states": "Module.load_optimizer_states"}
    for suffix, load in loads.items():
        like, unlike = (folder / f"{name}-0001.{suffix}" for name in ("like", "unlike"))
        for file, kind in _bad_files(check, like, unlike).items():
            check.refuses(kind, load, module, fname=file)
    call("Module.save_checkpoint", module, **_checkpoint(check, "after"))
    check.equal("the checkpoint", _contents(folder, "after-*"), _contents(folder, "before-*"))


def _trainer(check: Checker, size: int) -> Handle:
    parameters = _weights(check, {"w": (size,)}, size)
    trainer = check.api.make("Trainer.new", params=parameters, optimizer="adam")
    descend(check, trainer, check.api.make("ParameterDict.get", parameters, name="w"), size)
    return trainer


def _store(check: Checker, size: int) -> Handle:
    store, value = check.api.make("kvstore.create"), check.api.array([size] * size)
    check.session.call("KVStore.set_optimizer", store, optimizer=check.api.make("Adam.new"))
    check.session.call("KVStore.init", store, key=0, value=value)
    check.session.call("KVStore.push", store, key=0, value=value)
    return store


@scenario("FMT-12")
def trainers_and_stores_outlive_refused_states(check: Checker) -> None:
    check.trace.relies_on_fix("FMT-12")
    before, after, unlike = (check.folder / name for name in ("before", "after", "unlike"))
    for make, save, load in (
        (_trainer, "Trainer.save_states", "Trainer.load_states"),
        (_store, "KVStore.save_optimizer_states", "KVStore.load_optimizer_states"),
    ):
        check.session.call(save, owner := make(check, 2), fname=before)
        check.session.call(save, make(check, 3), fname=unlike)
        for file, kind in _bad_files(check, before, unlike).items():
            check.refuses(kind, load, owner, containing=file.name, fname=file)
        check.session.call(save, owner, fname=after)
        check.equal("the states", after.read_bytes().hex(), before.read_bytes().hex())


@difference("FMT-13", mxloom="error", mxnet="result")
def an_operator_with_very_many_outputs(check: Checker) -> object:
    data = check.api.variable("x")
    return check.session.attempt("sym.SliceChannel", data=data, num_outputs=65_537).type


@scenario("FMT-13")
def sizes_beyond_the_limits_are_refused(check: Checker) -> None:
    check.trace.relies_on_fix("FMT-13")
    full = check.api.make("nd.ones", shape=[1] * 32)
    check.refuses("error", "nd.ones", containing="32", shape=[1] * 33)
    check.refuses("error", "nd.expand_dims", containing="32", data=full, axis=0)
    check.refuses("error", "NDArray.reshape", full, containing="32", shape=[1] * 33)
    check.refuses("error", "sym.load_json", containing="64", json_str="[" * 10_000 + "]" * 10_000)


@scenario("FMT-13")
def impossible_arrays_are_errors(check: Checker) -> None:
    check.trace.relies_on_fix("FMT-13", in_front_end=True)
    array = check.api.array(_ONES)
    check.refuses("memory", "nd.zeros", shape=[_HUGE >> 8])
    check.refuses("memory", "nd.zeros", shape=[_HUGE, _HUGE])
    check.refuses("memory", "nd.repeat", data=array, repeats=_HUGE)
    check.refuses("memory", "nd.tile", data=array, reps=[1, _HUGE >> 8])
    check.close("an array afterwards", array, _ONES)
