"""Optimizers, schedulers, initializers and metrics."""

# One group of arguments a line reads better than a wrapped one.
# ruff: noqa: E501

from __future__ import annotations

import itertools
import json

import numpy as np

from mxloom_conformance.probes.inputs import constant, values
from mxloom_conformance.probes.notes import Notes
from mxloom_conformance.probes.registry import Args, Own, array, constructors, new, probe, vary
from mxloom_conformance.protocol.values import Handle

_UPDATES = 3
_REGISTRATIONS = itertools.count()


def _optimizer(notes: Notes, key: str, args: Args) -> None:
    api, optimizer = notes.api, notes.make(key, **args)
    if args.keys().isdisjoint(("sym", "param_dict", "lazy_update")):
        notes.properties(optimizer, key.removesuffix(".new"))
    if key in ("Optimizer.new", "AdaDelta.new", "TestOptimizer.new"):
        # Their updates use no rate.
        notes.get("Optimizer.get_lr", optimizer, index=0)
    if key == "Optimizer.new":
        return
    updater = notes.make("optimizer.get_updater", optimizer=optimizer)
    weight = api.array(values(2, 2))
    notes.call("random.seed", seed_state=1)
    for step in range(_UPDATES):
        rows = values(2, 2, start=step + 1) * ([[step % 2], [1]] if "lazy_update" in args else 1)
        gradient = api.array(rows)
        if "lazy_update" in args:
            gradient = notes.make("NDArray.tostype", gradient, stype="row_sparse")
        notes.call("Updater.apply", updater, index=0, grad=gradient, weight=weight)
    notes.see("the weight", weight)


def _scheduler(notes: Notes, key: str, args: Args) -> None:
    scheduler = notes.make(key, **args)
    notes.properties(scheduler, key.removesuffix(".new"))
    notes.get("LRScheduler.warmup_mode", scheduler)
    for count in () if key == "LRScheduler.new" else (0, 1, 3, 5, 7):
        notes.get("LRScheduler.rate", scheduler, num_update=count)


def _initializer(notes: Notes, key: str, args: Args) -> None:
    initializer, weight = notes.make(key, **args), notes.api.array(np.zeros((4, 2)))
    notes.call("random.seed", seed_state=1)
    notes.call("Initializer.init_weight", initializer, name="größe_weight", array=weight)
    notes.see("the weight", weight)


def _fused(notes: Notes, key: str, args: Args) -> None:
    name, settings = json.loads(notes.call("Initializer.dumps", notes.make(key, **args)))
    notes.see(
        "its description",
        [name, *(str(settings[each]).lower() for each in sorted(settings) if each != "init")],
    )


def _metric(notes: Notes, key: str, args: Args) -> None:
    api, metric = notes.api, notes.make(key, **args)
    notes.get("EvalMetric.name", metric)
    for names in ("output_names", "label_names"):
        notes.get(f"EvalMetric.{names}", metric)
    if key == "EvalMetric.new":
        return
    is_regression = key.startswith(("M", "RMSE", "Pearson")) and key != "MCC.new"
    for step in range(2):
        scores = np.abs(values(4, 3 if key == "TopKAccuracy.new" else 2, start=step)) / 2
        label = [[1, 0, 0, 1], [0, 1, 1, 1]][step][: 2 if args.get("axis") == 0 else 4]
        pred = api.array(scores[:, 0] if is_regression else scores)
        preds = {"chosen": pred} | (
            {"other": api.array(scores[::-1])}
            if "output_names" in args or "allow_extra_outputs" in args
            else {}
        )
        labels = {"wanted": api.array(label)} | (
            {"unwanted": api.array([0] * 4)} if "label_names" in args else {}
        )
        if "allow_extra_outputs" in args:
            notes.call(
                "EvalMetric.update", metric, labels=[*labels.values()], preds=[*preds.values()]
            )
        else:
            notes.call("EvalMetric.update_dict", metric, label=labels, pred=preds)
        if step == 0 and "has_global_stats" in args:
            notes.call("EvalMetric.reset_local", metric)
    notes.get("EvalMetric.get_name_value", metric)
    if "has_global_stats" in args:
        notes.get("EvalMetric.get_global_name_value", metric)


