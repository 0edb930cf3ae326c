"""Multipliers must stay with their parameters, on any contexts and after loading states."""

from __future__ import annotations

from mxloom_conformance.checker import Checker
from mxloom_conformance.scenarios.registry import scenario


@scenario("OPT-11")
def weights_and_gammas_are_decayed(check: Checker) -> None:
    expected = {"a_weight": 0.5, "a_gamma": 0.5, "a_bias": 1.0, "a_beta": 1.0}
    optimizer = check.api.make(
        "SGD.new", learning_rate=1.0, wd=0.5, param_idx2name=dict(enumerate(expected))
    )
    updater = check.api.make("optimizer.get_updater", optimizer=optimizer)
    for index, (name, value) in enumerate(expected.items()):
        weight, gradient = check.api.array([1]), check.api.array([0])
        check.session.call("Updater.apply", updater, index=index, grad=gradient, weight=weight)
        check.close(name, weight, [value])


@scenario("TR-10", "TR-11", "TR-17")
def multipliers_apply_after_loading_states(check: Checker) -> None:
    api, call, file = check.api, check.session.call, check.folder / "states"
    for on_store in (False, True):
        parameter = api.make("Parameter.new", name="w", shape=[1])
        call("Parameter.initialize", parameter, init=api.constant(1.0), ctx=api.cpus([0, 1]))
        trainer = api.make(
            "Trainer.new",
            params=[parameter],
            optimizer="sgd",
            optimizer_params={"learning_rate": 0.25},
            update_on_kvstore=on_store,
        )
        call("Trainer.save_states", trainer, fname=file)
        call("Trainer.load_states", trainer, fname=file)
        call("Parameter.lr_mult=", parameter, value=0.5)
        copies = call("Parameter.list_data", parameter)
        with check.session.scope("autograd.record"):
            losses = [api.make("nd.square", data=copy) for copy in copies]
        call("autograd.backward", heads=losses)
        call("Trainer.step", trainer, batch_size=2.0)
        check.each_close("the weight", copies, [[0.75]] * 2)


@scenario("MOD-8", "MOD-9")
def every_copy_has_its_parameters_decay(check: Checker) -> None:
    """With no store, each copy has an index of its own, and `get_params` gives their mean."""
    api, call = check.api, check.session.call
    line = api.make("sym.FullyConnected", data=api.variable("data"), num_hidden=1, name="line")
    symbol = api.make("sym.LinearRegressionOutput", data=line, name="softmax")
    module = api.make("Module.new", symbol=symbol, context=api.cpus([0, 1]))
    shapes = {"data_shapes": "data", "label_shapes": "softmax_label"}
    call("BaseModule.bind", module, **{k: api.shapes(name, (2, 1)) for k, name in shapes.items()})
    ones = {"line_weight": api.array([[1]]), "line_bias": api.array([1])}
    call("BaseModule.init_params", module, arg_params=ones)
    settings = {"learning_rate": 1.0, "wd": 0.5, "rescale_grad": 1.0}
    call("BaseModule.init_optimizer", module, kvstore=None, optimizer_params=settings)
    # Only the second context's bias has a gradient, of 0.5.
    call("BaseModule.forward_backward", module, data_batch=api.batch([[0], [0]], [[1.0], [0.5]]))
    call("BaseModule.update", module)
    found = call("BaseModule.get_params", module)[0]
    check.close("the weight", found["line_weight"], [[0.5]])
    check.close("the bias", found["line_bias"], [0.75])
