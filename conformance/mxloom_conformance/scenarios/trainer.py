"""Trainers, beyond their machine."""

from __future__ import annotations

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.registry import scenario
from mxloom_conformance.scenarios.resuming import descend


def _parameter(check: Checker, name: str, devices: list[int], **settings: object) -> Handle:
    parameter = check.api.make("Parameter.new", name=name, **{"shape": [1], **settings})
    ones, contexts = check.api.constant(1.0), check.api.cpus(devices)
    check.session.call("Parameter.initialize", parameter, init=ones, ctx=contexts)
    return parameter


@scenario("TR-1")
def a_trainer_checks_its_arguments(check: Checker) -> None:
    first, second = _parameter(check, "a", [0, 1]), _parameter(check, "b", [1, 0])
    bare = check.api.make("Parameter.new", name="c", shape=[1])
    check.refuses_type("value", "Trainer.new", params="a", optimizer="sgd")
    check.refuses("runtime", "Trainer.new", params=[bare], optimizer="sgd")
    check.refuses("assertion", "Trainer.new", params=[first, second], optimizer="sgd")
    made = check.api.make("SGD.new")
    check.refuses(
        "assertion", "Trainer.new", params=[first], optimizer=made, optimizer_params={"wd": 0.5}
    )


@scenario("TR-2")
def a_dictionary_is_numbered_by_name(check: Checker) -> None:
    parameters = {name: _parameter(check, name, [0]) for name in ("b", "c", "a")}
    for params, order in ((parameters, "abc"), (list(parameters.values()), "bca")):
        trainer = check.api.make("Trainer.new", params=params, optimizer="sgd")
        found = check.session.call("Trainer.params", trainer)
        check.equal(
            "the order", [check.session.call("Parameter.name", p) for p in found], list(order)
        )


@scenario("TR-3")
def the_store_is_set_up_late(check: Checker) -> None:
    parameter = _parameter(check, "a", [0, 1])
    copies = check.session.call("Parameter.list_data", parameter)
    check.api.write(copies[0], [5])
    trainer = check.api.make("Trainer.new", params=[parameter], optimizer="sgd")
    check.each_close("the copies after the constructor", copies, [[5], [1]])
    check.session.call("Trainer.save_states", trainer, fname=check.folder / "states")
    check.each_close("the copies after the first use", copies, [[5], [5]])


@scenario("TR-11", "OPT-5", "OPT-12")
def training_resumes_on_other_contexts(check: Checker) -> None:
    check.trace.relies_on_fix("TR-11")
    adam = {"optimizer": "adam", "optimizer_params": {"learning_rate": 0.1}}
    for before, after in (([1], [0]), ([0], [0, 1]), ([2, 3], [1])):
        old, new = _parameter(check, "w", before), _parameter(check, "w", after)
        trainer = check.api.make("Trainer.new", params=[old], **adam)
        descend(check, trainer, old, 3)
        check.session.call("Trainer.save_states", trainer, fname=check.folder / "states")
        weight = check.session.call("Parameter.list_data", old)[0]
        check.session.call("Parameter.set_data", new, data=weight)
        trainer = check.api.make("Trainer.new", params=[new], update_on_kvstore=False, **adam)
        check.session.call("Trainer.load_states", trainer, fname=check.folder / "states")
        descend(check, trainer, new, 3)
        copies = check.session.call("Parameter.list_data", new)
        check.each_close("the weight after six steps", copies, [[0.414233]] * len(after))


@scenario("TR-14")
def a_sparse_weight_needs_one_trainer_with_a_store(check: Checker) -> None:
    def table() -> Handle:
        return _parameter(
            check, "t", [0], shape=[3, 2], stype="row_sparse", grad_stype="row_sparse"
        )

    ids, parameter = check.api.array([1]), table()
    check.refuses("runtime", "Parameter.row_sparse_data", parameter, row_id=ids)
    trainer = check.api.make("Trainer.new", params=[parameter], optimizer="sgd")
    rows = check.api.make("Parameter.row_sparse_data", parameter, row_id=ids)
    check.close("the fetched row", rows, [[0, 0], [1, 1], [0, 0]])
    copies = check.session.call("Parameter.list_row_sparse_data", parameter, row_id=ids)
    check.each_close("the row on every context", copies, [[[0, 0], [1, 1], [0, 0]]])
    check.refuses("runtime", "Trainer.new", params=[parameter], optimizer="sgd")
    for kind, option in (("value", {"update_on_kvstore": False}), ("type", {"kvstore": None})):
        trainer = check.api.make("Trainer.new", params=[table()], optimizer="sgd", **option)
        check.refuses(kind, "Trainer.step", trainer, batch_size=1.0)


@scenario("TR-14")
def a_sparse_weight_keeps_a_dropped_trainer(check: Checker) -> None:
    table = _parameter(check, "t", [0], shape=[2, 1], stype="row_sparse", grad_stype="row_sparse")
    check.api.make("Trainer.new", params=[table], optimizer="sgd")
    check.session.collect()
    check.refuses("runtime", "Trainer.new", params=[table], optimizer="sgd")
    rows = check.api.make("Parameter.row_sparse_data", table, row_id=check.api.array([1]))
    check.close("the fetched row", rows, [[0], [1]])


@scenario("TR-13", "TR-14")
def a_new_store_has_every_row(check: Checker) -> None:
    check.trace.relies_on_fix("TR-13")
    table = _parameter(check, "t", [0], shape=[2, 1], stype="row_sparse", grad_stype="row_sparse")
    dense = _parameter(check, "w", [0])
    trainer = check.api.make("Trainer.new", params=[table, dense], optimizer="sgd")
    check.session.call("Parameter.row_sparse_data", table, row_id=check.api.array([0]))
    check.session.call("Parameter.set_data", dense, data=check.api.array([5]))
    check.session.call("Trainer.step", trainer, batch_size=1.0, ignore_stale_grad=True)
    rows = check.api.make("Parameter.row_sparse_data", table, row_id=check.api.array([0, 1]))
    check.close("the table", rows, [[1], [1]])


@scenario("TR-15")
def a_step_needs_every_shape(check: Checker) -> None:
    parameter = _parameter(check, "a", [0, 1], shape=[0], allow_deferred_init=True)
    trainer = check.api.make("Trainer.new", params=[parameter], optimizer="sgd")
    check.refuses("deferred_initialization", "Trainer.step", trainer, batch_size=1.0)


@scenario("TR-17", "TR-6")
def an_optimizer_object_keeps_its_scale(check: Checker) -> None:
    parameter = _parameter(check, "a", [0])
    optimizer = check.api.make("SGD.new", learning_rate=1.0, rescale_grad=0.125)
    descend(
        check, check.api.make("Trainer.new", params=[parameter], optimizer=optimizer), parameter, 1
    )
    check.close("the weight", check.api.make("Parameter.data", parameter), [0.75])