@probe("MOD-3", own=True)
def a_function_is_an_initializer_or_a_metric(notes: Notes) -> None:
    def fill(name: str, array: Handle) -> None:
        notes.api.write(array, [len(name)])

    parameter = notes.make("Parameter.new", name="own_weight", shape=[1])
    notes.call("Parameter.initialize", parameter, init=fill)
    notes.get("Parameter.data", parameter)
    metric = notes.make("metric.create", metric=lambda label, pred: float(label[0] - pred[0]))
    notes.call("EvalMetric.update", metric, labels=notes.api.array([5]), preds=notes.api.array([2]))
    notes.get("EvalMetric.sum_metric", metric)


@probe("MOD-3", own=True)
def a_verbose_initializer_describes_each_array(notes: Notes) -> None:
    described: list[object] = []
    initializer = notes.api.constant(2.0)
    notes.call(
        "Initializer.set_verbosity",
        initializer,
        verbose=True,
        print_func=described.append,
    )
    notes.call("Initializer.fill", initializer, name="a_weight", array=notes.api.array([0]))
    notes.see("the arrays", described)
    prelu = notes.make("MSRAPrelu.new")
    notes.check.sets(prelu, "MSRAPrelu", slope=0.5)


@probe("HOST-5", own=True)
def a_factory_is_found_by_its_own_name(notes: Notes) -> None:
    """A name stays registered, so only a new one shows that it is passed on."""
    name = f"own{next(_REGISTRATIONS)}x"
    notes.call("metric.register", name=name, factory=lambda _: notes.make("MAE.new", name="made"))
    notes.get("EvalMetric.name", notes.make("metric.create", metric=name))
    notes.call("initializer.register", name=name, factory=lambda _: notes.api.constant(7.0))
    parameter = notes.make("Parameter.new", name="w", shape=[1], init=name)
    notes.call("Parameter.initialize", parameter)
    notes.get("Parameter.data", parameter)


@probe("OPT-5")
def an_optimizer_updates_with_a_list_of_states(notes: Notes) -> None:
    adam, weight = notes.make("Adam.new", learning_rate=0.5), notes.api.array([1, 2])
    state = [notes.api.array([0.5, -1]), notes.api.array([1, 4])]
    notes.call(
        "Optimizer.update", adam, index=0, weight=weight, grad=notes.api.array([1, 1]), state=state
    )
    notes.see("the weight and the states", [weight, *state])


@probe("MOD-3", own=True)
def a_subclass_describes_its_settings(notes: Notes) -> None:
    settings = {"size": 3, "name": "größe"}
    initializer = notes.session.subclass("Initializer", {}, settings=settings)
    notes.see("its settings", json.loads(notes.call("Initializer.dumps", initializer))[1])


@probe("MOD-3", own=True)
def dynamic_objects_describe_their_settings(notes: Notes) -> None:
    notes.session.require("dynamic_members")
    for cls in ("Augmenter", "DetAugmenter"):
        augmenter = notes.session.subclass(cls, {}, settings={"size": 3})
        notes.see("its settings", json.loads(notes.call(f"{cls}.dumps", augmenter))[1])
    metric = notes.session.subclass("EvalMetric", {}, name="own", settings={"size": 3})
    notes.see("its setting", notes.call("EvalMetric.get_config", metric)["size"])


_NUMBERS = {
    "learning_rate": 0.375, "rescale_grad": 1.5, "wd": 0.125, "clip_gradient": 1.25, "momentum": 0.625, "beta1": 0.5, "beta2": 0.75, "epsilon": 0.25, "eps": 0.25,
    "gamma1": 0.5, "gamma2": 0.75, "clip_weights": 0.875, "rho": 0.5, "lamda1": 0.25, "beta": 0.75, "wd_lh": 0.25, "lower_bound": 0.5, "upper_bound": 0.75, "schedule_decay": 2.0,
    "lamda": 0.25, "eta": 0.5, "begin_num_update": 2, "warmup_epochs": 3, "batch_scale": 2, "updates_per_epoch": 4, "begin_epoch": 1, "num_epochs": 7, "warmup_strategy": "sqrt",
}  # fmt: skip
_SCHEDULE = new("FactorScheduler.new", step=1, factor=0.5, base_lr=0.5)
_OPTIMIZER_GROUPS: dict[str, Args] = {
    "a_schedule": {
        "learning_rate": 0.5,
        "begin_num_update": 2,
        "lr_scheduler": _SCHEDULE,
        "multi_precision": True,
    },
    "a_graph": {
        "learning_rate": 0.25,
        "param_idx2name": {0: "w"},
        "sym": new("sym.var", name="w", lr_mult=2.0),
    },
    "parameters": {
        "learning_rate": 0.25,
        "param_dict": {0: new("Parameter.new", name="w", lr_mult=2.0)},
    },
    "centering": {"centered": True},
    "no_bias_correction": {"bias_correction": False},
    "a_momentum_schedule": Own(m_schedule=0.5),
}
_LAZY = {"eager_updates": {"lazy_update": False, "momentum": 0.5, "wd": 0.5, "learning_rate": 0.25}}

