"""An optimizer and its scheduler, from the attributes that MXNet pickled."""

from __future__ import annotations

import math
from typing import Any

from mxloom_runtime.formats.pickles import Instance
from mxloom_runtime.training.optimizer.base import Key, Optimizer
from mxloom_runtime.training.optimizer.description import COMMON_SETTINGS, TABLES, rebuild
from mxloom_runtime.training.optimizer.registry import OPTIMIZERS
from mxloom_runtime.training.optimizer.snapshot import checked_count
from mxloom_runtime.training.optimizer.stepwise import LARS

_OPTIMIZERS = (
    *("SGD", "ccSGD", "NAG", "Signum", "Adam", "AdaGrad", "AdaDelta", "RMSProp", "Ftrl", "FTML"),
    *("Adamax", "Nadam", "LAMB", "LARS", "LBSGD", "DCASGD", "SGLD", "Test"),
)
_SCHEDULER_SETTINGS = {
    "FactorScheduler": ("step", "factor", "stop_factor_lr"),
    "MultiFactorScheduler": ("step", "factor"),
    "PolyScheduler": ("max_update", "pwr", "final_lr"),
    "CosineScheduler": ("max_update", "final_lr"),
}
_WARMUP_SETTINGS = ("warmup_steps", "warmup_begin_lr", "warmup_mode")
_OTHER_ATTRIBUTES = {"eps": "float_stable_eps", "pwr": "power"}

_OPTIMIZER_CLASSES = {
    *(f"mxnet.optimizer.optimizer.{name}" for name in _OPTIMIZERS),
    *(f"mxnet.optimizer.{name}" for name in _OPTIMIZERS),  # Before MXNet 1.4.
    "mxnet.optimizer.contrib.GroupAdaGrad",
}
_SCHEDULER_CLASSES = {f"mxnet.lr_scheduler.{name}" for name in _SCHEDULER_SETTINGS}
CLASSES = _OPTIMIZER_CLASSES | _SCHEDULER_CLASSES


def optimizer_of(pickled: Any, live: Optimizer) -> Optimizer:
    name, saved = _parts(pickled, _OPTIMIZER_CLASSES, "optimizer")
    settings = _settings(saved, *COMMON_SETTINGS, *OPTIMIZERS.create_builtin(name, {}).settings)
    settings["param_idx2name"] = _table(saved, "idx2name")
    if saved["lr"] is not None:
        settings["learning_rate"] = _scalar(saved["lr"], "lr")
    if name == "LBSGD":
        per_epoch = checked_count(saved["updates_per_epoch"]) or 1
        settings["begin_epoch"] = checked_count(saved["init_updates"]) // per_epoch
    scheduler = saved["lr_scheduler"]
    description: dict[str, Any] = {"name": name, "settings": settings}
    description["scheduler"] = None if scheduler is None else _scheduler(scheduler)
    for table in TABLES:
        description[table] = _table(saved, table)
        description[f"graph_{table}"] = _declared(saved, table)
    optimizer = rebuild(description, live)
    if isinstance(optimizer, LARS) and saved["cur_lr"] is not None:
        optimizer.rate_before_loading = float(saved["cur_lr"])
    return optimizer


def counts_of(saved: dict[str, Any]) -> dict[Key, int]:
    """Each weight's update count, on whichever device it was trained."""
    by_device = saved.get("_all_index_update_counts") or {0: saved["_index_update_count"]}
    counts: dict[Key, int] = {}
    for table in {id(table): table for table in by_device.values()}.values():
        for key, count in table.items():
            counts[key] = max(checked_count(count), counts.get(key, 0))
    return counts


def _parts(pickled: Any, classes: set[str], noun: str) -> tuple[str, dict[str, Any]]:
    if not (isinstance(pickled, Instance) and pickled.name in classes):
        raise ValueError(f"its {noun} is none of MXNet's")
    return pickled.name.rpartition(".")[2], pickled.state


def _scalar(value: Any, name: str) -> Any:
    if value is not None and not isinstance(value, int | float | str):
        raise ValueError(f"{name} is neither a number nor text")
    return value


def _settings(saved: dict[str, Any], *names: str) -> dict[str, Any]:
    """A setting that an older MXNet lacked keeps its default."""
    return {
        name: _scalar(saved[attribute], name)
        for name in names
        for attribute in (name, _OTHER_ATTRIBUTES.get(name))
        if attribute in saved
    }


def _table(saved: dict[str, Any], name: str) -> list[tuple[Key, Any]]:
    return [(key, _scalar(value, name)) for key, value in saved[name].items()]


def _declared(saved: dict[str, Any], table: str) -> list[tuple[Key, float]]:
    """The multipliers that the graph's variables declare."""
    variables, attribute = (saved.get("sym_info") or [{}])[0], f"__{table}__"
    return [(name, float(own[attribute])) for name, own in variables.items() if attribute in own]


def _scheduler(pickled: Any) -> dict[str, Any]:
    name, saved = _parts(pickled, _SCHEDULER_CLASSES, "scheduler")
    base_lr = float(saved["base_lr"])
    if name == "MultiFactorScheduler":
        # Scripts compute these by division. An update count passes 2.5 when it passes 2.
        settings = {"step": list(map(math.floor, saved["step"])), **_settings(saved, "factor")}
        base_lr = _before_decay(saved, checked_count(saved["cur_step_ind"]))
    else:
        settings = _settings(saved, *_SCHEDULER_SETTINGS[name])
    if name == "FactorScheduler":
        if float(settings["step"]).is_integer():
            settings["step"] = int(settings["step"])
        if base_lr != settings["stop_factor_lr"]:
            base_lr = _before_decay(saved, int(float(saved["count"]) // settings["step"]))
    settings |= _settings(saved, *_WARMUP_SETTINGS)
    settings["base_lr"] = float(saved.get("base_lr_orig", saved.get("warmup_final_lr", base_lr)))
    return {"name": name, "settings": settings, "base_lr": base_lr}


def _before_decay(saved: dict[str, Any], drops: int) -> float:
    """MXNet multiplies each drop into `base_lr`. Here a rate depends on the update count alone."""
    rate = float(saved["base_lr"])
    return rate and rate / math.pow(saved["factor"], drops)
