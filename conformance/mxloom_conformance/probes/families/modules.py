"""Modules and executors, on a small network that has auxiliary states."""

# One group of arguments a line reads better than a wrapped one.
# ruff: noqa: E501

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.probes.families.iterators import see_descriptions
from mxloom_conformance.probes.inputs import SECOND_CPU, constant, values
from mxloom_conformance.probes.notes import Notes
from mxloom_conformance.probes.registry import Args, Made, Own, array, new, probe, vary
from mxloom_conformance.protocol.values import Handle

_SHAPES: Args = {"data_shapes": [["data", [4, 2]]], "label_shapes": [["softmax_label", [4, 1]]]}
_WEIGHTS = {
    "line_weight": array([[0.5, -1]]),
    "line_bias": array([0.25]),
    "norm_gamma": array([1, 2]),
    "norm_beta": array([0.5, 0]),
}
_STATISTICS = {"norm_moving_mean": array([0.5, -0.5]), "norm_moving_var": array([2, 3])}


def network(
    notes: Notes, data: str = "data", label: str = "softmax_label", state: bool = False
) -> Handle:
    make, variable = notes.make, notes.api.variable
    normal = make("sym.BatchNorm", data=variable(data), momentum=0.5, fix_gamma=False, name="norm")
    if state:
        normal = make("sym.elemwise_add", lhs=normal, rhs=variable("state"))
    with notes.session.scope("attr_scope", attributes={"ctx_group": "top"}):
        line = make("sym.FullyConnected", data=normal, num_hidden=1, name="line")
    return make("sym.LinearRegressionOutput", data=line, label=variable(label), name="softmax")


def _samples(notes: Notes, count: int = 8) -> Handle:
    data, label = (notes.api.array(values(count, width, start=width)) for width in (2, 1))
    return notes.make("NDArrayIter.new", data=data, label=label, batch_size=4)


def _made(notes: Notes, arrays: dict[str, Made]) -> Args:
    return {name: each.make(notes) for name, each in arrays.items()}


def _ready(notes: Notes, bound: Args | None = None, **args: object) -> Handle:
    module = notes.make("Module.new", symbol=network(notes), **args)
    notes.call("BaseModule.bind", module, **_SHAPES, **bound or {})
    notes.call(
        "BaseModule.set_params",
        module,
        arg_params=_made(notes, _WEIGHTS),
        aux_params=_made(notes, _STATISTICS),
    )
    return module


def _batch(notes: Notes) -> Handle:
    return notes.api.batch(values(4, 2), values(4, 1))


def _fit(notes: Notes, key: str, args: Args) -> None:
    """The moving statistics, which only the module's later predictions show, are seen too."""
    ready = "force_rebind" in args or "force_init" in args
    module = (
        _ready(notes, {"for_training": "force_rebind" not in args})
        if ready
        else notes.make("Module.new", symbol=network(notes))
    )
    scores: list[Any] = []
    if "eval_data" in args:
        args["eval_end_callback"] = lambda end: scores.append(
            notes.call("EvalMetric.get_name_value", notes.make("BatchEndParam.eval_metric", end))
        )
    notes.call(key, module, train_data=_samples(notes), eval_metric="mse", num_epoch=2, **args)
    notes.get("BaseModule.get_params", module)
    notes.get("BaseModule.predict", module, eval_data=_samples(notes, 4))
    notes.see("the scores", scores)
    notes.see("whether it has a store", notes.call("Module.kvstore", module) is not None)


def _evaluate(notes: Notes, key: str, args: Args) -> None:
    module, samples = _ready(notes), _samples(notes, 12)
    notes.call("DataIter.next", samples)
    ends: list[object] = []
    if key == "BaseModule.score":
        args |= {
            "eval_metric": "mae",
            "score_end_callback": lambda end: ends.append(notes.call("BatchEndParam.epoch", end)),
        }
    result = notes.call(key, module, **{"eval_data": samples, **args})
    notes.see("whether it is a list", isinstance(result, list))
    notes.see(key, [outputs for outputs, *_ in result] if key.endswith("iter_predict") else result)
    notes.see("the epochs", ends)


