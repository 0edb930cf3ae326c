"""A driver for Apache MXNet 1.9.1, which shows that the suite expects what MXNet does.

It runs in MXNet's own environment, with the Python driver's folder on its path.
"""

from __future__ import annotations

import copy
import ctypes
import dataclasses
import importlib
import operator
import os
import pickle
import threading
from collections.abc import Callable, Generator
from functools import partial
from typing import Any
from unittest import mock

import mxnet_data
from driver_members import MEMBERS
from driver_server import Call, Member, Scope, Server
from driver_syntax import forms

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
    "num_gpus": "context.num_gpus",
    "nd.custom": "nd.Custom",
    "sym.custom_node": "sym.Custom",
    "name.prefixed": "name.Prefix",
    "name.restarted": "name.NameManager",
    "NDArray.to_scalar": "asscalar",
    "KVStore.updater": "_updater",
    "Block.invoke": "__call__",
    "Block.registered_children": "_children",
    "Block.registered_parameters": "_reg_params",
    "Block.parameters_by_path": "_collect_params_with_prefix",
    "Block.save_model": "save",
    "Block.load_model": "load",
    "ConstantParameter.new": "gluon.Constant",
    "LinearBottleneck.new": "gluon.model_zoo.vision.mobilenet.LinearBottleneck",
    "RELU6.new": "gluon.model_zoo.vision.mobilenet.RELU6",
    "gluon.model_zoo.vision.get_densenet": "gluon.model_zoo.vision.densenet.get_densenet",
    "gluon.model_zoo.vision.get_squeezenet": "gluon.model_zoo.vision.squeezenet.get_squeezenet",
    "gluon.model_zoo.vision.make_aux": "gluon.model_zoo.vision.inception.make_aux",
    "Initializer.fill": "__call__",
    "Initializer.init_weight": "_init_weight",
    "Initializer.init_bias": "_init_bias",
    "Initializer.init_default": "_init_default",
    **{f"Initializer.init_{n}": f"_init_{n}" for n in ("gamma", "beta", "zero", "one")},
    "AdaGrad.eps": "float_stable_eps",
    "PolyScheduler.pwr": "power",
    "Dropout.rate": "_rate",
    "Parameter.differentiable": "_differentiable",
    "Parameter.allow_deferred_init": "_allow_deferred_init",
    "LRScheduler.rate": "__call__",
    "Module.updater": "_updater",
    "Module.kvstore": "_kvstore",
    "Module.update_on_kvstore": "_update_on_kvstore",
    "Optimizer.get_lr": "_get_lr",
    "Optimizer.get_wd": "_get_wd",
    "Optimizer.count_update": "_update_count",
    "Optimizer.update_counts": "_index_update_count",
    "Parameter.stype": "_stype",
    "Parameter.grad_stype": "_grad_stype",
    "Parameter.trainer": "_trainer",
    "Parameter.set_trainer": "_set_trainer",
    "Parameter.finish_deferred_init": "_finish_deferred_init",
    "Speedometer.report": "__call__",
    "Symbol.compose": "__call__",
    "Trainer.updaters": "_updaters",
    "Trainer.kv_initialized": "_kv_initialized",
    "Trainer.params_to_init": "_params_to_init",
    "Updater.apply": "__call__",
    "LossBlock.new": "gluon.loss.Loss",
    "LossBlock.weight": "_weight",
    "LossBlock.batch_axis": "_batch_axis",
    "RecurrentBlock.new": "gluon.rnn.RecurrentCell",
    "RecurrentCell.new": "gluon.rnn.HybridRecurrentCell",
    "Dataset.item": "__getitem__",
    "Dataset.length": "__len__",
    "DataLoader.length": "__len__",
    "Sampler.length": "__len__",
    **mxnet_data.RENAMED,
}
OTHER_PARAMETER_NAMES = (
    "EvalMetric.update",
    "EvalMetric.update_dict",
    "Initializer.fill",
    *(f"Initializer.init_{name}" for name in ("weight", "gamma", "beta", "zero", "one")),
    "initializer.create",
)
RESPELLED = {
    key: dataclasses.replace(
        member, path=RENAMED.get(key.removesuffix("="), member.path).replace(".pdf_", "_pdf_")
    )
    for key, member in MEMBERS.items()
    if key != "base.live_handles"
}


