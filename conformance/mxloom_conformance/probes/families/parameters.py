"""Gluon's parameters, their files, and the trainer."""

# One group of arguments a line reads better than a wrapped one.
# ruff: noqa: E501

from __future__ import annotations

from pathlib import Path

from mxloom_conformance.probes.inputs import SECOND_CPU, constant, values
from mxloom_conformance.probes.notes import Notes
from mxloom_conformance.probes.registry import Args, Own, probe, vary
from mxloom_conformance.protocol.values import Handle


def _see_place(notes: Notes, parameter: Handle) -> None:
    (data,) = notes.call("Parameter.list_data", parameter)
    notes.see("its value", data)
    notes.get("Context.device_id", notes.make("NDArray.context", data))


def _parameter(notes: Notes, key: str, args: Args) -> None:
    owner = None if key == "Parameter.new" else notes.make("ParameterDict.new", prefix="größe_")
    parameter = notes.make(key, owner, **args)
    notes.properties(parameter, "Parameter")
    for name in ("shape", "dtype", "grad_req", "stype", "grad_stype"):
        notes.get(f"Parameter.{name}", parameter)


def _dense(notes: Notes, **more: object) -> Handle:
    return notes.make("Dense.new", units=1, in_units=2, prefix="größe_", **more)


def _initialize(notes: Notes, key: str, args: Args) -> None:
    block = _dense(notes)
    weight = notes.make("Dense.weight", block)
    receiver = {"Block": block, "Parameter": weight}.get(key.partition(".")[0]) or notes.make(
        "Block.params", block
    )
    if "force_reinit" in args:
        notes.call("Block.initialize", block, init=notes.api.constant(7.0))
    notes.call(key, receiver, **args)
    _see_place(notes, weight)


def _load(notes: Notes, key: str, args: Args) -> None:
    """Each flag gets the file that it is needed for."""
    block, dtype = _dense(notes), "float64" if "cast_dtype" in args else "float32"
    stem = "" if key.startswith("Block") or "restore_prefix" in args else "größe_"
    saved = {f"{stem}weight": notes.api.array(values(1, 2), dtype=dtype)}
    saved |= {} if "allow_missing" in args else {f"{stem}bias": notes.api.array([3], dtype=dtype)}
    saved |= {f"{stem}extra": notes.api.array([4])} if "ignore_extra" in args else {}
    notes.call("nd.save", fname=(file := notes.folder / "größe.params"), data=saved)
    source: Args = {"param_dict": saved} if key.endswith("dict") else {"filename": file}
    notes.call(
        key,
        block if key.startswith("Block") else notes.make("Block.params", block),
        **source,
        **args,
    )
    _see_place(notes, notes.make("Dense.weight", block))


@probe("PA-8")
def a_missing_parameters_error_names_the_file(notes: Notes) -> None:
    params = notes.make("Block.params", _dense(notes))
    outcome = notes.attempt(
        "ParameterDict.load_dict", params, param_dict={}, filename="größe.params"
    )
    notes.see("whether it is named", "größe.params" in outcome.message)


def _exported(notes: Notes, epoch: int = 0) -> Path:
    block = _dense(notes)
    notes.call("Block.initialize", block, init=notes.api.constant(0.5))
    notes.call("Block.hybridize", block)
    notes.api.run_block(block, notes.api.array(values(1, 2)))
    notes.call("HybridBlock.export", block, path=(prefix := notes.folder / "größe"), epoch=epoch)
    return prefix


def _import(notes: Notes, key: str, args: Args) -> None:
    prefix = _exported(notes)
    saved = notes.call("nd.load", fname=(file := f"{prefix}-0000.params"))
    if "allow_missing" in args:
        del saved["arg:größe_bias"]
    if "ignore_extra" in args:
        saved["arg:extra"] = saved["arg:größe_weight"]
    notes.call("nd.save", fname=file, data=saved)
    block = notes.make(
        key, symbol_file=f"{prefix}-symbol.json", input_names="data", param_file=file, **args
    )
    _see_place(
        notes,
        notes.make(
            "ParameterDict.lookup", notes.make("Block.collect_params", block), name="größe_weight"
        ),
    )


@probe("LIB-9")
def a_symbol_block_shares_parameters(notes: Notes) -> None:
    dense, x = _dense(notes), notes.api.variable("x")
    notes.call("Block.initialize", dense, init=notes.api.constant(0.5))
    graph = notes.make("sym.FullyConnected", data=x, num_hidden=1, name="größe")
    block = notes.make(
        "SymbolBlock.new", outputs=graph, inputs=x, params=notes.make("Block.params", dense)
    )
    notes.see("the output", notes.api.run_block(block, notes.api.array(values(1, 2))))


