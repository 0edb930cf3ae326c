"""The goals that no check can reach, each with its reason."""

from __future__ import annotations

import fnmatch
import functools
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

FILE = Path(__file__).with_name("waivers.toml")


@dataclass(frozen=True)
class Waiver:
    pattern: str
    """A goal's name, in which `*` stands for any text."""
    reason: str
    only_with: str | None = None
    """The capability of the drivers that it is for. By default it is for all."""

    def among(self, names: Collection[str]) -> list[str]:
        if "*" not in self.pattern:
            return [self.pattern] * (self.pattern in names)
        return list(filter(re.compile(fnmatch.translate(self.pattern)).match, names))


@functools.cache
def load_waivers() -> tuple[Waiver, ...]:
    groups = tomllib.loads(FILE.read_text(encoding="utf-8")).get("waiver", ())
    return tuple(
        Waiver(goal, group["reason"], group.get("only_with"))
        for group in groups
        for goal in group["goals"]
    )


def waivers_for(capabilities: Collection[str]) -> list[Waiver]:
    return [each for each in load_waivers() if each.only_with in (None, *capabilities)]


def waived_among(names: Collection[str], capabilities: Collection[str]) -> dict[str, str]:
    """The reason for each of these goals that is waived."""
    applying = waivers_for(capabilities)
    return {name: waiver.reason for waiver in applying for name in waiver.among(names)}