def _construct(notes: Notes, key: str, args: Args) -> None:
    names = [args.get("data_names", ["data"])[0], args.get("label_names", ["softmax_label"])[0]]
    graph, prefix, lines = (
        network(notes, names[0], names[1], state="state_names" in args),
        notes.folder / "größe",
        list[Any](),
    )
    if "logger" in args:
        args["logger"] = lambda level, _: lines.append(level)
    weights = {"arg_params": _made(notes, _WEIGHTS), "aux_params": _made(notes, _STATISTICS)}
    shapes: Args = {"data_shapes": [[names[0], [4, 2]]], "label_shapes": [[names[1], [4, 1]]]}
    if key.startswith("Bucketing"):
        args |= {
            "sym_gen": lambda _: [graph, names[:1], names[1:]],
            "default_bucket_key": "größe" if key.endswith("new") else 3,
        }
    match key:
        case "Module.new":
            args["symbol"] = graph
        case "Module.load":
            notes.call("model.save_checkpoint", prefix=prefix, epoch=2, symbol=graph, **weights)
            args |= {"prefix": prefix, "epoch": 2}
        case "BucketingModule.load":
            saver = notes.make(
                "BucketingModule.new",
                **{
                    name: args[name]
                    for name in ("sym_gen", "default_bucket_key", "state_names")
                    if name in args
                },
            )
            notes.call("BaseModule.bind", saver, **shapes)
            notes.call("BaseModule.set_params", saver, **weights)
            notes.call("BucketingModule.save_checkpoint", saver, prefix=prefix, epoch=2)
            args |= {"prefix": prefix, "epoch": 2}
        case "BucketingModule.load_dict":
            args |= {"sym_dict": {3: graph}, **weights}
    module = notes.make(key, **args)
    for _ in range(2):
        notes.call("BaseModule.bind", module, **shapes)
    notes.see("what was logged", lines)
    if key.endswith("new"):
        notes.call("BaseModule.set_params", module, **weights)
    if "state_names" in args:
        notes.call("BaseModule.set_states", module, value=0.5)
    notes.call("BaseModule.init_optimizer", module, optimizer_params={"learning_rate": 0.5})
    batch = notes.api.batch(
        values(4, 2),
        values(4, 1),
        bucket_key=args.get("default_bucket_key"),
        provide_data=shapes["data_shapes"],
        provide_label=shapes["label_shapes"],
    )
    notes.call("BaseModule.forward_backward", module, data_batch=batch)
    notes.call("BaseModule.update", module)
    outputs = notes.call("BaseModule.get_outputs", module, merge_multi_context=False)
    notes.see("the outputs", outputs)
    notes.get("Context.device_id", notes.make("NDArray.context", outputs[0][0]))
    notes.get("BaseModule.get_params", module)


@probe("MOD-21", own=True)
def every_kind_of_module_has_a_logger(notes: Notes) -> None:
    lines: list[str] = []

    def logger(level: str, _: str) -> None:
        lines.append(level)

    chain = notes.make("SequentialModule.new", logger=logger)
    notes.call(
        "SequentialModule.add",
        chain,
        module=notes.make("Module.new", symbol=network(notes)),
        take_labels=True,
    )
    for _ in range(2):
        notes.call("BaseModule.bind", chain, **_SHAPES)
    notes.see("what was logged", lines)


@probe("MOD-13")
def a_module_predicts_for_an_array(notes: Notes) -> None:
    module = _ready(notes, {"for_training": False})
    for data in (notes.api.array(values(4, 2)), values(4, 2).astype(np.float32)):
        notes.get("BaseModule.predict", module, eval_data=data)


@probe("MOD-10")
def a_module_takes_gradients_and_gives_them_by_context(notes: Notes) -> None:
    line = notes.make(
        "sym.FullyConnected", data=notes.api.variable("data"), num_hidden=1, name="line"
    )
    module = notes.make("Module.new", symbol=line, label_names=None, context=notes.api.cpus([0, 1]))
    notes.call(
        "BaseModule.bind",
        module,
        data_shapes=_SHAPES["data_shapes"],
        inputs_need_grad=True,
        grad_req={"data": "write", "line_weight": "add", "line_bias": "null"},
    )
    notes.call("BaseModule.init_params", module, initializer=notes.api.constant(0.5))
    notes.call(
        "BaseModule.forward", module, data_batch=notes.api.batch(values(4, 2)), is_train=True
    )
    notes.call("BaseModule.backward", module, out_grads=[notes.api.array(values(4, 1))])
    notes.get("BaseModule.get_input_grads", module, merge_multi_context=False)


