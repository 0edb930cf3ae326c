from __future__ import annotations

import enum
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol, Self, TypedDict

Season = Literal["spring", "summer", "autumn"]


class UnripeError(ValueError):
    """Nothing can be picked yet."""

    waiting: int


class Named(Protocol):
    def name(self) -> str: ...


class _Scarecrow(Named):
    def name(self) -> str:
        return "Sam"


def guard() -> Named:
    return _Scarecrow()


class Ripeness(enum.Enum):
    """How far a fruit has come."""

    GREEN = 1
    RIPE = 2


@dataclass(frozen=True)
class Fruit:
    """One fruit."""

    name: str
    grams: float = 100.0
    ripeness: Ripeness = Ripeness.GREEN
    marks: list[str] = field(default_factory=list)


class Plot(NamedTuple):
    """A place in the orchard."""

    row: int
    column: int


class Weather(TypedDict):
    """One day's."""

    sunny: bool
    degrees: int


class Label(str):
    """A text that is an object too."""

    def shouted(self) -> str:
        return self.upper()


class Basket(dict):
    """Counts by name."""

    def __init__(self) -> None:
        super().__init__()

    def put(self, name: str, count: int = 1) -> Self:
        self[name] = self.get(name, 0) + count
        return self

    def counts(self) -> dict[str, int]:
        return self


class Tree:
    """Grows fruit."""

    def __init__(self, variety: str, plot: Plot = Plot(1, 2), *, season: Season = "spring") -> None:  # noqa: B008
        self.variety: str = variety
        self._plot, self._season = plot, season
        self._fruit: list[Fruit] = []

    @property
    def plot(self) -> Plot:
        return self._plot

    @property
    def season(self) -> Season:
        return self._season

    @season.setter
    def season(self, value: Season) -> None:
        self._season = value

    @classmethod
    def wild(cls) -> Tree:
        return cls("crab")

    def grow(self, fruit: Fruit, /) -> Self:
        self._fruit.append(fruit)
        return self

    def ripen(self, weather: Weather) -> int:
        if weather["sunny"]:
            self._fruit = [Fruit(f.name, f.grams, Ripeness.RIPE, f.marks) for f in self._fruit]
        return len(self._fruit)

    def pick(self, ripeness: Ripeness = Ripeness.RIPE) -> Fruit:
        for fruit in self._fruit:
            if fruit.ripeness is ripeness:
                self._fruit.remove(fruit)
                return fruit
        error = UnripeError(f"nothing is {ripeness.name.lower()}")
        error.waiting = len(self._fruit)
        raise error

    @contextmanager
    def covered(self) -> Iterator[Plot]:
        season, self._season = self._season, "summer"
        try:
            yield self._plot
        finally:
            self._season = season

    def count(self, wanted: Callable[[Fruit], bool]) -> int:
        return sum(map(wanted, self._fruit))

    def label(self) -> Label:
        return Label(self.variety)


class _Grafted(Tree):
    def label(self) -> Label:
        return Label(f"grafted {self.variety}")


def plant(variety: str, grafted: bool = False) -> Tree:
    """A new tree."""
    return (_Grafted if grafted else Tree)(variety)
