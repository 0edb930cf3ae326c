"""A driver for Apache MXNet 1.9.1, which shows that the suite expects what MXNet does.

It runs in MXNet's own environment, with the Python driver's folder on its path.
"""

from __future__ import annotations

import dataclasses
import importlib
import os
from collections.abc import Callable
from typing import Any
from unittest import mock

from driver_members import MEMBERS
from driver_server import Call, Server

mx = importlib.import_module("mxnet")

ERROR_KINDS: dict[type, str] = {
    mx.gluon.parameter.DeferredInitializationError: "deferred_initialization",
    mx.base.MXNetError: "error",
    ValueError: "value",
    TypeError: "type",
    IndexError: "index",
    KeyError: "key",
    AssertionError: "assertion",
    RuntimeError: "runtime",
    UserWarning: "user_warning",
}

RENAMED = {
    "NDArray.to_array": "asnumpy",
    "Trainer.params": "_params",
    "Trainer.kvstore": "_kvstore",
    "Trainer.update_on_kvstore": "_update_on_kvstore",
    "Trainer.optimizer": "_optimizer",
    "Module.optimizer": "_optimizer",
    "sym.group": "sym.Group",
    "attr_scope": "AttrScope",
}


@dataclasses.dataclass
class BatchEndParam:
    """MXNet's is a tuple, which would cross as a list."""

    epoch: int
    nbatch: int


def _with_tuples(value: Any) -> Any:
    """MXNet wants shapes as tuples."""
    if isinstance(value, dict):
        return {key: _with_tuples(item) for key, item in value.items()}
    if not isinstance(value, list):
        return value
    is_shape = value and all(isinstance(item, int) for item in value)
    return tuple(value) if is_shape else [_with_tuples(item) for item in value]


def _adapted(call: Call) -> Call:
    def adapted(receiver: Any, args: dict[str, Any]) -> Any:
        args = {n: a if n in ("key", "step") else _with_tuples(a) for n, a in args.items()}
        for name in ("provide_data", "provide_label"):
            if name in args:
                args[name] = [mx.io.DataDesc(*pair) for pair in args[name]]
        if "batch_end_callback" in args:
            args["batch_end_callback"] = _given_an_object(args["batch_end_callback"])
        result = call(receiver, args)
        # Errors must surface at the call that caused them.
        mx.nd.waitall()
        return result

    return adapted


def _given_an_object(callback: Callable[[BatchEndParam], None]) -> Callable[[Any], None]:
    return lambda param: callback(BatchEndParam(param.epoch, param.nbatch))


def _init_optimizer(module: Any, args: dict[str, Any]) -> None:
    on_store = args.pop("update_on_kvstore", True)
    with mock.patch.dict(os.environ, MXNET_UPDATE_ON_KVSTORE=str(int(on_store))):
        module.init_optimizer(**args)


def _set_updater(store: Any, args: dict[str, Any]) -> None:
    def updater(key: int | bytes, pushed: Any, stored: Any) -> None:
        args["updater"](key.decode() if isinstance(key, bytes) else key, pushed, stored)

    store._set_updater(updater)


def _calls() -> dict[str, Call]:
    calls = {
        key: dataclasses.replace(member, path=RENAMED.get(key, member.path)).within(mx)
        for key, member in MEMBERS.items()
        if key != "base.live_handles"
    }
    calls |= {
        "BaseModule.init_optimizer": _init_optimizer,
        "KVStore.set_updater": _set_updater,
        "LRScheduler.rate": lambda scheduler, args: scheduler(args["num_update"]),
        "NDArray.assign": lambda array, args: array.__setitem__(slice(None), args["value"]),
        "NDArray.reshape": lambda array, args: array.reshape(args["shape"]),
        "ParameterDict.lookup": lambda dictionary, args: dictionary[args["name"]],
        "Updater.apply": lambda updater, args: updater(**args),
    }
    return {key: _adapted(call) for key, call in calls.items()}


if __name__ == "__main__":
    Server("mxnet", _calls(), ERROR_KINDS).run()