@probe("MOD-11")
def a_modules_states_are_set_from_arrays(notes: Notes) -> None:
    module = notes.make("Module.new", symbol=network(notes, state=True), state_names=["state"])
    notes.call("BaseModule.bind", module, **_SHAPES)
    notes.call(
        "BaseModule.init_params",
        module,
        initializer=notes.api.constant(0.5),
        aux_params=_made(notes, _STATISTICS),
    )
    notes.call("BaseModule.set_states", module, states=[[notes.api.array(values(4, 2))]])
    notes.get("BaseModule.get_states", module, merge_multi_context=False)
    notes.see("the auxiliary states", notes.call("BaseModule.get_params", module)[1])


@probe("MOD-3")
def a_modules_parameters_are_partly_replaced(notes: Notes) -> None:
    module, some = _ready(notes), {"line_bias": notes.api.array([7])}
    notes.call(
        "BaseModule.set_params",
        module,
        arg_params=some,
        aux_params={},
        allow_missing=True,
        force_init=False,
    )
    notes.see("the bias", notes.call("BaseModule.get_params", module)[0]["line_bias"])
    notes.call(
        "BaseModule.set_params",
        module,
        arg_params=some | {"extra": some["line_bias"]},
        aux_params={},
        allow_missing=True,
        allow_extra=True,
    )
    notes.see("the bias", notes.call("BaseModule.get_params", module)[0]["line_bias"])


@probe("MOD-14")
def a_module_is_bound_again(notes: Notes) -> None:
    module = _ready(notes)
    notes.call(
        "BaseModule.bind",
        module,
        data_shapes=[["data", [2, 2]]],
        label_shapes=[["softmax_label", [2, 1]]],
        force_rebind=True,
    )
    notes.see("the shape", notes.call("BaseModule.output_shapes", module)[0][1])
    notes.call(
        "BaseModule.init_optimizer",
        module,
        kvstore=notes.make("kvstore.create"),
        update_on_kvstore=False,
    )
    notes.get("Module.update_on_kvstore", module)
    notes.call(
        "BaseModule.init_optimizer",
        module,
        optimizer_params={"learning_rate": 0.5},
        force_init=True,
    )
    notes.get("Optimizer.learning_rate", notes.make("Module.optimizer", module))


@probe("MOD-3", own=True)
def initializing_takes_some_values_and_may_be_forced(notes: Notes) -> None:
    module, some = _ready(notes), {"line_bias": notes.api.array([7]), "extra": notes.api.array([1])}
    notes.call(
        "BaseModule.init_params",
        module,
        initializer=notes.api.constant(0.5),
        arg_params=some,
        allow_missing=True,
        allow_extra=True,
        force_init=True,
    )
    notes.get("BaseModule.get_params", module)


@probe("MOD-10")
def the_mode_decides_whether_the_statistics_move(notes: Notes) -> None:
    module = _ready(notes, {"grad_req": "add"})
    notes.call("BaseModule.forward", module, data_batch=_batch(notes), is_train=False)
    notes.get("BaseModule.get_outputs", module)
    notes.call("BaseModule.init_optimizer", module, optimizer_params={"learning_rate": 0.5})
    for _ in range(2):
        notes.call("BaseModule.forward_backward", module, data_batch=_batch(notes))
    notes.call("BaseModule.update", module)
    notes.get("BaseModule.get_params", module)
    notes.get("BaseModule.for_training", _ready(notes, {"for_training": False}))
    gradient = notes.api.array(np.ones((4, 2)))
    executor = _bound(notes, args_grad={"data": gradient}, grad_req="add")
    notes.get("Executor.forward", executor, is_train=True)
    notes.call("Executor.backward", executor)
    notes.see("the gradient", gradient)


@probe("MOD-17", own=True)
def small_objects_keep_their_fields(notes: Notes) -> None:
    notes.properties(notes.make("BatchEndParam.new", epoch=3, nbatch=4), "BatchEndParam")
    notes.properties(notes.make("Monitor.new", interval=2, sort=True), "Monitor")
    batch = notes.api.batch(
        [[1]], provide_data=_SHAPES["data_shapes"], provide_label=_SHAPES["label_shapes"]
    )
    for key in ("DataBatch.provide_data", "DataBatch.provide_label"):
        see_descriptions(notes, notes.call(key, batch))
    see_descriptions(
        notes, notes.call("DataDesc.get_list", shapes=_SHAPES["data_shapes"], dtypes=None)
    )


