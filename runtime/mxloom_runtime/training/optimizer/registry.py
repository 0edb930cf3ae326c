"""Optimizers by name."""

from __future__ import annotations

from mxloom_runtime.training.optimizer.base import Optimizer
from mxloom_runtime.training.registry import Registry

OPTIMIZERS = Registry("optimizer", Optimizer, {"ccsgd": "sgd", "test": "testoptimizer"})
create = OPTIMIZERS.create
register = OPTIMIZERS.register
