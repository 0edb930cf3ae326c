"""Fixed calls of the operators whose valid arguments are too hard to draw at random."""

from mxloom_conformance.operators.recipes import (
    arrays,
    contrib,
    detection,
    images,
    layers,
    numbers,
    numpy_mode,
    pixels,
    quantized,
)
from mxloom_conformance.operators.recipes.recipe import Recipe

__all__ = ["RECIPES", "Recipe"]

RECIPES: list[Recipe] = [
    *arrays.RECIPES,
    *detection.RECIPES,
    *images.RECIPES,
    *layers.RECIPES,
    *numbers.RECIPES,
    *pixels.RECIPES,
    *contrib.RECIPES,
    *quantized.RECIPES,
    *numpy_mode.RECIPES,
]