@probe("MOD-15")
def loaded_graphs_are_saved_again(notes: Notes) -> None:
    graph, weights = (
        network(notes),
        {"arg_params": _made(notes, _WEIGHTS), "aux_params": _made(notes, _STATISTICS)},
    )
    module = notes.make(
        "BucketingModule.load_dict",
        sym_dict={3: graph, 5: graph},
        sym_gen=lambda _: [graph, ["data"], ["softmax_label"]],
        default_bucket_key=3,
        **weights,
    )
    notes.call("BaseModule.bind", module, **_SHAPES)
    notes.call("BucketingModule.save_checkpoint", module, prefix=notes.folder / "a", epoch=1)
    notes.see("the graphs", sorted(file.name for file in notes.folder.glob("*.json")))


@probe("MOD-16")
def a_module_resumes_with_its_optimizers_states(notes: Notes) -> None:
    module, prefix = _ready(notes), notes.folder / "größe"
    for resumes in (True, False):
        notes.call(
            "BaseModule.init_optimizer",
            module,
            optimizer_params={"momentum": 0.5, "learning_rate": 0.5},
        )
        notes.call("BaseModule.forward_backward", module, data_batch=_batch(notes))
        notes.call("BaseModule.update", module)
        if resumes:
            notes.call(
                "Module.save_checkpoint", module, prefix=prefix, epoch=1, save_optimizer_states=True
            )
            module = notes.make("Module.load", prefix=prefix, epoch=1, load_optimizer_states=True)
            notes.call("BaseModule.bind", module, **_SHAPES)
    notes.get("BaseModule.get_params", module)


def _checkpoints(notes: Notes, key: str, args: Args) -> None:
    module, prefix = notes.make("Module.new", symbol=network(notes)), notes.folder / "größe"
    saver = notes.make(key, prefix=prefix, **args, **({"mod": module} if "module" in key else {}))
    notes.call(
        "BaseModule.fit",
        module,
        train_data=_samples(notes),
        eval_metric="mse",
        num_epoch=2,
        initializer=notes.api.constant(0.5),
        epoch_end_callback=saver,
    )
    notes.see("the files", sorted(file.name for file in notes.folder.iterdir()))
    notes.get("model.load_params", prefix=prefix, epoch=2)


@probe("MOD-16", own=True)
def a_checkpointer_saves_what_it_is_given(notes: Notes) -> None:
    saver = notes.make("callback.do_checkpoint", prefix=(prefix := notes.folder / "a"))
    notes.call(
        "Checkpointer.save",
        saver,
        epoch=4,
        symbol=network(notes),
        arg_params=_made(notes, _WEIGHTS),
        aux_params=_made(notes, _STATISTICS),
    )
    notes.see("the parameters", notes.call("model.load_checkpoint", prefix=prefix, epoch=5)[1:])
    notes.properties(
        notes.make("Speedometer.new", batch_size=3, frequent=7, auto_reset=False), "Speedometer"
    )
    notes.properties(notes.make("Speedometer.new", batch_size=3), "Speedometer")


def _simple_bind(notes: Notes, key: str, args: Args) -> None:
    executor = notes.make(key, network(notes), ctx=notes.api.cpu(), shapes={"data": [4, 2]}, **args)
    for name, each in sorted(notes.call("Executor.arg_dict", executor).items())[:3]:
        for field in ("dtype", "stype"):
            notes.see(f"the {field} of {name}", notes.call(f"NDArray.{field}", each))
    notes.see(
        "which have gradients",
        [each is not None for each in notes.call("Executor.grad_arrays", executor)],
    )


def _bound(notes: Notes, **more: object) -> Handle:
    inputs = {"data": notes.api.array(values(4, 2)), "softmax_label": notes.api.array(values(4, 1))}
    return notes.make(
        "Symbol.bind",
        network(notes),
        ctx=notes.api.cpu(),
        args=_made(notes, _WEIGHTS) | inputs,
        aux_states=_made(notes, _STATISTICS),
        **more,
    )


@probe("EX-9")
def executors_share_the_named_arguments(notes: Notes) -> None:
    graph, given = (
        network(notes),
        {"ctx": notes.api.cpu(), "shapes": {"data": [4, 2]}, "shared_buffer": {}},
    )
    first = notes.make("Symbol.simple_bind", graph, **given)
    second = notes.make(
        "Symbol.simple_bind", graph, shared_exec=first, shared_arg_names=["line_bias"], **given
    )
    notes.call(
        "Executor.copy_params_from",
        first,
        arg_params={"line_bias": notes.api.array([7]), "extra": notes.api.array([1])},
        aux_params=_made(notes, _STATISTICS),
        allow_extra_params=True,
    )
    notes.see("the shared bias", notes.call("Executor.arg_dict", second)["line_bias"])
    notes.get("Executor.aux_dict", first)
    for more in ({}, {"partial_shaping": True}):
        notes.attempt("Executor.reshape", first, shapes={"data": [2, 2]}, **more)


