"""Modules, beyond their machine."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import difference, scenario


def _line(check: Checker, data: Handle | None = None) -> Handle:
    """One output, the dot product with `line_weight`, under a squared loss."""
    data = data or check.api.variable("data")
    line = check.api.make("sym.FullyConnected", data=data, num_hidden=1, no_bias=True, name="line")
    return check.api.make("sym.LinearRegressionOutput", data=line, name="softmax")


def _bind(check: Checker, module: Handle, *shape: int, **args: object) -> None:
    check.session.call(
        "BaseModule.bind",
        module,
        data_shapes=check.api.shapes("data", shape),
        label_shapes=check.api.shapes("softmax_label", (shape[0], 1)),
        **args,
    )


def _ready(check: Checker, module: Handle, *shape: int) -> Handle:
    _bind(check, module, *shape)
    check.session.call("BaseModule.init_params", module, initializer=check.api.constant(1.0))
    check.session.call("BaseModule.init_optimizer", module, optimizer_params={"learning_rate": 0.5})
    return module


def _train(check: Checker, module: Handle, batch: Handle) -> None:
    check.session.call("BaseModule.forward_backward", module, data_batch=batch)
    check.session.call("BaseModule.update", module)


def _weight(check: Checker, module: Handle) -> object:
    return check.session.call("BaseModule.get_params", module)[0].get("line_weight")


@scenario("MOD-2")
def names_are_checked_against_the_graph(check: Checker) -> None:
    symbol = _line(check)
    for names in ("data_names", "state_names", "fixed_param_names"):
        args: dict[str, Any] = {names: ["absent"]}
        check.refuses("value", "Module.new", symbol=symbol, **args)
    with check.warns():
        check.api.make("Module.new", symbol=symbol, label_names=["absent"])
    module = check.api.make("Module.new", symbol=symbol)
    check.refuses("value", "BaseModule.bind", module, data_shapes=check.api.shapes("x", (1, 2)))


@scenario("MOD-3")
def a_missing_value_is_refused(check: Checker) -> None:
    module = check.api.make("Module.new", symbol=_line(check))
    _bind(check, module, 1, 2)
    check.refuses("runtime", "BaseModule.set_params", module, arg_params={}, aux_params={})


@scenario("MOD-6")
def each_context_has_one_work_load(check: Checker) -> None:
    contexts = check.api.cpus([0, 1])
    check.refuses(
        "assertion", "Module.new", symbol=_line(check), context=contexts, work_load_list=[1.0]
    )


@scenario("MOD-11")
def states_keep_their_value(check: Checker) -> None:
    call, variable = check.session.call, check.api.variable
    summed = check.api.make("sym.elemwise_add", lhs=variable("data"), rhs=variable("memory"))
    module = check.api.make(
        "Module.new",
        symbol=_line(check, summed),
        state_names=["memory"],
        context=check.api.cpus([0, 1]),
    )
    _ready(check, module, 2, 2)
    call("BaseModule.set_states", module, value=3.0)
    call("BaseModule.forward", module, data_batch=check.api.batch([[1, 0], [2, 0]], [[0], [0]]))
    check.each_close("the outputs", call("BaseModule.get_outputs", module), [[[7], [8]]])
    states = check.items(
        "the states", call("BaseModule.get_states", module, merge_multi_context=False), 1
    )
    check.each_close("the state by context", states[0], [[[3, 3]]] * 2)
    check.refuses("assertion", "BaseModule.get_states", module)


@scenario("MOD-14")
def a_shared_module_trains_the_same_arrays(check: Checker) -> None:
    first = _ready(check, check.api.make("Module.new", symbol=_line(check)), 2, 1)
    second = check.api.make("Module.new", symbol=_line(check))
    _bind(check, second, 1, 1, shared_module=first)
    _train(check, second, check.api.batch([[1]], [[3]]))
    check.session.call(
        "BaseModule.forward", first, data_batch=check.api.batch([[1], [2]], [[0], [0]])
    )
    check.each_close(
        "the outputs", check.session.call("BaseModule.get_outputs", first), [[[1.5], [3.0]]]
    )
    check.refuses("error", "BaseModule.forward", first, data_batch=check.api.batch([[1, 2]], [[0]]))


@scenario("MOD-15")
def buckets_share_their_parameters(check: Checker) -> None:
    keys = []

    def generate(key: int) -> list[object]:
        keys.append(key)
        summed = check.api.make(
            "sym.sum", data=check.api.variable("data"), axis=[-1], keepdims=True
        )
        return [_line(check, summed), ["data"], ["softmax_label"]]

    module = check.api.make("BucketingModule.new", sym_gen=generate, default_bucket_key=3)
    _ready(check, module, 1, 3)
    for key, expected in ((2, 0.75), (3, 0.28125)):
        batch = check.api.batch(
            np.full((1, key), 0.5),
            [[0.5]],
            bucket_key=key,
            provide_data=check.api.shapes("data", (1, key)),
            provide_label=check.api.shapes("softmax_label", (1, 1)),
        )
        _train(check, module, batch)
        check.close(f"the weight after bucket {key}", _weight(check, module), [[expected]])
    check.equal("the buckets that were generated", sorted(set(keys)), [2, 3])

    call, saved = check.session.call, {"prefix": check.folder / "net", "epoch": 1}
    shapes = {"data_shapes": [["data", [1, 1]]], "label_shapes": [["softmax_label", [1, 1]]]}
    call("BucketingModule.switch_bucket", module, bucket_key=1, **shapes)
    call("BucketingModule.save_checkpoint", module, **saved)
    graphs = [f"net-{key}-symbol.json" for key in (1, 2, 3)]
    files = sorted(file.name for file in check.folder.iterdir())
    check.equal("the files", files, ["net-0001.params", *graphs, "net.buckets"])
    loaded = check.api.make("BucketingModule.load", sym_gen=generate, default_bucket_key=3, **saved)
    _bind(check, loaded, 1, 3)
    check.close("the loaded weight", _weight(check, loaded), [[0.28125]])
    call("BucketingModule.save_optimizer_states", module, fname=check.folder / "states")
    call("BaseModule.init_optimizer", loaded, optimizer_params={"learning_rate": 0.5})
    call("BucketingModule.load_optimizer_states", loaded, fname=check.folder / "states")
    _train(check, loaded, batch)
    check.close("the weight after resuming", _weight(check, loaded), [[0.33984375]])


@scenario("MOD-17")
def fit_calls_back_after_batches_and_epochs(check: Checker) -> None:
    events: list[object] = []

    def after_batch(param: Handle) -> None:
        events.append(
            [check.session.call(f"BatchEndParam.{n}", param) for n in ("epoch", "nbatch")]
        )

    def after_epoch(epoch: int, *_: object) -> None:
        events.append(epoch)

    ones = check.api.array(np.ones((4, 1)))
    checkpoints = check.api.make("callback.do_checkpoint", prefix=check.folder / "fit")
    module = check.api.make("Module.new", symbol=_line(check))
    batches = check.api.make("NDArrayIter.new", data=ones, label=ones, batch_size=2)
    check.refuses("assertion", "BaseModule.fit", module, train_data=batches)
    check.session.call(
        "BaseModule.fit",
        module,
        train_data=batches,
        eval_metric="mse",
        batch_end_callback=after_batch,
        epoch_end_callback=[after_epoch, checkpoints],
        begin_epoch=1,
        num_epoch=3,
    )
    check.equal("the callbacks", events, [[1, 0], [1, 1], 1, [2, 0], [2, 1], 2])
    files = sorted(file.name for file in check.folder.iterdir())
    check.equal("the files", files, ["fit-0002.params", "fit-0003.params", "fit-symbol.json"])


@scenario("MOD-18")
def metrics_average_over_samples(check: Checker) -> None:
    batches = (([0], [[0.5, 0.5]]), ([1, 0, 0], [[0.25, 0.75], [0.25, 0.75], [0.125, 0.875]]))
    entropy = -np.log([0.5, 0.75, 0.25, 0.125]).mean()
    for name, expected in (("Accuracy", 0.5), ("CrossEntropy", entropy)):
        metric = check.api.make(f"{name}.new")
        before = check.session.call("EvalMetric.get_name_value", metric)[0][1]
        check.equal("whether it begins as NaN", before != before, True)
        for labels, predictions in batches:
            arrays = {"labels": [check.api.array(labels)], "preds": [check.api.array(predictions)]}
            check.session.call("EvalMetric.update", metric, **arrays)
        value = check.session.call("EvalMetric.get_name_value", metric)[0][1]
        check.close(name, np.array(value, np.float32), expected)


@scenario("MOD-21")
def a_logger_gets_the_warnings(check: Checker) -> None:
    levels: list[str] = []
    module = check.api.make(
        "Module.new", symbol=_line(check), logger=lambda level, _: levels.append(level)
    )
    for _ in range(2):
        _bind(check, module, 1, 1)
    check.equal("the levels that were logged", levels, ["warning"])


@difference("MOD-20", mxloom=np.array([[2.0]] * 3), mxnet="refused")
def a_larger_batch_without_labels(check: Checker) -> object:
    api, call = check.api, check.session.call
    module = api.make("Module.new", symbol=_line(check), label_names=[])
    call("BaseModule.bind", module, data_shapes=api.shapes("data", (1, 2)), for_training=False)
    weights = {"line_weight": api.array([[1, 1]])}
    call("BaseModule.set_params", module, arg_params=weights, aux_params={}, allow_missing=True)
    batch = api.batch(np.ones((3, 2)))
    if check.session.attempt("BaseModule.forward", module, data_batch=batch).type == "error":
        return "refused"
    return call("BaseModule.get_outputs", module)[0]
