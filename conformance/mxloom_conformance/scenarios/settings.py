"""What optimizers, parameters, trainers and batches say about themselves."""

from __future__ import annotations

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.scenarios.registry import scenario
from mxloom_conformance.scenarios.resuming import descend


@scenario("OPT-1", "OPT-11", "OPT-15")
def an_optimizer_has_settings(check: Checker) -> None:
    api, call = check.api, check.session.call
    for kind in ("SGD", "NAG", "Signum"):
        check.has(api.make(f"{kind}.new", momentum=0.25), kind, momentum=0.25)
    if check.session.supports("dynamic_members"):
        made = api.make("Optimizer.create_optimizer", name="nag", settings={"momentum": 0.5})
        check.has(made, "NAG", momentum=0.5)
    names = {0: "a_weight", 1: "a_bias"}
    optimizer = api.make("SGD.new", param_idx2name=names, begin_num_update=3)
    check.has(optimizer, "Optimizer", idx2name=names, begin_num_update=3, multi_precision=False)
    check.has(optimizer, "Optimizer", lr_mult={}, wd_mult={"a_bias": 0.0})
    check.sets(optimizer, "Optimizer", lr=4.0, wd=0.5, rescale_grad=0.25, clip_gradient=1.0)
    check.sets(optimizer, "Optimizer", param_dict={0: api.make("Parameter.new", name="a_weight")})
    call("Optimizer.set_learning_rate", optimizer, lr=2.0)
    weight, gradient = api.array([1, 1]), api.array([2, 8])
    state = call("Optimizer.create_state", optimizer, index=0, weight=weight)
    call("Optimizer.update", optimizer, index=0, weight=weight, grad=gradient, state=state)
    check.close("the weight", weight, [-1, -2])
    scheduler = api.make("FactorScheduler.new", step=1, base_lr=1.0, warmup_steps=4)
    check.has(scheduler, "LRScheduler", warmup_steps=4)
    check.close("warm-up", call("LRScheduler.get_warmup_lr", scheduler, num_update=1), 0.25)
    check.sets(scheduler, "LRScheduler", base_lr=0.5)
    check.sets(optimizer, "Optimizer", lr_scheduler=scheduler)
    check.refuses("user_warning", "Optimizer.set_learning_rate", optimizer, lr=1.0)


@scenario("OPT-2")
def an_updaters_states_travel_as_bytes(check: Checker) -> None:
    api, call = check.api, check.session.call
    optimizer = api.make("SGD.new", learning_rate=1.0, momentum=0.5)
    first, second = (api.make("Updater.new", optimizer=optimizer) for _ in range(2))
    weight, gradient = api.array([0]), api.array([2])
    call("Updater.apply", first, index=4, grad=gradient, weight=weight)
    check.has(first, "Updater", optimizer=optimizer, states={4: np.array([-2.0])})
    call("Updater.set_states", second, states=call("Updater.get_states", first))
    call("Updater.apply", second, index=4, grad=gradient, weight=weight)
    check.close("the weight", weight, [-5])


@scenario("PA-1", "PA-2", "TR-16")
def a_parameter_has_settings(check: Checker) -> None:
    api, call = check.api, check.session.call
    group, twos = api.make("ParameterDict.new", prefix="p_"), api.constant(2.0)
    check.has(group, "ParameterDict", prefix="p_")
    settings = {"shape": [2, 0], "init": twos, "allow_deferred_init": True}
    weight = api.make("ParameterDict.get", group, name="w", **settings)
    check.has(weight, "Parameter", init=twos, stype="default", grad_stype="default", trainer=None)
    other = api.make("ParameterDict.new")
    call("ParameterDict.update", other, other=group)
    check.has(other, "ParameterDict", values=[weight])
    call("Parameter.initialize", weight)
    check.sets(weight, "Parameter", shape=[2, 3], grad_req="add", lr_mult=0.5, wd_mult=0.25)
    call("Parameter.finish_deferred_init", weight)
    call("Parameter.cast", weight, dtype="float64")
    check.has(weight, "Parameter", dtype="float64", data=np.full((2, 3), 2))
    check.has(api.make("Parameter.var", weight), "Symbol", name="p_w")
    call("ParameterDict.setattr", group, name="wd_mult", value=3.0)
    check.has(weight, "Parameter", wd_mult=3.0)
    for owner, receiver, devices in (("Parameter", weight, [2]), ("ParameterDict", group, [1, 3])):
        call(f"{owner}.reset_ctx", receiver, ctx=api.cpus(devices))
        found = [call("Context.device_id", each) for each in call("Parameter.list_ctx", weight)]
        check.equal("the devices", found, devices)
        call("NDArray.assign", call("Parameter.list_grad", weight)[-1], value=1.0)
        call(f"{owner}.zero_grad", receiver)
        check.has(weight, "Parameter", list_grad=[np.zeros((2, 3))] * len(devices))