# fmt: off
vary("OPT-18", constructors("Optimizer RMSProp AdaGrad AdaDelta Ftrl Signum FTML LAMB Adamax Nadam LBSGD TestOptimizer"), _optimizer, {}, numbers=_NUMBERS, **_OPTIMIZER_GROUPS)
vary("OPT-18", constructors("SGD Adam"), _optimizer, {}, numbers=_NUMBERS, **_OPTIMIZER_GROUPS, **_LAZY)
vary("OPT-18", "LARS.new", _optimizer, {}, numbers=_NUMBERS, **_OPTIMIZER_GROUPS, **_LAZY, no_momentum_correction={"momentum_correction": False, "momentum": 0.5, "eta": 0.5, "learning_rate": 0.5, "lr_scheduler": _SCHEDULE})
# MXNet's NAG decays its momentum in another way (OPT-17), and its DCASGD fails with a momentum.
vary("OPT-18", constructors("NAG DCASGD"), _optimizer, {}, numbers=Own(_NUMBERS), **_OPTIMIZER_GROUPS)
vary("OPT-18", "SGLD.new", _optimizer, Own(), numbers=_NUMBERS, **_OPTIMIZER_GROUPS)
vary("OPT-18", "GroupAdaGrad.new", _optimizer, {}, numbers={**_NUMBERS, "wd": 0.0}, **_OPTIMIZER_GROUPS)

_WARM = {"base_lr": 0.5, "warmup_steps": 2, "warmup_begin_lr": 0.125, "factor": 0.5, "stop_factor_lr": 0.2, "final_lr": 0.0625, "pwr": 3.0}
vary("OPT-13", constructors("LRScheduler FactorScheduler PolyScheduler CosineScheduler"), _scheduler, {"step": 2, "max_update": 8}, warming=_WARM, a_constant_start={**_WARM, "warmup_mode": "constant"})
vary("OPT-13", "MultiFactorScheduler.new", _scheduler, {"step": [2, 4]}, warming={**_WARM, "warmup_mode": "linear"}, a_constant_start={**_WARM, "warmup_mode": "constant"})

vary("MOD-3", constructors("Uniform Normal Xavier MSRAPrelu Orthogonal"), _initializer, Own(),
     settings={"scale": 0.5, "sigma": 0.5, "rnd_type": "gaussian", "factor_type": "in", "magnitude": 2.0, "slope": 1.5, "rand_type": "normal"},
     outputs={"rnd_type": "uniform", "factor_type": "out"}, averages={"factor_type": "avg"})
vary("MOD-3", "Constant.new", _initializer, {"value": 3}, an_array={"value": array(values(4, 2))}, a_host_array={"value": values(4, 2).astype(np.float32)})
vary("MOD-3", "FusedRNN.new", _fused, Own(init=constant(0.5), num_hidden=2, num_layers=3, mode="lstm"), settings={"bidirectional": True, "forget_bias": 0.25})

_NAMES = {"name": "größe", "output_names": ["chosen"], "label_names": ["wanted"]}
vary("MOD-18", constructors("Accuracy F1 MCC PCC PearsonCorrelation CrossEntropy NegativeLogLikelihood Perplexity MAE MSE RMSE Loss TorchLoss CaffeLoss"), _metric, {"ignore_label": None},
     settings={**_NAMES, "average": "micro", "eps": 0.25, "ignore_label": 0}, classes_first=Own(axis=0), no_global_statistics={"has_global_stats": False})
vary("MOD-18", "TopKAccuracy.new", _metric, {"top_k": 2}, settings=_NAMES)
vary("MOD-18", "EvalMetric.new", _metric, _NAMES)
vary("MOD-18", "CustomMetric.new", _metric, {"feval": lambda label, pred: float(label.sum() + pred[0, 0]), "name": "corner"}, settings=_NAMES, extra_outputs={"allow_extra_outputs": True})
vary("MOD-18", "CompositeEvalMetric.new", _metric, {"metrics": ["acc", "ce"]}, settings=_NAMES)
# fmt: on