@probe("PA-1")
def a_parameter_has_a_gradient_on_each_context(notes: Notes) -> None:
    parameter = notes.make("Parameter.new", name="w", shape=[1])
    notes.call(
        "Parameter.initialize",
        parameter,
        ctx=notes.api.cpus([1, 2]),
        default_init=notes.api.constant(3.0),
    )
    for key in ("Parameter.grad", "Parameter.data"):
        found = notes.make(key, parameter, ctx=notes.api.cpu(2))
        notes.see(key, found)
        notes.get("Context.device_id", notes.make("NDArray.context", found))


@probe("PA-1", own=True)
def a_parameter_keeps_its_name_and_its_trainer(notes: Notes) -> None:
    constant_ = notes.make("ConstantParameter.new", name="größe", value=notes.api.array([1]))
    notes.get("Parameter.name", constant_)
    shared = notes.make("ParameterDict.new")
    listed = notes.make(
        "ParameterDict.get_constant", shared, name="大きさ", value=notes.api.array([1])
    )
    notes.get("Parameter.name", listed)
    parameter = notes.make("Parameter.new", name="w", shape=[1])
    notes.call("Parameter.initialize", constant_)
    trainer = notes.make("Trainer.new", params=[constant_], optimizer="sgd")
    notes.call("Parameter.set_trainer", parameter, trainer=trainer)
    notes.check.equal("its trainer", notes.call("Parameter.trainer", parameter), trainer)


@probe("TR-8")
def a_trainer_may_ignore_stale_gradients(notes: Notes) -> None:
    block = _dense(notes)
    notes.call("Block.initialize", block)
    params = {"weight": notes.make("Dense.weight", block)}
    trainer = notes.make(
        "Trainer.new", params=params, optimizer="sgd", kvstore=None, update_on_kvstore=False
    )
    for key in ("Trainer.update", "Trainer.step"):
        for more in ({}, {"ignore_stale_grad": True}):
            notes.attempt(key, trainer, batch_size=1.0, **more)


@probe("FMT-9", own=True)
def states_are_saved_with_or_without_their_optimizer(notes: Notes) -> None:
    fast, slow = (notes.make("SGD.new", learning_rate=rate) for rate in (0.5, 0.25))
    for more in ({}, {"dump_optimizer": True}):
        states = notes.call("Updater.get_states", notes.make("Updater.new", optimizer=fast), **more)
        notes.call(
            "Updater.set_states", loader := notes.make("Updater.new", optimizer=slow), states=states
        )
        notes.get("Optimizer.learning_rate", notes.make("Updater.optimizer", loader))
        stores = [notes.make("kvstore.create") for _ in range(2)]
        for store, optimizer in zip(stores, (fast, slow), strict=True):
            notes.call("KVStore.set_optimizer", store, optimizer=optimizer)
        notes.call(
            "KVStore.save_optimizer_states",
            stores[0],
            fname=(file := notes.folder / "größe.states"),
            **more,
        )
        notes.call("KVStore.load_optimizer_states", stores[1], fname=file)
        notes.call("KVStore.init", stores[1], key="größe", value=(value := notes.api.array([1])))
        notes.call("KVStore.pushpull", stores[1], key="größe", value=value)
        notes.see("the updated value", value)


@probe("LIB-10", own=True)
def an_operator_hook_may_see_the_inputs_too(notes: Notes) -> None:
    for more in ({}, {"monitor_all": True}):
        block, names = _dense(notes), list[str]()
        notes.call("Block.initialize", block)
        notes.call("Block.hybridize", block)
        notes.call(
            "Block.register_op_hook",
            block,
            callback=lambda name, *_, names=names: names.append(name),
            **more,
        )
        notes.api.run_block(block, notes.api.array(values(1, 2)))
        notes.see("the number of arrays", len(names))


# fmt: off
vary("PA-1", ["Parameter.new", "ParameterDict.get"], _parameter, {"name": "大きさ"},
     settings={"grad_req": "add", "shape": [2, 3], "dtype": "float64", "lr_mult": 0.5, "wd_mult": 0.25, "allow_deferred_init": True, "grad_stype": "row_sparse"},
     no_gradient={"differentiable": False}, sparse_rows={"stype": "row_sparse"})
vary("PA-2", ["Block.initialize", "ParameterDict.initialize", "Parameter.initialize"], _initialize, {"init": constant(0.5)}, settings={"ctx": SECOND_CPU, "force_reinit": True})
vary("PA-8", ["Block.load_parameters", "ParameterDict.load", "ParameterDict.load_dict"], _load, {}, settings={"ctx": SECOND_CPU, "allow_missing": True, "restore_prefix": "größe_"},
     extra_arrays={"ignore_extra": True}, a_cast={"cast_dtype": True, "dtype_source": "current"}, the_saved_dtype={"cast_dtype": True, "dtype_source": "saved"})
vary("LIB-9", "SymbolBlock.imports", _import, {}, settings={"ctx": SECOND_CPU}, missing_arrays=Own(allow_missing=True), extra_arrays=Own(ignore_extra=True))
# fmt: on