@dataclasses.dataclass
class BatchEndParam:
    """MXNet's is a tuple, which would cross as a list."""

    epoch: int
    nbatch: int
    eval_metric: Any
    locals: Any


mx.module.base_module.BatchEndParam = BatchEndParam


class Logger:
    def __init__(self, handler: Callable[[str, str], None]) -> None:
        self.info, self.warning = partial(handler, "info"), partial(handler, "warning")


class Loader:
    """MXNet's loader is no DataIter."""

    def __init__(self, _: None, args: dict[str, Any]) -> None:
        if hasattr(args.get("sampler"), "indices"):
            args["sampler"] = args["sampler"].indices()
        stack = mx.gluon.data.dataloader.default_batchify_fn
        # The protocol has no tuples, which are what MXNet takes for fields.
        self._loader = mx.gluon.data.DataLoader(
            **args, batchify_fn=lambda samples: stack(list(map(tuple, samples)))
        )
        self.reset()

    def __len__(self) -> int:
        return len(self._loader)

    def reset(self) -> None:
        self._batches = iter(self._loader)

    def next(self) -> Any:
        data, *label = next(self._batches)
        return mx.io.DataBatch([data], label)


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
        if "logger" in args:
            args["logger"] = Logger(args["logger"])
        result = call(receiver, args)
        if isinstance(result, Generator):
            result = list(result)
        # Errors must surface at the call that caused them. A custom operator, which has its own
        # thread, would wait for itself.
        if threading.current_thread() is threading.main_thread():
            mx.nd.waitall()
        return result

    return adapted


def _init_optimizer(module: Any, args: dict[str, Any]) -> None:
    on_store = args.pop("update_on_kvstore", True)
    with mock.patch.dict(os.environ, MXNET_UPDATE_ON_KVSTORE=str(int(on_store))):
        module.init_optimizer(**args)


def _resnet(version: int, _: None, args: dict[str, Any]) -> Any:
    resnet = mx.gluon.model_zoo.vision.resnet
    unit = resnet.resnet_block_versions[version - 1][args.pop("block")]
    return resnet.resnet_net_versions[version - 1](unit, **args)


def _set_updater(store: Any, args: dict[str, Any]) -> None:
    def updater(key: int | bytes, pushed: Any, stored: Any) -> None:
        args["updater"](key.decode() if isinstance(key, bytes) else key, pushed, stored)

    store._set_updater(updater)


def _by_position(member: Member, receiver: Any, args: dict[str, Any]) -> Any:
    return operator.attrgetter(member.path)(receiver or mx)(*args.values())


def _inputs_by_position(member: Member, _: None, args: dict[str, Any]) -> Any:
    """MXNet's functions pass inputs by name, and its updates do not know their inputs' names."""
    inputs = [args.pop(name) for name in list(args) if isinstance(args[name], mx.sym.Symbol)]
    handle, name = ctypes.c_void_p(), member.path.removeprefix("sym.")
    mx.base.check_call(mx.base._LIB.NNGetOpHandle(name.encode(), ctypes.byref(handle)))
    node, create = args.pop("name", name), mx.sym._internal._symbol_creator
    args |= args.pop("attr", {})
    return create(handle.value, inputs, {}, list(args), list(args.values()), node, False)


