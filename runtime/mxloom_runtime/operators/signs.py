"""Maps overloaded symbols such as `+` to operators."""

from typing import NamedTuple


class Spellings(NamedTuple):
    same_shape: str
    broadcasting: str
    scalar: str
    reflected_scalar: str


def _regular(name: str, reflected: str) -> Spellings:
    return Spellings(f"_{name}", f"broadcast_{name}", f"_{name}_scalar", f"_{reflected}_scalar")


ARITHMETIC = {
    "add": Spellings("_plus", "broadcast_add", "_plus_scalar", "_plus_scalar"),
    "subtract": Spellings("_minus", "broadcast_sub", "_minus_scalar", "_rminus_scalar"),
    "multiply": _regular("mul", "mul"),
    "divide": _regular("div", "rdiv"),
    "modulo": _regular("mod", "rmod"),
    "power": _regular("power", "rpower"),
    "maximum": _regular("maximum", "maximum"),
    "minimum": _regular("minimum", "minimum"),
    "equal": _regular("equal", "equal"),
    "not_equal": _regular("not_equal", "not_equal"),
    "greater": _regular("greater", "lesser"),
    "greater_equal": _regular("greater_equal", "lesser_equal"),
    "lesser": _regular("lesser", "greater"),
    "lesser_equal": _regular("lesser_equal", "greater_equal"),
}
