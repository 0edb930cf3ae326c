"""Three steps in one language and three in another must equal six in one, bit for bit.

The loss is the square of each element of a weight that is not square, so that a file that is read
with its axes swapped cannot pass.
"""

from __future__ import annotations

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.model.optimizer import Optimizer, Recipe
from mxloom_conformance.model.tensor import Array, Tensor
from mxloom_conformance.protocol.values import Handle

_START = np.array([[1.0, -2.0, 3.0], [1.5, 2.5, -0.75]])
RECIPES = (
    Recipe("adam", {"learning_rate": 0.1}),
    Recipe("sgd", {"learning_rate": 0.1, "momentum": 0.9}),
    Recipe("nag", {"learning_rate": 0.1, "momentum": 0.5}),
    Recipe("rmsprop", {"learning_rate": 0.05, "centered": True}),
    Recipe("adagrad", {"learning_rate": 0.1}),
    Recipe("adadelta", {"epsilon": 0.01}),
    Recipe("ftrl", {"learning_rate": 0.5}),
)
_STEPS = 3


def resume_a_trainer(check: Checker, saver: str, loader: str, recipe: Recipe) -> None:
    weights, states = check.folder / "weights", check.folder / "states"
    check.hand_over(saver)
    parameters = check.api.make("ParameterDict.new")
    weight = check.api.make("ParameterDict.get", parameters, name="w", shape=_START.shape)
    check.session.call("Parameter.initialize", weight, ctx=check.api.cpus([1]))
    check.session.call("Parameter.set_data", weight, data=check.api.array(_START))
    trainer = check.api.make(
        "Trainer.new", params=parameters, optimizer=recipe.name, optimizer_params=recipe.settings
    )
    descend(check, trainer, weight, _STEPS)
    check.session.call("ParameterDict.save", parameters, filename=weights)
    check.session.call("Trainer.save_states", trainer, fname=states)
    descend(check, trainer, weight, _STEPS)
    unbroken = check.api.read(check.session.call("Parameter.list_data", weight)[0])
    check.close("the weight after six steps", unbroken, _modelled(check, recipe))

    check.hand_over(loader)
    parameters = check.api.make("ParameterDict.new")
    weight = check.api.make("ParameterDict.get", parameters, name="w", shape=_START.shape)
    contexts = check.api.cpus([0, 2])
    check.session.call("ParameterDict.load", parameters, filename=weights, ctx=contexts)
    # The file must bring its own optimizer.
    trainer = check.api.make("Trainer.new", params=parameters, optimizer="sgd")
    check.session.call("Trainer.load_states", trainer, fname=states)
    descend(check, trainer, weight, _STEPS)
    copies = check.session.call("Parameter.list_data", weight)
    for copy in check.items("the copies", copies, 2):
        check.identical("the resumed weight", copy, unbroken)


def resume_a_module(check: Checker, saver: str, loader: str, recipe: Recipe) -> None:
    check.hand_over(saver)
    api, prefix = check.api, check.folder / "model"
    product = api.make(
        "sym.FullyConnected", data=api.variable("data"), num_hidden=2, no_bias=True, name="w"
    )
    # Over the rows of an identity matrix, the gradient is 4 * weight / 2 outputs.
    loss = api.make("sym.LinearRegressionOutput", data=product, grad_scale=4.0, name="softmax")
    module = api.make("Module.new", symbol=loss, context=api.cpus([1]))
    _bind(check, module)
    values = {"w_weight": api.array(_START)}
    check.session.call("BaseModule.set_params", module, arg_params=values, aux_params={})
    _fit(check, module, recipe)
    saved = {"prefix": prefix, "epoch": 1}
    check.session.call("Module.save_checkpoint", module, save_optimizer_states=True, **saved)
    _train(check, module)
    unbroken = check.api.read(_weight(check, module))
    check.close("the weight after six steps", unbroken, _modelled(check, recipe))

    check.hand_over(loader)
    contexts = check.api.cpus([0, 2])
    module = check.api.make("Module.load", load_optimizer_states=True, context=contexts, **saved)
    _bind(check, module)
    _fit(check, module, recipe)
    check.identical("the resumed weight", _weight(check, module), unbroken)


def descend(check: Checker, trainer: Handle, parameter: Handle, steps: int) -> None:
    """On the loss w squared, split evenly over the contexts."""
    copies = check.session.call("Parameter.list_data", parameter)
    for _ in range(steps):
        with check.session.scope("autograd.record"):
            losses = [check.api.make("nd.square", data=copy) for copy in copies]
        check.session.call("autograd.backward", heads=losses)
        check.session.call("Trainer.step", trainer, batch_size=float(len(copies)))


def _weight(check: Checker, module: Handle) -> Handle:
    weight: Handle = check.session.call("BaseModule.get_params", module)[0]["w_weight"]
    return weight


def _modelled(check: Checker, recipe: Recipe) -> Array:
    optimizer, weight = Optimizer(recipe, check.trace), _START
    for _ in range(2 * _STEPS):
        weight = optimizer.update((0, 0), weight, Tensor(2 * weight))
    return weight


def _bind(check: Checker, module: Handle) -> None:
    check.session.call(
        "BaseModule.bind",
        module,
        data_shapes=check.api.shapes("data", (3, 3)),
        label_shapes=check.api.shapes("softmax_label", (3, 2)),
    )


def _fit(check: Checker, module: Handle, recipe: Recipe) -> None:
    settings = {**recipe.settings, "rescale_grad": 1.0}
    check.session.call(
        "BaseModule.init_optimizer", module, optimizer=recipe.name, optimizer_params=settings
    )
    _train(check, module)


def _train(check: Checker, module: Handle) -> None:
    batch = check.api.batch(np.eye(3), np.zeros((3, 2)))
    for _ in range(_STEPS):
        check.session.call("BaseModule.forward_backward", module, data_batch=batch)
        check.session.call("BaseModule.update", module)