def _into_copies(call: Call, receiver: Any, args: dict[str, Any]) -> Any:
    """MXNet updates several weights only if it is given the outputs."""
    count, arrays = args["num_weights"], args["data"][: None if "lrs" in args else -2]
    return call(receiver, {**args, "out": [a.copy() for a in arrays[:: len(arrays) // count]]})


def _with_sparse_gradient(call: Call, receiver: Any, args: dict[str, Any]) -> Any:
    grad = args["grad"].tostype("row_sparse")
    return call(receiver, {**args, "grad": grad, "out": args["weight"]})


def _axes_from_the_front(call: Call, receiver: Any, args: dict[str, Any]) -> Any:
    if axes := args.get("axes"):
        args["axes"] = tuple(axis % len(axes) for axis in axes)
    return call(receiver, args)


def _sparse(make: Callable[..., Any], _: None, args: dict[str, Any]) -> Any:
    options = {name: args.pop(name) for name in ("shape", "ctx", "dtype") if name in args}
    return make(tuple(args.values()), **options)


def _set_monitor_callback(executor: Any, args: dict[str, Any]) -> None:
    def observer(name: bytes, handle: int) -> None:
        args["callback"](name.decode(), mx.nd.NDArray(ctypes.c_void_p(handle)))

    executor.set_monitor_callback(observer)


def _as_tuples(dataset: Any) -> Any:
    """MXNet wants tuples for fields and an IndexError at the end, and the protocol has neither."""
    samples = (dataset[position] for position in range(len(dataset)))
    return mx.gluon.data.SimpleDataset([tuple(s) if isinstance(s, list) else s for s in samples])


def _register_operator(_: None, args: dict[str, Any]) -> None:
    # The suite's `infer_type` answers with names.
    codes = mx.operator._DTYPE_NP_TO_MX
    codes.update({"float32": 0, "float64": 1})
    mx.operator.register(args["name"])(lambda **settings: args["factory"](settings))


def _calls() -> dict[str, Call]:
    calls = {key: member.within(mx) for key, member in RESPELLED.items()}
    calls |= {key: partial(_by_position, RESPELLED[key]) for key in OTHER_PARAMETER_NAMES}
    for key in calls:
        if key.startswith("sym.") and "_update" in key:
            calls[key] = partial(_inputs_by_position, RESPELLED[key])
        elif key.startswith("nd.") and "multi_" in key and key.endswith("_update"):
            calls[key] = partial(_into_copies, calls[key])
        elif key == "nd.sparse.adagrad_update":
            calls[key] = partial(_with_sparse_gradient, calls[key])
        elif key.endswith(".transpose"):
            calls[key] = partial(_axes_from_the_front, calls[key])
    calls |= {
        "base.deep_copy": lambda _, args: copy.deepcopy(args["value"]),
        "base.to_bytes": lambda _, args: pickle.dumps(args["value"]),
        "base.from_bytes": lambda _, args: pickle.loads(args["data"]),
        "base.inherited": lambda _, args: super(type(args["value"]), args["value"]),
        "BaseModule.init_optimizer": _init_optimizer,
        "KVStore.set_updater": _set_updater,
        "NDArray.broadcast_to": lambda array, args: mx.nd.broadcast_to(array, **args),
        "NDArray.broadcast_like": lambda array, args: mx.nd.broadcast_like(array, **args),
        "NDArray.assign": lambda array, args: array.__setitem__(slice(None), args["value"]),
        "NDArray.reshape": lambda array, args: array.reshape(args.pop("shape"), **args),
        "ParameterDict.lookup": lambda dictionary, args: dictionary[args["name"]],
        "Symbol.output": lambda symbol, args: symbol[args["which"]],
        "Symbol.num_outputs": lambda symbol, _: len(symbol),
        "Block.register_parameter": lambda block, args: setattr(block, *args.values()),
        "PixelShuffle1D.new": lambda _, args: mx.gluon.contrib.nn.PixelShuffle1D(*args["factor"]),
        **{f"ResNetV{version}.new": partial(_resnet, version) for version in (1, 2)},
        "Checkpointer.save": lambda saver, args: saver(args["epoch"]),
        "Context.as_default": lambda context, _: Scope(context),
        "Executor.set_monitor_callback": _set_monitor_callback,
        "Module.executors": lambda module, _: module._exec_group.execs,
        "Sequential.layers": lambda sequence, _: list(sequence),
        "HybridSequential.layers": lambda sequence, _: list(sequence),
        "nd.sparse.from_csr": partial(_sparse, mx.nd.sparse.csr_matrix),
        "nd.sparse.from_rows": partial(_sparse, mx.nd.sparse.row_sparse_array),
        # MXNet's method does not pass its own array on.
        "RowSparseNDArray.retain": lambda array, args: mx.nd.sparse.retain(array, **args),
        "Dataset.filter": lambda data, args: _as_tuples(data).filter(**args),
        "Dataset.transform_first": lambda data, args: _as_tuples(data).transform_first(**args),
        "operator.register": _register_operator,
        "DataLoader.new": Loader,
        **mxnet_data.CALLS,
        **forms(mx),
        "Sampler.indices": lambda sampler, _: list(sampler),
        "Sampler.batches": lambda sampler, _: list(sampler),
    }
    return {key: _adapted(call) for key, call in calls.items()}


if __name__ == "__main__":
    Server("mxnet", _calls(), RESPELLED, ERROR_KINDS).run()
