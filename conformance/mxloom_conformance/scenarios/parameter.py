"""Parameters, their dictionaries, and blocks."""

from __future__ import annotations

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import scenario


def _network(check: Checker, prefix: str) -> Handle:
    network = check.api.make("Sequential.new", prefix=prefix)
    with check.session.scope("Block.name_scope", network):
        layers = [
            check.api.make("Dense.new", units=2, in_units=3),
            check.api.make("Activation.new", activation="relu"),
            check.api.make("Dense.new", units=1, in_units=2, use_bias=False, prefix="top_"),
        ]
    check.session.call("Sequential.add", network, blocks=layers)
    return network


def _names(check: Checker, block: Handle, **select: str) -> object:
    collected = check.api.make("Block.collect_params", block, **select)
    return check.session.call("ParameterDict.keys", collected)


@scenario("PA-1")
def a_parameter_is_initialized_once(check: Checker) -> None:
    call, parameter = check.session.call, check.api.make("Parameter.new", name="w", shape=[2, 9])
    check.refuses("runtime", "Parameter.data", parameter)
    call("Parameter.initialize", parameter, ctx=check.api.cpus([1, 2]))
    drawn = check.api.read(call("Parameter.list_data", parameter)[0])
    check.equal("whether it is within 0.07 of 0", bool(0 < np.abs(drawn).max() <= 0.07), True)
    check.each_close("its gradients", call("Parameter.list_grad", parameter), [drawn * 0] * 2)
    with check.warns():
        call("Parameter.initialize", parameter, init=check.api.constant(3.0))
    check.each_close("its copies", call("Parameter.list_data", parameter), [drawn] * 2)
    check.refuses("runtime", "Parameter.data", parameter)
    call("Parameter.initialize", parameter, init=check.api.constant(3.0), force_reinit=True)
    check.close("its new value", call("Parameter.data", parameter), np.full((2, 9), 3))


@scenario("PA-2")
def unknown_dimensions_defer_initialization(check: Checker) -> None:
    check.refuses(
        "value", "Parameter.initialize", check.api.make("Parameter.new", name="w", shape=[2, 0])
    )
    parameter = check.api.make("Parameter.new", name="w", shape=[2, 0], allow_deferred_init=True)
    check.session.call("Parameter.initialize", parameter, ctx=check.api.cpus([1, 2]))
    check.items("its contexts", check.session.call("Parameter.list_ctx", parameter), 2)
    check.refuses("deferred_initialization", "Parameter.list_data", parameter)
    check.refuses("assertion", "Parameter.shape=", parameter, value=[3, 4])


@scenario("PA-3")
def initializers_have_a_precedence(check: Checker) -> None:
    dictionary, constant = check.api.make("ParameterDict.new"), check.api.constant
    given, own, plain = (
        check.api.make("ParameterDict.get", dictionary, name=name, shape=[1], **init)
        for name, init in (
            ("a", {"init": constant(2.0)}),
            ("b", {"init": constant(2.0)}),
            ("c_bias", {}),
        )
    )
    check.session.call("Parameter.initialize", given, init=constant(1.0))
    check.session.call("ParameterDict.initialize", dictionary, init=constant(3.0))
    values = [check.session.call("Parameter.data", each) for each in (given, own, plain)]
    check.each_close("the values", values, [[1], [2], [3]])


@scenario("PA-4")
def a_dictionary_finds_or_creates(check: Checker) -> None:
    make = check.api.make
    first = make("ParameterDict.new", prefix="net_")
    weight = make("ParameterDict.get", first, name="w", shape=[2, 0])
    sharing = make("ParameterDict.new", prefix="net_", shared=first)
    check.equal(
        "the shared one", make("ParameterDict.get", sharing, name="w", shape=[0, 3]), weight
    )
    check.equal("by full name", make("ParameterDict.lookup", first, name="net_w"), weight)
    check.equal("its shape", check.session.call("Parameter.shape", weight), [2, 3])
    check.refuses("assertion", "ParameterDict.get", first, name="w", shape=[2, 4])
    other = make("ParameterDict.new", prefix="net_")
    make("ParameterDict.get", other, name="w")
    check.refuses("assertion", "ParameterDict.update", first, other=other)


