"""A built-in optimizer's settings as plain data, and back."""

from __future__ import annotations

from typing import Any

from mxloom_runtime.abi import types
from mxloom_runtime.abi.wrappers import Extended
from mxloom_runtime.training.optimizer.base import Optimizer
from mxloom_runtime.training.optimizer.registry import OPTIMIZERS
from mxloom_runtime.training.optimizer.schedulers import SCHEDULERS, LRScheduler

COMMON_SETTINGS = ("rescale_grad", "wd", "clip_gradient", "begin_num_update", "multi_precision")
_MULTIPLIERS = types.Map(types.Union(types.INT, types.STRING), types.FLOAT)
TABLES = ("lr_mult", "wd_mult")


def describe(optimizer: Optimizer) -> dict[str, Any] | None:
    """None for a user-defined optimizer. Maps are lists of pairs, which keep integer keys."""
    if isinstance(optimizer, Extended) or type(optimizer) is Optimizer:
        return None
    settings = {name: getattr(optimizer, name) for name in COMMON_SETTINGS}
    settings |= {"learning_rate": optimizer.lr, "param_idx2name": list(optimizer.idx2name.items())}
    return {
        "name": type(optimizer).__name__,
        "settings": settings | optimizer.settings,
        "scheduler": optimizer.lr_scheduler and _describe_scheduler(optimizer.lr_scheduler),
        **{name: list(getattr(optimizer, name).items()) for name in TABLES},
        **{f"graph_{name}": list(optimizer.graph_multipliers[name].items()) for name in TABLES},
    }


def _describe_scheduler(scheduler: LRScheduler) -> Any:
    if isinstance(scheduler, Extended) or type(scheduler) is LRScheduler:
        return "host"
    name = type(scheduler).__name__
    return {"name": name, "settings": scheduler.settings, "base_lr": scheduler.base_lr}


def rebuild(description: dict[str, Any], live: Optimizer) -> Optimizer:
    """Builds only built-in classes, so that loading a file never runs user code."""
    optimizer = OPTIMIZERS.create_builtin(description["name"], description["settings"])
    if description["scheduler"] == "host":
        optimizer.lr_scheduler = live.lr_scheduler
    elif scheduler := description["scheduler"]:
        optimizer.lr_scheduler = SCHEDULERS.create_builtin(scheduler["name"], scheduler["settings"])
        optimizer.lr_scheduler.base_lr = types.FLOAT.convert(scheduler["base_lr"])
    for name in TABLES:
        setattr(optimizer, name, _MULTIPLIERS.convert(description[name]))
        optimizer.graph_multipliers[name] = _MULTIPLIERS.convert(description[f"graph_{name}"])
    optimizer.param_dict = live.param_dict
    return optimizer
