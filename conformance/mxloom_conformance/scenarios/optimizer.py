"""Optimizers and schedulers on their own."""

from __future__ import annotations

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.model.formulas import FORMULAS
from mxloom_conformance.model.optimizer import Optimizer, Recipe
from mxloom_conformance.model.schedules import Schedule
from mxloom_conformance.model.tensor import Tensor
from mxloom_conformance.scenarios.registry import scenario

_GRADIENTS = np.array([[0.5, -2.0, 0.125], [1.0, 0.75, -0.25], [-1.5, 0.25, 0.5]])


def _compare_updates(check: Checker, recipe: Recipe) -> None:
    model, expected = Optimizer(recipe, check.trace), np.array([1.0, -0.5, 0.25])
    updater = check.api.make("optimizer.get_updater", optimizer=check.api.optimizer(recipe))
    weight = check.api.array(expected)
    for gradient in _GRADIENTS:
        expected = model.update((0, 0), expected, Tensor(gradient))
        check.session.call(
            "Updater.apply", updater, index=0, grad=check.api.array(gradient), weight=weight
        )
        check.close(f"the weight under {recipe.name}", weight, expected)
    check.settle()


@scenario()
def every_optimizer_follows_its_formula(check: Checker) -> None:
    common = {"learning_rate": 0.25, "wd": 0.25, "rescale_grad": 0.5, "clip_gradient": 0.4}
    for name in FORMULAS:
        _compare_updates(check, Recipe(name))
        _compare_updates(check, Recipe(name, common))
    for name in ("sgd", "nag"):
        _compare_updates(check, Recipe(name, {**common, "momentum": 0.5}))
    _compare_updates(check, Recipe("rmsprop", {**common, "centered": True}))
    _compare_updates(check, Recipe("signum", {**common, "momentum": 0.0}))


@scenario("OPT-1")
def optimizers_are_made_by_name(check: Checker) -> None:
    optimizer = check.api.make("optimizer.create", name="SgD", settings={"wd": 0.5})
    check.equal("its decay", check.session.call("Optimizer.wd", optimizer), 0.5)
    check.equal("its rate", check.session.call("Optimizer.learning_rate", optimizer), 0.01)
    check.refuses("value", "optimizer.create", name="sgdd")


@scenario("OPT-16")
def a_bound_of_zero_clips_nothing(check: Checker) -> None:
    check.trace.relies_on_fix("OPT-16")
    for name in FORMULAS:
        _compare_updates(check, Recipe(name, {"clip_gradient": 0.0, "learning_rate": 0.25}))


@scenario("OPT-11")
def multipliers_are_looked_up_in_order(check: Checker) -> None:
    names = {0: "a_weight", 1: "a_bias", 2: "b_weight", 3: "c_gamma"}
    optimizer = check.api.make(
        "SGD.new",
        learning_rate=1.0,
        wd=0.5,
        param_idx2name=names,
        param_dict={3: check.api.make("Parameter.new", name="c_gamma", lr_mult=0.125)},
    )
    for table in ({"a_bias": 9.0}, {"a_weight": 2.0, "b_weight": 9.0, 2: 0.5, 3: 9.0}):
        check.session.call("Optimizer.set_lr_mult", optimizer, args_lr_mult=table)
    updater = check.api.make("optimizer.get_updater", optimizer=optimizer)
    for index, expected in enumerate((-2.0, 0.0, 0.25, 0.8125)):
        weight, gradient = check.api.array([1]), check.api.array([1])
        check.session.call("Updater.apply", updater, index=index, grad=gradient, weight=weight)
        check.close(names[index], weight, [expected])


@scenario()
def schedulers_follow_their_formulas(check: Checker) -> None:
    warmup = {"base_lr": 0.5, "warmup_steps": 3, "warmup_begin_lr": 0.125}
    for schedule in (
        Schedule("FactorScheduler", {"step": 2, "factor": 0.5, "stop_factor_lr": 0.002}),
        Schedule("MultiFactorScheduler", {"step": [4, 7], "factor": 0.25, **warmup}),
        Schedule("PolyScheduler", {"max_update": 8, "warmup_mode": "constant", **warmup}),
        Schedule("CosineScheduler", {"max_update": 8, "final_lr": 0.0625, **warmup}),
    ):
        scheduler = check.api.make(f"{schedule.name}.new", **schedule.settings)
        with check.rule(schedule.rule):
            # MXNet's schedulers cannot go back.
            for update in [*range(1, 11), *([] if check.trace.unfixed("OPT-14") else [3])]:
                rate = check.session.call("LRScheduler.rate", scheduler, num_update=update)
                check.close(f"{schedule.name} at update {update}", rate, schedule.rate(update))