@probe("EX-5")
def bound_groups_run_on_their_contexts(notes: Notes) -> None:
    with notes.session.scope("attr_scope", attributes={"ctx_group": "top"}):
        top = notes.make("sym.negative", data=notes.api.variable("x"))
    args = [notes.api.array([1], 1)]
    executor = notes.make(
        "Symbol.bind", top, ctx=notes.api.cpu(), args=args, group2ctx={"top": notes.api.cpu(1)}
    )
    (output,) = notes.call("Executor.forward", executor)
    notes.get("Context.device_id", notes.make("NDArray.context", output))


@probe("EX-4", own=True)
def an_executor_goes_backward_in_either_mode(notes: Notes) -> None:
    gradient = notes.api.array(np.zeros((4, 2)))
    executor = _bound(notes, args_grad={"data": gradient})
    notes.call("Executor.forward", executor, is_train=True)
    notes.call("Executor.backward", executor, is_train=False)
    notes.see("the gradient", gradient)


@probe("EX-8", own=True)
def a_monitor_may_see_the_inputs_too(notes: Notes) -> None:
    for more in ({}, {"monitor_all": True}):
        names: list[str] = []
        executor = _bound(notes)
        notes.call(
            "Executor.set_monitor_callback",
            executor,
            callback=lambda name, _, names=names: names.append(name),
            **more,
        )
        notes.call("Executor.forward", executor)
        notes.see("the names", names)
        monitor, executor = notes.make("Monitor.new", interval=1, **more), _bound(notes)
        notes.call("Monitor.install", monitor, exe=executor)
        notes.call("Monitor.tic", monitor)
        notes.call("Executor.forward", executor)
        notes.see(
            "the monitor's names", [name for _, name, _ in notes.call("Monitor.toc", monitor)]
        )


_TWO_CPUS = {"context": [SECOND_CPU, new("cpu")], "work_load_list": [3.0, 1.0]}
_BEGUN = {"initializer": constant(0.25)}

# fmt: off
vary("MOD-17", "BaseModule.fit", _fit, _BEGUN,
     an_optimizer={"optimizer": "adam", "optimizer_params": {"learning_rate": 0.25}, "kvstore": new("kvstore.create"), "begin_epoch": 1},
     given_values={"arg_params": _WEIGHTS, "aux_params": _STATISTICS}, some_values={"arg_params": {"line_bias": array([3])}, "allow_missing": True},
     validation={"eval_data": Made(_samples), "validation_metric": "mae"}, new_values={"force_init": True}, a_new_binding={"force_rebind": True})
_BATCHES: dict[str, Args] = {"one_batch": {"num_batch": 1, "epoch": 3}, "no_reset": {"reset": False}}
vary("MOD-13", ["BaseModule.score", "BaseModule.predict"], _evaluate, {}, **_BATCHES, no_merging={"merge_batches": False}, a_list={"always_output_list": True})
# In MXNet each batch overwrites the outputs of the one before.
vary("MOD-13", "BaseModule.iter_predict", _evaluate, Own(), **_BATCHES)
vary("MOD-1", ["Module.new", "Module.load", "BucketingModule.new", "BucketingModule.load", "BucketingModule.load_dict"], _construct, {},
     settings={**_TWO_CPUS, "data_names": ["größe"], "label_names": ["答え"], "fixed_param_names": ["line_bias"], "logger": True}, states={"state_names": ["state"]},
     groups=Own(group2ctxs={"top": [SECOND_CPU]}), groups_by_context=Own(group2ctxs=[{"top": SECOND_CPU}]))
vary("MOD-16", ["callback.do_checkpoint", "callback.module_checkpoint"], _checkpoints, {}, a_period={"period": 2})
vary("EX-3", "Symbol.simple_bind", _simple_bind, {}, types={"type_dict": {"data": "float64"}, "grad_req": ["write", "null", "add", "write", "null", "null"]}, storage_types=Own(stype_dict={"line_weight": "row_sparse"}))
# fmt: on