@scenario("PA-3", "TR-16")
def a_constant_has_its_value(check: Checker) -> None:
    group, values = check.api.make("ParameterDict.new"), np.array([[1.0, 2.0, 3.0]])
    constant = check.api.make(
        "ParameterDict.get_constant", group, name="c", value=check.api.array(values)
    )
    weight = check.api.make("ParameterDict.get", group, name="w", shape=[1])
    check.sets(weight, "Parameter", init=check.api.constant(4.0))
    check.session.call("ParameterDict.initialize", group, init=check.api.constant(9.0))
    check.has(constant, "Parameter", data=values, grad_req="null")
    check.has(weight, "Parameter", data=np.array([4.0]))


@scenario("TR-3", "TR-4")
def a_trainer_shows_its_store(check: Checker) -> None:
    api, call = check.api, check.session.call
    weight, optimizer = api.make("Parameter.new", name="w", shape=[1]), api.make("SGD.new")
    call("Parameter.initialize", weight, ctx=api.cpus([0, 1]))
    trainer = api.make("Trainer.new", params=[weight], optimizer=optimizer)
    check.has(trainer, "Trainer", optimizer=optimizer, kvstore=None, update_on_kvstore=None)
    check.has(trainer, "Trainer", kv_initialized=False, params_to_init=[weight])
    check.has(weight, "Parameter", trainer=trainer)
    descend(check, trainer, weight, 1)
    check.has(trainer, "Trainer", kv_initialized=True, params_to_init=[], update_on_kvstore=True)
    updater = api.make("KVStore.updater", api.make("Trainer.kvstore", trainer))
    check.has(updater, "Updater", optimizer=optimizer)
    call("Parameter.set_trainer", weight, trainer=None)
    check.has(weight, "Parameter", trainer=None)
    local = api.make("Trainer.new", params=[weight], optimizer=optimizer, kvstore=None)
    descend(check, local, weight, 1)
    check.items("the local updaters", call("Trainer.updaters", local), 2)


@scenario("TR-4")
def a_local_store_leaves_a_huge_parameter_to_the_contexts(check: Checker) -> None:
    api, limit = check.api, 2**24
    settings = {"dtype": "uint8", "grad_req": "null", "init": "zeros"}
    for size, store, asked, on_store in (
        (limit, "local", None, True),
        (limit + 1, "local", None, False),
        (limit + 1, "device", None, True),
        (limit + 1, "local", True, True),
    ):
        weight = api.make("Parameter.new", name="w", shape=[size], **settings)
        check.session.call("Parameter.initialize", weight, ctx=api.cpus([0, 1]))
        trainer = api.make(
            "Trainer.new", params=[weight], optimizer="sgd", kvstore=store, update_on_kvstore=asked
        )
        check.session.call("Trainer.step", trainer, batch_size=1.0)
        check.has(trainer, "Trainer", update_on_kvstore=on_store)
        check.session.drop_unused()


@scenario("MOD-12")
def batches_and_iterators_describe_their_data(check: Checker) -> None:
    api, call, data = check.api, check.session.call, np.arange(15.0).reshape(5, 3)
    facts = {"name": "x", "shape": [2, 3], "dtype": "float64", "layout": "NC"}
    described = api.make("DataDesc.new", **facts)
    check.has(described, "DataDesc", **facts)
    batches = api.make("NDArrayIter.new", data=api.array(data), batch_size=3)
    check.has(batches, "NDArrayIter", num_data=5)
    for _ in range(2):
        check.has(api.make("DataIter.next", batches), "DataBatch", pad=0, data=[data[:3]])
        last = api.make("DataIter.next", batches)
        check.has(last, "DataBatch", pad=1, data=[data[[3, 4, 0]]])
        call("DataIter.reset", batches)
    arrays = [api.array([1])]
    check.sets(last, "DataBatch", data=arrays, label=arrays, pad=2, bucket_key="k")
    if check.session.supports("dynamic_members"):
        check.has(api.batch([1], index=[4, 5]), "DataBatch", index=[4, 5])
    own = api.make("DataIter.new")
    check.sets(own, "DataIter", batch_size=2)
    batch = api.batch([1], provide_data=[described], provide_label=[described])
    for name in ("provide_data", "provide_label"):
        call(f"DataIter.{name}=", own, value=[described])
        for found in (call(f"DataIter.{name}", own), call(f"DataBatch.{name}", batch)):
            check.has(check.items(name, found, 1)[0], "DataDesc", **facts)