@scenario("PA-5", "PA-6")
def blocks_name_and_collect_parameters(check: Checker) -> None:
    network = _network(check, "net_")
    check.equal("its name", check.session.call("Block.name", network), "net")
    names = ["net_dense0_weight", "net_dense0_bias", "net_top_weight"]
    check.equal("all names", _names(check, network), names)
    check.equal("the weights", _names(check, network, select=".*weight"), names[::2])
    check.equal("a match that is not at the start", _names(check, network, select="top"), [])
    first = check.api.make("Dense.new", units=2)
    tied = check.api.make("Dense.new", units=2, params=check.api.make("Block.params", first))
    check.equal("a tied weight", *(check.api.make("Dense.weight", each) for each in (tied, first)))


@scenario("PA-7", "PA-8")
def blocks_are_saved_by_path(check: Checker) -> None:
    call, path = check.session.call, check.folder / "net.params"
    saved, loaded = _network(check, "a_"), _network(check, "b_")
    call("Block.initialize", saved, init=check.api.constant(0.5))
    call("Block.save_parameters", saved, filename=path)
    check.equal("the keys", sorted(call("nd.load", fname=path)), ["0.bias", "0.weight", "2.weight"])
    call("Block.load_parameters", loaded, filename=path, ctx=check.api.cpu())
    values = call("ParameterDict.values", call("Block.collect_params", loaded))
    check.close("a loaded weight", call("Parameter.data", values[2]), [[0.5, 0.5]])
    by_name = call("Block.collect_params", saved)
    check.refuses("value", "ParameterDict.save", by_name, filename=path, strip_prefix="b_")
    call("ParameterDict.save", by_name, filename=path, strip_prefix="a_")
    check.refuses("assertion", "ParameterDict.load", by_name, filename=path)


@scenario("PA-9", "PA-10")
def a_batch_is_split_in_order(check: Checker) -> None:
    data = np.arange(16.0).reshape(8, 2)
    array, split = check.api.array(data), "gluon.utils.split_and_load"
    halves = check.session.call(split, data=array, ctx_list=check.api.cpus([2, 1]))
    check.each_close("the halves", halves, [data[:4], data[4:]])
    contexts = [check.api.make("NDArray.context", half) for half in halves]
    check.equal(
        "their devices", [check.session.call("Context.device_id", c) for c in contexts], [2, 1]
    )
    three = check.api.cpus(range(3))
    check.refuses("value", split, data=array, ctx_list=three)
    thirds = check.session.call(split, data=array, ctx_list=three, even_split=False)
    check.each_close("the thirds", thirds, [data[:3], data[3:6], data[6:]])


@scenario("PA-8")
def a_dictionary_loads_arrays(check: Checker) -> None:
    parameters = check.api.make("ParameterDict.new")
    weight = check.api.make("ParameterDict.get", parameters, name="w", shape=[2])
    for name, values in (("w", [1, 2]), ("arg:w", [3, 4])):
        arrays = {name: check.api.array(values)}
        check.session.call("ParameterDict.load_dict", parameters, param_dict=arrays)
        check.close(f"the value under {name}", check.api.make("Parameter.data", weight), values)
    check.refuses("assertion", "ParameterDict.load_dict", parameters, param_dict={})


@scenario("PA-11")
def a_half_precision_graph_keeps_its_statistics(check: Checker) -> None:
    api, call = check.api, check.session.call
    x = api.variable("x")
    dense = api.make("sym.FullyConnected", data=x, num_hidden=2, no_bias=True, name="d")
    graph = api.make("sym.BatchNorm", data=dense, name="n")
    block = api.make("SymbolBlock.new", outputs=[graph], inputs=[x])
    call("Block.cast", block, dtype="float16")
    parameters = call("Block.collect_params", block)
    for name, dtype in (("d_weight", "float16"), ("n_gamma", "float32")):
        check.has(api.make("ParameterDict.lookup", parameters, name=name), "Parameter", dtype=dtype)
