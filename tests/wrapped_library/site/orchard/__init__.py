"""An ordinary Python package, which knows nothing of mxloom."""

from orchard._growing import (
    Basket,
    Fruit,
    Label,
    Plot,
    Ripeness,
    Tree,
    UnripeError,
    Weather,
    plant,
)
from orchard._sums import between, harvest_log, heaviest, join, mean, sizes, tally, varieties

__all__ = [
    "Basket",
    "Fruit",
    "Label",
    "Plot",
    "Ripeness",
    "Tree",
    "UnripeError",
    "Weather",
    "between",
    "harvest_log",
    "heaviest",
    "join",
    "mean",
    "plant",
    "sizes",
    "tally",
    "varieties",
]
