"""Modules in a chain or written in the host, and a few settings of buckets, stores and weights."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import scenario

_DATA, _LABELS = np.array([[1.0], [2.0]]), np.array([[3.0], [5.0]])


def _scaling(check: Checker, name: str, data: Handle) -> Handle:
    return check.api.make("sym.FullyConnected", data=data, num_hidden=1, no_bias=True, name=name)


@scenario("MOD-22")
def a_chain_trains_all_its_modules(check: Checker) -> None:
    api, call = check.api, check.session.call
    first = api.make(
        "Module.new", symbol=_scaling(check, "a", api.variable("data")), label_names=[]
    )
    top = _scaling(check, "b", api.variable("data"))
    last = api.make(
        "Module.new", symbol=api.make("sym.LinearRegressionOutput", data=top, name="softmax")
    )
    chain = api.make("SequentialModule.new")
    call("SequentialModule.add", chain, module=first)
    call("SequentialModule.add", chain, module=last, take_labels=True, auto_wiring=True)
    batches = api.make(
        "NDArrayIter.new", data=api.array(_DATA), label=api.array(_LABELS), batch_size=2
    )
    settings = {"optimizer_params": {"learning_rate": 0.25}, "initializer": api.make("One.new")}
    call("BaseModule.fit", chain, train_data=batches, eval_metric=["mse"], num_epoch=1, **settings)
    weight = np.array([[1 - 0.25 * ((_DATA - _LABELS) * _DATA).mean()]])
    check.has(chain, "BaseModule", get_params=[{"a_weight": weight, "b_weight": weight}, {}])
    check.has(chain, "BaseModule", data_names=["data"], output_names=["softmax_output"])
    check.close("predict", call("BaseModule.predict", chain, eval_data=batches), _DATA * weight**2)


@scenario("MOD-22")
def a_module_is_written_in_the_host(check: Checker) -> None:
    api, seen = check.api, list[Handle]()

    def forward(_: Handle, batch: Handle, is_train: Any = None) -> None:
        seen[:] = check.session.call("DataBatch.data", batch)

    def outputs(_: Handle, merged: Any = True) -> list[Handle]:
        return [api.make("nd.negative", data=seen[0])]

    module = check.session.subclass("BaseModule", {"forward": forward, "get_outputs": outputs})
    batches = api.make("NDArrayIter.new", data=api.array(_DATA), batch_size=1)
    predicted = check.session.call("BaseModule.predict", module, eval_data=batches)
    check.close("what it predicts", predicted, -_DATA)


@scenario("MOD-15")
def buckets_are_made_from_values(check: Checker) -> None:
    api, call = check.api, check.session.call

    def graph(_: int) -> list[Any]:
        return [_scaling(check, "a", api.variable("data")), ["data"], None]

    values = {"arg_params": {"a_weight": api.array([[3]])}, "aux_params": {}}
    given = {"sym_dict": {4: graph(4)[0]}, "sym_gen": graph, "default_bucket_key": 4}
    module = api.make("BucketingModule.load_dict", **given, **values)
    shapes = {"data_shapes": api.shapes("data", (2, 1))}
    call("BaseModule.bind", module, **shapes, for_training=False)
    call("BucketingModule.switch_bucket", module, bucket_key=2, **shapes)
    check.has(module, "BucketingModule", default_bucket_key=4, current_bucket_key=2)
    check.has(module, "BaseModule", get_params=[{"a_weight": np.array([[3]])}, {}])
    if check.session.supports("dynamic_members"):
        kept = {
            key: m for key, m in call("BucketingModule.buckets", module).items() if int(key) == 4
        }
        call("BucketingModule.buckets=", module, value=kept)
        check.equal("the buckets that are left", len(call("BucketingModule.buckets", module)), 1)


@scenario("KV-3")
def compression_changes_no_sum(check: Checker) -> None:
    store, out = check.api.make("kvstore.create", name="device"), check.api.array([0])
    settings = {"compression_params": {"type": "2bit"}}
    check.session.call("KVStore.set_gradient_compression", store, **settings)
    check.session.call("KVStore.init", store, key=1, value=out)
    check.session.call("KVStore.pushpull", store, key=1, value=check.api.array([0.3]), out=out)
    check.close("the pulled sum", out, [0.3])


@scenario("MOD-3")
def a_fused_vector_is_filled_gate_by_gate(check: Checker) -> None:
    api = check.api
    layers = {"num_hidden": 1, "num_layers": 1, "mode": "lstm", "forget_bias": 3.0}
    fused, vector = (
        api.make("FusedRNN.new", init=api.constant(2.0), **layers),
        api.array(np.ones(20)),
    )
    api.make("Initializer.set_verbosity", fused, verbose=False)
    check.session.call("Initializer.init_weight", fused, name="lstm_parameters", array=vector)
    check.close("the vector", vector, [2] * 12 + [0, 3, 0, 0] * 2)
