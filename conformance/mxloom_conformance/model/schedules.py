"""Learning rates by update count (OPT-13 to OPT-15)."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Schedule:
    name: str
    """The name of the scheduler's class."""
    settings: Mapping[str, Any]

    @property
    def rule(self) -> str:
        return "OPT-14" if self.name == "FactorScheduler" else "OPT-13"

    def rate(self, update: int, overwritten_base: float | None = None) -> float:
        settings = self.settings
        base: float = settings.get("base_lr", 0.01)
        warmup: int = settings.get("warmup_steps", 0)
        if update < warmup:
            begin: float = settings.get("warmup_begin_lr", 0.0)
            constant = settings.get("warmup_mode") == "constant"
            return begin if constant else begin + (base - begin) * update / warmup
        if self.name in ("PolyScheduler", "CosineScheduler"):
            progress = min(1.0, (update - warmup) / (settings["max_update"] - warmup))
            if self.name == "PolyScheduler":
                left = (1 - progress) ** settings.get("pwr", 2)
            else:
                left = (1 + math.cos(math.pi * progress)) / 2
            final = settings.get("final_lr", 0.0)
            return float(final + (base - final) * left)
        if overwritten_base is not None:
            base = overwritten_base
        factor: float = settings.get("factor", 1.0)
        if self.name == "MultiFactorScheduler":
            return float(base * factor ** sum(step < update for step in settings["step"]))
        drops = max(0, update - 1) // settings["step"]
        return float(max(settings.get("stop_factor_lr", 1e-8), base * factor**drops))
