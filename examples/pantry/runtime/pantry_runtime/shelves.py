"""Shelves, and a cook. A record comes and goes as a tuple of its fields."""

import json
from collections.abc import Callable
from pathlib import Path

from pantry_runtime.abi.failure import Failure

Item = tuple[str, int, str, int | None]


class Shelf:
    def __init__(self, label: str, items: list[Item]) -> None:
        self.label = label
        self.items = {item[0]: item for item in items}
        self.notes: list[str] = []
        self.prices: dict[str, int] = {}
        self.below: Shelf | None = None

    @property
    def names(self) -> list[str]:
        return list(self.items)

    def __repr__(self) -> str:
        return f"{self.label}: {', '.join(self.items)}"

    def put(self, items: list[Item]) -> None:
        self.items.update((item[0], item) for item in items)

    def get(self, which: int | str) -> Item | None:
        if isinstance(which, str):
            return self.items.get(which)
        return dict(enumerate(self.items.values())).get(which)

    def find(self, name: str) -> Item | bool:
        return self.items.get(name, bool(self.items))

    def where(self, if_: Callable[[Item], bool]) -> list[str]:
        return [name for name, item in self.items.items() if if_(item)]

    def by_name(self) -> dict[str, Item]:
        return self.items

    def extremes(self) -> tuple[Item, Item]:
        if not self.items:
            raise Failure(f"{self.label} is bare", kind="empty")
        ordered = sorted(self.items.values(), key=lambda item: item[1])
        return ordered[0], ordered[-1]

    def take(self, name: str, count: int) -> int:
        if name not in self.items:
            raise Failure(f"there is no {name}", kind="empty")
        _, stock, unit, end = self.items[name]
        if stock < count:
            raise Failure(f"only {stock} of {name} left", kind="shortage")
        self.items[name] = (name, stock - count, unit, end)
        return stock - count

    def save(self, file: str) -> None:
        Path(file).write_text(json.dumps([self.label, list(self.items.values())]))

    @staticmethod
    def load(file: str) -> "Shelf":
        label, items = json.loads(Path(file).read_text())
        return Shelf(label, [tuple(item) for item in items])


class Fridge(Shelf):
    def __init__(self, degrees: float, label: str, items: list[Item]) -> None:
        super().__init__(label, items)
        self.degrees = degrees


class Cook:
    def prepare(self, item: Item) -> str:
        return f"raw {item[0]}"

    def serve(self, shelf: Shelf) -> str:
        return ", ".join(self.prepare(item) for item in shelf.items.values())
